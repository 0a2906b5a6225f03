//! Montages that abilities play and wait for.

use crate::montages::word;
use crate::support::*;

const FALL: MontageId = MontageId::new("Fall");
const CHAIN: MontageId = MontageId::new("Chain");

ability!(Attack {
    fn activate(cx) { cx.wait_montage(SWING).then(Self::HEAR); }
    fn hear(cx, signal: MontageSignal) { note(cx, word(signal)); }
});

#[test]
fn the_waiting_step_hears_every_signal_and_how_it_ended() -> Outcome {
    let (mut w, hero, _) = duel!(Attack);
    w.activate::<Attack>(hero)?;
    run(&mut w, 20);
    assert_eq!(
        notes(),
        [
            "4 open",
            "10 strike",
            "12 close",
            "20 BlendingOut",
            "20 Completed"
        ]
    );

    w.activate::<Attack>(hero)?;
    run(&mut w, 5);
    w.play_montage(hero, SWING)?;
    assert_eq!(notes(), ["24 open", "25 close", "25 Interrupted"]);
    assert!(
        !w.actor(hero)?.montage(0).unwrap().stopped,
        "the ability's end stops only its own"
    );

    w.activate::<Attack>(hero)?;
    w.stop_montage(w.actor(hero)?.montage(0).unwrap().play)?;
    assert_eq!(notes(), ["25 Cancelled"]);
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn a_skill_and_then_a_death_in_one_tick_end_on_the_death() -> Outcome {
    ability!(#[gas(trigger(event = tag::EVENT_HIT))] Die {
        fn activate(cx) { cx.play_montage(FALL)?; cx.cancel_others(cx.owner_id()); cx.stay(); }
    });
    let (mut w, hero, _) = duel!(@ schema().montage(FALL, Montage::new(secs(1.0))) => Attack, Die);
    w.activate::<Attack>(hero)?;
    w.send_event(hero, tag::EVENT_HIT)?;
    run(&mut w, 30);
    let pose = w.actor(hero)?.montage(0).unwrap();
    assert_eq!((pose.montage, pose.stopped), (FALL, false));
    assert_eq!(
        story(&mut w)
            .iter()
            .rfind(|line| line.starts_with("montage"))
            .unwrap(),
        "montage Fall Started"
    );
    Ok(())
}

/// Two sections of 10 ticks. A window closes at the end of the first, and a strike ends the second.
fn chain() -> SchemaBuilder {
    let chain = Montage::new(ticks(20.0))
        .section("one", ticks(0.0))
        .section("two", ticks(10.0))
        .window(tag::ANIM_COMBO, ticks(5.0), ticks(10.0))
        .notify(tag::ANIM_STRIKE, ticks(20.0));
    schema().montage(CHAIN, chain)
}

#[test]
fn a_step_can_jump_back_from_the_very_last_notify() -> Outcome {
    ability!(Encore {
        fn activate(cx) { cx.wait_montage(Play::new(CHAIN).section("two")).then(Self::HEAR); }
        fn hear(cx, signal: MontageSignal) {
            note(cx, word(signal));
            if cx.now() == 10 && matches!(signal, MontageSignal::Notify(_)) { cx.jump_to_section("two")?; }
        }
    });
    let (mut w, hero, _) = duel!(@ chain() => Encore);
    w.activate::<Encore>(hero)?;
    run(&mut w, 40);
    assert_eq!(
        notes(),
        ["10 strike", "20 strike", "20 BlendingOut", "20 Completed"]
    );
    Ok(())
}

#[test]
fn relinking_a_section_on_its_last_tick_is_too_late_for_signals_and_pose_alike() -> Outcome {
    ability!(Late {
        fn activate(cx) { cx.wait_montage(CHAIN).then(Self::HEAR); }
        fn hear(cx, signal: MontageSignal) {
            note(cx, word(signal));
            if matches!(signal, MontageSignal::WindowClosed(_)) { cx.link_sections("one", Some("one"))?; }
        }
    });
    let (mut w, hero, _) = duel!(@ chain() => Late);
    w.activate::<Late>(hero)?;
    run(&mut w, 40);
    assert_eq!(
        notes(),
        [
            "5 open",
            "10 close",
            "20 strike",
            "20 BlendingOut",
            "20 Completed"
        ]
    );
    assert!(w.actor(hero)?.montage(0).unwrap().stopped);
    Ok(())
}

#[test]
fn a_step_changes_the_rate_of_its_montage_and_stops_it() -> Outcome {
    ability!(Feint {
        fn activate(cx) { cx.wait_montage(SWING).then(Self::HEAR); }
        fn hear(cx, signal: MontageSignal) {
            note(cx, word(signal));
            match signal {
                MontageSignal::WindowOpened(_) => cx.set_montage_rate(3.0)?,
                _ => cx.stop_montage()?,
            }
        }
    });
    let (mut w, hero, _) = duel!(Feint);
    w.activate::<Feint>(hero)?;
    run(&mut w, 40);
    assert_eq!(notes(), ["4 open", "6 strike", "6 close", "6 Cancelled"]);
    Ok(())
}
