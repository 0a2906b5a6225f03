//! Building a schema.

use gas_core::{AttributeDef, SetDef};

use crate::support::*;

#[track_caller]
fn assert_problems(builder: SchemaBuilder, expected: &[&str]) {
    let error = builder.build().unwrap_err();
    assert_eq!(error.problems().len(), expected.len(), "{error}");
    for text in expected {
        assert!(error.to_string().contains(text), "no `{text}` in {error}");
    }
}

#[test]
fn every_problem_is_reported_at_once() {
    let schema = builder([
        Effect::instant().add(Attribute::new("Stats.helth"), 1.0),
        Effect::infinite().period(secs(0.0)).on_expire(D),
        Effect::instant().grants([tag::STATE_WET]).chance(2.0),
    ])
    .set::<Stats>()
    .tag("Bad..Name")
    .curve("Flat", Curve::linear([]));
    assert_problems(
        schema,
        &[
            "`Stats.helth`, which is not registered; did you mean `Stats.health`?",
            "the period of `B` is 0s",
            "the effect `B` uses the effect `D`",
            "`C` is instant, so it cannot have granted tags",
            "`C` has a chance outside 0 to 1",
            "`Stats` is registered twice",
            "`Bad..Name` has an empty segment",
            "`Flat` has no keys",
        ],
    );
}

#[test]
fn a_cycle_of_derived_attributes_and_bounds_is_named() {
    let set = SetDef::new("S")
        .attribute(AttributeDef::new("a").derived(&[Attribute::new("S.b")], |inputs| inputs[0]))
        .attribute(AttributeDef::new("b").max(Attribute::new("S.a")));
    assert_problems(
        builder([]).set_def(set),
        &["is in a cycle: S.a -> S.b -> S.a"],
    );
}

#[test]
fn attributes_that_cannot_work_are_reported() {
    let set = SetDef::new("S")
        .attribute(AttributeDef::new("crossed").min(2.0).max(1.0))
        .attribute(AttributeDef::new("nan").default_value(f32::NAN))
        .attribute(AttributeDef::new("damage").meta().replicate(Audience::All));
    let lasting = Effect::infinite().add(Attribute::new("S.damage"), 1.0);
    assert_problems(
        builder([lasting]).set_def(set),
        &[
            "`S.crossed` has its min above its max",
            "`S.nan` has a default or a bound that is NaN",
            "`S.damage` is meta, and so cannot be replicated",
            "has a lasting modifier on `S.damage`",
        ],
    );
}

#[test]
fn the_hash_depends_on_definitions_and_not_on_their_order() {
    let haste = |amount: f32| Effect::infinite().add(Stats::SPEED, amount);
    let hash = |builder: SchemaBuilder| builder.build().unwrap().hash();
    let reversed = Schema::builder()
        .effect("B", haste(2.0))
        .effect("A", haste(1.0))
        .set::<Stats>();
    let reversed = tag::ALL
        .iter()
        .rev()
        .fold(reversed, |schema, &tag| schema.tags(&[tag]));
    assert_eq!(hash(reversed), hash(builder([haste(1.0), haste(2.0)])));
    assert_ne!(hash(builder([haste(1.0)])), hash(builder([haste(2.0)])));
}

#[derive(AttributeSet)]
struct Aardvark {
    ants: f32,
}

#[test]
fn one_constant_works_under_two_schemas() {
    for mut g in [game([]), game_with::<Aardvark, _>([])] {
        g.set(Stats::POWER, 3.0);
        assert_eq!(g.get::<Stats>(g.hero).unwrap().power(), 3.0);
    }
}

#[test]
fn a_chain_of_bounds_too_long_to_index_is_refused() {
    // A chain of n has n × (n − 1) ÷ 2 pairs, which passes 2²⁰ at 1,449.
    let chain = (1..1_449).fold(
        SetDef::new("Chain").attribute(AttributeDef::new("a0")),
        |set, n| {
            let before = Attribute::named(&format!("Chain.a{}", n - 1));
            set.attribute(AttributeDef::new(format!("a{n}")).max(before))
        },
    );
    assert_problems(
        builder([]).set_def(chain),
        &["`Chain.a0` takes the schema past 1,048,576 pairs"],
    );
}
