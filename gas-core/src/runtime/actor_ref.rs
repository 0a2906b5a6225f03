//! Reading an actor. The game, hooks, calculations and abilities all read through this.

use super::{ActorState, Store};
use crate::attribute::{AttributeInfo, SetRef, Slot};
use crate::handle::ActorIndex;
use crate::schema::SchemaData;
use crate::{
    ActorId, Attribute, AttributeSet, Error, Named, PlayerId, ReplicationMode, SetId, Spec, Tag,
    TagQuery,
};

/// A world borrowed for reading.
#[derive(Clone, Copy)]
pub(crate) struct View<'store> {
    pub(crate) schema: &'store SchemaData,
    pub(crate) store: &'store Store,
}

impl<'store> View<'store> {
    #[inline]
    pub(crate) fn actor(self, id: ActorId) -> Result<ActorRef<'store>, Error> {
        Ok(self.actor_at(self.store.index(id)?))
    }

    #[inline]
    pub(crate) fn actor_at(self, who: ActorIndex) -> ActorRef<'store> {
        ActorRef {
            view: self,
            who,
            state: self.store.state(who),
        }
    }

    /// A spec's source, if it is here. A client that cannot see it would have to guess.
    pub(crate) fn source_of(self, spec: &Spec) -> Option<ActorRef<'store>> {
        let found = self.store.find(spec.source?);
        if found.is_none() && self.store.is_client() {
            self.store.unpredictable.raise();
        }
        Some(self.actor_at(found?))
    }
}

/// Everything that can be read about one actor. Its `Display` is a report for debugging.
///
/// A tag that is not in the schema is simply not held.
#[derive(Clone, Copy)]
pub struct ActorRef<'store> {
    pub(crate) view: View<'store>,
    pub(crate) who: ActorIndex,
    pub(crate) state: &'store ActorState,
}

impl<'store> ActorRef<'store> {
    /// Its handle.
    #[inline]
    pub fn id(self) -> ActorId {
        self.view.store.id(self.who)
    }

    /// The game's id for its body, if it has one.
    pub fn avatar(self) -> Option<u64> {
        self.state.more().avatar
    }

    /// On the authority, the remote player who owns it. A client is never told.
    pub fn owner(self) -> Option<PlayerId> {
        self.view
            .store
            .actor(self.who)
            .owner
            .filter(|_| !self.view.store.is_client())
    }

    /// Whether this machine drives it: a client its own actors, the authority those with no owner.
    pub fn is_local(self) -> bool {
        self.view.store.actor(self.who).owner.is_some() == self.view.store.is_client()
    }

    /// Who is sent its effects.
    pub fn replication(self) -> ReplicationMode {
        self.view.store.actor(self.who).mode
    }

    /// Its values of one set. On a client, one that is not replicated to it reads as its default.
    #[inline]
    pub fn get<S: AttributeSet>(self) -> Result<S::View<'store>, Error> {
        let store = &self.state.attributes;
        let set = self.view.schema.attributes.sets.position(S::ID.hash);
        match set.and_then(|set| Some((set as u16, store.slots.get(store.start(set as u16)?..)?))) {
            Some((set, slots)) => Ok(S::__view(SetRef {
                slots,
                view: self.view,
                set,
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
    pub(crate) fn set_ref(self, set: u16) -> SetRef<'store> {
        let store = &self.state.attributes;
        let slots = store
            .start(set)
            .and_then(|start| store.slots.get(start..))
            .unwrap_or_default();
        SetRef {
            slots,
            view: self.view,
            set,
        }
    }

    /// Whether it has a set.
    pub fn has_set(self, set: SetId) -> bool {
        self.view
            .schema
            .attributes
            .set_id(set)
            .is_ok_and(|set| self.state.attributes.start(set).is_some())
    }

    /// The current value of an attribute.
    #[inline]
    pub fn value(self, attribute: Attribute) -> Result<f32, Error> {
        self.slot(attribute).map(|slot| slot.current)
    }

    /// The base value of an attribute.
    #[inline]
    pub fn base(self, attribute: Attribute) -> Result<f32, Error> {
        self.slot(attribute).map(|slot| slot.base)
    }

    #[inline]
    pub(crate) fn slot(self, attribute: Attribute) -> Result<Slot, Error> {
        match self
            .view
            .schema
            .attributes
            .find(attribute)
            .and_then(|place| self.state.attributes.get(place))
        {
            Some(slot) if !slot.current.is_nan() => Ok(slot),
            _ => Err(self.unreadable(attribute)),
        }
    }

    #[cold]
    #[inline(never)]
    fn unreadable(self, attribute: Attribute) -> Error {
        match self.view.schema.attributes.lookup(attribute) {
            Err(error) => error,
            Ok(info) if self.state.attributes.position(info.place).is_none() => {
                self.lacks_set(info.place.set)
            }
            Ok(info) => {
                self.view.store.unpredictable.raise();
                Error::Hidden {
                    attribute: info.attribute.clone(),
                }
            }
        }
    }

    #[cold]
    pub(crate) fn lacks_set(self, set: u16) -> Error {
        Error::missing(
            self.id(),
            "attribute set",
            self.view.schema.attributes.sets[usize::from(set)]
                .set
                .name(),
        )
    }

    pub(crate) fn slots(self) -> impl Iterator<Item = (&'store AttributeInfo, Slot)> {
        let store = &self.state.attributes;
        store
            .sets
            .iter()
            .flat_map(move |&(set, _)| self.view.schema.attributes.of_set(set))
            .zip(store.slots.iter().copied())
    }

    /// Each attribute that can be read here, with its current value, by set.
    pub fn attributes(self) -> impl Iterator<Item = (&'store Named<Attribute>, f32)> {
        self.slots()
            .filter(|(_, slot)| !slot.current.is_nan())
            .map(|(info, slot)| (&info.attribute, slot.current))
    }

    /// Whether it holds a tag or one of its descendants.
    #[inline]
    pub fn has_tag(self, tag: Tag) -> bool {
        self.state.tags.has(&self.view.schema.tags, tag)
    }

    /// Whether it holds this very tag.
    pub fn has_exact_tag(self, tag: Tag) -> bool {
        self.state.tags.has_exact(&self.view.schema.tags, tag)
    }

    /// Whether it has any of the tags. Any of nothing is false.
    #[inline]
    pub fn has_any_tag(self, tags: &[Tag]) -> bool {
        self.state.tags.has_any(&self.view.schema.tags, tags)
    }

    /// Whether it has all of the tags. All of nothing is true.
    #[inline]
    pub fn has_all_tags(self, tags: &[Tag]) -> bool {
        tags.iter().all(|&tag| self.has_tag(tag))
    }

    /// Whether its tags pass a query.
    #[inline]
    pub fn matches(self, query: &TagQuery) -> bool {
        query.passes(&self.view.schema.tags, &self.state.tags)
    }

    /// How many times it holds a tag and its descendants.
    pub fn tag_count(self, tag: Tag) -> u32 {
        self.view
            .schema
            .tags
            .family(tag)
            .map_or(0, |family| self.state.tags.count_in(family))
    }

    /// Each tag that it holds directly, with its count, by name.
    pub fn tags(self) -> impl Iterator<Item = (&'store Named<Tag>, u32)> {
        self.state
            .tags
            .held
            .iter()
            .map(move |held| (&self.view.schema.tags.info(held.tag).tag, held.total()))
    }
}
