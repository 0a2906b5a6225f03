//! The states of the built-in tasks, each under its kind. A save holds them as bytes.
//!
//! `gas.release`, `gas.confirm` and `gas.sync` have no state.

use serde::Deserialize;

use super::{ActorId, AnyPayload, EffectQuery, Handle, NameId, Span, TagQuery, TargetData};

/// `gas.delay`
#[derive(Deserialize)]
pub(crate) struct Delay(pub(crate) Clock);

/// `gas.repeat`
#[derive(Deserialize)]
pub(crate) struct Repeat {
    pub(crate) clock: Clock,
    pub(crate) times: u32,
}

#[derive(Deserialize)]
pub(crate) struct Clock {
    pub(crate) period: Span,
    pub(crate) ticks: f64,
    pub(crate) start: u64,
    pub(crate) done: u32,
}

/// `gas.press`
#[derive(Deserialize)]
pub(crate) struct WaitPress {
    pub(crate) since: u64,
}

/// `gas.target`
#[derive(Deserialize)]
pub(crate) struct WaitTarget {
    pub(crate) confirmed: bool,
    pub(crate) aim: Option<TargetData>,
}

/// `gas.spawn`
#[derive(Deserialize)]
pub(crate) struct WaitSpawn(pub(crate) AnyPayload);

/// `gas.montage`
#[derive(Deserialize)]
pub(crate) struct PlayMontage {
    pub(crate) play: Play,
    pub(crate) playing: Option<Handle>,
}

#[derive(Deserialize)]
pub(crate) struct Play {
    pub(crate) montage: NameId,
    pub(crate) slot: u8,
    pub(crate) rate: f32,
    pub(crate) section: Option<String>,
    pub(crate) start: Span,
}

/// `gas.motion`
#[derive(Deserialize)]
pub(crate) struct Motion {
    pub(crate) path: Path,
    pub(crate) span: Span,
    pub(crate) ticks: f64,
    pub(crate) start: u64,
    pub(crate) moved: f64,
}

#[derive(Deserialize)]
pub(crate) enum Path {
    Force { velocity: [f32; 3] },
    MoveTo { goal: [f32; 3] },
    Jump { across: [f32; 3], peak: [f32; 3] },
    Radial { centre: [f32; 3], speed: f32 },
}

/// `gas.ability`
#[derive(Deserialize)]
pub(crate) struct WaitAbility {
    pub(crate) actor: Option<ActorId>,
    pub(crate) tags: TagQuery,
    pub(crate) commit: bool,
}

/// `gas.attribute`
#[derive(Deserialize)]
pub(crate) struct WaitAttribute {
    pub(crate) actor: Option<ActorId>,
    pub(crate) attribute: NameId,
    pub(crate) only_falls: bool,
}

/// `gas.threshold`
#[derive(Deserialize)]
pub(crate) struct WaitThreshold {
    pub(crate) actor: Option<ActorId>,
    pub(crate) attribute: NameId,
    pub(crate) divisor: Option<NameId>,
    pub(crate) threshold: f32,
    pub(crate) above: bool,
    pub(crate) passed: bool,
}

/// `gas.effect`
#[derive(Deserialize)]
pub(crate) struct WaitEffect {
    pub(crate) actor: Option<ActorId>,
    pub(crate) condition: EffectCondition,
}

#[derive(Deserialize)]
pub(crate) enum EffectCondition {
    Applied(EffectQuery),
    Blocked(EffectQuery),
    Removed(Handle),
    Stacked(Handle),
}

/// `gas.event`
#[derive(Deserialize)]
pub(crate) struct WaitEvent {
    pub(crate) actor: Option<ActorId>,
    pub(crate) tag: NameId,
}

/// `gas.tags`
#[derive(Deserialize)]
pub(crate) struct WaitTags {
    pub(crate) actor: Option<ActorId>,
    pub(crate) condition: TagCondition,
    pub(crate) passed: bool,
}

#[derive(Deserialize)]
pub(crate) enum TagCondition {
    Added(NameId),
    Removed(NameId),
    Passes(TagQuery),
}
