//! One change to one attribute.

use serde::{Deserialize, Serialize};

use crate::name::hash_name;
use crate::{Attribute, Magnitude, TagQuery};

/// What a modifier does. Lasting modifiers give
/// `(base + add) × multiply_additive ÷ divide_additive × multiply_compound + add_final`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModifierOp {
    /// Adds, before any multiplying.
    Add,
    /// Multiplies. Several combine as 1 + Σ(m − 1), so two of 1.5 give 2.
    MultiplyAdditive,
    /// Divides. Several combine as 1 + Σ(m − 1), and a divisor of about 0 counts as 1.
    DivideAdditive,
    /// Multiplies. Several multiply, so two of 1.5 give 2.25.
    MultiplyCompound,
    /// Adds, after all multiplying.
    AddFinal,
    /// Replaces the result. The newest wins.
    Override,
}

impl ModifierOp {
    /// The magnitude that changes nothing.
    pub(crate) fn neutral(self) -> f32 {
        match self {
            Self::Add | Self::AddFinal | Self::Override => 0.0,
            Self::MultiplyAdditive | Self::DivideAdditive | Self::MultiplyCompound => 1.0,
        }
    }

    /// The magnitude of `n` stacks, or of a share of one.
    #[inline]
    pub(crate) fn stacked(self, magnitude: f32, n: f32) -> f32 {
        match self {
            _ if n == 1.0 => magnitude,
            Self::Add | Self::AddFinal => magnitude * n,
            Self::MultiplyAdditive | Self::DivideAdditive => 1.0 + (magnitude - 1.0) * n,
            Self::MultiplyCompound => libm::powf(magnitude, n),
            Self::Override => magnitude,
        }
    }

    /// A base value after this modifier is executed on it.
    #[inline]
    pub(crate) fn execute(self, base: f32, magnitude: f32) -> f32 {
        match self {
            Self::Add | Self::AddFinal => base + magnitude,
            Self::MultiplyAdditive | Self::MultiplyCompound => base * magnitude,
            Self::DivideAdditive => divide(base, magnitude),
            Self::Override => magnitude,
        }
    }
}

#[inline]
pub(crate) fn divide(value: f32, divisor: f32) -> f32 {
    if divisor.abs() < 1e-6 {
        value
    } else {
        value / divisor
    }
}

/// A change to an attribute, as part of an [`Effect`](crate::Effect).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

impl Modifier {
    /// A modifier in channel 0 that always counts.
    pub fn new(attribute: Attribute, op: ModifierOp, magnitude: impl Into<Magnitude>) -> Self {
        let (if_source, if_target) = Default::default();
        Self {
            attribute,
            op,
            magnitude: magnitude.into(),
            channel: 0,
            group: 0,
            if_source,
            if_target,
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
}
