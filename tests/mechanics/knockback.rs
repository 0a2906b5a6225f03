//! Knockback: an effect lends its target an ability that pushes it, until a wall or a dispel.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! { mod tag { Ability.Cast, State.Airborne, State.Unstoppable } }

#[derive(AttributeSet)]
struct Footing {
    #[gas(min = 0, max = 1, replicate = owner)]
    resistance: f32,
}

/// Apply it with a [`Push`] as its payload.
const KNOCKBACK: EffectId = EffectId::new("Knockback");

/// A velocity, in metres a second.
#[derive(Serialize, Deserialize)]
struct Push([f32; 3]);

impl Payload for Push {
    const NAME: &str = "Push";
}

/// The engine moves the body when asked to `Displace` it, and says if it was blocked.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(net = server_initiated, security = server_only, owned_tags(tag::STATE_AIRBORNE))]
#[gas(cancels(tag::ABILITY_CAST), blocks(tag::ABILITY_CAST))]
struct Tumble;

#[ability_steps]
impl Tumble {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let push = cx
            .granting_effect()
            .and_then(|effect| effect.spec().payload());
        let Some(Push(velocity)) = push else {
            return cx.end();
        };
        let share = 1.0 - cx.value(Footing::RESISTANCE)?;
        cx.wait_motion(Motion::force(velocity.map(|v| v * share), secs(0.4)))
            .await;
        // The effect takes this ability with it.
        let effect = cx.granting_effect().map(|effect| effect.handle());
        effect.map_or(Ok(()), |effect| cx.remove_effect(effect))
    }
}

fn schema() -> SchemaBuilder {
    let knockback = Effect::infinite()
        .requires(TagQuery::none([tag::STATE_UNSTOPPABLE]))
        .grants_ability(EffectGrant::new(Tumble::ID).activate());
    Schema::builder()
        .tags(tag::ALL)
        .set::<Footing>()
        .effect(KNOCKBACK, knockback)
        .ability::<Tumble>()
}

mod tests {
    use gas_core::task::{Displace, Displaced};

    use super::*;
    use crate::stage::*;

    /// One body on a line, with a wall.
    #[derive(Clone)]
    struct Corridor {
        x: f32,
        wall: f32,
    }

    impl Host for Corridor {
        fn answer(&mut self, ask: &mut Ask) {
            ask.on(|step: Displace| {
                self.x = rounded(self.x + step.by[0]).min(self.wall);
                if self.x < self.wall {
                    Displaced::Moved
                } else {
                    Displaced::Blocked
                }
            });
        }
    }

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(tags(tag::ABILITY_CAST))]
    struct Chant;

    #[ability_steps]
    impl Chant {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            Ok(())
        }
    }

    /// The hero starts to cast and is knocked back, both at 0.
    fn knocked(resistance: f32, wall: f32, tags: &[Tag]) -> Outcome<(Scene<Corridor>, ActorId)> {
        let mut scene = Scene::with_engine(schema().ability::<Chant>(), Corridor { x: 0.0, wall })?;
        let hero = scene.hero().with(Footing { resistance }).grant::<Chant>();
        let hero = tags.iter().fold(hero, |hero, &tag| hero.tag(tag)).id()?;
        scene.player([0], move |world| world.activate::<Chant>(hero));
        let knockback = Spec::new(KNOCKBACK).with_payload(&Push([15.0, 0.0, 0.0]));
        scene.server([0], move |world| world.apply(&knockback, hero));
        Ok((scene, hero))
    }

    /// Checks that the hero moves `step` on each tick up to `stop`, and is rid of it all on that tick.
    fn check(show: &Show<Corridor>, hero: ActorId, step: f32, stop: u64) {
        for seen in show.authorities() {
            for tick in 0..=60 {
                assert_eq!(
                    seen.engine(tick).x,
                    step * tick.min(stop) as f32,
                    "at {tick}"
                );
            }
            assert_eq!(seen.ends::<Chant>(hero), [(0, true)]);
            assert_eq!(
                seen.holds(hero, tag::STATE_AIRBORNE),
                [(0, true), (stop, false)]
            );
            assert_eq!(
                seen.trace(hero, |hero| Ok(hero.ability::<Tumble>().is_ok())),
                [(0, true), (stop, false)]
            );
        }
        assert!(matches!(show.player.ends::<Chant>(hero)[..], [(_, true)]));
    }

    #[test]
    fn it_pushes_by_what_resistance_leaves_and_cancels_casts() -> Outcome {
        for (resistance, step, distance) in [(0.0, 0.25, 6.0), (0.5, 0.125, 3.0)] {
            let (scene, hero) = knocked(resistance, 100.0, &[])?;
            let show = scene.play(60)?;
            check(&show, hero, step, 24);
            // The client hears late and catches up.
            assert_eq!(show.player.engine(60).x, distance);
        }
        Ok(())
    }

    #[test]
    fn a_wall_ends_it() -> Outcome {
        let (scene, hero) = knocked(0.0, 2.5, &[])?;
        let show = scene.play(60)?;
        check(&show, hero, 0.25, 10);
        assert_eq!(show.player.engine(60).x, 2.5);
        Ok(())
    }

    #[test]
    fn a_dispel_stops_it() -> Outcome {
        let (mut scene, hero) = knocked(0.0, 100.0, &[])?;
        scene.server([12], move |world| world.remove_effects(hero, KNOCKBACK));
        let show = scene.play(60)?;
        check(&show, hero, 0.25, 12);
        // The client hears too late to stop its body. Positions are the engine's to correct.
        assert_eq!(show.player.engine(60).x, 6.0);
        Ok(())
    }

    #[test]
    fn the_unstoppable_neither_move_nor_stop_casting() -> Outcome {
        let (scene, hero) = knocked(0.0, 100.0, &[tag::STATE_UNSTOPPABLE])?;
        for seen in scene.play(60)?.predicted() {
            assert_eq!(seen.engine(60).x, 0.0);
            assert!(seen.actor(60, hero).ability::<Chant>()?.is_active());
        }
        Ok(())
    }
}
