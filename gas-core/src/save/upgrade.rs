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

use serde::de::DeserializeOwned;

use super::model::{
    Names, SavedActivation, SavedActor, SavedBound, SavedBundle, SavedCursor, SavedEffect,
    SavedGrant, SavedInputs, SavedMontage, SavedState, SavedTask, SavedWorld,
};
use super::{LoadError, format1};
use convert::{Upgrade, enums, structs};

/// The names that a body starts with, and the rest of it.
pub(super) fn names(body: &[u8]) -> Result<(Names, &[u8]), LoadError> {
    let (names, rest): (format1::Names, _) = parse(body)?;
    Ok((names.into_iter().map(Upgrade::upgrade).collect(), rest))
}

/// The world that follows the names, and any bytes that are left over.
pub(super) fn world(bytes: &[u8]) -> Result<(SavedWorld, &[u8]), LoadError> {
    let (mut world, rest): (format1::World, _) = parse(bytes)?;
    let actors = world.actors.iter_mut().flat_map(|place| &mut place.1);
    let running = actors.flat_map(|actor| &mut actor.running);
    for saved in running.flat_map(|activation| &mut activation.tasks) {
        let state = std::mem::take(&mut saved.state);
        saved.state = task::state(&saved.kind, state).map_err(LoadError::damaged)?;
    }
    Ok((world.upgrade(), rest))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), LoadError> {
    postcard::take_from_bytes(bytes)
        .map_err(|error| LoadError::damaged(format!("it does not parse ({error})")))
}

structs! {
    World => SavedWorld { tick_rate, now, rng, serial, seq, free, actors }
    Actor => SavedActor {
        owner, mode, avatar, sets, values, history, tags, effects, grants, bundles, running, inputs,
        cues, montages, components
    }
    ActiveEffect => SavedEffect {
        id, seq, spec, stacks, inhibited, executions, resumes, applied, timed, periodic, stack_ends,
        magnitudes
    }
    Grant => SavedGrant {
        id, ability, level, input, source_object, config, effect, activate, leaving
    }
    State => SavedState { fields, values }
    Bundle => SavedBundle { bundle, sets, grants, effects }
    Activation => SavedActivation {
        id, grant, state, event, tasks, bound, started, tick, steps, last_step, waits, cooled,
        by_input, cancellable, blocking, stay, predicts_others
    }
    Task => SavedTask {
        id, kind, state, step, seq, timer, listens, fired, repeats, racing, partner
    }
    Inputs => SavedInputs { held, buffered, blocked, inhibited }
    Montage => SavedMontage {
        id, montage, slot, rate, tick, position, jumps, links, stopped, local, cursor
    }
    Cursor => SavedCursor { seq, time, position, section, passed, open, blending }
}

enums! {
    Bound => SavedBound { Effect(a, b), Cue(a), Play(a) }
}
