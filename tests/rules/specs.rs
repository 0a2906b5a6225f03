//! Definitions, specs, and changes to a live effect.

use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Element(String);

impl Payload for Element {
    const NAME: &str = "Element";
}

#[test]
fn a_definition_is_instant_timed_or_infinite() {
    let mut g = game(
        [
            Effect::instant(),
            Effect::timed(secs(2.0)),
            Effect::infinite(),
        ]
        .map(scoring),
    );
    assert_eq!(g.hit(A).handle(), None);
    g.put(B);
    let infinite = g.put(C);
    assert_eq!(g.both(Stats::SCORE), (1.0, 3.0));
    g.run_secs(100);
    assert_eq!(
        (g.both(Stats::SCORE), g.effect_ids()),
        ((1.0, 2.0), vec![C])
    );
    assert_eq!(g.effect(infinite).unwrap().remaining(), None);
}

#[test]
fn a_spec_carries_the_details_of_one_application() {
    let mut g = game([scoring(
        Effect::timed(secs(9.0))
            .period(secs(9.0))
            .stacking(Stacking::by_target(5)),
    )]);
    let hit = Hit::new(Some(g.hero), [1.0, 2.0, 3.0], [0.0, 0.0, 1.0]);
    let spec = g
        .by_orc(A)
        .with_level(3.0)
        .with_stacks(2)
        .with_duration(ticks(30.0))
        .with_period(ticks(10.0))
        .with_tag(tag::DEBUFF_CURSE)
        .with_value(tag::DATA_AMOUNT, 4.0)
        .with_causer(7)
        .with_source_object(8)
        .with_hit(hit)
        .with_payload(&Element("fire".into()));
    let handle = g.put(spec);
    let effect = g.effect(handle).unwrap();
    let spec = effect.spec();
    assert!(effect.has_tag(tag::DEBUFF));
    assert_eq!(
        (spec.source(), spec.level(), spec.value(tag::DATA_AMOUNT)),
        (Some(g.orc), 3.0, Some(4.0))
    );
    assert_eq!(
        (spec.causer(), spec.source_object(), spec.hit()),
        (Some(7), Some(8), Some(hit))
    );
    assert_eq!(spec.payload(), Some(Element("fire".into())));
    assert_eq!(
        (g.beats(60), g.current(Stats::SCORE)),
        (vec![10, 20, 30], 6.0)
    );
}

#[test]
fn a_captured_spec_applies_after_its_source_is_gone() {
    let power = Capture::source(Stats::POWER);
    let mut g = game([
        Effect::instant().add(Stats::SCORE, power).on_apply(B),
        Effect::instant().add(Stats::SPEED, power),
    ]);
    let arrow = g.capture(g.by_orc(A)).unwrap();
    g.world.despawn(g.orc).unwrap();
    g.hit(arrow);
    assert_eq!(
        (g.current(Stats::SCORE), g.current(Stats::SPEED)),
        (10.0, 110.0)
    );
    assert_matches!(g.rejects(g.by_orc(A)), Error::StaleActor { .. });
}

#[test]
fn a_definition_built_at_run_time_applies_stacks_and_expires() {
    let mut g = game([]);
    let brew = || {
        Spec::define(
            "Brew",
            scoring(Effect::timed(secs(1.0)).stacking(Stacking::by_target(3))),
        )
    };
    let handle = g.put(brew());
    assert_eq!(g.put(brew()), handle);
    assert_eq!(g.effect(handle).unwrap().to_string(), "Brew x2, 1.00s left");
    assert_eq!((g.current(Stats::SCORE), g.end_of(handle)), (2.0, 60));
}

#[test]
fn a_cooldown_of_twelve_seconds_cut_by_five_at_two_is_ready_at_seven() {
    let mut g = game([Effect::timed(secs(12.0))]);
    let handle = g.put(A);
    g.run_secs(2);
    g.edit(handle, EffectEdit::shorten(secs(5.0)));
    let effect = g.effect(handle).unwrap();
    assert_eq!(
        (
            effect.remaining().unwrap().secs(),
            effect.duration().unwrap().secs()
        ),
        (5.0, 12.0)
    );
    assert_eq!(g.end_of(handle), 7 * 60);
}

#[test]
fn remaining_time_can_be_set_extended_or_used_up() {
    for (edit, end) in [
        (EffectEdit::remaining(secs(1.0)), 3),
        (EffectEdit::extend(secs(3.0)), 8),
        (EffectEdit::shorten(secs(99.0)), 2),
    ] {
        let mut g = game([
            Effect::timed(secs(5.0)).on_expire(B),
            scoring(Effect::instant()),
        ]);
        let handle = g.put(A);
        g.run_secs(2);
        g.edit(handle, edit);
        assert_eq!((g.end_of(handle), g.current(Stats::SCORE)), (end * 60, 1.0));
    }
}

#[test]
fn level_values_and_stacks_can_be_changed() {
    let effect = Effect::infinite()
        .add(Stats::SCORE, Magnitude::level())
        .add(Stats::SCORE, Magnitude::set_by_caller(tag::DATA_AMOUNT))
        .stacking(Stacking::by_target(3));
    let mut g = game([effect]);
    let handle = g.put(Spec::new(A).with_value(tag::DATA_AMOUNT, 10.0));
    for (edit, score) in [
        (EffectEdit::level(2.0), 12.0),
        (EffectEdit::value(tag::DATA_AMOUNT, 20.0), 22.0),
        (EffectEdit::stacks(9), 66.0),
        (EffectEdit::stacks(2), 44.0),
        (EffectEdit::stacks(0), 0.0),
    ] {
        g.edit(handle, edit);
        assert_eq!(g.current(Stats::SCORE), score);
    }
    assert_eq!(g.effect_ids(), []);
}

#[test]
fn a_changed_period_keeps_its_progress() {
    let mut g = game([scoring(Effect::infinite().period(ticks(20.0)))]);
    let handle = g.put(A);
    g.run_ticks(10);
    g.edit(handle, EffectEdit::period(ticks(8.0)));
    assert_eq!(g.effect(handle).unwrap().period().unwrap().ticks(), 8);
    assert_eq!(g.beats(20), [14, 22, 30]);
}

#[test]
fn an_effects_own_state_outlasts_stacking() {
    let mut g = game([Effect::infinite().stacking(Stacking::by_target(3))]);
    let handle = g.put(A);
    g.edit(handle, EffectEdit::state(&Element("ice".into())));
    g.put(A);
    assert_eq!(
        g.effect(handle).unwrap().state(),
        Some(Element("ice".into()))
    );
}
