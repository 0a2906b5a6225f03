use crate::game::*;

#[test]
fn a_trial_plays_on_and_leaves_no_trace() -> Outcome {
    let (mut world, mage, orc) = start(Ends::Master)?;
    world.apply(Spec::new(BURN).with_source(orc), mage)?;
    world.drain_events().for_each(drop);
    let mut untried = world.clone();
    let life = world.what_if([mage, orc]).run(|world| {
        world.activate_with::<Firebolt>(mage, orc)?;
        world.activate::<Summon>(mage)?;
        (0..30).for_each(|_| world.tick());
        let life = [
            world.value(mage, Stats::LIFE)?,
            world.value(orc, Stats::LIFE)?,
        ];
        world.despawn(orc).map(|()| life)
    })?;
    assert_eq!(life, [124.0 - 6.0, 100.0 - 10.0 - 6.0]);
    assert_eq!(
        (world.save()?, world.drain_events().count()),
        (untried.save()?, 0)
    );
    for world in [&mut world, &mut untried] {
        summon(world, mage)?;
        run(world, 60);
    }
    assert_eq!(world.state_hash(), untried.state_hash());
    assert!(world.drain_events().eq(untried.drain_events()));
    Ok(())
}

#[test]
fn a_server_and_the_owner_can_try_other_gear() -> Outcome {
    let (mut net, client, mage, _) = online(rules(), Ends::Nothing)?;
    for side in [Side::Server, client] {
        let tried = net.world_mut(side).what_if(mage).run(|world| {
            world.equip(mage, 0, SASH)?;
            world.value(mage, Stats::MAX_LIFE)
        });
        assert_eq!(
            (tried?, net.world(side).value(mage, Stats::MAX_LIFE)?),
            (114.0, 124.0)
        );
    }
    net.run(20);
    Ok(net.check()?)
}

#[test]
fn a_client_can_try_a_hit_on_another_unless_it_needs_a_secret() -> Outcome {
    let (mut net, client, mage, orc) = online(rules(), Ends::Nothing)?;
    let mut hit = |spec: Spec| {
        net.world_mut(client)
            .what_if([mage, orc])
            .run(|world| world.apply(spec.with_source(mage), orc))
    };
    assert_eq!(hit(SCORCH.into())?.change(Stats::LIFE), -10.0);
    let pry = Effect::instant().add(Stats::LIFE, Capture::target(Stats::SECRET));
    assert_eq!(
        hit(Spec::define("Pry", pry)).map(drop),
        Err(Error::NotAuthority)
    );
    Ok(())
}

#[test]
fn a_trial_neither_shows_nor_uses_the_next_roll() -> Outcome {
    let mut landed = 0;
    for seed in 0..32 {
        let mut world = World::with_seed(rules().build()?, seed);
        let [_, orc] = cast(&mut world, Ends::Nothing)?;
        let real = world.clone().apply(GAMBLE, orc).is_ok();
        let tried = [0.2, 0.3].map(|roll| {
            world
                .what_if(orc)
                .roll(roll)
                .run(|world| world.apply(GAMBLE, orc))
                .is_ok()
        });
        assert_eq!(
            (tried, world.apply(GAMBLE, orc).is_ok()),
            ([true, false], real)
        );
        landed += u32::from(real);
    }
    assert!((1..32).contains(&landed));
    Ok(())
}

#[test]
fn other_actors_are_out_of_reach() -> Outcome {
    let (mut world, mage, orc) = start(Ends::Nothing)?;
    let tried = world.what_if(mage).run(|world| world.apply(SCORCH, orc));
    assert!(matches!(tried, Err(Error::StaleActor { .. })));
    assert_eq!(
        world
            .what_if(mage)
            .run(|world| Ok(world.actors().count()))?,
        1
    );
    assert!(matches!(
        world.what_if(mage).roll(f32::NAN).run(|_| Ok(())),
        Err(Error::Invalid { .. })
    ));
    assert_eq!(world.value(orc, Stats::LIFE)?, 100.0);
    Ok(())
}

#[test]
fn the_world_outlives_a_trial_that_panics() -> Outcome {
    let (mut world, mage, _) = start(Ends::Nothing)?;
    let before = world.state_hash();
    let trial = std::panic::AssertUnwindSafe(|| {
        world
            .what_if(mage)
            .run::<()>(|world| panic!("{:?}", world.despawn(mage)))
    });
    assert!(std::panic::catch_unwind(trial).is_err());
    assert_eq!(world.state_hash(), before);
    Ok(())
}
