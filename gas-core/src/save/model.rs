//! Format 1 of a save's body. It names everything, and holds nothing that follows from the rest.
//!
//! Postcard is positional, so any change to these types, or to the serde form of a type that they
//! hold (specs, cues, events, effect definitions, built-in tasks), needs a new format and a migration.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::NameKind;
use crate::handle::ActorIndex;
use crate::handle::Id;
use crate::time::Fine;
use crate::{
    AbilityId, ActorId, AnyPayload, Attribute, BundleId, Cue, CueHandle, EffectHandle,
    GameplayEvent, MontageId, PlayHandle, PlayerId, SetId, Spec, Tag,
};

/// Every name that the world refers to, so that those which are gone can be listed.
pub(super) type Names = BTreeSet<(NameKind, String)>;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedWorld {
    pub(super) tick_rate: u32,
    pub(super) now: u64,
    pub(super) rng: rand_pcg::Pcg32,
    pub(super) serial: u64,
    pub(super) seq: u64,
    pub(super) free: Vec<ActorIndex>,
    /// Each place's generation, and its actor unless it is vacant.
    pub(super) actors: Vec<(NonZeroU32, Option<Box<SavedActor>>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedActor {
    pub(super) owner: Option<PlayerId>,
    /// 0 is full, 1 mixed and 2 minimal.
    pub(super) mode: u8,
    pub(super) avatar: Option<u64>,
    pub(super) sets: Vec<SetId>,
    /// Base and current values.
    pub(super) values: Vec<(Attribute, f32, f32)>,
    pub(super) history: Vec<(Attribute, u64, f32)>,
    /// Loose and local counts. Granted ones follow from effects and abilities.
    pub(super) tags: Vec<(Tag, u32, u32)>,
    pub(super) effects: Vec<SavedEffect>,
    /// Each with its state, if it keeps one and is not running.
    pub(super) grants: Vec<(SavedGrant, Option<SavedState>)>,
    pub(super) bundles: Vec<SavedBundle>,
    pub(super) running: Vec<SavedActivation>,
    pub(super) inputs: SavedInputs,
    pub(super) cues: Vec<(Id, u64, Cue)>,
    pub(super) montages: Vec<SavedMontage>,
    pub(super) components: Vec<(String, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedEffect {
    pub(super) id: Id,
    pub(super) seq: u64,
    pub(super) spec: Spec,
    pub(super) stacks: u32,
    pub(super) inhibited: bool,
    pub(super) executions: u32,
    pub(super) resumes: u32,
    pub(super) applied: u64,
    /// The duration and the end.
    pub(super) timed: Option<(Fine, Fine)>,
    /// The period and the next execution.
    pub(super) periodic: Option<(Fine, Fine)>,
    pub(super) stack_ends: Vec<Fine>,
    pub(super) magnitudes: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedGrant {
    pub(super) id: Id,
    pub(super) ability: AbilityId,
    pub(super) level: f32,
    /// Absent if the grant chose none.
    pub(super) input: Option<u32>,
    pub(super) source_object: Option<u64>,
    pub(super) config: AnyPayload,
    pub(super) effect: Id,
    pub(super) activate: bool,
    pub(super) leaving: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedState {
    pub(super) fields: Vec<u8>,
    /// The configured values that it started from.
    pub(super) values: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedBundle {
    pub(super) bundle: BundleId,
    pub(super) sets: Vec<SetId>,
    pub(super) grants: Vec<Id>,
    pub(super) effects: Vec<(Id, u32)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedActivation {
    pub(super) id: Id,
    pub(super) grant: SavedGrant,
    pub(super) state: Vec<u8>,
    pub(super) event: Option<GameplayEvent>,
    pub(super) tasks: Vec<SavedTask>,
    pub(super) bound: Vec<SavedBound>,
    pub(super) started: u64,
    pub(super) tick: u64,
    pub(super) steps: u32,
    pub(super) last_step: Option<String>,
    pub(super) waits: Vec<(u64, u64)>,
    pub(super) cooled: bool,
    pub(super) by_input: bool,
    pub(super) cancellable: bool,
    pub(super) blocking: bool,
    pub(super) stay: bool,
    pub(super) predicts_others: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum SavedBound {
    Effect(EffectHandle, u32),
    Cue(CueHandle),
    Play(PlayHandle),
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedTask {
    pub(super) id: u64,
    pub(super) kind: String,
    pub(super) state: Vec<u8>,
    pub(super) step: String,
    pub(super) seq: u64,
    pub(super) timer: Option<u64>,
    pub(super) listens: (u32, ActorId),
    pub(super) fired: u32,
    pub(super) repeats: bool,
    pub(super) racing: bool,
    pub(super) partner: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedInputs {
    /// Each with the tick of its press, and whether a client pressed it.
    pub(super) held: Vec<(u32, u64, bool)>,
    /// Each with its last tick, and whether a client pressed it.
    pub(super) buffered: Vec<(Id, u64, bool)>,
    pub(super) blocked: Vec<u32>,
    pub(super) inhibited: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMontage {
    pub(super) id: Id,
    pub(super) montage: MontageId,
    pub(super) slot: u8,
    pub(super) rate: f32,
    pub(super) tick: u64,
    pub(super) position: Fine,
    pub(super) jumps: u32,
    pub(super) links: Vec<(String, Option<String>)>,
    pub(super) stopped: bool,
    pub(super) local: bool,
    /// Absent once it is over.
    pub(super) cursor: Option<SavedCursor>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCursor {
    pub(super) seq: u64,
    pub(super) time: Fine,
    pub(super) position: Fine,
    pub(super) section: String,
    /// How many of the points at `position` it has passed.
    pub(super) passed: u32,
    /// The tags of its open windows.
    pub(super) open: Vec<Tag>,
    pub(super) blending: bool,
}
