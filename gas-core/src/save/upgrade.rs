//! From a save of [format 1](super::format1) to what restoring takes.
//!
//! When a live type gains a field, its conversion here fails to compile until it gives the value
//! that old saves are to have.

mod convert;
mod effect;
mod task;
#[cfg(test)]
mod tests;
mod value;

use super::format2::SavedWorld;
use super::names::NameList;
use super::{LoadError, format1, parse, require};
use crate::ability::{Bound, SavedActivation, SavedBundle, SavedGrant, SavedRunning, SavedState};
use crate::attribute::SavedAttributes;
use crate::codec::{Encoded, untranslated};
use crate::component::SavedComponent;
use crate::cue::SavedCue;
use crate::effect::SavedEffect;
use crate::error::Error;
use crate::montage::{SavedCursor, SavedMontage};
use crate::runtime::SavedHead;
use crate::state::SavedParts;
use crate::tag::SavedTag;
use crate::task::SavedTask;
use convert::{Upgrade, enums, structs};

/// The names that a body starts with, and the rest of it.
pub(super) fn names(body: &[u8]) -> Result<(NameList, &[u8]), LoadError> {
    let (names, rest): (format1::Names, _) = parse(body)?;
    Ok((names.into_iter().map(Upgrade::upgrade).collect(), rest))
}

/// The world that follows the names, and its living actors.
pub(super) fn world(
    bytes: &[u8],
) -> Result<
    (
        SavedWorld,
        impl Iterator<Item = Result<SavedParts, LoadError>>,
    ),
    LoadError,
> {
    let (old, rest): (format1::World, _) = parse(bytes)?;
    require(rest.is_empty(), "its length")?;
    let places = old.actors.iter().map(|place| (place.0, place.1.is_some()));
    let world = SavedWorld {
        tick_rate: old.tick_rate,
        now: old.now,
        rng: old.rng.upgrade(),
        serial: old.serial,
        seq: old.seq,
        free: old.free.upgrade(),
        places: places.collect(),
        parts: Vec::new(),
        teams: Vec::new(),
    };
    Ok((
        world,
        old.actors
            .into_iter()
            .filter_map(|place| Some(actor(*place.1?))),
    ))
}

#[allow(
    clippy::needless_update,
    reason = "a part that is added later is empty in these saves"
)]
fn actor(mut old: format1::Actor) -> Result<SavedParts, LoadError> {
    let tasks = old
        .running
        .iter_mut()
        .flat_map(|running| &mut running.tasks);
    // Their payloads are translated when the tasks are read.
    untranslated(|| {
        tasks.into_iter().try_for_each(|saved| {
            saved.state = task::state(&saved.kind, std::mem::take(&mut saved.state))?;
            Ok(())
        })
    })
    .map_err(|error: Error| LoadError::damaged(error))?;
    let tag = |(tag, loose, local)| SavedTag { tag, loose, local };
    let cue = |(id, since, cue)| SavedCue { id, since, cue };
    let component = |(name, bytes): (_, Vec<u8>)| SavedComponent {
        name,
        value: bytes.upgrade(),
    };
    Ok(SavedParts {
        head: SavedHead {
            team: None,
            master: None,
            owner: old.owner.upgrade(),
            mode: old.mode,
            avatar: old.avatar,
        },
        effects: old.effects.upgrade(),
        tags: old
            .tags
            .into_iter()
            .map(Upgrade::upgrade)
            .map(tag)
            .collect(),
        attributes: SavedAttributes {
            sets: old.sets.upgrade(),
            values: old.values.upgrade(),
            history: old.history.upgrade(),
        },
        grants: old.grants.upgrade(),
        holds: SavedRunning {
            activations: old.running.upgrade(),
            held: old.inputs.held,
            buffered: old.inputs.buffered.upgrade(),
            blocked: old.inputs.blocked,
            inhibited: old.inputs.inhibited,
        },
        bundles: old.bundles.upgrade(),
        cues: old
            .cues
            .into_iter()
            .map(Upgrade::upgrade)
            .map(cue)
            .collect(),
        montages: old.montages.upgrade(),
        components: old.components.into_iter().map(component).collect(),
        ..SavedParts::default()
    })
}

structs! {
    ActiveEffect => SavedEffect {
        id, seq, spec, stacks, inhibited, executions, resumes, applied, timed, periodic, stack_ends,
        magnitudes
    } + { paused: false }
    Grant => SavedGrant {
        id, ability, level, input, source_object, config, effect, activate, leaving
    } + { extra_charges: 0 }

    Bundle => SavedBundle { bundle, sets, grants, effects } + { listing: None, slot: None }
    Activation => SavedActivation {
        id, grant, state, event, tasks, bound, started, tick, steps, last_step, waits, cooled,
        by_input, cancellable, blocking, stay, predicts_others
    } + { frame: None }
    Task => SavedTask {
        id, kind, state, step, seq, timer, listens, fired, repeats, racing, partner
    }
    Montage => SavedMontage {
        id, montage, slot, rate, tick, position, jumps, links, stopped, local, cursor
    } + { steered: None, length: 0 }
    Cursor => SavedCursor { seq, time, position, section, passed, open, blending }
}

enums! {
    Bound => Bound { Effect(a, b), Cue(a), Play(a) }
}

/// Format 1 encodes the game's types by position.
impl Upgrade<Encoded> for Vec<u8> {
    fn upgrade(self) -> Encoded {
        Encoded::by_position(&self)
    }
}

/// A grant's configured values.
impl Upgrade<Option<Encoded>> for format1::AnyPayload {
    fn upgrade(self) -> Option<Encoded> {
        (self.kind != 0).then(|| self.bytes.upgrade())
    }
}

impl Upgrade<SavedState> for format1::State {
    fn upgrade(self) -> SavedState {
        SavedState {
            fields: self.fields.upgrade(),
            values: Some(self.values.upgrade()),
        }
    }
}

/// A running ability's fields, which were saved without what they started from.
impl Upgrade<SavedState> for Vec<u8> {
    fn upgrade(self) -> SavedState {
        SavedState {
            fields: self.upgrade(),
            values: None,
        }
    }
}
