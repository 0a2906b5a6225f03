//! The tags that one actor holds. Only tags held directly are stored: a parent is a range of them.

use std::ops::Range;

use super::TagTree;
use crate::Tag;

/// Why a tag is held. Each reason has its own count, so that none can take away another's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holding {
    /// By an effect or a running ability. On a client, also all that the server reported.
    Granted,
    /// Added by the game, and replicated.
    Loose,
    /// Added on this machine alone.
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Held {
    pub(crate) tag: u32,
    pub(crate) counts: [u32; 3],
}

impl Held {
    pub(crate) fn total(&self) -> u32 {
        self.shared()
            .saturating_add(self.counts[Holding::Local as usize])
    }

    /// The count that other machines are told.
    pub(crate) fn shared(&self) -> u32 {
        self.counts[Holding::Granted as usize].saturating_add(self.counts[Holding::Loose as usize])
    }
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct TagCounts {
    /// Sorted by tag, with no entry all zero.
    pub(crate) held: Vec<Held>,
}

crate::world::reusing_clone!(TagCounts { held });

impl TagCounts {
    #[inline]
    pub(crate) fn has_in(&self, family: Range<u32>) -> bool {
        if self.held.len() <= 16 {
            let width = family.end - family.start;
            return self.held.iter().fold(false, |found, held| {
                found | (held.tag.wrapping_sub(family.start) < width)
            });
        }
        let first = self.held.partition_point(|held| held.tag < family.start);
        self.held
            .get(first)
            .is_some_and(|held| held.tag < family.end)
    }

    #[inline]
    pub(crate) fn has(&self, tree: &TagTree, tag: Tag) -> bool {
        tree.family(tag).is_some_and(|family| self.has_in(family))
    }

    pub(crate) fn has_exact(&self, tree: &TagTree, tag: Tag) -> bool {
        tree.find(tag).is_some_and(|id| self.has_in(id..id + 1))
    }

    #[inline]
    pub(crate) fn count_in(&self, family: Range<u32>) -> u32 {
        let first = self.held.partition_point(|held| held.tag < family.start);
        let members = self.held[first..]
            .iter()
            .take_while(|held| held.tag < family.end);
        members.fold(0, |sum, held| sum.saturating_add(held.total()))
    }

    /// Changes a count, never below zero, and returns by how much it really changed.
    #[inline]
    pub(crate) fn change(&mut self, tag: u32, holding: Holding, by: i64) -> i64 {
        let at = match self.held.binary_search_by_key(&tag, |held| held.tag) {
            Ok(at) => at,
            Err(_) if by <= 0 => return 0,
            Err(at) => {
                self.held.insert(
                    at,
                    Held {
                        tag,
                        counts: [0; 3],
                    },
                );
                at
            }
        };
        let count = &mut self.held[at].counts[holding as usize];
        let old = i64::from(*count);
        let new = (old + by).clamp(0, i64::from(u32::MAX));
        *count = new as u32;
        if self.held[at].counts == [0; 3] {
            self.held.remove(at);
        }
        new - old
    }
}
