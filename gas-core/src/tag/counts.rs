//! The tags that one actor holds. Only tags held directly are stored: a parent is a range of them.

use std::ops::Range;

use smallvec::SmallVec;

use super::TagTree;
use crate::id::Tag;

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

/// How many tags an actor can hold and still be asked about without a search.
const FEW: usize = 8;

#[derive(Debug, PartialEq)]
pub(crate) struct TagCounts {
    /// Sorted by tag, with no entry all zero.
    pub(super) held: Vec<Held>,
    /// The first tags again, side by side in the actor itself. The rest of it is `u32::MAX`.
    first: [u32; FEW],
}

crate::state::reusing_clone!(TagCounts { held, first });

impl Default for TagCounts {
    fn default() -> Self {
        Self {
            held: Vec::new(),
            first: [u32::MAX; FEW],
        }
    }
}

impl TagCounts {
    #[inline]
    pub(crate) fn has_in(&self, family: Range<u32>) -> bool {
        if self.held.len() > FEW {
            return self.search(family);
        }
        let width = family.end - family.start;
        self.first.iter().fold(0, |found, tag| {
            found | u32::from(tag.wrapping_sub(family.start) < width)
        }) != 0
    }

    fn search(&self, family: Range<u32>) -> bool {
        let first = self.held.partition_point(|held| held.tag < family.start);
        self.held
            .get(first)
            .is_some_and(|held| held.tag < family.end)
    }

    /// It has no branch on the answers, which a processor could not predict.
    #[inline(always)]
    pub(crate) fn has_any(&self, tree: &TagTree, tags: &[Tag]) -> bool {
        if self.held.len() > FEW {
            return tags
                .iter()
                .any(|&tag| tree.family(tag).is_some_and(|family| self.search(family)));
        }
        let mut found = [0; FEW];
        for &tag in tags {
            let Range { start, end } = tree.family(tag).unwrap_or_default();
            for (found, held) in found.iter_mut().zip(self.first) {
                *found |= u32::from(held.wrapping_sub(start) < end - start).wrapping_neg();
            }
        }
        found.iter().fold(0, |any, found| any | found) != 0
    }

    pub(super) fn clear(&mut self) {
        self.held.clear();
        self.first = [u32::MAX; FEW];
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
        let members = self.held[self.position(family.start)..]
            .iter()
            .take_while(|held| held.tag < family.end);
        members.fold(0, |sum, held| sum.saturating_add(held.total()))
    }

    /// Each tag whose count differs in `after`, with both counts. Children come before their
    /// parents, as when they change one by one.
    pub(crate) fn changes_to(
        &self,
        after: &Self,
        tree: &TagTree,
    ) -> SmallVec<[(u32, u32, u32); 16]> {
        let held = self.held.iter().chain(&after.held).map(|held| held.tag);
        let differs = |&tag: &u32| self.count_in(tag..tag + 1) != after.count_in(tag..tag + 1);
        let counts = |tag| {
            let family = tag..tree.info(tag).end;
            (tag, self.count_in(family.clone()), after.count_in(family))
        };
        let tags = held.filter(differs).flat_map(|tag| tree.lineage(tag));
        let mut changes: SmallVec<[_; 16]> = SmallVec::new();
        for change in tags.map(counts).filter(|(_, old, new)| old != new) {
            if let Err(position) = changes.binary_search_by(|other| change.cmp(other)) {
                changes.insert(position, change);
            }
        }
        changes
    }

    /// Where a tag is, or would be.
    #[inline]
    fn position(&self, tag: u32) -> usize {
        if self.held.len() > FEW {
            return self.held.partition_point(|held| held.tag < tag);
        }
        self.first
            .iter()
            .map(|&held| u32::from(held < tag))
            .sum::<u32>() as usize
    }

    /// Changes a count, never below zero, and returns by how much it really changed.
    #[inline]
    pub(super) fn change(&mut self, tag: u32, holding: Holding, by: i64) -> i64 {
        let (at, before) = (self.position(tag), self.held.len());
        let mut entry = self
            .held
            .get(at)
            .copied()
            .filter(|held| held.tag == tag)
            .unwrap_or(Held {
                tag,
                counts: [0; 3],
            });
        let was_held = entry.counts != [0; 3];
        let old = i64::from(entry.counts[holding as usize]);
        let new = (old + by).clamp(0, i64::from(u32::MAX));
        entry.counts[holding as usize] = new as u32;
        match (was_held, entry.counts != [0; 3]) {
            (true, true) => self.held[at] = entry,
            (true, false) if at + 1 == before => _ = self.held.pop(),
            (true, false) => _ = self.held.remove(at),
            (false, true) => self.held.insert(at, entry),
            (false, false) => {}
        }
        if self.held.len() != before {
            for i in at..FEW.min(before + 1) {
                self.first[i] = self.held.get(i).map_or(u32::MAX, |held| held.tag);
            }
        }
        new - old
    }
}
