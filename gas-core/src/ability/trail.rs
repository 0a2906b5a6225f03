//! A summary of the way that an activation went, for its two copies to compare.

use xxhash_rust::xxh3::xxh3_64;

use super::{AbilityInfo, Activation, Instancing};
use crate::codec::{Encoded, Purpose};
use crate::delta::Replicate;
use crate::id::Tag;

#[derive(Clone, Copy, Debug, Default, PartialEq, Replicate)]
pub(crate) struct Trail {
    /// A bit for each step that has run and each cue that was shown. Several may share one.
    steps: u32,
    cue_tags: u16,
    cues: u32,
}

impl Trail {
    pub(crate) fn add_step(&mut self, step: u16) {
        self.steps |= 1 << (step % 32);
    }

    pub(super) fn add_cue(&mut self, tag: Tag) {
        self.cue_tags |= 1 << (tag.hash % 16);
        self.cues = self.cues.saturating_add(1);
    }

    /// Whether it has anything that another lacks. To have done less is no misprediction.
    pub(super) fn exceeds(self, other: Self) -> bool {
        self.steps & !other.steps != 0
            || self.cue_tags & !other.cue_tags != 0
            || self.cues > other.cues
    }
}

/// How a run came out that was over after its first step. The client sends it with its request, so
/// that the server need say nothing if it agrees.
#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
pub(crate) struct Outcome {
    cue_tags: u16,
    cues: u32,
    /// A hash of the fields.
    fields: u16,
}

impl Activation {
    /// Its fields, if it has any that outlast it.
    pub(crate) fn lasting_fields(&self, info: &AbilityInfo) -> Option<&dyn super::Body> {
        // A data ability starts afresh each time.
        let lasts = info.def.instancing == Instancing::PerActor && info.program.is_none();
        self.body
            .as_deref()
            .filter(|body| lasts && size_of_val(*body) > 0)
    }

    pub(crate) fn outcome(&self, info: &AbilityInfo) -> Outcome {
        let fields = self
            .lasting_fields(info)
            .and_then(|body| body.fields().encode("", Purpose::Hash).ok());
        let Trail { cue_tags, cues, .. } = self.link.trail;
        Outcome {
            cue_tags,
            cues,
            fields: fields.map_or(0, |fields| xxh3_64(&fields.bytes) as u16),
        }
    }

    /// On a server: whether the client's copy needs no word of how a run that was over at once came out.
    pub(crate) fn came_out_as_expected(&self, info: &AbilityInfo) -> bool {
        let Some(expected) = self.link.expected else {
            return self.link.announced && self.fields_to_tell(info).is_none();
        };
        let own = self.outcome(info);
        // Whether a guess at a secret was right is a secret too.
        expected
            == Outcome {
                fields: if self.link.secret {
                    expected.fields
                } else {
                    own.fields
                },
                ..own
            }
    }

    /// On a server: its fields, unless the client could not have worked them out.
    pub(crate) fn fields_to_tell(&self, info: &AbilityInfo) -> Option<Encoded> {
        let body = self.lasting_fields(info).filter(|_| !self.link.secret)?;
        body.fields().encode(info.id.name(), Purpose::Packet).ok()
    }
}
