//! The arithmetic of a modifier.

use serde::{Deserialize, Serialize};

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
    pub(super) fn neutral(self) -> f32 {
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
pub(super) fn divide(value: f32, divisor: f32) -> f32 {
    if divisor.abs() < 1e-6 {
        value
    } else {
        value / divisor
    }
}
