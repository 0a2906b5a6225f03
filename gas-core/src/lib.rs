//! A deterministic, engine-independent Gameplay Ability System.
//!
//! A game declares [`tags!`], derives [`AttributeSet`]s, builds [`Effect`]s and writes
//! [`Ability`] types. It registers them in a [`Schema`], and a [`World`] runs them: the game makes
//! calls, advances [`tick`](World::tick)s and drains [`Event`]s. There are no sockets, files,
//! clocks or threads here. The `gas-net` crate adds replication and prediction to the same code.
//!
//! ```
//! use gas_core::prelude::*;
//!
//! #[derive(AttributeSet)]
//! struct Vitals {
//!     #[gas(default = 100.0, min = 0.0)]
//!     health: f32,
//! }
//!
//! const POISON: EffectId = EffectId::new("Poison");
//!
//! let poison = Effect::timed(secs(3.0)).period(secs(1.0)).add(Vitals::HEALTH, -5.0);
//! let mut world = World::new(Schema::builder().set::<Vitals>().effect(POISON, poison).build()?);
//! let orc = world.spawn().with(Vitals::default()).id()?;
//! world.apply(POISON, orc)?;
//! for _ in 0..180 {
//!     world.tick();
//! }
//! assert_eq!(world.get::<Vitals>(orc)?.health(), 85.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The derives name this crate by its absolute path.
extern crate self as gas_core;

mod ability;
mod attribute;
mod codec;
mod component;
mod cue;
mod curve;
pub mod delta;
mod effect;
mod error;
mod event;
mod formula;
mod handle;
mod hit;
mod host;
mod id;
mod montage;
mod movement;
mod name;
mod payload;

mod net;
mod runtime;
mod save;
mod schema;
mod state;

mod stored;
mod suggest;
mod tag;
pub mod task;
mod text;
mod time;
mod world;

pub use ability::{
    Ability, AbilityCx, AbilityDef, AbilityResult, ActivationRef, Bundle, CheckCx, Cooldown, Cost,
    CostCx, Exclusive, GameplayEvent, Grant, GrantRef, Instancing, NetPolicy, Preview, Security,
    Step, TagRelation, TargetData, Targets, Trigger,
};
pub use attribute::{
    AttributeDef, AttributeSet, AttributeValues, Audience, Bound, HookCx, ModifierOp, Notify,
    NotifyCx, SetDef, SetValues, Threshold,
};
pub use component::{ArrayItem, Component, Interpolate};
pub use cue::{Cue, CueHandlers, CuePhase};
pub use curve::Curve;
pub use delta::{FastArray, ItemId, Replicate};
pub use effect::{
    Applied, CalcCx, Capture, Contribution, Credit, CustomMagnitude, Effect, EffectEdit,
    EffectGrant, EffectQuery, EffectRef, Executing, Execution, ExecutionCx, Explanation,
    InterceptCx, Interceptor, Magnitude, Modifier, Moment, OnRemoval, Overflow, Removal,
    RemovalReason, Requirement, Resume, Silence, Spec, StackDuration, StackExpiry, StackPeriod,
    StackWinner, Stacking, Timing,
};
pub use error::{Error, InvalidKind, Party, Refusal};
pub use event::{Cause, Event, EventKinds};
pub use gas_macros::{Ability, AttributeSet, ability_steps, tags};
pub use handle::{
    ActivationHandle, ActorId, CueHandle, EffectHandle, GrantHandle, PlayHandle, PlayerId,
    PredictionKey, SpawnHandle,
};
pub use hit::Hit;
pub use host::{Ask, Host, Request};
pub use id::{AbilityId, Attribute, BundleId, CurveId, EffectId, MontageId, SetId, Tag};
pub use montage::{Montage, MontageControl, MontageSignal, MontageState, Play, Playback};
pub use movement::{MoveCx, Movement};
pub use name::Named;
pub use net::{PredictionWindow, Rejection, ReplicationMode};
pub use payload::{AnyPayload, Payload};
pub use runtime::{ActorRef, Team, WhatIf};
pub use save::{Importing, LoadError, Migration, NameKind, Nondeterminism};
pub use schema::{IntoNamed, Problem, Schema, SchemaBuilder, SchemaError, SchemaId};
pub use tag::{TagQuery, TagSet};
pub use text::Text;
pub use time::{Interval, Span, secs, ticks};
pub use world::{Spawning, Summoning, WithHost, World};

/// What most game code needs: `use gas_core::prelude::*;`.
pub mod prelude {
    pub use crate::task::{Motion, MotionEnd, TaskId};
    pub use crate::{
        Ability, AbilityCx, AbilityId, AbilityResult, ActivationHandle, ActorId, ActorRef,
        ArrayItem, Ask, Attribute, AttributeSet, Audience, Bundle, BundleId, CalcCx, Capture,
        Cause, CheckCx, Component, Cost, CostCx, Cue, CuePhase, Curve, CurveId, CustomMagnitude,
        Effect, EffectEdit, EffectGrant, EffectHandle, EffectId, EffectQuery, Error, Event,
        Execution, ExecutionCx, FastArray, GameplayEvent, Grant, GrantHandle, Hit, HookCx, Host,
        InterceptCx, Interceptor, Interval, ItemId, Magnitude, Modifier, ModifierOp, Montage,
        MontageId, MontageSignal, NotifyCx, OnRemoval, Overflow, Payload, Play, PlayerId, Refusal,
        Removal, RemovalReason, Replicate, ReplicationMode, Request, Requirement, Resume, Schema,
        SchemaBuilder, Spec, StackDuration, StackExpiry, StackPeriod, Stacking, Tag, TagQuery,
        TargetData, World, ability_steps, secs, tags, ticks,
    };
}

/// Support for generated code and for the other gas crates. It is not part of the API, and can
/// change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::ability::{Accepts, Arg, Erased, Field, Replicated, State, Steps};
    pub use crate::attribute::SetRef;
    pub use crate::effect::MAX_STACKS;
    pub use crate::net::exports as core_net;
    pub use crate::save::Shift;
    pub use crate::schema::{MAX_REACTION_DEPTH, MAX_REACTIONS, MAX_TICK_RATE};
    pub use crate::suggest::nearest;

    /// What data abilities are made of.
    pub mod script {
        pub use crate::ability::Program;
        pub use crate::formula::{
            Context, Formula, Kind, MAX_BYTES, MAX_DEPTH, MAX_OPS, Meaning, Mistake, Place, Read,
            Surroundings, Vocabulary,
        };
    }

    /// What `async` bodies are compiled against.
    pub mod body {
        pub use crate::task::body::{
            Flow, Site, blank, cursor, paused, probe, probe_slot, result, same_type, start, take,
            wait,
        };
    }
}
