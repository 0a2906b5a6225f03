//! The fixed step: on gas's own clock, or on another crate's.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::{GasWorld, bridge, net, world::Role};

/// The most ticks that the authority runs in one step to catch up with another crate's clock.
const CATCH_UP: u64 = 64;

/// What another crate's clock says of a fixed step. See [`follow_clock`](crate::GasSetupExt::follow_clock).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutsideTick {
    /// It has no tick yet, so gas keeps its own time.
    #[default]
    Unknown,
    /// The step is this tick, counted as the server's gas world counts.
    At(u64),
    /// The step is run again in a rollback. gas does not tick, and drops the calls that
    /// [`Gas`](crate::Gas) queues, since it has had them.
    Replaying,
}

/// Present if the game follows another clock. It is `Unknown` outside of fixed steps.
#[derive(Resource, Default)]
pub(crate) struct Outside(OutsideTick);

pub(crate) fn begin_step(In(tick): In<OutsideTick>, mut outside: ResMut<Outside>) {
    outside.0 = tick;
}

pub(crate) fn end_step(mut outside: ResMut<Outside>) {
    outside.0 = OutsideTick::Unknown;
}

pub(crate) fn outside(ecs: &World) -> OutsideTick {
    ecs.get_resource::<Outside>()
        .map_or(OutsideTick::Unknown, |outside| outside.0)
}

#[cfg(feature = "transform")]
pub(crate) fn is_replaying(outside: Option<Res<Outside>>) -> bool {
    outside.is_some_and(|outside| outside.0 == OutsideTick::Replaying)
}

pub(crate) fn follow_tick_rate(
    gas: If<Res<GasWorld>>,
    outside: Option<Res<Outside>>,
    mut fixed: ResMut<Time<Fixed>>,
    mut has_warned: Local<bool>,
) {
    let timestep = Duration::from_secs(1) / gas.schema().tick_rate();
    let error = fixed.timestep().abs_diff(timestep);
    if outside.is_none() && !error.is_zero() {
        fixed.set_timestep(timestep);
    } else if error > timestep / 1000 && !std::mem::replace(&mut has_warned, true) {
        tracing::warn!(?timestep, followed = ?fixed.timestep(), "the schema's tick rate is not that of the clock it follows");
    }
}

pub(crate) fn tick(ecs: &mut World) {
    let outside = match outside(ecs) {
        OutsideTick::Replaying => return,
        OutsideTick::At(tick) => Some(tick),
        OutsideTick::Unknown => None,
    };
    let (now, follows) = (net::step_time(ecs), ecs.contains_resource::<Outside>());
    _ = bridge::lend(ecs, |gas, host| {
        let before = gas.progress();
        let due = match outside {
            _ if gas.paused => 0,
            Some(tick) => tick.saturating_sub(gas.now()).min(CATCH_UP),
            None => 1,
        };
        match &mut gas.role {
            Role::Local(world) => (0..due).for_each(|_| world.with(host).tick()),
            Role::Server(server) if due == 0 => server.run_commands_with_host(host),
            Role::Server(server) => (0..due).for_each(|_| server.tick_with_host(host)),
            Role::Client { client, .. } => {
                if follows {
                    client.follow_tick(outside);
                }
                while client.tick_with_host(now, host) {}
            }
        }
        let after = gas.progress();
        let last = gas.stepped.replace(after);
        let had_news = !matches!(gas.role, Role::Local(_)) && last != Some(before);
        gas.touched = had_news || after != before;
    });
}
