use crate::game::*;

fn delayed(server: ServerConfig, link: Conditions) -> Outcome<Match> {
    Match::new(server, ClientConfig::new().view_delay(ms(100)), link, 1)
}

/// A bot that starts to run now, and the tick at which it did.
fn runner(game: &mut Match) -> Outcome<(ActorId, f64)> {
    let bot = hero(game.net.world_mut(SERVER), None)?;
    game.net.run(90);
    game.on(SERVER).steer(bot, Stick(1.0))?;
    Ok((bot, game.net.world(SERVER).now() as f64))
}

#[test]
fn another_actor_is_seen_where_it_was_at_a_time_that_runs_smoothly() -> Outcome {
    let mut game = delayed(ServerConfig::new(), rough())?;
    let (bot, start) = runner(&mut game)?;
    let mut last = game.net.world(ANN).view_time();
    for _ in 0..300 {
        game.net.step();
        let world = game.net.world(ANN);
        let time = world.view_time();
        assert_near(
            world.actor(bot)?.as_seen::<Body>()?.0,
            0.1 * (time - start).max(0.0) as f32,
        );
        assert!((0.9..1.1).contains(&(time - last)), "{last} to {time}");
        // Half the round trip is 7.5 ticks, and the delay 6.
        assert!((12.0..16.0).contains(&(game.net.world(SERVER).now() as f64 - time)));
        last = time;
    }
    assert_ne!(last.fract(), 0.0);
    Ok(())
}

#[test]
fn montages_and_cues_come_when_the_view_reaches_them() -> Outcome {
    let mut game = delayed(ServerConfig::new(), lag(250))?;
    let (cat, start) = (game.cat, game.net.world(SERVER).now());
    game.on(SERVER).play_montage(cat, SWING)?;
    game.on(SERVER).fire_cue(cat, tag::CUE_BANG)?;
    game.on(SERVER).add_cue(cat, tag::CUE_GLOW)?;
    let mut seen = Vec::new();
    for _ in 0..60 {
        game.net.step();
        let (events, world) = (game.events(ANN), game.net.world(ANN));
        let since = world.view_time() as i64 - start as i64;
        let shows = events
            .iter()
            .filter(|event| matches!(event, Event::Cue { .. } | Event::Montage { .. }));
        seen.extend(shows.map(|event| {
            (
                since,
                matches!(
                    event,
                    Event::Montage {
                        signal: MontageSignal::Completed,
                        ..
                    }
                ),
            )
        }));
        if (0..30).contains(&since) {
            assert_eq!(
                world
                    .actor(cat)?
                    .montage(0)
                    .map(|pose| pose.position.ticks()),
                Some(since as u64)
            );
        }
    }
    // The one-shot, two phases of the lasting cue, and the start. The rest is the montage's end.
    assert_eq!(seen[..4], [(0, false); 4]);
    assert!(
        seen[4..].iter().all(|show| (29..=30).contains(&show.0))
            && seen.last().is_some_and(|show| show.1),
        "{seen:?}"
    );
    Ok(game.net.settle()?)
}

fn hits(mut game: Match) -> Outcome<f32> {
    let (ann, (bot, _)) = (game.ann, runner(&mut game)?);
    game.net.run(60);
    let mut shots = 0..81;
    game.play(120, |world| {
        if shots.next().is_some() {
            let drawn = world
                .actor(bot)
                .and_then(ActorRef::as_seen::<Body>)
                .unwrap()
                .0;
            world
                .activate_with::<Shoot>(ann, TargetData::from(bot).with_point([drawn, 0.0, 0.0]))
                .unwrap();
        }
    });
    Ok(1000.0 - game.net.world(SERVER).value(bot, Stats::HEALTH)?)
}

#[test]
fn the_server_sees_a_victim_just_as_the_shooter_did() -> Outcome {
    assert_eq!(hits(delayed(ServerConfig::new(), rough())?)?, 81.0);
    assert_eq!(hits(Match::over(lag(250))?)?, 81.0);
    Ok(())
}

#[test]
fn no_claim_rewinds_past_the_limit() -> Outcome {
    let limited = || ServerConfig::new().max_rewind(ms(300));
    assert_eq!(hits(delayed(limited(), lag(100))?)?, 81.0);
    assert_eq!(
        hits(Match::new(
            limited(),
            ClientConfig::new().view_delay(ms(400)),
            lag(100),
            1
        )?)?,
        0.0
    );
    Ok(())
}

#[test]
fn each_machine_makes_a_shared_spawn_once_and_observers_on_the_views_clock() -> Outcome {
    let mut game = delayed(ServerConfig::new(), lag(200))?;
    let (ann, fired) = (game.ann, game.net.world(ANN).now());
    game.on(ANN).activate::<Ultimate>(ann)?;
    for _ in 0..60 {
        game.net.step();
        assert_eq!(
            game.net.host(CAT).spawns.len(),
            usize::from(game.net.world(CAT).view_time() >= fired as f64)
        );
    }
    let spawns = |side: Side| {
        Vec::from_iter(
            game.net
                .host(side)
                .spawns
                .iter()
                .map(|spawn| (spawn.handle, spawn.tick)),
        )
    };
    assert_eq!(
        (spawns(SERVER).len(), spawns(ANN.into())),
        (2, spawns(SERVER))
    );
    assert_eq!(spawns(CAT.into()), spawns(SERVER)[1..]);
    Ok(())
}
