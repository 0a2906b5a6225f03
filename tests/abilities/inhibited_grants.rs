//! The abilities of an effect that is inhibited.

use crate::support::*;

const ITEM: EffectId = EffectId::new("Item");

lasting!(
    #[gas(trigger(granted), uncancellable, instancing = per_activation)]
    Aura
);
lasting!(Channel);
instant!(
    #[gas(trigger(event = tag::EVENT_HIT))]
    Riposte
);

fn rules(item: Effect) -> SchemaBuilder {
    schema()
        .ability::<Aura>()
        .ability::<Channel>()
        .ability::<Riposte>()
        .effect(ITEM, item)
}

fn item(grant: impl Into<EffectGrant>) -> Effect {
    Effect::infinite()
        .ongoing(tag::STATE_ARMED)
        .grants_ability(grant)
}

/// The hero has the item, and is not armed.
fn carrying(grant: impl Into<EffectGrant>) -> (World, ActorId) {
    let (mut w, hero, _) = begin(rules(item(grant)), &[]);
    w.apply(ITEM, hero).unwrap();
    (w, hero)
}

#[test]
fn what_starts_by_itself_runs_just_while_the_effect_is_on_and_through_saves() -> Outcome {
    for (grant, name) in [
        (EffectGrant::new(Aura::ID), "Aura"),
        (
            EffectGrant::new(Aura::ID).on_removal(OnRemoval::Finish),
            "Aura",
        ),
        (EffectGrant::new(Channel::ID).activate(), "Channel"),
    ] {
        let (mut w, hero) = carrying(grant);
        for _ in 0..2 {
            w = World::load(w.schema().clone(), &w.save().unwrap()).unwrap();
            w.set_avatar(hero, None)?;
            w.set_avatar(hero, Some(2))?;
            assert_eq!(running(&w, hero), NOTHING);
            w.add_tag(hero, tag::STATE_ARMED)?;
            assert_eq!(running(&w, hero), [name]);
            w.remove_tag(hero, tag::STATE_ARMED)?;
            assert_eq!(running(&w, hero), NOTHING);
        }
    }
    Ok(())
}

#[test]
fn calls_inputs_and_triggers_start_nothing_until_it_resumes() -> Outcome {
    let (mut w, hero) = carrying(EffectGrant::new(Riposte::ID).input(1));
    assert_refused!(w.activate::<Riposte>(hero), Refusal::GrantInhibited { effect, .. } if **effect == ITEM);
    for uses in [0, 2] {
        tap(&mut w, hero, 1)?;
        w.send_event(hero, tag::EVENT_HIT)?;
        assert_eq!(notes().len(), uses);
        w.add_tag(hero, tag::STATE_ARMED)?;
    }
    Ok(())
}

#[test]
fn only_a_running_ability_that_may_finish_goes_on() -> Outcome {
    for (rule, left) in [
        (OnRemoval::Cancel, 0),
        (OnRemoval::Keep, 0),
        (OnRemoval::Finish, 1),
    ] {
        let (mut w, hero) = carrying(EffectGrant::new(Channel::ID).on_removal(rule));
        w.add_tag(hero, tag::STATE_ARMED)?;
        w.activate::<Channel>(hero)?;
        w.remove_tag(hero, tag::STATE_ARMED)?;
        assert_eq!(running(&w, hero).len(), left);
    }
    Ok(())
}

#[test]
fn a_kept_passive_starts_when_its_inhibited_effect_goes() -> Outcome {
    let (mut w, hero) = carrying(EffectGrant::new(Aura::ID).on_removal(OnRemoval::Keep));
    assert_eq!(running(&w, hero), NOTHING);
    w.remove_effects(hero, ITEM)?;
    assert_eq!(running(&w, hero), ["Aura"]);
    Ok(())
}

#[test]
fn a_reload_that_drops_or_adds_the_requirement_switches_the_passive() {
    let (mut w, hero) = carrying(Aura::ID);
    let always = Effect::infinite().grants_ability(Aura::ID);
    for (effect, runs) in [(always, 1), (item(Aura::ID), 0)] {
        w.reload(rules(effect).build().unwrap()).unwrap();
        assert_eq!(running(&w, hero).len(), runs);
    }
}
