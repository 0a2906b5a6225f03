//! The attribute values of all actors, in one list.
//!
//! An actor has a run of that list, and a layout that says where each of its sets starts in the run.
//! Actors with the same sets share a layout. So reading a value never touches the actor itself, and
//! costs the same however many attributes it has.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::handle::ActorIndex;
use crate::runtime::{ActorRef, Run, Store};
use crate::state::Placed;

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

/// Sets in order, each with how many attributes it has. The schema keeps the total under 65,536.
type Sets = SmallVec<[(u16, u16); 8]>;

#[derive(Clone, Debug, Default)]
struct Layout {
    sets: Arc<[(u16, u16)]>,
    /// By set: where its slots start, or `ABSENT`.
    starts: Arc<[u16]>,
    len: usize,
}

const ABSENT: u16 = u16::MAX;

/// One actor's values, side by side.
#[derive(Clone, Copy)]
pub(crate) struct Slots<'w> {
    layout: &'w Layout,
    /// The whole list, to which positions refer. A position holds until the actor's sets change.
    slots: &'w [Slot],
    first: usize,
}

impl<'w> Slots<'w> {
    pub(super) fn sets(self) -> impl Iterator<Item = u16> + Clone {
        self.layout.sets.iter().map(|set| set.0)
    }

    #[inline]
    pub(super) fn all(self) -> &'w [Slot] {
        &self.slots[self.first..][..self.layout.len]
    }

    /// Which of [`all`](Self::all) is at a place.
    pub(super) fn nth(self, place: Place) -> Option<usize> {
        Some(self.position(place)? - self.first)
    }

    #[inline(always)]
    pub(crate) fn at(self, position: usize) -> Slot {
        self.slots[position]
    }

    #[inline(always)]
    pub(super) fn start(self, set: u16) -> Option<usize> {
        let start = *self.layout.starts.get(usize::from(set))?;
        (start != ABSENT).then_some(self.first + usize::from(start))
    }

    /// Those from the first of a set on.
    #[inline(always)]
    pub(super) fn starting_at(self, set: u16) -> Option<&'w [Slot]> {
        self.slots.get(self.start(set)?..)
    }

    #[inline(always)]
    pub(crate) fn position(self, place: Place) -> Option<usize> {
        Some(self.start(place.set)? + usize::from(place.index))
    }

    #[inline(always)]
    pub(crate) fn get(self, place: Place) -> Option<Slot> {
        self.slots.get(self.position(place)?).copied()
    }
}

/// The attributes of a state that has been copied or taken out of the world. It is empty in an
/// actor, whose values are in the [`Arena`].
#[derive(Clone, Debug, Default)]
pub(crate) struct AttributeStore(Option<Box<(Layout, Vec<Slot>)>>);

impl AttributeStore {
    pub(super) fn slots(&self) -> Slots<'_> {
        static NONE: std::sync::LazyLock<Layout> = std::sync::LazyLock::new(Layout::default);
        match self.0.as_deref() {
            Some((layout, slots)) => Slots {
                layout,
                slots,
                first: 0,
            },
            None => Slots {
                layout: &NONE,
                slots: &[],
                first: 0,
            },
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Row {
    start: u32,
    layout: u32,
}

#[derive(Clone)]
pub(crate) struct Arena {
    /// One for each place in the list of actors.
    rows: Vec<Row>,
    slots: Vec<Slot>,
    /// Each with the starts of the vacant runs of its length. The first has no sets.
    layouts: Vec<(Layout, Vec<u32>)>,
    numbers: HashMap<Sets, u32>,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            slots: Vec::new(),
            layouts: vec![Default::default()],
            numbers: HashMap::from([(Sets::new(), 0)]),
        }
    }
}

impl Arena {
    #[inline(always)]
    pub(crate) fn of(&self, who: ActorIndex) -> Slots<'_> {
        let Row { start, layout } = self.rows[who];
        Slots {
            layout: &self.layouts[layout as usize].0,
            slots: &self.slots,
            first: start as usize,
        }
    }

    #[inline(always)]
    pub(crate) fn at(&self, position: usize) -> Slot {
        self.slots[position]
    }

    #[inline]
    pub(crate) fn prefetch(&self, who: ActorIndex) {
        let values = self.of(who).all();
        std::hint::black_box((values.first().copied(), values.last().copied()));
    }

    /// It marks nothing for replication.
    #[inline(always)]
    pub(super) fn slot_mut(&mut self, position: usize) -> &mut Slot {
        &mut self.slots[position]
    }

    /// Has a row for each of so many places.
    pub(crate) fn set_places(&mut self, places: usize) {
        for place in places..self.rows.len() {
            self.clear(ActorIndex(place as u32));
        }
        reserve_sparing(&mut self.rows, places);
        self.rows.resize(places, Row::default());
    }

    pub(crate) fn clear(&mut self, who: ActorIndex) {
        self.lay_out(who, &[]);
    }

    /// Gives an actor these sets, and the slots to fill.
    pub(super) fn lay_out(&mut self, who: ActorIndex, sets: &[(u16, u16)]) -> &mut [Slot] {
        let old = self.rows[who];
        let (layout, vacant) = &mut self.layouts[old.layout as usize];
        if layout.sets[..] != *sets {
            match layout.len {
                0 => {}
                len if old.start as usize + len == self.slots.len() => {
                    self.slots.truncate(old.start as usize)
                }
                _ => vacant.push(old.start),
            }
            self.rows[who] = self.occupy(sets);
        }
        let Row { start, layout } = self.rows[who];
        &mut self.slots[start as usize..][..self.layouts[layout as usize].0.len]
    }

    fn occupy(&mut self, sets: &[(u16, u16)]) -> Row {
        let number = self
            .numbers
            .get(sets)
            .copied()
            .unwrap_or_else(|| self.add_layout(sets));
        let (layout, vacant) = &mut self.layouts[number as usize];
        let start = vacant.pop().unwrap_or_else(|| {
            // An empty run must stay within the list when that shrinks.
            let start = if layout.len == 0 { 0 } else { self.slots.len() };
            let end = self.slots.len() + layout.len;
            reserve_sparing(&mut self.slots, end);
            self.slots.resize(end, Slot::default());
            start as u32
        });
        Row {
            start,
            layout: number,
        }
    }

    fn add_layout(&mut self, sets: &[(u16, u16)]) -> u32 {
        let (mut starts, mut len) = (Vec::new(), 0);
        for &(set, count) in sets {
            starts.resize(set.into(), ABSENT);
            starts.push(len as u16);
            len += usize::from(count);
        }
        let number = self.layouts.len() as u32;
        self.layouts.push((
            Layout {
                sets: sets.into(),
                starts: starts.into(),
                len,
            },
            Vec::new(),
        ));
        self.numbers.insert(sets.into(), number);
        number
    }

    /// Adds a set that the actor lacks.
    pub(super) fn insert(
        &mut self,
        who: ActorIndex,
        set: u16,
        new: impl ExactSizeIterator<Item = Slot>,
    ) {
        let (mut sets, mut slots) = self.unpacked(who);
        let at = sets.partition_point(|other| other.0 < set);
        let start = sets[..at].iter().map(|other| usize::from(other.1)).sum();
        sets.insert(at, (set, new.len() as u16));
        slots.insert_many(start, new);
        self.lay_out(who, &sets).copy_from_slice(&slots);
    }

    pub(super) fn remove(&mut self, who: ActorIndex, set: u16) {
        let (mut sets, mut slots) = self.unpacked(who);
        if let Some(at) = sets.iter().position(|other| other.0 == set) {
            let start: usize = sets[..at].iter().map(|other| usize::from(other.1)).sum();
            slots.drain(start..start + usize::from(sets.remove(at).1));
            self.lay_out(who, &sets).copy_from_slice(&slots);
        }
    }

    fn unpacked(&self, who: ActorIndex) -> (Sets, SmallVec<[Slot; 64]>) {
        let own = self.of(who);
        (own.layout.sets[..].into(), own.all().into())
    }

    /// It reuses the copy's buffers.
    pub(crate) fn copy_out(&self, who: ActorIndex, copy: &mut AttributeStore) {
        let layout = &self.layouts[self.rows[who].layout as usize].0;
        let copy = &mut **copy
            .0
            .get_or_insert_with(|| Box::new((layout.clone(), Vec::new())));
        if !Arc::ptr_eq(&copy.0.sets, &layout.sets) {
            copy.0 = layout.clone();
        }
        self.of(who).all().clone_into(&mut copy.1);
    }

    pub(crate) fn copy_in(&mut self, who: ActorIndex, copy: &AttributeStore) {
        let copy = copy.slots();
        self.lay_out(who, &copy.layout.sets)
            .copy_from_slice(copy.all());
    }
}

/// Makes room for `len` items, and leaves less unused than doubling would.
fn reserve_sparing<T>(list: &mut Vec<T>, len: usize) {
    if len > list.capacity() {
        list.reserve_exact(len - list.len() + len / 16);
    }
}

impl Store {
    /// The arena, to change an actor's values or sets.
    #[inline(always)]
    pub(super) fn change_values(&mut self, who: ActorIndex) -> &mut Arena {
        self.mark_dirty(who, AttributeStore::DIRTY);
        &mut self.values
    }
}

impl<'w> ActorRef<'w> {
    #[inline(always)]
    pub(crate) fn values(self) -> Slots<'w> {
        self.view.store.values.of(self.who)
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(crate) fn values(&self, who: ActorIndex) -> Slots<'_> {
        self.store.values.of(who)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand_pcg::Pcg32;
    use rand_pcg::rand_core::Rng;

    use super::*;

    #[test]
    fn actors_keep_their_values_while_sets_come_and_go_and_vacant_runs_are_used_again() {
        const ACTORS: usize = 5;
        let (mut rng, mut arena) = (Pcg32::new(1, 1), Arena::default());
        let mut plain = vec![BTreeMap::<u16, Vec<Slot>>::new(); ACTORS];
        arena.set_places(ACTORS);
        for step in 0..5000 {
            let (who, set) = (
                ActorIndex(rng.next_u32() % ACTORS as u32),
                rng.next_u32() as u16 % 3,
            );
            if plain[who].remove(&set).is_some() {
                arena.remove(who, set);
            } else {
                let slots: Vec<_> = (0..=set)
                    .map(|i| Slot {
                        base: step as f32,
                        current: i.into(),
                    })
                    .collect();
                arena.insert(who, set, slots.iter().copied());
                plain[who].insert(set, slots);
            }
            for (who, sets) in ActorIndex::below(ACTORS).zip(&plain) {
                for set in 0..3 {
                    let found = arena
                        .of(who)
                        .starting_at(set)
                        .map(|slots| &slots[..=set.into()]);
                    assert_eq!(found, sets.get(&set).map(Vec::as_slice));
                }
            }
        }
        // At worst each actor has had each of the layouts at once, and a set is in four of them.
        assert!(arena.slots.len() <= ACTORS * 4 * (1 + 2 + 3));
    }
}
