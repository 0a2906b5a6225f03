//! Sending and receiving. Packets are handed straight across, since a simulated link allocates.

use std::time::Duration;

use gas_core::prelude::*;
use gas_net::{Client, ClientConfig, Server, ServerConfig};

use crate::allocations_when_warm;
use crate::game::*;

/// The allocations of the server and of its two clients, while `change` happens to each actor on
/// every tick.
fn replicate(change: impl Fn(&mut World, ActorId)) -> (u64, u64) {
    let mut world = new_world();
    let actors = [(); 4].map(|()| spawn(&mut world));
    world.set_owner(actors[0], Some(PlayerId::new(0))).unwrap();
    let mut clients = [(); 2].map(|()| Client::new(world.schema().clone(), ClientConfig::new()));
    let mut server = Server::new(world, ServerConfig::new());
    let mut now = Duration::ZERO;
    let mut by_clients = Vec::with_capacity(900);
    let total = allocations_when_warm(|| {
        now += Duration::from_secs(1) / 60;
        server.tick();
        actors
            .iter()
            .for_each(|&actor| change(server.world_mut(), actor));
        server.world_mut().drain_events().for_each(drop);
        let mut count = 0;
        let mut as_client =
            |work: &mut dyn FnMut()| count += allocation_counter::measure(work).count_total;
        server.send(now, |player, packet| {
            as_client(&mut || clients[player.get() as usize].receive(now, packet).unwrap());
        });
        for (player, client) in (0..).map(PlayerId::new).zip(&mut clients) {
            as_client(&mut || {
                while client.tick(now) {}
                client.world_mut().drain_events().for_each(drop);
            });
            client.send(now, |packet| server.receive(now, player, packet).unwrap());
        }
        by_clients.push(count);
    });
    let health = |world: &World| world.value(actors[3], Body::HEALTH).unwrap();
    assert!(health(server.world()) < FULL);
    assert_eq!(health(clients[1].world()), health(server.world()));
    let by_clients: u64 = by_clients[600..].iter().sum();
    (total - by_clients, by_clients)
}

#[test]
fn replicating_attribute_changes() {
    let hit = |world: &mut World, actor| drop(world.apply(HIT, actor).unwrap());
    assert_eq!(replicate(hit), (0, 0));
}

#[test]
fn replicating_effects_that_come_and_go() {
    let burn = |world: &mut World, actor| {
        if world.now().is_multiple_of(5) {
            world.apply(BURN, actor).unwrap();
        }
    };
    assert_eq!(replicate(burn), (0, 0));
}
