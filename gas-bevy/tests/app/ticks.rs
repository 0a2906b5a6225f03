use std::time::Duration;

use bevy_time::TimeUpdateStrategy;

use crate::game::*;

fn ticks_in_two_seconds(app: &mut App) -> u64 {
    let before = app.gas().now();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
        40,
    )));
    app.frames(50);
    app.gas().now() - before
}

#[test]
fn ticks_at_the_rate_of_the_present_schema() {
    let mut app = app();
    assert_eq!(ticks_in_two_seconds(&mut app), 120);
    app.insert_resource(GasWorld::new(rules().tick_rate(20).build().unwrap()));
    assert_eq!(ticks_in_two_seconds(&mut app), 40);
}

#[test]
fn systems_order_themselves_around_the_tick() {
    #[derive(Resource, Default)]
    struct Seen(Vec<u64>);
    let note = || |gas: Gas, mut seen: ResMut<Seen>| seen.0.push(gas.world().now());
    let mut app = app();
    app.init_resource::<Seen>().add_systems(
        FixedUpdate,
        (
            note().after(GasSystems::Tick),
            note().before(GasSystems::Tick),
        ),
    );
    app.frames(2);
    assert_eq!(app.world().resource::<Seen>().0, [0, 1, 1, 2]);
}

#[test]
fn a_paused_world_takes_calls_and_does_not_tick() {
    let mut app = app();
    let hero = app.spawn(hero());
    app.gas_mut().set_paused(true);
    app.act(move |gas| gas.apply(HIT, hero));
    app.frames(3);
    assert_eq!(
        (app.gas().now(), app.value(hero, Vitals::HEALTH)),
        (0, 90.0)
    );
    app.gas_mut().set_paused(false);
    app.frames(3);
    assert_eq!(app.gas().now(), 3);
}

#[test]
#[should_panic(expected = "needs Bevy's `TimePlugin`")]
fn an_app_with_no_clock_is_told_so() {
    App::new().add_plugins(GasPlugin).finish();
}
