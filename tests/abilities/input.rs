//! Pressing, holding and buffering, and the tasks that wait for the player.

use crate::support::*;

instant!(
    #[gas(input = 1, cooldown = "10 ticks", input_buffer = "3 ticks")]
    Jab
);

ability!(#[gas(input = 1)] Charge {
    fn activate(cx) { cx.wait_delay(ticks(2.0)).then(Self::READY); }
    fn ready(cx) { cx.wait_release().then(Self::LOOSE); }
    fn loose(cx, held: Interval) { note(cx, held.ticks()); }
});

#[test]
fn a_press_starts_everything_bound_to_it_once() -> Outcome {
    instant!(
        #[gas(input = 1)]
        Shout
    );
    instant!(
        #[gas(input = 2)]
        Kick
    );
    let (mut w, hero, _) = duel!(Jab, Shout, Kick);
    w.press(hero, 1)?;
    w.press(hero, 1)?;
    run(&mut w, 20);
    assert_eq!(notes(), ["0 Jab", "0 Shout"]);
    assert!(w.actor(hero)?.is_held(1));
    Ok(())
}

#[test]
fn a_held_input_fires_whenever_it_can_and_retries_quietly() -> Outcome {
    instant!(
        #[gas(input = 1, trigger(input_held), cooldown = "4 ticks")]
        Fire
    );
    let (mut w, hero, _) = duel!(Fire);
    w.press(hero, 1)?;
    run(&mut w, 9);
    w.release(hero, 1)?;
    run(&mut w, 9);
    assert_eq!(notes(), ["0 Fire", "4 Fire", "8 Fire"]);
    assert!(story(&mut w).iter().all(|line| !line.contains("refused")));
    Ok(())
}

#[test]
fn a_buffered_press_counts_to_its_last_tick_and_no_longer() -> Outcome {
    for (pressed_at, expected) in [(6, &["0 Jab"][..]), (7, &["0 Jab", "10 Jab"])] {
        let (mut w, hero, _) = duel!(Jab);
        tap(&mut w, hero, 1)?;
        run(&mut w, pressed_at);
        tap(&mut w, hero, 1)?;
        run(&mut w, 30);
        assert_eq!(notes(), expected);
    }
    Ok(())
}

#[test]
fn a_waiting_ability_takes_the_press_or_one_buffered_just_before() -> Outcome {
    ability!(#[gas(input = 1, input_buffer = "3 ticks")] Combo {
        fn activate(cx) { cx.wait_delay(ticks(5.0)).then(Self::OPEN); }
        fn open(cx) { cx.wait_press().then(Self::NEXT); }
        fn next(cx, waited: Interval) { note(cx, waited.ticks()); }
    });
    for (pressed_at, expected) in [(1, &[][..]), (2, &["5 0"]), (9, &["9 4"])] {
        let (mut w, hero, _) = duel!(Combo);
        tap(&mut w, hero, 1)?;
        run(&mut w, pressed_at);
        tap(&mut w, hero, 1)?;
        run(&mut w, 10);
        assert_eq!(notes(), expected);
        assert_eq!(
            running(&w, hero).len(),
            1 - expected.len(),
            "a press is used once"
        );
    }
    Ok(())
}

#[test]
fn a_release_gives_the_time_held() -> Outcome {
    let (mut w, hero, _) = duel!(Charge);
    w.press(hero, 1)?;
    run(&mut w, 7);
    tap(&mut w, hero, 2)?;
    w.tick();
    w.release(hero, 1)?;
    assert_eq!(notes(), ["8 8"]);
    Ok(())
}

#[test]
fn a_release_that_came_before_the_wait_is_not_missed() -> Outcome {
    let (mut w, hero, _) = duel!(Charge);
    tap(&mut w, hero, 1)?;
    run(&mut w, 5);
    assert_eq!(notes(), ["2 0"]);
    Ok(())
}

#[test]
fn confirming_and_declining_reach_the_waiting_step() -> Outcome {
    ability!(Offer {
        fn activate(cx) { cx.wait_confirm().repeat().then(Self::ANSWER); }
        fn answer(cx, yes: bool) { note(cx, yes); }
    });
    let (mut w, hero, foe) = duel!(Offer);
    w.confirm(hero)?;
    w.activate::<Offer>(hero)?;
    w.confirm(foe)?;
    w.decline(hero)?;
    w.confirm(hero)?;
    assert_eq!(notes(), ["0 false", "0 true"]);
    Ok(())
}

#[test]
fn a_press_that_started_its_ability_is_not_buffered_if_the_step_fails() -> Outcome {
    ability!(#[gas(input = 0, input_buffer = "8 ticks", cost(Vitals::MANA = 10.0))] Fumble {
        fn activate(cx) { cx.commit()?; Err(Refusal::custom("fumbled"))?; }
    });
    let (mut w, hero, _) = duel!(Fumble);
    w.press(hero, 0)?;
    run(&mut w, 20);
    assert_eq!(w.value(hero, Vitals::MANA)?, 80.0);
    Ok(())
}

#[test]
fn a_buffered_or_held_press_starts_a_second_run_when_the_cooldown_ends() -> Outcome {
    ability!(#[gas(input = 0, input_buffer = "8 ticks", cooldown = "10 ticks", retriggerable)] Jab {
        fn activate(cx) { cx.commit()?; note(cx, "jab"); cx.stay(); }
    });
    ability!(#[gas(input = 1, trigger(input_held), cooldown = "10 ticks", instancing = per_activation)] Lob {
        fn activate(cx) { cx.commit()?; note(cx, "lob"); cx.stay(); }
    });
    let (mut w, hero, _) = duel!(Jab, Lob);
    tap(&mut w, hero, 0)?;
    w.press(hero, 1)?;
    run(&mut w, 8);
    tap(&mut w, hero, 0)?;
    run(&mut w, 12);
    assert_eq!(notes(), ["0 jab", "0 lob", "10 jab", "10 lob", "20 lob"]);
    Ok(())
}

#[test]
fn holding_starts_no_second_run_before_the_first_has_paid_its_cooldown() -> Outcome {
    ability!(#[gas(input = 1, trigger(input_held), cooldown = "10 ticks", instancing = per_activation)] Lob {
        fn activate(cx) { note(cx, "wind up"); cx.wait_delay(ticks(5.0)).then(Self::THROW); }
        fn throw(cx) { cx.commit()?; cx.stay(); }
    });
    let (mut w, hero, _) = duel!(Lob);
    w.press(hero, 1)?;
    run(&mut w, 7);
    let mut w = World::load(w.schema().clone(), &w.save()?).unwrap();
    run(&mut w, 12);
    assert_eq!(notes(), ["0 wind up", "15 wind up"]);
    Ok(())
}

#[test]
fn a_menu_does_not_stop_a_passive_that_is_equipped_in_it() -> Outcome {
    lasting!(
        #[gas(trigger(granted))]
        Aura
    );
    let (mut w, hero, _) = begin(schema().ability::<Aura>(), &[]);
    w.inhibit_abilities(hero, true)?;
    w.grant::<Aura>(hero)?;
    assert_eq!(running(&w, hero), ["Aura"]);
    Ok(())
}
