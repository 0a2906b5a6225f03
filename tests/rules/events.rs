//! The events of an effect's life, and the queue that holds them.

use crate::support::*;

#[test]
fn every_step_of_an_effects_life_is_an_event() {
    let effect = Effect::timed(secs(1.0))
        .period(secs(1.0))
        .ongoing(TagQuery::none([tag::STATE_WET]))
        .stacking(Stacking::by_target(2).overflow(Overflow::Deny));
    let mut g = game([effect]);
    g.keep_events(EventKinds::EFFECTS);
    (0..3).for_each(|_| _ = g.attempt(A));
    g.gain(tag::STATE_WET);
    g.lose(tag::STATE_WET);
    g.run_secs(1);
    assert_eq!(
        g.log(),
        [
            "A applied",
            "A applied",
            "A stacks 1 -> 2",
            "A refused: the stack is at its limit of 2",
            "A inhibited",
            "A resumed",
            "A executed",
            "A ended: Expired",
        ]
    );
}

#[test]
fn undrained_events_are_bounded_and_the_loss_is_counted() {
    let mut g = game([]);
    g.set_event_limit(100);
    (1..=1000).for_each(|n| g.set(Stats::SCORE, n as f32));
    let events = g.events();
    assert!(events.len() <= 100);
    let kept = events.len() as u64 - 1;
    assert_matches!(events[0].clone(), Event::Overflowed { lost, .. } if lost + kept == 1000);
    assert_matches!(
        events.last(),
        Some(Event::AttributeChanged { new: 1000.0, .. })
    );
}

#[test]
fn the_world_can_be_changed_between_events() {
    let mut g = game([]);
    g.set(Stats::SCORE, 1.0);
    while let Some(Event::AttributeChanged { new, .. }) = g.next_event() {
        g.set(Stats::SCORE, (new + 1.0).min(5.0));
    }
    assert_eq!(g.current(Stats::SCORE), 5.0);
}

#[test]
fn events_come_in_order_however_they_are_taken() {
    let mut g = game([Effect::infinite(), Effect::infinite(), Effect::infinite()]);
    let applied = |event: &Event| match event {
        Event::EffectApplied { effect, .. } => *effect,
        other => panic!("{other:?}"),
    };
    g.events();
    g.put(A);
    g.put(B);
    assert_eq!(g.next_event().as_ref().map(applied), Some(A));
    g.put(C);
    let mut rest = Vec::new();
    g.read_events(|event| rest.push(applied(event)));
    assert_eq!(rest, [B, C]);
    assert_eq!(g.next_event(), None);
}
