//! Cooldown reduction: a capped stat that rescales a running cooldown, and a refund on a kill.

use gas_core::{Timing, prelude::*};
use serde::{Deserialize, Serialize};

tags! { mod tag { Event.Kill } }

#[derive(AttributeSet)]
struct Stats {
    #[gas(min = 0, max = 0.4, replicate = owner)]
    reduction: f32,
}

const AMULET: EffectId = EffectId::new("Amulet");

/// `base × (1 − reduction)` ticks. The capture is live, so what remains follows it.
fn reduced(base: f32) -> Timing {
    let reduction = Magnitude::attribute(Capture::target(Stats::REDUCTION).live());
    reduction.times(-base).post_add(base).ticks()
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cooldown = reduced(600.0))]
struct Meteor;

#[ability_steps]
impl Meteor {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(event = tag::EVENT_KILL), net = server_only)]
struct Bloodlust;

#[ability_steps]
impl Bloodlust {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        match cx.owner().ability::<Meteor>()?.cooldown().effect {
            Some(cooldown) => cx.edit_effect(cooldown, EffectEdit::shorten(secs(1.0))),
            None => Ok(()),
        }
    }
}

fn schema() -> SchemaBuilder {
    Schema::builder()
        .tags(tag::ALL)
        .set::<Stats>()
        .effect(AMULET, Effect::infinite().add(Stats::REDUCTION, 0.25))
        .ability::<Meteor>()
        .ability::<Bloodlust>()
}

mod tests {
    use super::*;
    use crate::stage::*;

    fn cast_with(amulets: usize) -> Outcome<(Scene, ActorId)> {
        let mut scene = Scene::new(schema())?;
        let hero = scene
            .hero()
            .with(Stats::default())
            .grant::<Meteor>()
            .grant::<Bloodlust>();
        let hero = (0..amulets)
            .fold(hero, |hero, _| hero.effect(AMULET))
            .id()?;
        scene.player([0], move |world| world.activate::<Meteor>(hero));
        Ok((scene, hero))
    }

    #[test]
    fn reduction_shortens_the_cooldown_up_to_its_cap() -> Outcome {
        for (amulets, ready) in [(0, 600), (1, 450), (2, 360)] {
            let (scene, hero) = cast_with(amulets)?;
            for seen in scene.play(600)?.predicted() {
                assert_eq!(seen.ready::<Meteor>(hero), [(0, false), (ready, true)]);
            }
        }
        Ok(())
    }

    #[test]
    fn more_reduction_rescales_what_remains() -> Outcome {
        let (mut scene, hero) = cast_with(1)?;
        scene.cast([150], hero, AMULET, [hero])?;
        for seen in scene.play(450)?.predicted() {
            let cooldown = seen.actor(150, hero).ability::<Meteor>()?.cooldown();
            assert_eq!(cooldown.remaining.ticks(), 240);
            assert_eq!(seen.ready::<Meteor>(hero), [(0, false), (390, true)]);
        }
        Ok(())
    }

    #[test]
    fn a_kill_refunds_a_second() -> Outcome {
        let (mut scene, hero) = cast_with(1)?;
        scene.cast([150], hero, AMULET, [hero])?;
        scene.server([200], move |world| world.send_event(hero, tag::EVENT_KILL));
        // The client hears of the refund long before it matters.
        for seen in scene.play(450)?.predicted() {
            assert_eq!(seen.ready::<Meteor>(hero), [(0, false), (330, true)]);
        }
        Ok(())
    }
}
