//! A container of tags.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::TagQuery;
use crate::delta::Replicate;
use crate::id::Tag;
use crate::schema::Schema;

/// A set of tags, in the order they were added. Questions about parents take the schema, which
/// knows the hierarchy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Replicate)]
pub struct TagSet {
    pub(crate) tags: SmallVec<[Tag; 1]>,
}

impl TagSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tag, and says whether it was new.
    pub fn insert(&mut self, tag: Tag) -> bool {
        let new = !self.has_exact(tag);
        if new {
            self.tags.push(tag);
        }
        new
    }

    /// Takes a tag out, and says whether it was there.
    pub fn remove(&mut self, tag: Tag) -> bool {
        let before = self.tags.len();
        self.tags.retain(|held| *held != tag);
        self.tags.len() < before
    }

    /// Whether it holds this very tag.
    pub fn has_exact(&self, tag: Tag) -> bool {
        self.tags.contains(&tag)
    }

    /// Whether it holds the tag or one of its descendants.
    pub fn has(&self, schema: &Schema, tag: Tag) -> bool {
        self.has_any(schema, &[tag])
    }

    /// Whether it [`has`](Self::has) any of the tags. Any of nothing is false.
    pub fn has_any(&self, schema: &Schema, tags: &[Tag]) -> bool {
        schema.0.tags.overlaps(&self.tags, tags)
    }

    /// Whether it [`has`](Self::has) all of the tags. All of nothing is true.
    pub fn has_all(&self, schema: &Schema, tags: &[Tag]) -> bool {
        tags.iter().all(|&tag| self.has(schema, tag))
    }

    /// Whether it passes a query.
    pub fn matches(&self, schema: &Schema, query: &TagQuery) -> bool {
        query.test(&|tag, exact| {
            if exact {
                self.has_exact(tag)
            } else {
                self.has(schema, tag)
            }
        })
    }

    /// The tags.
    pub fn as_slice(&self) -> &[Tag] {
        &self.tags
    }
}

impl FromIterator<Tag> for TagSet {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        let mut set = Self::new();
        for tag in tags {
            set.insert(tag);
        }
        set
    }
}
