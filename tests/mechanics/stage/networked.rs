//! The script on a server, a predicting client and an observer.

use std::time::Duration;

use gas_core::Host;
use gas_net::sim::{Conditions, Harness, Side};
use gas_net::{Client, ClientConfig, Server, ServerConfig};

use super::{CURTAIN, Outcome, PLAYER, Record, Scene, TAIL, Who};

/// A round trip of 12 ticks, and no other trouble.
pub(super) fn steady() -> Conditions {
    Conditions::new().round_trip(Duration::from_millis(200))
}

/// The same, with packets that are late, lost, doubled and out of order.
pub(super) fn rough() -> Conditions {
    steady()
        .jitter(Duration::from_millis(30))
        .loss(0.2)
        .duplication(0.05)
        .reordering(0.05)
}

/// Gives the three machines' records, once they have converged.
pub(super) fn play<H: Host + Clone>(
    scene: &Scene<H>,
    last: u64,
    link: Conditions,
    seed: u64,
) -> Outcome<[Record<H>; 3]> {
    let server = Server::new(scene.world.clone(), ServerConfig::new());
    let mut net = Harness::with_host(server, scene.engine.clone(), link, seed);
    for _ in 0..2 {
        let client = Client::new(scene.world.schema().clone(), ClientConfig::new());
        net.join_with_host(client, scene.engine.clone());
    }

    let mut records =
        ["the server", "the player", "the observer"].map(|name| Record::new(name, last));
    while net.world(Side::Server).now() < CURTAIN + last + TAIL {
        net.step_with(|side, world, engine| {
            let (parts, record): (&[Who], _) = match side {
                Side::Server => (&[Who::Server], &mut records[0]),
                Side::Client(PLAYER) => (&[Who::Player], &mut records[1]),
                Side::Client(_) => (&[], &mut records[2]),
            };
            scene.perform(parts, world, engine, record);
        });
    }

    // Regeneration never rests, and a client cannot catch up with what is still changing.
    net.hold_server(true);
    net.settle()?;
    Ok(records)
}
