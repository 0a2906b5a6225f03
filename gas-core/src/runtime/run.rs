//! A world borrowed for changing. Every rule is a method of [`Run`], in its concept's folder.

use std::hint::cold_path;
use std::sync::Arc;

use super::{Store, View};
use crate::error::Error;
use crate::event::{Event, EventKinds, emit};
use crate::handle::{ActorId, ActorIndex, Id, PlayerId};
use crate::host::Host;
use crate::name::mix;
use crate::schema::{Schema, SchemaData};
use crate::state::{ActorState, Local};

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

impl Run<'_> {
    /// Runs a call of the game's, then all that it sets off.
    #[inline(always)]
    pub(crate) fn call<R>(
        mut self,
        work: impl FnOnce(&mut Run<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        match work(&mut self) {
            Ok(value) => self.finish_call().map(|()| value),
            Err(error) => Err(self.fail_call(error)),
        }
    }

    #[inline(always)]
    fn finish_call(&mut self) -> Result<(), Error> {
        if self.store.cascade.is_busy() || self.store.timers.any_due() {
            self.settle();
            if let Some(error) = self.store.cascade.finish() {
                self.rest();
                return Err(error);
            }
        }
        self.rest();
        Ok(())
    }

    #[cold]
    fn fail_call(&mut self, error: Error) -> Error {
        self.finish_call().err().unwrap_or(error)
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

    #[inline]
    pub(crate) fn state(&self, who: ActorIndex) -> &ActorState {
        self.store.state(who)
    }

    #[inline]
    pub(crate) fn local(&self, who: ActorIndex) -> &Local {
        self.store.local(who)
    }

    /// Ends a call.
    #[inline(always)]
    fn rest(&mut self) {
        self.store.cascade.actions = 0;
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
            return cold_path();
        }
        let id = ActorId {
            index: who,
            generation: actor.generation,
            world: self.store.stamp,
        };
        let heard = actor.listening.intersects(kind);
        events.fresh.push_on(id, make);
        if heard {
            cold_path();
            self.share_last_event(who, kind);
        }
    }

    /// Keeps an event for the game, whether or not its actor is still there. Tasks do not hear it.
    #[inline(always)]
    pub(crate) fn tell_game(&mut self, kind: EventKinds, make: impl FnOnce() -> Event) {
        if !self.store.replaying && self.store.events.kept.intersects(kind) {
            self.store.events.fresh.push(make);
        }
    }

    /// Reports an error that has no caller to go to.
    #[cold]
    pub(crate) fn report(&mut self, who: ActorIndex, error: Error) {
        self.store.fail_trial(&error);
        emit!(self, who => Failed { error: Arc::new(error) });
    }

    /// Opens a window whose ids derive from `origin`, and returns the one to restore.
    #[inline(always)]
    pub(crate) fn open_window(&mut self, origin: u64) -> Window {
        let outer = self.store.window;
        self.store.window.origin = origin;
        self.store.window.made_from = self.store.made.len();
        outer
    }

    #[inline(always)]
    pub(crate) fn close_window(&mut self, outer: Window) {
        self.store.made.truncate(self.store.window.made_from);
        self.store.window = outer;
    }

    /// A new id. In a window it depends only on the window, the actor, `what` it is for and how
    /// many like it came before, so a client that skips other changes still makes the server's ids.
    #[inline(always)]
    pub(crate) fn fresh_id(&mut self, who: ActorIndex, what: u64) -> Id {
        let store = &mut *self.store;
        if store.window.origin == 0 {
            store.serial += 1;
            return Id(mix(store.serial, store.id_space()));
        }
        self.id_in_window(who, what)
    }

    fn id_in_window(&mut self, who: ActorIndex, what: u64) -> Id {
        let store = &mut *self.store;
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
}
