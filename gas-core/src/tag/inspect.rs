//! Reading an actor's tags.

use super::TagQuery;
use crate::id::Tag;
use crate::name::Named;
use crate::runtime::ActorRef;

impl<'w> ActorRef<'w> {
    /// Whether it holds a tag or one of its descendants.
    #[inline]
    pub fn has_tag(self, tag: Tag) -> bool {
        self.state.tags.has(&self.view.schema.tags, tag)
    }

    /// Whether it holds this very tag.
    pub fn has_exact_tag(self, tag: Tag) -> bool {
        self.state.tags.has_exact(&self.view.schema.tags, tag)
    }

    /// Whether it has any of the tags. Any of nothing is false.
    #[inline]
    pub fn has_any_tag(self, tags: &[Tag]) -> bool {
        self.state.tags.has_any(&self.view.schema.tags, tags)
    }

    /// Whether it has all of the tags. All of nothing is true.
    #[inline]
    pub fn has_all_tags(self, tags: &[Tag]) -> bool {
        tags.iter().all(|&tag| self.has_tag(tag))
    }

    /// Whether its tags pass a query.
    #[inline]
    pub fn matches(self, query: &TagQuery) -> bool {
        query.passes(&self.view.schema.tags, &self.state.tags)
    }

    /// How many times it holds a tag and its descendants.
    pub fn tag_count(self, tag: Tag) -> u32 {
        self.view
            .schema
            .tags
            .family(tag)
            .map_or(0, |family| self.state.tags.count_in(family))
    }

    /// How many times it holds this very tag by `add_tag`, and not from an effect, an ability or a threshold.
    pub fn loose_tag_count(self, tag: Tag) -> u32 {
        self.view
            .schema
            .tags
            .find(tag)
            .map_or(0, |tag| self.holds_as(tag, super::Holding::Loose))
    }

    pub(crate) fn holds_as(self, tag: u32, holding: super::Holding) -> u32 {
        self.state
            .tags
            .held()
            .find(|held| held.tag == tag)
            .map_or(0, |held| held.counts[holding as usize])
    }

    /// Each tag that it holds directly, with its count, by name.
    pub fn tags(self) -> impl Iterator<Item = (&'w Named<Tag>, u32)> {
        self.state
            .tags
            .held()
            .map(move |held| (&self.view.schema.tags.info(held.tag).tag, held.total()))
    }
}
