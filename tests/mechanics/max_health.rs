//! Health keeps its share of the maximum when the maximum changes, which is no wound and no heal.

use gas_core::prelude::*;

tags! { mod tag { Cue.HealthChanged } }

#[derive(AttributeSet)]
struct Body {
    #[gas(default = 100, min = 0, max = max_health, keep_ratio, replicate)]
    #[gas(after_execute = show_number)]
    health: f32,
    #[gas(default = 100, replicate)]
    max_health: f32,
}

const GIANT: EffectId = EffectId::new("Giant");
const HIT: EffectId = EffectId::new("Hit");

/// Only damage and healing execute on health, so rescaling never comes here.
fn show_number(cx: &mut HookCx<Body>, change: f32) -> Result<(), Error> {
    cx.fire_cue(Cue::new(tag::CUE_HEALTH_CHANGED).with_magnitude(change))
}

fn schema() -> SchemaBuilder {
    Schema::builder()
        .tags(tag::ALL)
        .set::<Body>()
        .effect(GIANT, Effect::timed(secs(10.0)).add(Body::MAX_HEALTH, 50.0))
        .effect(HIT, Effect::instant().add(Body::HEALTH, -30.0))
}

mod tests {
    use super::*;
    use crate::stage::*;

    fn bar(seen: &Record, actor: ActorId) -> Vec<(u64, [f32; 2])> {
        seen.trace(actor, |actor| {
            let body = actor.get::<Body>()?;
            Ok([body.health(), body.max_health()].map(rounded))
        })
    }

    #[test]
    fn health_keeps_its_ratio_without_a_wound_or_a_heal() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Body {
                health: 60.0,
                ..Body::default()
            })
            .id()?;
        scene.cast([0], hero, GIANT, [hero])?;
        scene.cast([100], hero, HIT, [hero])?;
        let show = scene.play(630)?;

        for seen in show.predicted() {
            assert_eq!(
                bar(seen, hero),
                [
                    (0, [90.0, 150.0]),
                    (100, [60.0, 150.0]),
                    (600, [40.0, 100.0])
                ]
            );
        }
        // The observer is sent both values at once, and does not scale them again.
        let observed: Vec<_> = bar(&show.observer, hero)
            .into_iter()
            .map(|(_, bar)| bar)
            .collect();
        assert_eq!(
            observed,
            [[60.0, 100.0], [90.0, 150.0], [60.0, 150.0], [40.0, 100.0]]
        );
        for seen in show.everywhere() {
            let numbers = seen.cues(hero, CuePhase::Executed);
            assert_eq!(
                numbers
                    .iter()
                    .map(|(_, cue)| cue.magnitude())
                    .collect::<Vec<_>>(),
                [-30.0]
            );
        }
        Ok(())
    }

    #[test]
    fn empty_stays_empty_and_full_stays_full() -> Outcome {
        for (health, grown) in [(0.0, 0.0), (100.0, 150.0)] {
            let mut scene = Scene::new(schema())?;
            let hero = scene
                .hero()
                .with(Body {
                    health,
                    ..Body::default()
                })
                .id()?;
            scene.cast([0], hero, GIANT, [hero])?;
            for seen in scene.play(600)?.predicted() {
                assert_eq!(
                    bar(seen, hero),
                    [(0, [grown, 150.0]), (600, [health, 100.0])]
                );
            }
        }
        Ok(())
    }
}
