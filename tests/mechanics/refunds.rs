//! Refunds: time taken off a charge carries on to the next, and a reset spares the global cooldown.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! { mod tag { Cooldown.Global } }

const GLOBAL: EffectId = EffectId::new("Global");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(charges = 2, cooldown = "45s")]
struct Ward;

#[ability_steps]
impl Ward {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cooldown = "1s", cooldown_effect = GLOBAL)]
struct Bolt;

#[ability_steps]
impl Bolt {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

/// Takes ten seconds off each of the owner's cooldowns.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Refund;

#[ability_steps]
impl Refund {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let running = cx
            .owner()
            .grants()
            .filter_map(|grant| grant.own_cooldown().effect);
        for cooldown in running.collect::<Vec<_>>() {
            cx.edit_effect(cooldown, EffectEdit::advance(secs(10.0)))?;
        }
        Ok(())
    }
}

fn schema() -> SchemaBuilder {
    Schema::builder()
        .tags(tag::ALL)
        .effect(
            GLOBAL,
            Effect::timed(secs(1.5)).grants([tag::COOLDOWN_GLOBAL]),
        )
        .ability::<Ward>()
        .ability::<Bolt>()
        .ability::<Refund>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn what_is_left_of_a_refund_goes_to_the_next_charge() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().grant::<Ward>().grant::<Refund>().id()?;
        scene.player([0], move |world| {
            world
                .activate::<Ward>(hero)
                .and(world.activate::<Ward>(hero))
        });
        scene.player([2400], move |world| world.activate::<Refund>(hero));
        for seen in scene.play(4800)?.predicted() {
            let charges = seen.trace(hero, |hero| Ok(hero.ability::<Ward>()?.cooldown().charges));
            assert_eq!(charges, [(0, 0), (2400, 1), (4800, 2)]);
        }
        Ok(())
    }

    #[test]
    fn a_reset_leaves_a_global_cooldown_that_ends_later() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().grant::<Bolt>().grant::<Refund>().id()?;
        scene.player([0], move |world| world.activate::<Bolt>(hero));
        scene.player([10], move |world| world.activate::<Refund>(hero));
        for seen in scene.play(100)?.predicted() {
            assert_eq!(
                seen.holds(hero, Tag::new("Cooldown.Bolt")),
                [(0, true), (10, false)]
            );
            assert_eq!(seen.ready::<Bolt>(hero), [(0, false), (90, true)]);
        }
        Ok(())
    }
}
