//! What several mechanics share: everyday attributes, plain damage and a stun.

use gas_core::prelude::*;

tags! { pub mod common { Data.Amount, State.Stunned } }

#[derive(AttributeSet)]
pub struct Vitals {
    #[gas(default = 200, min = 0, max = max_health, replicate)]
    pub health: f32,
    #[gas(default = 200, replicate)]
    pub max_health: f32,
    #[gas(default = 100, min = 0, replicate = owner)]
    pub mana: f32,
    #[gas(replicate)]
    pub armour: f32,
    #[gas(default = 600, replicate)]
    pub speed: f32,
}

/// Takes its [`amount`] from health.
pub const DAMAGE: EffectId = EffectId::new("Damage");
/// Stuns for 120 ticks.
pub const STUN: EffectId = EffectId::new("Stun");

/// The magnitude that [`amount`] sets.
pub const AMOUNT: Magnitude = Magnitude::set_by_caller(common::DATA_AMOUNT);

/// An application of `effect` for so much.
pub fn amount(effect: EffectId, amount: f32) -> Spec {
    Spec::new(effect).with_value(common::DATA_AMOUNT, amount)
}

/// What is left of `damage` after `armour`.
pub fn mitigated(damage: f32, armour: f32) -> f32 {
    damage * 100.0 / (100.0 + armour)
}

/// A schema with all of the above, for a mechanic to add to.
pub fn basics() -> SchemaBuilder {
    let stun = Effect::timed(ticks(120.0)).grants([common::STATE_STUNNED]);
    Schema::builder()
        .tags(common::ALL)
        .set::<Vitals>()
        .effect(
            DAMAGE,
            Effect::instant().add(Vitals::HEALTH, AMOUNT.times(-1.0)),
        )
        .effect(STUN, stun)
}
