//! Reading an actor's attributes.

use super::{AttributeInfo, AttributeSet, SetRef, Slot};
use crate::error::Error;
use crate::handle::ActorIndex;
use crate::id::{Attribute, SetId};
use crate::name::Named;
use crate::runtime::{ActorRef, View};

impl<'w> ActorRef<'w> {
    /// Its values of one set. On a client, one that is not replicated to it reads as its default.
    #[inline(always)]
    pub fn get<S: AttributeSet>(self) -> Result<S::View<'w>, Error> {
        let store = self.values();
        let set = self.view.schema.attributes.sets.position(S::ID.hash);
        match set.and_then(|set| Some((set as u16, store.starting_at(set as u16)?))) {
            Some((set, slots)) => Ok(S::__view(SetRef {
                slots,
                view: self.view,
                set,
                watched: self.watched,
            })),
            None => Err(Self::no_set(self.view, self.who, S::ID)),
        }
    }

    #[cold]
    #[inline(never)]
    fn no_set(view: View<'_>, who: ActorIndex, set: SetId) -> Error {
        view.schema
            .attributes
            .set_id(set)
            .map_or_else(|error| error, |set| view.actor_at(who).lacks_set(set))
    }

    #[inline]
    pub(super) fn set_ref(self, set: u16) -> SetRef<'w> {
        let store = self.values();
        let slots = store.starting_at(set).unwrap_or_default();
        SetRef {
            slots,
            view: self.view,
            set,
            watched: self.watched,
        }
    }

    /// Whether it has a set.
    pub fn has_set(self, set: SetId) -> bool {
        self.view
            .schema
            .attributes
            .set_id(set)
            .is_ok_and(|set| self.values().start(set).is_some())
    }

    /// The current value of an attribute.
    #[inline]
    pub fn value(self, attribute: Attribute) -> Result<f32, Error> {
        self.note_read(attribute);
        self.slot(attribute).map(|slot| slot.current)
    }

    /// The base value of an attribute.
    #[inline]
    pub fn base(self, attribute: Attribute) -> Result<f32, Error> {
        self.note_read(attribute);
        self.slot(attribute).map(|slot| slot.base)
    }

    #[inline]
    pub(crate) fn slot(self, attribute: Attribute) -> Result<Slot, Error> {
        match self
            .view
            .schema
            .attributes
            .find(attribute)
            .and_then(|place| self.values().get(place))
        {
            Some(slot) if !slot.current.is_nan() => Ok(slot),
            _ => Err(self.unreadable(attribute)),
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn unreadable(self, attribute: Attribute) -> Error {
        match self.view.schema.attributes.lookup(attribute) {
            Err(error) => error,
            Ok(info) if self.values().position(info.place).is_none() => {
                self.lacks_set(info.place.set)
            }
            Ok(info) => {
                self.view.store.unpredictable.raise_for(info.place.id);
                Error::Hidden {
                    attribute: info.attribute.clone(),
                }
            }
        }
    }

    #[cold]
    pub(super) fn lacks_set(self, set: u16) -> Error {
        Error::missing(
            self.id(),
            "attribute set",
            self.view.schema.attributes.sets[usize::from(set)]
                .set
                .name(),
        )
    }

    pub(super) fn slots(self) -> impl Iterator<Item = (&'w AttributeInfo, Slot)> {
        let store = self.values();
        store
            .sets()
            .flat_map(move |set| self.view.schema.attributes.of_set(set))
            .zip(store.all().iter().copied())
    }

    /// Each attribute that can be read here, with its current value, by set.
    pub fn attributes(self) -> impl Iterator<Item = (&'w Named<Attribute>, f32)> {
        self.reveal();
        self.slots()
            .filter(|(_, slot)| !slot.current.is_nan())
            .map(|(info, slot)| (&info.attribute, slot.current))
    }
}
