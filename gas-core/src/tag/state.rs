//! How an actor's tags are sent, announced and saved.

use super::{Holding, TagCounts, TagTree};
use crate::delta::{DecodeError, Replicate};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::ActorIndex;
use crate::id::Tag;
use crate::net::Viewer;
use crate::net::{Meter, TrackedList};
use crate::runtime::{ActorRef, Run};
use crate::save::{Arrival, LoadError, Migration, NameKind, Names, Restoring, record};
use crate::schema::SchemaData;
use crate::state::{Diff, Occasion, Part, Received};

#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
pub(crate) struct TagImage {
    code: u32,
    count: u32,
    /// How many of those are loose, if any are.
    loose: Option<u32>,
}

record! {
    /// The count that is granted follows from effects and abilities.
    SavedTag {
        tag: Tag,
        loose: u32,
        local: u32,
    }
}

fn shows(actor: ActorRef<'_>, tag: u32, viewer: Option<Viewer>) -> bool {
    let schema = actor.view.schema;
    viewer.is_none_or(|viewer| schema.shows_tag(schema.tags.info(tag).tag.id, viewer))
}

impl Part for TagCounts {
    type Sent = TrackedList<TagImage>;
    type Saved = Vec<SavedTag>;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let shared = actor
            .state
            .tags
            .held()
            .filter(|held| held.shared() > 0 && shows(actor, held.tag, Some(viewer)));
        let images = shared.map(|held| TagImage {
            code: actor.view.schema.tag_code(held.tag),
            count: held.shared(),
            loose: Some(held.counts[Holding::Loose as usize]).filter(|&loose| loose > 0),
        });
        sent.follow_unordered(version, images, |tag| tag.code)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        received
            .values()
            .try_for_each(|tag| schema.tag_of_code(tag.code).map(drop))
    }

    fn install(
        run: &mut Run<'_>,
        who: ActorIndex,
        received: &Received<Self>,
        _: u64,
        before: &Self,
    ) {
        let tags = run.store.change::<Self>(who);
        tags.clear();
        for tag in received.values() {
            if let Ok(id) = run.schema.tag_of_code(tag.code) {
                let loose = tag.loose.unwrap_or(0).min(tag.count);
                tags.change(id, Holding::Granted, (tag.count - loose).into());
                tags.change(id, Holding::Loose, loose.into());
            }
        }
        for held in before.held() {
            let count = held.counts[Holding::Local as usize];
            tags.change(held.tag, Holding::Local, count.into());
        }
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        let tree = &actor.view.schema.tags;
        let shared = actor
            .state
            .tags
            .held()
            .filter(|held| held.shared() > 0 && shows(actor, held.tag, viewer));
        lines.extend(shared.map(|held| format!("{} x{}", tree.info(held.tag).tag, held.shared())));
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let tree = &run.schema.tags;
        let renamed = match diff.occasion {
            Occasion::Reload(migration, _) => Some(run.rename_tags(diff, migration)),
            _ => None,
        };
        let before = renamed.as_ref().unwrap_or(&diff.before.tags);
        for (tag, old, new) in before.changes_to(&run.state(diff.who).tags, tree) {
            diff.differs(tree.info(tag).tag.hash);
            run.announce_tag(diff.who, tag, old, new);
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let saved = actor.state.tags.held().filter_map(|held| {
            let (tag, [_, loose, local]) =
                (actor.view.schema.tags.info(held.tag).tag.id, held.counts);
            (loose > 0 || local > 0).then_some(SavedTag { tag, loose, local })
        });
        Ok(saved.inspect(|saved| names.add_tag(saved.tag)).collect())
    }

    fn carry(_: &mut Self::Saved, _: &mut Arrival<'_>) {}

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        for SavedTag { tag, loose, local } in saved {
            if let Some(id) = to.find(NameKind::Tag, tag.hash, to.run.schema.tags.find(tag))? {
                let tags = to.run.store.change::<Self>(who);
                tags.change(id, Holding::Loose, loose.into());
                tags.change(id, Holding::Local, local.into());
            }
        }
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        sent.measure(meter, "tag", |schema, tag| schema.name_of_code(tag.code));
    }
}

impl Run<'_> {
    /// Counts the tags that something restored holds, with no events.
    pub(crate) fn restore_tags(&mut self, who: ActorIndex, tags: &[Tag], holding: Holding) {
        for id in tags.iter().filter_map(|&tag| self.schema.tags.find(tag)) {
            self.store.change::<TagCounts>(who).change(id, holding, 1);
        }
    }

    /// Gives the tags from before a reload as the new schema knows them, where one that is gone
    /// counts for its nearest parent. New names are news to the game alone.
    fn rename_tags(&mut self, diff: &Diff<'_>, migration: &Migration) -> TagCounts {
        let (old_tree, mut renamed) = (&diff.schema.tags, TagCounts::default());
        let translate = |id| {
            let name = migration.resolve(NameKind::Tag, old_tree.info(id).tag.name());
            self.schema.tags.find(Tag::named(&name.ok()??))
        };
        for held in diff.before.tags.held() {
            if let Some(id) = old_tree.lineage(held.tag).find_map(translate) {
                renamed.change(id, Holding::Granted, held.total().into());
            }
        }
        let counts = |counts: &TagCounts, tree: &TagTree| -> Vec<(Tag, u32)> {
            let all = TagCounts::default().changes_to(counts, tree).into_iter();
            all.map(|(id, _, count)| (tree.info(id).tag.id, count))
                .collect()
        };
        let was = counts(&diff.before.tags, old_tree);
        let is = counts(&renamed, &self.schema.tags);
        let count = |list: &[(Tag, u32)], tag| {
            list.iter()
                .find(|held| held.0 == tag)
                .map_or(0, |held| held.1)
        };
        for &(tag, _) in was
            .iter()
            .chain(is.iter().filter(|held| count(&was, held.0) == 0))
        {
            let (old, new) = (count(&was, tag), count(&is, tag));
            if old != new {
                tell_game!(self, diff.who => TagCountChanged { tag, old, new });
            }
            if new == 0 {
                tell_game!(self, diff.who => TagRemoved { tag });
            } else if old == 0 {
                tell_game!(self, diff.who => TagAdded { tag });
            }
        }
        renamed
    }
}

impl SchemaData {
    /// A tag's number on the network: the common ones first, so that they take the fewest bits.
    pub(crate) fn tag_code(&self, id: u32) -> u32 {
        let common = self.common_tags.binary_search(&self.tags.info(id).tag.id);
        common.map_or(self.common_tags.len() as u32 + id, |code| code as u32)
    }

    pub(crate) fn tag_of_code(&self, code: u32) -> Result<u32, DecodeError> {
        let id = match self.common_tags.get(code as usize) {
            Some(&tag) => self.tags.find(tag),
            None => Some(code - self.common_tags.len() as u32)
                .filter(|&id| (id as usize) < self.tags.infos.len()),
        };
        id.ok_or(DecodeError::invalid("tag"))
    }

    pub(crate) fn name_of_code(&self, code: u32) -> &str {
        self.tag_of_code(code)
            .map_or("", |id| self.tags.info(id).tag.name())
    }
}
