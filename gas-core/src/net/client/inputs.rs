//! A client's own movement: remembering each tick's input, sending it, and replaying it.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::delta::{Replicate, Writer};
use crate::error::{Error, InvalidKind};
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex};
use crate::movement::InputBytes;
use crate::net::ReplicationMode;
use crate::net::shared::inputs::{Inputs, MAX_STEERED, REPEATS, Recent};
use crate::runtime::{Run, View, Window};
use crate::world::World;

/// How far back a replay goes.
const REPLAYED_SECS: u64 = 3;
/// Input that takes more of a packet than this is repeated less.
const ROOMY_BYTES: usize = 200;

/// The input that the game has given one of this client's actors.
#[derive(Clone)]
pub(crate) struct Steered {
    pub(super) who: ActorIndex,
    kind: u32,
    /// Oldest first, each with the first tick that it holds for.
    changes: VecDeque<(u64, InputBytes)>,
}

impl Steered {
    /// For a clock that is set back.
    pub(super) fn not_after(&mut self, tick: u64) {
        self.changes
            .iter_mut()
            .for_each(|change| change.0 = change.0.min(tick));
    }

    /// The change that holds on a tick, and those after it.
    fn since(&self, tick: u64) -> impl Iterator<Item = &(u64, InputBytes)> {
        self.changes.range(
            self.changes
                .partition_point(|change| change.0 <= tick)
                .saturating_sub(1)..,
        )
    }
}

/// Appends the input of the last few ticks, if there is any. While prediction is paused there is none.
pub fn write_inputs(world: &World, out: &mut Vec<u8>) {
    let Some(replica) = world
        .store
        .replica()
        .filter(|replica| !replica.steered.is_empty() && !replica.paused)
    else {
        return;
    };
    let (start, next) = (out.len(), world.now() + 1);
    for repeats in [REPEATS, REPEATS / 2, 1] {
        let oldest = next.saturating_sub(u64::from(repeats) - 1);
        let recent = |steered: &Steered| Recent {
            place: steered.who.0,
            kind: steered.kind,
            changes: steered
                .since(oldest)
                .map(|(tick, input)| (next.saturating_sub(oldest.max(*tick)) as u8, input.clone()))
                .collect(),
        };
        out.truncate(start);
        let mut writer = Writer::new(out);
        Inputs(replica.steered.iter().map(recent).collect()).write(&mut writer);
        writer.finish();
        if out.len() - start <= ROOMY_BYTES {
            break;
        }
    }
}

impl View<'_> {
    /// On a client, the actors whose movement it predicts.
    pub(super) fn own_movers(self) -> impl Iterator<Item = ActorIndex> {
        let own = self
            .store
            .own_actors()
            .iter()
            .copied()
            .take_while(move |_| self.schema.any_movement);
        own.filter(move |&who| self.predicts_movement(who))
    }

    fn predicts_movement(self, who: ActorIndex) -> bool {
        self.mover_of(who).is_some() && self.state(who).head.mode() != ReplicationMode::Minimal
    }
}

pub(super) type Positions = SmallVec<[(ActorId, [f32; 3]); 4]>;

impl Run<'_> {
    /// On a client, remembers that an input holds from the next tick.
    pub(crate) fn note_input(
        &mut self,
        who: ActorIndex,
        kind: u32,
        input: &InputBytes,
    ) -> Result<(), Error> {
        let (next, reach) = (
            self.store.now + 1,
            REPLAYED_SECS * u64::from(self.schema.tick_rate),
        );
        let Some(replica) = self.store.replica_mut() else {
            return Ok(());
        };
        replica
            .steered
            .retain(|steered| steered.who != who || steered.kind == kind);
        let position = match replica
            .steered
            .iter()
            .position(|steered| steered.who == who)
        {
            Some(position) => position,
            None if replica.steered.len() == MAX_STEERED => {
                return Err(InvalidKind::OverLimit
                    .because(format!("a client steers at most {MAX_STEERED} actors")));
            }
            None => {
                replica.steered.push(Steered {
                    who,
                    kind,
                    changes: VecDeque::new(),
                });
                replica.steered.len() - 1
            }
        };
        let changes = &mut replica.steered[position].changes;
        while changes.pop_back_if(|last| last.0 >= next).is_some() {}
        while changes.get(1).is_some_and(|second| second.0 + reach < next) {
            changes.pop_front();
        }
        if changes.back().is_none_or(|last| last.1 != *input) {
            changes.push_back((next, input.clone()));
        }
        Ok(())
    }

    /// On a client, makes the list that of the actors which it moves on this tick.
    pub(crate) fn list_predicted_movers(&self, movers: &mut Vec<ActorIndex>) {
        if self.store.is_client() {
            movers.clear();
            movers.extend(self.view().own_movers().filter(|_| self.sends_input()));
        }
    }

    fn sends_input(&self) -> bool {
        self.store
            .replica()
            .is_some_and(|replica| replica.connected && !replica.paused)
    }

    /// Has an actor hold the input that it was given for a tick.
    pub(super) fn recall_input(&mut self, who: ActorIndex, tick: u64) {
        let steered = self
            .store
            .replica()
            .and_then(|replica| replica.steered.iter().find(|steered| steered.who == who));
        let held = steered.and_then(|steered| {
            Some((
                steered.kind,
                steered
                    .since(tick)
                    .next()
                    .filter(|change| change.0 <= tick)?
                    .1
                    .clone(),
            ))
        });
        if let Some((kind, input)) = held {
            self.take_input(who, kind, Some(&input));
        }
    }

    /// The tick up to which a replay takes an actor to have moved, given its confirmed one.
    pub(super) fn replay_moves_from(&self, who: ActorIndex, confirmed: u64) -> u64 {
        let oldest = self
            .store
            .now
            .saturating_sub(REPLAYED_SECS * u64::from(self.schema.tick_rate));
        if self.sends_input() && self.view().predicts_movement(who) {
            confirmed.max(oldest)
        } else {
            u64::MAX
        }
    }

    /// Replays the moves of the ticks after `moved`, up to and including `until`.
    pub(super) fn replay_moves(&mut self, who: ActorIndex, moved: &mut u64, until: u64) {
        while *moved < until {
            *moved += 1;
            (self.store.effective_tick, self.store.window) = (*moved, Window::CLOSED);
            self.recall_input(who, *moved);
            self.step_mover(who);
        }
    }

    pub(super) fn own_positions(&self) -> Positions {
        let view = self.view();
        let position = |who| {
            Some((
                self.store.id(who),
                (view.mover_of(who)?.1.position)(view.actor_at(who))?,
            ))
        };
        view.own_movers().filter_map(position).collect()
    }

    /// Tells of each actor that a reconcile has moved from where it was `shown`.
    pub(super) fn announce_jumps(&mut self, shown: &Positions) {
        for (actor, new) in self.own_positions() {
            let (Some((_, old)), who) = (shown.iter().find(|shown| shown.0 == actor), actor.index)
            else {
                continue;
            };
            let by: [f32; 3] = std::array::from_fn(|i| new[i] - old[i]);
            let tolerance = self
                .view()
                .mover_of(who)
                .map_or(0.0, |found| found.1.tolerance);
            if by.iter().map(|part| part * part).sum::<f32>() > tolerance * tolerance {
                emit!(self, who => MovementCorrected { by });
                if self
                    .store
                    .with_replica(|replica| !replica.corrected.contains(&who))
                {
                    self.store.with_replica(|replica| replica.corrections += 1);
                    emit!(self, who => Corrected {});
                }
            }
        }
        self.store.with_replica(|replica| replica.corrected.clear());
    }
}
