//! Removals that come together, or that a hook objects to.

use crate::support::*;

#[derive(AttributeSet)]
struct Touchy {
    #[gas(after_change = never_falls)]
    pride: f32,
    #[gas(after_change = counts_twice)]
    mood: f32,
}

fn never_falls(cx: &mut HookCx<Touchy>, old: f32) -> Result<(), Error> {
    match cx.set().pride() < old {
        true => Err(Error::custom("it fell")),
        false => Ok(()),
    }
}

fn counts_twice(cx: &mut HookCx<Touchy>, _: f32) -> Result<(), Error> {
    cx.add_base(Stats::SCORE, 1.0)?;
    cx.add_base(Stats::SCORE, 1.0).map(drop)
}

#[test]
fn an_error_in_one_effects_hook_does_not_cut_short_the_next_ones() {
    let gates: [fn(Effect) -> Effect; 2] = [
        |effect| effect.removed_by(tag::STATE_WET),
        |effect| effect.ongoing(TagQuery::none([tag::STATE_WET])),
    ];
    for gate in gates {
        let effects = [Touchy::PRIDE, Touchy::MOOD].map(|on| gate(Effect::infinite().add(on, 1.0)));
        let mut g = game_with::<Touchy, _>(effects);
        g.put(A);
        g.put(B);
        g.gain(tag::STATE_WET);
        assert_eq!(g.current(Stats::SCORE), 4.0);
        assert_eq!(g.failures(), [Error::custom("it fell")]);
    }
}

#[test]
fn an_error_in_clearing_a_full_stack_is_reported() {
    let clears = Stacking::by_target(1).overflow(Overflow::Clear);
    let mut g =
        game_with::<Touchy, _>([Effect::infinite().add(Touchy::PRIDE, 1.0).stacking(clears)]);
    g.put(A);
    assert_matches!(
        g.attempt(A),
        Err(Error::Refused(Refusal::StackLimit { .. }))
    );
    assert_eq!(g.failures(), [Error::custom("it fell")]);
}

#[test]
fn a_live_capture_keeps_what_its_source_had_before_it_began_to_despawn() {
    let mut g = game([
        Effect::infinite().add(Stats::POWER, 50.0),
        Effect::infinite().add(Stats::SCORE, Capture::source(Stats::POWER).live()),
        Effect::infinite().ends_with_source().on_early_removal(D),
        scoring(Effect::instant()),
    ]);
    g.world.apply(A, g.orc).unwrap();
    g.put(g.by_orc(B));
    g.put(g.by_orc(C));
    g.world.despawn(g.orc).unwrap();
    assert_eq!(g.current(Stats::SCORE), 61.0);
}

#[test]
fn a_query_can_rule_out_any_number_of_tags_but_not_nest_without_end() {
    let mut g = game([Effect::infinite()]);
    g.put(A);
    let deep = (0..70).fold(TagQuery::default(), |query, _| TagQuery::any([query]));
    let error = g.fails(|world, hero| world.remove_effects(hero, EffectQuery::new().tags(deep)));
    assert!(error.to_string().contains("64 deep"), "{error}");
    let long = (0..70).fold(EffectQuery::new(), |query, _| query.without(tag::STATE_WET));
    assert_eq!(g.world.remove_effects(g.hero, long), Ok(vec![A]));
}
