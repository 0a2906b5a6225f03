//! A seeded critical hit: the roll comes from the world, so it replays, saves and never leaks.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics, common};

tags! { mod tag { Cue.Hit } }

const HIT: EffectId = EffectId::new("Hit");

/// What the cue tells the combat text.
#[derive(Serialize, Deserialize)]
struct Blow {
    crit: bool,
}

impl Payload for Blow {
    const NAME: &str = "Blow";
}

struct Roll;

impl Execution for Roll {
    const NAME: &str = "Roll";

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        // A client has no generator, so it leaves all of this execution to the server.
        let crit = cx.random() < 0.25;
        let damage = if crit { 80.0 } else { 40.0 };
        cx.add(Vitals::HEALTH, -damage)?;
        cx.fire_cue(
            Cue::new(tag::CUE_HIT)
                .with_magnitude(damage)
                .with_payload(&Blow { crit }),
        )
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(blocked_by(common::STATE_STUNNED))]
struct Strike;

#[ability_steps]
impl Strike {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(HIT, cx.target()).map(drop)
    }
}

fn schema() -> SchemaBuilder {
    basics()
        .tags(tag::ALL)
        .effect(HIT, Effect::instant().execute::<Roll>())
        .ability::<Strike>()
}

mod tests {
    use super::*;
    use crate::basics::STUN;
    use crate::stage::*;

    fn sturdy() -> Vitals {
        Vitals {
            health: 1e6,
            max_health: 1e6,
            ..Vitals::default()
        }
    }

    fn dummy(seed: u64) -> Outcome<(World, ActorId)> {
        let mut world = World::with_seed(schema().build()?, seed);
        let dummy = world.spawn().with(sturdy()).id()?;
        Ok((world, dummy))
    }

    /// Which of so many hits deal double.
    fn crits(world: &mut World, dummy: ActorId, hits: usize) -> Result<Vec<bool>, Error> {
        (0..hits)
            .map(|_| Ok(world.apply(HIT, dummy)?.change(Vitals::HEALTH) == -80.0))
            .collect()
    }

    #[test]
    fn a_quarter_crit_and_the_seed_says_which() -> Outcome {
        let run = |seed| -> Outcome<_> {
            let (mut world, dummy) = dummy(seed)?;
            Ok(crits(&mut world, dummy, 10_000)?)
        };
        let (first, again, other) = (run(1)?, run(1)?, run(2)?);
        assert!(first == again && first != other);
        for crits in [first, other] {
            let count = crits.iter().filter(|&&crit| crit).count();
            assert!(count.abs_diff(2500) <= 150, "{count} crits");
        }
        Ok(())
    }

    #[test]
    fn a_restored_save_repeats_the_rolls() -> Outcome {
        // Over many seeds, because five rolls often match by chance.
        for seed in 0..32 {
            let (mut world, dummy) = dummy(seed)?;
            crits(&mut world, dummy, 3)?;
            let mut restored = World::load(schema().build()?, &world.save()?)?;
            assert_eq!(
                crits(&mut restored, dummy, 5)?,
                crits(&mut world, dummy, 5)?
            );
        }
        Ok(())
    }

    #[test]
    fn a_rejected_strike_shifts_no_later_roll() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().grant::<Strike>().id()?;
        let orc = scene.npc().with(sturdy()).id()?;
        // Three strikes, one that the client predicts before it hears of the stun, and 21 more.
        let ticks = [0, 10, 20, 30].into_iter().chain((150..=350).step_by(10));
        scene.player(ticks, move |world| world.activate_with::<Strike>(hero, orc));
        scene.server([29], move |world| world.apply(STUN, hero));
        let show = scene.play(380)?;

        assert_eq!(
            show.player
                .ticks(hero, |event| matches!(
                    event,
                    Event::PredictionRejected { .. }
                ))
                .len(),
            1
        );
        // A scene's seed is 0.
        let (mut undisturbed, dummy) = dummy(0)?;
        let expected = crits(&mut undisturbed, dummy, 24)?;
        assert!(expected.contains(&true) && expected.contains(&false));
        for seen in show.everywhere() {
            let cues = seen.cues(orc, CuePhase::Executed);
            let said: Vec<_> = cues
                .iter()
                .filter_map(|(_, cue)| Some(cue.payload::<Blow>()?.crit))
                .collect();
            assert_eq!(said, expected);
            assert_eq!(
                seen.value(380, orc, Vitals::HEALTH),
                undisturbed.value(dummy, Vitals::HEALTH)?
            );
        }
        Ok(())
    }
}
