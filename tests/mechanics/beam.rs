//! A channelled beam: it pays as it goes, a stun breaks it, and it cools down from its end.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{DAMAGE, Vitals, amount, basics, common};

tags! { mod tag { Cue.Beam } }

const UPKEEP: f32 = 2.0;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::MANA = 10.0), cooldown = "5s")]
#[gas(blocked_by(common::STATE_STUNNED), cancelled_by(common::STATE_STUNNED))]
struct Beam;

#[ability_steps]
impl Beam {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit_cost()?;
        // The cue and the task end with the ability, whatever ends it.
        cx.add_cue(tag::CUE_BEAM)?;
        for _ in cx.wait_repeat(secs(0.25), 12).each() {
            if cx.value(Vitals::MANA)? < UPKEEP {
                break;
            }
            cx.add_base(Vitals::MANA, -UPKEEP)?;
            cx.apply(amount(DAMAGE, 8.0), cx.target())?;
        }
        cx.end()
    }

    fn on_end(&mut self, cx: &mut AbilityCx<Self>, _cancelled: bool) -> AbilityResult {
        cx.commit_cooldown()
    }
}

fn schema() -> SchemaBuilder {
    basics().tags(tag::ALL).ability::<Beam>()
}

mod tests {
    use super::*;
    use crate::basics::STUN;
    use crate::stage::*;

    fn channel(mana: f32) -> Outcome<(Scene, ActorId, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Vitals {
                mana,
                ..Vitals::default()
            })
            .grant::<Beam>()
            .id()?;
        let orc = scene.npc().with(Vitals::default()).id()?;
        scene.player([0], move |world| world.activate_with::<Beam>(hero, orc));
        Ok((scene, hero, orc))
    }

    #[test]
    fn a_full_channel_pulses_twelve_times() -> Outcome {
        let (scene, hero, orc) = channel(100.0)?;
        for seen in scene.play(480)?.predicted() {
            let mana: Vec<_> = (0..=12)
                .map(|pulse| (15 * pulse, 90.0 - 2.0 * pulse as f32))
                .collect();
            assert_eq!(seen.values(hero, Vitals::MANA), mana);
            assert_eq!(seen.value(480, orc, Vitals::HEALTH), 200.0 - 96.0);
            assert_eq!(seen.ends::<Beam>(hero), [(180, false)]);
            assert_eq!(seen.ready::<Beam>(hero), [(0, false), (480, true)]);
        }
        Ok(())
    }

    #[test]
    fn a_stun_breaks_it() -> Outcome {
        let (mut scene, hero, orc) = channel(100.0)?;
        scene.server([100], move |world| world.apply(STUN, hero));
        let show = scene.play(420)?;

        for seen in show.authorities() {
            assert_eq!(seen.ends::<Beam>(hero), [(100, true)]);
            assert_eq!(seen.executions(orc, DAMAGE), [15, 30, 45, 60, 75, 90]);
        }
        // The client, which has not heard yet, pays for the pulse at 105 and gets that back.
        assert_eq!(show.player.value(105, hero, Vitals::MANA), 76.0);
        for seen in show.predicted() {
            assert_eq!(seen.value(420, hero, Vitals::MANA), 78.0);
            assert_eq!(seen.ready::<Beam>(hero), [(0, false), (400, true)]);
        }
        for seen in show.everywhere() {
            assert_eq!(seen.value(420, orc, Vitals::HEALTH), 200.0 - 48.0);
            assert_eq!(seen.cues(hero, CuePhase::Removed).len(), 1);
        }
        Ok(())
    }

    #[test]
    fn it_ends_when_the_mana_runs_short() -> Outcome {
        let (scene, hero, orc) = channel(15.0)?;
        for seen in scene.play(90)?.predicted() {
            assert_eq!(seen.ends::<Beam>(hero), [(45, false)]);
            assert_eq!(
                seen.values(hero, Vitals::MANA),
                [(0, 5.0), (15, 3.0), (30, 1.0)]
            );
            assert_eq!(seen.value(90, orc, Vitals::HEALTH), 200.0 - 16.0);
        }
        Ok(())
    }
}
