use crate::game::*;

#[test]
fn a_later_system_reads_what_an_earlier_one_applied() {
    #[derive(Resource)]
    struct Read(f32);
    let mut app = app();
    let hero = app.spawn(hero());
    let hit = move |mut gas: Gas| gas.apply(HIT, hero);
    let read = move |gas: Gas, mut commands: Commands| {
        commands.insert_resource(Read(gas.get::<Vitals>(hero).unwrap().health()))
    };
    app.add_systems(Update, (hit, read).chain()).update();
    assert_eq!(app.world().resource::<Read>().0, 90.0);
}

#[test]
fn a_system_acts_on_an_entity_that_it_spawns() {
    let mut app = app();
    let system = |mut commands: Commands, mut gas: Gas| {
        let hero = commands.spawn(hero()).id();
        gas.apply(HIT, hero);
        hero
    };
    let hero = app.world_mut().run_system_once(system).unwrap();
    assert_eq!(app.value(hero, Vitals::HEALTH), 90.0);
}

#[test]
fn calls_run_in_order_and_a_refusal_is_reported() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.act(move |gas| {
        gas.queue(hero, |world, hero| world.set_base(hero, Vitals::MANA, 5.0));
        gas.activate::<Dash>(hero);
        gas.queue(hero, |world, hero| world.set_base(hero, Vitals::MANA, 25.0));
        gas.activate::<Dash>(hero);
    });
    assert!(matches!(
        errors(&mut app)[..],
        [GasError::World(Error::Refused(
            Refusal::CannotAfford { .. }
        ))]
    ));
    assert_eq!(app.value(hero, Vitals::MANA), 5.0);
}

#[test]
fn an_input_activates_again_only_after_its_release() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.act(move |gas| gas.press(hero, 7));
    app.frames(61);
    app.act(move |gas| gas.press(hero, 7));
    assert_eq!(app.value(hero, Vitals::MANA), 30.0);
    app.act(move |gas| {
        gas.release(hero, 7);
        gas.press(hero, 7);
    });
    assert_eq!(app.value(hero, Vitals::MANA), 10.0);
}

#[test]
fn a_call_on_an_entity_with_no_actor_is_reported() {
    let mut app = app();
    let (rock, gone) = (app.spawn(()), app.spawn(hero()));
    app.world_mut().despawn(gone);
    for target in [rock, gone] {
        app.act(move |gas| gas.apply(HIT, target));
        assert!(
            matches!(errors(&mut app)[..], [GasError::NoActor { entity, .. }] if entity == target)
        );
    }
}

#[test]
fn an_exclusive_call_returns_its_result() {
    let mut app = app();
    let hero = app.spawn(hero());
    let actor = app.id(hero);
    let mut dash = || {
        app.world_mut()
            .with_gas(|world| world.activate::<Dash>(actor))
    };
    assert!(dash().is_ok());
    assert!(matches!(dash(), Err(GasError::World(Error::Refused(_)))));
    assert_eq!(app.position(hero), 1.0);
    assert_eq!(World::new().with_gas(|_| Ok(())), Err(GasError::NoPlugin));
}
