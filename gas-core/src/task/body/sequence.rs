//! What a `for` loop that waits can go through. Its place has to be saved, which few iterators allow.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter::Rev;
use std::ops::{Range, RangeFrom, RangeInclusive};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[diagnostic::on_unimplemented(
    message = "a loop that waits cannot go through a `{Self}`",
    label = "its place cannot be saved",
    note = "loop over a range, an array or an owned list; for any other iterator, add `.collect::<Vec<_>>()`"
)]
pub trait Sequence {
    type Cursor: Iterator;

    fn cursor(self) -> Self::Cursor;
}

#[inline]
pub fn cursor<S: Sequence>(sequence: S) -> S::Cursor {
    sequence.cursor()
}

/// What is left of an inclusive range. Serde's own form forgets whether one is used up.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counting<T> {
    left: Option<(T, T)>,
    down: bool,
}

impl<T: Clone> Counting<T> {
    fn new(mut range: impl DoubleEndedIterator<Item = T>, down: bool) -> Self {
        let first = range.next();
        let left = first.map(|first| (first.clone(), range.next_back().unwrap_or(first)));
        Self { left, down }
    }
}

impl<T: Clone> Iterator for Counting<T>
where
    RangeInclusive<T>: DoubleEndedIterator<Item = T>,
{
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let mut range = self.left.take().map(|(least, most)| least..=most)?;
        let item = if self.down {
            range.next_back()
        } else {
            range.next()
        };
        *self = Self::new(range, self.down);
        item
    }
}

/// What is left of a list.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Listed<L>(L);

impl<T> Iterator for Listed<VecDeque<T>> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.pop_front()
    }
}

impl<T, const N: usize> Iterator for Listed<SmallVec<[T; N]>> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        (!self.0.is_empty()).then(|| self.0.remove(0))
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty => $cursor:ty $([$($bounds:tt)*])?, $make:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Sequence for $sequence $(where $($bounds)*)? {
            type Cursor = $cursor;

            #[inline]
            fn cursor(self) -> $cursor {
                let make: fn(Self) -> $cursor = $make;
                make(self)
            }
        }
    )*};
}

sequences! {
    [T] Range<T> => Self [Self: Iterator], |range| range;
    [T] RangeFrom<T> => Self [Self: Iterator], |range| range;
    [T: Clone] RangeInclusive<T> => Counting<T> [Self: DoubleEndedIterator<Item = T>], |range| Counting::new(range, false);
    [T: Clone] Rev<Range<T>> => Counting<T> [Range<T>: DoubleEndedIterator<Item = T>, RangeInclusive<T>: DoubleEndedIterator<Item = T>], |range| Counting::new(range.rev(), true);
    [T: Clone] Rev<RangeInclusive<T>> => Counting<T> [RangeInclusive<T>: DoubleEndedIterator<Item = T>], |range| Counting::new(range.rev(), true);
    [T, const N: usize] [T; N] => Listed<SmallVec<[T; N]>>, |array| Listed(array.into());
    [T] Vec<T> => Listed<VecDeque<T>>, |list| Listed(list.into());
    [T] VecDeque<T> => Listed<Self>, Listed;
    [T] BTreeSet<T> => Listed<VecDeque<T>>, |set| Listed(set.into_iter().collect());
    [K, V] BTreeMap<K, V> => Listed<VecDeque<(K, V)>>, |map| Listed(map.into_iter().collect());
}
