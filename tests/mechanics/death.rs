//! Death and respawn: one death for one life, a clean slate, and cooldowns that keep running.

use gas_core::prelude::*;

tags! { mod tag { Ability, Effect.Temporary, Effect.Heal, State.Dead, Event.Death } }

#[derive(AttributeSet)]
struct Body {
    #[gas(default = 100, min = 0, max = max_health, replicate, after_change = die_at_zero)]
    health: f32,
    #[gas(default = 100, replicate)]
    max_health: f32,
}

const DEAD: EffectId = EffectId::new("Dead");

/// A second lethal hit finds health at 0 and changes nothing, so it does not come here.
fn die_at_zero(cx: &mut HookCx<Body>, _old: f32) -> Result<(), Error> {
    if cx.set().health() > 0.0 {
        return Ok(());
    }
    let victim = cx.target().id();
    cx.apply(DEAD, victim);
    let killer = cx.source_id().unwrap_or(victim);
    cx.send_event(
        victim,
        GameplayEvent::new(tag::EVENT_DEATH).with_instigator(killer),
    )
}

/// The actor stays, with its grants and cooldowns. A new avatar starts its passives again.
fn respawn(world: &mut World, hero: ActorId, avatar: u64) -> Result<(), Error> {
    world.remove_effects(hero, DEAD)?;
    world.set_base(hero, Body::HEALTH, world.value(hero, Body::MAX_HEALTH)?)?;
    world.set_avatar(hero, Some(avatar))
}

fn schema() -> SchemaBuilder {
    let dead = Effect::infinite()
        .grants([tag::STATE_DEAD])
        .cancels([tag::ABILITY])
        .blocks([tag::ABILITY])
        .displaces(tag::EFFECT_TEMPORARY.into())
        .immune_to(tag::EFFECT_HEAL.into());
    Schema::builder()
        .tags(tag::ALL)
        .set::<Body>()
        .effect(DEAD, dead)
}

mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::stage::*;

    const SMITE: EffectId = EffectId::new("Smite");
    const HEAL: EffectId = EffectId::new("Heal");
    const BUFF: EffectId = EffectId::new("Buff");
    const POISON: EffectId = EffectId::new("Poison");
    const VIGOUR: EffectId = EffectId::new("Vigour");

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(tags(tag::ABILITY), cooldown = "60s")]
    struct Ultimate;

    #[ability_steps]
    impl Ultimate {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            cx.commit()
        }
    }

    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    #[gas(tags(tag::ABILITY), trigger(granted))]
    struct Passive;

    #[ability_steps]
    impl Passive {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.stay();
            cx.apply_self(VIGOUR).map(drop)
        }
    }

    fn game() -> SchemaBuilder {
        let temporary = || Effect::timed(secs(60.0)).tags([tag::EFFECT_TEMPORARY]);
        schema()
            .effect(SMITE, Effect::instant().add(Body::HEALTH, -500.0))
            .effect(
                HEAL,
                Effect::instant()
                    .tags([tag::EFFECT_HEAL])
                    .add(Body::HEALTH, 50.0),
            )
            .effect(BUFF, temporary().add(Body::MAX_HEALTH, 20.0))
            .effect(
                POISON,
                temporary().period(secs(1.0)).add(Body::HEALTH, -1.0),
            )
            .effect(VIGOUR, Effect::infinite().ends_with_ability())
            .ability::<Ultimate>()
            .ability::<Passive>()
    }

    #[test]
    fn one_death_clears_the_slate_and_respawn_keeps_cooldowns() -> Outcome {
        let mut scene = Scene::new(game())?;
        let hero = scene
            .hero()
            .with(Body::default())
            .avatar(1)
            .grant::<Ultimate>()
            .grant::<Passive>()
            .id()?;
        let killers = [scene.npc().id()?, scene.npc().id()?];
        scene.player([0], move |world| world.activate::<Ultimate>(hero));
        scene.cast([500], hero, BUFF, [hero])?;
        scene.server([500], move |world| world.apply(POISON, hero));
        for killer in killers {
            scene.server([600], move |world| {
                world.apply(Spec::new(SMITE).with_source(killer), hero)
            });
        }
        scene.server([700], move |world| world.apply(HEAL, hero));
        scene.server([900], move |world| respawn(world, hero, 2));
        let show = scene.play(930)?;

        for seen in show.authorities() {
            assert_eq!(
                seen.heard(hero, tag::EVENT_DEATH, GameplayEvent::instigator),
                [(600, Some(killers[0]))]
            );
            assert_eq!(seen.ends::<Ultimate>(hero), [(600, true)]);
            assert_eq!(seen.stacks(hero, BUFF), [(0, 0), (500, 1), (600, 0)]);
            assert_eq!(seen.stacks(hero, POISON), [(0, 0), (500, 1), (600, 0)]);
            assert!(matches!(
                seen.refusals(hero)[..],
                [(700, Refusal::Immune { .. })]
            ));
            assert_eq!(
                seen.values(hero, Body::HEALTH),
                [(0, 100.0), (560, 99.0), (600, 0.0), (900, 100.0)]
            );
            assert_eq!(seen.stacks(hero, VIGOUR), [(0, 1), (600, 0), (900, 1)]);
            assert_eq!(seen.actor(900, hero).running().count(), 1);
        }
        for seen in show.predicted() {
            assert_eq!(seen.ends::<Ultimate>(hero).len(), 1);
            assert_eq!(
                seen.actor(900, hero)
                    .ability::<Ultimate>()?
                    .cooldown()
                    .remaining
                    .ticks(),
                2700
            );
        }
        for seen in show.everywhere() {
            assert!(seen.actor(899, hero).has_tag(tag::STATE_DEAD));
            assert_eq!(seen.actor(930, hero).avatar(), Some(2));
        }
        show.assert_seamless();
        Ok(())
    }
}
