//! Periodic effects, and effects that switch off and on.

use crate::support::*;

fn ten_by_one() -> Effect {
    scoring(Effect::timed(secs(10.0)).period(secs(1.0)))
}

fn unless_wet(effect: Effect) -> Effect {
    effect.ongoing(TagQuery::none([tag::STATE_WET]))
}

#[test]
fn a_period_due_exactly_at_the_end_fires() {
    let mut g = game([ten_by_one()]);
    g.put(A);
    assert_eq!(g.both(Stats::SCORE), (0.0, 0.0));
    assert_eq!(g.beats(700), (1..=10).map(|n| n * 60).collect::<Vec<_>>());
    assert_eq!(g.both(Stats::SCORE), (10.0, 10.0));
}

#[test]
fn execute_on_apply_runs_inside_the_first_application_only() {
    let mut g = game([ten_by_one()
        .execute_on_apply()
        .stacking(Stacking::by_target(1))]);
    assert_eq!(g.hit(A).change(Stats::SCORE), 1.0);
    assert_eq!(g.hit(A).change(Stats::SCORE), 0.0);
    g.run_secs(11);
    assert_eq!(g.current(Stats::SCORE), 11.0);
}

#[test]
fn a_last_partial_period_counts_only_if_asked() {
    let effect = || scoring(Effect::timed(secs(2.5)).period(secs(1.0)));
    for (effect, score) in [
        (effect(), 2.0),
        (effect().partial_last_period(), 2.5),
        (ten_by_one().partial_last_period(), 10.0),
    ] {
        let mut g = game([effect]);
        g.put(A);
        g.run_secs(11);
        assert_eq!(g.current(Stats::SCORE), score);
    }
}

#[test]
fn an_inhibited_effect_stays_and_its_time_runs_with_all_its_parts_off() {
    let fire = Effect::timed(secs(3.0))
        .add(Stats::SPEED, 5.0)
        .grants([tag::STATE_BURNING])
        .cue(tag::CUE_FIRE);
    let mut g = game([unless_wet(fire)]);
    let parts = |g: &Game| {
        (
            g.current(Stats::SPEED),
            g.me().has_tag(tag::STATE_BURNING),
            g.me().cues().count(),
        )
    };
    let handle = g.put(A);
    g.gain(tag::STATE_WET);
    g.run_secs(1);
    assert!(g.effect(handle).unwrap().is_inhibited());
    assert_eq!(parts(&g), (100.0, false, 0));
    g.lose(tag::STATE_WET);
    assert_eq!(parts(&g), (105.0, true, 1));
    assert_eq!(g.end_of(handle), 180);
}

#[test]
fn an_effect_can_start_and_end_inhibited_without_touching_anything() {
    let mut g = game([unless_wet(
        ten_by_one().execute_on_apply().grants([tag::STATE_BURNING]),
    )]);
    g.gain(tag::STATE_WET);
    g.events();
    g.put(A);
    g.run_secs(10);
    assert_eq!(g.log(), ["A applied", "A inhibited", "A ended: Expired"]);
}

#[test]
fn on_resuming_a_period_keeps_its_rhythm_resets_or_executes_and_resets() {
    let effect = || unless_wet(scoring(Effect::infinite().period(ticks(10.0))));
    for (effect, at_once, beats) in [
        (effect(), 0.0, [30, 40]),
        (effect().on_resume(Resume::Reset), 0.0, [34, 44]),
        (effect().on_resume(Resume::Execute), 1.0, [34, 44]),
    ] {
        let mut g = game([effect]);
        g.put(A);
        g.run_ticks(5);
        g.gain(tag::STATE_WET);
        g.run_ticks(19);
        g.lose(tag::STATE_WET);
        assert_eq!(g.current(Stats::SCORE), at_once);
        assert_eq!(g.beats(21), beats);
    }
}

#[test]
fn switching_off_and_on_within_a_period_does_not_double_it() {
    let mut g = game([unless_wet(ten_by_one())]);
    g.put(A);
    for _ in 0..3000 {
        g.gain(tag::STATE_WET);
        g.lose(tag::STATE_WET);
    }
    g.run_secs(10);
    assert_eq!(g.current(Stats::SCORE), 10.0);
}

#[test]
fn other_effects_answer_to_a_granted_tag_after_the_first_execution() {
    let boost = Modifier::new(Stats::POWER, ModifierOp::Add, 5.0).if_target(tag::STATE_BURNING);
    let fire = Effect::infinite()
        .period(secs(1.0))
        .execute_on_apply()
        .grants([tag::STATE_BURNING])
        .add(Stats::SCORE, Capture::target(Stats::POWER).live());
    let mut g = game([Effect::infinite().modifier(boost), fire]);
    g.put(A);
    assert_eq!(g.hit(B).change(Stats::SCORE), 10.0);
    g.run_secs(1);
    assert_eq!(g.current(Stats::SCORE), 25.0);
}
