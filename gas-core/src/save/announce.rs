//! Telling the game and running abilities of the tags and cues that a reload has changed.

use crate::cue::LiveCue;
use crate::runtime::{Run, View};
use crate::{ActorRef, CuePhase};

impl Run<'_> {
    /// `before` has the same actors, under the old schema.
    pub(super) fn announce_changes(&mut self, before: View<'_>) {
        for at in before.w.living() {
            self.announce_tag_changes(at, before.actor_at(at));
            self.announce_cue_changes(at, &before.w.more(at).cues);
        }
    }

    fn announce_tag_changes(&mut self, at: u32, before: ActorRef<'_>) {
        let tree = &self.schema.tags;
        let old = before.tags().filter_map(|(tag, _)| tree.find(tag.id));
        let new = self.w.state(at).tags.held.iter().map(|held| held.tag);
        let with_parents = |tag| std::iter::successors(Some(tag), |&tag| tree.info(tag).parent);
        let mut tags: Vec<u32> = old.chain(new).flat_map(with_parents).collect();
        // Children before their parents, as when they change one by one.
        tags.sort_unstable_by(|a, b| b.cmp(a));
        tags.dedup();
        for id in tags {
            let tag = tree.info(id).tag.id;
            let (old, new) = (
                before.tag_count(tag),
                self.view().actor_at(at).tag_count(tag),
            );
            if old != new {
                self.announce_tag(at, id, old, new);
            }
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
