//! Talents on abilities: shorter cooldowns and another charge, for whatever has a tag.

use gas_core::{Timing, prelude::*};
use serde::{Deserialize, Serialize};

tags! { mod tag { Skill.Fire, Skill.Frost } }

#[derive(AttributeSet)]
struct Skill {
    #[gas(default = 1, replicate = owner)]
    cooldown: f32,
    #[gas(replicate = owner)]
    charges: f32,
}

const PYROMANIA: EffectId = EffectId::new("Pyromania");
const COLD_SNAP: EffectId = EffectId::new("ColdSnap");

/// An ability's tags are tags of the hit for all that it applies, its cooldown included.
fn talented(ticks: f32) -> Timing {
    Magnitude::attribute(Capture::source(Skill::COOLDOWN).for_hit())
        .times(ticks)
        .ticks()
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(tags(tag::SKILL_FIRE), cooldown = talented(600.0))]
struct Flare;

#[ability_steps]
impl Flare {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(tags(tag::SKILL_FROST), cooldown = talented(600.0), charges = 1, extra_charges = Skill::CHARGES)]
struct Nova;

#[ability_steps]
impl Nova {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

fn schema() -> SchemaBuilder {
    let quicker = Modifier::new(Skill::COOLDOWN, ModifierOp::MultiplyCompound, 0.8);
    let another = Modifier::new(Skill::CHARGES, ModifierOp::Add, 1.0);
    Schema::builder()
        .tags(tag::ALL)
        .set::<Skill>()
        .effect(
            PYROMANIA,
            Effect::infinite().modifier(quicker.if_hit(tag::SKILL_FIRE)),
        )
        .effect(
            COLD_SNAP,
            Effect::infinite().modifier(another.if_hit(tag::SKILL_FROST)),
        )
        .ability::<Flare>()
        .ability::<Nova>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn a_talent_shortens_only_the_cooldowns_with_its_tag() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Skill::default())
            .effect(PYROMANIA)
            .grant::<Flare>()
            .grant::<Nova>()
            .id()?;
        scene.player([0], move |world| {
            world
                .activate::<Flare>(hero)
                .and(world.activate::<Nova>(hero))
        });
        for seen in scene.play(600)?.predicted() {
            assert_eq!(seen.ready::<Flare>(hero), [(0, false), (480, true)]);
            assert_eq!(seen.ready::<Nova>(hero), [(0, false), (600, true)]);
            let tooltip = seen.actor(0, hero).ability::<Flare>()?.preview()?;
            assert_eq!(tooltip.cooldown.map(Interval::ticks), Some(480));
        }
        Ok(())
    }

    #[test]
    fn a_charge_that_a_talent_adds_starts_empty() -> Outcome {
        let mut scene = Scene::new(schema().tune(Nova::ID, |nova| nova.cooldown(talented(540.0))))?;
        let hero = scene.hero().with(Skill::default()).grant::<Nova>().id()?;
        scene.player([0], move |world| world.activate::<Nova>(hero));
        scene.cast([60], hero, COLD_SNAP, [hero])?;
        for seen in scene.play(1100)?.predicted() {
            let charges = seen.trace(hero, |hero| {
                let cooldown = hero.ability::<Nova>()?.cooldown();
                Ok((cooldown.charges, cooldown.max_charges))
            });
            assert_eq!(
                charges,
                [(0, (0, 1)), (60, (0, 2)), (540, (1, 2)), (1080, (2, 2))]
            );
        }
        Ok(())
    }
}
