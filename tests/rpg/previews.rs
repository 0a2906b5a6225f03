use crate::game::*;

/// The mana, the ticks of cooldown and the charges.
fn numbers(preview: gas_core::Preview) -> (f32, Option<u64>, u32) {
    let [(attribute, mana)] = &preview.costs[..] else {
        panic!("{preview:?}")
    };
    assert_eq!(**attribute, Stats::MANA);
    (
        *mana,
        preview.cooldown.map(Interval::ticks),
        preview.charges,
    )
}

#[test]
fn a_server_and_the_owner_see_the_numbers_of_this_level_and_the_next() -> Outcome {
    let (mut net, client, mage, _) = online(rules(), Ends::Nothing)?;
    for expected in [
        [(20.0, Some(200), 1), (30.0, Some(300), 1)],
        [(10.0, Some(200), 2), (15.0, Some(300), 2)],
    ] {
        for side in [Side::Server, client] {
            let grant = net.world(side).actor(mage)?.ability::<Firebolt>()?;
            assert_eq!(
                [grant.preview()?, grant.preview_at(3.0)?].map(numbers),
                expected
            );
            assert_eq!(
                grant.configured::<Firebolt>().map(|it| it.range),
                Some(12.0)
            );
            assert!(grant.preview()?.values.contains(&("range".into(), 12.0)));
        }
        net.world_mut(Side::Server).apply(TALENT, mage)?;
        net.run(20);
    }
    Ok(())
}

#[test]
fn a_cast_takes_what_the_preview_said() -> Outcome {
    let (mut world, mage, orc) = start(Ends::Nothing)?;
    world.apply(TALENT, mage)?;
    run(&mut world, 200);
    let (mana, cooldown, charges) = numbers(world.actor(mage)?.ability::<Firebolt>()?.preview()?);
    world.activate_with::<Firebolt>(mage, orc)?;
    let grant = world.actor(mage)?.ability::<Firebolt>()?;
    assert_eq!(world.value(mage, Stats::MANA)?, 100.0 - mana);
    assert_eq!(
        (
            Some(grant.cooldown().remaining.ticks()),
            grant.cooldown().charges
        ),
        (cooldown, charges - 1)
    );
    // It is idle again, and play has changed its state but not its values.
    assert_eq!(
        [grant.state::<Firebolt>(), grant.configured()].map(|it| it.map(|it| it.casts)),
        [Some(1), Some(0)]
    );
    Ok(())
}

#[test]
fn a_cost_that_an_immunity_waives_is_not_listed() -> Outcome {
    let (mut world, mage, _) = start(Ends::Nothing)?;
    world.apply(
        Spec::define(
            "Clarity",
            Effect::infinite().immune_to(EffectId::new("Firebolt.cost").into()),
        ),
        mage,
    )?;
    assert_eq!(
        world.actor(mage)?.ability::<Firebolt>()?.preview()?.costs,
        []
    );
    Ok(())
}

#[test]
fn a_number_that_cannot_be_known_is_an_error() -> Outcome {
    let (net, client, mage, _) = online(
        rules().tune(Firebolt::ID, |def| {
            def.cost(Stats::LIFE, Capture::source(Stats::SECRET))
        }),
        Ends::Nothing,
    )?;
    let grant = net.world(client).actor(mage)?.ability::<Firebolt>()?;
    assert!(
        matches!(grant.preview(), Err(Error::Hidden { attribute, .. }) if *attribute == Stats::SECRET)
    );
    assert!(matches!(
        grant.preview_at(f32::NAN),
        Err(Error::NotFinite { .. })
    ));
    Ok(())
}

#[test]
fn a_target_can_be_asked_about() -> Outcome {
    let (mut net, client, mage, orc) = online(rules(), Ends::Nothing)?;
    let friend = net
        .world_mut(Side::Server)
        .spawn()
        .tag(tag::FRIENDLY)
        .id()?;
    net.run(20);
    let ask = |side, target| {
        net.world(side)
            .actor(mage)?
            .ability::<Firebolt>()?
            .can_activate_with(target)
    };
    for side in [Side::Server, client] {
        assert_eq!(ask(side, orc), Ok(()));
        assert!(matches!(
            ask(side, friend),
            Err(Error::Refused(Refusal::BlockedByTag { .. }))
        ));
    }
    assert_eq!(
        ask(Side::Server, mage),
        Err(Refusal::custom("not yourself").into())
    );
    Ok(())
}

#[test]
fn an_actor_that_comes_back_to_a_client_is_not_still_inhibited_there() -> Outcome {
    let (mut net, client, mage, _) = online(rules(), Ends::Nothing)?;
    net.world_mut(client).inhibit_abilities(mage, true)?;
    let check = |net: &Harness| net.world(client).can_activate::<Firebolt>(mage);
    assert_eq!(check(&net), Err(Refusal::Inhibited.into()));
    for owner in [None, net.players().first().copied()] {
        net.world_mut(Side::Server).set_owner(mage, owner)?;
        net.settle()?;
    }
    Ok(check(&net)?)
}
