//! Acting on what the server has said: rejections, then state, then notices and cues.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use crate::ability::{Ending, Inputs, Selection, Side};
use crate::handle::Id;
use crate::role::message::{News, Notice, Rejection, key_origin};
use crate::role::replica::{Doubt, Logged, PendingKey};
use crate::runtime::{Actor, Mode, Op, Run, Window};
use crate::{Event, EventKinds, Host, PlayerId, PredictionKey, SpawnHandle, World};

/// Reacting to what the server has already done.
pub(super) const BEHIND: Window = Window {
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
        run.roll_back_unreached();
        run.weigh_doubts();
        run.retire_confirmed();
        run.show_flashes(true);
        run.rebuild_staged();
        run.hear_notices();
        run.rebuild_staged();
        for i in 0..run.w.replica().map_or(0, |replica| replica.own.len()) {
            let at = run.w.replica().map_or(0, |replica| replica.own[i]);
            run.report_lost_copies(at);
        }
        run.show_flashes(false);
        run.end_keys();
        Ok(())
    });
}

impl Run<'_> {
    pub(super) fn run_reactions(&mut self, at: u32) {
        // An ability that is about to start may want a montage's first notifies, so until then
        // timers run only as far as the next notice.
        let is_start = |notice: &Notice| matches!(notice.news, News::Start { .. });
        let notices = self.w.replica().map(|replica| &replica.notices);
        let next = notices
            .filter(|notices| notices.iter().any(is_start))
            .and_then(|notices| notices.front());
        let end = next.map_or(u64::MAX, |next| {
            next.tick.saturating_add(u64::from(!is_start(next)))
        });
        self.run_ability_jobs();
        self.run_timers_before(end);
        self.report_cascade(at);
        (self.w.at, self.w.window) = (self.w.now, Window::CLOSED);
    }

    /// Takes operations out of the log, and stages their actors. Those that the server will never
    /// perform are `cancelled`, so the engine has to undo its part.
    pub(super) fn unlog(
        &mut self,
        cancelled: bool,
        leaves: impl Fn(&crate::role::Replica, &Logged) -> bool,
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
                    .get_or_insert_with(Rejection::__base_rejected);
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

    /// Tells the server of each ability that goes on there though this client's copy is over, as
    /// when a rejected one displaced it, so that it does not wait for this client.
    fn report_lost_copies(&mut self, at: u32) {
        let holds = self.w.more(at).holds.iter().map(|hold| hold.activation);
        let lost = holds.filter(|&id| self.running(at, id).is_none() && self.w.has_seen(id));
        for activation in lost.collect::<SmallVec<[_; 4]>>() {
            self.w.window = Window::CLOSED;
            self.report_done(at, activation, 0, 0);
        }
        self.w.window = Window::CLOSED;
    }

    /// A confirmed state that covers a step and still has its ability running shows that it was reached.
    fn weigh_doubts(&mut self) {
        let patience = 2 * u64::from(self.schema.tick_rate);
        let Some(replica) = self.w.replica_mut() else {
            return;
        };
        for logged in replica
            .log
            .iter_mut()
            .filter(|logged| logged.doubt != Doubt::None)
        {
            let Some(Some(confirmed)) = replica.confirmed.get(logged.actor.index as usize) else {
                continue;
            };
            let mut holds = confirmed.image.lists.holds.values();
            logged.doubt = match logged.doubt {
                _ if !logged.is_covered(confirmed.tick, confirmed.last_run) => Doubt::Open,
                _ if holds.any(|hold| hold.activation == logged.window.activation) => Doubt::None,
                Doubt::Until(tick) if confirmed.tick > tick => Doubt::None,
                Doubt::Open => Doubt::Until(confirmed.tick + patience),
                doubt => doubt,
            };
        }
    }

    /// An operation leaves the log in the same step that applies the state which includes it.
    fn retire_confirmed(&mut self) {
        self.unlog(false, |replica, logged| {
            let at = logged.actor.index;
            let mut departed = replica.departed.iter().filter(|departed| departed.0 == at);
            replica
                .confirmed(at)
                .filter(|_| logged.doubt == Doubt::None)
                .is_some_and(|confirmed| logged.is_covered(confirmed.tick, confirmed.last_run))
                || departed.any(|(_, as_of)| logged.is_covered(as_of.tick, as_of.last_run))
        });
        if let Some(replica) = self.w.replica_mut() {
            replica.departed.clear();
        }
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
            // What is still in the log came too late for the server to do it.
            self.unlog(true, |_, logged| logged.actor.index == at);
            self.clear_presentation(at);
            while let Some(component) = self.w.more(at).components.last() {
                self.put_component(at, component.kind, None);
            }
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
        } else if own != was_own {
            self.emit(at, EventKinds::ACTORS, |actor| Event::OwnerChanged {
                actor,
                is_local: own,
            });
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
            if self.w.events.kept.contains(EventKinds::NETWORK) {
                self.w.events.fresh.push(match rejection {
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
