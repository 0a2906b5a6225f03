//! The tags that one actor holds. Only tags held directly are stored: a parent is a range of them.

use std::ops::Range;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::TagTree;
use super::span::{LANES, Span, any_marked, narrow};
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
    pub(super) tag: u32,
    pub(super) counts: [u32; 3],
}

impl Held {
    pub(super) fn total(&self) -> u32 {
        self.shared()
            .saturating_add(self.counts[Holding::Local as usize])
    }

    /// The count that other machines are told.
    pub(super) fn shared(&self) -> u32 {
        self.counts[Holding::Granted as usize].saturating_add(self.counts[Holding::Loose as usize])
    }
}

/// A bit that stands for a tag in a summary, shared by tags whose numbers are 64 apart.
#[inline]
pub(crate) fn tag_bit(tag: u32) -> u64 {
    1 << (tag % 64)
}

/// How many tags lie in the actor itself.
const NEAR: usize = 3 * LANES;

const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct TagCounts {
    /// The first few of `held`, filled up with `u16::MAX`. A question goes to the heap only if it
    /// reaches past the last of these, so each further tag costs a little, and none costs much.
    /// While it holds a tag whose number does not fit, all are zero, and every question goes there.
    near: [u16; NEAR],
    /// In order. None has only counts of zero.
    held: ThinVec<Held>,
}

impl Default for TagCounts {
    fn default() -> Self {
        Self {
            near: [u16::MAX; NEAR],
            held: ThinVec::new(),
        }
    }
}

impl TagCounts {
    #[inline]
    pub(crate) fn prefetch(&self) {
        std::hint::black_box(self.held.len());
    }

    pub(super) fn held(&self) -> impl Iterator<Item = Held> + Clone {
        self.held.iter().copied()
    }

    /// Whether it holds a tag in any of some ranges. It has no branch on the answers, which a
    /// processor could not predict.
    #[inline(always)]
    pub(crate) fn has_in_any(&self, families: impl Iterator<Item = Range<u32>>) -> bool {
        let (mut found, mut lanes) = (false, [0; LANES]);
        if self.has_few() {
            for family in families {
                Span::of(family).mark(&self.near[..LANES], &mut lanes);
            }
        } else {
            for family in families {
                if family.end > self.near[NEAR - 1].into() {
                    found |= self.search(family);
                } else {
                    Span::of(family).mark(&self.near, &mut lanes);
                }
            }
        }
        found | any_marked(lanes)
    }

    /// Whether the first [`LANES`] of `near` are all that it holds.
    #[inline(always)]
    fn has_few(&self) -> bool {
        self.near[LANES] == u16::MAX
    }

    #[inline]
    pub(crate) fn has_in(&self, family: Range<u32>) -> bool {
        self.has_in_any([family].into_iter())
    }

    #[inline(never)]
    fn search(&self, family: Range<u32>) -> bool {
        self.held
            .get(self.position(family.start))
            .is_some_and(|held| held.tag < family.end)
    }

    #[inline(always)]
    pub(super) fn has_any(&self, tree: &TagTree, tags: &[Tag]) -> bool {
        if !self.has_few() {
            return self.has_in_any(tags.iter().map(|&tag| tree.family(tag).unwrap_or_default()));
        }
        let (near, mut lanes) = (self.near, [0; LANES]);
        tree.spans(tags)
            .for_each(|span| span.mark(&near[..LANES], &mut lanes));
        any_marked(lanes)
    }

    pub(super) fn clear(&mut self) {
        self.near = [u16::MAX; NEAR];
        self.held.clear();
    }

    #[inline]
    pub(super) fn has(&self, tree: &TagTree, tag: Tag) -> bool {
        tree.family(tag).is_some_and(|family| self.has_in(family))
    }

    pub(super) fn has_exact(&self, tree: &TagTree, tag: Tag) -> bool {
        tree.find(tag).is_some_and(|id| self.has_in(id..id + 1))
    }

    pub(super) fn count_in(&self, family: Range<u32>) -> u32 {
        let members = &self.held[self.position(family.start)..self.position(family.end)];
        members
            .iter()
            .fold(0, |sum, held| sum.saturating_add(held.total()))
    }

    /// Each tag whose count differs in `after`, with both counts. Children come before their
    /// parents, as when they change one by one.
    pub(super) fn changes_to(
        &self,
        after: &Self,
        tree: &TagTree,
    ) -> SmallVec<[(u32, u32, u32); 16]> {
        let held = self.held().chain(after.held()).map(|held| held.tag);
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
    #[inline(always)]
    fn position(&self, tag: u32) -> usize {
        let before = |held: &&u16| u32::from(**held) < tag;
        if self.has_few() {
            // Those that fill it up end the count.
            return self.near[..LANES]
                .iter()
                .take_while(before)
                .count()
                .min(self.held.len());
        }
        self.position_among_many(tag)
    }

    #[inline(never)]
    fn position_among_many(&self, tag: u32) -> usize {
        if tag > self.near[NEAR - 1].into() {
            return self.held.partition_point(|held| held.tag < tag);
        }
        self.near
            .iter()
            .map(|&held| u16::from(held < tag as u16))
            .sum::<u16>()
            .into()
    }

    /// Changes a count, never below zero.
    #[inline(always)]
    pub(super) fn change(&mut self, tag: u32, holding: Holding, by: i64) -> Counted {
        let i = self.position(tag);
        let id = |i: usize| self.held.get(i).map_or(NONE, |held| held.tag);
        let was_held = id(i) == tag;
        let neighbours = [id(i.wrapping_sub(1)), id(i + usize::from(was_held))];
        let mut counts = if was_held {
            self.held[i].counts
        } else {
            [0; 3]
        };
        let old = i64::from(counts[holding as usize]);
        let new = (old + by).clamp(0, u32::MAX.into());
        counts[holding as usize] = new as u32;
        let is_held = counts != [0; 3];
        let is_last = i + usize::from(was_held) == self.held.len();
        match (was_held, is_held) {
            (true, true) => self.held[i].counts = counts,
            (true, false) if is_last => _ = self.held.pop(),
            (true, false) => _ = self.held.remove(i),
            (false, true) if is_last => self.held.push(Held { tag, counts }),
            (false, true) => self.held.insert(i, Held { tag, counts }),
            (false, false) => {}
        }
        if tag >= u16::MAX.into() || self.near[NEAR - 1] == 0 {
            self.refill_near();
        } else {
            self.copy_near(i..NEAR.min(self.held.len() + 1));
        }
        Counted {
            by: new - old,
            flipped: was_held != is_held,
            neighbours,
        }
    }

    #[inline(always)]
    fn copy_near(&mut self, places: Range<usize>) {
        for i in places {
            self.near[i] = self.held.get(i).map_or(u16::MAX, |held| narrow(held.tag));
        }
    }

    #[cold]
    fn refill_near(&mut self) {
        match self.held.last() {
            Some(last) if last.tag >= u16::MAX.into() => self.near = [0; NEAR],
            _ => self.copy_near(0..NEAR),
        }
    }
}

/// What came of changing a count.
pub(super) struct Counted {
    /// By how much it really changed.
    pub(super) by: i64,
    /// Whether the tag itself came or went.
    pub(super) flipped: bool,
    /// The tags held just before and after it. A family with any other held tag has one of these.
    pub(super) neighbours: [u32; 2],
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand_pcg::Pcg32;
    use rand_pcg::rand_core::Rng;

    use super::*;

    #[test]
    fn the_answers_are_the_same_for_tags_in_the_actor_and_on_the_heap() {
        // The last two cross the numbers that fit in 16 bits.
        for (first, kinds) in [(0, 12), (0, 52), (65_515, 52), (65_526, 12)] {
            let (mut rng, mut counts, mut plain) =
                (Pcg32::new(1, 1), TagCounts::default(), BTreeSet::new());
            for _ in 0..2000 {
                let tag = first + rng.next_u32() % kinds;
                let by = if plain.remove(&tag) {
                    -1
                } else {
                    plain.insert(tag).into()
                };
                counts.change(tag, Holding::Loose, by);
                for start in first..first + 52 {
                    let family = start..start + rng.next_u32() % 3;
                    let held = plain.range(family.clone()).count() as u32;
                    assert_eq!(
                        (counts.has_in(family.clone()), counts.count_in(family)),
                        (held > 0, held)
                    );
                }
            }
        }
    }
}
