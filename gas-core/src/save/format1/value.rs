//! Names, ids, handles and the small values that several parts hold.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use serde::Deserialize;

/// Every name that the world refers to.
pub(crate) type Names = BTreeSet<(NameKind, String)>;

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) enum NameKind {
    Tag,
    Set,
    Attribute,
    Effect,
    Ability,
    Step,
    Task,
    Component,
    Montage,
    Bundle,
    AbilityState,
}

/// The id of a tag, an effect or the like: its name's hash XOR the hash of its kind, little-endian.
#[derive(Deserialize)]
pub(crate) struct NameId(pub(crate) [u8; 8]);

/// A name's hash alone, little-endian.
#[derive(Deserialize)]
pub(crate) struct BareHash(pub(crate) [u8; 8]);

/// Tells an effect, grant, activation, cue or play from the others on its actor. 0 is none.
#[derive(Deserialize)]
pub(crate) struct Id(pub(crate) u64);

#[derive(Deserialize)]
pub(crate) struct ActorId {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

#[derive(Deserialize)]
pub(crate) struct Handle {
    pub(crate) actor: ActorId,
    pub(crate) id: Id,
}

#[derive(Deserialize)]
pub(crate) struct PlayerId(pub(crate) u64);

/// A time or a length, in 2⁻²⁴ of a tick.
pub(crate) type Fine = i64;

#[derive(Deserialize)]
pub(crate) struct Span {
    pub(crate) amount: f64,
    pub(crate) unit: Unit,
}

#[derive(Deserialize)]
pub(crate) enum Unit {
    Seconds,
    Ticks,
}

#[derive(Deserialize)]
pub(crate) struct AnyPayload {
    /// The hash of its name, or 0 if there is no payload.
    pub(crate) kind: u64,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Deserialize)]
pub(crate) struct Hit {
    pub(crate) actor: Option<ActorId>,
    pub(crate) point: [f32; 3],
    pub(crate) normal: [f32; 3],
}

#[derive(Deserialize)]
pub(crate) struct TargetData {
    pub(crate) entries: Vec<Entry>,
}

#[derive(Deserialize)]
pub(crate) enum Entry {
    Actor(ActorId),
    Point([f32; 3]),
    Hit(Hit),
    Custom(AnyPayload),
}

#[derive(Deserialize)]
pub(crate) struct TagSet {
    pub(crate) tags: Vec<NameId>,
}

#[derive(Deserialize)]
pub(crate) struct TagQuery {
    /// In prefix pub(crate) order: a group gives the number of its members, which follow it.
    pub(crate) terms: Vec<Term>,
}

#[derive(Deserialize)]
pub(crate) enum Term {
    Has(NameId),
    Exact(NameId),
    All(u32),
    Any(u32),
    None(u32),
}

#[derive(Deserialize)]
pub(crate) struct Cue {
    pub(crate) tag: NameId,
    pub(crate) instigator: Option<ActorId>,
    pub(crate) magnitude: f32,
    pub(crate) level: Option<f32>,
    pub(crate) location: Option<[f32; 3]>,
    pub(crate) payload: AnyPayload,
    pub(crate) local: bool,
}

#[derive(Deserialize)]
pub(crate) struct GameplayEvent {
    pub(crate) tag: Option<NameId>,
    pub(crate) instigator: Option<ActorId>,
    pub(crate) target: TargetData,
    pub(crate) magnitude: f32,
    pub(crate) tags: TagSet,
    pub(crate) payload: AnyPayload,
    pub(crate) to_owner: bool,
}
