//! Pandemic refresh: casting a damage over time again keeps up to 30% of it, and its rhythm.

use gas_core::prelude::*;

use crate::basics::{Vitals, basics};

tags! { mod tag { Cue.Plague } }

const PLAGUE: EffectId = EffectId::new("Plague");

fn schema() -> SchemaBuilder {
    // A stack of one is one instance. Its period goes on by default.
    let pandemic = Stacking::by_source(1).duration(StackDuration::CarryOver(0.3));
    let plague = Effect::timed(secs(12.0))
        .period(secs(2.0))
        .add(Vitals::HEALTH, -10.0)
        .stacking(pandemic)
        .cue(tag::CUE_PLAGUE);
    basics().tags(tag::ALL).effect(PLAGUE, plague)
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn a_refresh_carries_over_up_to_its_share() -> Outcome {
        for (refresh, end, hits) in [(600, 1440, 12), (300, 1236, 10)] {
            let mut scene = Scene::new(schema())?;
            let hero = scene.hero().with(Vitals::default()).id()?;
            let orc = scene.npc().with(Vitals::default()).id()?;
            scene.cast([0, refresh], hero, PLAGUE, [hero, orc])?;
            let show = scene.play(1470)?;

            let rhythm: Vec<u64> = (1..=hits).map(|hit| hit * 120).collect();
            for seen in show.predicted() {
                assert_eq!(seen.executions(hero, PLAGUE), rhythm);
                assert_eq!(seen.stacks(hero, PLAGUE), [(0, 1), (end, 0)]);
            }
            for (seen, victim) in show
                .everywhere()
                .into_iter()
                .flat_map(|seen| [(seen, hero), (seen, orc)])
            {
                assert_eq!(
                    seen.value(1470, victim, Vitals::HEALTH),
                    200.0 - 10.0 * hits as f32
                );
                assert_eq!(seen.cues(victim, CuePhase::OnActive).len(), 1);
                assert_eq!(seen.cues(victim, CuePhase::Removed).len(), 1);
            }
        }
        Ok(())
    }
}
