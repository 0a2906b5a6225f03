//! Comparing a family of tags with several held tags at once.

use std::ops::Range;

/// How many tags the processor compares in one instruction.
pub(super) const LANES: usize = 8;

type Lanes = [u16; LANES];

/// A tag's number in 16 bits, or `u16::MAX`, which is in no span.
#[inline(always)]
pub(super) fn narrow(tag: u32) -> u16 {
    tag.try_into().unwrap_or(u16::MAX)
}

/// A range of tags, repeated in every lane.
#[derive(Clone)]
#[repr(align(16))]
pub(super) struct Span {
    start: Lanes,
    len: Lanes,
}

impl Span {
    #[inline(always)]
    pub(super) fn of(family: Range<u32>) -> Self {
        let (start, end) = (narrow(family.start), narrow(family.end));
        Self {
            start: [start; LANES],
            len: [end - start; LANES],
        }
    }

    /// Makes a lane other than zero if one of its tags is in the range.
    #[inline(always)]
    pub(super) fn mark(&self, tags: &[u16], lanes: &mut Lanes) {
        for tags in tags.as_chunks::<LANES>().0 {
            for i in 0..LANES {
                lanes[i] |= self.len[i].saturating_sub(tags[i].wrapping_sub(self.start[i]));
            }
        }
    }
}

#[inline(always)]
pub(super) fn any_marked(lanes: Lanes) -> bool {
    lanes.iter().fold(false, |any, &lane| any | (lane != 0))
}
