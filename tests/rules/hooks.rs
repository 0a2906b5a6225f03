//! Attribute hooks and meta attributes.

use std::cell::RefCell;

use crate::support::*;

thread_local! {
    static CALLS: RefCell<Vec<String>> = RefCell::default();
}

#[derive(AttributeSet)]
struct Watched {
    #[gas(before_execute = halve, before_base_change = plus_one, before_change = double)]
    #[gas(after_change = changed, after_base_change = base_changed, after_execute = executed)]
    charge: f32,
}

fn note(cx: &HookCx<Watched>, hook: &str, value: f32) {
    let (base, current) = (cx.set().charge_base(), cx.set().charge());
    CALLS.with_borrow_mut(|calls| calls.push(format!("{hook}({value}) sees {base}/{current}")));
}

fn halve(cx: &mut HookCx<Watched>, magnitude: f32) -> Option<f32> {
    note(cx, "before_execute", magnitude);
    (!cx.effect_has_tag(tag::DEBUFF)).then_some(magnitude / 2.0)
}

fn plus_one(cx: &mut HookCx<Watched>, new: f32) -> f32 {
    note(cx, "before_base_change", new);
    new + 1.0
}

fn double(cx: &mut HookCx<Watched>, new: f32) -> f32 {
    note(cx, "before_change", new);
    new * 2.0
}

fn changed(cx: &mut HookCx<Watched>, old: f32) -> Result<(), Error> {
    note(cx, "after_change", old);
    Ok(())
}

fn base_changed(cx: &mut HookCx<Watched>, old: f32) -> Result<(), Error> {
    note(cx, "after_base_change", old);
    Ok(())
}

fn executed(cx: &mut HookCx<Watched>, change: f32) -> Result<(), Error> {
    note(cx, "after_execute", change);
    Ok(())
}

#[test]
fn hooks_run_in_order_and_each_can_rewrite() {
    let mut g = game_with::<Watched, _>([Effect::instant().add(Watched::CHARGE, 10.0)]);
    assert_eq!(g.hit(A).change(Watched::CHARGE), 12.0);
    assert_eq!(
        CALLS.take(),
        [
            "before_execute(10) sees 0/0",
            "before_base_change(5) sees 0/0",
            "before_change(6) sees 6/0",
            "after_change(0) sees 6/12",
            "after_base_change(0) sees 6/12",
            "after_execute(6) sees 6/12",
        ]
    );
}

#[test]
fn a_lasting_modifier_and_its_expiry_run_only_the_hooks_of_the_current_value() {
    let mut g = game_with::<Watched, _>([Effect::timed(secs(1.0)).add(Watched::CHARGE, 3.0)]);
    g.put(A);
    g.run_secs(1);
    assert_eq!(
        CALLS.take(),
        [
            "before_change(3) sees 0/0",
            "after_change(0) sees 0/6",
            "before_change(0) sees 0/6",
            "after_change(6) sees 0/0",
        ]
    );
}

#[test]
fn a_veto_skips_one_modifier_and_the_rest_apply() {
    let mut g = game_with::<Watched, _>([scoring(Effect::instant().add(Watched::CHARGE, 10.0))]);
    g.hit(Spec::new(A).with_tag(tag::DEBUFF_CURSE));
    assert_eq!(
        (g.current(Watched::CHARGE), g.current(Stats::SCORE)),
        (0.0, 1.0)
    );
    assert_eq!(CALLS.take().len(), 1);
}

#[derive(AttributeSet)]
struct Defence {
    #[gas(default = 30.0, min = 0.0)]
    shield: f32,
    #[gas(meta, after_execute = take_damage)]
    damage: f32,
}

/// Spends shield and then health, and hits back with `B` for the attacker's own power.
fn take_damage(cx: &mut HookCx<Defence>, _: f32) -> Result<(), Error> {
    let damage = cx.set().damage();
    let absorbed = -cx.add_base(Defence::SHIELD, -damage)?;
    cx.add_base(Stats::HEALTH, absorbed - damage)?;
    if let Some(source) = cx.source() {
        let (attacker, power) = (source.id(), source.value(Stats::POWER)?);
        cx.apply(Spec::new(B).with_level(power), attacker);
        cx.send_event(attacker, tag::EVENT_HURT)?;
    }
    if damage == 66.0 {
        Err(Error::custom("unlucky"))
    } else {
        Ok(())
    }
}

fn defended() -> Game {
    game_with::<Defence, _>([
        Effect::instant().add(Defence::DAMAGE, Magnitude::level()),
        Effect::instant().add(Stats::HEALTH, Magnitude::level().times(-1.0)),
        Effect::timed(secs(2.0))
            .period(secs(1.0))
            .add(Defence::DAMAGE, Magnitude::level()),
    ])
}

#[test]
fn a_meta_attribute_becomes_shield_and_health_loss_and_is_zero_again() {
    let mut g = defended();
    g.keep_events(EventKinds::ATTRIBUTES);
    for _ in 0..2 {
        g.hit(Spec::new(A).with_level(20.0));
        assert_eq!(g.both(Defence::DAMAGE), (0.0, 0.0));
    }
    assert_eq!(
        g.log(),
        [
            "Defence.shield 30 -> 10",
            "Defence.shield 10 -> 0",
            "Stats.health 100 -> 90"
        ]
    );
    assert_matches!(
        g.fails(|world, hero| world.set_base(hero, Defence::DAMAGE, 1.0)),
        Error::Invalid { .. }
    );
}

#[test]
fn a_hook_reads_the_source_applies_effects_and_sends_events() {
    let mut g = defended();
    let (hero, orc) = (g.hero, g.orc);
    g.set_orc(Stats::POWER, 7.0);
    g.hit(g.by_orc(A));
    assert_eq!(g.value(orc, Stats::HEALTH), Ok(93.0));
    let events = g.events();
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::Gameplay { actor, .. } if *actor == orc))
    );
    assert_matches!(events.last(), Some(Event::EffectExecuted { source, .. }) if *source == Some(hero));
}

#[test]
fn a_hook_that_fails_undoes_its_writes_effects_and_events() {
    let mut g = defended();
    assert_eq!(
        g.rejects(g.by_orc(A).with_level(66.0)),
        Error::custom("unlucky")
    );
}

#[test]
fn a_period_that_fails_is_undone_and_reported_and_the_effect_goes_on() {
    let mut g = defended();
    let handle = g.put(g.by_orc(C).with_level(66.0));
    assert_eq!(g.end_of(handle), 120);
    assert_eq!(
        g.failures(),
        [Error::custom("unlucky"), Error::custom("unlucky")]
    );
    assert_eq!(
        (g.current(Defence::SHIELD), g.value(g.orc, Stats::HEALTH)),
        (30.0, Ok(100.0))
    );
}
