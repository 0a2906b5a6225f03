use gas_net::{Delivery, ServerEvent, Status};

use crate::game::*;

fn live(link: Conditions) -> Outcome<Match> {
    Match::new(
        ServerConfig::new().live_tuning(),
        ClientConfig::new(),
        link,
        1,
    )
}

fn tuned() -> SchemaBuilder {
    rules_of::<Body>(12.0).tune(Channel::ID, |def| def.configure(&Channel { amount: 9.0 }))
}

fn was_cancelled(events: &[Event]) -> bool {
    events.iter().any(|event| {
        matches!(
            event,
            Event::AbilityEnded {
                cancelled: true,
                ..
            }
        )
    })
}

#[test]
fn a_client_with_the_same_data_goes_on_predicting() -> Outcome {
    let mut game = live(lag(200))?;
    let (ann, schema) = (game.ann, tuned().build()?);
    game.on(ANN).activate::<Channel>(ann)?;
    game.on(ANN).steer(ann, Stick(1.0))?;
    game.net.run(30);
    for side in [SERVER, ANN.into(), BOB.into(), CAT.into()] {
        game.on(side).reload(schema.clone())?;
    }
    game.on(ANN).activate::<Sprint>(ann)?;
    assert_eq!(game.net.world(ANN).value(ann, Stats::SPEED)?, 18.0);
    for _ in 0..90 {
        game.net.step();
        assert!(
            *game.net.client(ANN).status() == Status::Connected
                && !game.net.client(ANN).is_paused()
        );
    }
    assert_eq!(game.net.world(ANN).value(ann, Stats::CHARGE)?, 9.0);
    game.on(ANN).steer(ann, Stick(0.0))?;
    game.net.run(30);
    game.net.settle()?;
    assert_near(game.x(SERVER), 12.0 + 4.0);
    let events = [game.events(SERVER), game.events(ANN)].concat();
    assert!(
        !was_cancelled(&events)
            && !events
                .iter()
                .any(|event| matches!(event, Event::Despawned { .. }))
    );
    assert_eq!(game.corrections(), 0);
    Ok(())
}

#[test]
fn a_client_that_lacks_the_data_waits_until_it_is_handed_it() -> Outcome {
    let with_new_names = tuned().tag("Added").effect("Added", Effect::instant());
    for schema in [tuned().build()?, with_new_names.build()?] {
        let mut game = live(rough())?;
        let ann = game.ann;
        game.on(ANN).activate::<Channel>(ann)?;
        game.net.run(30);
        game.on(SERVER).reload(schema.clone())?;
        game.on(SERVER).apply(WOUND, ann)?;
        game.on(SERVER)
            .send_event(ann, GameplayEvent::new(tag::EVENT_KILL).replicated())?;
        // For longer than the timeout.
        game.net.run(700);
        assert_eq!(*game.net.client(ANN).status(), Status::Outdated);
        assert_eq!(
            game.on(ANN).activate::<Dash>(ann).map(drop),
            Err(Refusal::Paused.into())
        );
        assert_eq!(game.net.world(ANN).value(ann, Stats::HEALTH)?, 1000.0);

        while let Some(event) = game.net.server_mut().next_event() {
            let ServerEvent::Outdated { player, .. } = event else {
                panic!("{event:?}")
            };
            game.net
                .server_mut()
                .send_message(player, Delivery::Reliable, &[7; 20_000])?;
        }
        game.net.run(240);
        for player in [ANN, BOB, CAT] {
            assert_eq!(
                game.net
                    .client_mut(player)
                    .next_message()
                    .map(|message| message.bytes),
                Some(vec![7; 20_000])
            );
            game.on(player).reload(schema.clone())?;
        }
        game.net.settle()?;
        assert_eq!(
            [Stats::HEALTH, Stats::CHARGE]
                .map(|attribute| game.net.world(ANN).value(ann, attribute)),
            [Ok(999.0), Ok(9.0)]
        );
        assert!(!was_cancelled(&game.events(SERVER)));
        assert_eq!(
            game.events(ANN)
                .iter()
                .filter(|event| matches!(event, Event::Gameplay { .. }))
                .count(),
            1
        );
        game.on(ANN).activate::<Dash>(ann)?;
        game.net.run(60);
        assert_near(game.x(SERVER), 2.5);
    }
    Ok(())
}

#[test]
fn a_client_that_reloads_alone_waits_until_it_goes_back() -> Outcome {
    let mut game = live(lag(100))?;
    game.on(ANN).reload(tuned().tag("Added").build()?)?;
    game.net.run(90);
    assert_eq!(*game.net.client(ANN).status(), Status::Outdated);
    game.on(ANN).reload(rules().build()?)?;
    Ok(game.net.settle()?)
}

#[test]
fn without_the_option_a_reload_disconnects() -> Outcome {
    let mut game = Match::over(lag(100))?;
    game.on(SERVER).reload(tuned().build()?)?;
    game.net.run(20);
    assert!(matches!(
        game.net.client(ANN).status(),
        Status::Disconnected(_)
    ));
    Ok(())
}

#[test]
fn the_server_hears_of_an_outdated_client_at_each_reload() -> Outcome {
    let mut game = live(lag(100))?;
    for haste in [7.0, 8.0] {
        game.on(SERVER).reload(rules_of::<Body>(haste).build()?)?;
        game.net.run(10);
        assert_eq!(
            std::iter::from_fn(|| game.net.server_mut().next_event()).count(),
            3
        );
    }
    Ok(())
}

#[test]
fn a_key_that_is_held_through_a_change_of_names_is_released() -> Outcome {
    let (mut game, schema) = (live(lag(200))?, tuned().tag("Added").build()?);
    let ann = game.ann;
    game.on(SERVER).reload(schema.clone())?;
    game.on(ANN).press(ann, 1)?;
    game.net.run(30);
    assert!(game.net.world(SERVER).actor(ann)?.is_held(1));
    for player in [ANN, BOB, CAT] {
        game.on(player).reload(schema.clone())?;
    }
    game.net.settle()?;
    assert!(!game.net.world(SERVER).actor(ann)?.is_held(1));
    Ok(())
}
