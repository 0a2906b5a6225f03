use crate::game::*;

fn health(event: &GasEvent) -> Option<(Entity, f32)> {
    match event.event {
        Happened::AttributeChanged {
            attribute,
            old,
            new,
            ..
        } if attribute == Vitals::HEALTH && new < old => Some((event.entity, new)),
        _ => None,
    }
}

#[derive(Resource, Default)]
struct Seen(Vec<(Entity, f32)>);

#[test]
fn messages_and_observers_tell_of_calls_and_ticks_alike() {
    let mut app = app();
    app.init_resource::<Seen>().add_systems(
        Update,
        |mut events: MessageReader<GasEvent>, mut seen: ResMut<Seen>| {
            seen.0.extend(events.read().filter_map(health));
        },
    );
    let hero = app.spawn(hero());
    app.act(move |gas| {
        gas.apply(HIT, hero);
        gas.apply(POISON, hero);
    });
    app.frames(120);
    let expected = [(hero, 90.0), (hero, 89.0), (hero, 88.0)];
    assert_eq!(app.world().resource::<Seen>().0, expected);
    assert_eq!(
        app.heard::<GasEvent>()
            .iter()
            .filter_map(health)
            .collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn an_entity_observer_hears_its_own_actor_alone() {
    let mut app = app();
    let (watched, other) = (app.spawn(hero()), app.spawn(hero()));
    app.init_resource::<Seen>();
    app.world_mut()
        .entity_mut(watched)
        .observe(|on: On<GasEvent>, mut seen: ResMut<Seen>| seen.0.extend(health(&on)));
    app.act(move |gas| {
        [other, watched]
            .into_iter()
            .for_each(|target| gas.apply(HIT, target))
    });
    assert_eq!(app.world().resource::<Seen>().0, [(watched, 90.0)]);
}

#[test]
fn what_an_observer_causes_comes_after_what_had_already_happened() {
    let mut app = app();
    let [first, second, third] = [(); 3].map(|()| app.spawn(hero()));
    app.world_mut()
        .entity_mut(first)
        .observe(move |on: On<GasEvent>, mut gas: Gas| {
            if health(&on).is_some() {
                gas.apply(HIT, third);
            }
        });
    let both = [app.id(first), app.id(second)];
    app.world_mut()
        .with_gas(|world| {
            both.into_iter()
                .try_for_each(|actor| world.apply(HIT, actor).map(drop))
        })
        .unwrap();
    let order: Vec<_> = app
        .heard::<GasEvent>()
        .iter()
        .filter_map(health)
        .map(|(entity, _)| entity)
        .collect();
    assert_eq!(order, [first, second, third]);
}

#[test]
fn an_observer_that_feeds_itself_does_not_hang_and_loses_nothing() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.add_observer(|on: On<GasEvent>, mut gas: Gas| {
        if health(&on).is_some_and(|(_, left)| left > -900.0) {
            gas.apply(HIT, on.entity);
        }
    });
    app.act(move |gas| gas.apply(HIT, hero));
    assert!(app.value(hero, Vitals::HEALTH) > -900.0);
    app.update();
    assert_eq!(
        app.heard::<GasEvent>().iter().filter_map(health).count(),
        100
    );
}

#[test]
fn an_observer_of_the_new_component_reads_the_actor() {
    let mut app = app();
    app.init_resource::<Seen>().add_observer(
        |on: On<Add, Actor>, gas: Gas, mut seen: ResMut<Seen>| {
            seen.0
                .push((on.entity, gas.get::<Vitals>(on.entity).unwrap().health()));
        },
    );
    let hero = app.spawn(hero());
    assert_eq!(app.world().resource::<Seen>().0, [(hero, 100.0)]);
}

#[test]
fn no_event_of_a_match_follows_an_observer_that_leaves_it() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.add_observer(|on: On<GasEvent>, _: Gas, mut commands: Commands| {
        if health(&on).is_some() {
            commands.remove_resource::<GasWorld>();
        }
    });
    app.act(move |gas| {
        gas.queue(hero, |world, hero| {
            world.apply(HIT, hero).and(world.apply(HIT, hero))
        })
    });
    let heard: Vec<_> = app.heard::<GasEvent>().iter().filter_map(health).collect();
    assert_eq!(heard, [(hero, 90.0)]);
    assert!(!app.exists(hero));
}
