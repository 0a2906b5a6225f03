//! Haste on a running periodic: the period shortens, and keeps its progress.

use gas_core::prelude::*;

use crate::basics::{Vitals, basics};

#[derive(AttributeSet)]
struct Stats {
    #[gas(min = 0, replicate = owner)]
    haste: f32,
}

const BURN: EffectId = EffectId::new("Burn");
const FRENZY: EffectId = EffectId::new("Frenzy");

/// The capture is live, so the period follows the caster's haste.
const HASTE: Capture = Capture::source(Stats::HASTE).live();

/// One second, hasted. It need not come to whole ticks: the fractions carry over.
struct HastedSecond;

impl CustomMagnitude for HastedSecond {
    const NAME: &str = "HastedSecond";
    const CAPTURES: &[Capture] = &[HASTE];

    fn calculate(cx: &CalcCx) -> Result<f32, Error> {
        Ok(1.0 / (1.0 + cx.captured(HASTE)?))
    }
}

fn burn() -> Effect {
    Effect::timed(secs(6.0))
        .period(Magnitude::custom::<HastedSecond>().secs())
        .add(Vitals::HEALTH, -10.0)
}

fn schema(burn: Effect) -> SchemaBuilder {
    basics()
        .set::<Stats>()
        .effect(BURN, burn)
        .effect(FRENZY, Effect::infinite().add(Stats::HASTE, 0.5))
}

mod tests {
    use super::*;
    use crate::stage::*;

    /// The hero burns an orc, and themselves, so that the client has the same to predict.
    fn hasted_from_150(burn: Effect) -> Outcome<(Show, ActorId, ActorId)> {
        let mut scene = Scene::new(schema(burn))?;
        let hero = scene
            .hero()
            .with(Vitals::default())
            .with(Stats::default())
            .id()?;
        let orc = scene.npc().with(Vitals::default()).id()?;
        scene.cast([0], hero, BURN, [hero, orc])?;
        scene.cast([150], hero, FRENZY, [hero])?;
        Ok((scene.play(400)?, hero, orc))
    }

    #[test]
    fn haste_keeps_the_progress_through_the_period() -> Outcome {
        let (show, hero, orc) = hasted_from_150(burn())?;
        let hits = [60, 120, 170, 210, 250, 290, 330];
        for seen in show.authorities() {
            assert_eq!(seen.executions(orc, BURN), hits);
        }
        for seen in show.predicted() {
            assert_eq!(seen.executions(hero, BURN), hits);
        }
        for seen in show.everywhere() {
            assert_eq!(seen.value(400, orc, Vitals::HEALTH), 200.0 - 70.0);
        }
        Ok(())
    }

    #[test]
    fn a_partial_last_hit_deals_its_share() -> Outcome {
        let (show, hero, orc) = hasted_from_150(burn().partial_last_period())?;
        for seen in show.predicted() {
            assert_eq!(seen.value(360, hero, Vitals::HEALTH), 200.0 - 77.5);
            assert_eq!(seen.value(400, orc, Vitals::HEALTH), 200.0 - 77.5);
        }
        Ok(())
    }

    #[test]
    fn fractions_of_a_tick_are_not_rounded_away() -> Outcome {
        let mut scene = Scene::new(schema(burn()))?;
        let vitals = Vitals {
            health: 1000.0,
            max_health: 1000.0,
            ..Vitals::default()
        };
        let hero = scene.hero().with(vitals).with(Stats { haste: 0.3 }).id()?;
        scene.cast(
            [0],
            hero,
            Spec::new(BURN).with_duration(ticks(3600.0)),
            [hero],
        )?;
        for seen in scene.play(3600)?.predicted() {
            // A period rounded up to 47 ticks would give 76.
            assert_eq!(seen.executions(hero, BURN).len(), 78);
            assert_eq!(seen.value(3600, hero, Vitals::HEALTH), 1000.0 - 780.0);
        }
        Ok(())
    }
}
