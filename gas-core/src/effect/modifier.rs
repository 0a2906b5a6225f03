//! One change to one attribute.

use super::Magnitude;
use crate::attribute::ModifierOp;
use crate::id::Attribute;
use crate::name::hash_name;
use crate::tag::TagQuery;

/// A change to an attribute, as part of an [`Effect`](crate::Effect).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Modifier {
    pub(crate) attribute: Attribute,
    pub(crate) op: ModifierOp,
    pub(crate) magnitude: Magnitude,
    pub(crate) channel: u8,
    /// The hash of the group's name, or 0.
    pub(crate) group: u64,
    pub(crate) if_source: TagQuery,
    pub(crate) if_target: TagQuery,
    pub(crate) if_hit: TagQuery,
    pub(crate) if_opponent: TagQuery,
}

impl Modifier {
    /// A modifier in channel 0 that always counts.
    pub fn new(attribute: Attribute, op: ModifierOp, magnitude: impl Into<Magnitude>) -> Self {
        let (if_source, if_target, if_hit, if_opponent) = Default::default();
        Self {
            attribute,
            op,
            magnitude: magnitude.into(),
            channel: 0,
            group: 0,
            if_source,
            if_target,
            if_hit,
            if_opponent,
        }
    }

    /// Puts it in a channel. Channels run in ascending order, each result being the next one's base.
    pub fn channel(self, channel: u8) -> Self {
        Self { channel, ..self }
    }

    /// Puts it in a group, of which only the strongest counts: the one furthest from changing
    /// nothing, and the oldest of equals. The others stay applied and take over.
    pub fn strongest_in(self, group: &str) -> Self {
        Self {
            group: hash_name(group, false),
            ..self
        }
    }

    /// Counts only if the source's tags passed the query when the spec was captured.
    pub fn if_source(self, query: impl Into<TagQuery>) -> Self {
        Self {
            if_source: query.into(),
            ..self
        }
    }

    /// Counts only while the target's tags pass the query.
    pub fn if_target(self, query: impl Into<TagQuery>) -> Self {
        Self {
            if_target: query.into(),
            ..self
        }
    }

    /// Leaves a lasting modifier out of the current value, and counts it only in a capture
    /// [for a hit](crate::Capture::for_hit) whose tags pass the query.
    pub fn if_hit(self, query: impl Into<TagQuery>) -> Self {
        Self {
            if_hit: query.into(),
            ..self
        }
    }

    /// The same, for a hit whose other party has tags that pass the query: the victim if this is on
    /// the attacker, and the attacker if it is on the victim.
    pub fn if_opponent(self, query: impl Into<TagQuery>) -> Self {
        Self {
            if_opponent: query.into(),
            ..self
        }
    }
}

impl Modifier {
    pub(super) fn is_for_hits(&self) -> bool {
        !self.if_hit.is_empty() || !self.if_opponent.is_empty()
    }

    /// Whether it counts with no hit in question.
    pub(super) fn counts(&self, spec: &super::Spec, target: crate::runtime::ActorRef<'_>) -> bool {
        !self.is_for_hits() && self.holds(spec, target)
    }

    /// Whether its conditions on the source's tags and the target's hold.
    pub(super) fn holds(&self, spec: &super::Spec, target: crate::runtime::ActorRef<'_>) -> bool {
        spec.source_passes(&self.if_source) && target.matches(&self.if_target)
    }
}
