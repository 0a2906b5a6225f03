//! Acting on what the server has said: rejections, then state, then notices and cues.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::command::key_origin;
use super::message::{Flash, News, Notice, Rejection};
use super::replica::{Logged, PendingKey};
use crate::ability::{Attempt, END_STEP, Ending, Inputs, Selection, Side};
use crate::handle::Id;
use crate::montage::MontageOp;
use crate::world::{Actor, Mode, Op, Run, Window};
use crate::{
    CuePhase, Event, EventKinds, Host, NetPolicy, PlayerId, PredictionKey, SpawnHandle, World,
};

/// For how many seconds a notice waits for its actor or its grant to arrive.
const NOTICE_PATIENCE: u64 = 5;

/// Reacting to what the server has already done.
const BEHIND: Window = Window {
    mode: Mode::Open,
    behind: true,
    ..Window::CLOSED
};
/// Cleaning up after what the server will never do.
const UNDOING: Window = Window {
    mode: Mode::Discard,
    ..BEHIND
};

/// Rebuilds the view of each actor that was updated or mispredicted, and gives the events that
/// tell the difference.
pub fn reconcile(world: &mut World, host: &mut dyn Host) {
    _ = world.call(host, |run| {
        run.roll_back_rejections();
        run.retire_confirmed();
        run.rebuild_staged();
        run.hear_notices();
        run.rebuild_staged();
        run.show_flashes();
        run.end_keys();
        Ok(())
    });
}

impl Run<'_> {
    fn run_reactions(&mut self, at: u32) {
        self.settle();
        self.report_cascade(at);
        (self.w.at, self.w.window) = (self.w.now, Window::CLOSED);
    }

    /// Takes operations out of the log, and stages their actors. Those that the server will never
    /// perform are `cancelled`, so the engine has to undo its part.
    pub(super) fn unlog(
        &mut self,
        cancelled: bool,
        leaves: impl Fn(&super::Replica, &Logged) -> bool,
    ) {
        let Some(replica) = self.w.replica_mut() else {
            return;
        };
        let (mut log, mut undo) = (std::mem::take(&mut replica.log), Vec::new());
        log.retain(|logged| {
            if !leaves(replica, logged) {
                return true;
            }
            replica.staged.push(logged.actor.index);
            replica
                .suspects
                .extend(logged.touched.iter().map(|&key| (logged.actor.index, key)));
            if cancelled && matches!(logged.op, Op::Spawned(_) | Op::EnginePaid(..)) {
                undo.push((logged.actor, logged.op.clone()));
            }
            false
        });
        replica.log = log;
        for (actor, op) in undo {
            match (op, self.w.find(actor)) {
                (Op::Spawned(id), Some(at)) => {
                    self.emit(at, EventKinds::NETWORK, |actor| Event::SpawnCancelled {
                        actor,
                        spawn: SpawnHandle { actor, id },
                    })
                }
                (Op::EnginePaid(payment, cost), Some(at)) => self.refund(at, &payment, cost),
                _ => {}
            }
        }
    }

    fn roll_back_rejections(&mut self) {
        let Some(replica) = self.w.replica_mut() else {
            return;
        };
        let mut rejected: SmallVec<[u64; 8]> = SmallVec::new();
        for pending in &mut replica.keys {
            if rejected.contains(&pending.base) {
                pending
                    .rejection
                    .get_or_insert_with(Rejection::base_rejected);
            }
            rejected.extend(pending.rejection.is_some().then_some(pending.key));
        }
        let lost = !replica.connected && !replica.log.is_empty();
        if rejected.is_empty() && !lost {
            return;
        }
        let (own, salt) = (replica.own.clone(), replica.salt);
        let mut doomed: Vec<Id> = rejected
            .iter()
            .map(|&key| Id(key_origin(salt, key)))
            .collect();
        for at in own {
            let running = self
                .w
                .local(at)
                .running
                .iter()
                .filter(|running| running.side == Side::Driver);
            let ids: Vec<_> = running
                .filter(|running| lost || rejected.contains(&running.root_key))
                .map(|running| running.id)
                .collect();
            for &id in &ids {
                self.w.window = UNDOING;
                self.end_activation(at, id, Ending::FORCED);
            }
            doomed.extend(ids);
            self.run_reactions(at);
        }
        self.unlog(true, |_, logged| {
            lost || rejected.contains(&logged.window.key)
                || doomed.contains(&logged.window.activation)
        });
    }

    /// An operation leaves the log in the same step that applies the state which includes it.
    fn retire_confirmed(&mut self) {
        self.unlog(false, |replica, logged| {
            replica
                .confirmed(logged.actor.index)
                .is_none_or(|confirmed| {
                    confirmed.image.generation != logged.actor.generation.get()
                        || (confirmed.tick >= logged.tick
                            && confirmed.last_run >= logged.window.key)
                })
        });
    }

    fn rebuild_staged(&mut self) {
        let Some(replica) = self
            .w
            .replica_mut()
            .filter(|replica| !replica.staged.is_empty())
        else {
            return;
        };
        let mut staged = std::mem::take(&mut replica.staged);
        staged.sort_unstable();
        staged.dedup();
        // Every view is rebuilt before any ability hears of it, so that none sees half an update.
        for &at in &staged {
            self.rebuild_actor(at);
        }
        self.run_reactions(staged[0].min(self.w.actors.len().saturating_sub(1) as u32));
        staged.clear();
        if let Some(replica) = self.w.replica_mut() {
            staged.append(&mut replica.staged);
            replica.staged = staged;
            replica
                .suspects
                .retain(|suspect| replica.staged.contains(&suspect.0));
        }
    }

    fn rebuild_actor(&mut self, at: u32) {
        let confirmed = self.w.replica().and_then(|replica| replica.confirmed(at));
        let found = confirmed.and_then(|confirmed| {
            Some((
                NonZeroU32::new(confirmed.image.generation)?,
                confirmed.image.head.own,
                confirmed.tick,
            ))
        });
        if self.w.actors.len() <= at as usize {
            self.w
                .actors
                .resize(at as usize + 1, Actor::vacant(NonZeroU32::MIN));
        }
        let actor = self.w.actor(at);
        let (same, was_own) = (
            found.is_some_and(|found| found.0.get() == actor.live),
            actor.owner.is_some(),
        );
        self.w.window = UNDOING;
        if was_own && !(same && found.is_some_and(|found| found.1)) {
            self.disown(at);
        }
        if !same && self.w.actor(at).live != 0 {
            self.clear_presentation(at);
            self.vacate(at);
        }
        let Some((generation, own, tick)) = found else {
            return;
        };
        let actor = &mut self.w.actors[at as usize];
        (actor.live, actor.generation, actor.owner) = (
            generation.get(),
            generation,
            own.then_some(PlayerId::new(0)),
        );
        if let Some(replica) = self.w.replica_mut().filter(|_| own)
            && let Err(position) = replica.own.binary_search(&at)
        {
            replica.own.insert(position, at);
        }
        if !same {
            self.emit(at, EventKinds::ACTORS, |actor| Event::Spawned { actor });
        }
        let before = self.rebuild_view(at);
        (self.w.at, self.w.window) = (tick.min(self.w.now), BEHIND);
        self.compare(at, &before, !same);
        if let Some(replica) = self.w.replica_mut() {
            replica.spare_state = before;
        }
        self.cancel_orphans(at);
        self.w.at = self.w.now;
    }

    fn disown(&mut self, at: u32) {
        self.end_selected(at, &Selection::All, Ending::FORCED);
        let id = self.w.id(at);
        self.unlog(true, |_, logged| logged.actor == id);
        self.w.local_mut(at).inputs = Inputs::NONE;
        self.w
            .replica_mut()
            .into_iter()
            .for_each(|replica| replica.own.retain(|&own| own != at));
    }

    /// Cancels what was triggered here without a command, and turns out not to have been on the server.
    fn cancel_orphans(&mut self, at: u32) {
        let holds = &self.w.more(at).holds;
        let unasked = self
            .w
            .local(at)
            .running
            .iter()
            .filter(|running| running.side == Side::Driver && !running.commanded);
        let orphans: SmallVec<[Id; 4]> = unasked
            .map(|running| running.id)
            .filter(|&id| holds.iter().all(|hold| hold.activation != id))
            .collect();
        for id in orphans {
            self.w.window = UNDOING;
            self.end_activation(at, id, Ending::FORCED);
            self.unlog(true, |_, logged| logged.window.activation == id);
        }
    }

    fn hear_notices(&mut self) {
        while let Some((arrived, notice)) = self
            .w
            .replica_mut()
            .and_then(|replica| replica.notices.pop_front())
        {
            let second = u64::from(self.schema.tick_rate);
            let Some(at) = self
                .w
                .find(notice.actor)
                .filter(|&at| self.can_hear(at, &notice.news))
            else {
                // One about an actor that has come and gone has nothing to wait for.
                let gone = self
                    .w
                    .actors
                    .get(notice.actor.index as usize)
                    .is_some_and(|actor| actor.generation > notice.actor.generation);
                if gone || self.w.now.abs_diff(arrived) > NOTICE_PATIENCE * second {
                    continue;
                }
                self.w
                    .replica_mut()
                    .into_iter()
                    .for_each(|replica| replica.notices.push_front((arrived, notice.clone())));
                return;
            };
            (self.w.at, self.w.window) = (
                notice
                    .tick
                    .clamp(self.w.now.saturating_sub(2 * second), self.w.now),
                BEHIND,
            );
            self.hear(at, notice);
            self.run_reactions(at);
        }
    }

    fn can_hear(&self, at: u32, news: &News) -> bool {
        match news {
            News::Start { grant, .. } if grant.is_valid(self.schema) => {
                let needs_grant = grant.info(self.schema).def.net == NetPolicy::LocalOnly;
                self.w.actor(at).owner.is_some()
                    && (!needs_grant || self.granted(at, grant.id).is_some())
            }
            _ => true,
        }
    }

    fn hear(&mut self, at: u32, Notice { tick, news, .. }: Notice) {
        match news {
            News::Start { activation, .. } if self.w.has_seen(activation) => {
                self.running(at, activation)
                    .into_iter()
                    .for_each(|position| self.activation_mut(at, position).commanded = true);
            }
            News::Start {
                activation,
                grant,
                event,
                by_input,
            } => {
                if !grant.is_valid(self.schema)
                    || event
                        .as_ref()
                        .is_some_and(|event| event.check(self.schema).is_err())
                {
                    return;
                }
                let (ability, event) =
                    (grant.ability, event.map(|event| self.w.share_event(event)));
                let attempt = Attempt {
                    id: activation,
                    event,
                    by_input,
                    ..Attempt::by_game(grant.id)
                };
                if grant.info(self.schema).def.net == NetPolicy::LocalOnly {
                    self.activate_or_report(at, attempt);
                } else if let Err(error) = self.start(at, grant, Side::Driver, true, &attempt) {
                    self.report_step(at, ability, error);
                }
            }
            News::Ended {
                activation,
                steps,
                cancelled,
            } => {
                self.unlog(
                    true,
                    |_,
                     Logged {
                         window,
                         op,
                         tick: when,
                         ..
                     }| {
                        let cleans_up = matches!(
                            op,
                            Op::Release(_) | Op::RemoveCue(_) | Op::Montage(MontageOp::Stop(_))
                        ) || (window.step == END_STEP
                            && matches!(op, Op::Remove(..)));
                        window.activation == activation
                            && !cleans_up
                            && if window.step == END_STEP {
                                *when > tick
                            } else {
                                window.step > steps
                            }
                    },
                );
                if let Some(position) = self.running(at, activation) {
                    self.activation_mut(at, position).tick = self.w.at;
                    self.finish(
                        at,
                        position,
                        Ending {
                            cancelled,
                            ..Ending::FORCED
                        },
                    );
                }
            }
            News::Event { id, event }
                if !self.w.has_seen(id) && event.check(self.schema).is_ok() =>
            {
                self.w.mark_seen(id);
                let event = self.w.share_event(event);
                self.emit(at, EventKinds::GAMEPLAY, |actor| Event::Gameplay {
                    actor,
                    event,
                });
            }
            News::Event { .. } => {}
        }
    }

    fn show_flashes(&mut self) {
        let Some(mut flashes) = self
            .w
            .replica_mut()
            .map(|replica| std::mem::take(&mut replica.flashes))
        else {
            return;
        };
        for Flash {
            actor,
            id,
            cue,
            since,
            ..
        } in flashes.drain(..)
        {
            let Some(at) = self.w.find(actor).filter(|_| !self.w.has_seen(id)) else {
                continue;
            };
            self.w.mark_seen(id);
            if since.is_none() {
                self.announce_cue(at, CuePhase::Executed, &cue);
                continue;
            }
            // An older update that still has it may be on its way.
            self.w.mark_seen(flashed(id));
            for phase in [CuePhase::OnActive, CuePhase::WhileActive, CuePhase::Removed] {
                self.announce_cue(at, phase, &cue);
            }
        }
        self.w
            .replica_mut()
            .into_iter()
            .for_each(|replica| std::mem::swap(&mut replica.flashes, &mut flashes));
    }

    /// Ends each key that was rejected, or whose results have all arrived.
    fn end_keys(&mut self) {
        let mut i = 0;
        while let Some(replica) = self.w.replica_mut()
            && let Some(pending) = replica.keys.get(i)
        {
            let waits =
                |logged: &Logged| logged.window.key == pending.key && logged.tick <= pending.stamp;
            if pending.rejection.is_none()
                && (pending.key > replica.last_run || replica.log.iter().any(waits))
            {
                i += 1;
                continue;
            }
            let Some(PendingKey {
                key,
                actor,
                ability,
                rejection,
                ..
            }) = replica.keys.remove(i)
            else {
                return;
            };
            let (key, ability) = (
                PredictionKey(key),
                ability.map(|ability| self.schema.abilities[ability as usize].id.id),
            );
            // Its actor may be gone, so this does not go through the actor's listeners.
            if self.w.kept.contains(EventKinds::NETWORK) {
                self.w.events.push_back(match rejection {
                    Some(reason) => Event::PredictionRejected {
                        actor,
                        key,
                        ability,
                        reason,
                    },
                    None => Event::PredictionCaughtUp {
                        actor,
                        key,
                        ability,
                    },
                });
            }
        }
    }
}

/// Stands, among the ids seen, for a lasting cue that was shown whole from a flash.
pub(super) fn flashed(cue: Id) -> Id {
    cue.child(u64::MAX)
}
