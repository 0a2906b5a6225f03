use gas_core::{AttributeDef, SetDef};

use crate::game::*;

#[test]
fn an_option_that_could_not_work_fails_the_schema_and_says_why() {
    let for_hits = Modifier::new(Stats::MANA, ModifierOp::Add, 1.0).if_hit(tag::FIRE);
    let with = |effect| rules().effect(EffectId::new("Odd"), effect);
    let cases = [
        (
            with(Effect::instant().modifier(for_hits)),
            "only a lasting effect",
        ),
        (with(Effect::instant().paused()), "a pause"),
        (
            with(Effect::infinite().grants([tag::STATE_LOW])),
            "which a threshold holds",
        ),
        (
            with(
                Effect::infinite().add(Stats::MANA, Capture::source(Stats::PRICE).for_hit().live()),
            ),
            "both live and for a hit",
        ),
        (
            with(Effect::timed(secs(1.0)).stacking(Stacking::by_target(2).remeasured())),
            "never starts again",
        ),
        (
            rules().tune(Bite::ID, |bite| bite.extra_charges(Stats::CHARGES)),
            "but no charges",
        ),
        (
            rules().tag_while(tag::FIRE, Threshold::at_least(Stats::MANA, f32::NAN)),
            "NaN",
        ),
        (rules().history(secs(1e6)), "100,000 ticks"),
        (
            rules().set_def(SetDef::new("Odd").attribute(AttributeDef::new("life").starts_full())),
            "needs a max",
        ),
    ];
    for (schema, expected) in cases {
        let message = schema.build().err().map(|error| error.to_string());
        assert!(
            message.as_ref().is_some_and(|it| it.contains(expected)),
            "{expected}: {message:?}"
        );
    }
}

#[test]
fn an_advance_past_the_limit_is_refused_whole() -> Outcome {
    let (mut world, mage, _) = start(Ends::Nothing)?;
    let flow = Effect::infinite()
        .period(ticks(1.0))
        .paused()
        .add(Stats::MANA, 1.0);
    let flow = world
        .apply(Spec::define("Flow", flow), mage)?
        .handle()
        .ok_or("it lasts")?;
    for span in [ticks(10_001.0), ticks(f64::NAN), ticks(-1.0)] {
        assert!(world.edit_effect(flow, EffectEdit::advance(span)).is_err());
    }
    world.edit_effect(flow, EffectEdit::advance(ticks(10_000.0)))?;
    assert_eq!(world.value(mage, Stats::MANA)?, 10_100.0);
    Ok(())
}
