//! Hooks and effects that undermine what is running, or never stop.

use crate::support::*;

/// Executing a modifier on one of these does what it is named for.
#[derive(AttributeSet)]
struct Hostile {
    #[gas(after_execute = remove_running)]
    remove_running: f32,
    #[gas(after_execute = despawn_target)]
    despawn_target: f32,
    #[gas(after_execute = apply_a)]
    apply_a: f32,
    #[gas(after_change = write_again)]
    write_again: f32,
    #[gas(after_change = expire_all)]
    expire_all: f32,
    #[gas(after_change = apply_a)]
    apply_a_on_change: f32,
}

fn remove_running(cx: &mut HookCx<Hostile>, _: f32) -> Result<(), Error> {
    let handle = cx
        .effect_handle()
        .ok_or(Error::custom("no effect is running"))?;
    (0..2).for_each(|_| cx.remove_effect(handle, Removal::new()));
    Ok(())
}

fn despawn_target(cx: &mut HookCx<Hostile>, _: f32) -> Result<(), Error> {
    (0..2).for_each(|_| cx.despawn(cx.target().id()));
    Ok(())
}

fn apply_a(cx: &mut HookCx<Hostile>, _: f32) -> Result<(), Error> {
    cx.apply(A, cx.target().id());
    Ok(())
}

fn write_again(cx: &mut HookCx<Hostile>, _: f32) -> Result<(), Error> {
    cx.add_base(Hostile::WRITE_AGAIN, 1.0)?;
    cx.add_base(Hostile::WRITE_AGAIN, 1.0).map(drop)
}

fn expire_all(cx: &mut HookCx<Hostile>, _: f32) -> Result<(), Error> {
    let handles: Vec<_> = cx
        .target()
        .effects()
        .map(|effect| effect.handle())
        .collect();
    for handle in handles {
        cx.edit_effect(handle, EffectEdit::remaining(secs(0.0)));
    }
    Ok(())
}

fn each_second(attribute: Attribute) -> Effect {
    scoring(
        Effect::timed(secs(5.0))
            .period(secs(1.0))
            .add(attribute, 1.0),
    )
    .grants([tag::STATE_BURNING])
}

#[test]
fn a_hook_that_removes_the_running_effect_lets_its_execution_finish() {
    let effect = || each_second(Hostile::REMOVE_RUNNING);
    for effect in [effect(), effect().execute_on_apply()] {
        let mut g = game_with::<Hostile, _>([effect]);
        g.put(A);
        g.run_secs(5);
        assert_eq!((g.current(Stats::SCORE), g.me().tags().count()), (1.0, 0));
        assert_eq!(g.failures(), []);
    }
}

#[test]
fn a_hook_that_despawns_its_target_ends_it_once() {
    let effect = || each_second(Hostile::DESPAWN_TARGET);
    for effect in [effect(), effect().execute_on_apply()] {
        let mut g =
            game_with::<Hostile, _>([effect, scoring(Effect::infinite().period(secs(1.0)))]);
        g.put(A);
        _ = g.attempt(B);
        g.run_secs(1);
        let heir = g.spawn().with(Stats::default()).id().unwrap();
        g.run_secs(5);
        let log = g.log();
        let count = |text| log.iter().filter(|line| *line == text).count();
        assert_eq!(
            [count("A executed"), count("despawned"), count("B executed")],
            [1, 1, 0]
        );
        assert_eq!(
            (g.contains(g.hero), g.value(heir, Stats::SCORE)),
            (false, Ok(0.0))
        );
    }
}

#[test]
fn a_hook_that_applies_without_end_stops_with_the_chain() {
    let mut g = game_with::<Hostile, _>([
        Effect::instant().add(Hostile::APPLY_A, 1.0),
        scoring(Effect::instant()),
    ]);
    let error = g.attempt(A).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("A on actor 0v1 -> A on actor 0v1"),
        "{error}"
    );
    assert_matches!(error, Error::Cascade { chain, .. } if chain.len() == 65);
    assert_eq!(g.hit(B).change(Stats::SCORE), 1.0);
}

#[test]
fn a_runaway_in_a_tick_is_reported_and_the_tick_goes_on() {
    let mut g = game_with::<Hostile, _>([
        Effect::instant().add(Hostile::APPLY_A, 1.0),
        Effect::timed(ticks(1.0)).on_expire(A),
        Effect::timed(ticks(1.0)).on_expire(D),
        scoring(Effect::instant()),
    ]);
    g.put(B);
    g.put(C);
    g.tick();
    assert_matches!(&g.failures()[..], [Error::Cascade { .. }]);
    assert_eq!(g.current(Stats::SCORE), 1.0);
}

#[test]
fn a_hook_that_writes_its_own_attribute_without_end_is_undone() {
    let mut g = game_with::<Hostile, _>([]);
    assert_matches!(
        g.fails(|world, hero| world.set_base(hero, Hostile::WRITE_AGAIN, 1.0)),
        Error::Cascade { .. }
    );
}

#[test]
fn lasting_effects_that_multiply_are_stopped_while_they_are_few() {
    let mut g = game([scoring(Effect::infinite()).on_apply(A).on_apply(A)]);
    assert_matches!(g.attempt(A), Err(Error::Cascade { .. }));
    let count = g.effect_ids().len();
    assert!(count < 2000, "{count}");
    assert_eq!(g.current(Stats::SCORE), count as f32);
}

#[test]
fn effects_that_switch_each_other_for_ever_hit_the_limit() {
    let (wet, burning) = (tag::STATE_WET, tag::STATE_BURNING);
    let mut g = game([
        Effect::infinite()
            .grants([wet])
            .ongoing(TagQuery::none([burning])),
        Effect::infinite().grants([burning]).ongoing(wet),
    ]);
    g.put(A);
    assert_matches!(g.attempt(B), Err(Error::Cascade { chain, .. }) if chain[0].starts_with("State."));
    for (effect, tag) in g.me().effects().zip([wet, burning]) {
        assert_eq!(g.me().has_tag(tag), !effect.is_inhibited());
    }
    g.world
        .remove_effects(g.hero, EffectQuery::new().newest_first())
        .unwrap();
    assert_eq!(g.me().tags().count(), 0);
}

#[test]
fn effects_still_answer_to_tags_gained_just_before_the_limit() {
    let wet = Effect::infinite()
        .grants([tag::STATE_WET])
        .requires(tag::CLEANSED);
    let mut g = game([
        Effect::instant().on_apply(A).on_apply(B).execute::<Ripen>(),
        wet,
        Effect::infinite().removed_by(tag::STATE_WET),
        Effect::infinite().grants([tag::CLEANSED]),
    ]);
    g.put(C);
    assert_matches!(g.attempt(A), Err(Error::Cascade { .. }));
    assert!(g.me().has_tag(tag::STATE_WET));
    assert_eq!(g.me().stacks(C), 0);
}

/// Applies `D` in the last round that the limit allows.
struct Ripen;

impl Execution for Ripen {
    const NAME: &str = "Ripen";

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        cx.add(Stats::SCORE, 1.0)?;
        if cx.value(Stats::SCORE)? == 64.0 {
            cx.apply(D, cx.target().id());
        }
        Ok(())
    }
}

#[test]
fn an_effect_that_a_hook_expires_and_that_renews_itself_does_not_hang() {
    let mut g = game_with::<Hostile, _>([Effect::timed(secs(1.0))
        .add(Hostile::EXPIRE_ALL, 1.0)
        .on_expire(A)]);
    g.keep_events(EventKinds::FAILURES);
    g.put(A);
    assert_matches!(&g.failures()[..], [Error::Cascade { .. }]);
    assert_eq!(g.effect_ids(), [A]);
}

#[test]
fn an_effect_that_cuts_its_own_live_duration_and_renews_itself_does_not_hang() {
    let length = Magnitude::attribute(Capture::target(Stats::POWER).live()).ticks();
    let mut g = game([Effect::timed(length).set(Stats::POWER, 0.0).on_expire(A)]);
    g.keep_events(EventKinds::FAILURES);
    g.put(A);
    assert_matches!(&g.failures()[..], [Error::Cascade { .. }]);
}

#[test]
fn a_hook_that_reapplies_during_a_despawn_leaves_nothing_behind() {
    let mut g = game_with::<Hostile, _>([
        Effect::infinite()
            .grants([tag::STATE_WET])
            .cue(tag::CUE_FIRE),
        Effect::infinite().add(Hostile::APPLY_A_ON_CHANGE, 1.0),
    ]);
    g.put(B);
    g.world.despawn(g.hero).unwrap();
    let log = g.log();
    let count = |text| log.iter().filter(|line| *line == text).count();
    assert_eq!(
        count("cue Cue.Fire OnActive"),
        count("cue Cue.Fire Removed")
    );
    let heir = g.spawn().id().unwrap();
    assert_eq!(g.actor(heir).unwrap().effects().count(), 0);
}
