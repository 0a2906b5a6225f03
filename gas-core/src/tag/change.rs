//! Changing an actor's tags, and what follows from it.

use super::Holding;
use crate::runtime::{Dirty, Run};
use crate::{Error, Event, EventKinds, Tag};

impl Run<'_> {
    pub(crate) fn change_local_tag(&mut self, at: u32, tag: Tag, by: i64) -> Result<(), Error> {
        let tag = self.schema.tags.id(tag)?;
        self.locally(at, |run| run.change_tag(at, tag, Holding::Local, by));
        Ok(())
    }

    /// Adds to or takes from the count of each tag.
    #[inline]
    pub(crate) fn change_tags(&mut self, at: u32, tags: &[Tag], holding: Holding, by: i64) {
        for &tag in tags {
            if let Some(id) = self.schema.tags.find(tag) {
                self.change_tag(at, id, holding, by);
            }
        }
    }

    /// Returns by how much the count really changed.
    pub(crate) fn change_tag(&mut self, at: u32, tag: u32, holding: Holding, by: i64) -> i64 {
        let by = self
            .w
            .state_mut(at, Dirty::TAGS)
            .tags
            .change(tag, holding, by);
        if by == 0 {
            return 0;
        }
        self.w.touch(self.schema.tags.info(tag).tag.hash);
        let counted =
            (self.w.events.kept | self.w.actor(at).listening).contains(EventKinds::TAG_COUNTS);
        let mut next = Some(tag);
        while let Some(id) = next {
            let info = self.schema.tags.info(id);
            let new = self.w.state(at).tags.count_in(id..info.end);
            let old = (i64::from(new) - by).clamp(0, i64::from(u32::MAX)) as u32;
            self.announce_tag(at, id, old, new);
            // Where a tag stays held, so do all its parents.
            next = info.parent.filter(|_| old == 0 || new == 0 || counted);
        }
        self.on_tag_counted(at, tag);
        by
    }

    #[inline]
    pub(crate) fn announce_tag(&mut self, at: u32, id: u32, old: u32, new: u32) {
        let tag = self.schema.tags.info(id).tag.id;
        self.emit(at, EventKinds::TAG_COUNTS, |actor| Event::TagCountChanged {
            actor,
            tag,
            old,
            new,
        });
        if (old == 0) == (new == 0) {
            return;
        }
        self.emit(at, EventKinds::TAGS, |actor| match new {
            0 => Event::TagRemoved { actor, tag },
            _ => Event::TagAdded { actor, tag },
        });
        self.on_tag_flipped(at, id, new > 0);
    }
}
