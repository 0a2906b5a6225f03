//! Bad input gets a typed error that names the cause, and changes nothing.

use crate::support::*;

#[derive(AttributeSet)]
struct Stranger {
    luck: f32,
}

type Call = fn(&mut World, ActorId) -> Result<(), Error>;

const CALLS: [Call; 8] = [
    |world, actor| world.value(actor, Stats::SPEED).map(drop),
    |world, actor| world.set_base(actor, Stats::SPEED, 1.0),
    |world, actor| world.add_tag(actor, tag::STATE_WET),
    |world, actor| world.add_local_tag(actor, tag::STATE_WET),
    |world, actor| world.apply(A, actor).map(drop),
    |world, actor| world.remove_effects(actor, A).map(drop),
    |world, actor| world.capture(Spec::new(A).with_source(actor)).map(drop),
    World::despawn,
];

#[test]
fn a_stale_actor_is_never_the_one_that_took_its_place() {
    let mut g = game([Effect::infinite()]);
    let orc = g.orc;
    g.despawn(orc).unwrap();
    g.spawn().with(Stats::default()).id().unwrap();
    for call in CALLS {
        assert_matches!(g.fails(|world, _| call(world, orc)), Error::StaleActor { actor, .. } if *actor == orc);
    }
}

#[test]
fn a_stale_effect_is_never_the_one_that_took_its_place() {
    let mut g = game([Effect::infinite()]);
    let stale = g.put(A);
    g.take(stale);
    g.put(A);
    assert_matches!(g.effect(stale), Err(Error::StaleEffect { handle, .. }) if *handle == stale);
    assert_matches!(
        g.fails(|world, _| world.remove_effect(stale)),
        Error::StaleEffect { .. }
    );
    assert_matches!(
        g.fails(|world, _| world.edit_effect(stale, EffectEdit::level(2.0))),
        Error::StaleEffect { .. }
    );
}

#[test]
fn a_handle_from_another_world_is_refused_and_a_clones_is_not() {
    let [mut g, mut other] = [(); 2].map(|()| game([Effect::infinite()]));
    let (own, foreign) = (g.put(A), other.put(A));
    for call in CALLS {
        assert_matches!(
            g.fails(|world, _| call(world, other.hero)),
            Error::ForeignHandle { .. }
        );
    }
    assert_matches!(
        g.fails(|world, _| world.remove_effect(foreign)),
        Error::ForeignHandle { .. }
    );
    assert_matches!(
        g.rejects(other.capture(other.by_orc(A)).unwrap()),
        Error::ForeignHandle { .. }
    );
    assert_eq!(g.clone().remove_effect(own), Ok(()));
}

#[test]
fn using_something_unregistered_names_it() {
    const LOST: Tag = Tag::new("Lost.Tag");
    let calls: [(Call, &str); 8] = [
        (
            |world, actor| world.add_set(actor, Stranger::default()),
            "Stranger",
        ),
        (
            |world, _| {
                world
                    .spawn()
                    .with(Stats::default())
                    .with(Stranger::default())
                    .id()
                    .map(drop)
            },
            "Stranger",
        ),
        (
            |world, actor| world.set_base(actor, Stranger::LUCK, 1.0),
            "Stranger.luck",
        ),
        (|world, actor| world.apply(B, actor).map(drop), "B"),
        (|world, actor| world.add_tag(actor, LOST), "Lost.Tag"),
        (
            |world, actor| world.has_tag(actor, LOST).map(drop),
            "Lost.Tag",
        ),
        (
            |world, actor| {
                world
                    .apply(Spec::define("X", Effect::infinite().grants([LOST])), actor)
                    .map(drop)
            },
            "Lost.Tag",
        ),
        (
            |world, actor| {
                world
                    .apply(
                        Spec::define("X", Effect::instant().execute_named("Smite")),
                        actor,
                    )
                    .map(drop)
            },
            "Smite",
        ),
    ];
    let mut g = game([Effect::instant()]);
    for (call, expected) in calls {
        assert_matches!(g.fails(call), Error::Unregistered { name, .. } if name == expected);
    }
    assert_matches!(
        g.rejects(Spec::new(A).with_tag(LOST)),
        Error::Unregistered { kind: "tag", .. }
    );
}

#[test]
fn nan_and_infinity_are_refused_wherever_they_come_in() {
    let mut g = game([Effect::timed(secs(1.0)).add(Stats::HEALTH, Magnitude::level())]);
    let handle = g.put(A);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let errors = [
            g.fails(|world, hero| world.set_base(hero, Stats::HEALTH, bad)),
            g.fails(|world, hero| world.add_base(hero, Stats::SPEED, bad)),
            g.fails(|world, _| {
                world
                    .spawn()
                    .with(Stats {
                        health: bad,
                        ..Stats::default()
                    })
                    .id()
            }),
            g.fails(|world, _| world.edit_effect(handle, EffectEdit::level(bad))),
            g.fails(|world, _| world.edit_effect(handle, EffectEdit::extend(secs(bad.into())))),
            g.rejects(Spec::new(A).with_level(bad)),
            g.rejects(Spec::new(A).with_value(tag::DATA_AMOUNT, bad)),
            g.rejects(Spec::new(A).with_duration(secs(bad.into()))),
            g.rejects(Spec::define("X", Effect::instant().add(Stats::HEALTH, bad))),
        ];
        for error in errors {
            assert_matches!(error, Error::NotFinite { .. });
        }
    }
}

#[test]
fn an_overflow_to_infinity_undoes_the_whole_application() {
    let huge = |effect| {
        scoring(effect)
            .compound(Stats::SPEED, f32::MAX)
            .cue(tag::CUE_FIRE)
            .on_apply(D)
    };
    let mut g = game([
        huge(Effect::instant()),
        huge(Effect::timed(secs(1.0)).grants([tag::STATE_WET])),
        Effect::timed(secs(1.0))
            .compound(Stats::SPEED, 1e30)
            .stacking(Stacking::by_target(2)),
        scoring(Effect::instant()),
    ]);
    g.put(C);
    for effect in [A, B, C] {
        assert_eq!(
            g.rejects(effect).to_string(),
            "the new value of `Stats.speed` is NaN or infinite"
        );
    }
    g.run_secs(1);
    assert_eq!(g.both(Stats::SPEED), (100.0, 100.0));
}

#[test]
fn an_overflow_in_a_follower_undoes_the_change_that_caused_it() {
    let mut g =
        game([Effect::infinite().compound(Stats::SPEED, Capture::source(Stats::POWER).live())]);
    let orc = g.orc;
    g.put(g.by_orc(A));
    assert_matches!(
        g.fails(|world, _| world.set_base(orc, Stats::POWER, f32::MAX)),
        Error::NotFinite { .. }
    );
}

#[test]
fn a_zero_or_negative_period_or_duration_is_refused() {
    let level = Magnitude::level;
    let mut g = game([
        Effect::infinite().period(level().secs()),
        Effect::timed(level().secs()),
    ]);
    let handle = g.put(A);
    for bad in [0.0, -1.0, 1e-9, 1e30] {
        let span = secs(f64::from(bad));
        let errors = [
            g.rejects(Spec::new(A).with_level(bad)),
            g.rejects(Spec::new(A).with_period(span)),
            g.fails(|world, _| world.edit_effect(handle, EffectEdit::period(span))),
        ];
        for error in errors {
            assert_matches!(error, Error::BadTime { what, .. } if what == "the period of `A`");
        }
        assert_matches!(g.rejects(Spec::new(B).with_level(bad)), Error::BadTime { what, .. } if what == "the duration of `B`");
    }
}

#[test]
fn arguments_that_make_no_sense_say_why() {
    let mut g = game([
        Effect::infinite(),
        Effect::instant().add(Stats::SCORE, Capture::source(Stats::POWER)),
    ]);
    let handle = g.put(A);
    for (error, reason) in [
        (g.rejects(Spec::new(A).with_stacks(0)), "is given 0 stacks"),
        (
            g.rejects(Spec::new(A).with_period(secs(1.0))),
            "has no use for",
        ),
        (g.rejects(B), "of its source, but has none"),
        (
            g.rejects(Spec::define("A", Effect::instant())),
            "already the name",
        ),
        (
            g.fails(|world, hero| world.add_set(hero, Stats::default())),
            "already has the set",
        ),
        (
            g.fails(|world, _| world.edit_effect(handle, EffectEdit::extend(secs(1.0)))),
            "is infinite",
        ),
    ] {
        assert_matches!(error, Error::Invalid { reason: text, .. } if text.contains(reason));
    }
}

#[test]
fn a_spawn_that_fails_takes_back_what_its_effects_did_to_others() {
    let mut g = game([Effect::timed(secs(1.0))
        .add(Stats::SPEED, Capture::source(Stats::POWER).live())
        .ends_with_source()]);
    let bond = g.by_orc(A);
    g.fails(|world, _| {
        world
            .spawn()
            .with(Stats::default())
            .effect(bond)
            .effect(D)
            .id()
    });
    g.set_orc(Stats::POWER, 1.0);
    g.run_secs(2);
    g.world.despawn(g.orc).unwrap();
    assert_eq!(g.log(), ["Stats.power 10 -> 1", "despawned"]);
}

#[test]
fn removing_by_an_undeclared_tag_names_it() {
    let mut g = game([Effect::infinite()]);
    let actor = g.me().id();
    let error = g.remove_effects(actor, Tag::new("Debuf")).unwrap_err();
    assert!(matches!(error, Error::Unregistered { name, .. } if name == "Debuf"));
}
