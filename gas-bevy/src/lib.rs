//! The Bevy plugin for gas.
//!
//! Add [`GasPlugin`] and insert a [`GasWorld`]. Give entities actors with [`NewActor`], read and
//! change them through [`Gas`], and hear what happened as [`GasEvent`]s. Ability code reaches the
//! ECS through the systems given to [`add_answer`](GasAppExt::add_answer). Queries see
//! what [`GasSetupExt`] mirrors.
//!
//! A game also depends on `gas-core`, which the derives' code names, and on `serde` with its `derive`
//! feature, for abilities. A networked game depends on `gas-net` too.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use gas_bevy::prelude::*;
//!
//! #[derive(AttributeSet)]
//! struct Vitals {
//!     #[gas(default = 100.0)]
//!     health: f32,
//! }
//!
//! const STING: EffectId = EffectId::new("Sting");
//!
//! fn sting(mut gas: Gas, actors: Query<Entity, With<Actor>>) {
//!     actors.iter().for_each(|entity| gas.apply(STING, entity));
//! }
//!
//! let effect = Effect::instant().add(Vitals::HEALTH, -5.0);
//! let schema = Schema::builder().set::<Vitals>().effect(STING, effect).build()?;
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, GasPlugin))
//!     .insert_resource(GasWorld::new(schema))
//!     .add_systems(Update, sting);
//! let orc = app.world_mut().spawn(NewActor::new(|actor| actor.with(Vitals::default()))).id();
//! app.update();
//!
//! let orc = app.world().get::<Actor>(orc).unwrap().id();
//! assert_eq!(app.world().resource::<GasWorld>().get::<Vitals>(orc)?.health(), 95.0);
//! # Ok::<(), BevyError>(())
//! ```

mod actor;
mod answer;
mod app;
#[cfg(feature = "assets")]
mod assets;
mod bridge;
mod clock;
mod cue;
mod error;
mod event;
mod exit;
mod loan;
mod message;
mod mirror;
#[cfg(feature = "transform")]
mod movement;
mod net;
mod packets;
mod param;
mod plugin;
#[cfg(feature = "reflect")]
mod report;
mod shared;
#[cfg(feature = "udp")]
mod udp;
mod world;

pub use actor::{Actor, Actors, NewActor};
pub use app::{GasAppExt, GasSetupExt};
#[cfg(feature = "assets")]
pub use assets::{GasDataPlugin, GasSchema};
pub use bridge::GasWorldExt;
pub use clock::OutsideTick;
pub use cue::CueEvent;
pub use error::GasError;
pub use event::{CallFailed, ConnectionEvent, GasEvent};
pub use message::Received;
pub use mirror::Mirror;
#[cfg(feature = "transform")]
pub use movement::Shown;
pub use packets::{ClientPackets, ServerPackets};
pub use param::Gas;
pub use plugin::{GasPlugin, GasSystems};
#[cfg(feature = "reflect")]
pub use report::ActorReport;
pub use shared::{AwaitShared, SharedActor};
#[cfg(feature = "udp")]
pub use udp::{UdpClientTransport, UdpServerTransport};
pub use world::{GasWorld, has_authority};

/// What most game code needs, from this crate and gas-core: `use gas_bevy::prelude::*;`.
///
/// It leaves out the names that Bevy has too, such as `World`, `Event`, `Component` and `Bundle`.
/// Write those as `gas_core::Event`.
pub mod prelude {
    pub use crate::{
        Actor, Actors, CallFailed, ConnectionEvent, Gas, GasAppExt, GasError, GasEvent, GasPlugin,
        GasSystems, GasWorld, GasWorldExt, NewActor, has_authority,
    };
    pub use gas_core::{
        Ability, AbilityCx, AbilityId, AbilityResult, ActorId, Attribute, AttributeSet, Cue,
        CuePhase, Effect, EffectId, GameplayEvent, Grant, PlayerId, Refusal, Request, Schema, Spec,
        Tag, TargetData, ability_steps, secs, tags, ticks,
    };
}

#[cfg(all(doctest, feature = "udp", feature = "assets"))]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
