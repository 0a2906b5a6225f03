//! Stale handles, unknown names and numbers that are not numbers.

use crate::support::*;

lasting!(Guard);

const UNKNOWN: Tag = Tag::new("Not.Declared");

#[test]
fn a_despawned_actors_handles_never_reach_the_one_in_its_place() -> Outcome {
    let (mut w, hero, _) = duel!(Guard);
    let (grant, guard) = (
        w.actor(hero)?.ability::<Guard>()?.handle(),
        w.activate::<Guard>(hero)?,
    );
    let (cue, play) = (
        w.add_cue(hero, tag::CUE_GLOW)?,
        w.play_montage(hero, SWING)?.handle(),
    );
    w.despawn(hero)?;
    let heir = w
        .spawn()
        .grant_with(Grant::new::<Guard>().activate())
        .id()?;
    for result in [
        w.activate::<Guard>(hero).map(drop),
        w.activate_grant(grant, None).map(drop),
        w.cancel(guard),
        w.revoke(grant),
        w.set_level(grant, 2.0),
        w.press(hero, 1),
        w.supply_target(hero, heir).map(drop),
        w.send_event(hero, tag::EVENT_PING),
        w.remove_cue(cue),
        w.jump_to_section(play, ""),
        w.set_avatar(hero, None),
        w.insert_component(hero, Ammo { rounds: 1 }),
    ] {
        assert_is!(result, Err(Error::StaleActor { .. }));
    }
    assert_eq!(running(&w, heir), ["Guard"]);
    Ok(())
}

#[test]
fn what_is_not_registered_or_not_granted_is_named() {
    lasting!(Stranger);
    let (mut w, hero, foe) = duel!(Guard);
    for (result, name) in [
        (
            w.activate::<Guard>(foe).map(drop),
            "does not have the ability `Guard`",
        ),
        (w.grant::<Stranger>(hero).map(drop), "Stranger"),
        (w.grant_bundle(hero, BundleId::new("Kit")), "Kit"),
        (
            w.play_montage(hero, MontageId::new("Waltz")).map(drop),
            "Waltz",
        ),
        (
            w.play_montage(hero, Play::new(SWING).section("coda"))
                .map(drop),
            "coda",
        ),
        (
            w.activate_tagged(hero, &[UNKNOWN]).map(drop),
            "Not.Declared",
        ),
        (
            w.cancel_tagged(hero, &[], &[UNKNOWN]).map(drop),
            "Not.Declared",
        ),
        (w.send_event(hero, UNKNOWN), "Not.Declared"),
        (w.fire_cue(hero, UNKNOWN), "Not.Declared"),
        (w.send_event(hero, foe), "needs a tag"),
    ] {
        assert_is!(result, Err(error) if error.to_string().contains(name));
    }
}

#[test]
fn numbers_out_of_range_are_refused_and_change_nothing() -> Outcome {
    #[derive(Serialize, Deserialize)]
    struct Huge(Vec<u8>);
    impl Payload for Huge {
        const NAME: &str = "Huge";
    }
    let (mut w, hero, _) = duel!(Guard);
    let (grant, play) = (
        w.actor(hero)?.ability::<Guard>()?.handle(),
        w.play_montage(hero, SWING)?.handle(),
    );
    let (ping, glow, nan) = (
        || GameplayEvent::new(tag::EVENT_PING),
        || Cue::new(tag::CUE_GLOW),
        f32::NAN,
    );
    story(&mut w);
    for result in [
        w.grant_with(hero, Grant::new::<Guard>().level(nan))
            .map(drop),
        w.set_level(grant, f32::INFINITY),
        w.send_event(hero, ping().with_magnitude(nan)),
        w.send_event(hero, ping().with_payload(&Huge(vec![0; 4096]))),
        w.activate_with::<Guard>(hero, ping().with_target([nan; 3]))
            .map(drop),
        w.supply_target(hero, Hit::new(None, [0.0; 3], [nan; 3]))
            .map(drop),
        w.fire_cue(hero, glow().with_magnitude(nan)),
        w.add_cue(hero, glow().with_location([nan; 3])).map(drop),
        w.play_montage(hero, Play::new(SWING).rate(nan)).map(drop),
        w.play_montage(hero, Play::new(SWING).start(ticks(20.0)))
            .map(drop),
        w.set_montage_rate(play, -1.0),
    ] {
        assert_is!(result, Err(Error::NotFinite { .. } | Error::Invalid { .. }));
    }
    assert_eq!(story(&mut w), NOTHING);
    (0..64).try_for_each(|input| w.press(hero, input))?;
    let huge = ping().with_payload(&Huge(vec![0; 4096]));
    for result in [w.press(hero, 64), w.send_event(hero, huge)] {
        assert_is!(
            result,
            Err(Error::Invalid {
                kind: Some(gas_core::InvalidKind::OverLimit),
                ..
            })
        );
    }
    Ok(())
}

#[test]
fn a_wait_that_could_never_end_cancels_the_ability_with_an_error() -> Outcome {
    ability!(Hopeless {
        fn activate(cx) {
            let gone = cx.target().actor().unwrap();
            match cx.now() {
                0 => cx.wait_delay(secs(f64::NAN)).then(Self::NEVER),
                1 => cx.wait_delay(secs(-1.0)).then(Self::NEVER),
                2 => cx.wait_repeat(secs(1.0), 0).then(Self::NEVER),
                3 => cx.wait_confirm().timeout(secs(f64::INFINITY), Self::NEVER).then(Self::NEVER),
                4 => cx.wait_event(UNKNOWN).then(Self::NEVER),
                5 => cx.wait_tag_removed(UNKNOWN).then(Self::NEVER),
                6 => cx.wait_tags(TagQuery::any([UNKNOWN])).then(Self::NEVER),
                7 => cx.wait_effect_applied(UNKNOWN).then(Self::NEVER),
                8 => cx.wait_effect_blocked(UNKNOWN).then(Self::NEVER),
                9 => cx.wait_ability_activated(UNKNOWN).then(Self::NEVER),
                10 => cx.wait_at_most(Vitals::HEALTH, f32::NAN).then(Self::NEVER),
                11 => cx.wait_attribute(Attribute::new("Vitals.luck")).then(Self::NEVER),
                12 => cx.wait_montage(MontageId::new("Waltz")).then(Self::NEVER),
                _ => cx.wait_event(tag::EVENT_PING).on(gone).then(Self::NEVER),
            };
        }
        fn never(cx) { note(cx, "never"); }
    });
    let (mut w, hero, foe) = duel!(Hopeless);
    w.despawn(foe)?;
    for case in 0..14 {
        let returned = w.activate_with::<Hopeless>(hero, foe).is_err();
        assert_eq!(
            usize::from(returned) + failures(&mut w).len(),
            1,
            "case {case}"
        );
        assert_eq!(running(&w, hero), NOTHING, "case {case}");
        w.tick();
    }
    assert_eq!(notes(), NOTHING);
    Ok(())
}

#[test]
fn a_schema_reports_every_fault_of_its_abilities_and_montages() {
    lasting!(
        #[gas(cost_effect = HASTE, cooldown_effect = WOUND, requires(UNKNOWN))]
        Muddle
    );
    let montage = Montage::new(secs(1.0))
        .link("in", None)
        .notify(tag::ANIM_STEP, secs(2.0));
    let built = schema()
        .ability::<Muddle>()
        .tune(Muddle::ID, |def| def.charges(2))
        .montage("Bad", montage)
        .build();
    let report = built.err().unwrap().to_string();
    for fault in [
        "`Haste` as a cost",
        "`Wound` as a cooldown",
        "Not.Declared",
        "charges",
        "section `in`",
        "outside its length",
    ] {
        assert!(report.contains(fault), "{fault} is not in {report}");
    }
}

#[test]
fn two_steps_of_one_name_fail_the_schema() {
    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    struct Twins;

    #[ability_steps]
    impl Twins {
        fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }

        #[cfg(test)]
        #[gas(name = "twin")]
        fn first(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.end()
        }

        #[cfg(test)]
        #[gas(name = "twin")]
        fn second(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            cx.cancel()
        }
    }

    let error = schema().ability::<Twins>().build().unwrap_err();
    assert!(
        error.to_string().contains("two steps named `twin`"),
        "{error}"
    );
}

#[test]
fn an_invalid_call_says_which_kind_it_is_where_a_game_could_act_on_that() -> Outcome {
    use gas_core::InvalidKind::*;

    #[derive(AttributeSet)]
    struct Past {
        #[gas(history)]
        height: f32,
    }

    fn kind<T>(result: Result<T, Error>) -> Option<gas_core::InvalidKind> {
        match result.map(drop) {
            Err(Error::Invalid { kind, .. }) => kind,
            other => panic!("{other:?}"),
        }
    }

    let mut w = World::new(Schema::builder().set::<Past>().build().unwrap());
    let hero = w.spawn().with(Past::default()).id()?;
    assert_eq!(kind(w.add_set(hero, Past::default())), Some(DuplicateSet));
    assert_eq!(
        kind(w.actor(hero)?.value_at(Past::HEIGHT, 1)),
        Some(OutsideHistory)
    );

    let (mut w, hero, _) = duel!(Guard);
    let first = w.play_montage(hero, SWING)?.handle();
    let second = w.play_montage(hero, SWING)?.handle();
    assert_eq!(kind(w.jump_to_section(first, "")), Some(StalePlay));
    assert_eq!(kind(w.jump_to_section(second, "nowhere")), None);
    Ok(())
}
