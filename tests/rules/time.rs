//! Whole ticks, finer durations, and the order within a tick.

use crate::support::*;

#[test]
fn a_tick_runs_periods_then_expiries_each_in_order_of_creation() {
    let expiring = || Effect::timed(ticks(5.0));
    let periodic = || Effect::infinite().period(ticks(5.0));
    let mut g = game([expiring(), expiring(), periodic(), periodic()]);
    for effect in [B, D, A, C] {
        g.put(effect);
    }
    g.events();
    g.run_ticks(5);
    assert_eq!(
        g.log(),
        [
            "D executed",
            "C executed",
            "B ended: Expired",
            "A ended: Expired"
        ]
    );
}

#[test]
fn a_call_comes_after_the_expiries_of_its_tick() {
    let stun = Effect::timed(ticks(3.0)).grants([tag::STATE_STUNNED]);
    let mut g = game([stun, Effect::instant().requires(tag::STATE_STUNNED)]);
    g.put(A);
    g.run_ticks(2);
    g.hit(B);
    g.tick();
    assert_eq!(g.rejects(B), Refusal::TagRequirement.into());
}

#[test]
fn a_thing_happens_on_the_first_tick_at_or_after_its_time() {
    for (length, tick) in [
        (secs(1.0), 60),
        (secs(0.1), 6),
        (ticks(2.5), 3),
        (ticks(2.0009), 2),
        (ticks(2.002), 3),
        (ticks(0.02), 1),
        (secs(100.0), 6000),
    ] {
        let mut g = game([Effect::timed(length)]);
        let handle = g.put(A);
        assert_eq!(g.end_of(handle), tick, "{length}");
    }
}

#[test]
fn a_fractional_period_does_not_drift() {
    let mut g = game([scoring(Effect::infinite().period(ticks(60.0 / 1.3)))]);
    g.put(A);
    let beats = g.beats(3600);
    assert_eq!(
        (beats.len(), beats[0], beats[12], beats[77]),
        (78, 47, 600, 3600)
    );
}

#[test]
fn a_period_shorter_than_a_tick_runs_several_times_in_each() {
    let mut g = game([scoring(Effect::timed(ticks(10.0)).period(ticks(0.25)))]);
    g.put(A);
    g.tick();
    assert_eq!(g.current(Stats::SCORE), 4.0);
    g.run_ticks(20);
    assert_eq!(g.current(Stats::SCORE), 40.0);
}

#[test]
fn seconds_follow_the_tick_rate_and_ticks_can_be_turns() {
    let effects = [Effect::timed(secs(2.0)), Effect::timed(ticks(3.0))];
    let mut g = Game::new(builder(effects).tick_rate(10));
    let (two_seconds, three_turns) = (g.put(A), g.put(B));
    assert_eq!((g.end_of(three_turns), g.end_of(two_seconds)), (3, 20));
}

#[test]
fn lengths_print_in_ticks_when_a_tick_is_a_turn() {
    let left = |rate, length| {
        let mut g = Game::new(builder([Effect::timed(ticks(length))]).tick_rate(rate));
        let handle = g.put(A);
        g.effect(handle).unwrap().remaining().unwrap().to_string()
    };
    assert_eq!(
        [left(1, 1.0), left(1, 3.0), left(60, 90.0)],
        ["1 tick", "3 ticks", "1.50s"]
    );
}
