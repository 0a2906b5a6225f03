//! Reading one attribute of many actors.

use std::fmt;

use super::Place;
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex};
use crate::id::Attribute;
use crate::runtime::View;
use crate::world::World;

/// The current value of one attribute on every actor, for AI and HUDs. [`World::values`] gives it.
#[derive(Clone, Copy)]
pub struct AttributeValues<'w> {
    view: View<'w>,
    attribute: Attribute,
    place: Place,
}

impl World {
    /// Looks an attribute up once, to read it on many actors.
    pub fn values(&self, attribute: Attribute) -> Result<AttributeValues<'_>, Error> {
        let view = self.view();
        let place = view.schema.attributes.lookup(attribute)?.place;
        Ok(AttributeValues {
            view,
            attribute,
            place,
        })
    }
}

impl AttributeValues<'_> {
    /// One actor's value, or the error that [`ActorRef::value`](crate::ActorRef::value) would give.
    #[inline]
    pub fn of(self, actor: ActorId) -> Result<f32, Error> {
        let who = self.view.store.index(actor)?;
        self.readable(who)
            .ok_or_else(|| self.view.actor_at(who).unreadable(self.attribute))
    }

    /// Each actor whose value can be read here, in the order of [`World::actors`]. It skips those
    /// that lack the set, and on a client those whose value is hidden.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (ActorId, f32)> {
        let store = self.view.store;
        store
            .living()
            .filter_map(move |who| Some((store.id(who), self.readable(who)?)))
    }

    #[inline]
    fn readable(self, who: ActorIndex) -> Option<f32> {
        let slot = self.view.store.values.of(who).get(self.place)?;
        (!slot.current.is_nan()).then_some(slot.current)
    }
}

impl fmt::Debug for AttributeValues<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
