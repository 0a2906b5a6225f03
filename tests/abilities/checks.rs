//! Why an ability does not start.

use gas_core::Party;

use crate::support::*;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    cooldown = "1s",
    cost(Vitals::MANA = 60.0),
    requires(tag::STATE_ARMED),
    input = 1
)]
struct Picky;

#[ability_steps]
impl Picky {
    fn can_activate(&self, cx: &mut CheckCx) -> Result<(), Refusal> {
        let hurt = cx.owner().value(Vitals::HEALTH)? < 100.0;
        if hurt {
            Err(Refusal::custom("hurt"))
        } else {
            Ok(())
        }
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()
    }
}

/// Tries to start it, checking that asking gives the same answer and that only an event comes of it.
fn attempt(w: &mut World, hero: ActorId) -> Outcome {
    story(w);
    let (before, asked) = (w.actor(hero)?.to_string(), w.can_activate::<Picky>(hero));
    assert!(!w.actor(hero)?.ability::<Picky>()?.is_ready());
    assert_eq!(story(w), NOTHING);
    assert_eq!(w.activate::<Picky>(hero).map(drop), asked);
    assert_eq!(w.actor(hero)?.to_string(), before);
    let events: Vec<_> = w.drain_events().collect();
    let expected = asked.as_ref().unwrap_err().refusal();
    assert_is!(&events[..], [Event::AbilityRefused { reason, .. }] if Some(reason) == expected);
    asked
}

#[test]
fn the_first_check_that_fails_is_the_reason() -> Outcome {
    let (mut w, hero, _) = duel!(Picky);
    w.add_tag(hero, tag::STATE_ARMED)?;
    w.activate::<Picky>(hero)?;
    w.remove_tag(hero, tag::STATE_ARMED)?;
    w.block_input(hero, 1, true)?;
    w.apply(WOUND, hero)?;
    w.inhibit_abilities(hero, true)?;
    run(&mut w, 15);

    assert_refused!(attempt(&mut w, hero), Refusal::Inhibited);
    w.inhibit_abilities(hero, false)?;
    assert_refused!(attempt(&mut w, hero), Refusal::OnCooldown { remaining: Some(left), .. } if left.ticks() == 45);
    run(&mut w, 45);
    assert_refused!(attempt(&mut w, hero), Refusal::CannotAfford { attribute, needed: 60.0, available: 30.0, .. } if *attribute == Vitals::MANA);
    w.set_base(hero, Vitals::MANA, 60.0)?;
    assert_refused!(attempt(&mut w, hero), Refusal::MissingTag { party: Party::Owner, tag, .. } if *tag == tag::STATE_ARMED);
    w.add_tag(hero, tag::STATE_ARMED)?;
    assert_refused!(
        attempt(&mut w, hero),
        Refusal::InputBlocked { input: 1, .. }
    );
    w.block_input(hero, 1, false)?;
    assert_eq!(attempt(&mut w, hero), Err(Refusal::custom("hurt").into()));
    w.set_base(hero, Vitals::HEALTH, 100.0)?;
    w.activate::<Picky>(hero).map(drop)
}

#[test]
fn tags_are_checked_on_the_owner_the_source_and_every_target() -> Outcome {
    instant!(
        #[gas(blocked_by(tag::STATE_STUNNED))]
        #[gas(
            source_requires(tag::STATE_ARMED),
            source_blocked_by(tag::STATE_STUNNED)
        )]
        #[gas(
            target_requires(tag::STATE_UNDEAD),
            target_blocked_by(tag::STATE_STUNNED)
        )]
        Turn
    );
    let (mut w, hero, source) = duel!(Turn);
    let (first, second) = (w.spawn().tag(tag::STATE_UNDEAD).id()?, w.spawn().id()?);
    let targets: TargetData = [first, second].into_iter().collect();
    let event = GameplayEvent::from(targets).with_instigator(source);
    let turn = |w: &mut World| w.activate_with::<Turn>(hero, event.clone());

    assert_refused!(
        turn(&mut w),
        Refusal::MissingTag {
            party: Party::Source,
            ..
        }
    );
    w.add_tag(source, tag::STATE_ARMED)?;
    assert_refused!(
        turn(&mut w),
        Refusal::MissingTag {
            party: Party::Target,
            ..
        }
    );
    w.add_tag(second, tag::STATE_UNDEAD)?;
    turn(&mut w)?;
    for (actor, expected) in [
        (second, Party::Target),
        (source, Party::Source),
        (hero, Party::Owner),
    ] {
        w.add_tag(actor, tag::STATE_STUNNED_FROZEN)?;
        assert_refused!(turn(&mut w), Refusal::BlockedByTag { party, .. } if *party == expected);
    }
    Ok(())
}

#[test]
fn the_report_says_what_each_ability_waits_for_or_why_it_cannot_start() -> Outcome {
    ability!(Cast {
        fn activate(cx) { cx.wait_delay(secs(1.0)).then(Self::FIRE); }
        fn fire(_cx) {}
    });
    let (mut w, hero, _) = duel!(Picky, Cast);
    w.activate::<Cast>(hero)?;
    let lines: Vec<_> = w
        .actor(hero)?
        .grants()
        .map(|grant| grant.to_string())
        .collect();
    assert_eq!(
        lines,
        [
            "Picky: the owner needs the tag `State.Armed`",
            "Cast: running, after `activate`, delay -> `fire`"
        ]
    );
    Ok(())
}

instant!(
    #[gas(cooldown = "10 ticks", charges = 2, blocked_by(tag::STATE_STUNNED))]
    Dodge
);

#[test]
fn an_ability_is_ready_exactly_when_it_can_activate() -> Outcome {
    let (mut w, hero, _) = duel!(Dodge);
    let ready = |w: &World| {
        let ready = w.actor(hero)?.ability::<Dodge>()?.is_ready();
        assert_eq!(ready, w.can_activate::<Dodge>(hero).is_ok());
        Ok::<_, Error>(ready)
    };
    for _ in 0..2 {
        assert!(ready(&w)?);
        w.activate::<Dodge>(hero)?;
    }
    run(&mut w, 9);
    assert!(!ready(&w)?);
    w.tick();
    assert!(ready(&w)?);
    w.add_tag(hero, tag::STATE_STUNNED_FROZEN)?;
    assert!(!ready(&w)?);
    Ok(())
}
