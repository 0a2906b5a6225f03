//! Magnitudes, captures, executions and conditional modifiers.

use crate::support::*;

const RAMP: CurveId = CurveId::new("Ramp");
const STAIRS: CurveId = CurveId::new("Stairs");

fn with_curves<const N: usize>(effects: [Effect; N]) -> Game {
    let keys = [(1.0, 10.0), (5.0, 30.0), (15.0, 50.0)];
    Game::new(
        builder(effects)
            .curve(RAMP, Curve::linear(keys))
            .curve(STAIRS, Curve::stepped(keys)),
    )
}

/// A magnitude at a level, from an orc with power 4/10 to a hero with power 10/16.
fn evaluate(magnitude: impl Into<Magnitude>, level: f32) -> f32 {
    let mut g = with_curves([
        Effect::instant().set(Stats::SCORE, magnitude),
        Effect::infinite().add(Stats::POWER, 6.0),
    ]);
    g.set_orc(Stats::POWER, 4.0);
    g.world.apply(B, g.orc).unwrap();
    g.put(B);
    g.hit(
        g.by_orc(A)
            .with_level(level)
            .with_value(tag::DATA_AMOUNT, 7.0),
    );
    g.current(Stats::SCORE)
}

#[test]
fn curves_are_linear_or_stepped_and_hold_their_ends() {
    for (level, linear, stepped) in [
        (0.0, 10.0, 10.0),
        (3.0, 20.0, 10.0),
        (5.0, 30.0, 30.0),
        (99.0, 50.0, 50.0),
    ] {
        assert_eq!(
            evaluate(Magnitude::curve(RAMP).times(2.0), level),
            2.0 * linear
        );
        assert_eq!(evaluate(Magnitude::curve(STAIRS), level), stepped);
    }
}

#[test]
fn a_capture_reads_the_current_base_or_bonus_value_of_either_side() {
    let (source, target) = (Capture::source(Stats::POWER), Capture::target(Stats::POWER));
    let read = [source, source.base(), source.bonus(), target, target.base()]
        .map(|capture| evaluate(capture, 1.0));
    assert_eq!(read, [10.0, 4.0, 6.0, 16.0, 10.0]);
}

#[test]
fn an_input_goes_through_its_curve_and_then_the_formula() {
    let shaped = Magnitude::attribute(Capture::source(Stats::POWER))
        .times(2.0)
        .pre_add(3.0)
        .post_add(1.0);
    assert_eq!(evaluate(shaped.clone(), 1.0), 27.0);
    assert_eq!(evaluate(shaped.through(RAMP), 1.0), 87.0);
}

struct Blend;

impl CustomMagnitude for Blend {
    const NAME: &str = "Blend";
    const CAPTURES: &[Capture] = &[Capture::source(Stats::POWER)];

    fn calculate(cx: &CalcCx) -> Result<f32, Error> {
        Ok(cx.captured(Self::CAPTURES[0])? * cx.spec().level()
            + cx.caller_value(tag::DATA_AMOUNT)?)
    }
}

#[test]
fn a_magnitude_can_be_constant_caller_set_or_calculated() {
    assert_eq!(evaluate(2.5, 9.0), 2.5);
    assert_eq!(
        evaluate(Magnitude::set_by_caller(tag::DATA_AMOUNT), 9.0),
        7.0
    );
    assert_eq!(evaluate(Magnitude::custom::<Blend>(), 3.0), 37.0);
}

#[test]
fn a_missing_caller_set_value_is_an_error_that_names_it() {
    let amount = || Magnitude::set_by_caller(tag::DATA_AMOUNT);
    let mut g = game([
        scoring(Effect::instant()).add(Stats::SPEED, amount()),
        Effect::infinite()
            .period(secs(1.0))
            .add(Stats::SPEED, amount()),
        Effect::timed(amount().secs()),
        Effect::instant().chance(amount()),
    ]);
    for id in [A, B, C, D] {
        assert_matches!(g.rejects(id), Error::MissingValue { effect, tag, .. } if tag == "Data.Amount" && *effect == id.to_string());
    }
}

#[test]
fn duration_period_and_chance_are_magnitudes() {
    let effect = Effect::timed(Magnitude::curve(RAMP).ticks())
        .period(Magnitude::attribute(Capture::target(Stats::POWER)).ticks())
        .chance(Magnitude::level().post_add(-1.0));
    let mut g = with_curves([scoring(effect)]);
    assert_eq!(g.rejects(A), Refusal::Chance.into());
    g.put(Spec::new(A).with_level(5.0));
    assert_eq!(g.beats(100), [10, 20, 30]);
}

#[test]
fn a_snapshot_takes_the_source_when_captured_and_the_target_when_applied() {
    let effect = Effect::infinite()
        .add(Stats::SCORE, Capture::source(Stats::POWER))
        .add(Stats::SPEED, Capture::target(Stats::POWER));
    let mut g = game([effect]);
    let spec = g.capture(g.by_orc(A)).unwrap();
    g.set_orc(Stats::POWER, 20.0);
    g.set(Stats::POWER, 30.0);
    g.put(spec);
    g.set(Stats::POWER, 40.0);
    assert_eq!(
        (g.current(Stats::SCORE), g.current(Stats::SPEED)),
        (10.0, 130.0)
    );
}

#[test]
fn a_live_capture_follows_and_keeps_its_last_value_when_the_source_is_gone() {
    let power = Capture::source(Stats::POWER).live();
    let mut g = game([
        Effect::infinite().add(Stats::SPEED, power),
        Effect::infinite()
            .period(secs(1.0))
            .add(Stats::SCORE, power),
        Effect::infinite().add(Stats::POWER, 5.0),
    ]);
    g.put(g.by_orc(A));
    g.put(g.by_orc(B));
    g.world.apply(C, g.orc).unwrap();
    assert_eq!(g.current(Stats::SPEED), 115.0);
    g.world.despawn(g.orc).unwrap();
    // The newcomer takes the orc's place in storage, and must not be mistaken for it.
    g.spawn().with(Stats::default()).id().unwrap();
    g.set(Stats::SPEED, 0.0);
    g.run_secs(1);
    assert_eq!(
        (g.current(Stats::SPEED), g.current(Stats::SCORE)),
        (15.0, 15.0)
    );
}

#[test]
fn a_live_duration_keeps_its_progress() {
    let mut g = game([Effect::timed(
        Magnitude::attribute(Capture::target(Stats::POWER).live()).secs(),
    )]);
    let handle = g.put(A);
    g.run_secs(5);
    g.set(Stats::POWER, 4.0);
    assert_eq!(g.end_of(handle), 7 * 60);
}

/// Power times a caller-set factor, doubled from a burning source. It soaks with `B` and scores what it took.
struct Strike;

impl Execution for Strike {
    const NAME: &str = "Strike";
    const CAPTURES: &[Capture] = &[Capture::source(Stats::POWER)];
    const SOURCE_TAGS: &[Tag] = &[tag::STATE_BURNING];

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let fury = if cx.source_had(tag::STATE_BURNING) {
            2.0
        } else {
            1.0
        };
        let damage = cx.captured(Self::CAPTURES[0])? * cx.caller_value(tag::DATA_AMOUNT)? * fury;
        let taken = -cx.add(Stats::HEALTH, -damage)?;
        cx.add(Stats::SCORE, taken)?;
        cx.apply(B, cx.target().id());
        Ok(())
    }
}

#[test]
fn an_execution_changes_many_attributes_and_the_caller_learns_what_really_changed() {
    let mut g = game([Effect::instant().execute::<Strike>(), Effect::infinite()]);
    let strike = g.by_orc(A).with_value(tag::DATA_AMOUNT, 4.0);
    assert_eq!(g.hit(&strike).change(Stats::HEALTH), -40.0);
    g.world.add_tag(g.orc, tag::STATE_BURNING).unwrap();
    let applied = g.hit(&strike);
    let changes =
        [Stats::HEALTH, Stats::SCORE, Stats::SPEED].map(|attribute| applied.change(attribute));
    assert_eq!(changes, [-60.0, 60.0, 0.0]);
    assert_eq!(
        g.me()
            .find_effects(EffectQuery::new().source(g.orc))
            .count(),
        2
    );
}

#[test]
fn a_modifier_can_require_or_forbid_tags_of_either_side() {
    let add = |amount: f32| Modifier::new(Stats::SCORE, ModifierOp::Add, amount);
    let effect = Effect::instant()
        .modifier(add(1.0).if_source(tag::STATE))
        .modifier(add(2.0).if_source(TagQuery::none([tag::STATE])))
        .modifier(add(4.0).if_target(tag::STATE))
        .modifier(add(8.0).if_target(TagQuery::none([tag::STATE])));
    let mut g = game([effect]);
    g.gain(tag::STATE_WET);
    assert_eq!(g.hit(g.by_orc(A)).change(Stats::SCORE), 6.0);
    g.lose(tag::STATE_WET);
    g.world.add_tag(g.orc, tag::STATE_WET).unwrap();
    assert_eq!(g.hit(g.by_orc(A)).change(Stats::SCORE), 9.0);
}

#[test]
fn a_lasting_modifier_switches_as_the_targets_tags_change() {
    let swim = Modifier::new(Stats::SPEED, ModifierOp::Add, 50.0).if_target(tag::STATE_WET);
    let mut g = game([Effect::infinite().modifier(swim).add(Stats::SPEED, 1.0)]);
    g.put(A);
    assert_eq!(g.current(Stats::SPEED), 101.0);
    g.gain(tag::STATE_WET);
    assert_eq!(g.current(Stats::SPEED), 151.0);
    g.lose(tag::STATE_WET);
    assert_eq!(g.current(Stats::SPEED), 101.0);
}
