//! Minimums and maximums.

use crate::support::*;

#[derive(AttributeSet)]
struct Bounded {
    #[gas(default = 100.0, min = 0.0, max = 300.0)]
    rage: f32,
    #[gas(default = 50.0, max = max_mana, keep_ratio)]
    mana: f32,
    #[gas(default = 100.0)]
    max_mana: f32,
    #[gas(default = 80.0, max = Stats::MAX_HEALTH)]
    shield: f32,
}

#[test]
fn a_bound_holds_for_the_current_value_its_event_and_its_captures() {
    let copy = Effect::instant().set(Stats::SCORE, Capture::target(Bounded::RAGE));
    let mut g = game_with::<Bounded, _>([Effect::timed(secs(1.0)).add(Bounded::RAGE, 500.0), copy]);
    g.keep_events(EventKinds::ATTRIBUTES);
    g.put(A);
    g.hit(B);
    assert_eq!(g.both(Bounded::RAGE), (100.0, 300.0));
    g.run_secs(1);
    assert_eq!(
        g.log(),
        [
            "Bounded.rage 100 -> 300",
            "Stats.score 0 -> 300",
            "Bounded.rage 300 -> 100"
        ]
    );
}

#[test]
fn a_bound_holds_for_the_base_so_nothing_is_owed() {
    let mut g = game([Effect::instant().add(Stats::HEALTH, Magnitude::level())]);
    for (amount, health) in [(50.0, 100.0), (-10.0, 90.0), (-500.0, 0.0), (10.0, 10.0)] {
        g.hit(Spec::new(A).with_level(amount));
        assert_eq!(g.both(Stats::HEALTH), (health, health));
    }
}

#[test]
fn starting_values_are_bounded() {
    let mut g = game([]);
    let giant = g
        .spawn()
        .with(Stats {
            health: 900.0,
            max_health: 150.0,
            ..Stats::default()
        })
        .id()
        .unwrap();
    assert_eq!(g.base(giant, Stats::HEALTH), Ok(150.0));
}

#[test]
fn lowering_the_maximum_lowers_the_value_for_good() {
    let mut g = game([Effect::infinite().add(Stats::MAX_HEALTH, -10.0)]);
    let curse = g.put(A);
    assert_eq!(g.both(Stats::HEALTH), (90.0, 90.0));
    assert_matches!(g.events().last(), Some(Event::AttributeChanged { cause: Cause::Followed { attribute, .. }, .. }) if *attribute == Stats::MAX_HEALTH);
    g.take(curse);
    assert_eq!(g.both(Stats::HEALTH), (90.0, 90.0));
}

#[test]
fn a_bound_can_come_from_another_set() {
    let mut g = game_with::<Bounded, _>([]);
    g.set(Stats::MAX_HEALTH, 60.0);
    assert_eq!(g.current(Bounded::SHIELD), 60.0);
    g.world.remove_set(g.hero, Stats::ID).unwrap();
    g.set(Bounded::SHIELD, 500.0);
    g.world.add_set(g.hero, Stats::default()).unwrap();
    assert_eq!(g.both(Bounded::SHIELD), (100.0, 100.0));
}

#[test]
fn a_set_can_keep_the_ratio_instead() {
    let mut g = game_with::<Bounded, _>([Effect::infinite().multiply(Bounded::MAX_MANA, 2.0)]);
    let buff = g.put(A);
    assert_eq!(g.current(Bounded::MANA), 100.0);
    g.set(Bounded::MANA, 180.0);
    g.take(buff);
    assert_eq!(g.both(Bounded::MANA), (90.0, 90.0));
}

#[test]
fn refreshing_a_stack_that_raises_the_maximum_does_not_clamp_in_between() {
    let vigour = Effect::timed(secs(5.0))
        .add(Stats::MAX_HEALTH, 50.0)
        .stacking(Stacking::by_target(1));
    let mut g = game([vigour]);
    g.put(A);
    g.set(Stats::HEALTH, 150.0);
    g.put(A);
    assert_eq!(g.current(Stats::HEALTH), 150.0);
}

#[derive(AttributeSet)]
struct Pool {
    #[gas(derived(from(Stats::SPEED, Stats::POWER), with = std::ops::Add::add))]
    size: f32,
    #[gas(default = 110.0, max = size)]
    level: f32,
}

#[test]
fn an_effect_that_trades_one_input_of_a_maximum_for_another_does_not_clamp_in_between() {
    let trade = Effect::infinite()
        .add(Stats::SPEED, -50.0)
        .add(Stats::POWER, 50.0);
    let mut g = game_with::<Pool, _>([trade]);
    g.keep_events(EventKinds::ATTRIBUTES);
    let handle = g.put(A);
    assert_eq!(g.log(), ["Stats.speed 100 -> 50", "Stats.power 10 -> 60"]);
    g.take(handle);
    assert_eq!(g.both(Pool::LEVEL), (110.0, 110.0));
}

#[test]
fn an_effect_on_a_value_and_its_maximum_changes_each_once() {
    let mut g = game([Effect::infinite()
        .add(Stats::HEALTH, 20.0)
        .add(Stats::MAX_HEALTH, 50.0)]);
    g.set(Stats::HEALTH, 90.0);
    g.events();
    g.put(A);
    assert_eq!(
        g.log(),
        [
            "A applied",
            "Stats.max_health 100 -> 150",
            "Stats.health 90 -> 110"
        ]
    );
}
