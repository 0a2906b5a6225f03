use std::time::Duration;

use bevy_time::TimeUpdateStrategy;
use bevy_transform::components::Transform;
use gas_bevy::GasSetupExt;
use gas_core::{Audience, Interpolate, MoveCx, Movement, Replicate, task::Displaced};
use gas_net::{Client, ClientConfig, Server, ServerConfig};
use serde::{Deserialize, Serialize};

use crate::{game::*, network::Pair};

#[derive(Replicate, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stick(f32);

impl gas_core::Component for Stick {
    const NAME: &str = "Stick";
}

/// Moves by its stick each tick.
#[derive(Replicate, Clone, PartialEq, Serialize, Deserialize)]
struct Body(f32);

impl gas_core::Component for Body {
    const NAME: &str = "Body";
    const AUDIENCE: Audience = Audience::All;
}

impl Interpolate for Body {
    fn interpolate(&self, next: &Self, share: f32) -> Self {
        Self(self.0 + (next.0 - self.0) * share)
    }
}

impl Movement for Body {
    type Input = Stick;

    fn step(&mut self, stick: &Stick, cx: &mut MoveCx) -> Result<(), Error> {
        self.displace([stick.0, 0.0, 0.0], cx).map(drop)
    }

    fn displace(&mut self, by: [f32; 3], _: &mut MoveCx) -> Result<Displaced, Error> {
        self.0 += by[0];
        Ok(Displaced::Moved)
    }

    fn position(&self) -> [f32; 3] {
        [self.0, 0.0, 0.0]
    }
}

const QUARTER_TICK: Duration = Duration::from_nanos(1_000_000_000 / 240);

fn schema() -> Schema {
    rules().movement::<Body>().build().unwrap()
}

fn place(app: &mut App, entity: Entity, x: f32) {
    app.act(move |gas| {
        gas.queue(entity, move |world, actor| {
            world.insert_component(actor, Body(x))
        })
    });
}

fn drawn(app: &App, entity: Entity) -> f32 {
    app.world().get::<Transform>(entity).unwrap().translation.x
}

fn pair() -> Pair {
    let mut pair = Pair::new(ServerConfig::new());
    let config = ClientConfig::new().view_delay(Duration::from_millis(100));
    pair.server.insert_resource(GasWorld::from(Server::new(
        gas_core::World::new(schema()),
        ServerConfig::new(),
    )));
    pair.client
        .insert_resource(GasWorld::from(Client::new(schema(), config)))
        .mirror_movement::<Body>();
    pair.set_frame_time(QUARTER_TICK);
    pair.frames(240);
    pair
}

/// How far the client's entity is drawn to move in each of some frames.
fn strides(pair: &mut Pair, entity: Entity, frames: usize) -> Vec<f32> {
    let stride = |_| {
        let before = drawn(&pair.client, entity);
        pair.frames(1);
        drawn(&pair.client, entity) - before
    };
    (0..frames).map(stride).collect()
}

#[test]
fn a_transform_moves_evenly_between_ticks() {
    let mut app = app_of(GasWorld::new(schema()));
    app.mirror_movement::<Body>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(QUARTER_TICK));
    let orc = app.spawn(hero());
    place(&mut app, orc, 5.0);
    app.frames(1);
    assert_eq!(drawn(&app, orc), 5.0);
    app.act(move |gas| gas.steer(orc, Stick(1.0)));
    app.frames(8);
    for _ in 0..20 {
        let before = drawn(&app, orc);
        app.frames(1);
        assert!((drawn(&app, orc) - before - 0.25).abs() < 1e-3);
    }
}

#[test]
fn another_actor_moves_in_every_frame() {
    let mut pair = pair();
    let orc = pair.server.spawn(hero());
    place(&mut pair.server, orc, 0.0);
    pair.server.act(move |gas| gas.steer(orc, Stick(1.0)));
    pair.frames(240);
    let replica = pair.client.entity(pair.server.id(orc)).unwrap();
    let strides = strides(&mut pair, replica, 40);
    assert!(
        strides.iter().all(|stride| (stride - 0.25).abs() < 0.1),
        "{strides:?}"
    );
}

#[test]
fn a_correction_fades_in() {
    let mut pair = pair();
    let (hero, replica) = pair.hero();
    place(&mut pair.server, hero, 0.0);
    pair.frames(120);
    place(&mut pair.server, hero, 10.0);
    let strides = strides(&mut pair, replica, 360);
    // What is left halves in 50 ms, so a frame of 1/240 s takes 1 - 0.5^(1/12) of it: 5.6%.
    assert!(
        strides.iter().all(|stride| (-1e-4..0.57).contains(stride)),
        "{strides:?}"
    );
    assert_eq!(drawn(&pair.client, replica), 10.0);
}
