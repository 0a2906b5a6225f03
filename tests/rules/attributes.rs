//! Base and current values, how modifiers combine, and which sets an actor has.

use ModifierOp::*;
use gas_core::{AttributeDef, SetDef, SetId};

use crate::support::*;

const SPEED: Attribute = Stats::SPEED;

/// The speed that a lasting effect for each modifier makes of a base.
fn combined(base: f32, modifiers: &[(ModifierOp, f32)]) -> f32 {
    let mut g = game([]);
    g.set(SPEED, base);
    for &(op, magnitude) in modifiers {
        let effect = Effect::infinite().modifier(Modifier::new(SPEED, op, magnitude));
        g.put(Spec::define("Buff", effect));
    }
    assert_eq!(g.both(SPEED).0, base);
    g.current(SPEED)
}

#[test]
fn a_timed_modifier_changes_only_the_current_value() {
    let mut g = game([Effect::timed(secs(1.0)).add(SPEED, 50.0)]);
    g.set(SPEED, 600.0);
    g.put(A);
    let view = g.get::<Stats>(g.hero).unwrap();
    assert_eq!((view.speed_base(), view.speed()), (600.0, 650.0));
    g.run_secs(1);
    assert_eq!(g.both(SPEED), (600.0, 600.0));
}

#[test]
fn executions_change_the_base_modifier_by_modifier() {
    for start in [
        Effect::instant(),
        Effect::timed(secs(1.0)).period(secs(1.0)),
    ] {
        let mut g = game([start
            .multiply(SPEED, 1.5)
            .multiply(SPEED, 1.5)
            .add(SPEED, 1.0)]);
        g.hit(A);
        g.run_secs(1);
        assert_eq!(g.both(SPEED), (226.0, 226.0));
    }
}

#[test]
fn all_magnitudes_are_computed_before_any_is_executed() {
    let read = |attribute| Capture::target(attribute).live();
    let mut g = game([Effect::instant()
        .set(SPEED, read(Stats::POWER))
        .set(Stats::POWER, read(SPEED))]);
    g.hit(A);
    assert_eq!((g.current(SPEED), g.current(Stats::POWER)), (10.0, 100.0));
}

#[test]
fn additive_multipliers_sum_and_compound_ones_multiply() {
    assert_eq!(combined(100.0, &[(MultiplyAdditive, 1.5); 2]), 200.0);
    assert_eq!(combined(100.0, &[(MultiplyAdditive, 0.5); 2]), 0.0);
    assert_eq!(combined(100.0, &[(DivideAdditive, 1.5); 2]), 50.0);
    assert_eq!(combined(100.0, &[(MultiplyCompound, 1.5); 2]), 225.0);
}

#[test]
fn the_formula_does_not_depend_on_the_order_of_application() {
    let twice = [AddFinal, MultiplyCompound, MultiplyAdditive, Add].repeat(2);
    let mut modifiers: Vec<_> = twice
        .into_iter()
        .chain([DivideAdditive])
        .map(|op| (op, 2.0))
        .collect();
    for _ in 0..modifiers.len() {
        assert_eq!(combined(200.0, &modifiers), 1228.0);
        modifiers.rotate_left(1);
    }
}

#[test]
fn a_divisor_of_about_zero_counts_as_one() {
    assert_eq!(combined(100.0, &[(DivideAdditive, 0.5); 2]), 100.0);
    assert_eq!(combined(100.0, &[(DivideAdditive, 1e-7)]), 100.0);
    let mut g = game([Effect::instant().modifier(Modifier::new(SPEED, DivideAdditive, 0.0))]);
    g.hit(A);
    assert_eq!(g.current(SPEED), 100.0);
}

#[test]
fn the_newest_override_wins_and_then_the_next_newest() {
    let set = |value| Effect::infinite().set(SPEED, value);
    let mut g = game([
        set(1.0),
        set(3.0),
        set(2.0),
        Effect::infinite().add(SPEED, 5.0),
    ]);
    let handles = [g.put(A), g.put(B), g.put(C)];
    g.put(D);
    for (handle, value) in handles.into_iter().rev().zip([2.0, 3.0, 1.0]) {
        assert_eq!(g.current(SPEED), value);
        g.take(handle);
    }
    assert_eq!(g.current(SPEED), 105.0);
}

#[test]
fn each_channel_takes_the_result_of_the_one_below() {
    let on = |channel, op, m: f32| {
        Effect::infinite().modifier(Modifier::new(SPEED, op, m).channel(channel))
    };
    let mut g = game([
        on(2, MultiplyAdditive, 1.5),
        on(1, MultiplyAdditive, 1.5),
        on(0, Override, 40.0),
        on(9, Add, 1.0),
    ]);
    g.put(A);
    g.put(B);
    assert_eq!(g.current(SPEED), 225.0);
    g.put(D);
    g.put(C);
    assert_eq!(g.current(SPEED), 91.0);
}

#[test]
fn only_the_strongest_of_a_group_counts_until_it_ends() {
    let slow = |seconds, factor: f32| {
        Effect::timed(secs(seconds))
            .modifier(Modifier::new(SPEED, MultiplyCompound, factor).strongest_in("slow"))
    };
    let mut g = game([
        slow(2.0, 0.75),
        slow(1.0, 0.25),
        slow(3.0, 0.875),
        Effect::infinite().compound(SPEED, 2.0),
    ]);
    for effect in [A, B, C, D] {
        g.put(effect);
    }
    for speed in [50.0, 150.0, 175.0, 200.0] {
        assert_eq!(g.current(SPEED), speed);
        g.run_secs(1);
    }
}

#[test]
fn each_change_gives_one_event_with_its_cause() {
    let mut g = game([Effect::timed(secs(1.0))
        .add(SPEED, 20.0)
        .multiply(SPEED, 2.0)]);
    g.keep_events(EventKinds::ATTRIBUTES);
    let (hero, orc) = (g.hero, g.orc);
    g.put(g.by_orc(A));
    assert_matches!(&g.events()[..], [Event::AttributeChanged { actor, attribute, old: 100.0, new: 240.0, cause: Cause::Effect { effect, source, .. }, .. }]
        if (*actor, *attribute, *effect, *source) == (hero, SPEED, A, Some(orc)));
    g.set(SPEED, 100.0);
    g.run_secs(1);
    assert_matches!(
        &g.events()[..],
        [Event::AttributeChanged {
            old: 240.0,
            new: 100.0,
            cause: Cause::EffectEnded { .. },
            ..
        }]
    );
    g.set(SPEED, 7.0);
    assert_matches!(
        &g.events()[..],
        [Event::AttributeChanged {
            new: 7.0,
            cause: Cause::Direct,
            ..
        }]
    );
}

#[derive(AttributeSet)]
struct Magic {
    #[gas(default = 30.0)]
    mana: f32,
    #[gas(default = 2.0)]
    regen: f32,
}

#[test]
fn a_modifier_waits_for_its_set_while_the_rest_applies() {
    let both = |effect: Effect| effect.add(Magic::MANA, 5.0).add(SPEED, 1.0);
    let mut g =
        Game::new(builder([both(Effect::infinite()), both(Effect::instant())]).set::<Magic>());
    g.put(A);
    g.hit(B);
    assert_eq!(g.both(SPEED), (101.0, 102.0));
    g.world
        .add_set(
            g.hero,
            Magic {
                mana: 50.0,
                ..Magic::default()
            },
        )
        .unwrap();
    assert_eq!(
        (g.both(Magic::MANA), g.both(SPEED)),
        ((50.0, 55.0), (101.0, 102.0))
    );
    g.world.remove_set(g.hero, Magic::ID).unwrap();
    assert_matches!(g.value(g.hero, Magic::MANA), Err(Error::Missing { name, .. }) if name == "Magic");
    assert_eq!(g.both(SPEED), (101.0, 102.0));
}

#[test]
fn a_set_starts_from_values_an_effect_or_a_table() {
    let schema = builder([Effect::instant().set(Magic::MANA, 70.0)])
        .set::<Magic>()
        .curve("Witch.mana", Curve::linear([(1.0, 40.0), (5.0, 80.0)]));
    let mut g = Game::new(schema);
    let start = || SetValues::new(Magic::ID);
    let actors = [
        g.spawn().with(start().with(Magic::MANA, 45.0)).id(),
        g.spawn().with(start()).effect(A).id(),
        g.spawn().with(start().from_table("Witch", 3.0)).id(),
    ];
    for (actor, mana) in actors.into_iter().zip([45.0, 70.0, 60.0]) {
        let magic = g.get::<Magic>(actor.unwrap()).unwrap();
        assert_eq!((magic.mana_base(), magic.regen()), (mana, 2.0));
    }
}

#[test]
fn a_table_may_name_an_attribute_as_unreal_does() {
    let mut g = Game::new(builder([]).curve("Orc.MaxHealth", Curve::linear([(1.0, 250.0)])));
    let start = SetValues::new(Stats::ID).from_table("Orc", 1.0);
    let orc = g.spawn().with(start).id().unwrap();
    assert_eq!(g.value(orc, Stats::MAX_HEALTH), Ok(250.0));
}

#[test]
fn a_set_can_be_described_at_run_time() {
    let heat = Attribute::named("Gun.heat");
    let gun = SetDef::new("Gun").attribute(AttributeDef::new("heat").default_value(4.0).max(10.0));
    let mut g = Game::new(builder([Effect::instant().add(heat, 50.0)]).set_def(gun));
    g.world.add_set(g.hero, SetId::named("Gun")).unwrap();
    assert_eq!(g.hit(A).change(heat), 6.0);
}

#[test]
fn one_attribute_is_read_on_every_actor_that_has_it() {
    let mut g = game([Effect::infinite().add(SPEED, 50.0)]);
    g.set(SPEED, 600.0);
    g.put(A);
    let bare = g.spawn().id().unwrap();
    let gone = g.spawn().with(Stats::default()).id().unwrap();
    g.despawn(gone).unwrap();

    let speeds = g.values(SPEED).unwrap();
    assert_eq!(speeds.of(g.hero), Ok(650.0));
    for actor in [bare, gone] {
        assert_eq!(
            speeds.of(actor).unwrap_err(),
            g.value(actor, SPEED).unwrap_err()
        );
    }
    let one_by_one = g
        .actors()
        .filter_map(|actor| Some((actor.id(), actor.value(SPEED).ok()?)));
    assert_eq!(
        speeds.iter().collect::<Vec<_>>(),
        one_by_one.collect::<Vec<_>>()
    );
    assert!(speeds.iter().any(|entry| entry == (g.hero, 650.0)));
    assert!(g.values(Attribute::new("Stats.luck")).is_err());
}
