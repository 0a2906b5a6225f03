//! A list whose items have stable ids.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::Replicate;

/// The highest next id that a decoded array may have. It leaves more ids than a game can use.
pub(super) const MAX_NEXT_ID: u64 = 1 << 62;

/// Names one item of one [`FastArray`], on every machine. Later items have greater ids.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Replicate,
)]
pub struct ItemId(pub(super) u64);

impl ItemId {
    /// The id as a number: how many items were pushed before this one.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A list that replicates item by item: only added, changed and removed items travel, and of a
/// changed item only the changed fields.
///
/// Items keep the order in which they were pushed, and an id is never used again. Edit them
/// freely: changes are found by comparison, so there is nothing to mark dirty.
///
/// ```
/// use gas_core::delta::{Change, FastArray};
///
/// let mut arrows = FastArray::new();
/// let quiver = arrows.push(20_u32);
/// let before = arrows.clone();
/// *arrows.get_mut(quiver).unwrap() -= 1;
///
/// let changes: Vec<_> = arrows.changes(&before).collect();
/// assert!(matches!(changes[..], [Change::Changed { old: 20, new: 19, .. }]));
/// ```
#[derive(PartialEq, Eq, Serialize)]
pub struct FastArray<T> {
    /// In ascending id order, and all below `next`.
    pub(super) items: Vec<(ItemId, T)>,
    pub(super) next: u64,
}

/// One difference between two states of a [`FastArray`].
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub enum Change<'a, T> {
    /// An item is gone.
    #[non_exhaustive]
    Removed {
        /// The id it had.
        id: ItemId,
        /// Its last value.
        item: &'a T,
    },
    /// An item is new.
    #[non_exhaustive]
    Added {
        /// Its id.
        id: ItemId,
        /// Its value.
        item: &'a T,
    },
    /// An item has another value.
    #[non_exhaustive]
    Changed {
        /// Its id.
        id: ItemId,
        /// The value before.
        old: &'a T,
        /// The value now.
        new: &'a T,
    },
}

impl<T> FastArray<T> {
    /// An empty array.
    pub const fn new() -> Self {
        Self {
            items: Vec::new(),
            next: 0,
        }
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: T) -> ItemId {
        let id = self.next_id();
        self.next += 1;
        self.items.push((id, item));
        id
    }

    /// The id that the next [`push`](Self::push) will return.
    pub fn next_id(&self) -> ItemId {
        ItemId(self.next)
    }

    /// The item with this id, found by binary search.
    pub fn get(&self, id: ItemId) -> Option<&T> {
        self.position(id).map(|index| &self.items[index].1)
    }

    /// The item with this id, to edit.
    pub fn get_mut(&mut self, id: ItemId) -> Option<&mut T> {
        self.position(id).map(|index| &mut self.items[index].1)
    }

    /// Takes an item out and moves the later ones up. To remove many, use [`retain`](Self::retain).
    pub fn remove(&mut self, id: ItemId) -> Option<T> {
        self.position(id).map(|index| self.items.remove(index).1)
    }

    /// Removes, in one pass, the items for which `keep` returns false.
    pub fn retain(&mut self, mut keep: impl FnMut(ItemId, &mut T) -> bool) {
        self.items.retain_mut(|(id, item)| keep(*id, item));
    }

    /// Removes every item. Their ids stay used.
    pub fn clear(&mut self) {
        self.items.clear();
    }

    /// The items and their ids, oldest first.
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = (ItemId, &T)> + ExactSizeIterator + Clone {
        self.items.iter().map(|(id, item)| (*id, item))
    }

    /// The items and their ids, oldest first, to edit.
    pub fn iter_mut(
        &mut self,
    ) -> impl DoubleEndedIterator<Item = (ItemId, &mut T)> + ExactSizeIterator {
        self.items.iter_mut().map(|(id, item)| (*id, item))
    }

    /// The items, oldest first.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.items.iter().map(|(_, item)| item)
    }

    /// How many items there are.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// What turns `old` into `self`: every removal, then every addition, then every change, each
    /// group in id order. Items are compared with [`Replicate::same`].
    pub fn changes<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = Change<'a, T>>
    where
        T: Replicate,
    {
        let removed = old
            .paired_with(self)
            .filter_map(|(id, item, new)| new.is_none().then_some(Change::Removed { id, item }));
        let added = self
            .paired_with(old)
            .filter_map(|(id, item, old)| old.is_none().then_some(Change::Added { id, item }));
        let changed = self.paired_with(old).filter_map(|(id, new, old)| {
            let old = old.filter(|old| !new.same(old))?;
            Some(Change::Changed { id, old, new })
        });
        removed.chain(added).chain(changed)
    }

    /// Each item beside the item of `other` that has its id, in one pass over both.
    fn paired_with<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (ItemId, &'a T, Option<&'a T>)> {
        let mut others = other.iter().peekable();
        self.iter().map(move |(id, item)| {
            while others.next_if(|other| other.0 < id).is_some() {}
            let other = others.next_if(|other| other.0 == id);
            (id, item, other.map(|other| other.1))
        })
    }

    fn position(&self, id: ItemId) -> Option<usize> {
        self.items.binary_search_by_key(&id, |entry| entry.0).ok()
    }
}

impl<T> Default for FastArray<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for FastArray<T> {
    fn clone(&self) -> Self {
        let (items, next) = (self.items.clone(), self.next);
        Self { items, next }
    }

    fn clone_from(&mut self, source: &Self) {
        // Not `Vec::clone_from`: a tuple does not pass `clone_from` on to its fields.
        self.items.truncate(source.len());
        let (shared, extra) = source.items.split_at(self.len());
        for (to, from) in self.items.iter_mut().zip(shared) {
            to.0 = from.0;
            to.1.clone_from(&from.1);
        }
        self.items.extend_from_slice(extra);
        self.next = source.next;
    }
}

impl<T: fmt::Debug> fmt::Debug for FastArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.iter().map(|(id, item)| (id.0, item));
        f.debug_map().entries(entries).finish()
    }
}

impl<T> FromIterator<T> for FastArray<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<_> = (0..).map(ItemId).zip(items).collect();
        let next = items.len() as u64;
        Self { items, next }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for FastArray<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "FastArray")]
        struct Unchecked<T> {
            items: Vec<(ItemId, T)>,
            next: u64,
        }

        let Unchecked { items, next } = Unchecked::deserialize(deserializer)?;
        let ids = items.iter().map(|(id, _)| id.0).chain([next]);
        if next > MAX_NEXT_ID || !ids.is_sorted_by(|a, b| a < b) {
            let reason = "a FastArray's item ids must ascend, below its next id";
            return Err(de::Error::custom(reason));
        }
        Ok(Self { items, next })
    }
}
