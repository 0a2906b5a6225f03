//! Stacks that expire apart: each has its own timer, and all tick on one clock.

use gas_core::prelude::*;

use crate::basics::{Vitals, basics};

const BLEED: EffectId = EffectId::new("Bleed");

fn schema() -> SchemaBuilder {
    // At the limit, a new stack replaces the oldest.
    let bleed = Effect::timed(secs(5.0))
        .period(secs(1.0))
        .add(Vitals::HEALTH, -4.0)
        .stacking(Stacking::by_target(3).expiry(StackExpiry::Independent));
    basics().effect(BLEED, bleed)
}

mod tests {
    use super::*;
    use crate::stage::*;

    fn bleed_at(ticks: &[u64]) -> Outcome<(Show, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Vitals::default()).id()?;
        scene.cast(ticks.to_vec(), hero, BLEED, [hero])?;
        Ok((scene.play(520)?, hero))
    }

    fn hits(seen: &Record, hero: ActorId) -> Vec<f32> {
        let health = seen.values(hero, Vitals::HEALTH);
        health
            .windows(2)
            .map(|pair| pair[0].1 - pair[1].1)
            .collect()
    }

    #[test]
    fn each_stack_runs_out_by_itself() -> Outcome {
        let (show, hero) = bleed_at(&[0, 90, 150])?;
        for seen in show.predicted() {
            let stacks = [(0, 1), (90, 2), (150, 3), (300, 2), (390, 1), (450, 0)];
            assert_eq!(seen.stacks(hero, BLEED), stacks);
            let announced = seen.events(hero, |event| match *event {
                Event::EffectStacked { new, .. } => Some(new),
                _ => None,
            });
            assert_eq!(announced, stacks[1..5]);
            assert_eq!(seen.actor(150, hero).effects().count(), 1);
            assert_eq!(hits(seen, hero), [4.0, 8.0, 12.0, 12.0, 12.0, 8.0, 4.0]);
        }
        Ok(())
    }

    #[test]
    fn a_fourth_stack_replaces_the_oldest() -> Outcome {
        let (show, hero) = bleed_at(&[0, 90, 150, 200])?;
        for seen in show.predicted() {
            assert_eq!(
                seen.stacks(hero, BLEED)[2..],
                [(150, 3), (390, 2), (450, 1), (500, 0)]
            );
            assert_eq!(seen.value(520, hero, Vitals::HEALTH), 200.0 - 72.0);
        }
        Ok(())
    }
}
