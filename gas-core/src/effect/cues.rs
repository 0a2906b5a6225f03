//! The cues that an effect shows.

use super::{ActiveEffect, Prepared, Spec};
use crate::attribute::Audience;
use crate::cue::{Cue, ShownTo};
use crate::handle::{ActorIndex, Id};
use crate::id::Tag;
use crate::runtime::Run;
use crate::schema::SchemaData;

impl Prepared {
    pub(super) fn cue_audience(&self) -> Audience {
        self.plan.cue_audience.unwrap_or(Audience::All)
    }

    #[inline]
    pub(super) fn cue(&self, tag: Tag, spec: &Spec, magnitude: f32) -> Cue {
        let payload = spec.context.as_ref().map(|context| context.payload.clone());
        Cue {
            instigator: spec.source,
            magnitude,
            shown_to: ShownTo(self.cue_audience()),
            level: spec.level,
            location: spec.hit().map(|hit| hit.point),
            payload: payload.unwrap_or_default(),
            ..Cue::new(tag)
        }
    }
}

impl ActiveEffect {
    /// The id of its `n`th cue. Each showing has its own, since a client shows an id only once.
    pub(super) fn cue_id(id: Id, resumes: u32, n: u64) -> Id {
        id.child(Self::cue_number(resumes, n))
    }

    pub(super) fn cue_number(resumes: u32, n: u64) -> u64 {
        u64::from(resumes) << 32 | n
    }

    /// The ids of more cues than an effect ever has, for finding those of an older definition.
    pub(super) fn possible_cues(id: Id, resumes: u32) -> impl Iterator<Item = Id> {
        (0..64).map(move |n| Self::cue_id(id, resumes, n))
    }

    pub(super) fn cue(&self, schema: &SchemaData, tag: Tag) -> Cue {
        let magnitude = self.magnitudes.first().copied().filter(|m| m.is_finite());
        self.def(schema)
            .cue(tag, &self.spec, magnitude.unwrap_or(0.0))
    }
}

impl Run<'_> {
    /// Brings an effect's lasting cues up to date after a change, without starting them again.
    pub(super) fn refresh_cues(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        old: &ActiveEffect,
    ) {
        let is_same = |new: &ActiveEffect| {
            let (a, b) = (&new.spec, &old.spec);
            (a.source, a.level, &a.context, &new.magnitudes)
                == (b.source, b.level, &b.context, &old.magnitudes)
        };
        if def.cues.is_empty() || self.effect_at(who, slot).is_none_or(is_same) {
            return;
        }
        for (n, &tag) in (0..).zip(&def.cues) {
            let Some(cue) = self
                .effect_at(who, slot)
                .map(|new| new.cue(self.schema, tag))
            else {
                return;
            };
            if cue != old.cue(self.schema, tag) {
                let id = ActiveEffect::cue_id(old.id, old.resumes, n);
                if !old.inhibited {
                    self.announce_revised_cue(who, &cue);
                }
                self.revise_cue(who, id, |shown| *shown = cue);
            }
        }
    }
}
