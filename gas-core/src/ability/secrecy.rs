//! Whether an ability's code has read what the other copy of it may not have.
//!
//! A server tells an owner its fields only while the owner could have worked them out, and a client
//! does not end the server's copy on the strength of what it sees of other actors.

use std::sync::Arc;

use super::Side;
use super::grant_state::Rested;
use crate::event::Event;
use crate::handle::ActorIndex;
use crate::id::Attribute;
use crate::net::ReplicationMode;
use crate::net::Viewer;
use crate::runtime::{ActorRef, Flag, Run};
use crate::schema::SchemaData;
use crate::state::Row;

/// Raised by such a read. It is shared, so that a value which outlives the borrow of the world can
/// still raise it.
#[derive(Debug, Default)]
pub(crate) struct Witness(pub(crate) Arc<Flag>);

/// Each copy of a world has its own.
impl Clone for Witness {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SchemaData {
    fn hides_from_owner(&self, attribute: Attribute) -> bool {
        self.attributes
            .lookup(attribute)
            .is_ok_and(|info| !info.def.audience.includes(Viewer::Owner))
    }
}

impl ActorRef<'_> {
    /// Notes a read of something that the actor's owner is not sent.
    #[inline]
    pub(crate) fn reveal(self) {
        if self.watched {
            self.view.store.witness.0.raise();
        }
    }

    #[inline]
    pub(crate) fn note_read(self, attribute: Attribute) {
        if self.watched && self.view.schema.hides_from_owner(attribute) {
            self.reveal();
        }
    }
}

impl Run<'_> {
    /// Notes what a task of the server's copy is told, if the client's copy is not.
    pub(crate) fn note_heard(&self, who: ActorIndex, event: &Event) {
        let hidden = match event {
            Event::Gameplay { .. } => false,
            Event::AttributeChanged { attribute, .. }
                if self.schema.hides_from_owner(*attribute) =>
            {
                true
            }
            _ => event.actor() != Some(self.store.id(who)),
        };
        if hidden {
            self.store.witness.0.raise();
        }
    }

    /// Puts what has been witnessed down to an activation.
    pub(crate) fn note_witnessed(&mut self, who: ActorIndex, position: usize) {
        let witnessed = self.store.witness.0.take_shared();
        let is_minimal = self.state(who).head.mode() == ReplicationMode::Minimal;
        let link = &mut self.activation_mut(who, position).link;
        match link.side {
            Side::Follower => link.secret |= witnessed || is_minimal,
            Side::Driver => link.guessed |= witnessed,
            Side::Solo => {}
        }
    }

    /// Keeps all that an actor's abilities hold from whoever owns it next.
    pub(crate) fn keep_fields_secret(&mut self, who: ActorIndex) {
        self.store
            .activations_mut(who)
            .for_each(|running| running.link.secret = true);
        let resting = &mut self.store.local_mut(who).resting.0;
        for key in resting.iter().map(Row::key).collect::<Vec<_>>() {
            resting
                .get_mut(key)
                .into_iter()
                .for_each(Rested::keep_secret);
        }
    }
}
