//! Acting on what the server has said: rejections, then state, then notices and cues.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use crate::ability::{Ending, Inputs, Selection, Side};
use crate::event::{Event, EventKinds, emit};
use crate::handle::{ActorIndex, Id, PlayerId, PredictionKey, SpawnHandle};
use crate::host::Host;
use crate::net::client::replica::{Doubt, Logged, MISPREDICTED, Replica};
use crate::net::shared::message::{News, Notice, Rejection, key_origin};
use crate::runtime::{Mode, Op, Run, Window};
use crate::state::{ActorState, Diff, Occasion};
use crate::world::World;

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
        let shown = run.own_positions();
        run.reach_scenes();
        run.roll_back_rejections();
        run.roll_back_unreached();
        run.weigh_doubts();
        run.retire_confirmed();
        run.show_one_shots(true);
        let suspects = run.suspect_fields();
        run.rebuild_staged();
        run.hear_notices();
        run.sync_fields(&suspects);
        run.rebuild_staged();
        for who in SmallVec::<[_; 8]>::from_slice(run.store.own_actors()) {
            run.report_lost_copies(who);
        }
        run.show_one_shots(false);
        run.show_spawns();
        run.announce_jumps(&shown);
        run.end_keys();
        let settled = run.store.with_replica(|replica| {
            replica
                .keys
                .front()
                .map_or(u64::MAX, |oldest| oldest.key - 1)
        });
        run.forget_marks(settled);
        Ok(())
    });
}

impl Run<'_> {
    /// Runs the ability code and the timers that the server's news has set off.
    pub(super) fn run_reactions(&mut self, who: ActorIndex) {
        // An ability that is about to start may want a montage's first notifies, so until then
        // timers run only as far as the next notice.
        let is_start = |notice: &Notice| matches!(notice.news, News::Start { .. });
        let end = match self.store.replica().map(|replica| &replica.notices) {
            Some(notices) if notices.iter().any(is_start) => {
                let next = &notices[0];
                next.tick.saturating_add(u64::from(!is_start(next)))
            }
            _ => u64::MAX,
        };
        self.run_ability_jobs();
        self.run_timers_before(end);
        self.report_cascade(who);
        (self.store.effective_tick, self.store.window) = (self.store.now, Window::CLOSED);
    }

    /// Takes operations out of the log, and stages their actors. Those that the server will never
    /// perform are `cancelled`, so the engine has to undo its part.
    pub(super) fn unlog(&mut self, cancelled: bool, leaves: impl Fn(&Replica, &Logged) -> bool) {
        let Some(replica) = self.store.replica_mut() else {
            return;
        };
        let (mut log, mut undo) = (std::mem::take(&mut replica.log), Vec::new());
        log.retain(|logged| {
            if !leaves(replica, logged) {
                return true;
            }
            let who = logged.actor.index;
            let touched = logged.touched.iter().map(|&key| (who, key));
            replica.staged.push(who);
            replica.suspects.extend(touched);
            if cancelled && matches!(logged.op, Op::Spawned(_) | Op::EnginePaid(..)) {
                undo.push((logged.actor, logged.op.clone()));
            }
            false
        });
        replica.log = log;
        for (actor, op) in undo {
            match (op, self.store.find(actor)) {
                (Op::Spawned(id), Some(who)) => {
                    emit!(self, who => SpawnCancelled { spawn: SpawnHandle { actor, id } })
                }
                (Op::EnginePaid(payment, cost), Some(who)) => self.refund(who, &payment, cost),
                _ => {}
            }
        }
    }

    /// Cancels what runs under a rejected key, or one that depends on it, and drops what that logged.
    fn roll_back_rejections(&mut self) {
        let Some(replica) = self.store.replica_mut() else {
            return;
        };
        let mut rejected: SmallVec<[u64; 8]> = SmallVec::new();
        for pending in &mut replica.keys {
            if pending.rejection.is_none() && rejected.contains(&pending.base) {
                pending.rejection = Some(Rejection::__base_rejected());
            }
            rejected.extend(pending.rejection.is_some().then_some(pending.key));
        }
        let lost = !replica.connected && !replica.log.is_empty();
        if rejected.is_empty() && !lost {
            return;
        }
        let (own, salt) = (replica.own.clone(), replica.salt);
        let activation_of = |&key: &u64| Id(key_origin(salt, key));
        let mut doomed: Vec<Id> = rejected.iter().map(activation_of).collect();
        for who in own {
            let driven = self.store.running_as(who, Side::Driver);
            let fallen = driven.filter(|it| lost || rejected.contains(&it.link.root_key));
            let ids: Vec<_> = fallen.map(|running| running.id).collect();
            for &id in &ids {
                self.store.window = UNDOING;
                self.end_activation(who, id, Ending::FORCED);
            }
            doomed.extend(ids);
            self.run_reactions(who);
        }
        self.store.window = UNDOING;
        let rewound = self.rewind(|id, key| rejected.contains(&key) || doomed.contains(&id));
        let is_undone = |window: &Window| {
            rewound
                .iter()
                .any(|&(id, key)| id == window.activation && key <= window.key)
        };
        // A step that runs again makes the same ids.
        self.store.with_replica(|replica| {
            replica.unsee(|it| is_undone(&it.window) && !doomed.contains(&it.window.activation))
        });
        self.unlog(true, |_, Logged { window, .. }| {
            lost || is_undone(window)
                || rejected.contains(&window.key)
                || doomed.contains(&window.activation)
        });
        self.store.window = Window::CLOSED;
        if let Some(&who) = self.store.own_actors().first() {
            self.run_reactions(who);
        }
    }

    /// What the predictions that have just left the log had changed, if any field is replicated.
    fn suspect_fields(&mut self) -> SmallVec<[(ActorIndex, u64); 16]> {
        let replicates = self
            .store
            .replica()
            .is_some_and(|it| !it.suspects.is_empty())
            && self
                .schema
                .abilities
                .iter()
                .any(|info| !info.code.replicated.is_empty());
        self.store.with_replica(|replica| {
            if replicates {
                replica.suspects[..].into()
            } else {
                SmallVec::new()
            }
        })
    }

    /// Gives replicated fields the server's values. It follows the notices, since the server's
    /// state already includes the steps that those have just run.
    fn sync_fields(&mut self, suspects: &[(ActorIndex, u64)]) {
        if !self
            .store
            .with_replica(|replica| std::mem::take(&mut replica.fields_stale))
        {
            return;
        }
        for who in SmallVec::<[_; 8]>::from_slice(self.store.own_actors()) {
            let (Some(replica), actor) = (self.store.replica(), self.store.id(who)) else {
                return;
            };
            let sent = replica
                .confirmed(who)
                .into_iter()
                .flat_map(|it| it.image.parts.grants.values());
            let sent = sent
                .filter(|sent| !sent.fields.is_empty())
                .map(|sent| (sent.grant.id, sent.fields.clone()));
            let predicted = replica.log.iter().filter_map(|logged| match logged.op {
                Op::ChangedField(grant, field) if logged.actor == actor => Some((grant, field)),
                _ => None,
            });
            let (sent, predicted): (SmallVec<[_; 4]>, SmallVec<[_; 16]>) =
                (sent.collect(), predicted.collect());
            for (grant, fields) in sent {
                self.receive_fields(
                    who,
                    grant,
                    &fields,
                    |field| predicted.contains(&(grant, field)),
                    |key| suspects.contains(&(who, key)),
                );
            }
        }
    }

    /// Tells the server of each ability that goes on there though this client's copy is over, as
    /// when a rejected one displaced it, so that it does not wait for this client.
    fn report_lost_copies(&mut self, who: ActorIndex) {
        let holds = self.state(who).holds.iter().map(|hold| hold.activation);
        let lost = holds.filter(|&id| self.running(who, id).is_none() && self.store.has_seen(id));
        for activation in lost.collect::<SmallVec<[_; 4]>>() {
            self.store.window = Window::CLOSED;
            self.report_done(who, activation, 0, 0, false);
        }
        self.store.window = Window::CLOSED;
    }

    /// A confirmed state that covers a step and still has its ability running shows that it was reached.
    fn weigh_doubts(&mut self) {
        let patience = 2 * u64::from(self.schema.tick_rate);
        let Some(replica) = self.store.replica_mut() else {
            return;
        };
        let log = replica.log.iter_mut();
        for logged in log.filter(|logged| logged.doubt != Doubt::None) {
            let Some(Some(confirmed)) = replica.confirmed.get(logged.actor.index.get()) else {
                continue;
            };
            let mut holds = confirmed.image.parts.holds.values();
            logged.doubt = match logged.doubt {
                _ if !logged.is_covered(confirmed.as_of) => Doubt::Open,
                _ if holds.any(|hold| hold.activation == logged.window.activation) => Doubt::None,
                Doubt::Until(tick) if confirmed.as_of.tick > tick => Doubt::None,
                Doubt::Open => Doubt::Until(confirmed.as_of.tick + patience),
                doubt => doubt,
            };
        }
    }

    /// An operation leaves the log in the same step that applies the state which includes it.
    fn retire_confirmed(&mut self) {
        self.unlog(false, |replica, logged| {
            let who = logged.actor.index;
            let sure = logged.doubt == Doubt::None;
            let confirmed = replica.confirmed(who).filter(|_| sure);
            let mut departed = replica.departed.iter();
            confirmed.is_some_and(|confirmed| logged.is_covered(confirmed.as_of))
                || departed.any(|&(gone, as_of)| gone == who && logged.is_covered(as_of))
        });
        self.store.with_replica(|replica| replica.departed.clear());
    }

    fn rebuild_staged(&mut self) {
        let replica = self.store.replica_mut();
        let Some(replica) = replica.filter(|replica| !replica.staged.is_empty()) else {
            return;
        };
        let mut staged = std::mem::take(&mut replica.staged);
        staged.sort_unstable();
        staged.dedup();
        // Every view is rebuilt before any ability hears of it, so that none sees half an update.
        for &who in &staged {
            self.rebuild_actor(who);
        }
        self.run_reactions(staged[0]);
        staged.clear();
        if let Some(replica) = self.store.replica_mut() {
            staged.append(&mut replica.staged);
            replica.suspects.retain(|(who, _)| staged.contains(who));
            replica.staged = staged;
        }
    }

    /// Makes a place hold what the server says: the same actor, another, or none.
    fn rebuild_actor(&mut self, who: ActorIndex) {
        let found = self.store.confirmed(who).and_then(|confirmed| {
            let generation = NonZeroU32::new(confirmed.image.generation)?;
            let own = confirmed.is_own();
            Some((generation, own, confirmed.as_of.tick))
        });
        while self.store.actors.len() <= who.get() {
            self.store.add_place(NonZeroU32::MIN);
        }
        let actor = self.store.actor(who);
        let lives = self.store.is_live(who);
        let same = lives && found.is_some_and(|(generation, ..)| generation == actor.generation);
        let was_own = actor.owner().is_some();
        self.store.window = UNDOING;
        if was_own && !(same && found.is_some_and(|(_, own, _)| own)) {
            self.disown(who);
        }
        if !same && lives {
            // What is still in the log came too late for the server to do it.
            self.unlog(true, |_, logged| logged.actor.index == who);
            self.clear_presentation(who);
            while let Some(component) = self.state(who).components.last() {
                self.put_component(who, component.kind, None);
            }
            self.vacate(who);
        }
        let Some((generation, own, tick)) = found else {
            return;
        };
        let actor = &mut self.store.actors[who];
        actor.generation = generation;
        actor.set_owner(own.then_some(PlayerId::new(0)));
        self.store.set_live(who, true);
        if let Some(replica) = self.store.replica_mut().filter(|_| own)
            && let Err(position) = replica.own.binary_search(&who)
        {
            replica.own.insert(position, who);
        }
        if !same {
            emit!(self, who => Spawned {});
        } else if own != was_own {
            emit!(self, who => OwnerChanged { is_local: own });
        }
        let before = self.rebuild_view(who);
        (self.store.effective_tick, self.store.window) = (tick.min(self.store.now), BEHIND);
        self.announce_rebuilt(who, &before, !same);
        self.store
            .with_replica(|replica| replica.spare_state = before);
        self.cancel_orphans(who);
        self.store.effective_tick = self.store.now;
    }

    /// Gives the events that lead from what the game saw to the new view. A right prediction is silent.
    fn announce_rebuilt(&mut self, who: ActorIndex, before: &ActorState, first: bool) {
        let Some(replica) = self.store.replica_mut() else {
            return;
        };
        let suspects = std::mem::take(&mut replica.suspects);
        let occasion = if first {
            Occasion::FirstSight
        } else {
            Occasion::Rebuilt(&suspects)
        };
        let mut diff = Diff::new(who, occasion, before, self.schema);
        crate::state::announce(self, &mut diff);
        self.notify_attributes(&diff);
        let corrected = diff.differs(MISPREDICTED) || diff.corrected;
        drop(diff);
        if corrected {
            emit!(self, who => Corrected {});
        }
        if let Some(replica) = self.store.replica_mut() {
            replica.corrections += u64::from(corrected);
            replica.corrected.extend(corrected.then_some(who));
            replica.suspects = suspects;
        }
    }

    fn disown(&mut self, who: ActorIndex) {
        self.end_selected(who, &Selection::All, Ending::FORCED);
        let id = self.store.id(who);
        self.unlog(true, |_, logged| logged.actor == id);
        self.store.local_mut(who).inputs = Inputs::default();
        self.store.actors[who].inhibited = false;
        self.store.with_replica(|replica| {
            replica.own.retain(|&own| own != who);
            replica.steered.retain(|steered| steered.who != who);
        });
    }

    /// Cancels what was triggered here without a command, and turns out not to have been on the server.
    fn cancel_orphans(&mut self, who: ActorIndex) {
        let holds = &self.state(who).holds;
        let driven = self.store.running_as(who, Side::Driver);
        let unasked = driven.filter(|running| !running.link.commanded);
        let ids = unasked.map(|running| running.id);
        let orphans = ids.filter(|&id| holds.iter().all(|hold| hold.activation != id));
        for id in orphans.collect::<SmallVec<[_; 4]>>() {
            self.store.window = UNDOING;
            self.end_activation(who, id, Ending::FORCED);
            self.rewind(|activation, _| activation == id);
            self.unlog(true, |_, logged| logged.window.activation == id);
        }
    }

    /// Ends each key that was rejected, or whose results have all arrived.
    fn end_keys(&mut self) {
        let mut i = 0;
        while let Some(replica) = self.store.replica_mut()
            && let Some(pending) = replica.keys.get(i)
        {
            let waits =
                |logged: &Logged| logged.window.key == pending.key && logged.tick <= pending.stamp;
            let unsettled = || pending.key > replica.last_run || replica.log.iter().any(waits);
            if pending.rejection.is_none() && unsettled() {
                i += 1;
                continue;
            }
            let key = PredictionKey(pending.key);
            let (actor, ability) = (pending.actor, pending.ability);
            let rejection = replica.keys.remove(i).and_then(|ended| ended.rejection);
            // Its actor may be gone, so this does not go through the actor's listeners.
            self.tell_game(EventKinds::NETWORK, || match rejection {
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
