//! The plugin and its schedule.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::{
    Actors, CallFailed, ClientPackets, ConnectionEvent, GasEvent, ServerPackets,
    answer::Answers,
    bridge::{self, Bridge},
    clock, exit,
    loan::{OutsideGasCall, Spare},
    net,
};

/// Runs the app's [`GasWorld`](crate::GasWorld), whenever it has one.
///
/// It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` include. It keeps the
/// timestep of `Time<Fixed>` at the schema's tick rate, so that a fixed step is a tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct GasPlugin;

/// The plugin's systems, in the order of a frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GasSystems {
    /// In `PreUpdate`. A transport puts what has arrived in [`ServerPackets`] or [`ClientPackets`].
    ReceivePackets,
    /// In `PreUpdate`. Reads those packets and publishes [`ConnectionEvent`]s.
    Receive,
    /// In `FixedUpdate`. Advances the gas world and publishes its events. Act on input after it.
    Tick,
    /// In `PostUpdate`. Writes the packets that carry this frame's changes.
    Send,
    /// In `PostUpdate`. A transport drains those packets and sends them.
    SendPackets,
}

/// The systems that send through the packet resources, which the UDP transport stands in for.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Queues {
    Server,
    Client,
}

impl Plugin for GasPlugin {
    fn build(&self, app: &mut App) {
        // An exclusive system conflicts with every other, Bevy's own included. `net::receive` is
        // still reported beside any system that uses the gas world and has no order to this set.
        let publish = (
            bridge::catch_up,
            net::announce_connections,
            crate::message::deliver,
        );
        let receive = (net::receive, publish.chain().ambiguous_with_all());
        let send = (
            net::drop_unsent,
            exit::kick_all
                .run_if(on_message::<AppExit>)
                .in_set(Queues::Server),
            exit::leave.run_if(on_message::<AppExit>),
            net::send_as_server
                .run_if(net::server_send_is_due)
                .in_set(Queues::Server),
            net::send_as_client.in_set(Queues::Client),
        );
        app.insert_resource(Actors::EMPTY)
            .init_resource::<Answers>()
            .init_resource::<Bridge>()
            .init_resource::<OutsideGasCall>()
            .init_resource::<Spare>()
            .init_resource::<ServerPackets>()
            .init_resource::<ClientPackets>()
            .add_message::<AppExit>()
            .add_message::<GasEvent>()
            .add_message::<CallFailed>()
            .add_message::<ConnectionEvent>()
            .configure_sets(
                PreUpdate,
                (GasSystems::ReceivePackets, GasSystems::Receive).chain(),
            )
            .configure_sets(
                PostUpdate,
                (GasSystems::Send, GasSystems::SendPackets).chain(),
            )
            .add_systems(PreUpdate, receive.chain().in_set(GasSystems::Receive))
            .add_systems(
                RunFixedMainLoop,
                clock::follow_tick_rate.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(FixedUpdate, clock::tick.in_set(GasSystems::Tick))
            .add_systems(PostUpdate, send.chain().in_set(GasSystems::Send));
        #[cfg(feature = "udp")]
        crate::udp::plugin(app);
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<Time<Fixed>>(),
            "`GasPlugin` needs Bevy's `TimePlugin`"
        );
    }
}
