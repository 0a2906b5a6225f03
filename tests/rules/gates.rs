//! Whether an effect applies, and in which order things then happen.

use crate::support::*;

struct Weak;

impl Requirement for Weak {
    const NAME: &str = "Weak";

    fn check(cx: &CalcCx) -> Result<(), Refusal> {
        match cx.target().value(Stats::POWER)? < 5.0 {
            true => Ok(()),
            false => Err(Refusal::custom("too strong")),
        }
    }
}

fn ward() -> Effect {
    Effect::infinite().immune_to(tag::DEBUFF.into())
}

#[test]
fn a_refusal_names_the_first_gate_that_fails_and_changes_nothing() {
    let curse = Effect::infinite()
        .tags([tag::DEBUFF_CURSE])
        .chance(Magnitude::level())
        .requires(tag::STATE_WET)
        .removed_by(tag::CLEANSED)
        .requirement::<Weak>();
    let mut g = game([scoring(curse), ward()]);
    let (ward, hopeless) = (g.put(B), Spec::new(A).with_level(0.0));
    g.gain(tag::CLEANSED);
    assert_matches!(g.rejects(&hopeless).refusal(), Some(Refusal::Immune { .. }));
    g.take(ward);
    assert_eq!(g.rejects(&hopeless), Refusal::Chance.into());
    assert_eq!(g.rejects(A), Refusal::TagRequirement.into());
    g.gain(tag::STATE_WET);
    assert_eq!(g.rejects(A), Refusal::RemovalTags.into());
    g.lose(tag::CLEANSED);
    assert_eq!(g.rejects(A), Refusal::custom("too strong").into());
    g.set(Stats::POWER, 1.0);
    assert_eq!(g.hit(A).change(Stats::SCORE), 1.0);
}

#[test]
fn immunity_reports_what_it_blocked_and_is_off_while_inhibited() {
    let mut g = game([
        Effect::instant().tags([tag::DEBUFF_POISON]),
        ward().ongoing(TagQuery::none([tag::STATE])),
    ]);
    let orc = g.orc;
    g.put(B);
    g.rejects(g.by_orc(A));
    assert_matches!(&g.events()[..], [Event::EffectRefused { effect, source, reason: Refusal::Immune { effect: guard, .. }, .. }]
        if (*effect, *source, **guard) == (A, Some(orc), B));
    g.gain(tag::STATE_STUNNED);
    assert_eq!(g.hit(A).count(), 1);
}

#[test]
fn chance_follows_the_seed() {
    let schema = builder([Effect::instant().chance(0.25)]).build().unwrap();
    let rolls = |seed| {
        let mut world = World::with_seed(schema.clone(), seed);
        let actor = world.spawn().id().unwrap();
        [(); 2000].map(|()| world.apply(A, actor).is_ok())
    };
    assert!(rolls(1) == rolls(1) && rolls(1) != rolls(2));
    // 500 are expected, with a standard deviation of 19.
    assert_matches!(rolls(1).iter().filter(|&&hit| hit).count(), 420..580);
}

/// Halves stuns, caps the level of the rest at 2, and refuses curses.
struct Tenacity;

impl Interceptor for Tenacity {
    const NAME: &str = "Tenacity";

    fn intercept(cx: &mut InterceptCx) -> Result<(), Refusal> {
        if cx.incoming().effect_has_tag(tag::DEBUFF_CURSE) {
            return Err(Refusal::custom("resisted"));
        }
        if cx.incoming().effect_has_tag(tag::STATE_STUNNED) {
            cx.scale_duration(0.5);
        }
        let level = cx.incoming().spec().level().min(2.0);
        cx.rewrite(|spec| spec.with_level(level));
        Ok(())
    }
}

#[test]
fn the_target_can_rewrite_or_refuse_an_incoming_spec() {
    let stun = Effect::timed(secs(2.0))
        .grants([tag::STATE_STUNNED])
        .add(Stats::SCORE, Magnitude::level());
    let mut g = game([stun, Effect::infinite().intercept::<Tenacity>()]);
    g.put(B);
    assert_eq!(
        g.rejects(Spec::new(A).with_tag(tag::DEBUFF_CURSE)),
        Refusal::custom("resisted").into()
    );
    let stun = g.put(Spec::new(A).with_level(9.0));
    assert_eq!((g.current(Stats::SCORE), g.end_of(stun)), (2.0, 60));
}

/// Takes a tenth off every duration for each point of power.
struct Resolve;

impl Interceptor for Resolve {
    const NAME: &str = "Resolve";

    fn intercept(cx: &mut InterceptCx) -> Result<(), Refusal> {
        let power = cx.incoming().target().value(Stats::POWER)?;
        cx.scale_duration(1.0 - power / 10.0);
        Ok(())
    }
}

#[test]
fn an_effect_that_is_shortened_to_nothing_is_refused() {
    let mut g = game([
        Effect::timed(secs(2.0)),
        Effect::infinite().intercept::<Resolve>(),
    ]);
    // With two, a pair of negative factors must not make a positive one.
    for _ in 0..2 {
        g.put(B);
        for power in [10.0, 30.0] {
            g.set(Stats::POWER, power);
            assert_eq!(g.rejects(A), Refusal::Resisted.into());
        }
    }
    // A duration that was bad before it was shortened is still the caller's mistake.
    assert_matches!(
        g.rejects(Spec::new(A).with_duration(secs(0.0))),
        Error::BadTime { .. }
    );
}

#[test]
fn a_shortened_duration_stays_shortened_as_it_follows_a_live_capture() {
    let length = Magnitude::attribute(Capture::target(Stats::POWER).live()).secs();
    let mut g = game([
        Effect::timed(length).grants([tag::STATE_STUNNED]),
        Effect::infinite().intercept::<Tenacity>(),
    ]);
    g.put(B);
    let stun = g.put(A);
    g.set(Stats::POWER, 8.0);
    assert_eq!(g.end_of(stun), 4 * 60);
}

#[test]
fn an_application_inserts_cues_executes_displaces_and_then_links() {
    let main = scoring(Effect::infinite().period(secs(1.0)).execute_on_apply())
        .tags([tag::DEBUFF])
        .cue(tag::CUE_FIRE)
        .displaces(tag::DEBUFF.into())
        .on_apply(C);
    let mut g = game([
        main,
        Effect::infinite().tags([tag::DEBUFF_CURSE]),
        Effect::infinite().tags([tag::DEBUFF]),
    ]);
    g.put(B);
    g.events();
    g.put(A);
    assert_eq!(
        g.log(),
        [
            "A applied",
            "cue Cue.Fire OnActive",
            "cue Cue.Fire WhileActive",
            "cue Cue.Fire Executed",
            "Stats.score 0 -> 1",
            "A executed",
            "B ended: Displaced",
            "C applied",
        ]
    );
    assert_eq!(g.effect_ids(), [A, C]);
}

#[test]
fn a_linked_effect_inherits_source_level_and_values() {
    let mut g = game([
        Effect::timed(secs(1.0)).on_apply(B),
        Effect::timed(secs(5.0)),
    ]);
    g.put(
        g.by_orc(A)
            .with_level(4.0)
            .with_value(tag::DATA_AMOUNT, 2.0)
            .with_duration(secs(9.0)),
    );
    let linked = g.me().find_effects(B).next().unwrap();
    let spec = linked.spec();
    assert_eq!(
        (spec.source(), spec.level(), spec.value(tag::DATA_AMOUNT)),
        (Some(g.orc), 4.0, Some(2.0))
    );
    assert_eq!(linked.remaining().unwrap().secs(), 5.0);
}
