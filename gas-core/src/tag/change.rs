//! Changing an actor's tags, and what follows from it.

use super::counts::Counted;
use super::{Holding, TagCounts, tag_bit};
use crate::error::Error;
use crate::event::{EventKinds, emit};
use crate::handle::ActorIndex;
use crate::id::Tag;
use crate::runtime::Run;

impl Run<'_> {
    pub(crate) fn change_local_tag(
        &mut self,
        who: ActorIndex,
        tag: Tag,
        by: i64,
    ) -> Result<(), Error> {
        let tag = self.schema.tags.id(tag)?;
        self.locally(who, |run| run.change_tag(who, tag, Holding::Local, by));
        Ok(())
    }

    /// Adds to or takes from the count of each tag.
    #[inline]
    pub(crate) fn change_tags(&mut self, who: ActorIndex, tags: &[Tag], holding: Holding, by: i64) {
        for &tag in tags {
            if let Some(id) = self.schema.tags.find(tag) {
                self.change_tag(who, id, holding, by);
            }
        }
    }

    /// Returns by how much the count really changed.
    pub(crate) fn change_tag(
        &mut self,
        who: ActorIndex,
        tag: u32,
        holding: Holding,
        by: i64,
    ) -> i64 {
        let Counted {
            by,
            flipped,
            neighbours,
        } = self.store.change::<TagCounts>(who).change(tag, holding, by);
        if by == 0 {
            return 0;
        }
        let tree = &self.schema.tags;
        self.store.touch(tree.info(tag).tag.hash);
        let heard = self.store.events.kept | self.store.actor(who).listening;
        let mut flips = if flipped { tag_bit(tag) } else { 0 };
        for id in tree.lineage(tag) {
            let family = id..tree.info(id).end;
            let came_or_went = flipped && !neighbours.iter().any(|other| family.contains(other));
            if heard.contains(EventKinds::TAG_COUNTS) {
                let new = self.state(who).tags.count_in(family);
                let old = (i64::from(new) - by).clamp(0, u32::MAX.into()) as u32;
                emit!(self, who => TagCountChanged { tag: tree.info(id).tag.id, old, new });
            } else if !came_or_went {
                // Where a tag stays held, so do all its parents.
                break;
            }
            if came_or_went {
                flips |= tag_bit(id);
                self.announce_flip(who, id, by > 0);
            }
        }
        self.on_tag_counted(who, tag, flips);
        by
    }

    pub(super) fn announce_tag(&mut self, who: ActorIndex, id: u32, old: u32, new: u32) {
        let tag = self.schema.tags.info(id).tag.id;
        emit!(self, who => TagCountChanged { tag, old, new });
        if (old == 0) != (new == 0) {
            self.announce_flip(who, id, new > 0);
        }
    }

    #[inline(always)]
    fn announce_flip(&mut self, who: ActorIndex, id: u32, gained: bool) {
        let tag = &self.schema.tags.info(id).tag.id;
        match gained {
            true => emit!(self, who => TagAdded { tag: *tag }),
            false => emit!(self, who => TagRemoved { tag: *tag }),
        }
        self.on_tag_flipped(who, id, gained);
    }
}
