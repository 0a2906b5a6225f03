use gas_core::__private::core_net::describe_confirmed;
use gas_net::Spectate;

use crate::game::*;

/// What each kind of secret looks like in all that a client has been told of an actor.
const SECRETS: [&str; 7] = [
    "Stats.charge",
    "Plan",
    "Mark ",
    "Secret.Marked",
    "Secret.Glow",
    "Ultimate.cooldown",
    "Cooldown.Ultimate",
];

fn with_secrets(mut game: Match) -> Outcome<Match> {
    let ann = game.ann;
    let mut server = game.on(SERVER);
    server.set_base(ann, Stats::CHARGE, 77.0)?;
    server.insert_component(ann, Plan("flank left".into()))?;
    server.apply(MARK, ann)?;
    server.fire_cue(ann, tag::SECRET_PING)?;
    game.on(ANN).activate::<Ultimate>(ann)?;
    Ok(game)
}

fn known(game: &Match, player: PlayerId) -> Vec<&'static str> {
    let told = describe_confirmed(game.net.world(player), game.ann);
    SECRETS
        .into_iter()
        .filter(|secret| told.contains(secret))
        .collect()
}

#[test]
fn an_enemys_packets_hold_nothing_that_is_for_allies() -> Outcome {
    for mode in [ReplicationMode::Mixed, ReplicationMode::Full] {
        let mut game = Match::over(lag(100))?;
        let ann = game.ann;
        game.on(SERVER).set_replication(ann, mode)?;
        let mut game = with_secrets(game)?;
        // A client keeps all that it decodes, and gets one packet a step.
        for _ in 0..40 {
            game.net.step();
            assert_eq!(known(&game, CAT), [""; 0]);
        }
        game.net.check()?;
        assert_eq!(known(&game, BOB), SECRETS);
        assert!(
            game.log(BOB)
                .iter()
                .any(|line| line.contains("Secret.Ping"))
        );
        assert!(!game.log(CAT).iter().any(|line| line.contains("Secret")));

        let left = |side: Side| {
            let world = game.net.world(side);
            let cooldown = world
                .actor(ann)
                .ok()?
                .find_effects(Tag::new("Cooldown.Ultimate"))
                .next()?;
            Some(world.now() + cooldown.remaining()?.ticks())
        };
        assert!(left(SERVER).is_some() && left(BOB.into()) == left(SERVER));
    }
    Ok(())
}

#[test]
fn an_enemy_is_sent_the_same_bytes_whatever_the_secrets() -> Outcome {
    let packets = |secretive: bool| -> Outcome<_> {
        let mut game = Match::over(lag(100))?;
        let (ann, packets) = (
            game.ann,
            game.tap(|route| route == Route::ToClient(CAT), true),
        );
        if secretive {
            let mut server = game.on(SERVER);
            server.set_base(ann, Stats::CHARGE, 77.0)?;
            server.insert_component(ann, Plan("flank left".into()))?;
            server.apply(MARK, ann)?;
            server.fire_cue(ann, tag::SECRET_PING)?;
            server.send_event(
                ann,
                GameplayEvent::new(tag::EVENT_KILL).replicated_to(Audience::Allies),
            )?;
            game.net.run(10);
            game.on(SERVER).remove_effects(ann, MARK)?;
        }
        game.net.run(if secretive { 30 } else { 40 });
        Ok(packets.take())
    };
    assert_eq!(packets(true)?, packets(false)?);
    Ok(())
}

#[test]
fn changing_team_gives_and_takes_with_events() -> Outcome {
    let mut game = with_secrets(Match::over(rough())?)?;
    let ann = game.ann;
    game.net.settle()?;
    [BOB, CAT]
        .into_iter()
        .for_each(|player| drop(game.events(player)));
    game.on(SERVER).set_team(ANN, BLUE)?;
    game.net.settle()?;
    assert_eq!(
        (known(&game, BOB), known(&game, CAT)),
        (vec![], SECRETS.to_vec())
    );
    for (player, gains) in [(BOB, false), (CAT, true)] {
        let events = game.events(player);
        let has = |wanted: &dyn Fn(&Event) -> bool| {
            events
                .iter()
                .any(|event| event.actor() == Some(ann) && wanted(event))
        };
        assert!(has(&|event| matches!(
            event,
            Event::TeamChanged {
                team: Some(BLUE),
                ..
            }
        )));
        assert!(has(
            &|event| matches!(event, Event::AttributeChanged { new, .. } if (*new == 77.0) == gains)
        ));
        assert!(has(&|event| matches!(
            event,
            Event::ComponentChanged {
                component: "Plan",
                ..
            }
        )));
        assert_eq!(has(&|event| matches!(event, Event::TagAdded { .. })), gains);
        assert_eq!(
            has(&|event| matches!(event, Event::EffectRemoved { .. })),
            !gains
        );
        assert_eq!(
            has(&|event| matches!(
                event,
                Event::Cue {
                    phase: CuePhase::Removed,
                    ..
                }
            )),
            !gains
        );
    }

    // The viewer can as well be the one who changes.
    game.on(SERVER).set_team(BOB, BLUE)?;
    game.on(SERVER).set_team(CAT, None)?;
    game.net.settle()?;
    assert_eq!(
        (known(&game, BOB), known(&game, CAT)),
        (SECRETS.to_vec(), vec![])
    );
    Ok(())
}

#[test]
fn teams_are_saved_and_a_bot_or_a_pet_can_have_one() -> Outcome {
    let mut game = Match::over(lag(0))?;
    let (ann, world) = (game.ann, game.net.world_mut(SERVER));
    let bot = world.spawn().with(Stats::default()).team(BLUE).id()?;
    let pet = world.spawn().with(Stats::default()).pet_of(ann).id()?;
    let saved = World::load(world.schema().clone(), &world.save()?)?;
    assert_eq!(
        [ann, bot, pet].map(|actor| saved.actor(actor).ok()?.team()),
        [RED, BLUE, RED].map(Some)
    );
    assert_eq!(saved.team(CAT), Some(BLUE));
    game.net.settle()?;
    let reads = |player, actor| game.net.world(player).value(actor, Stats::CHARGE).is_ok();
    assert_eq!(
        [reads(CAT, bot), reads(BOB, bot), reads(BOB, pet)],
        [true, false, true]
    );
    Ok(())
}

#[test]
fn a_spectator_has_one_players_view_or_everyones() -> Outcome {
    let mut game = with_secrets(Match::over(lag(100))?)?;
    let (ann, cat, dan) = (game.ann, game.cat, game.net.join());
    game.net.server_mut().set_relevant(BOB, cat, false)?;
    let views = [
        (Some(Spectate::Player(CAT)), [false, false, true]),
        (Some(Spectate::Player(BOB)), [true, false, false]),
        (Some(Spectate::Player(ANN)), [true, true, true]),
        (Some(Spectate::Everyone), [true, true, true]),
        (None, [false, false, true]),
    ];
    for (view, expected) in views {
        game.net.server_mut().spectate(dan, view);
        game.net.settle()?;
        game.on(SERVER)
            .send_event(ann, GameplayEvent::new(tag::EVENT_KILL).replicated())?;
        game.net.settle()?;
        let world = game.net.world(dan);
        let as_owner =
            world.value(ann, Stats::SPEED).is_ok() && world.actor(ann)?.grants().count() > 0;
        assert_eq!(
            [known(&game, dan) == SECRETS, as_owner, world.contains(cat)],
            expected,
            "{view:?}"
        );
        assert_eq!(
            game.events(dan)
                .iter()
                .any(|event| matches!(event, Event::Gameplay { .. })),
            expected[1]
        );
        assert!(
            game.on(dan).activate::<Dash>(ann).is_err()
                && game.on(dan).steer(ann, Stick(1.0)).is_err()
        );
    }
    Ok(())
}

#[test]
fn an_event_reaches_its_audience_once_and_in_order_through_loss() -> Outcome {
    let mut game = Match::over(rough())?;
    let (ann, cat) = (game.ann, game.cat);
    game.net.server_mut().set_relevant(BOB, cat, false)?;
    let event = |number: u16| {
        GameplayEvent::new(tag::EVENT_KILL)
            .with_instigator(ann)
            .with_magnitude(number.into())
    };
    for number in 0..400 {
        game.on(SERVER)
            .send_event(cat, event(number).replicated_to_instigator())?;
        game.net.step();
    }
    game.on(SERVER).send_event(
        cat,
        event(400)
            .replicated_to(Audience::All)
            .replicated_to_instigator(),
    )?;
    game.on(SERVER)
        .send_event(ann, event(401).replicated_to(Audience::Allies))?;
    game.net.settle()?;
    for (player, expected) in [(ANN, 0..402u16), (BOB, 400..402), (CAT, 400..401)] {
        let heard = game
            .events(player)
            .into_iter()
            .filter_map(|event| match event {
                Event::Gameplay { event, .. } => Some(event.magnitude()),
                _ => None,
            });
        assert_eq!(
            Vec::from_iter(heard),
            Vec::from_iter(expected.map(f32::from))
        );
    }
    Ok(())
}

#[test]
fn a_change_is_encoded_once_for_each_audience() -> Outcome {
    let mut game = Match::over(lag(0))?;
    for team in [RED, BLUE].repeat(8) {
        let player = game.net.join();
        game.on(SERVER).set_team(player, team)?;
    }
    game.net.run(30);
    let (ann, before) = (game.ann, game.net.server().stats());
    game.on(SERVER).apply(WOUND, ann)?;
    game.net.step();
    let after = game.net.server().stats();
    assert_eq!(
        (
            after.updates_sent - before.updates_sent,
            after.updates_encoded - before.updates_encoded
        ),
        (19, 3)
    );
    Ok(())
}

#[test]
fn an_audience_that_cannot_work_fails_the_schema() {
    let cases = [
        (tag::CUE, Audience::Others, "leaves out the owner"),
        (tag::SECRET, Audience::Owner, "twice"),
        (Tag::new("Odd"), Audience::All, "not declared"),
    ];
    for (tag, audience, expected) in cases {
        assert!(
            rules()
                .tag_audience(tag, audience)
                .build()
                .is_err_and(|error| error.to_string().contains(expected))
        );
    }
}

#[test]
fn a_secret_tag_is_not_in_the_effects_that_its_holder_applies() -> Outcome {
    let packets = |marked: bool| -> Outcome<_> {
        let mut game = Match::over(lag(100))?;
        let (ann, bob, packets) = (
            game.ann,
            hero(game.net.world_mut(SERVER), None)?,
            game.tap(|route| route == Route::ToClient(CAT), true),
        );
        let mut server = game.on(SERVER);
        server.set_replication(bob, ReplicationMode::Full)?;
        server.add_tag(if marked { ann } else { bob }, tag::SECRET_MARKED)?;
        server.apply(Spec::new(HEX).with_source(ann), bob)?;
        server.apply(Spec::new(HASTE).with_tag(tag::SECRET), bob)?;
        game.net.run(10);
        let shown: Vec<_> = game
            .net
            .world(CAT)
            .actor(bob)?
            .effects()
            .map(|effect| **effect.id())
            .collect();
        assert_eq!(shown, [HEX]);
        Ok(packets.take())
    };
    assert_eq!(packets(true)?, packets(false)?);
    Ok(())
}

#[test]
fn a_rejection_does_not_name_a_targets_secret_tag() -> Outcome {
    let mut game = Match::over(lag(100))?;
    let (ann, cat) = (game.ann, game.cat);
    game.on(SERVER).add_tag(ann, tag::SECRET_PING)?;
    game.on(CAT).activate_with::<Shoot>(cat, ann)?;
    game.net.settle()?;
    let log = game.log(CAT).join("\n");
    assert!(log.contains("rejected") && !log.contains("Secret"), "{log}");
    Ok(())
}

#[test]
fn a_cue_that_comes_into_sight_is_not_seen_to_start() -> Outcome {
    let delayed = Match::new(
        ServerConfig::new(),
        ClientConfig::new().view_delay(ms(100)),
        lag(100),
        1,
    )?;
    let mut game = with_secrets(delayed)?;
    game.net.run(60);
    game.on(SERVER).set_team(CAT, RED)?;
    game.net.run(60);
    let phases = game
        .events(CAT)
        .into_iter()
        .filter_map(|event| match event {
            Event::Cue { phase, .. } => Some(phase),
            _ => None,
        });
    assert_eq!(Vec::from_iter(phases), [CuePhase::WhileActive]);
    Ok(())
}
