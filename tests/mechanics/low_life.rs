//! Low life: a tag that is held while life is at most 35% of its maximum.

use gas_core::{Threshold, prelude::*};

use crate::basics::{Vitals, basics};

tags! { mod tag { State.LowLife } }

fn schema() -> SchemaBuilder {
    let low = Threshold::at_most(Vitals::HEALTH, 0.35).of(Vitals::MAX_HEALTH);
    basics().tags(tag::ALL).tag_while(tag::STATE_LOW_LIFE, low)
}

mod tests {
    use super::*;
    use crate::basics::{DAMAGE, amount};
    use crate::stage::*;

    const WITHER: EffectId = EffectId::new("Wither");

    fn at(health: f32) -> Vitals {
        Vitals {
            health,
            max_health: 100.0,
            ..Vitals::default()
        }
    }

    #[test]
    fn the_tag_follows_both_life_and_its_maximum() -> Outcome {
        let wither = Effect::timed(ticks(30.0)).add(Vitals::MAX_HEALTH, -50.0);
        let mut scene = Scene::new(schema().effect(WITHER, wither))?;
        let hero = scene.hero().with(at(37.0)).id()?;
        scene.cast([10, 20], hero, amount(DAMAGE, 1.0), [hero])?;
        scene.cast([40], hero, WITHER, [hero])?;
        let show = scene.play(100)?;
        for seen in show.predicted() {
            assert_eq!(
                seen.holds(hero, tag::STATE_LOW_LIFE),
                [(0, false), (20, true), (40, false), (70, true)]
            );
        }
        assert!(show.observer.actor(100, hero).has_tag(tag::STATE_LOW_LIFE));
        Ok(())
    }

    #[test]
    fn an_actor_that_is_spawned_low_has_it_from_the_start() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(at(20.0)).id()?;
        for seen in scene.play(10)?.everywhere() {
            assert_eq!(seen.holds(hero, tag::STATE_LOW_LIFE), [(0, true)]);
            assert!(seen.actor(0, hero).to_string().contains(
                "State.LowLife, while Vitals.health is at most 0.35 of Vitals.max_health"
            ));
        }
        Ok(())
    }
}
