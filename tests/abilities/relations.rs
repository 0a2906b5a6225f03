//! Abilities blocking and cancelling one another.

use gas_core::TagRelation;

use crate::support::*;

lasting!(
    #[gas(tags(tag::ABILITY_MELEE_HEAVY))]
    Heavy
);
lasting!(
    #[gas(tags(tag::ABILITY_MELEE_LIGHT))]
    Light
);
lasting!(
    #[gas(tags(tag::ABILITY_SPELL))]
    Spell
);
lasting!(
    #[gas(exclusive = replaceable)]
    Sprint
);
lasting!(
    #[gas(exclusive = replaceable)]
    Aim
);
lasting!(
    #[gas(exclusive = blocking)]
    Die
);

#[test]
fn a_running_ability_blocks_by_tag_until_it_stops_blocking() -> Outcome {
    ability!(#[gas(blocks(tag::ABILITY_MELEE))] Channel {
        fn activate(cx) { cx.wait_delay(ticks(3.0)).then(Self::RECOVER); }
        fn recover(cx) { cx.set_blocking(false)?; cx.stay(); }
    });
    let (mut w, hero, _) = duel!(Channel, Heavy, Spell);
    w.activate::<Channel>(hero)?;
    assert_refused!(w.activate::<Heavy>(hero), Refusal::BlockedByAbility { ability, .. } if *ability == Channel::ID);
    w.activate::<Spell>(hero)?;
    run(&mut w, 3);
    w.activate::<Heavy>(hero)?;
    assert_eq!(running(&w, hero), ["Channel", "Spell", "Heavy"]);
    Ok(())
}

#[test]
fn gaining_a_tag_cancels_the_abilities_that_name_it() -> Outcome {
    lasting!(
        #[gas(cancelled_by(tag::STATE_STUNNED))]
        Cast
    );
    let (mut w, hero, _) = duel!(Cast, Heavy);
    w.activate::<Cast>(hero)?;
    w.activate::<Heavy>(hero)?;
    w.add_tag(hero, tag::STATE_STUNNED_FROZEN)?;
    assert_eq!(running(&w, hero), ["Heavy"]);
    Ok(())
}

#[test]
fn an_effect_cancels_and_blocks_by_tag() -> Outcome {
    let silence = Effect::timed(ticks(5.0))
        .blocks([tag::ABILITY_SPELL])
        .cancels([tag::ABILITY_SPELL]);
    let (mut w, hero, _) = duel!(Spell, Heavy);
    w.activate_tagged(hero, &[tag::ABILITY])?;
    w.apply(Spec::define("Silence", silence), hero)?;
    assert_eq!(running(&w, hero), ["Heavy"]);
    assert_refused!(w.activate::<Spell>(hero), Refusal::BlockedByEffect { .. });
    run(&mut w, 5);
    w.activate::<Spell>(hero).map(drop)
}

#[test]
fn one_exclusive_ability_runs_at_a_time() -> Outcome {
    let (mut w, hero, _) = duel!(Sprint, Aim, Die, Spell);
    w.activate::<Spell>(hero)?;
    w.activate::<Sprint>(hero)?;
    w.activate::<Aim>(hero)?;
    assert_eq!(running(&w, hero), ["Spell", "Aim"]);
    w.activate::<Die>(hero)?;
    assert_refused!(w.activate::<Sprint>(hero), Refusal::BlockedByAbility { .. });
    assert_eq!(running(&w, hero), ["Spell", "Die"]);
    Ok(())
}

#[test]
fn an_ability_resists_cancels_and_replacement_while_it_says_so() -> Outcome {
    ability!(#[gas(exclusive = replaceable, cancelled_by(tag::STATE_STUNNED))] Leap {
        fn activate(cx) { cx.set_cancellable(false); cx.wait_delay(ticks(3.0)).then(Self::LAND); }
        fn land(cx) { cx.set_cancellable(true); cx.stay(); }
    });
    let (mut w, hero, _) = duel!(Leap, Aim);
    let leap = w.activate::<Leap>(hero)?;
    assert_refused!(w.cancel(leap), Refusal::Uncancellable);
    assert_eq!(w.cancel_all(hero)?, 0);
    w.apply(STUN, hero)?;
    assert_refused!(w.activate::<Aim>(hero), Refusal::BlockedByAbility { .. });
    run(&mut w, 3);
    assert_eq!(running(&w, hero), ["Leap"]);
    w.activate::<Aim>(hero)?;
    assert_eq!(running(&w, hero), ["Aim"]);
    Ok(())
}

#[test]
fn a_shared_relation_applies_to_every_ability_with_its_tag() -> Outcome {
    let melee = TagRelation::new(tag::ABILITY_MELEE)
        .requires([tag::STATE_ARMED])
        .blocked_by([tag::STATE_STUNNED])
        .cancelled_by([tag::STATE_STUNNED])
        .blocks([tag::ABILITY_SPELL])
        .cancels([tag::ABILITY_SPELL]);
    let (mut w, hero, _) = duel!(@ schema().relation(melee) => Heavy, Light, Spell);
    w.activate::<Spell>(hero)?;
    assert_refused!(w.activate::<Light>(hero), Refusal::MissingTag { .. });
    w.add_tag(hero, tag::STATE_ARMED)?;
    w.activate::<Heavy>(hero)?;
    assert_eq!(running(&w, hero), ["Heavy"]);
    assert_refused!(w.activate::<Spell>(hero), Refusal::BlockedByAbility { .. });
    w.apply(STUN, hero)?;
    assert_eq!(running(&w, hero), NOTHING);
    assert_refused!(w.activate::<Light>(hero), Refusal::BlockedByTag { .. });
    Ok(())
}

#[test]
fn the_game_cancels_by_handle_by_tags_with_exceptions_or_all() -> Outcome {
    let (mut w, hero, _) = duel!(Heavy, Light, Spell, Aim);
    let aim = w.activate::<Aim>(hero)?;
    w.activate_tagged(hero, &[tag::ABILITY])?;
    assert_eq!(
        w.cancel_tagged(hero, &[tag::ABILITY_MELEE], &[tag::ABILITY_MELEE_HEAVY])?,
        1
    );
    assert_eq!(running(&w, hero), ["Aim", "Heavy", "Spell"]);
    w.cancel(aim)?;
    assert_eq!(w.cancel_all(hero)?, 2);
    assert_eq!(running(&w, hero), NOTHING);
    Ok(())
}

#[test]
fn a_step_cancels_on_any_actor() -> Outcome {
    ability!(Interrupt {
        fn activate(cx) {
            cx.cancel_tagged(cx.target().actor().unwrap(), &[tag::ABILITY_SPELL], &[])?;
            cx.cancel_others(cx.owner_id());
            cx.stay();
        }
    });
    let (mut w, hero, foe) = duel!(Interrupt, Heavy, Spell);
    w.grant_with(foe, Grant::new::<Heavy>().activate())?;
    w.grant_with(foe, Grant::new::<Spell>().activate())?;
    w.activate::<Heavy>(hero)?;
    w.activate_with::<Interrupt>(hero, foe)?;
    assert_eq!(
        [running(&w, hero), running(&w, foe)],
        [["Interrupt"], ["Heavy"]]
    );
    Ok(())
}
