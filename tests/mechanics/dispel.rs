//! Dispel: removes the two newest magic debuffs that allow it, one of which bites back.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

tags! { mod tag { Debuff.Magic, Debuff.Poison, Undispellable, Cue.Dispelled } }

const BURN: EffectId = EffectId::new("Burn");
const BACKLASH: EffectId = EffectId::new("Backlash");
const BURNOUT: EffectId = EffectId::new("Burnout");
const POISON: EffectId = EffectId::new("Poison");
const SLOW: EffectId = EffectId::new("Slow");
const CURSE: EffectId = EffectId::new("Curse");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Dispel;

#[ability_steps]
impl Dispel {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.target().actor().unwrap_or(cx.owner_id());
        let magic = EffectQuery::from(tag::DEBUFF_MAGIC).without(tag::UNDISPELLABLE);
        let removed = cx.remove_effects(target, magic.newest_first().limit(2))?;
        cx.fire_cue_on(
            target,
            Cue::new(tag::CUE_DISPELLED).with_payload(&Dispelled(removed)),
        )
    }
}

/// What went, for the combat text.
#[derive(Serialize, Deserialize)]
struct Dispelled(Vec<EffectId>);

impl Payload for Dispelled {
    const NAME: &str = "Dispelled";
}

fn schema() -> SchemaBuilder {
    let debuff = |kind| Effect::timed(secs(10.0)).tags([kind]);
    let burn = debuff(tag::DEBUFF_MAGIC)
        .period(secs(1.0))
        .add(Vitals::HEALTH, -5.0);
    let poison = debuff(tag::DEBUFF_POISON)
        .period(secs(1.0))
        .add(Vitals::HEALTH, -3.0);
    basics()
        .tags(tag::ALL)
        .effect(BURN, burn.on_early_removal(BACKLASH).on_expire(BURNOUT))
        .effect(BACKLASH, Effect::instant().add(Vitals::HEALTH, -20.0))
        .effect(BURNOUT, Effect::instant().add(Vitals::MANA, -50.0))
        .effect(POISON, poison)
        .effect(SLOW, debuff(tag::DEBUFF_MAGIC).multiply(Vitals::SPEED, 0.5))
        .effect(CURSE, debuff(tag::DEBUFF_MAGIC).tags([tag::UNDISPELLABLE]))
        .ability::<Dispel>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    fn afflicted(effects: &[(u64, EffectId)]) -> Outcome<(Scene, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Vitals::default())
            .grant::<Dispel>()
            .id()?;
        for &(tick, effect) in effects {
            scene.server([tick], move |world| world.apply(effect, hero));
        }
        scene.player([150], move |world| world.activate::<Dispel>(hero));
        Ok((scene, hero))
    }

    #[test]
    fn it_removes_the_newest_two_and_sets_off_the_backlash() -> Outcome {
        let (scene, hero) = afflicted(&[(0, BURN), (0, POISON), (10, SLOW), (20, CURSE)])?;
        let show = scene.play(630)?;

        for seen in show.predicted() {
            let dispelled = seen.events(hero, |event| match *event {
                Event::EffectRemoved {
                    effect,
                    by: Some(by),
                    ..
                } => Some((effect, by)),
                _ => None,
            });
            assert_eq!(dispelled, [(150, (SLOW, hero)), (150, (BURN, hero))]);
            assert_eq!(seen.executions(hero, BURN), [60, 120]);
            assert_eq!(seen.executions(hero, BACKLASH), [150]);
            assert_eq!(seen.executions(hero, BURNOUT), [0; 0]);
            assert_eq!(
                seen.value(600, hero, Vitals::HEALTH),
                200.0 - 10.0 - 20.0 - 30.0
            );
        }
        for seen in show.everywhere() {
            let text = seen.cues(hero, CuePhase::Executed)[0]
                .1
                .payload::<Dispelled>();
            assert_eq!(text.map(|text| text.0), Some(vec![SLOW, BURN]));
        }
        show.assert_seamless();
        Ok(())
    }

    #[test]
    fn a_burn_beyond_the_limit_runs_out_without_backlash() -> Outcome {
        let (scene, hero) = afflicted(&[(0, BURN), (10, SLOW), (20, SLOW)])?;
        for seen in scene.play(600)?.predicted() {
            assert_eq!(seen.executions(hero, BACKLASH), [0; 0]);
            assert_eq!(seen.executions(hero, BURNOUT), [600]);
        }
        Ok(())
    }
}
