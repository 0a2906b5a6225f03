//! One actor's attribute values, side by side.

use smallvec::SmallVec;

/// The values of one attribute. Both are NaN if it is hidden from this client, and never otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Slot {
    pub(crate) base: f32,
    pub(crate) current: f32,
}

impl Slot {
    /// A value with no modifiers.
    pub(super) fn of(value: f32) -> Self {
        Self {
            base: value,
            current: value,
        }
    }
}

/// Where an attribute is: its number in the schema, its set, and its position in that set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) id: u32,
    pub(super) set: u16,
    pub(crate) index: u16,
}

/// In this order, the sets share a cache line with the first values.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct AttributeStore {
    /// Each set that the actor has, sorted, with where its slots start.
    pub(super) sets: SmallVec<[(u16, u16); 4]>,
    /// Most actors' values lie in the world's list of actors itself, one pointer nearer.
    pub(super) slots: SmallVec<[Slot; 13]>,
}

crate::state::reusing_clone!(AttributeStore { sets, slots });

impl AttributeStore {
    #[inline]
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    pub(super) fn start(&self, set: u16) -> Option<usize> {
        self.sets
            .iter()
            .find(|entry| entry.0 == set)
            .map(|entry| usize::from(entry.1))
    }

    #[inline]
    pub(crate) fn position(&self, place: Place) -> Option<usize> {
        Some(self.start(place.set)? + usize::from(place.index))
    }

    #[inline]
    pub(crate) fn get(&self, place: Place) -> Option<Slot> {
        self.slots.get(self.position(place)?).copied()
    }

    /// Adds a set that the actor lacks. The schema keeps the total under 65,536 attributes.
    pub(super) fn insert(&mut self, set: u16, slots: impl ExactSizeIterator<Item = Slot>) {
        let at = self.sets.partition_point(|entry| entry.0 < set);
        let start = self
            .sets
            .get(at)
            .map_or(self.slots.len(), |entry| usize::from(entry.1));
        for later in &mut self.sets[at..] {
            later.1 += slots.len() as u16;
        }
        self.sets.insert(at, (set, start as u16));
        self.slots.reserve_exact(slots.len());
        self.slots.insert_many(start, slots);
    }

    pub(super) fn remove(&mut self, set: u16, len: usize) {
        let Some(at) = self.sets.iter().position(|entry| entry.0 == set) else {
            return;
        };
        let start = usize::from(self.sets.remove(at).1);
        for later in &mut self.sets[at..] {
            later.1 -= len as u16;
        }
        self.slots.drain(start..start + len);
    }
}
