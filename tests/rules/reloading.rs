//! Values and effects, through a save or a change of schema.

use crate::support::*;

fn reloaded(g: &mut Game, builder: SchemaBuilder) {
    g.world
        .reload(builder.tag("Unrelated").build().unwrap())
        .unwrap();
}

#[derive(AttributeSet)]
struct Floored {
    #[gas(default = 100.0, max = most)]
    life: f32,
    #[gas(default = 100.0, before_change = at_least_50)]
    most: f32,
    #[gas(derived(from(most), with = twice))]
    double: f32,
}

fn at_least_50(_: &mut HookCx<Floored>, value: f32) -> f32 {
    value.max(50.0)
}

fn twice(value: f32) -> f32 {
    value * 2.0
}

#[test]
fn what_follows_a_hooked_value_is_kept() {
    let curse = || [Effect::infinite().add(Floored::MOST, -100.0)];
    let mut g = game_with::<Floored, _>(curse());
    g.put(A);
    reloaded(&mut g, builder(curse()).set::<Floored>());
    let values = [Floored::LIFE, Floored::MOST, Floored::DOUBLE];
    assert_eq!(values.map(|value| g.current(value)), [50.0, 50.0, 100.0]);
}

#[test]
fn live_captures_follow_a_changed_modifier_within_a_set_and_across_actors() {
    let effects = |bonus: f32| {
        let (theirs, own) = (Capture::source(Stats::POWER), Capture::target(Stats::POWER));
        [
            Effect::infinite().add(Stats::POWER, bonus),
            Effect::infinite().add(Stats::POWER, theirs.live()),
            Effect::infinite()
                .add(Stats::SPEED, own.live())
                .add(Stats::SCORE, own.live()),
        ]
    };
    let mut g = game(effects(1.0));
    g.world.apply(A, g.orc).unwrap();
    g.put(g.by_orc(B));
    g.put(C);
    reloaded(&mut g, builder(effects(5.0)));
    // The orc has 10 + 5, and the hero 10 + 15.
    assert_eq!(
        [Stats::SPEED, Stats::SCORE].map(|value| g.current(value)),
        [125.0, 25.0]
    );
}

#[test]
fn live_captures_that_a_new_schema_ties_in_a_loop_are_an_error() {
    let follow = |capture: Capture| Effect::infinite().add(Stats::POWER, capture);
    let power = Capture::source(Stats::POWER);
    let mut g = game([follow(power)]);
    g.put(g.by_orc(A));
    g.world
        .apply(Spec::new(A).with_source(g.hero), g.orc)
        .unwrap();
    let looped = builder([follow(power.live())]).build().unwrap();
    let error = g.world.reload(looped).unwrap_err();
    assert!(error.to_string().contains("follow one another"), "{error}");
    assert_eq!(g.current(Stats::POWER), 20.0);
}

#[test]
fn a_period_that_was_slowed_while_inhibited_loads_and_keeps_its_phase() {
    let dry = TagQuery::none([tag::STATE_WET]);
    let mut g = game([scoring(Effect::infinite().period(ticks(10.0)).ongoing(dry))]);
    let regen = g.put(A);
    g.gain(tag::STATE_WET);
    g.run_ticks(604);
    // Six tenths of the period are left, which is now 12 ticks.
    g.edit(regen, EffectEdit::period(ticks(20.0)));
    g.world = World::load(g.schema().clone(), &g.save().unwrap()).unwrap();
    g.lose(tag::STATE_WET);
    assert_eq!(g.beats(40), [616, 636]);
}

#[test]
fn a_live_period_that_reads_zero_keeps_its_last_length() {
    let period = Magnitude::attribute(Capture::target(Stats::POWER).live()).ticks();
    let effects = || [scoring(Effect::infinite().period(period.clone()))];
    let mut g = game(effects());
    g.put(A);
    g.set(Stats::POWER, 0.0);
    reloaded(&mut g, builder(effects()));
    assert_eq!(g.beats(20), [10, 20]);
}

#[test]
fn a_lower_limit_keeps_the_stacks_with_most_time_left() {
    let stacked = |limit| {
        let apart = Stacking::by_target(limit).expiry(StackExpiry::Independent);
        [Effect::timed(ticks(10.0)).stacking(apart)]
    };
    let mut g = game(stacked(3));
    g.put(A);
    g.run_ticks(6);
    let stack = g.put(A);
    reloaded(&mut g, builder(stacked(1)));
    assert_eq!(g.end_of(stack), 16);
}

#[test]
fn an_effect_that_was_built_at_run_time_takes_on_a_definition_of_its_name() {
    let mut g = game([]);
    g.put(Spec::define("A", Effect::infinite().add(Stats::SPEED, 1.0)));
    reloaded(&mut g, builder([Effect::infinite().add(Stats::SPEED, 5.0)]));
    assert_eq!((g.effect_ids(), g.current(Stats::SPEED)), (vec![A], 105.0));
}

#[test]
fn effects_that_switch_one_another_without_end_do_not_stop_a_load() {
    let flicker = Effect::infinite().grants([tag::STATE_WET]);
    let effects = || [flicker.clone().ongoing(TagQuery::none([tag::STATE_WET]))];
    let mut g = game(effects());
    assert_matches!(g.attempt(A), Err(Error::Cascade { .. }));
    reloaded(&mut g, builder(effects()));
    assert_eq!(g.effect_ids(), [A]);
    assert_matches!(g.failures().as_slice(), [Error::Cascade { .. }]);
}

#[derive(AttributeSet)]
struct Pool {
    #[gas(default = 50.0, max = depth, keep_ratio)]
    water: f32,
    #[gas(default = 100.0)]
    depth: f32,
}

#[test]
fn a_ratio_is_kept_when_its_maximum_is_tuned() {
    let dig = |by: f32| [Effect::infinite().add(Pool::DEPTH, by)];
    let mut g = game_with::<Pool, _>(dig(100.0));
    g.put(A);
    reloaded(&mut g, builder(dig(300.0)).set::<Pool>());
    assert_eq!(g.current(Pool::WATER), 200.0);
}
