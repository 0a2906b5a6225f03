//! Which application wins: the higher rank of a blessing, and the first caster of a burn.

use gas_core::{StackWinner, prelude::*};

use crate::basics::{Vitals, basics};

const BLESSING: EffectId = EffectId::new("Blessing");
const BURN: EffectId = EffectId::new("Burn");

fn schema() -> SchemaBuilder {
    let one = |winner| Stacking::by_target(1).winner(winner);
    let blessing = Effect::timed(secs(60.0))
        .add(Vitals::ARMOUR, Magnitude::level().times(10.0))
        .stacking(one(StackWinner::HighestLevel));
    let burn = Effect::timed(secs(2.0))
        .period(secs(1.0))
        .add(Vitals::HEALTH, -5.0)
        .stacking(one(StackWinner::First));
    basics().effect(BLESSING, blessing).effect(BURN, burn)
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn the_higher_rank_holds_in_either_order() -> Outcome {
        for (ranks, expected) in [
            ([5.0, 1.0], &[(0, 50.0)][..]),
            ([1.0, 5.0], &[(0, 10.0), (30, 50.0)]),
        ] {
            let mut scene = Scene::new(schema())?;
            let hero = scene.hero().with(Vitals::default()).id()?;
            for (tick, rank) in [0, 30].into_iter().zip(ranks) {
                scene.cast([tick], hero, Spec::new(BLESSING).with_level(rank), [hero])?;
            }
            for seen in scene.play(60)?.predicted() {
                assert_eq!(seen.values(hero, Vitals::ARMOUR), expected);
            }
        }
        Ok(())
    }

    #[test]
    fn a_second_caster_prolongs_a_burn_that_counts_for_the_first() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let (first, second) = (scene.hero().id()?, scene.hero().id()?);
        let orc = scene.npc().with(Vitals::default()).id()?;
        scene.cast([0], first, BURN, [orc])?;
        scene.cast([70], second, BURN, [orc])?;
        for seen in scene.play(200)?.authorities() {
            let credits = seen.events(orc, |event| match event {
                Event::AttributeChanged { cause, .. } => cause.credit().actor(),
                _ => None,
            });
            assert_eq!(credits, [60, 120, 180].map(|tick| (tick, first)));
        }
        Ok(())
    }
}
