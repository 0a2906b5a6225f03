use crate::game::*;

fn jumps(game: &mut Match) -> Vec<f32> {
    let jump = |event| match event {
        Event::MovementCorrected { by, .. } => Some(by[0]),
        _ => None,
    };
    game.events(ANN).into_iter().filter_map(jump).collect()
}

#[test]
fn alone_an_input_holds_through_saves_and_exports() -> Outcome {
    let (mut world, engine) = (World::new(rules().build()?), &mut Engine::default());
    let bot = hero(&mut world, None)?;
    world.steer(bot, Stick(7.0))?;
    world.with(engine).activate::<Dash>(bot)?;
    (0..5).for_each(|_| world.with(engine).tick());
    let mut away = World::new(world.schema().clone());
    let copy = away.import(&world.export(bot)?).id()?;
    let saved = World::load(world.schema().clone(), &world.save()?)?;
    for (mut world, bot) in [(world, bot), (saved, bot), (away, copy)] {
        (0..55).for_each(|_| world.with(engine).tick());
        assert_near(world.component::<Body>(bot)?.0, 6.0 + 2.5);
        (0..1000).for_each(|_| world.with(engine).tick());
        assert_eq!(world.component::<Body>(bot)?.0, WALL);
    }
    Ok(())
}

#[test]
fn a_trial_ticks_on_where_it_cannot_work_a_movement_out() -> Outcome {
    let mut game = Match::over(lag(0))?;
    let (ann, cat) = (game.ann, game.cat);
    game.play(20, |world| world.steer(ann, Stick(1.0)).unwrap());
    // Every step asks the engine for the wall, and Ann's client is not sent Cat's speed.
    for side in [SERVER, ANN.into()] {
        let before = game.x(side);
        let after = game.net.world_mut(side).what_if([ann, cat]).run(|world| {
            (0..10).for_each(|_| world.tick());
            Ok(world.component::<Body>(ann)?.0)
        });
        assert_eq!(after, Ok(before), "{side:?}");
    }
    Ok(())
}

#[test]
fn a_step_that_fails_says_why_and_moves_nothing() -> Outcome {
    let mut world = World::new(rules_of::<Walker<false>>(6.0).build()?);
    let bot = world
        .spawn()
        .with(Stats::default())
        .component(Walker::<false>(1.0))
        .id()?;
    world.steer(bot, Stick(f32::NEG_INFINITY))?;
    world.tick();
    world.with(&mut Engine::default()).tick();
    let failures = world.drain_events().filter_map(|event| match event {
        Event::Failed { error, .. } => Some(Error::clone(&error)),
        _ => None,
    });
    assert!(matches!(
        failures.collect::<Vec<_>>()[..],
        [Error::Unanswered { .. }, Error::NotFinite { .. }]
    ));
    assert_eq!(world.component::<Walker<false>>(bot)?.0, 1.0);
    assert!(world.steer(bot, Plan(String::new())).is_err_and(|error| {
        error
            .to_string()
            .contains("no movement whose input is `Plan`")
    }));
    Ok(())
}

#[test]
fn running_sprinting_and_dashing_are_predicted_exactly() -> Outcome {
    for link in [lag(0), lag(200), rough()] {
        let mut game = Match::over(link)?;
        let (ann, mut tick) = (game.ann, 0);
        // Forwards for 300 ticks, with two sprints and two dashes, and back for 100.
        game.play(450, |world| {
            world
                .steer(ann, Stick([1.0, 1.0, 1.0, -1.0, 0.0][tick / 100]))
                .unwrap();
            match tick {
                50 | 150 => drop(world.activate::<Sprint>(ann).unwrap()),
                55 | 220 => drop(world.activate::<Dash>(ann).unwrap()),
                _ => {}
            }
            tick += 1;
            if tick == 2 {
                assert_near(world.component::<Body>(ann).unwrap().0, 0.1);
            }
        });
        game.net.settle()?;
        [SERVER, ANN.into(), CAT.into()]
            .into_iter()
            .for_each(|side| assert_near(game.x(side), 30.0 + 4.0 + 5.0 - 10.0));
        assert_eq!((jumps(&mut game), game.corrections()), (vec![], 0));
    }
    Ok(())
}

#[test]
fn an_unseen_root_is_one_correction_of_the_steps_taken_in_it() -> Outcome {
    let mut game = Match::over(lag(200))?;
    let ann = game.ann;
    game.on(ANN).steer(ann, Stick(1.0))?;
    game.net.run(30);
    game.on(SERVER).apply(ROOT, ann)?;
    let (rooted, mut heard) = (game.net.world(SERVER).now(), None);
    game.play(120, |world| {
        heard = heard.or(world
            .has_tag(ann, tag::STATE_ROOTED)
            .unwrap()
            .then(|| world.now() - 1))
    });
    let [jump] = jumps(&mut game)[..] else {
        panic!("not one jump")
    };
    assert_near(
        jump,
        -0.1 * (heard.ok_or("it never heard")? - rooted) as f32,
    );
    assert_eq!(game.corrections(), 1);
    Ok(())
}

#[test]
fn a_rejected_dash_is_rolled_back() -> Outcome {
    let mut game = Match::over(lag(200))?;
    let ann = game.ann;
    game.on(SERVER).apply(SILENCE, ann)?;
    game.on(ANN).activate::<Dash>(ann)?;
    game.net.run(10);
    assert_near(game.x(ANN), 2.5);
    game.net.settle()?;
    assert_eq!(
        (game.x(ANN), game.x(SERVER), game.corrections()),
        (0.0, 0.0, 1)
    );
    assert_near(jumps(&mut game).iter().sum(), -2.5);
    Ok(())
}

#[test]
fn an_unseen_knockback_is_caught_up_with_once() -> Outcome {
    let mut game = Match::over(lag(200))?;
    let ann = game.ann;
    game.on(SERVER).send_event(ann, tag::EVENT_SHOVE)?;
    game.net.run(60);
    game.net.settle()?;
    assert_near(game.x(ANN), -5.0);
    assert_eq!(jumps(&mut game).len(), 1);
    Ok(())
}

#[test]
fn a_missing_input_is_the_last_one_for_a_quarter_of_a_second() -> Outcome {
    let mut game = Match::over(lag(100))?;
    let ann = game.ann;
    game.on(ANN).steer(ann, Stick(1.0))?;
    game.net.run(30);
    // The newest input to get through is that of the tick which the client has just run.
    let known = game.x(ANN);
    game.net.filter(|route, _| route != Route::ToServer(ANN));
    game.net.run(50);
    assert_near(game.x(SERVER), known + 15.0 * 0.1);
    Ok(())
}

#[test]
fn input_does_not_wait_for_a_command() -> Outcome {
    let mut game = Match::over(lag(100))?;
    let ann = game.ann;
    game.net.filter(|_, packet| packet.len() < 300);
    let far = (0..60u8).fold(TargetData::new(), |target, x| {
        target.with_point([0.1 + f32::from(x); 3])
    });
    game.on(ANN).activate_with::<Shoot>(ann, far)?;
    game.net.run(10);
    game.on(ANN).steer(ann, Stick(1.0))?;
    game.net.run(20);
    assert_eq!(game.net.server().stats().commands, 0);
    assert!(game.x(SERVER) > 1.0);
    Ok(())
}

#[test]
fn a_fast_clock_and_a_long_stick_gain_no_speed() -> Outcome {
    let mut world = World::new(rules().build()?);
    let (ann, other) = (hero(&mut world, Some(ANN))?, hero(&mut world, Some(BOB))?);
    let (mut server, engine) = (
        Server::new(world, ServerConfig::new()),
        &mut Engine::default(),
    );
    let mut cheat = Client::new(rules_of::<Walker<false>>(6.0).build()?, ClientConfig::new());
    for frame in 0..300 {
        let (now, before) = (
            Duration::from_secs(frame) / 60,
            server.world().component::<Body>(ann)?.0,
        );
        while cheat.tick_with_host(now * 3, engine) {
            _ = cheat.world_mut().steer(ann, Stick(50.0 + frame as f32));
            assert!(cheat.world_mut().steer(other, Stick(1.0)).is_err());
            cheat.send(now * 3, |packet| server.receive(now, ANN, packet).unwrap());
        }
        cheat.send(now * 3, |packet| server.receive(now, ANN, packet).unwrap());
        server.tick_with_host(engine);
        server.send(now, |_, packet| cheat.receive(now * 3, packet).unwrap());
        assert!(server.world().component::<Body>(ann)?.0 - before < 0.1001);
    }
    assert!(server.world().component::<Body>(ann)?.0 > 20.0);
    Ok(())
}

#[test]
fn an_actor_that_changes_hands_stops() -> Outcome {
    let mut game = Match::over(lag(100))?;
    let ann = game.ann;
    game.on(ANN).steer(ann, Stick(1.0))?;
    game.net.run(30);
    game.on(SERVER).set_owner(ann, Some(BOB))?;
    let stopped = game.x(SERVER);
    game.net.run(30);
    game.net.settle()?;
    assert_eq!([game.x(SERVER), game.x(ANN), game.x(BOB)], [stopped; 3]);
    Ok(())
}

#[test]
fn a_client_that_is_not_heard_stands_where_the_server_has_it() -> Outcome {
    let mut game = Match::over(lag(100))?;
    let ann = game.ann;
    game.net.filter(|route, _| route != Route::ToServer(ANN));
    game.on(ANN).steer(ann, Stick(1.0))?;
    game.net.run(60);
    game.on(SERVER).apply(WOUND, ann)?;
    game.net.run(30);
    game.on(SERVER).apply(WOUND, ann)?;
    game.net.run(30);
    assert!(game.net.client(ANN).is_paused());
    assert_eq!([game.x(ANN), game.x(SERVER)], [0.0; 2]);
    Ok(())
}
