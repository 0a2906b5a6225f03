//! How repeated applications of one effect gather.

use serde::{Deserialize, Serialize};

use crate::id::EffectId;

/// The highest limit that a stack can have.
pub const MAX_STACKS: u32 = 1_000_000;

/// What another application does to a stack's remaining time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StackDuration {
    /// Starts it again.
    #[default]
    Refresh,
    /// Leaves it alone.
    Keep,
    /// Adds the duration to what is left.
    Extend,
    /// Starts it again, and adds what was left, up to this share of the duration.
    CarryOver(f32),
}

/// What another application does to a stack's period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StackPeriod {
    /// Keeps its rhythm.
    #[default]
    Keep,
    /// Starts it again.
    Reset,
}

/// What happens when a stack's time is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StackExpiry {
    /// The whole stack ends.
    #[default]
    Clear,
    /// It loses one, and the time starts again.
    RemoveOne,
    /// The time starts again.
    Restart,
    /// Each application has its own timer. At the limit a new one replaces the oldest.
    Independent,
}

/// What happens to an application at the limit, after the overflow effects have fired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Overflow {
    /// It counts as an application, without adding a stack.
    #[default]
    Allow,
    /// It is refused.
    Deny,
    /// It is refused, and the stack is removed.
    Clear,
}

/// Whose level, source, values and captures a stack has, and so who gets the credit for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StackWinner {
    /// Each application replaces them.
    #[default]
    Newest,
    /// The first application's stay.
    First,
    /// An application replaces them unless its level is lower.
    HighestLevel,
}

/// How applications of an effect gather into a stack.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Stacking {
    pub(crate) by_source: bool,
    pub(crate) limit: u32,
    pub(crate) duration: StackDuration,
    pub(crate) period: StackPeriod,
    pub(crate) expiry: StackExpiry,
    pub(crate) overflow: Overflow,
    pub(crate) on_overflow: Vec<EffectId>,
    pub(crate) scales: bool,
    pub(crate) winner: StackWinner,
    pub(crate) remeasured: bool,
}

impl Stacking {
    /// One stack on a target, whoever applies it. The limit is from 1 to 1,000,000.
    pub fn by_target(limit: u32) -> Self {
        let (duration, period, expiry, overflow) = Default::default();
        Self {
            by_source: false,
            limit,
            duration,
            period,
            expiry,
            overflow,
            on_overflow: Vec::new(),
            scales: true,
            winner: StackWinner::Newest,
            remeasured: false,
        }
    }

    /// A stack on a target for each source.
    pub fn by_source(limit: u32) -> Self {
        Self {
            by_source: true,
            ..Self::by_target(limit)
        }
    }

    /// What another application does to the remaining time.
    pub fn duration(self, duration: StackDuration) -> Self {
        Self { duration, ..self }
    }

    /// What another application does to the period.
    pub fn period(self, period: StackPeriod) -> Self {
        Self { period, ..self }
    }

    /// What happens when the time is up.
    pub fn expiry(self, expiry: StackExpiry) -> Self {
        Self { expiry, ..self }
    }

    /// What happens to an application at the limit.
    pub fn overflow(self, overflow: Overflow) -> Self {
        Self { overflow, ..self }
    }

    /// Applies another effect to the target on each application at the limit.
    pub fn on_overflow(mut self, effect: EffectId) -> Self {
        self.on_overflow.push(effect);
        self
    }

    /// Which application the stack takes after. One that loses still adds its stacks and its time.
    pub fn winner(self, winner: StackWinner) -> Self {
        Self { winner, ..self }
    }

    /// Works the duration out afresh whenever the time starts again, and does not reuse the last.
    pub fn remeasured(self) -> Self {
        Self {
            remeasured: true,
            ..self
        }
    }

    /// Keeps modifiers at the strength of one stack, however many there are.
    pub fn unscaled(self) -> Self {
        Self {
            scales: false,
            ..self
        }
    }
}
