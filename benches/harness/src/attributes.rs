//! The eight attributes of an actor, and the amounts that the workloads change them by.

/// The attributes, in the order of [`initial`].
pub const NAMES: [&str; 8] = [
    "health",
    "max_health",
    "mana",
    "speed",
    "vitality",
    "toughness",
    "armor",
    "block",
];
/// Bounded by zero and [`MAX_HEALTH`].
pub const HEALTH: usize = 0;
/// The upper bound of [`HEALTH`].
pub const MAX_HEALTH: usize = 1;
/// Pays for the ability.
pub const MANA: usize = 2;
/// Takes the lasting modifier.
pub const SPEED: usize = 3;
/// The root of the chain. In `derived`, each later attribute is twice the one before, plus one.
pub const VITALITY: usize = 4;
/// The end of the chain.
pub const BLOCK: usize = 7;

/// What `modifier` adds to speed.
pub const HASTE: f32 = 25.0;
/// What `damage` takes from health.
pub const DAMAGE: f32 = 2.0;
/// What `activate` takes from mana.
pub const COST: f32 = 5.0;

/// The values that an actor starts with. One actor in a hundred soon reaches zero health.
pub fn initial(actor: usize) -> [f32; 8] {
    let spread = (actor % 97) as f32;
    let health = if actor.is_multiple_of(100) {
        3.0
    } else {
        50_000.0 + spread
    };
    let speed = 300.0 + spread;
    [health, 60_000.0, 1e6, speed, 10.0, 21.0, 43.0, 87.0]
}

/// One link of the chain.
pub fn link(previous: f32) -> f32 {
    previous * 2.0 + 1.0
}
