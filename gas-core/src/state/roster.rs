//! A list that keeps its order, and finds or removes a row without a search once it is long.

use std::collections::{BTreeSet, HashMap};

use thin_vec::ThinVec;

/// The most rows that are searched one by one.
pub(crate) const FEW: usize = 16;

/// What a row is found by. Neither may change while it is in a [`Roster`].
pub(crate) trait Row {
    type Group: Copy + Ord;

    fn key(&self) -> u64;

    fn groups(&self) -> impl Iterator<Item = Self::Group> {
        std::iter::empty()
    }

    /// Whether [`groups`](Self::groups) has this one.
    fn is_in(&self, _: Self::Group) -> bool {
        false
    }
}

#[derive(Clone)]
pub(crate) struct Roster<T: Row> {
    /// Only an indexed list has holes.
    places: ThinVec<Option<T>>,
    index: Option<Box<Index<T::Group>>>,
}

#[derive(Clone)]
struct Index<G> {
    keys: HashMap<u64, usize>,
    groups: BTreeSet<(G, usize)>,
}

/// Out of line, so that the search of a short list stays small.
impl<G: Copy + Ord> Index<G> {
    #[inline(never)]
    fn place(&self, key: u64) -> Option<usize> {
        self.keys.get(&key).copied()
    }

    #[inline(never)]
    fn next_in(&self, group: G, from: usize) -> Option<usize> {
        let mut listed = self.groups.range((group, from)..(group, usize::MAX));
        Some(listed.next()?.1)
    }
}

impl<T: Row> Default for Roster<T> {
    fn default() -> Self {
        let (places, index) = Default::default();
        Self { places, index }
    }
}

impl<T: Row> Roster<T> {
    /// Oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.places.iter().filter_map(Option::as_ref)
    }

    /// The rows in order, with at most as many holes among them. A removal may move them.
    pub(crate) fn places(&self) -> &[Option<T>] {
        &self.places
    }

    /// Reads the rows that a search would: see `runtime::prefetch`.
    #[inline]
    pub(crate) fn prefetch(&self) {
        if self.index.is_none() {
            std::hint::black_box(self.places.last().map(Option::is_some));
        }
    }

    #[inline(always)]
    fn place(&self, key: u64) -> Option<usize> {
        let has_key = |row: &Option<T>| row.as_ref().is_some_and(|row| row.key() == key);
        match &self.index {
            None => self.places.iter().position(has_key),
            Some(index) => index.place(key),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> Option<&T> {
        match &self.index {
            None => self.iter().find(|row| row.key() == key),
            Some(index) => self.places[index.place(key)?].as_ref(),
        }
    }

    pub(crate) fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        self.place(key).and_then(|at| self.places[at].as_mut())
    }

    /// The oldest row of a group that is at or after a place, and its own place.
    #[inline(always)]
    pub(crate) fn next_in(&self, group: T::Group, from: usize) -> Option<(usize, &T)> {
        let is_in = |row: &Option<T>| row.as_ref().is_some_and(|row| row.is_in(group));
        let at = match &self.index {
            None => from + self.places[from..].iter().position(is_in)?,
            Some(index) => index.next_in(group, from)?,
        };
        Some((at, self.places[at].as_ref()?))
    }

    /// The rows of a group, oldest first.
    pub(crate) fn group(&self, group: T::Group) -> impl Iterator<Item = &T> {
        let next = move |(at, _): &(usize, &T)| self.next_in(group, at + 1);
        std::iter::successors(self.next_in(group, 0), next).map(|(_, row)| row)
    }

    #[inline]
    pub(crate) fn push(&mut self, row: T) {
        let at = self.places.len();
        if at < FEW && at == self.places.capacity() {
            // Most lists stay short, and every actor has some.
            self.places.reserve_exact(1);
        }
        self.places.push(Some(row));
        if self.index.is_some() {
            self.index_from(at);
        } else if at == FEW {
            self.index_from(0);
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: u64) -> Option<T> {
        let at = self.place(key)?;
        if self.index.is_none() {
            let is_last = at + 1 == self.places.len();
            return if is_last {
                self.places.pop()?
            } else {
                self.places.remove(at)
            };
        }
        self.remove_indexed(key, at)
    }

    fn remove_indexed(&mut self, key: u64, at: usize) -> Option<T> {
        let index = self.index.as_mut()?;
        let row = self.places[at].take()?;
        index.keys.remove(&key);
        for group in row.groups() {
            index.groups.remove(&(group, at));
        }
        if self.places.len() > 2 * index.keys.len() {
            index.groups.clear();
            self.places.retain(Option::is_some);
            self.index_from(0);
        }
        Some(row)
    }

    pub(crate) fn clear(&mut self) {
        self.places.clear();
        self.index = None;
    }

    fn index_from(&mut self, from: usize) {
        let index = self.index.get_or_insert_with(|| {
            let (keys, groups) = Default::default();
            Box::new(Index { keys, groups })
        });
        for (at, row) in (from..).zip(self.places[from..].iter().flatten()) {
            index.keys.insert(row.key(), at);
            index.groups.extend(row.groups().map(|group| (group, at)));
        }
    }
}
