//! Stasis, and turns: effects whose clock stops, or moves only by hand.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::basics::{Vitals, basics};

tags! { mod tag { State.Stasis, Effect.ByTurns } }

const BURN: EffectId = EffectId::new("Burn");
const STASIS: EffectId = EffectId::new("Stasis");
const GUARD: EffectId = EffectId::new("Guard");

/// One of its owner's turns is one tick of each effect that goes by turns.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct EndTurn;

#[ability_steps]
impl EndTurn {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let effects = cx
            .owner()
            .find_effects(tag::EFFECT_BY_TURNS)
            .map(|effect| effect.handle());
        for effect in effects.collect::<Vec<_>>() {
            cx.edit_effect(effect, EffectEdit::advance(ticks(1.0)))?;
        }
        Ok(())
    }
}

fn schema() -> SchemaBuilder {
    let burn = Effect::timed(secs(10.0))
        .period(secs(1.0))
        .add(Vitals::HEALTH, -5.0)
        .paused_by(tag::STATE_STASIS);
    let guard = Effect::timed(ticks(2.0))
        .paused()
        .tags([tag::EFFECT_BY_TURNS])
        .add(Vitals::ARMOUR, 50.0);
    basics()
        .tags(tag::ALL)
        .effect(BURN, burn)
        .effect(GUARD, guard)
        .effect(STASIS, Effect::timed(secs(5.0)).grants([tag::STATE_STASIS]))
        .ability::<EndTurn>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn a_paused_burn_loses_no_hit() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().with(Vitals::default()).id()?;
        scene.cast([0], hero, BURN, [hero])?;
        scene.cast([190], hero, STASIS, [hero])?;
        let hits = [0, 60, 120, 180, 540, 600, 660, 720, 780, 840, 900];
        let expected: Vec<_> = hits
            .into_iter()
            .zip((0u8..).map(|hits| 200.0 - 5.0 * f32::from(hits)))
            .collect();
        for seen in scene.play(920)?.predicted() {
            assert_eq!(seen.values(hero, Vitals::HEALTH), expected);
            assert_eq!(seen.stacks(hero, BURN), [(0, 1), (900, 0)]);
            let burn = seen
                .actor(400, hero)
                .find_effects(BURN)
                .next()
                .ok_or("no burn")?;
            assert_eq!(
                (burn.is_paused(), burn.remaining().map(Interval::ticks)),
                (true, Some(410))
            );
        }
        Ok(())
    }

    #[test]
    fn a_buff_lasts_two_of_its_bearers_turns() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Vitals::default())
            .grant::<EndTurn>()
            .id()?;
        let ally = scene.hero().grant::<EndTurn>().id()?;
        scene.cast([0], hero, GUARD, [hero])?;
        scene.player([10, 20, 30, 50, 60], move |world| {
            world.activate::<EndTurn>(ally)
        });
        scene.player([40, 70], move |world| world.activate::<EndTurn>(hero));
        for seen in scene.play(100)?.predicted() {
            assert_eq!(seen.values(hero, Vitals::ARMOUR), [(0, 50.0), (70, 0.0)]);
        }
        Ok(())
    }
}
