//! What Bevy sees of the `GasWorld` resource and of the plugin's systems.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_time::{TimePlugin, TimeUpdateStrategy};

use crate::game::*;

#[test]
fn the_world_is_added_once_whatever_calls_are_made() {
    #[derive(Resource, Default)]
    struct Seen(Vec<&'static str>);
    let mut app = app();
    app.world_mut().remove_resource::<GasWorld>();
    app.init_resource::<Seen>()
        .add_answer(|_: In<Push>, _: &mut World| 0.0_f32)
        .add_observer(|_: On<Insert, GasWorld>, mut seen: ResMut<Seen>| seen.0.push("insert"))
        .add_observer(|_: On<Remove, GasWorld>, mut seen: ResMut<Seen>| seen.0.push("remove"))
        .add_observer(|_: On<Add, GasWorld>, mut commands: Commands| _ = commands.spawn(hero()))
        .add_systems(
            Update,
            (|mut seen: ResMut<Seen>| seen.0.push("added")).run_if(resource_added::<GasWorld>),
        )
        .insert_resource(GasWorld::new(schema()))
        .frames(3);
    let hero = app.entity(app.gas().actors().next().unwrap().id()).unwrap();
    app.act(move |gas| gas.activate::<Dash>(hero));
    app.frames(10);
    assert_eq!(app.world().resource::<Seen>().0, ["insert", "added"]);
    assert_eq!((app.actor_entities(), errors(&mut app)), (1, vec![]));
}

#[test]
fn the_world_is_changed_by_ticks_and_calls_and_not_by_idle_frames() {
    let mut app = app();
    let (hero, rock) = (app.spawn(hero()), app.spawn(()));
    count_changes(&mut app);
    app.frames(5);
    assert_eq!(changes(&mut app), 5);

    app.gas_mut().set_paused(true);
    app.frames(5);
    assert_eq!(changes(&mut app), 1);
    for (target, expected) in [(hero, 1), (rock, 0)] {
        app.act(move |gas| gas.apply(HIT, target));
        app.frames(5);
        assert_eq!(changes(&mut app), expected);
    }

    app.gas_mut().set_paused(false);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0))
        .frames(5);
    assert_eq!(changes(&mut app), 1);
}

#[test]
fn the_world_survives_a_panic_in_a_call() {
    let mut app = app();
    let hero = app.spawn(hero());
    let call = || {
        app.world_mut()
            .with_gas::<()>(|_| panic!("the game's own mistake"))
    };
    assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
    assert_eq!(app.value(hero, Vitals::HEALTH), 100.0);
}

#[test]
fn the_plugin_has_no_ambiguous_systems() {
    let mut app = App::new();
    app.add_plugins((TimePlugin, GasPlugin))
        .insert_resource(GasWorld::new(schema()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        // Stands for the engine's own systems, which know nothing of gas.
        .add_systems(bevy_app::PreUpdate, |_: Query<&mut Position>| {})
        .add_systems(bevy_app::PostUpdate, |_: Query<&mut Position>| {})
        .configure_schedules(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..Default::default()
        })
        .frames(3);
    assert_eq!(app.gas().now(), 2);
}
