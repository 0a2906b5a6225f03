//! How applications gather, count and run out.

use ModifierOp::*;

use crate::support::*;

fn ten_seconds(stacking: Stacking) -> Effect {
    Effect::timed(secs(10.0)).stacking(stacking)
}

fn three() -> Stacking {
    Stacking::by_target(3)
}

#[test]
fn applications_are_separate_or_gather_by_target_or_by_source() {
    for (effect, instances, stacks) in [
        (Effect::infinite(), 8, 8),
        (ten_seconds(three()), 1, 3),
        (ten_seconds(Stacking::by_source(3)), 2, 6),
    ] {
        let mut g = game([effect]);
        for source in [g.hero, g.orc].repeat(4) {
            g.put(Spec::new(A).with_source(source));
        }
        assert_eq!(
            (g.effect_ids().len(), g.me().stacks(A)),
            (instances, stacks)
        );
    }
}

#[test]
fn the_newest_application_replaces_level_source_and_captures() {
    let effect = ten_seconds(three())
        .add(Stats::SCORE, Capture::source(Stats::POWER))
        .add(Stats::SPEED, Magnitude::level())
        .ends_with_source();
    let mut g = game([effect]);
    g.set(Stats::POWER, 3.0);
    let handle = g.put(g.by_orc(A).with_level(5.0));
    assert_eq!(
        g.put(Spec::new(A).with_source(g.hero).with_level(2.0)),
        handle
    );
    g.world.despawn(g.orc).unwrap();
    assert_eq!(
        (g.current(Stats::SCORE), g.current(Stats::SPEED)),
        (6.0, 104.0)
    );
    assert_eq!(g.effect(handle).unwrap().spec().source(), Some(g.hero));
}

#[test]
fn removed_and_applied_again_in_one_tick_it_starts_fresh() {
    let mut g = game([scoring(
        ten_seconds(three().duration(StackDuration::Keep)).period(secs(6.0)),
    )]);
    let old = g.put(Spec::new(A).with_stacks(3));
    g.run_secs(4);
    g.take(old);
    let new = g.put(A);
    assert!(new != old && g.effect(old).is_err());
    assert_eq!((g.end_of(new), g.current(Stats::SCORE)), (14 * 60, 1.0));
}

#[test]
fn each_kind_of_modifier_counts_its_stacks_unless_the_effect_opts_out() {
    for (op, one, all) in [
        (Add, 102.0, 106.0),
        (AddFinal, 102.0, 106.0),
        (MultiplyAdditive, 200.0, 400.0),
        (DivideAdditive, 50.0, 25.0),
        (MultiplyCompound, 200.0, 800.0),
        (Override, 2.0, 2.0),
    ] {
        for (stacking, speed) in [(three(), all), (three().unscaled(), one)] {
            let lasting = ten_seconds(stacking).modifier(Modifier::new(Stats::SPEED, op, 2.0));
            for effect in [lasting.clone(), lasting.period(secs(1.0))] {
                let mut g = game([effect]);
                (0..3).for_each(|_| _ = g.put(A));
                g.run_secs(1);
                assert_eq!(g.current(Stats::SPEED), speed, "{op:?}");
            }
        }
    }
}

#[test]
fn stacking_refreshes_keeps_extends_or_carries_over_the_duration() {
    for (stacking, end) in [
        (three(), 14),
        (three().duration(StackDuration::Keep), 10),
        (three().duration(StackDuration::Extend), 20),
        (three().duration(StackDuration::CarryOver(0.3)), 17),
        (three().duration(StackDuration::CarryOver(0.9)), 20),
    ] {
        let mut g = game([ten_seconds(stacking)]);
        let handle = g.put(A);
        g.run_secs(4);
        g.put(A);
        assert_eq!(g.end_of(handle), end * 60);
    }
}

#[test]
fn stacking_keeps_or_resets_the_period() {
    for (stacking, beats) in [
        (three(), [60, 120]),
        (three().period(StackPeriod::Reset), [100, 160]),
    ] {
        let mut g = game([scoring(ten_seconds(stacking).period(secs(1.0)))]);
        g.put(A);
        g.run_ticks(40);
        g.put(A);
        assert_eq!(g.beats(120), beats);
    }
}

#[test]
fn on_expiry_a_stack_clears_loses_one_restarts_or_has_a_timer_each() {
    for (stacking, expected) in [
        (three(), [2, 0, 0, 0]),
        (three().expiry(StackExpiry::RemoveOne), [2, 1, 1, 0]),
        (three().expiry(StackExpiry::Restart), [2, 2, 2, 2]),
        (three().expiry(StackExpiry::Independent), [1, 0, 0, 0]),
    ] {
        let mut g = game([scoring(ten_seconds(stacking))]);
        g.put(A);
        g.run_secs(4);
        g.put(A);
        let seen = [10, 14, 23, 24].map(|second| {
            g.run_ticks(second * 60 - g.now());
            assert_eq!(g.current(Stats::SCORE), g.me().stacks(A) as f32);
            g.me().stacks(A)
        });
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_period_keeps_its_rhythm_across_a_restart() {
    let mut g = game([scoring(
        ten_seconds(three().expiry(StackExpiry::RemoveOne)).period(secs(4.0)),
    )]);
    g.put(Spec::new(A).with_stacks(2));
    assert_eq!(g.beats(1500), [240, 480, 720, 960, 1200]);
    assert_eq!(g.current(Stats::SCORE), 7.0);
}

#[test]
fn at_the_limit_overflow_effects_fire_and_it_is_allowed_denied_or_cleared() {
    for (overflow, allowed, left) in [
        (Overflow::default(), true, Some(10.0)),
        (Overflow::Deny, false, Some(6.0)),
        (Overflow::Clear, false, None),
    ] {
        let mut g = game([
            ten_seconds(three().overflow(overflow).on_overflow(B)),
            scoring(Effect::instant()),
        ]);
        let [handle, ..] = [(); 3].map(|()| g.put(A));
        g.run_secs(4);
        assert_eq!(g.current(Stats::SCORE), 0.0);
        match g.attempt(A) {
            Ok(_) => assert!(allowed),
            Err(error) => {
                assert_matches!(error.refusal(), Some(Refusal::StackLimit { limit: 3, .. }) if !allowed)
            }
        }
        assert_eq!(g.current(Stats::SCORE), 1.0);
        assert_eq!(
            g.effect(handle)
                .ok()
                .map(|effect| effect.remaining().unwrap().secs()),
            left
        );
    }
}

#[test]
fn stacks_can_be_removed_by_number() {
    let mut g = game([scoring(ten_seconds(three()))]);
    let handle = g.put(Spec::new(A).with_stacks(3));
    for left in [1, 0] {
        g.remove_effect_with(handle, Removal::new().stacks(2))
            .unwrap();
        assert_eq!(
            (g.me().stacks(A), g.current(Stats::SCORE)),
            (left, left as f32)
        );
    }
}

#[test]
fn stacks_with_their_own_timers_that_end_together_go_in_one_change() {
    let apart = Stacking::by_target(2_000).expiry(StackExpiry::Independent);
    let mut g = game([Effect::timed(ticks(2.0)).stacking(apart)]);
    g.put(Spec::new(A).with_stacks(1_000));
    g.run_ticks(1);
    g.put(A);
    g.events();
    g.run_ticks(1);
    assert_matches!(
        g.events().as_slice(),
        [Event::EffectStacked {
            old: 1_001,
            new: 1,
            ..
        }]
    );
}

#[test]
fn a_timed_application_gives_its_time_to_stacks_that_had_none() {
    let apart = Stacking::by_target(9).expiry(StackExpiry::Independent);
    let mut g = game([Effect::infinite().stacking(apart)]);
    g.put(Spec::new(A).with_stacks(3));
    let stack = g.put(Spec::new(A).with_duration(ticks(5.0)));
    assert_eq!((g.me().stacks(A), g.end_of(stack)), (4, 5));
}
