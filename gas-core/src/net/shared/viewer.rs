//! Whose view of an actor it is, and what each may see.

use crate::attribute::Audience;
use crate::delta::Replicate;
use crate::effect::{Prepared, Spec};
use crate::id::Tag;
use crate::net::ReplicationMode;
use crate::runtime::ActorRef;
use crate::schema::SchemaData;

/// How a client stands to an actor. All who stand the same way are sent the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Replicate)]
pub enum Viewer {
    /// It owns it.
    Owner,
    /// It is none of the rest.
    #[default]
    Other,
    /// It is on its team.
    Ally,
    /// It spectates its owner.
    Watcher,
    /// It spectates everyone.
    Overseer,
}

impl Viewer {
    /// How many there are.
    pub const COUNT: usize = 5;

    /// Whether it is sent all that the owner is.
    pub fn sees_as_owner(self) -> bool {
        matches!(self, Self::Owner | Self::Watcher | Self::Overseer)
    }
}

impl Audience {
    #[inline]
    pub(crate) fn includes(self, viewer: Viewer) -> bool {
        match self {
            Self::Nobody => false,
            Self::All => true,
            Self::Owner => viewer.sees_as_owner(),
            Self::Others => !matches!(viewer, Viewer::Owner | Viewer::Watcher),
            Self::Allies => viewer != Viewer::Other,
        }
    }
}

impl SchemaData {
    /// The audience that was declared for a tag, or for its nearest parent that has one.
    #[inline]
    fn audience_of(&self, tag: Tag) -> Option<Audience> {
        if self.tag_audiences.is_empty() {
            return None;
        }
        self.tag_audiences[self.tags.find(tag)? as usize]
    }

    /// Whether a viewer is told that an actor holds a tag, or shows a cue with it.
    #[inline]
    pub(crate) fn shows_tag(&self, tag: Tag, viewer: Viewer) -> bool {
        self.audience_of(tag)
            .is_none_or(|audience| audience.includes(viewer))
    }
}

impl ActorRef<'_> {
    /// Whether a viewer is sent those of its effects whose tags have no audience.
    pub(crate) fn shows_effects(self, viewer: Viewer) -> bool {
        self.replication() == ReplicationMode::Full
            || (viewer.sees_as_owner() && self.replication() == ReplicationMode::Mixed)
    }

    pub(crate) fn shows_effect(self, def: &Prepared, spec: &Spec, viewer: Viewer) -> bool {
        let tags = def
            .tags
            .iter()
            .chain(&def.grants)
            .copied()
            .chain(spec.extra_tags());
        let mut audiences = tags
            .filter_map(|tag| self.view.schema.audience_of(tag))
            .peekable();
        match audiences.peek() {
            None => self.shows_effects(viewer),
            Some(_) => {
                self.replication() != ReplicationMode::Minimal
                    && audiences.all(|audience| audience.includes(viewer))
            }
        }
    }
}
