//! What can and cannot let an ability off its cost, its cooldown or a charge.

use crate::support::*;

const TOLL: EffectId = EffectId::new("Toll");
const WINDED: EffectId = EffectId::new("Winded");

instant!(
    #[gas(cost(Vitals::MANA = 10.0), cooldown = "10 ticks", cooldown_tag = tag::COOLDOWN_POTION)]
    #[gas(cost_effect = TOLL, cooldown_effect = WINDED)]
    Sip
);

struct RefuseAll;

impl Interceptor for RefuseAll {
    const NAME: &str = "RefuseAll";

    fn intercept(cx: &mut InterceptCx) -> Result<(), Refusal> {
        Err(cx.immune())
    }
}

fn warded(ward: Effect) -> (World, ActorId, ActorId) {
    let winded = Effect::timed(ticks(5.0)).grants([tag::STATE_STUNNED]);
    let schema = schema()
        .effect(TOLL, Effect::instant().add(Vitals::STAMINA, -5.0))
        .effect(WINDED, winded)
        .effect("Ward", ward);
    let (mut w, hero, foe) = duel!(@ schema => Sip);
    w.apply(EffectId::named("Ward"), hero).unwrap();
    (w, hero, foe)
}

/// Whether a use took the mana, the stamina, its own cooldown and the added one.
fn paid(ward: Effect) -> Result<[bool; 4], Error> {
    let (mut w, hero, _) = warded(ward);
    w.activate::<Sip>(hero)?;
    Ok([
        w.value(hero, Vitals::MANA)? == 80.0,
        w.value(hero, Vitals::STAMINA)? == 25.0,
        w.has_tag(hero, tag::COOLDOWN_POTION)?,
        w.has_tag(hero, tag::STATE_STUNNED)?,
    ])
}

#[test]
fn a_wide_immunity_or_an_interceptor_waives_nothing() -> Outcome {
    for query in [
        EffectQuery::new(),
        EffectQuery::new().modifies(Vitals::MANA),
        EffectQuery::new().without(tag::STATE_ARMED),
        tag::STATE.into(),
    ] {
        assert_eq!(paid(Effect::infinite().immune_to(query))?, [true; 4]);
    }
    assert_eq!(
        paid(Effect::infinite().intercept::<RefuseAll>())?,
        [true; 4]
    );
    Ok(())
}

#[test]
fn an_immunity_waives_just_what_it_names() -> Outcome {
    for (query, waived) in [
        (EffectQuery::from(EffectId::named("Sip.cost")), 0),
        (TOLL.into(), 1),
        (EffectId::named("Sip.cooldown").into(), 2),
        (tag::COOLDOWN_POTION.into(), 2),
        (tag::COOLDOWN.into(), 2),
        (tag::STATE_STUNNED.into(), 3),
    ] {
        let expected = [0, 1, 2, 3].map(|part| part != waived);
        assert_eq!(paid(Effect::infinite().immune_to(query))?, expected);
    }
    Ok(())
}

#[test]
fn a_wide_immunity_still_refuses_the_same_effect_from_elsewhere() {
    let (mut w, hero, foe) = warded(Effect::infinite().immune_to(EffectQuery::new()));
    for source in [hero, foe] {
        let toll = Spec::new(TOLL).with_source(source);
        assert_refused!(w.apply(toll, hero), Refusal::Immune { .. });
    }
}

#[test]
fn an_attribute_that_may_go_into_debt_pays_nothing_if_it_is_missing() {
    #[derive(AttributeSet)]
    struct Purse {
        #[gas(min = -50.0)]
        gold: f32,
    }
    instant!(
        #[gas(cost(Purse::GOLD = 10.0))]
        Bribe
    );
    let (mut w, hero, _) = duel!(@ schema().set::<Purse>() => Bribe);
    assert_refused!(w.activate::<Bribe>(hero), Refusal::CannotAfford { .. });
}

instant!(
    #[gas(cooldown = "10 ticks", charges = 2, cooldown_tag = tag::COOLDOWN_POTION)]
    Left
);
instant!(
    #[gas(cooldown = "10 ticks", charges = 2, cooldown_tag = tag::COOLDOWN_POTION)]
    Right
);

/// The ticks up to 40 on which the abilities, taking turns as soon as each can, are used.
fn turns(schema: SchemaBuilder, order: &[AbilityId]) -> Vec<u64> {
    let (mut w, hero, _) = begin(schema.ability::<Left>(), order);
    let mut used = Vec::new();
    for tick in 0..=40 {
        while w.activate_id(hero, order[used.len() % order.len()]).is_ok() {
            used.push(tick);
        }
        w = World::load(w.schema().clone(), &w.save().unwrap()).unwrap();
        w.tick();
    }
    used
}

#[test]
fn abilities_with_one_tag_share_charges_that_return_one_at_a_time() {
    let used = turns(schema().ability::<Right>(), &[Left::ID, Right::ID]);
    assert_eq!(used, [0, 0, 10, 20, 30, 40]);
}

#[test]
fn a_charge_waits_behind_a_plain_cooldown_or_a_cooldown_effect_with_its_tag() {
    instant!(
        #[gas(cooldown = "10 ticks", cooldown_tag = tag::COOLDOWN_POTION)]
        Plain
    );
    instant!(
        #[gas(cooldown_effect = WINDED)]
        Added
    );
    let winded = Effect::timed(ticks(10.0)).grants([tag::COOLDOWN_POTION]);
    let schema = schema()
        .effect(WINDED, winded)
        .ability::<Plain>()
        .ability::<Added>();
    for first in [Plain::ID, Added::ID] {
        assert_eq!(
            turns(schema.clone(), &[first, Left::ID]),
            [0, 0, 20, 20, 40, 40]
        );
    }
}

#[test]
fn the_charge_on_its_way_keeps_its_time_and_the_next_takes_the_newest_uses() -> Outcome {
    instant!(
        #[gas(cooldown = "30 ticks", charges = 2, cooldown_tag = tag::COOLDOWN_POTION)]
        Slow
    );
    let (mut w, hero, _) = duel!(Left, Slow);
    w.activate::<Left>(hero)?;
    run(&mut w, 4);
    w.activate::<Slow>(hero)?;
    for expected in [(0, 6), (1, 30), (2, 0)] {
        let cooldown = w.actor(hero)?.ability::<Left>()?.cooldown();
        assert_eq!((cooldown.charges, cooldown.remaining.ticks()), expected);
        run(&mut w, expected.1 as u32);
    }
    Ok(())
}
