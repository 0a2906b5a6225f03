//! How an ability ends.

use crate::support::*;

#[test]
fn ending_runs_the_hook_then_releases_everything_then_says_so_once() -> Outcome {
    ability!(#[gas(owned_tags(tag::STATE_CASTING))] Cast {
        fn activate(cx) { cx.add_cue(tag::CUE_GLOW)?; cx.wait_montage(SWING).then(Self::HEAR); }
        fn hear(cx) { note(cx, "heard"); }
        fn on_end(cx, cancelled: bool) {
            note(cx, format!("{cancelled} {}", cx.owner().has_tag(tag::STATE_CASTING)));
            cx.fire_cue(tag::CUE_FIRE)?;
        }
    });
    for (cancel, last) in [(false, "Cast ended"), (true, "Cast cancelled")] {
        let (mut w, hero, _) = duel!(Cast);
        let cast = w.activate::<Cast>(hero)?;
        story(&mut w);
        if cancel {
            w.cancel(cast)?
        } else {
            w.end(cast)?
        }
        w.end(cast)?;
        w.cancel(cast)?;
        run(&mut w, 30);
        let order = [
            "cue Cue.Fire Executed",
            "loses State.Casting",
            "loses State",
            "cue Cue.Glow Removed",
            "montage Swing Cancelled",
            last,
        ];
        assert_eq!(story(&mut w), order);
        assert_eq!(notes(), [format!("0 {cancel} true")]);
    }
    Ok(())
}

#[test]
fn an_end_asked_for_among_several_targets_comes_after_the_last() -> Outcome {
    ability!(#[gas(cancelled_by(tag::STATE_STUNNED))] Quake {
        fn activate(cx) { cx.apply(STUN, cx.target())?; cx.stay(); }
    });
    let (mut w, hero, foe) = duel!(Quake);
    w.activate_with::<Quake>(hero, TargetData::from(hero).with_actor(foe))?;
    assert!(w.has_tag(foe, tag::STATE_STUNNED)?);
    assert_eq!(story(&mut w).last().unwrap(), "Quake cancelled");
    Ok(())
}

#[test]
fn a_step_that_fails_cancels_and_the_error_is_not_lost() -> Outcome {
    ability!(#[gas(uncancellable)] Brittle {
        fn activate(cx) { cx.wait_delay(ticks(1.0)).then(Self::SNAP); cx.try_apply(WOUND, cx.target().actor().unwrap())?; }
        fn snap(cx) { cx.stay(); Err(Error::custom("snapped"))?; }
    });
    let (mut w, hero, foe) = duel!(Brittle);
    w.activate_with::<Brittle>(hero, foe)?;
    story(&mut w);
    w.tick();
    assert_eq!(story(&mut w), ["failed: snapped", "Brittle cancelled"]);
    w.despawn(foe)?;
    assert_is!(
        w.activate_with::<Brittle>(hero, foe),
        Err(Error::StaleActor { .. })
    );
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn an_ability_ends_with_its_last_task_unless_it_stays() -> Outcome {
    ability!(Brief {
        fn activate(cx) { for n in [2.0, 4.0] { cx.wait_delay(ticks(n)).then(Self::PASS); } }
        fn pass(_cx) {}
        fn on_end(cx, cancelled: bool) { note(cx, cancelled); }
    });
    lasting!(Stance);
    let (mut w, hero, _) = duel!(Brief, Stance);
    w.activate::<Brief>(hero)?;
    w.activate::<Stance>(hero)?;
    run(&mut w, 100);
    assert_eq!(notes(), ["4 false"]);
    assert_eq!(running(&w, hero), ["Stance"]);
    Ok(())
}

#[test]
fn what_an_end_hook_starts_is_released_too_even_if_it_fails() -> Outcome {
    ability!(Clinger {
        fn activate(_cx) {}
        fn never(cx) { note(cx, "never"); }
        fn on_end(cx, _cancelled: bool) {
            cx.stay();
            cx.wait_delay(ticks(1.0)).then(Self::NEVER);
            cx.add_cue(tag::CUE_GLOW)?;
            cx.apply_self(STANCE)?;
            Err(Error::custom("no"))?;
        }
    });
    let (mut w, hero, _) = duel!(Clinger);
    w.activate::<Clinger>(hero)?;
    w.tick();
    let actor = w.actor(hero)?;
    assert_eq!(
        [
            actor.running().count(),
            actor.cues().count(),
            actor.effects().count()
        ],
        [0; 3]
    );
    assert_eq!(notes(), NOTHING);
    assert_eq!(failures(&mut w), [Error::custom("no")]);
    Ok(())
}

#[test]
fn effects_bound_to_an_ability_end_with_it_on_every_actor_and_others_stay() -> Outcome {
    ability!(Banner {
        fn activate(cx) { cx.apply(STANCE, cx.target())?; cx.apply(HASTE, cx.target())?; cx.stay(); }
    });
    let (mut w, hero, foe) = duel!(Banner);
    let banner = w.activate_with::<Banner>(hero, foe)?;
    assert!(w.has_tag(foe, tag::STATE_ARMED)?);
    w.end(banner)?;
    assert!(!w.has_tag(foe, tag::STATE_ARMED)?);
    assert_eq!(w.value(foe, Vitals::SPEED)?, 6.0);
    Ok(())
}

#[test]
fn a_linked_effect_ends_with_its_own_ability_and_not_the_one_that_set_it_off() -> Outcome {
    const WARD: EffectId = EffectId::new("Ward");
    ability!(Guard { fn activate(cx) { cx.apply_self(WARD)?; cx.stay(); } });
    ability!(Cleanse { fn activate(cx) { cx.remove_effects(cx.owner_id(), WARD)?; } });
    let schema = schema().effect(WARD, Effect::infinite().on_early_removal(STANCE));
    let (mut w, hero, _) = duel!(@ schema => Guard, Cleanse);
    let guard = w.activate::<Guard>(hero)?;
    w.activate::<Cleanse>(hero)?;
    assert_eq!(w.actor(hero)?.stacks(STANCE), 1);
    w.end(guard)?;
    assert_eq!(w.actor(hero)?.stacks(STANCE), 0);
    Ok(())
}

#[test]
fn a_captured_spec_that_the_game_applies_ends_with_its_ability() -> Outcome {
    thread_local!(static THROWN: std::cell::Cell<Option<Spec>> = const { std::cell::Cell::new(None) });
    ability!(Hook { fn activate(cx) { THROWN.set(Some(cx.capture(STANCE)?)); cx.stay(); } });
    let (mut w, hero, foe) = duel!(Hook);
    let hook = w.activate::<Hook>(hero)?;
    w.apply(THROWN.take().unwrap(), foe)?;
    assert_eq!(w.actor(foe)?.stacks(STANCE), 1);
    w.end(hook)?;
    assert_eq!(w.actor(foe)?.stacks(STANCE), 0);
    Ok(())
}
