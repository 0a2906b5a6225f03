//! The numbers of the game that loaded actors play. Times are in ticks.

/// How long it takes for every actor to act once.
pub const SWEEP: u32 = 40;
/// From a strike's start to its hit.
pub const WIND_UP: u32 = SWEEP;
/// The cooldown of every ability but the passive.
pub const COOLDOWN: u32 = 2 * SWEEP;
/// The mana that those abilities take.
pub const COST: f32 = 20.0;

/// From catching fire to the first damage. A new stack does not move it.
pub const BURN_PERIOD: u32 = 3 * SWEEP;
/// From a burn's newest stack to its end.
pub const BURN_TIME: u32 = 4 * SWEEP;
/// The most stacks that a burn has.
pub const BURN_STACKS: u32 = 5;
/// A period's damage, for each stack.
pub const BURN_DAMAGE: f32 = 3.0;

/// Health, maximum health and mana at the start.
pub const POOL: f32 = 100_000.0;
/// Damage that is absorbed before any health is lost.
pub const SHIELD: f32 = 30.0;
/// Base speed.
pub const SPEED: f32 = 6.0;

/// What the first carried effect adds to power.
pub const WEAPON: f32 = 12.0;
/// What it adds to armor.
pub const PLATE: f32 = 20.0;
/// What the second multiplies power by.
pub const RAGE: f32 = 1.25;
/// What the third adds to armor.
pub const WARD: f32 = 5.0;
/// What the fourth adds to maximum health.
pub const STAMINA: f32 = 50.0;
/// What the fifth multiplies speed by, unless the actor is stunned.
pub const SPRINT: f32 = 1.5;

/// An actor's base power.
pub fn power(actor: usize) -> f32 {
    (40 + actor % 17) as f32
}

/// An actor's base armor.
pub fn armor(actor: usize) -> f32 {
    (10 + actor % 23) as f32
}

/// A hit's damage, from the source's power and the target's armor.
pub fn damage(power: f32, armor: f32) -> f32 {
    power * 100.0 / (100.0 + armor)
}
