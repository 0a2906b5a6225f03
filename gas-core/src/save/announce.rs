//! Telling the game and running abilities of the tags, cues and montages that a reload has changed.

use super::{Migration, NameKind};
use crate::cue::LiveCue;
use crate::montage::Cursor;
use crate::runtime::{Run, View};
use crate::tag::{Holding, TagCounts};
use crate::{ActorRef, CuePhase, Event, EventKinds, MontageSignal, PlayHandle, Tag};

impl Run<'_> {
    /// `before` has the same actors, under the old schema.
    pub(super) fn announce_changes(&mut self, before: View<'_>, migration: &Migration) {
        for at in before.w.living() {
            let old = self.translated_tags(before.actor_at(at), migration);
            self.announce_tag_changes(at, &old);
            self.announce_cue_changes(at, &before.w.more(at).cues);
            for cursor in before
                .w
                .local(at)
                .cursors
                .iter()
                .filter(|cursor| !cursor.done)
            {
                self.announce_montage_changes(at, before, cursor);
            }
        }
    }

    /// An actor's old tags as the new schema knows them. One that is gone counts for its nearest parent.
    fn translated_tags(&self, before: ActorRef<'_>, migration: &Migration) -> TagCounts {
        let (old_tree, mut counts) = (&before.view.schema.tags, TagCounts::default());
        let translate = |id| {
            let name = migration.resolve(NameKind::Tag, old_tree.info(id).tag.name());
            self.schema.tags.find(Tag::named(&name.ok()??))
        };
        for held in &before.state.tags.held {
            if let Some(id) = old_tree.lineage(held.tag).find_map(translate) {
                counts.change(id, Holding::Granted, held.total().into());
            }
        }
        counts
    }

    fn announce_tag_changes(&mut self, at: u32, before: &TagCounts) {
        for (id, old, new) in before.changes_to(&self.w.state(at).tags, &self.schema.tags) {
            self.announce_tag(at, id, old, new);
        }
    }

    fn announce_montage_changes(&mut self, at: u32, before: View<'_>, old: &Cursor) {
        let open = |view: View<'_>, cursor: &Cursor| -> Vec<MontageSignal> {
            let timeline = cursor.playing.timeline(view.schema);
            let closing = |&window| timeline.window_signal(window, false);
            cursor.open.iter().map(closing).collect()
        };
        let mut cursors = self.w.local(at).cursors.iter();
        let new = cursors.find(|new| new.playing.id == old.playing.id);
        let (mut signals, kept) = (open(before, old), new.map(|new| open(self.view(), new)));
        match kept {
            Some(kept) => signals.retain(|closing| !kept.contains(closing)),
            None => signals.push(MontageSignal::Cancelled),
        }
        let montage = before.schema.montages[old.playing.montage as usize].0.id;
        for signal in signals {
            self.emit(at, EventKinds::MONTAGES, |actor| Event::Montage {
                actor,
                montage,
                play: PlayHandle {
                    actor,
                    id: old.playing.id,
                },
                signal,
            });
        }
    }

    fn announce_cue_changes(&mut self, at: u32, before: &[LiveCue]) {
        let lacks = |cues: &[LiveCue], live: &LiveCue| {
            cues.iter()
                .all(|other| (other.id, other.cue.tag) != (live.id, live.cue.tag))
        };
        let after = self.w.more(at).cues.clone();
        for old in before.iter().filter(|old| lacks(&after, old)) {
            self.announce_cue(at, CuePhase::Removed, &old.cue);
        }
        for new in after.iter().filter(|new| lacks(before, new)) {
            self.announce_cue(at, CuePhase::OnActive, &new.cue);
            self.announce_cue(at, CuePhase::WhileActive, &new.cue);
        }
    }
}
