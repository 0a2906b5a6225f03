//! A world borrowed for changing. Every rule is a method of [`Run`], in its concept's folder.

use std::sync::Arc;

use rand_pcg::Pcg32;

use super::{Store, View};
use crate::handle::ActorIndex;
use crate::handle::Id;
use crate::name::mix;
use crate::schema::SchemaData;
use crate::{ActorId, Error, Event, EventKinds, Host, PlayerId, Schema};

/// Past this many ids in one window, a client's may differ from the server's.
const MATCHED_IDS: usize = 64;

pub(crate) struct Run<'a> {
    pub(crate) shared: &'a Schema,
    pub(crate) schema: &'a SchemaData,
    pub(crate) store: &'a mut Store,
    pub(crate) host: &'a mut dyn Host,
}

/// What a client does with a change. The authority makes every change in every mode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    /// Refuses it.
    Closed,
    /// Predicts it.
    Open,
    /// Leaves it to the server.
    Discard,
}

/// On whose behalf changes are being made: a step of an ability, a timer, or the game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// What new ids are derived from, or 0 to count them off instead.
    pub(crate) origin: u64,
    /// Where this window's ids start in `made`.
    pub(crate) made_from: usize,
    pub(crate) mode: Mode,
    /// The newest prediction key that the changes depend on, or 0.
    pub(crate) key: u64,
    /// On a server: the player who may have predicted them.
    pub(crate) player: Option<PlayerId>,
    pub(crate) activation: Id,
    pub(crate) step: u32,
    /// Whether changes to other actors are predicted too.
    pub(crate) others: bool,
    /// On a client: reacting to what the server has already done.
    pub(crate) behind: bool,
    /// On a client: the server knows nothing of the cause, so what it starts or ends needs a command.
    pub(crate) local: bool,
}

impl Window {
    pub(crate) const CLOSED: Self = Self {
        origin: 0,
        made_from: 0,
        mode: Mode::Closed,
        key: 0,
        player: None,
        activation: Id::NONE,
        step: 0,
        others: false,
        behind: false,
        local: false,
    };
}

/// How far a call had got, so that a failed application can take back its attribute changes and
/// all that it announced or queued.
pub(crate) struct Checkpoint {
    pub(crate) undo: usize,
    events: usize,
    jobs: (usize, usize),
    made: usize,
    shown: usize,
    counters: (u64, u64),
    rng: Pcg32,
}

impl Run<'_> {
    /// Runs a call of the game's, then all that it sets off.
    #[inline(always)]
    pub(crate) fn call<R>(
        mut self,
        work: impl FnOnce(&mut Run<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let result = work(&mut self);
        if self.store.cascade.is_busy() || self.store.timers.any_due() {
            self.settle();
            if let Some(error) = self.store.cascade.finish() {
                self.rest();
                return Err(error);
            }
        }
        self.rest();
        result
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> Run<'_> {
        Run {
            shared: self.shared,
            schema: self.schema,
            store: self.store,
            host: self.host,
        }
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View {
            schema: self.schema,
            store: self.store,
        }
    }

    /// Ends a call.
    #[inline(always)]
    fn rest(&mut self) {
        let store = &mut *self.store;
        store.effective_tick = store.now;
        store.window = store.outer_window;
        if store.window.origin == 0 {
            store.made.clear();
        }
        self.publish_events();
    }

    /// Tells the game, and the tasks that listen to the actor.
    #[inline(always)]
    pub(crate) fn emit(
        &mut self,
        who: ActorIndex,
        kind: EventKinds,
        make: impl FnOnce(ActorId) -> Event,
    ) {
        let (actor, events) = (&self.store.actors[who], &mut self.store.events);
        if self.store.replaying || !(events.kept | actor.listening).intersects(kind) {
            return;
        }
        let id = ActorId {
            index: who,
            generation: actor.generation,
            world: self.store.stamp,
        };
        // With room already there, the event is built in place.
        if !actor.listening.intersects(kind) && events.fresh.len() != events.fresh.capacity() {
            events.fresh.push(make(id));
        } else {
            self.emit_to_listeners(who, kind, make(id));
        }
    }

    /// Tells the game alone, of something that changes what it shows and nothing that is played.
    pub(crate) fn tell_game(
        &mut self,
        who: ActorIndex,
        kind: EventKinds,
        make: impl FnOnce(ActorId) -> Event,
    ) {
        if !self.store.replaying && self.store.events.kept.intersects(kind) {
            let event = make(self.store.id(who));
            self.store.events.fresh.push(event);
        }
    }

    /// Reports an error that has no caller to go to.
    #[cold]
    pub(crate) fn report(&mut self, who: ActorIndex, error: Error) {
        self.emit(who, EventKinds::FAILURES, |actor| Event::Failed {
            actor,
            error: Arc::new(error),
        });
    }

    /// Opens a window whose ids derive from `origin`, and returns the one to restore.
    #[inline]
    pub(crate) fn open_window(&mut self, origin: u64) -> Window {
        let outer = self.store.window;
        self.store.window.origin = origin;
        self.store.window.made_from = self.store.made.len();
        outer
    }

    #[inline]
    pub(crate) fn close_window(&mut self, outer: Window) {
        self.store.made.truncate(self.store.window.made_from);
        self.store.window = outer;
    }

    /// A new id. In a window it depends only on the window, the actor, `what` it is for and how
    /// many like it came before, so a client that skips other changes still makes the server's ids.
    #[inline]
    pub(crate) fn fresh_id(&mut self, who: ActorIndex, what: u64) -> Id {
        let store = &mut *self.store;
        if store.window.origin == 0 {
            store.serial += 1;
            // A client counts for itself, so its ids must not be taken for the server's.
            return Id(mix(store.serial, store.is_client().into()));
        }
        let mut id = mix(store.window.origin, what ^ u64::from(who.0));
        let made = store.made.get(store.window.made_from..).unwrap_or_default();
        if made.len() >= MATCHED_IDS {
            id = mix(id, made.len() as u64);
        } else {
            while made.contains(&id) {
                id = mix(id, 1);
            }
        }
        store.made.push(id);
        Id(id)
    }

    #[inline]
    pub(crate) fn checkpoint(&mut self) -> Checkpoint {
        let store = &mut *self.store;
        store.unpredictable.take();
        Checkpoint {
            undo: store.undo.len(),
            events: store.events.fresh.len(),
            jobs: store.cascade.lengths(),
            made: store.made.len(),
            shown: store.shown(),
            counters: (store.serial, store.seq),
            rng: store.rng.clone(),
        }
    }

    /// The error, if the work since the last checkpoint failed. On a client, work that needed a
    /// guess fails with [`Error::NotAuthority`], which leaves it to the server.
    #[inline]
    pub(crate) fn verdict(&mut self) -> Result<(), Error> {
        if self.store.unpredictable.take() {
            self.store.fault = None;
            return Err(Error::NotAuthority);
        }
        if self.store.fault.is_none() {
            Ok(())
        } else {
            self.store.fault.take().map_or(Ok(()), Err)
        }
    }

    #[cold]
    pub(crate) fn roll_back(&mut self, to: &Checkpoint) {
        self.undo_attributes(to.undo);
        let store = &mut *self.store;
        store.events.fresh.truncate(to.events);
        store.cascade.truncate(to.jobs);
        store.made.truncate(to.made);
        store.unshow(to.shown);
        (store.serial, store.seq) = to.counters;
        store.rng = to.rng.clone();
        store.fault = None;
    }

    /// Does work that stands whatever a hook says. Its fault is reported, and it neither sees nor
    /// spoils that of the work around it.
    #[inline]
    pub(crate) fn apart(&mut self, who: ActorIndex, work: impl FnOnce(&mut Self)) {
        let earlier = self.store.fault.take();
        work(self);
        if let Some(error) = std::mem::replace(&mut self.store.fault, earlier) {
            self.report(who, error);
        }
    }

    /// Does work that only writes attributes, announces and queues: all of it or none.
    #[inline]
    pub(crate) fn atomically(&mut self, work: impl FnOnce(&mut Self)) -> Result<(), Error> {
        let start = self.checkpoint();
        work(self);
        self.verdict().inspect_err(|_| self.roll_back(&start))
    }
}
