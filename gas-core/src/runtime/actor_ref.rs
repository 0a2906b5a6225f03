//! Reading an actor. The game, hooks, calculations and abilities all read through this.

use super::Store;
use crate::effect::Spec;
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::net::ReplicationMode;
use crate::schema::SchemaData;
use crate::state::ActorState;

/// A world borrowed for reading.
#[derive(Clone, Copy)]
pub(crate) struct View<'w> {
    pub(crate) schema: &'w SchemaData,
    pub(crate) store: &'w Store,
}

impl<'w> View<'w> {
    #[inline]
    pub(crate) fn state(self, who: ActorIndex) -> &'w ActorState {
        self.store.state(who)
    }

    #[inline]
    pub(crate) fn actor(self, id: ActorId) -> Result<ActorRef<'w>, Error> {
        Ok(self.actor_at(self.store.index(id)?))
    }

    #[inline]
    pub(crate) fn actor_at(self, who: ActorIndex) -> ActorRef<'w> {
        ActorRef {
            view: self,
            who,
            state: self.state(who),
            watched: false,
        }
    }

    /// A spec's source, if it is here. A client that cannot see it cannot know what it holds.
    pub(crate) fn source_of(self, spec: &Spec) -> Option<ActorRef<'w>> {
        let found = self.store.find(spec.source?);
        if found.is_none() {
            self.store.cannot_know();
        }
        Some(self.actor_at(found?))
    }
}

/// Everything that can be read about one actor. Its `Display` is a report for debugging.
///
/// A tag that is not in the schema is simply not held.
#[derive(Clone, Copy)]
pub struct ActorRef<'w> {
    pub(crate) view: View<'w>,
    pub(crate) who: ActorIndex,
    pub(crate) state: &'w ActorState,
    /// Whether the server's copy of a predicted ability is reading, so that hidden reads are noted.
    pub(crate) watched: bool,
}

impl<'w> ActorRef<'w> {
    /// Its handle.
    #[inline]
    pub fn id(self) -> ActorId {
        self.view.store.id(self.who)
    }

    /// The game's id for its body, if it has one.
    pub fn avatar(self) -> Option<u64> {
        self.state.head.avatar()
    }

    /// On the authority, the remote player who owns it. A client is never told.
    pub fn owner(self) -> Option<PlayerId> {
        self.reveal();
        self.view.store.known_owner(self.who)
    }

    /// Whether this machine drives it: a client its own actors, the authority those with no owner.
    pub fn is_local(self) -> bool {
        self.view.store.drives(self.who)
    }

    #[inline]
    pub(crate) fn local(self) -> &'w crate::state::Local {
        self.view.store.local(self.who)
    }

    /// Who is sent its effects.
    pub fn replication(self) -> ReplicationMode {
        self.state.head.mode()
    }
}
