//! Thorns: a share of each hit goes back to the attacker, and is not reflected again.

use gas_core::prelude::*;

use crate::basics::{AMOUNT, amount, common};

tags! { mod tag { Damage.Reflected } }

#[derive(AttributeSet)]
struct Body {
    #[gas(default = 100, min = 0, replicate)]
    health: f32,
    #[gas(default = 0.25, replicate)]
    thorns: f32,
    #[gas(meta, after_execute = take_damage)]
    damage: f32,
}

const HIT: EffectId = EffectId::new("Hit");

fn take_damage(cx: &mut HookCx<Body>, damage: f32) -> Result<(), Error> {
    cx.add_base(Body::HEALTH, -damage)?;
    if let Some(attacker) = cx.source_id()
        && !cx.effect_has_tag(tag::DAMAGE_REFLECTED)
    {
        // It lands after this hit, and before the attacker's call returns.
        let reflected = amount(HIT, damage * cx.set().thorns());
        cx.apply(reflected.with_tag(tag::DAMAGE_REFLECTED), attacker);
    }
    Ok(())
}

fn schema() -> SchemaBuilder {
    Schema::builder()
        .tags(common::ALL)
        .tags(tag::ALL)
        .set::<Body>()
        .effect(HIT, Effect::instant().add(Body::DAMAGE, AMOUNT))
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn reflected_damage_is_not_reflected() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Body::default()).id()?;
        let orc = scene.npc().with(Body::default()).id()?;
        scene.cast([0], hero, amount(HIT, 40.0), [orc])?;
        let show = scene.play(30)?;

        for seen in show.authorities() {
            assert_eq!(seen.executions(orc, HIT), [0]);
            assert_eq!(seen.executions(hero, HIT), [0]);
        }
        for seen in show.everywhere() {
            assert_eq!(seen.value(30, orc, Body::HEALTH), 60.0);
            assert_eq!(seen.value(30, hero, Body::HEALTH), 90.0);
        }
        Ok(())
    }

    /// Strips the tag from whatever comes in, which takes the guard away.
    struct Untag;

    impl Interceptor for Untag {
        const NAME: &str = "Untag";

        fn intercept(cx: &mut InterceptCx) -> Result<(), Refusal> {
            let damage = cx.incoming().caller_value(common::DATA_AMOUNT)?;
            cx.rewrite(|_| amount(HIT, damage));
            Ok(())
        }
    }

    #[test]
    fn without_the_guard_the_chain_stops_with_an_error() -> Outcome {
        const UNGUARDED: EffectId = EffectId::new("Unguarded");
        let mut scene =
            Scene::new(schema().effect(UNGUARDED, Effect::infinite().intercept::<Untag>()))?;
        let hero = scene.hero().with(Body::default()).effect(UNGUARDED).id()?;
        let orc = scene.npc().with(Body::default()).effect(UNGUARDED).id()?;
        scene.cast([0], hero, amount(HIT, 40.0), [orc])?;
        scene.expect_errors();

        for seen in scene.play(30)?.authorities() {
            let [(0, Error::Cascade { chain, .. })] = &seen.errors[..] else {
                panic!("one cascade was due, not {:?}", seen.errors);
            };
            assert_eq!(
                chain[..2],
                [format!("Hit on {hero}"), format!("Hit on {orc}")]
            );
            // What was dealt stands: 40 + 40/16 + 40/256 + ...
            let dealt = 100.0 - seen.value(30, orc, Body::HEALTH);
            assert!((dealt - 40.0 * 16.0 / 15.0).abs() < 1e-4, "{dealt}");
        }
        Ok(())
    }
}
