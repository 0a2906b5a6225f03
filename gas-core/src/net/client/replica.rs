//! What a client's world keeps beside its view: confirmed state, the log, and its keys.

use std::collections::{HashSet, VecDeque};

use smallvec::SmallVec;

use crate::ability::{END_STEP, Marks};
use crate::handle::{ActorId, ActorIndex, Id, PredictionKey};
use crate::id::AbilityId;
use crate::net::role::Kind;
use crate::net::shared::message::{Command, Notice, OneShot, Order, Rejection};
use crate::net::shared::update::Image;
use crate::runtime::{ActorRef, Op, Store, Window};
use crate::state::{ActorState, ReceivedParts};

/// The most actors that can have predicted operations at once.
pub const MAX_WATCHED: usize = 64;
/// Past these, prediction pauses until the server has caught up.
pub(crate) const MAX_KEYS: usize = 512;
pub(crate) const MAX_LOG: usize = 8192;
/// How many ids of cues, events, activations and plays are remembered, to show each once.
const MAX_SEEN: usize = 8192;

/// Among the suspects of an actor, it stands for an ability that did here what it did not on the server.
pub(in crate::net) const MISPREDICTED: u64 = crate::name::hash_name("gas.mispredicted", false);

/// A command, ready to send.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// Its key.
    pub key: u64,
    /// Its tick.
    pub stamp: u64,
    /// The command.
    pub command: Command,
}

/// The hashes and ids of what an operation changed.
pub(crate) type Touched = SmallVec<[u64; 6]>;

/// A predicted operation.
#[derive(Clone)]
pub(crate) struct Logged {
    pub(in crate::net) actor: ActorId,
    pub(in crate::net) tick: u64,
    pub(in crate::net) window: Window,
    pub(in crate::net) op: Op,
    /// The ids that its window had made before it.
    pub(in crate::net) made: SmallVec<[u64; 4]>,
    pub(in crate::net) touched: Touched,
    /// The cues and plays that it showed.
    pub(in crate::net) shown: SmallVec<[Id; 2]>,
    pub(in crate::net) doubt: Doubt,
}

impl Logged {
    /// Whether a state of the server's would include it.
    pub(in crate::net) fn is_covered(&self, as_of: Confirmation) -> bool {
        as_of.covers(self.tick, self.window.key)
    }
}

/// Whether the server may have ended an ability before the step that made an operation. It matters
/// where the engine would have to undo it, since the news of that end can come after the state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doubt {
    None,
    /// No confirmed state covers it yet.
    Open,
    /// The ability is over on the server. If no news comes by this tick of its state, it stands.
    Until(u64),
}

impl Doubt {
    pub(in crate::net) fn about(op: &Op, window: &Window) -> Self {
        let later = (2..END_STEP).contains(&window.step);
        if later && matches!(op, Op::Spawned(_) | Op::EnginePaid(..)) {
            Self::Open
        } else {
            Self::None
        }
    }
}

/// A key that has not ended yet.
#[derive(Clone)]
pub(crate) struct PendingKey {
    pub(in crate::net) key: u64,
    pub(in crate::net) base: u64,
    pub(in crate::net) stamp: u64,
    pub(in crate::net) actor: ActorId,
    pub(in crate::net) ability: Option<AbilityId>,
    /// The grant that it asks the server to activate, if that is not predicted.
    pub(in crate::net) forwards: Option<Id>,
    pub(in crate::net) rejection: Option<Rejection>,
}

/// What the server has said of one actor.
#[derive(Clone, Default)]
pub(crate) struct Confirmed {
    pub(in crate::net) image: Image,
    pub(in crate::net) as_of: Confirmation,
    pub(in crate::net) screen: super::screen::Screen,
}

impl Confirmed {
    pub(in crate::net) fn is_own(&self) -> bool {
        self.image.parts.head.viewer == crate::net::Viewer::Owner
    }
}

#[derive(Clone, Default)]
pub(crate) struct Replica {
    pub(in crate::net) salt: u64,
    pub(in crate::net) next_key: u64,
    pub(in crate::net) grace: u64,
    pub(in crate::net) connected: bool,
    pub(in crate::net) paused: bool,
    /// By how many bytes the server's packets, and so its commands, are smaller than usual.
    pub(in crate::net) command_cut: usize,
    /// How often its schema has been swapped in play, if the server allows that.
    pub(in crate::net) reloads: Option<u32>,
    /// The time at which other actors are shown, if there is a view delay.
    pub(in crate::net) view: Option<f64>,
    /// The actors with cues or montages that wait for the view, and the spawns that do.
    pub(in crate::net) delayed: Vec<ActorIndex>,
    pub(in crate::net) spawns: VecDeque<Notice>,
    pub(in crate::net) steered: Vec<super::inputs::Steered>,
    /// The actors that this reconcile has said were corrected.
    pub(in crate::net) corrected: Vec<ActorIndex>,
    /// By actor index.
    pub(in crate::net) confirmed: Vec<Option<Box<Confirmed>>>,
    /// This client's own actors, sorted.
    pub(in crate::net) own: Vec<ActorIndex>,
    /// In the order they were made.
    pub(in crate::net) log: Vec<Logged>,
    pub(in crate::net) keys: VecDeque<PendingKey>,
    pub(in crate::net) outbox: Vec<Outgoing>,
    /// The newest key that the server has run.
    pub(in crate::net) last_run: u64,
    pub(in crate::net) notices: VecDeque<Notice>,
    pub(in crate::net) one_shots: Vec<OneShot>,
    pub(in crate::net) corrections: u64,
    pub(in crate::net) marks: Marks,
    /// Whether a replicated field may differ from what the server has sent.
    pub(in crate::net) fields_stale: bool,
    /// What the operation in progress has changed, while one is being predicted.
    pub(in crate::net) touching: Option<Touched>,
    /// The actor that is being predicted on, advanced or replayed.
    pub(in crate::net) subject: ActorIndex,
    /// The actors whose view is to be rebuilt, and what operations that left the log had changed on them.
    pub(in crate::net) staged: Vec<ActorIndex>,
    pub(in crate::net) suspects: Vec<(ActorIndex, u64)>,
    /// The actors removed since the last reconcile, and as of when.
    pub(in crate::net) departed: Vec<(ActorIndex, Confirmation)>,
    // Buffers, kept between uses.
    pub(in crate::net) scratch: Vec<u8>,
    pub(in crate::net) spare_image: Image,
    pub(in crate::net) spare_state: ActorState,
    /// How many ids have ever been marked as seen.
    seen_count: usize,
    seen: HashSet<Id>,
    seen_order: VecDeque<Id>,
}

impl Replica {
    pub(in crate::net) fn forget_seen(&mut self) {
        self.seen.clear();
        self.seen_order.clear();
        // A table at most half full is tidied in place, so play never makes it grow.
        self.seen.reserve(2 * (MAX_SEEN + 1));
        self.seen_order.reserve(MAX_SEEN);
    }

    /// What has been shown since [`Store::shown`] gave `count`.
    pub(super) fn shown_since(&self, count: usize) -> SmallVec<[Id; 2]> {
        self.seen_order
            .iter()
            .rev()
            .take(self.seen_count.saturating_sub(count))
            .copied()
            .collect()
    }

    /// Lets what some logged operations showed be shown again.
    pub(super) fn unsee(&mut self, chosen: impl Fn(&Logged) -> bool) {
        for id in self
            .log
            .iter()
            .filter(|logged| chosen(logged))
            .flat_map(|logged| &logged.shown)
        {
            self.seen.remove(id);
        }
    }

    pub(in crate::net) fn confirmed(&self, who: ActorIndex) -> Option<&Confirmed> {
        self.confirmed.get(who.get())?.as_deref()
    }

    pub(super) fn take_confirmed(&mut self, who: ActorIndex) -> Option<Box<Confirmed>> {
        self.confirmed.get_mut(who.get())?.take()
    }
}

impl Store {
    /// On a client, what the server has said of an actor.
    pub(in crate::net) fn confirmed(&self, who: ActorIndex) -> Option<&Confirmed> {
        self.replica()?.confirmed(who)
    }

    /// The order of a command that is still to be sent, for adding what has come of it.
    pub(in crate::net) fn unsent(&mut self, key: u64) -> Option<&mut Order> {
        let outgoing = self
            .replica_mut()?
            .outbox
            .iter_mut()
            .rfind(|it| it.key == key)?;
        Some(&mut outgoing.command.order)
    }

    fn pending_keys(&self) -> impl Iterator<Item = &PendingKey> {
        self.replica().into_iter().flat_map(|replica| &replica.keys)
    }

    /// Whether a client has yet to hear what came of asking the server to activate a grant.
    pub(crate) fn awaits_start(&self, grant: Id) -> bool {
        let mut keys = self.pending_keys();
        keys.any(|pending| pending.forwards == Some(grant))
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.replica().is_some_and(|replica| {
            let is_full = replica.keys.len() >= MAX_KEYS || replica.log.len() >= MAX_LOG;
            !replica.connected || replica.paused || is_full
        })
    }

    /// Notes that a client has shown something, so that the server's word of it is not shown again.
    #[inline]
    pub(crate) fn mark_seen(&mut self, id: Id) {
        let replaying = self.replaying;
        if let Some(replica) = self.replica_mut().filter(|_| !replaying && id != Id::NONE)
            && replica.seen.insert(id)
        {
            if replica.seen_order.len() == MAX_SEEN
                && let Some(oldest) = replica.seen_order.pop_front()
            {
                replica.seen.remove(&oldest);
            }
            replica.seen_order.push_back(id);
            replica.seen_count += 1;
        }
    }

    /// Marks something as seen, and says whether it was not before.
    #[inline]
    pub(crate) fn see_first(&mut self, id: Id) -> bool {
        let first = !self.has_seen(id);
        self.mark_seen(id);
        first
    }

    /// How many cues a server has passed on, or how many things a client has shown.
    #[inline]
    pub(crate) fn shown(&self) -> usize {
        match &self.role.0 {
            Kind::Alone => 0,
            Kind::Server(serving) => serving.one_shots.len(),
            Kind::Client(replica) => replica.seen_count,
        }
    }

    /// Takes back what was [`shown`](Self::shown) by work that is being rolled back.
    pub(crate) fn unshow(&mut self, to: usize) {
        match &mut self.role.0 {
            Kind::Alone => {}
            Kind::Server(serving) => serving.one_shots.truncate(to),
            Kind::Client(replica) => {
                for _ in to..std::mem::replace(&mut replica.seen_count, to) {
                    if let Some(id) = replica.seen_order.pop_back() {
                        replica.seen.remove(&id);
                    }
                }
            }
        }
    }

    /// Whether a lasting cue was shown from start to end as a one-shot, ahead of an update that still has it.
    pub(crate) fn has_shown_whole(&self, cue: Id) -> bool {
        self.has_seen(super::one_shots::shown_whole(cue))
    }

    /// On a client, its own actors.
    pub(crate) fn own_actors(&self) -> &[ActorIndex] {
        self.replica().map_or(&[], |replica| &replica.own)
    }

    /// On a client, what the server has sent of an actor.
    pub(crate) fn received_mut(&mut self, who: ActorIndex) -> Option<&mut ReceivedParts> {
        let confirmed = self.replica_mut()?.confirmed.get_mut(who.get())?;
        Some(&mut confirmed.as_mut()?.image.parts)
    }

    pub(crate) fn has_seen(&self, id: Id) -> bool {
        self.replica()
            .is_some_and(|replica| replica.seen.contains(&id))
    }
}

impl ActorRef<'_> {
    /// On a client, the predictions for it that the server has yet to settle, oldest first, each
    /// with its ability if it is an activation.
    pub fn predictions(self) -> impl Iterator<Item = (PredictionKey, Option<AbilityId>)> {
        let keys = self.view.store.pending_keys();
        let own = keys.filter(move |pending| pending.actor == self.id());
        own.map(|pending| (PredictionKey(pending.key), pending.ability))
    }
}

/// As of when an actor's state is confirmed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Confirmation {
    /// The server's tick.
    pub tick: u64,
    /// The newest key that the server had run by then.
    pub last_run: u64,
}

impl Confirmation {
    /// Whether it includes what was done at a tick, under a key.
    pub(super) fn covers(self, tick: u64, key: u64) -> bool {
        self.tick >= tick && self.last_run >= key
    }
}

impl Replica {
    #[inline(never)]
    pub(in crate::net) fn touch(&mut self, key: u64) {
        if let Some(touched) = &mut self.touching
            && !touched.contains(&key)
        {
            touched.push(key);
        }
    }
}
