use crate::game::*;

fn is_secret<T>(result: Result<T, Error>) -> bool {
    matches!(result, Err(Error::Hidden { attribute, .. }) if *attribute == Stats::SECRET)
}

/// Needs its target's secret after a wait: in an effect, in a linked one, in a period, or in its own code.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Pry(u8);

const PRIES: [EffectId; 3] = [
    EffectId::new("Pry"),
    EffectId::new("Linked"),
    EffectId::new("Periodic"),
];

#[ability_steps]
impl Pry {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(ticks(5.0)).await;
        let Some(&effect) = PRIES.get(usize::from(self.0)) else {
            let secret = cx.get::<Stats>()?.secret();
            let pry = Effect::instant().add(Stats::LIFE, secret - 30.0);
            return cx.apply(Spec::define("Own", pry), cx.target()).map(drop);
        };
        cx.apply(effect, cx.target()).map(drop)
    }
}

#[test]
fn a_secret_that_is_needed_after_a_wait_fails_a_client_s_trial() -> Outcome {
    let loss = || Magnitude::attribute(Capture::target(Stats::SECRET).live()).post_add(-30.0);
    let rules = rules()
        .ability::<Pry>()
        .effect(PRIES[0], Effect::instant().add(Stats::LIFE, loss()))
        .effect(PRIES[1], Effect::instant().on_apply(PRIES[0]))
        .effect(
            PRIES[2],
            Effect::timed(ticks(10.0))
                .period(ticks(10.0))
                .add(Stats::LIFE, loss()),
        );
    for way in 0..4 {
        let (mut net, client, mage, orc) = online(rules.clone(), Ends::Nothing)?;
        let server = net.world_mut(Side::Server);
        server.set_base(orc, Stats::SECRET, 5.0)?;
        server.set_base(mage, Stats::SECRET, 5.0)?;
        server.grant_with(mage, Grant::configured(Pry(way)))?;
        net.run(10);
        let [on_server, on_client] = [Side::Server, client].map(|side| {
            net.world_mut(side).what_if([mage, orc]).run(|world| {
                world.activate_id_with(mage, Pry::ID, orc)?;
                (0..30).for_each(|_| world.tick());
                world.value(orc, Stats::LIFE)
            })
        });
        assert_eq!(on_server, Ok(100.0 + 5.0 - 30.0), "way {way}");
        assert!(is_secret(on_client.clone()), "way {way}: {on_client:?}");
    }
    Ok(())
}

#[test]
fn a_step_that_fails_in_a_tick_fails_the_trial() -> Outcome {
    let mut world = World::new(rules().ability::<Pry>().build()?);
    let [mage, orc] = cast(&mut world, Ends::Nothing)?;
    world.grant::<Pry>(mage)?;
    let tried = world.what_if([mage, orc]).run(|world| {
        world.activate_with::<Pry>(mage, orc)?;
        (0..30).for_each(|_| world.tick());
        Ok(())
    });
    assert!(
        matches!(tried, Err(Error::Unregistered { .. })),
        "{tried:?}"
    );
    Ok(())
}

#[test]
fn a_free_trial_neither_checks_nor_pays() -> Outcome {
    let (mut world, mage, orc) = start(Ends::Nothing)?;
    world.activate::<Firebolt>(mage)?;
    world.set_base(mage, Stats::MANA, 3.0)?;
    let bolt = |world: &mut gas_core::WithHost| {
        world.activate_with::<Firebolt>(mage, orc)?;
        Ok([
            world.value(mage, Stats::MANA)?,
            world.value(orc, Stats::LIFE)?,
        ])
    };
    assert!(matches!(
        world.what_if([mage, orc]).run(bolt),
        Err(Error::Refused(_))
    ));
    assert_eq!(world.what_if([mage, orc]).free().run(bolt)?, [3.0, 90.0]);
    Ok(())
}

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
    assert!(is_secret(hit(Spec::define("Pry", pry))));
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
    assert!(tried.is_err_and(|error| error.to_string().contains("list it in `what_if`")));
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
