//! The tags that one actor holds. Only tags held directly are stored: a parent is a range of them.

use std::ops::Range;

use smallvec::SmallVec;
use thin_vec::ThinVec;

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

/// How many tags are compared at once, and how many of those rows are quicker than a search.
const ROW: usize = 8;
const MAX_ROWS: usize = 6;
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct TagCounts {
    /// The tags in order, filled up to whole rows with `NONE`.
    rows: SmallVec<[[u32; ROW]; 1]>,
    /// Their counts, of which none is all zero.
    counts: ThinVec<[u32; 3]>,
}

#[inline(always)]
fn any_within(rows: &[[u32; ROW]], families: impl Iterator<Item = Range<u32>>) -> bool {
    // Half a row is what one instruction compares on any processor.
    let mut found = [0; ROW / 2];
    for Range { start, end } in families {
        for half in rows.as_flattened().as_chunks::<{ ROW / 2 }>().0 {
            for (found, held) in found.iter_mut().zip(half) {
                *found |= u32::from(held.wrapping_sub(start) < end - start).wrapping_neg();
            }
        }
    }
    found.iter().fold(0, |any, found| any | found) != 0
}

impl TagCounts {
    #[inline]
    fn ids(&self) -> &[u32] {
        self.rows.as_flattened()
    }

    pub(super) fn held(&self) -> impl Iterator<Item = Held> + Clone {
        (self.ids().iter().zip(&self.counts)).map(|(&tag, &counts)| Held { tag, counts })
    }

    /// Whether it holds a tag in any of some ranges. It has no branch on the answers, which a
    /// processor could not predict.
    #[inline(always)]
    pub(crate) fn has_in_any(&self, mut families: impl Iterator<Item = Range<u32>>) -> bool {
        match &self.rows[..] {
            &[row] => any_within(&[row], families),
            rows if rows.len() > MAX_ROWS => families.any(|family| self.search(family)),
            rows => any_within(rows, families),
        }
    }

    #[inline]
    pub(crate) fn has_in(&self, family: Range<u32>) -> bool {
        self.has_in_any([family].into_iter())
    }

    fn search(&self, family: Range<u32>) -> bool {
        self.ids()
            .get(self.position(family.start))
            .is_some_and(|&tag| tag < family.end)
    }

    #[inline(always)]
    pub(super) fn has_any(&self, tree: &TagTree, tags: &[Tag]) -> bool {
        self.has_in_any(tags.iter().map(|&tag| tree.family(tag).unwrap_or_default()))
    }

    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.counts.clear();
    }

    #[inline]
    pub(super) fn has(&self, tree: &TagTree, tag: Tag) -> bool {
        tree.family(tag).is_some_and(|family| self.has_in(family))
    }

    pub(super) fn has_exact(&self, tree: &TagTree, tag: Tag) -> bool {
        tree.find(tag).is_some_and(|id| self.has_in(id..id + 1))
    }

    pub(super) fn count_in(&self, family: Range<u32>) -> u32 {
        let members = &self.counts[self.position(family.start)..self.position(family.end)];
        members
            .as_flattened()
            .iter()
            .fold(0, |sum, &count| sum.saturating_add(count))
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
    #[inline]
    fn position(&self, tag: u32) -> usize {
        match &self.rows[..] {
            [row] => row.iter().map(|&held| u32::from(held < tag)).sum::<u32>() as usize,
            _ => self.ids().partition_point(|&held| held < tag),
        }
    }

    /// Changes a count, never below zero.
    #[inline(always)]
    pub(super) fn change(&mut self, tag: u32, holding: Holding, by: i64) -> Counted {
        let (i, len) = (self.position(tag), self.counts.len());
        let id = |i: usize| self.ids().get(i).copied().unwrap_or(NONE);
        let was_held = id(i) == tag;
        let neighbours = [id(i.wrapping_sub(1)), id(i + usize::from(was_held))];
        let mut counts = if was_held { self.counts[i] } else { [0; 3] };
        let old = i64::from(counts[holding as usize]);
        let new = (old + by).clamp(0, u32::MAX.into());
        counts[holding as usize] = new as u32;
        let is_held = counts != [0; 3];
        match (was_held, is_held) {
            (true, true) => self.counts[i] = counts,
            (true, false) => {
                if i + 1 == len {
                    self.counts.pop();
                } else {
                    self.counts.remove(i);
                }
                let ids = self.rows.as_flattened_mut();
                (i..len - 1).for_each(|i| ids[i] = ids[i + 1]);
                ids[len - 1] = NONE;
                self.rows.truncate((len - 1).div_ceil(ROW));
            }
            (false, true) => {
                if i == len {
                    self.counts.push(counts);
                } else {
                    self.counts.insert(i, counts);
                }
                if len.is_multiple_of(ROW) {
                    self.rows.push([NONE; ROW]);
                }
                let ids = &mut self.rows.as_flattened_mut()[i..=len];
                ids.iter_mut()
                    .fold(tag, |moved, id| std::mem::replace(id, moved));
            }
            (false, false) => {}
        }
        Counted {
            by: new - old,
            flipped: was_held != is_held,
            neighbours,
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
