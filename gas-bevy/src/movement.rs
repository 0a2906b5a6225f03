//! Draws a movement component between ticks.

use std::ops::Deref;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Real, Time};
use bevy_transform::components::Transform;
use gas_core::{Event as Happened, EventKinds, Movement};

use crate::{
    Actor, GasEvent, GasWorld, clock,
    mirror::{self, Follower},
};

/// The time in which the rest of a correction halves, in seconds.
const HALF_LIFE: f32 = 0.05;

/// Less of a correction than this is dropped, so that a `Transform` comes to rest.
const NEGLIGIBLE: f32 = 1e-4;

/// An actor's movement component as it is drawn in this frame, which it dereferences to. Read the
/// facing from it.
#[derive(Component, Debug)]
#[require(Transform)]
pub struct Shown<M: Movement> {
    shown: M,
    /// As it was after each of the last two fixed steps.
    steps: [M; 2],
    /// The corrections since the last step.
    pending: [f32; 3],
    /// The corrections between those two steps, which the earlier one lacks.
    between: [f32; 3],
    /// What is added to its position to hide corrections.
    offset: [f32; 3],
}

impl<M: Movement> Deref for Shown<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.shown
    }
}

pub(crate) fn add<M: Movement>(app: &mut App) {
    let start = |body: &M| Shown {
        shown: body.clone(),
        steps: [body.clone(), body.clone()],
        pending: [0.0; 3],
        between: [0.0; 3],
        offset: [0.0; 3],
    };
    let follower = Follower::new(
        EventKinds::COMPONENTS | EventKinds::NETWORK,
        mirror::is_change_of::<M>,
        move |actor| actor.component::<M>().ok().map(start),
        |_, _| true,
    );
    mirror::follow(app, follower);
    // Each type of movement moves its own entities.
    let draw = draw::<M>.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
    app.add_observer(note_correction::<M>)
        .add_systems(
            FixedPostUpdate,
            note_step::<M>.run_if(not(clock::is_replaying)),
        )
        .add_systems(RunFixedMainLoop, draw.ambiguous_with_all());
}

fn note_correction<M: Movement>(on: On<GasEvent>, mut bodies: Query<&mut Shown<M>>) {
    if let Happened::MovementCorrected { by, .. } = on.event
        && let Ok(mut body) = bodies.get_mut(on.entity)
    {
        body.pending = plus(body.pending, by, 1.0);
    }
}

fn note_step<M: Movement>(gas: If<Res<GasWorld>>, mut bodies: Query<(&Actor, &mut Shown<M>)>) {
    for (actor, mut body) in &mut bodies {
        let Ok(now) = gas
            .actor(actor.id())
            .and_then(|actor| actor.component::<M>())
        else {
            continue;
        };
        let body = body.bypass_change_detection();
        body.steps.swap(0, 1);
        body.steps[1].clone_from(now);
        body.between = std::mem::take(&mut body.pending);
        body.offset = plus(body.offset, body.between, -1.0);
    }
}

fn draw<M: Movement>(
    mut gas: If<ResMut<GasWorld>>,
    (real, fixed): (Res<Time<Real>>, Res<Time<Fixed>>),
    mut bodies: Query<(&Actor, &mut Shown<M>, &mut Transform)>,
) {
    let gas = gas.bypass_change_detection();
    let has_view = gas
        .client_mut()
        .is_some_and(|client| client.__move_view(real.elapsed()));
    let (share, fade) = (
        fixed.overstep_fraction().min(1.0),
        0.5_f32.powf(real.delta_secs() / HALF_LIFE),
    );
    for (actor, mut body, mut transform) in &mut bodies {
        let Ok(actor) = gas.actor(actor.id()) else {
            continue;
        };
        let seen = (has_view && !actor.is_local())
            .then(|| actor.as_seen::<M>().ok())
            .flatten();
        let shown = seen.unwrap_or_else(|| body.steps[0].interpolate(&body.steps[1], share));
        let offset = body.offset.map(|rest| {
            if rest.abs() < NEGLIGIBLE {
                0.0
            } else {
                rest * fade
            }
        });
        body.bypass_change_detection().offset = offset;
        let at = plus(
            plus(shown.position(), body.between, 1.0 - share),
            offset,
            1.0,
        );
        transform
            .reborrow()
            .map_unchanged(|transform| &mut transform.translation)
            .set_if_neq(at.into());
        body.map_unchanged(|body| &mut body.shown).set_if_neq(shown);
    }
}

fn plus(point: [f32; 3], step: [f32; 3], times: f32) -> [f32; 3] {
    std::array::from_fn(|axis| point[axis] + step[axis] * times)
}
