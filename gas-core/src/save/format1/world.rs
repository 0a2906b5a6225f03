//! The world and its actors. Bytes are the game's own state or a task's, in postcard.

use std::num::NonZeroU32;

use serde::Deserialize;

use super::{ActorId, AnyPayload, Cue, Fine, GameplayEvent, Handle, Id, NameId, PlayerId, Spec};

#[derive(Deserialize)]
pub(crate) struct World {
    pub(crate) tick_rate: u32,
    pub(crate) now: u64,
    pub(crate) rng: Generator,
    pub(crate) serial: u64,
    pub(crate) seq: u64,
    pub(crate) free: Vec<u32>,
    /// Each place's generation, and its actor unless it is vacant.
    pub(crate) actors: Vec<(NonZeroU32, Option<Box<Actor>>)>,
}

/// The state of a PCG32.
#[derive(Deserialize)]
pub(crate) struct Generator {
    pub(crate) state: u64,
    pub(crate) increment: u64,
}

#[derive(Deserialize)]
pub(crate) struct Actor {
    pub(crate) owner: Option<PlayerId>,
    /// 0 is full, 1 mixed and 2 minimal.
    pub(crate) mode: u8,
    pub(crate) avatar: Option<u64>,
    pub(crate) sets: Vec<NameId>,
    /// Base and current values.
    pub(crate) values: Vec<(NameId, f32, f32)>,
    pub(crate) history: Vec<(NameId, u64, f32)>,
    /// Loose and local counts. Granted ones follow from effects and abilities.
    pub(crate) tags: Vec<(NameId, u32, u32)>,
    pub(crate) effects: Vec<ActiveEffect>,
    /// Each with its state, if it keeps one and is not running.
    pub(crate) grants: Vec<(Grant, Option<State>)>,
    pub(crate) bundles: Vec<Bundle>,
    pub(crate) running: Vec<Activation>,
    pub(crate) inputs: Inputs,
    pub(crate) cues: Vec<(Id, u64, Cue)>,
    pub(crate) montages: Vec<Montage>,
    pub(crate) components: Vec<(String, Vec<u8>)>,
}

#[derive(Deserialize)]
pub(crate) struct ActiveEffect {
    pub(crate) id: Id,
    pub(crate) seq: u64,
    pub(crate) spec: Box<Spec>,
    pub(crate) stacks: u32,
    pub(crate) inhibited: bool,
    pub(crate) executions: u32,
    pub(crate) resumes: u32,
    pub(crate) applied: u64,
    /// The duration and the end.
    pub(crate) timed: Option<(Fine, Fine)>,
    /// The period and the next execution.
    pub(crate) periodic: Option<(Fine, Fine)>,
    pub(crate) stack_ends: Vec<Fine>,
    pub(crate) magnitudes: Vec<f32>,
}

#[derive(Deserialize)]
pub(crate) struct Grant {
    pub(crate) id: Id,
    pub(crate) ability: NameId,
    pub(crate) level: f32,
    /// Absent if the grant chose none.
    pub(crate) input: Option<u32>,
    pub(crate) source_object: Option<u64>,
    pub(crate) config: AnyPayload,
    pub(crate) effect: Id,
    pub(crate) activate: bool,
    pub(crate) leaving: bool,
}

#[derive(Deserialize)]
pub(crate) struct State {
    pub(crate) fields: Vec<u8>,
    /// The configured values that it started from.
    pub(crate) values: Vec<u8>,
}

#[derive(Deserialize)]
pub(crate) struct Bundle {
    pub(crate) bundle: NameId,
    pub(crate) sets: Vec<NameId>,
    pub(crate) grants: Vec<Id>,
    pub(crate) effects: Vec<(Id, u32)>,
}

#[derive(Deserialize)]
pub(crate) struct Activation {
    pub(crate) id: Id,
    pub(crate) grant: Grant,
    pub(crate) state: Vec<u8>,
    pub(crate) event: Option<GameplayEvent>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) bound: Vec<Bound>,
    pub(crate) started: u64,
    pub(crate) tick: u64,
    pub(crate) steps: u32,
    pub(crate) last_step: Option<String>,
    pub(crate) waits: Vec<(u64, u64)>,
    pub(crate) cooled: bool,
    pub(crate) by_input: bool,
    pub(crate) cancellable: bool,
    pub(crate) blocking: bool,
    pub(crate) stay: bool,
    pub(crate) predicts_others: bool,
}

#[derive(Deserialize)]
pub(crate) enum Bound {
    Effect(Handle, u32),
    Cue(Handle),
    Play(Handle),
}

#[derive(Deserialize)]
pub(crate) struct Task {
    pub(crate) id: u64,
    pub(crate) kind: String,
    pub(crate) state: Vec<u8>,
    pub(crate) step: String,
    pub(crate) seq: u64,
    pub(crate) timer: Option<u64>,
    pub(crate) listens: (u32, ActorId),
    pub(crate) fired: u32,
    pub(crate) repeats: bool,
    pub(crate) racing: bool,
    pub(crate) partner: Option<u64>,
}

#[derive(Deserialize)]
pub(crate) struct Inputs {
    /// Each with the tick of its press, and whether a client pressed it.
    pub(crate) held: Vec<(u32, u64, bool)>,
    /// Each with its last tick, and whether a client pressed it.
    pub(crate) buffered: Vec<(Id, u64, bool)>,
    pub(crate) blocked: Vec<u32>,
    pub(crate) inhibited: bool,
}

#[derive(Deserialize)]
pub(crate) struct Montage {
    pub(crate) id: Id,
    pub(crate) montage: NameId,
    pub(crate) slot: u8,
    pub(crate) rate: f32,
    pub(crate) tick: u64,
    pub(crate) position: Fine,
    pub(crate) jumps: u32,
    pub(crate) links: Vec<(String, Option<String>)>,
    pub(crate) stopped: bool,
    pub(crate) local: bool,
    /// Absent once it is over.
    pub(crate) cursor: Option<Cursor>,
}

#[derive(Deserialize)]
pub(crate) struct Cursor {
    pub(crate) seq: u64,
    pub(crate) time: Fine,
    pub(crate) position: Fine,
    pub(crate) section: String,
    /// How many of the points at `position` it has passed.
    pub(crate) passed: u32,
    /// The tags of its open windows.
    pub(crate) open: Vec<NameId>,
    pub(crate) blending: bool,
}
