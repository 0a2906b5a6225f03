use crate::game::*;

#[test]
fn a_pet_ends_with_what_it_was_told_to() -> Outcome {
    for (ends_with, expected) in [
        (Ends::Nothing, [true, true, true]),
        (Ends::Master, [true, true, false]),
        (Ends::Ability, [true, false, false]),
    ] {
        let (mut world, mage, _) = start(ends_with)?;
        let wolf = summon(&mut world, mage)?;
        assert_eq!(
            (world.actor(wolf)?.master(), world.value(wolf, Stats::LIFE)?),
            (Some(mage), 100.0)
        );
        run(&mut world, 49);
        let mut world = World::load(world.schema().clone(), &world.save()?)?;
        let while_it_runs = world.contains(wolf);
        world.tick();
        let after_it = world.contains(wolf);
        assert_eq!(world.actor(mage)?.pets().count(), usize::from(after_it));
        world.despawn(mage)?;
        assert_eq!([while_it_runs, after_it, world.contains(wolf)], expected);
    }
    Ok(())
}

#[test]
fn a_player_summons_with_no_correction_and_commands_the_pet() -> Outcome {
    let (mut net, client, mage, orc) = online(rules(), Ends::Ability)?;
    net.world_mut(client).activate::<Summon>(mage)?;
    net.run(20);
    let wolf = net
        .world(client)
        .actors()
        .find(|actor| actor.master() == Some(mage))
        .ok_or("no pet")?
        .id();
    net.world_mut(client).activate_with::<Bite>(wolf, orc)?;
    net.run(60);
    assert_eq!(
        net.world(client).value(orc, Stats::LIFE)?,
        100.0 - 3.0 - 6.0
    );
    assert!(!net.world(client).contains(wolf));
    let wrong = |event: &Event| {
        matches!(
            event,
            Event::Corrected { .. } | Event::PredictionRejected { .. } | Event::Failed { .. }
        )
    };
    assert_eq!(net.world_mut(client).drain_events().find(wrong), None);
    Ok(net.check()?)
}

#[test]
fn a_pet_needs_a_master_who_is_there() -> Outcome {
    let (mut world, mage, _) = start(Ends::Nothing)?;
    world.despawn(mage)?;
    let before = world.state_hash();
    assert!(matches!(
        world.spawn().pet_of(mage).id(),
        Err(Error::StaleActor { .. })
    ));
    assert!(
        world
            .spawn()
            .ends_with_master()
            .id()
            .is_err_and(|error| error.to_string().contains("pet_of"))
    );
    assert_eq!(world.state_hash(), before);
    Ok(())
}

/// A passive that raises the maximum by 50, through another ability.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(granted))]
struct Hardy;

#[ability_steps]
impl Hardy {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.activate::<Grow>().map(drop)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Grow;

#[ability_steps]
impl Grow {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let girth = Effect::instant().add(Stats::MAX_LIFE, 50.0);
        cx.apply_self(Spec::define("Growth", girth)).map(drop)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct CallPack;

#[ability_steps]
impl CallPack {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        for _ in 0..2 {
            cx.summon()
                .with(Stats::default())
                .grant::<Hardy>()
                .grant::<Grow>()
                .id()?;
        }
        Ok(())
    }
}

#[test]
fn a_pet_starts_full_with_what_its_passives_add() -> Outcome {
    let rules = rules()
        .ability::<Hardy>()
        .ability::<Grow>()
        .ability::<CallPack>();
    let mut world = World::new(rules.build()?);
    let mage = world.spawn().grant::<CallPack>().id()?;
    world.activate::<CallPack>(mage)?;
    let lives: Result<Vec<_>, _> = world
        .actor(mage)?
        .pets()
        .map(|pet| world.value(pet, Stats::LIFE))
        .collect();
    assert_eq!(lives?, [150.0; 2]);
    Ok(())
}
