//! Abilities that effects grant.

use crate::support::*;

ability!(Rage {
    fn activate(cx) {
        note(cx, format!("level {} {}", cx.level(), cx.granting_effect().is_some()));
        cx.wait_delay(ticks(8.0)).then(Self::CALM);
    }
    fn calm(_cx) {}
    fn on_end(cx, cancelled: bool) { note(cx, format!("cancelled {cancelled}")); }
});

/// Grants it for 5 ticks, and gives the number of grants on ticks 4, 5 and 8.
fn grants_over_time(grant: EffectGrant) -> Result<[usize; 3], Error> {
    let potion = Effect::timed(ticks(5.0)).grants_ability(grant);
    let (mut w, hero, _) = duel!(@ schema().ability::<Rage>() =>);
    w.apply(Spec::define("Potion", potion).with_level(2.0), hero)?;
    Ok([4, 1, 3].map(|ticks| {
        run(&mut w, ticks);
        w.actor(hero).unwrap().grants().count()
    }))
}

#[test]
fn on_removal_a_granted_ability_is_cancelled_left_to_finish_or_kept() -> Outcome {
    for (on_removal, grants, end) in [
        (OnRemoval::Cancel, [1, 0, 0], "5 cancelled true"),
        (OnRemoval::Finish, [1, 1, 0], "8 cancelled false"),
        (OnRemoval::Keep, [1, 1, 1], "8 cancelled false"),
    ] {
        assert_eq!(
            grants_over_time(EffectGrant::new(Rage::ID).activate().on_removal(on_removal))?,
            grants
        );
        assert_eq!(notes(), ["0 level 2 true", end]);
    }
    Ok(())
}

#[test]
fn one_left_to_finish_that_never_started_goes_with_the_effect() -> Outcome {
    let grant = EffectGrant::new(Rage::ID).on_removal(OnRemoval::Finish);
    assert_eq!(grants_over_time(grant)?, [1, 0, 0]);
    assert_eq!(notes(), NOTHING);
    Ok(())
}

#[test]
fn a_stack_grants_once_and_binds_the_input() -> Outcome {
    let potion = Effect::infinite()
        .stacking(Stacking::by_target(3))
        .grants_ability(EffectGrant::new(Rage::ID).input(2));
    let (mut w, hero, _) = duel!(@ schema().ability::<Rage>().effect("Potion", potion) =>);
    w.apply(EffectId::named("Potion"), hero)?;
    w.apply(EffectId::named("Potion"), hero)?;
    w.press(hero, 2)?;
    assert_eq!(notes(), ["0 level 1 true"]);
    Ok(())
}

#[test]
fn an_effects_new_level_reaches_its_ability_and_its_cue() -> Outcome {
    instant!(Rend);
    let rage = EffectId::new("Rage");
    let effect = Effect::infinite()
        .add(Vitals::SPEED, Magnitude::level())
        .cue(tag::CUE_GLOW);
    let effect = effect
        .grants_ability(Rend::ID)
        .stacking(Stacking::by_target(3));
    let (mut w, hero, _) = begin(schema().ability::<Rend>().effect(rage, effect), &[]);
    let levels = |w: &World| {
        let hero = w.actor(hero).unwrap();
        let cue = hero.cues().next().unwrap();
        [
            hero.ability::<Rend>().unwrap().level(),
            cue.level(),
            cue.magnitude(),
        ]
    };
    let stack = w.apply(rage, hero)?.handle().unwrap();
    w.apply(Spec::new(rage).with_level(3.0), hero)?;
    assert_eq!(levels(&w), [3.0; 3]);
    w.edit_effect(stack, EffectEdit::level(5.0))?;
    assert_eq!(levels(&w), [5.0; 3]);
    Ok(())
}
