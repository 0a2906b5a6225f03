//! Lengths of time. The world advances in whole ticks, and holds durations finer than that.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A time or a length, in 2⁻²⁴ of a tick.
pub(crate) type Fine = i64;

pub(crate) const TICK: Fine = 1 << 24;
/// A time this little past a tick still happens on that tick.
pub(crate) const FORGIVEN: Fine = TICK / 1000;
/// The shortest duration or period, which bounds the work that one timer can cause in a tick.
pub(crate) const SHORTEST: Fine = TICK / 100;
/// The longest length, about two years at 60 ticks a second.
pub(crate) const LONGEST: Fine = TICK << 32;
/// The last tick. With [`LONGEST`] it keeps all arithmetic on times far from overflow.
pub(crate) const LAST_TICK: u64 = 1 << 36;

#[inline]
pub(crate) fn fine(tick: u64) -> Fine {
    tick.min(LAST_TICK) as Fine * TICK
}

/// The first tick at or after a time.
#[inline]
pub(crate) fn due_tick(time: Fine) -> u64 {
    (time.saturating_add(TICK - 1 - FORGIVEN).max(0) / TICK) as u64
}

/// How long ago a tick was. In an imported actor it can be before tick 0, and has then wrapped round.
#[inline]
pub(crate) fn ticks_since(then: u64, now: u64) -> u64 {
    now.wrapping_sub(then).cast_signed().max(0).cast_unsigned()
}

/// `length × factor`, kept within the longest length.
pub(crate) fn scale(length: Fine, factor: f64) -> Fine {
    ((length as f64 * factor + 0.5) as Fine).clamp(-LONGEST, LONGEST)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unit {
    Seconds,
    Ticks,
}

/// A length of time to give to gas, made by [`secs`] or [`ticks`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub(crate) amount: f64,
    pub(crate) unit: Unit,
}

/// A length in seconds.
pub const fn secs(amount: f64) -> Span {
    Span {
        amount,
        unit: Unit::Seconds,
    }
}

/// A length in ticks, which may be fractional.
pub const fn ticks(amount: f64) -> Span {
    Span {
        amount,
        unit: Unit::Ticks,
    }
}

impl Span {
    /// The length at a tick rate, if it is a number and not absurdly long.
    #[inline]
    pub(crate) fn fine(self, rate: u32) -> Option<Fine> {
        let amount = match self.unit {
            Unit::Seconds => self.amount * f64::from(rate),
            Unit::Ticks => self.amount,
        };
        if amount.is_nan() || amount.abs() > (LONGEST / TICK) as f64 {
            return None;
        }
        // 0.1 s in an `f32` is a hair over 6 ticks. Snapping stops that hair from adding up.
        let whole = (amount + 0.5_f64.copysign(amount)) as Fine;
        if (amount - whole as f64).abs() <= amount.abs() * 2e-7 {
            return Some(whole * TICK);
        }
        Some((amount * TICK as f64) as Fine)
    }

    /// The length, which must be at least `least`. `what` names it in the error.
    #[inline]
    pub(crate) fn at_least(
        self,
        least: Fine,
        rate: u32,
        what: impl FnOnce() -> String,
    ) -> Result<Fine, Error> {
        match self.fine(rate) {
            Some(length) if length >= least => Ok(length),
            _ if !self.amount.is_finite() => Err(Error::NotFinite { what: what() }),
            _ => Err(Error::BadTime {
                what: what(),
                given: self,
            }),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amount = self.amount as f32;
        match self.unit {
            Unit::Seconds => write!(f, "{amount}s"),
            Unit::Ticks => write!(f, "{amount} ticks"),
        }
    }
}

impl From<std::time::Duration> for Span {
    fn from(duration: std::time::Duration) -> Self {
        secs(duration.as_secs_f64())
    }
}

/// A length of time that gas reports, readable in ticks or in seconds. It prints in seconds, or
/// in ticks if the schema has one tick a second, as a turn-based game should.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Interval {
    pub(crate) length: Fine,
    pub(crate) rate: u32,
}

impl Interval {
    /// Whole ticks, rounded up: how many must pass before it is over.
    pub fn ticks(self) -> u64 {
        due_tick(self.length)
    }

    /// Ticks with their fraction.
    pub fn exact_ticks(self) -> f64 {
        self.length as f64 / TICK as f64
    }

    /// Seconds.
    pub fn secs(self) -> f32 {
        (self.exact_ticks() / f64::from(self.rate)) as f32
    }
}

impl From<Interval> for Span {
    fn from(interval: Interval) -> Self {
        ticks(interval.exact_ticks())
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rate, self.ticks()) {
            (1, 1) => f.write_str("1 tick"),
            (1, ticks) => write!(f, "{ticks} ticks"),
            _ => write!(f, "{:.2}s", self.secs()),
        }
    }
}

impl fmt::Debug for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s ({} ticks)", self.secs(), self.exact_ticks())
    }
}
