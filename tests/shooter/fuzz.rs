//! Mutated packets with input, messages, view times, teams and reloads in them.

use gas_net::{Delivery, Spectate, Status};

use crate::damage::{mutate, rounds};
use crate::dice::Dice;
use crate::game::*;

fn stir(game: &mut Match, dice: &mut Dice, schemas: &[Schema]) {
    let (ann, cat) = (game.ann, game.cat);
    let (delivery, message) = (
        [Delivery::Reliable, Delivery::Unreliable][dice.below(2)],
        vec![1; dice.below(60)],
    );
    _ = game.on(ANN).steer(ann, Stick(dice.below(3) as f32 - 1.0));
    _ = game.on(CAT).steer(cat, Stick(dice.below(3) as f32 - 1.0));
    match dice.below(12) {
        0 => drop(game.on(ANN).activate_with::<Shoot>(ann, cat)),
        1 => drop(game.on(SERVER).activate::<Ultimate>(cat)),
        2 => drop(game.on(SERVER).play_montage(cat, SWING)),
        3 => drop(game.on(SERVER).apply(MARK, cat)),
        4 => drop(game.on(SERVER).set_team(CAT, [RED, BLUE][dice.below(2)])),
        5 => game.net.server_mut().spectate(
            ANN,
            [None, Some(Spectate::Player(CAT)), Some(Spectate::Everyone)][dice.below(3)],
        ),
        6 => drop(game.on(SERVER).send_event(
            cat,
            GameplayEvent::new(tag::EVENT_KILL).replicated_to(Audience::All),
        )),
        7 | 8 => _ = game.net.client_mut(ANN).send_message(delivery, &message),
        9 | 10 => _ = game.net.server_mut().send_message(ANN, delivery, &message),
        _ if dice.below(4) == 0 => reload(game, &schemas[dice.below(schemas.len())]),
        _ => drop(game.on(CAT).activate::<Dash>(cat)),
    }
    if matches!(game.net.client(ANN).status(), Status::Disconnected(_)) || dice.below(150) == 0 {
        game.net.client_mut(ANN).reconnect();
    }
    game.net.step();
}

fn reload(game: &mut Match, schema: &Schema) {
    for side in [SERVER, ANN.into(), BOB.into(), CAT.into()] {
        game.on(side).reload(schema.clone()).unwrap();
    }
}

#[test]
fn damage_either_way_gains_no_speed_and_breaks_nothing_past_reconnecting() -> Outcome {
    let schemas = [
        rules().build()?,
        rules_of::<Body>(7.0).build()?,
        rules()
            .tag("Added")
            .effect("Added", Effect::instant())
            .build()?,
    ];
    for seed in 0..rounds(8) {
        let mut game = Match::new(
            ServerConfig::new().live_tuning(),
            ClientConfig::new().view_delay(ms(100)),
            lag(100),
            seed,
        )?;
        let damaged = [Route::ToServer(ANN), Route::ToClient(ANN)][seed as usize % 2];
        let (mut dice, packets) = (Dice(seed), game.tap(move |route| route == damaged, true));
        for _ in 0..400 {
            let before = game.x(SERVER);
            stir(&mut game, &mut dice, &schemas);
            assert!((game.x(SERVER) - before).abs() < 0.1001, "seed {seed}");
            for packet in packets.take().iter().flat_map(|packet| [packet; 3]) {
                let (now, packet) = (
                    game.net.now(),
                    mutate(packet, [0, 2, 7, 16][dice.below(4)], &mut dice),
                );
                _ = match damaged {
                    Route::ToServer(_) => game.net.server_mut().receive(now, ANN, &packet),
                    Route::ToClient(_) => game.net.client_mut(ANN).receive(now, &packet),
                };
            }
            game.net
                .world(ANN)
                .actors()
                .for_each(|actor| drop((actor.to_string(), actor.as_seen::<Body>())));
        }
        let cat = game.cat;
        _ = game.on(CAT).steer(cat, Stick(0.0));
        game.net.client_mut(ANN).reconnect();
        game.net.run(120);
        game.net
            .settle()
            .map_err(|error| format!("seed {seed}: {error}"))?;
    }
    Ok(())
}
