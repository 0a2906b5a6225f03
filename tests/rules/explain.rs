//! How a value came about, as data and as text.

use gas_core::Silence;

use crate::support::*;

fn slow(factor: f32) -> Modifier {
    Modifier::new(Stats::SPEED, ModifierOp::MultiplyCompound, factor).strongest_in("slow")
}

fn hindered() -> Game {
    let add = |amount: f32| Modifier::new(Stats::SPEED, ModifierOp::Add, amount);
    let mut g = game([
        Effect::infinite()
            .add(Stats::SPEED, 10.0)
            .stacking(Stacking::by_target(3)),
        Effect::infinite()
            .modifier(slow(0.75))
            .modifier(add(1.0).if_source(tag::DEBUFF)),
        Effect::infinite()
            .modifier(slow(0.5))
            .modifier(add(2.0).if_target(tag::STATE_WET).channel(1)),
        Effect::infinite()
            .add(Stats::SPEED, 3.0)
            .ongoing(TagQuery::any([tag::STATE_WET, tag::CLEANSED])),
    ]);
    for spec in [g.by_orc(A).with_stacks(2), B.into(), C.into(), D.into()] {
        g.put(spec);
    }
    g
}

#[test]
fn an_explanation_lists_each_modifier_with_its_source_and_why_it_is_off() {
    let g = hindered();
    let why = g.explain(g.hero, Stats::SPEED).unwrap();
    assert_eq!((why.base, why.unbounded, why.current), (100.0, 60.0, 60.0));
    let first = &why.modifiers[0];
    assert_eq!(
        (*first.effect, first.source, first.magnitude, first.stacks),
        (A, Some(g.orc), 20.0, 2)
    );
    assert_eq!(g.effect(first.handle).unwrap().id().name(), "A");
    let off: Vec<_> = why
        .modifiers
        .iter()
        .map(|modifier| modifier.off.clone())
        .collect();
    assert_matches!(&off[..], [
        None, Some(Silence::Weaker { than, .. }), Some(Silence::SourceTags { .. }), None,
        Some(Silence::Inhibited { .. }), Some(Silence::TargetTags { .. })
    ] if *than == C);
}

#[test]
fn an_explanation_reads_as_text() {
    let g = hindered();
    let text = g.explain(g.hero, Stats::SPEED).unwrap().to_string();
    assert_eq!(
        text.lines().collect::<Vec<_>>(),
        [
            "Stats.speed = 60",
            "  base 100",
            "  +20 from A (2 stacks) by actor 1v1",
            "  x0.75 compound from B, off: C is stronger",
            "  +1 from B, off: the source needs Debuff",
            "  x0.5 compound from C",
            "  +3 from D, off: inhibited, needs any of (State.Wet, Cleansed)",
            "  +2 from C in channel 1, off: the target needs State.Wet",
        ]
    );
}

#[test]
fn an_explanation_shows_overrides_and_bounds() {
    let mut g = game([
        Effect::infinite().add(Stats::HEALTH, -5.0),
        Effect::infinite().set(Stats::HEALTH, 500.0),
    ]);
    g.put(A);
    g.put(B);
    let why = g.explain(g.hero, Stats::HEALTH).unwrap();
    assert_eq!(
        (why.min, why.max, why.unbounded),
        (Some(0.0), Some(100.0), 500.0)
    );
    assert_eq!(
        why.to_string().lines().skip(2).collect::<Vec<_>>(),
        [
            "  -5 from A, off: B overrides it",
            "  =500 from B",
            "  500 is held to the maximum",
        ]
    );
}

#[derive(AttributeSet)]
struct Load {
    #[gas(derived(from(Stats::POWER), with = f32::abs))]
    carry: f32,
}

#[test]
fn an_explanation_names_the_inputs_of_a_derived_base() {
    let g = game_with::<Load, _>([]);
    let text = g.explain(g.hero, Load::CARRY).unwrap().to_string();
    assert_eq!(text, "Load.carry = 10\n  base 10, from Stats.power = 10");
}
