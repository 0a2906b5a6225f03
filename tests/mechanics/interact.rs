//! Hold to interact: letting go, a wound or a quicker rival cancels, and there is one reward.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

tags! { mod tag { Chest, State.Opened, Cue.Interrupted } }

const USE: u32 = 0;
const OPENED: EffectId = EffectId::new("Opened");
const REWARD: EffectId = EffectId::new("Reward");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = USE, target_blocked_by(tag::STATE_OPENED))]
struct Open {
    chest: Option<ActorId>,
    timer: TaskId,
}

#[ability_steps]
impl Open {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::BEGIN);
        Ok(())
    }

    fn validate_target(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        target.retain_actors(|actor| cx.actor(actor).is_ok_and(|actor| actor.has_tag(tag::CHEST)));
        Ok(())
    }

    fn begin(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        let chest = *self
            .chest
            .insert(target.actor().ok_or(Refusal::custom("no chest"))?);
        // The first to fire drops the others. On one tick, the timer comes before input.
        self.timer = cx.wait_delay(secs(2.0)).racing().then(Self::FINISH);
        cx.wait_release().racing().then(Self::INTERRUPT);
        cx.wait_attribute(Vitals::HEALTH)
            .falling()
            .racing()
            .then(Self::INTERRUPT);
        cx.wait_tag_added(tag::STATE_OPENED)
            .on(chest)
            .racing()
            .then(Self::INTERRUPT);
        Ok(())
    }

    fn finish(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply(OPENED, self.chest)?;
        // Only the server knows who was first, so a client does not show the reward early.
        cx.unpredicted(|cx| cx.apply_self(REWARD)).map(drop)
    }

    fn interrupt(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let progress = cx.progress(self.timer).unwrap_or(0.0);
        cx.fire_cue(Cue::new(tag::CUE_INTERRUPTED).with_magnitude(progress))?;
        cx.cancel()
    }
}

fn schema() -> SchemaBuilder {
    basics()
        .tags(tag::ALL)
        .effect(OPENED, Effect::infinite().grants([tag::STATE_OPENED]))
        .effect(REWARD, Effect::instant().add(Vitals::MANA, 50.0))
        .ability::<Open>()
}

mod tests {
    use super::*;
    use crate::basics::{DAMAGE, amount};
    use crate::stage::*;

    fn at_a_chest() -> Outcome<(Scene<Aim>, ActorId, ActorId)> {
        let mut scene = Scene::with_engine(schema(), Aim::default())?;
        let hero = scene.hero().with(Vitals::default()).grant::<Open>().id()?;
        let rival = scene.npc().with(Vitals::default()).grant::<Open>().id()?;
        scene.engine = Aim(Some(scene.npc().tag(tag::CHEST).id()?));
        Ok((scene, hero, rival))
    }

    fn interruptions(seen: &Record<Aim>, actor: ActorId) -> Vec<(u64, f32)> {
        let cues = seen.cues(actor, CuePhase::Executed);
        cues.iter()
            .map(|(tick, cue)| (*tick, rounded(cue.magnitude())))
            .collect()
    }

    #[test]
    fn letting_go_cancels_unless_the_time_is_up() -> Outcome {
        let (mut scene, hero, _) = at_a_chest()?;
        scene.hold(0..45, hero, USE);
        scene.hold(60..180, hero, USE);
        let show = scene.play(210)?;

        for seen in show.predicted() {
            assert_eq!(interruptions(seen, hero), [(45, 0.375)]);
            assert_eq!(seen.ends::<Open>(hero), [(45, true), (180, false)]);
            assert_eq!(
                seen.actor(90, hero)
                    .running()
                    .find_map(|open| open.progress()),
                Some(0.25)
            );
            assert_eq!(seen.value(210, hero, Vitals::MANA), 150.0);
        }
        for seen in show.authorities() {
            assert_eq!(seen.executions(hero, REWARD), [180]);
        }
        Ok(())
    }

    #[test]
    fn a_wound_cancels() -> Outcome {
        let (mut scene, hero, _) = at_a_chest()?;
        scene.hold(0..150, hero, USE);
        scene.server([30], move |world| world.apply(amount(DAMAGE, 1.0), hero));
        let show = scene.play(180)?;

        for seen in show.authorities() {
            assert_eq!(interruptions(seen, hero), [(30, 0.25)]);
        }
        for seen in show.predicted() {
            assert!(matches!(seen.ends::<Open>(hero)[..], [(_, true)]));
            assert_eq!(interruptions(seen, hero).len(), 1);
            assert_eq!(seen.values(hero, Vitals::MANA), [(0, 100.0)]);
        }
        Ok(())
    }

    #[test]
    fn of_two_rivals_only_the_first_is_rewarded() -> Outcome {
        for hero_first in [true, false] {
            let (mut scene, hero, rival) = at_a_chest()?;
            let (hero_from, rival_from) = if hero_first { (60, 70) } else { (70, 60) };
            scene.hold(hero_from..220, hero, USE);
            scene.server_with([rival_from], move |world, aim| {
                world.with(aim).press(rival, USE)
            });
            let show = scene.play(240)?;

            let (first, second) = if hero_first {
                (hero, rival)
            } else {
                (rival, hero)
            };
            for seen in show.authorities() {
                assert_eq!(seen.executions(first, REWARD), [180]);
                assert_eq!(seen.executions(second, REWARD), [0; 0]);
                assert_eq!(interruptions(seen, second), [(180, rounded(110.0 / 120.0))]);
            }
            // The client finishes before it can hear of its rival, and shows no false reward.
            assert_eq!(show.player.ends::<Open>(hero), [(hero_from + 120, false)]);
            assert_eq!(
                show.player.values(hero, Vitals::MANA).len(),
                1 + usize::from(hero_first)
            );
        }
        Ok(())
    }

    #[test]
    fn the_server_refuses_what_is_not_a_chest() -> Outcome {
        let (mut scene, hero, rival) = at_a_chest()?;
        scene.engine = Aim(Some(rival));
        scene.hold(0..150, hero, USE);
        // The client finds out late, so this is not a script that it can predict.
        scene.expect_rejections();
        for seen in scene.play(180)?.predicted() {
            assert!(matches!(seen.ends::<Open>(hero)[..], [(_, true)]));
            assert_eq!(seen.values(hero, Vitals::MANA), [(0, 100.0)]);
        }
        Ok(())
    }
}
