//! Specs, and the definitions of effects that were built at run time.

use serde::Deserialize;

use super::{ActorId, AnyPayload, BareHash, Hit, NameId, Span, TagQuery, Unit};

#[derive(Deserialize)]
pub(crate) struct Spec {
    pub(crate) effect: NameId,
    pub(crate) built: Option<Box<Definition>>,
    pub(crate) source: Option<ActorId>,
    pub(crate) level: Option<f32>,
    pub(crate) stacks: u32,
    pub(crate) captured: Captured,
    /// The ability that made it, or 0.
    pub(crate) ability: BareHash,
    pub(crate) source_object: Option<u64>,
    pub(crate) context: Option<Box<Context>>,
    pub(crate) data: Vec<Datum>,
}

#[derive(Deserialize)]
pub(crate) enum Captured {
    No,
    Linked,
    Yes,
}

#[derive(Deserialize)]
pub(crate) struct Context {
    pub(crate) duration: Option<Span>,
    pub(crate) period: Option<Span>,
    pub(crate) causer: Option<u64>,
    pub(crate) hit: Option<Hit>,
    pub(crate) payload: AnyPayload,
    pub(crate) state: AnyPayload,
}

#[derive(Deserialize)]
pub(crate) struct Datum {
    /// A tag or an attribute, or 0.
    pub(crate) key: BareHash,
    pub(crate) fact: Fact,
    pub(crate) value: f32,
}

#[derive(Deserialize)]
pub(crate) enum Fact {
    Value,
    Tag,
    /// With whether it is asked about exactly. The value is 0 if held, 1 if not and 2 if unknown.
    SourceTag(bool),
    /// With whether it is live.
    Captured(Side, Reading, bool),
    DurationScale,
}

#[derive(Deserialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) effect: Effect,
}

#[derive(Deserialize)]
pub(crate) struct Effect {
    pub(crate) lifetime: Lifetime,
    pub(crate) period: Option<Timing>,
    pub(crate) execute_on_apply: bool,
    pub(crate) partial_last_period: bool,
    pub(crate) on_resume: Resume,
    pub(crate) modifiers: Vec<Modifier>,
    pub(crate) executions: Vec<Calculation>,
    pub(crate) tags: Vec<NameId>,
    pub(crate) grants: Vec<NameId>,
    pub(crate) blocks: Vec<NameId>,
    pub(crate) cancels: Vec<NameId>,
    pub(crate) cues: Vec<NameId>,
    pub(crate) chance: Option<Magnitude>,
    pub(crate) requires: TagQuery,
    pub(crate) ongoing: TagQuery,
    pub(crate) removed_by: TagQuery,
    pub(crate) requirements: Vec<Calculation>,
    pub(crate) immune_to: Vec<EffectQuery>,
    pub(crate) interceptors: Vec<Calculation>,
    pub(crate) displaces: Vec<EffectQuery>,
    pub(crate) on_apply: Vec<NameId>,
    pub(crate) on_expire: Vec<NameId>,
    pub(crate) on_early_removal: Vec<NameId>,
    pub(crate) ends_with_source: bool,
    pub(crate) ends_with_ability: bool,
    pub(crate) stacking: Option<Stacking>,
    pub(crate) abilities: Vec<EffectGrant>,
}

#[derive(Deserialize)]
pub(crate) enum Lifetime {
    Instant,
    Timed(Timing),
    Infinite,
}

#[derive(Deserialize)]
pub(crate) struct Timing {
    pub(crate) amount: Magnitude,
    pub(crate) unit: Unit,
}

#[derive(Deserialize)]
pub(crate) enum Resume {
    Keep,
    Reset,
    Execute,
}

#[derive(Deserialize)]
pub(crate) struct Modifier {
    pub(crate) attribute: NameId,
    pub(crate) op: ModifierOp,
    pub(crate) magnitude: Magnitude,
    pub(crate) channel: u8,
    /// The hash of the group's name, or 0.
    pub(crate) group: u64,
    pub(crate) if_source: TagQuery,
    pub(crate) if_target: TagQuery,
}

#[derive(Deserialize)]
pub(crate) enum ModifierOp {
    Add,
    MultiplyAdditive,
    DivideAdditive,
    MultiplyCompound,
    AddFinal,
    Override,
}

#[derive(Deserialize)]
pub(crate) struct Magnitude {
    pub(crate) input: Input,
    pub(crate) curve: Option<NameId>,
    pub(crate) coefficient: f32,
    pub(crate) pre_add: f32,
    pub(crate) post_add: f32,
}

#[derive(Deserialize)]
pub(crate) enum Input {
    Constant(f32),
    Level,
    Caller(NameId),
    Capture(Capture),
    Custom(Calculation),
}

#[derive(Deserialize)]
pub(crate) struct Capture {
    pub(crate) attribute: NameId,
    pub(crate) side: Side,
    pub(crate) reading: Reading,
    pub(crate) live: bool,
}

#[derive(Deserialize)]
pub(crate) enum Side {
    Source,
    Target,
}

#[derive(Deserialize)]
pub(crate) enum Reading {
    Current,
    Base,
    Bonus,
}

#[derive(Deserialize)]
pub(crate) struct Calculation {
    pub(crate) name: String,
    pub(crate) hash: u64,
}

#[derive(Deserialize)]
pub(crate) struct EffectQuery {
    pub(crate) tags: TagQuery,
    pub(crate) effect: Option<NameId>,
    pub(crate) source: Option<ActorId>,
    pub(crate) attribute: Option<NameId>,
    pub(crate) order: Order,
    pub(crate) limit: Option<u32>,
}

#[derive(Deserialize)]
pub(crate) enum Order {
    Oldest,
    Newest,
    Soonest,
}

#[derive(Deserialize)]
pub(crate) struct Stacking {
    pub(crate) by_source: bool,
    pub(crate) limit: u32,
    pub(crate) duration: StackDuration,
    pub(crate) period: StackPeriod,
    pub(crate) expiry: StackExpiry,
    pub(crate) overflow: Overflow,
    pub(crate) on_overflow: Vec<NameId>,
    pub(crate) scales: bool,
}

#[derive(Deserialize)]
pub(crate) enum StackDuration {
    Refresh,
    Keep,
    Extend,
    CarryOver(f32),
}

#[derive(Deserialize)]
pub(crate) enum StackPeriod {
    Keep,
    Reset,
}

#[derive(Deserialize)]
pub(crate) enum StackExpiry {
    Clear,
    RemoveOne,
    Restart,
    Independent,
}

#[derive(Deserialize)]
pub(crate) enum Overflow {
    Allow,
    Deny,
    Clear,
}

#[derive(Deserialize)]
pub(crate) struct EffectGrant {
    pub(crate) ability: NameId,
    pub(crate) input: Option<u32>,
    pub(crate) activate: bool,
    pub(crate) on_removal: OnRemoval,
}

#[derive(Deserialize)]
pub(crate) enum OnRemoval {
    Cancel,
    Finish,
    Keep,
}
