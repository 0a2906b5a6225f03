//! No library at all: an attribute as an ordinary Bevy component.

use bevy::prelude::*;
use harness::attributes::{SPEED, initial};
use harness::{ACTORS, Side, each_actor};

#[derive(Component)]
struct Speed(f32);

/// Iterates a query, so there is no handle to look up.
pub fn read() -> Side {
    let mut world = World::new();
    world.spawn_batch((0..ACTORS).map(|actor| Speed(initial(actor)[SPEED])));
    let mut speeds = world.query::<&Speed>();
    Box::new(move || {
        each_actor(speeds.iter(&world), |speed| speed.0)
            .leaving(speeds.iter(&world).map(|speed| speed.0))
    })
}
