//! The attributes, and the pipeline that turns damage into lost health.

use gas_core::prelude::*;

use super::life::PLATING;
use super::{Notice, tag};

const DEAD: EffectId = EffectId::new("Dead");

#[derive(AttributeSet)]
pub(crate) struct Vitals {
    #[gas(min = 0, max = max_health, replicate, rep_notify = on_health)]
    pub(crate) health: f32,
    #[gas(replicate)]
    pub(crate) max_health: f32,
    #[gas(min = 0, max = max_shield, replicate)]
    pub(crate) shield: f32,
    #[gas(replicate = owner)]
    pub(crate) max_shield: f32,
    #[gas(min = 0, replicate = owner)]
    pub(crate) armour: f32,
    #[gas(meta, after_execute = take_damage)]
    pub(crate) damage: f32,
}

#[derive(AttributeSet)]
pub(crate) struct Energy {
    #[gas(min = 0, max = max_mana, replicate = owner)]
    pub(crate) mana: f32,
    #[gas(replicate = owner)]
    pub(crate) max_mana: f32,
    #[gas(min = 0, max = max_stamina, replicate = owner)]
    pub(crate) stamina: f32,
    #[gas(replicate = owner)]
    pub(crate) max_stamina: f32,
}

#[derive(AttributeSet)]
pub(crate) struct Combat {
    #[gas(replicate = owner)]
    pub(crate) power: f32,
    #[gas(min = 0, max = 1, replicate = owner)]
    pub(crate) crit_chance: f32,
    #[gas(default = 1, replicate = owner)]
    pub(crate) crit_factor: f32,
    /// Metres a second.
    #[gas(min = 0, replicate = owner)]
    pub(crate) speed: f32,
}

fn on_health(cx: &mut NotifyCx<Vitals>, old: f32) {
    let new = cx.set().health();
    cx.emit(&Notice::Health { old, new });
}

/// Crit, armour, shield, health, death.
fn take_damage(cx: &mut HookCx<Vitals>, raw: f32) -> Result<(), Error> {
    // `State.Dead` is queued, so a second hit in the same step can still get here.
    if cx.set().health() <= 0.0 {
        return Ok(());
    }
    let victim = cx.target().id();
    let direct = cx.effect_has_tag(tag::DAMAGE_DIRECT);
    let crit = if direct { roll_crit(cx) } else { None };
    let dealt = raw * crit.unwrap_or(1.0) * 100.0 / (100.0 + cx.set().armour());
    let absorbed = -cx.add_base(Vitals::SHIELD, -dealt)?;
    cx.add_base(Vitals::HEALTH, (absorbed - dealt).min(0.0))?;

    let cue = crit.map_or(tag::CUE_DAMAGE_PLAIN, |_| tag::CUE_DAMAGE_CRIT);
    cx.fire_cue(Cue::new(cue).with_magnitude(dealt))?;
    let plates = cx.target().find_effects(PLATING).next();
    if let Some(plates) = plates.filter(|_| direct).map(|plates| plates.handle()) {
        cx.remove_effect(plates, Removal::new().stacks(1));
    }

    if cx.set().health() > 0.0 {
        return Ok(());
    }
    if cx.target().has_tag(tag::STATE_UNKILLABLE) {
        return cx.set_base(Vitals::HEALTH, cx.set().max_health()).map(drop);
    }
    cx.apply(DEAD, victim);
    let kill = GameplayEvent::new(tag::EVENT_KILL)
        .with_target(victim)
        .replicated_to(Audience::All);
    cx.source_id()
        .map_or(Ok(()), |killer| cx.send_event(killer, kill))
}

/// The factor of a critical hit, if this is one.
fn roll_crit(cx: &mut HookCx<Vitals>) -> Option<f32> {
    let attacker = cx.source()?.get::<Combat>().ok()?;
    let (chance, factor) = (attacker.crit_chance(), attacker.crit_factor());
    (cx.random() < chance).then_some(factor)
}
