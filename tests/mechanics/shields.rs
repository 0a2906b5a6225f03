//! Shields before health: each has its own pool, and the soonest to expire absorbs first.

use gas_core::prelude::*;

use crate::basics::{AMOUNT, common};

tags! { mod tag { Effect.Shield, Reason.Depleted } }

#[derive(AttributeSet)]
struct Body {
    #[gas(default = 100, min = 0, replicate)]
    health: f32,
    /// The sum of the pools, for the health bar.
    #[gas(replicate)]
    shield: f32,
    #[gas(meta, after_execute = absorb)]
    damage: f32,
}

const SHIELD: EffectId = EffectId::new("Shield");
const HIT: EffectId = EffectId::new("Hit");

fn absorb(cx: &mut HookCx<Body>, mut damage: f32) -> Result<(), Error> {
    let shields = cx
        .target()
        .find_effects(EffectQuery::from(tag::EFFECT_SHIELD).soonest_first());
    let pools = shields.map(|shield| (shield.handle(), shield.spec().value(common::DATA_AMOUNT)));
    for (shield, pool) in pools.collect::<Vec<_>>() {
        let left = pool.unwrap_or(0.0) - damage;
        if left > 0.0 {
            // The pool is the effect's caller-set value, so its modifier follows.
            cx.edit_effect(shield, EffectEdit::value(common::DATA_AMOUNT, left));
            return Ok(());
        }
        cx.remove_effect(shield, Removal::new().because(tag::REASON_DEPLETED));
        damage = -left;
    }
    cx.add_base(Body::HEALTH, -damage).map(drop)
}

fn schema() -> SchemaBuilder {
    let shield = Effect::timed(secs(10.0))
        .tags([tag::EFFECT_SHIELD])
        .add(Body::SHIELD, AMOUNT);
    Schema::builder()
        .tags(common::ALL)
        .tags(tag::ALL)
        .set::<Body>()
        .effect(SHIELD, shield)
        .effect(HIT, Effect::instant().add(Body::DAMAGE, AMOUNT))
}

mod tests {
    use super::*;
    use crate::basics::amount;
    use crate::stage::*;

    /// The longer shield goes on first, so that age cannot pass for the order.
    fn shielded(hits: &[(u64, f32)]) -> Outcome<(Show, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Body::default()).id()?;
        scene.cast([0], hero, amount(SHIELD, 50.0), [hero])?;
        scene.cast(
            [0],
            hero,
            amount(SHIELD, 30.0).with_duration(ticks(300.0)),
            [hero],
        )?;
        for &(tick, damage) in hits {
            scene.cast([tick], hero, amount(HIT, damage), [hero])?;
        }
        Ok((scene.play(600)?, hero))
    }

    #[test]
    fn the_soonest_to_expire_absorbs_first() -> Outcome {
        let (show, hero) = shielded(&[(10, 20.0), (20, 25.0), (30, 45.0)])?;
        for seen in show.predicted() {
            let pools = seen.trace(hero, |hero| {
                let pools = hero
                    .effects()
                    .filter_map(|shield| shield.spec().value(common::DATA_AMOUNT));
                Ok(pools.collect::<Vec<_>>())
            });
            assert_eq!(
                pools,
                [
                    (0, vec![50.0, 30.0]),
                    (10, vec![50.0, 10.0]),
                    (20, vec![35.0]),
                    (30, vec![])
                ]
            );
            assert_eq!(seen.values(hero, Body::HEALTH), [(0, 100.0), (30, 90.0)]);
            let depleted = (SHIELD, RemovalReason::Because(tag::REASON_DEPLETED));
            assert_eq!(seen.removals(hero), [(20, depleted), (30, depleted)]);
        }
        Ok(())
    }

    #[test]
    fn a_shield_expires_with_only_what_it_has_left() -> Outcome {
        let (show, hero) = shielded(&[(10, 20.0)])?;
        for seen in show.predicted() {
            assert_eq!(
                seen.values(hero, Body::SHIELD),
                [(0, 80.0), (10, 60.0), (300, 50.0), (600, 0.0)]
            );
        }
        Ok(())
    }
}
