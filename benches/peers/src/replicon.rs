//! bevy_replicon. It sends whole components, so each attribute is a component of its own.

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_replicon::bytes::Bytes;
use bevy_replicon::prelude::*;
use bevy_replicon::shared::backend::channels::ServerChannel;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use harness::attributes::{HEALTH, initial};
use harness::replication::Session;
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
struct Value<const ATTRIBUTE: usize>(f32);

fn value<const ATTRIBUTE: usize>(actor: usize) -> Value<ATTRIBUTE> {
    Value(initial(actor)[ATTRIBUTE])
}

fn app() -> App {
    let mut app = App::new();
    let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
    app.add_plugins((TimePlugin, StatesPlugin, replicon))
        .replicate::<Value<0>>()
        .replicate::<Value<1>>()
        .replicate::<Value<2>>()
        .replicate::<Value<3>>()
        .replicate::<Value<4>>()
        .replicate::<Value<5>>()
        .replicate::<Value<6>>()
        .replicate::<Value<7>>()
        .finish();
    app
}

/// A server app and its client apps, with messages moved by hand in place of a transport.
pub struct Apps {
    server: App,
    clients: Vec<App>,
    actors: Vec<Entity>,
}

impl Session for Apps {
    type Acks = Vec<(Entity, usize, Bytes)>;

    fn new(actors: usize, clients: usize) -> Self {
        let mut server = app();
        let mut clients: Vec<_> = (0..clients).map(|_| app()).collect();
        for client in &mut clients {
            server.connect_client(client);
        }
        let bundle = |i| {
            let first = (value::<0>(i), value::<1>(i), value::<2>(i), value::<3>(i));
            let second = (value::<4>(i), value::<5>(i), value::<6>(i), value::<7>(i));
            (Replicated, first, second)
        };
        let actors = server
            .world_mut()
            .spawn_batch((0..actors).map(bundle))
            .collect();
        Self {
            server,
            clients,
            actors,
        }
    }

    fn serve(&mut self, acks: Option<Self::Acks>, changes: &[(usize, f32)]) {
        let world = self.server.world_mut();
        let mut messages = world.resource_mut::<ServerMessages>();
        for (client, channel, message) in acks.into_iter().flatten() {
            messages.insert_received(client, channel, message);
        }
        for &(actor, health) in changes {
            world
                .get_mut::<Value<HEALTH>>(self.actors[actor])
                .unwrap()
                .0 = health;
        }
        self.server.update();
    }

    fn deliver(&mut self, lost: &[bool]) -> (usize, Self::Acks) {
        let mut outbox = self.server.world_mut().resource_mut::<ServerMessages>();
        let sent: Vec<_> = outbox.drain_sent().collect();
        let mut acks = Vec::new();
        for (client, &lost) in self.clients.iter_mut().zip(lost) {
            let id = **client.world().resource::<TestClientEntity>();
            let mut inbox = client.world_mut().resource_mut::<ClientMessages>();
            for (_, channel, message) in sent.iter().filter(|(to, ..)| *to == id) {
                // The other channels are reliable, so a transport would send them again.
                if !(lost && *channel == ServerChannel::Mutations as usize) {
                    inbox.insert_received(*channel, message.clone());
                }
            }
            client.update();
            let mut outbox = client.world_mut().resource_mut::<ClientMessages>();
            acks.extend(
                outbox
                    .drain_sent()
                    .map(|(channel, message)| (id, channel, message)),
            );
        }
        (sent.iter().map(|(.., message)| message.len()).sum(), acks)
    }

    fn health(&self, client: usize, actor: usize) -> f32 {
        let world = self.clients[client].world();
        let entity = world.resource::<ServerEntityMap>().to_client()[&self.actors[actor]];
        world.get::<Value<HEALTH>>(entity).unwrap().0
    }
}
