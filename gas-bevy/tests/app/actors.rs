use gas_core::World as CoreWorld;

use crate::game::*;

#[test]
fn despawning_the_entity_despawns_the_actor() {
    let mut app = app();
    let (hero, other) = (app.spawn(hero()), app.spawn(hero()));
    let actor = app.id(hero);
    assert_eq!(app.entity(actor), Some(hero));
    app.world_mut().despawn(hero);
    assert!(!app.gas().contains(actor));
    assert_eq!(app.entity(actor), None);
    assert!(app.gas().contains(app.id(other)));
    let last = app.heard::<GasEvent>().pop().unwrap();
    assert!(matches!(last.event, Happened::Despawned { .. }) && last.entity == hero);
}

#[test]
fn despawning_the_actor_despawns_the_entity_and_the_actors_of_its_children() {
    let mut app = app();
    let (mage, orc) = (app.spawn(hero()), app.spawn(hero()));
    app.spawn((hero(), ChildOf(orc)));
    app.act(move |gas| gas.activate_with::<Banish>(mage, gas.id(orc).unwrap()));
    assert!(!app.exists(orc));
    assert_eq!((app.gas().actors().count(), app.actor_entities()), (1, 1));
}

#[test]
fn removing_the_component_despawns_the_actor_alone() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.world_mut().entity_mut(hero).remove::<Actor>();
    assert!(app.exists(hero));
    assert_eq!(app.gas().actors().count(), 0);
}

#[test]
fn a_second_actor_replaces_the_first() {
    let mut app = app();
    let entity = app.spawn(hero());
    let first = app.id(entity);
    app.world_mut().entity_mut(entity).insert(hero());
    assert!(!app.gas().contains(first));
    assert!(app.gas().contains(app.id(entity)));
    assert_eq!(app.actor_entities(), 1);
}

#[test]
fn an_actor_spawned_in_the_gas_world_gets_an_entity() {
    let mut app = app();
    let called = app
        .world_mut()
        .with_gas(|world| world.spawn().id())
        .unwrap();
    assert_eq!(app.id(app.entity(called).unwrap()), called);
    let direct = app.gas_mut().world_mut().spawn().id().unwrap();
    app.update();
    assert_eq!(app.id(app.entity(direct).unwrap()), direct);
}

#[test]
fn an_actor_that_cannot_be_spawned_is_reported() {
    let mut app = app_of(GasWorld::new(Schema::builder().build().unwrap()));
    let hero = app.spawn(hero());
    assert!(matches!(
        errors(&mut app)[..],
        [GasError::World(Error::Unregistered { .. })]
    ));
    assert!(app.exists(hero));
    assert_eq!((app.gas().actors().count(), app.actor_entities()), (0, 0));
}

#[test]
fn loading_a_save_replaces_the_entities() {
    let mut app = app();
    let before = app.spawn(hero());
    let (actor, save) = (app.id(before), app.gas().save().unwrap());
    app.act(move |gas| gas.apply(HIT, before));

    app.insert_resource(GasWorld::from(CoreWorld::load(schema(), &save).unwrap()));
    // The old entity holds an id that is good in the new world, and must not reach it.
    app.act(move |gas| {
        assert!(gas.actor(before).is_err());
        gas.apply(HIT, before);
    });
    assert!(!app.exists(before));
    assert_eq!(app.value(app.entity(actor).unwrap(), Vitals::HEALTH), 100.0);
}

#[test]
fn despawning_an_entity_of_the_last_match_spares_the_next() {
    let mut app = app();
    let old = app.spawn(hero());
    let copy = CoreWorld::clone(app.gas());
    app.insert_resource(GasWorld::from(copy));
    app.world_mut().despawn(old);
    assert_eq!((app.gas().actors().count(), app.actor_entities()), (1, 1));
}

#[test]
fn removing_the_world_despawns_its_entities() {
    let mut app = app();
    let first = app.spawn(hero());
    app.world_mut().remove_resource::<GasWorld>();
    app.frames(2);
    assert!(!app.exists(first));
    app.spawn(hero());
    assert_eq!(errors(&mut app), [GasError::NoWorld]);
}

#[test]
fn entities_follow_actors_even_if_events_overflow() {
    let mut app = app();
    let doomed = app.spawn(hero());
    let actor = app.id(doomed);
    let world = app.gas_mut().world_mut();
    world.set_event_limit(16);
    world.despawn(actor).unwrap();
    (0..100).for_each(|_| _ = world.spawn().id().unwrap());
    app.update();
    assert!(!app.exists(doomed));
    assert_eq!(app.actor_entities(), 100);
}
