//! One spawn gives the same actor in any order of its parts.

use gas_core::Spawning;

use crate::support::*;

#[derive(AttributeSet)]
struct Build {
    #[gas(default = 10.0)]
    vigour: f32,
    #[gas(default = 999.0, max = Life::MAX)]
    reserve: f32,
}

#[derive(AttributeSet)]
struct Life {
    #[gas(default = 999.0, max = max, keep_ratio)]
    now: f32,
    #[gas(derived(from(Build::VIGOUR), with = |vigour| vigour * 10.0))]
    max: f32,
}

const KIT: BundleId = BundleId::new("Kit");
const BODY: BundleId = BundleId::new("Body");

lasting!(
    #[gas(trigger(granted))]
    Aura
);
lasting!(
    #[gas(trigger(tag_added = tag::STATE_ARMED))]
    Draw
);

type Part = fn(Spawning<'_>) -> Spawning<'_>;

/// Spawns the parts in every order, checks that the worlds are the same, and gives one.
fn spawn_in_every_order(parts: &[Part]) -> (World, ActorId) {
    let body = Bundle::new().with(Life::default()).with(Build::default());
    let schema = schema()
        .set::<Build>()
        .set::<Life>()
        .ability::<Aura>()
        .ability::<Draw>();
    let schema = schema.bundle(KIT, Bundle::new().with(Build::default()).effect(HASTE));
    let schema = schema.bundle(BODY, body).build().unwrap();
    let mut worlds = (0..(1..=parts.len()).product()).map(|mut order: usize| {
        let (mut w, mut left) = (World::new(schema.clone()), parts.to_vec());
        let mut spawning = w.spawn();
        for count in (1..=parts.len()).rev() {
            spawning = left.remove(order % count)(spawning);
            order /= count;
        }
        let actor = spawning.id().unwrap();
        (w, actor)
    });
    let first = worlds.next().unwrap();
    worlds.for_each(|(w, _)| assert_eq!(w.state_hash(), first.0.state_hash()));
    first
}

#[test]
fn sets_that_depend_on_one_another_start_together_wherever_they_come_from() -> Outcome {
    let mixes: [&[Part]; 4] = [
        &[|s| s.with(Life::default()), |s| s.with(Build::default())],
        &[|s| s.with(Life::default()), |s| s.bundle(KIT)],
        &[
            |s| s.with(Build::default()),
            |s| s.bundle(KIT),
            |s| s.bundle(BODY),
        ],
        &[],
    ];
    for parts in mixes {
        let (mut w, actor) = spawn_in_every_order(parts);
        if parts.is_empty() {
            w.grant_bundle(actor, BODY)?;
        }
        assert_eq!(w.value(actor, Life::NOW)?, 100.0);
        assert_eq!(w.value(actor, Build::RESERVE)?, 100.0);
    }
    Ok(())
}

#[test]
fn a_bundle_takes_back_only_the_sets_that_it_brought_to_the_spawn() -> Outcome {
    let (mut w, actor) = spawn_in_every_order(&[|s| s.bundle(BODY), |s| s.with(Build::default())]);
    w.revoke_bundle(actor, BODY)?;
    let actor = w.actor(actor)?;
    assert_eq!(
        (actor.has_set(Build::ID), actor.has_set(Life::ID)),
        (true, false)
    );
    Ok(())
}

#[test]
fn parts_of_every_kind_commute() -> Outcome {
    let (w, actor) = spawn_in_every_order(&[
        |s| s.with(Vitals::default()),
        |s| s.tag(tag::STATE_ARMED).owner(PlayerId::new(1)),
        |s| {
            s.effect(Spec::define(
                "Cut",
                Effect::instant()
                    .add(Vitals::HEALTH, -10.0)
                    .requires(tag::STATE_ARMED),
            ))
        },
        |s| s.grant::<Aura>().component(Ammo { rounds: 3 }),
        |s| s.grant::<Draw>(),
        |s| s.bundle(KIT),
    ]);
    assert_eq!(w.value(actor, Vitals::HEALTH)?, 90.0);
    assert_eq!(w.value(actor, Vitals::SPEED)?, 6.0);
    assert_eq!(running(&w, actor), ["Aura"]);
    Ok(())
}

#[test]
fn an_effect_that_reads_an_attribute_sees_what_the_others_made_of_it() -> Outcome {
    let (w, actor) = spawn_in_every_order(&[
        |s| s.with(Vitals::default()),
        |s| {
            s.effect(Spec::define(
                "Fill",
                Effect::instant().set(Vitals::HEALTH, Capture::target(Vitals::MAX_HEALTH)),
            ))
        },
        |s| {
            s.effect(Spec::define(
                "Tough",
                Effect::infinite().add(Vitals::MAX_HEALTH, 50.0),
            ))
        },
        |s| s.effect(Spec::new(HASTE).with_level(2.0)),
        |s| s.effect(HASTE),
    ]);
    assert_eq!(w.value(actor, Vitals::HEALTH)?, 150.0);
    Ok(())
}
