use gas_net::{Delivery, DisconnectReason, MessageError, Status, limits};

use crate::game::*;

fn small(link: Conditions) -> Outcome<Match> {
    Match::new(
        ServerConfig::new().packet_bytes(900),
        ClientConfig::new(),
        link,
        1,
    )
}

fn read_all(game: &mut Match) -> [Vec<Vec<u8>>; 2] {
    let up = std::iter::from_fn(|| game.net.server_mut().next_message())
        .map(|message| {
            assert_eq!(message.player, ANN);
            message.bytes
        })
        .collect();
    [
        up,
        std::iter::from_fn(|| game.net.client_mut(ANN).next_message())
            .map(|message| message.bytes)
            .collect(),
    ]
}

fn send_both(
    game: &mut Match,
    delivery: Delivery,
    message: &[u8],
) -> [Result<(), MessageError>; 2] {
    [
        game.net.client_mut(ANN).send_message(delivery, message),
        game.net.server_mut().send_message(ANN, delivery, message),
    ]
}

#[test]
fn reliable_messages_arrive_once_and_in_order_in_small_packets() -> Outcome {
    let mut game = small(rough().reordering(0.1))?;
    let packets = game.tap(|_| true, true);
    let sent: Vec<_> = (0..60u8)
        .map(|number| vec![number; [0, 5, 700, 3000][usize::from(number % 4)]])
        .chain([vec![1; limits::CLIENT_MESSAGE_BYTES]])
        .collect();
    for message in &sent {
        assert_eq!(
            send_both(&mut game, Delivery::Reliable, message),
            [Ok(()); 2]
        );
        game.net.step();
    }
    game.net.settle()?;
    assert!(read_all(&mut game) == [sent.clone(), sent]);
    assert!(packets.take().iter().all(|packet| packet.len() <= 900));
    Ok(())
}

#[test]
fn unreliable_messages_may_be_lost_but_are_never_doubled() -> Outcome {
    let mut game = small(rough().duplication(0.5))?;
    let packets = game.tap(|_| true, true);
    for number in 0..200 {
        assert_eq!(
            send_both(&mut game, Delivery::Unreliable, &[number; 800]),
            [Ok(()); 2]
        );
        game.net.step();
    }
    game.net.run(30);
    for mut heard in read_all(&mut game) {
        heard.sort();
        assert!(
            (160..200).contains(&heard.len()) && heard.is_sorted_by(|a, b| a < b),
            "{}",
            heard.len()
        );
    }
    assert!(packets.take().iter().all(|packet| packet.len() <= 900));
    Ok(())
}

#[test]
fn a_message_that_cannot_go_is_an_error() -> Outcome {
    let mut game = small(lag(0))?;
    assert!(
        send_both(&mut game, Delivery::Unreliable, &[0; 801])
            .iter()
            .all(|sent| matches!(sent, Err(MessageError::TooLong { limit: 800, .. })))
    );
    assert!(
        game.net
            .client_mut(ANN)
            .send_message(
                Delivery::Reliable,
                &vec![0; limits::CLIENT_MESSAGE_BYTES + 1]
            )
            .is_err()
    );
    game.net.server_mut().kick(ANN);
    game.net.run(5);
    assert_eq!(
        send_both(&mut game, Delivery::Reliable, b"hello"),
        [Err(MessageError::NotConnected); 2]
    );
    Ok(())
}

#[test]
fn messages_that_the_server_leaves_unread_wait_at_the_client() -> Outcome {
    let mut game = Match::over(lag(0))?;
    (0..24).try_for_each(|number| {
        game.net
            .client_mut(ANN)
            .send_message(Delivery::Reliable, &vec![number; 64 << 10])
    })?;
    game.net.run(700);
    let first = read_all(&mut game)[0].len();
    game.net.settle()?;
    assert_eq!((first, read_all(&mut game)[0].len()), (16, 8));
    Ok(())
}

#[test]
fn handshakes_state_commands_and_refusals_all_fit_900_bytes() -> Outcome {
    let mut game = small(lag(100))?;
    let (ann, packets) = (game.ann, game.tap(|_| true, true));
    let crowd = |count: u8| {
        (0..count).fold(TargetData::new(), |target, x| {
            target.with_point([0.1 + f32::from(x); 3])
        })
    };
    assert!(
        game.on(ANN)
            .activate_with::<Shoot>(ann, crowd(60))
            .is_err_and(|error| error.to_string().contains("the limit is 700"))
    );
    game.on(ANN).steer(ann, Stick(0.0))?;
    game.on(SERVER).apply(SILENCE, ann)?;
    for _ in 0..40 {
        game.on(ANN).activate_with::<Shoot>(ann, crowd(48))?;
        let dash = game.on(ANN).activate::<Dash>(ann)?;
        game.on(ANN).cancel(dash)?;
        hero(game.net.world_mut(SERVER), Some(ANN))?;
    }
    game.on(SERVER)
        .insert_component(ann, Plan("x".repeat(5000)))?;
    game.net.settle()?;

    let other = (0..40)
        .fold(rules(), |rules, number| {
            rules.tag(&format!("{}{number}", "Long".repeat(40)))
        })
        .build()?;
    game.on(SERVER).reload(other)?;
    game.net.run(30);
    game.net.client_mut(BOB).reconnect();
    game.net.run(120);
    for player in [ANN, BOB] {
        assert!(
            matches!(game.net.client(player).status(), Status::Disconnected(DisconnectReason::SchemaMismatch { differences, .. }) if !differences.is_empty())
        );
    }
    assert!(packets.take().iter().all(|packet| packet.len() <= 900));
    Ok(())
}
