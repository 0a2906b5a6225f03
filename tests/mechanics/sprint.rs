//! Sprint: drains stamina while held, which returns after a rest. Running dry locks it for a while.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

tags! { mod tag { State.Exerted, State.Exhausted } }

#[derive(AttributeSet)]
struct Legs {
    #[gas(default = 100, min = 0, max = 100, replicate = owner, after_change = tire)]
    stamina: f32,
}

const SPRINT: u32 = 0;
const FAST: EffectId = EffectId::new("Fast");
const DRAIN: EffectId = EffectId::new("Drain");
const WINDED: EffectId = EffectId::new("Winded");
const REGENERATION: EffectId = EffectId::new("Regeneration");
const EXHAUSTED: EffectId = EffectId::new("Exhausted");

fn tire(cx: &mut HookCx<Legs>, _old: f32) -> Result<(), Error> {
    match (cx.set().stamina(), cx.target().find_effect(EXHAUSTED)) {
        (..=0.0, None) => cx.apply(EXHAUSTED, cx.target().id()),
        (25.0.., Some(exhausted)) => cx.remove_effect(exhausted.handle(), Removal::new()),
        _ => {}
    }
    Ok(())
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = SPRINT, owned_tags(tag::STATE_EXERTED))]
#[gas(blocked_by(tag::STATE_EXHAUSTED), cancelled_by(tag::STATE_EXHAUSTED))]
struct Sprint;

#[ability_steps]
impl Sprint {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply_self(FAST)?;
        cx.apply_self(DRAIN)?;
        cx.wait_release().await;
        cx.end()
    }

    fn on_end(&mut self, cx: &mut AbilityCx<Self>, _cancelled: bool) -> AbilityResult {
        cx.apply_self(WINDED).map(drop)
    }
}

fn schema() -> SchemaBuilder {
    let sprinting = || Effect::infinite().ends_with_ability();
    let regeneration = Effect::infinite()
        .period(secs(0.1))
        .add(Legs::STAMINA, 1.0)
        .ongoing(TagQuery::none([tag::STATE_EXERTED]))
        .on_resume(Resume::Reset);
    basics()
        .tags(tag::ALL)
        .set::<Legs>()
        .effect(FAST, sprinting().multiply(Vitals::SPEED, 1.5))
        .effect(
            DRAIN,
            sprinting().period(secs(0.1)).add(Legs::STAMINA, -2.0),
        )
        .effect(
            WINDED,
            Effect::timed(secs(1.0)).grants([tag::STATE_EXERTED]),
        )
        .effect(REGENERATION, regeneration)
        .effect(EXHAUSTED, Effect::infinite().grants([tag::STATE_EXHAUSTED]))
        .ability::<Sprint>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    fn sprint(held: std::ops::Range<u64>) -> Outcome<(Show, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Vitals::default()).with(Legs::default());
        let hero = hero.effect(REGENERATION).grant::<Sprint>().id()?;
        scene.hold(held, hero, SPRINT);
        Ok((scene.play(1000)?, hero))
    }

    fn full(seen: &Record, hero: ActorId) -> Vec<(u64, bool)> {
        seen.trace(hero, |hero| Ok(hero.value(Legs::STAMINA)? == 100.0))
    }

    #[test]
    fn running_dry_locks_it_until_a_quarter_is_back() -> Outcome {
        let (show, hero) = sprint(0..400)?;
        for seen in show.predicted() {
            assert_eq!(seen.values(hero, Vitals::SPEED), [(0, 900.0), (300, 600.0)]);
            assert_eq!(
                seen.values(hero, Legs::STAMINA)[49..52],
                [(294, 2.0), (300, 0.0), (366, 1.0)]
            );
            assert_eq!(seen.ready::<Sprint>(hero), [(0, false), (510, true)]);
            assert_eq!(full(seen, hero), [(0, true), (6, false), (960, true)]);
        }
        Ok(())
    }

    #[test]
    fn letting_go_slows_the_client_down_at_once() -> Outcome {
        let (show, hero) = sprint(0..120)?;
        for seen in show.predicted() {
            assert_eq!(seen.values(hero, Vitals::SPEED), [(0, 900.0), (120, 600.0)]);
            assert_eq!(seen.value(120, hero, Legs::STAMINA), 60.0);
            assert_eq!(seen.ready::<Sprint>(hero), [(0, false), (120, true)]);
            assert_eq!(full(seen, hero), [(0, true), (6, false), (420, true)]);
        }
        Ok(())
    }

    #[test]
    fn regeneration_counts_its_period_from_the_end_of_the_rest() -> Outcome {
        let (show, hero) = sprint(0..9)?;
        for seen in show.predicted() {
            assert_eq!(
                seen.values(hero, Legs::STAMINA),
                [(0, 100.0), (6, 98.0), (75, 99.0), (81, 100.0)]
            );
        }
        Ok(())
    }
}
