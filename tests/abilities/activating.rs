//! The ways to start an ability, other than input.

use gas_core::{NetPolicy, Security};

use crate::support::*;

instant!(
    #[gas(tags(tag::ABILITY_MELEE_HEAVY, tag::ABILITY_SPELL))]
    Smite
);
instant!(
    #[gas(tags(tag::ABILITY_MELEE_LIGHT))]
    Jab
);
lasting!(
    #[gas(trigger(tag_present = tag::STATE_STUNNED))]
    Reel
);

#[test]
fn an_ability_starts_by_handle_type_name_or_all_of_its_tags() -> Outcome {
    let (mut w, hero, _) = duel!(Smite, Jab);
    let grant = w.actor(hero)?.ability::<Jab>()?.handle();
    w.activate_grant(grant, None)?;
    w.activate::<Smite>(hero)?;
    w.activate_id(hero, AbilityId::named("Jab"))?;
    assert_eq!(notes(), ["0 Jab", "0 Smite", "0 Jab"]);
    assert_eq!(w.activate_tagged(hero, &[tag::ABILITY_MELEE])?, 2);
    assert_eq!(
        w.activate_tagged(hero, &[tag::ABILITY_MELEE, tag::ABILITY_SPELL])?,
        1
    );
    assert_eq!(notes(), ["0 Smite", "0 Jab", "0 Smite"]);
    Ok(())
}

#[test]
fn an_ability_can_start_when_it_is_granted() -> Outcome {
    instant!(
        #[gas(trigger(granted))]
        Passive
    );
    let (mut w, hero, _) = duel!(@ schema().ability::<Jab>() => Passive, Smite);
    w.grant_with(hero, Grant::new::<Jab>().activate())?;
    assert_eq!(notes(), ["0 Passive", "0 Jab"]);
    Ok(())
}

#[test]
fn gaining_a_tag_triggers_once_however_often_it_is_held() -> Outcome {
    instant!(
        #[gas(trigger(tag_added = tag::STATE_STUNNED))]
        Flinch
    );
    let (mut w, hero, _) = duel!(Flinch);
    w.add_tag(hero, tag::STATE_STUNNED_FROZEN)?;
    w.apply(STUN, hero)?;
    assert_eq!(notes(), ["0 Flinch"]);
    Ok(())
}

#[test]
fn an_ability_can_run_for_as_long_as_a_tag_is_present() -> Outcome {
    let (mut w, hero, foe) = duel!(Reel);
    w.apply(STUN, hero)?;
    w.apply(STUN, foe)?;
    w.grant::<Reel>(foe)?;
    run(&mut w, 9);
    assert_eq!([running(&w, hero), running(&w, foe)], [["Reel"], ["Reel"]]);
    w.tick();
    assert_eq!([running(&w, hero), running(&w, foe)], [NOTHING, NOTHING]);
    Ok(())
}

#[test]
fn a_tag_that_comes_and_goes_in_one_step_leaves_nothing_running() -> Outcome {
    ability!(Blink {
        fn activate(cx) { cx.add_tag(tag::STATE_STUNNED)?; cx.remove_tag(tag::STATE_STUNNED)?; }
    });
    let (mut w, hero, _) = duel!(Reel, Blink);
    w.activate::<Blink>(hero)?;
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(event = tag::EVENT_HIT))]
struct Riposte;

#[ability_steps]
impl Riposte {
    fn can_activate(&self, cx: &mut CheckCx) -> Result<(), Refusal> {
        let hard = cx.event().is_some_and(|event| event.magnitude() >= 5.0);
        hard.then_some(()).ok_or(Refusal::custom("too soft"))
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let event = cx.event().unwrap().clone();
        assert_eq!(event.tag(), Some(tag::EVENT_HIT_CRITICAL));
        assert_eq!(event.target().actor(), Some(cx.owner_id()));
        assert_eq!(event.target().point(), Some([1.0, 2.0, 3.0]));
        assert_eq!(event.tags().as_slice(), [tag::ABILITY_SPELL]);
        note(
            cx,
            format!("{} {:?}", event.magnitude(), event.payload::<Element>()),
        );
        cx.apply(WOUND, event.instigator()).map(drop)
    }
}

#[test]
fn an_event_carries_its_data_to_the_ability_which_may_decline_it() -> Outcome {
    let (mut w, hero, foe) = duel!(Riposte);
    let hit = GameplayEvent::new(tag::EVENT_HIT_CRITICAL)
        .with_instigator(foe)
        .with_target(TargetData::from(hero).with_point([1.0, 2.0, 3.0]))
        .with_tag(tag::ABILITY_SPELL)
        .with_payload(&Element(3));
    story(&mut w);
    w.send_event(hero, tag::EVENT_PING)?;
    w.send_event(hero, hit.clone().with_magnitude(4.0))?;
    assert_eq!(
        story(&mut w),
        [
            "hears Event.Ping",
            "hears Event.Hit.Critical",
            "Riposte refused: too soft"
        ]
    );
    w.send_event(hero, hit.with_magnitude(5.0))?;
    assert_eq!(notes(), ["0 5 Some(Element(3))"]);
    assert_eq!(w.value(foe, Vitals::HEALTH)?, 90.0);
    Ok(())
}

#[test]
fn what_a_step_starts_runs_after_it_in_order_and_before_the_call_returns() -> Outcome {
    instant!(
        #[gas(trigger(event = tag::EVENT_PING))]
        Echo
    );
    ability!(Opener {
        fn activate(cx) {
            cx.send_event(cx.owner_id(), tag::EVENT_PING)?;
            cx.activate::<Jab>()?;
            note(cx, "Opener");
        }
    });
    let (mut w, hero, _) = duel!(Jab, Echo, Opener);
    w.activate::<Opener>(hero)?;
    assert_eq!(notes(), ["0 Opener", "0 Echo", "0 Jab"]);
    Ok(())
}

#[test]
fn activating_adds_tags_announces_cancels_others_and_then_runs_the_body() -> Outcome {
    lasting!(
        #[gas(tags(tag::ABILITY_MELEE))]
        Flurry
    );
    ability!(#[gas(owned_tags(tag::STATE_CASTING), cancels(tag::ABILITY_MELEE))] Cast {
        fn activate(cx) { cx.fire_cue(tag::CUE_GLOW)?; cx.stay(); }
    });
    let (mut w, hero, _) = duel!(Flurry, Cast);
    w.activate::<Flurry>(hero)?;
    story(&mut w);
    w.activate::<Cast>(hero)?;
    let order = [
        "gains State.Casting",
        "gains State",
        "Cast activated",
        "Flurry cancelled",
        "cue Cue.Glow Executed",
    ];
    assert_eq!(story(&mut w), order);
    Ok(())
}

#[test]
fn with_no_remote_player_every_policy_just_runs() -> Outcome {
    use {NetPolicy as N, Security as S};
    ability!(#[gas(owned_tags(tag::STATE_CASTING))] Cast {
        fn activate(cx) { cx.wait_sync().then(Self::GO); }
        fn go(cx) { cx.apply_self(WOUND)?; cx.stay(); }
    });
    for net in [
        N::LocalPredicted,
        N::LocalOnly,
        N::ServerInitiated,
        N::ServerOnly,
    ] {
        for security in [
            S::ClientOrServer,
            S::ServerStarts,
            S::ServerEnds,
            S::ServerOnly,
        ] {
            let tuned = schema().tune(Cast::ID, move |def| def.net(net).security(security));
            let (mut w, hero, _) = duel!(@ tuned => Cast);
            let cast = w.activate::<Cast>(hero)?;
            assert!(w.has_tag(hero, tag::STATE_CASTING)?);
            assert_eq!(w.value(hero, Vitals::HEALTH)?, 90.0);
            w.cancel(cast)?;
            assert!(!w.has_tag(hero, tag::STATE_CASTING)?);
        }
    }
    Ok(())
}
