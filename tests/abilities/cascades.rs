//! Abilities that set one another off without end.

use crate::support::*;

/// Starts a runaway ability, and gives the chain of its error. It must leave nothing behind.
fn runaway<A: Ability>(w: &mut World, hero: ActorId) -> Vec<String> {
    let result = w.activate::<A>(hero);
    let Some(Error::Cascade { chain, .. }) = result.err().or_else(|| failures(w).pop()) else {
        panic!("it did not hit the limit");
    };
    assert_eq!(running(w, hero), NOTHING);
    assert_eq!(w.actor(hero).unwrap().tags().count(), 0);
    w.apply(WOUND, hero).expect("the next call starts afresh");
    chain
}

#[test]
fn two_abilities_that_trigger_each_other_are_named_in_the_error() {
    ability!(#[gas(trigger(event = tag::EVENT_PING), owned_tags(tag::STATE_CASTING))] Ping {
        fn activate(cx) { cx.send_event(cx.owner_id(), tag::EVENT_PONG)?; }
    });
    ability!(#[gas(trigger(event = tag::EVENT_PONG))] Pong {
        fn activate(cx) { cx.send_event(cx.owner_id(), tag::EVENT_PING)?; }
    });
    let (mut w, hero, _) = duel!(Ping, Pong);
    assert_eq!(
        runaway::<Ping>(&mut w, hero)[..2],
        [format!("Pong on {hero}"), format!("Ping on {hero}")]
    );
}

#[test]
fn a_runaway_cancels_the_listeners_that_feed_it_and_spares_the_others() -> Outcome {
    ability!(#[gas(trigger(granted))] Parrot {
        fn activate(cx) { cx.wait_event(tag::EVENT_PING).repeat().then(Self::SQUAWK); }
        fn squawk(cx) { cx.send_event(cx.owner_id(), tag::EVENT_PING)?; }
    });
    ability!(#[gas(trigger(granted))] Sentry {
        fn activate(cx) { cx.wait_event(tag::EVENT_HIT).then(Self::ALARM); }
        fn alarm(cx) { note(cx, "alarm"); }
    });
    let (mut w, hero, _) = duel!(Parrot, Sentry);
    assert_is!(
        w.send_event(hero, tag::EVENT_PING),
        Err(Error::Cascade { .. })
    );
    assert_eq!(running(&w, hero), ["Sentry"]);
    w.send_event(hero, tag::EVENT_HIT)?;
    assert_eq!(notes(), ["0 alarm"]);
    Ok(())
}

#[test]
fn an_ability_that_starts_itself_twice_over_is_stopped() {
    ability!(Hydra { fn activate(cx) { cx.activate::<Self>()?; cx.activate::<Self>()?; } });
    let (mut w, hero, _) = duel!(Hydra);
    assert!(
        runaway::<Hydra>(&mut w, hero).len() < 64,
        "its width stops it before its depth does"
    );
}

#[test]
fn waiting_for_no_time_over_and_over_is_stopped() {
    ability!(#[gas(owned_tags(tag::STATE_CASTING))] Spin {
        fn activate(cx) { cx.wait_delay(ticks(0.0)).repeat().then(Self::TURN); }
        fn turn(_cx) {}
    });
    let (mut w, hero, _) = duel!(Spin);
    runaway::<Spin>(&mut w, hero);
}

#[test]
fn an_end_hook_that_starts_its_ability_again_is_stopped() {
    ability!(Phoenix {
        fn activate(_cx) {}
        fn on_end(cx, _cancelled: bool) { cx.activate::<Self>()?; }
    });
    let (mut w, hero, _) = duel!(Phoenix);
    runaway::<Phoenix>(&mut w, hero);
}

#[test]
fn a_step_that_jumps_back_to_its_own_notify_is_stopped() {
    const STUTTER: MontageId = MontageId::new("Stutter");
    ability!(Stutter {
        fn activate(cx) { cx.wait_montage(STUTTER).then(Self::AGAIN); }
        fn again(cx) { cx.jump_to_section("all")?; }
    });
    let stutter = Montage::new(secs(1.0))
        .section("all", secs(0.0))
        .notify(tag::ANIM_STEP, secs(0.0));
    let (mut w, hero, _) = duel!(@ schema().montage(STUTTER, stutter) => Stutter);
    runaway::<Stutter>(&mut w, hero);
}

#[test]
fn an_effect_that_is_renewed_and_expired_over_and_over_is_stopped() {
    ability!(Mayfly {
        fn activate(cx) { Self::hatch(&mut Self, cx)?; }
        fn hatch(cx) {
            let life = cx.apply_self(Spec::new(HASTE).with_duration(secs(1.0)))?.handle().unwrap();
            cx.wait_effect_removed(life).then(Self::HATCH);
            cx.edit_effect(life, EffectEdit::remaining(secs(0.0)))?;
            // Counts the turns, so that a loop with no limit fails the test instead of hanging it.
            cx.add_base(Vitals::MANA, 1.0)?;
            assert!(cx.value(Vitals::MANA)? < 200_000.0);
        }
    });
    let (mut w, hero, _) = duel!(Mayfly);
    runaway::<Mayfly>(&mut w, hero);
}

#[test]
fn a_runaway_in_a_tick_is_an_event_and_other_timers_still_run() -> Outcome {
    ability!(Bomb {
        fn activate(cx) { cx.wait_delay(ticks(1.0)).then(Self::LOOP_FOR_EVER); }
        fn loop_for_ever(cx) { cx.wait_sync().then(Self::LOOP_FOR_EVER); }
    });
    ability!(Clock {
        fn activate(cx) { cx.wait_delay(ticks(1.0)).then(Self::RING); }
        fn ring(cx) { note(cx, "ring"); }
    });
    let (mut w, hero, _) = duel!(Bomb, Clock);
    w.activate::<Bomb>(hero)?;
    w.activate::<Clock>(hero)?;
    w.tick();
    assert_is!(&failures(&mut w)[..], [Error::Cascade { .. }]);
    assert_eq!(notes(), ["1 ring"]);
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn a_reaction_on_each_of_thousands_of_targets_is_no_runaway() -> Outcome {
    instant!(
        #[gas(trigger(tag_added = tag::STATE_STUNNED))]
        Flinch
    );
    ability!(Quake { fn activate(cx) { cx.apply(STUN, cx.target())?; } });
    let (mut w, hero, _) = duel!(Quake, Flinch);
    let crowd: Result<TargetData, _> = (0..3000)
        .map(|_| w.spawn().grant::<Flinch>().id())
        .collect();
    w.activate_with::<Quake>(hero, crowd?)?;
    assert_eq!(notes().len(), 3000);
    Ok(())
}

#[test]
fn a_once_grant_that_a_runaway_never_started_is_revoked() -> Outcome {
    ability!(Echo { fn activate(cx) { cx.grant(cx.owner_id(), Grant::new::<Echo>().once())?; } });
    let (mut w, hero, _) = begin(schema().ability::<Echo>(), &[]);
    assert_is!(
        w.grant_with(hero, Grant::new::<Echo>().once()),
        Err(Error::Cascade { .. })
    );
    assert_eq!(w.actor(hero)?.grants().count(), 0);
    Ok(())
}
