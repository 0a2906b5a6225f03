//! Changing an actor's tags, and what follows from it.

use super::Holding;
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
        let by = self
            .store
            .change::<super::TagCounts>(who)
            .change(tag, holding, by);
        if by == 0 {
            return 0;
        }
        self.store.touch(self.schema.tags.info(tag).tag.hash);
        let counted = (self.store.events.kept | self.store.actor(who).listening)
            .contains(EventKinds::TAG_COUNTS);
        let mut next = Some(tag);
        while let Some(id) = next {
            let info = self.schema.tags.info(id);
            let new = self.state(who).tags.count_in(id..info.end);
            let old = (i64::from(new) - by).clamp(0, i64::from(u32::MAX)) as u32;
            self.announce_tag(who, id, old, new);
            // Where a tag stays held, so do all its parents.
            next = info.parent.filter(|_| old == 0 || new == 0 || counted);
        }
        self.on_tag_counted(who, tag);
        by
    }

    #[inline]
    pub(crate) fn announce_tag(&mut self, who: ActorIndex, id: u32, old: u32, new: u32) {
        let tag = self.schema.tags.info(id).tag.id;
        emit!(self, who => TagCountChanged { tag, old, new });
        if (old == 0) == (new == 0) {
            return;
        }
        match new {
            0 => emit!(self, who => TagRemoved { tag }),
            _ => emit!(self, who => TagAdded { tag }),
        }
        self.on_tag_flipped(who, id, new > 0);
    }
}
