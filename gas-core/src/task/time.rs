//! Waiting for time to pass.

use serde::{Deserialize, Serialize};

use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::save::Shift;
use crate::time::{Span, ticks_since};

/// Counts whole periods from a start, so that fractions of a tick do not add up to drift.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub(crate) period: Span,
    pub(crate) ticks: f64,
    pub(crate) start: u64,
    pub(crate) done: u32,
}

impl Clock {
    fn new(period: Span) -> Self {
        Self {
            period,
            ticks: 0.0,
            start: 0,
            done: 0,
        }
    }

    /// Says whether a period has just passed, and sets the timer for the next if `more` wants one.
    fn poll(
        &mut self,
        cx: &mut TaskCx<'_>,
        wake: Wake<'_>,
        more: impl FnOnce(u32) -> bool,
    ) -> Result<bool, Error> {
        match wake {
            Wake::Start => {
                (self.ticks, self.start) = (cx.interval(self.period)?.exact_ticks(), cx.now())
            }
            Wake::Timer => self.done = self.done.saturating_add(1),
            _ => return Ok(false),
        }
        if self.done == 0 || more(self.done) {
            cx.wake_at(self.start.cast_signed() as f64 + self.ticks * (f64::from(self.done) + 1.0));
        }
        Ok(self.done > 0)
    }

    fn postpone(&mut self, ticks: u64) -> bool {
        self.start = self.start.wrapping_add(ticks);
        true
    }

    fn shift(&mut self, shift: &Shift) {
        (self.start, self.ticks) = (shift.past(self.start), shift.ticks(self.ticks));
    }

    fn periods(&self, now: u64) -> f64 {
        if self.ticks > 0.0 {
            ticks_since(self.start, now) as f64 / self.ticks
        } else {
            0.0
        }
    }
}

/// The task of [`AbilityCx::wait_delay`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delay(pub(crate) Clock);

impl Delay {
    pub(super) fn new(span: Span) -> Self {
        Self(Clock::new(span))
    }
}

impl Task for Delay {
    const NAME: &str = "gas.delay";
    type Output = ();

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<()>, Error> {
        let repeats = cx.repeats();
        Ok(self.0.poll(cx, wake, |_| repeats)?.then_some(()).into())
    }

    fn progress(&self, now: u64) -> Option<f32> {
        Some((self.0.periods(now) - f64::from(self.0.done)) as f32)
    }

    fn postpone(&mut self, ticks: u64) -> bool {
        self.0.postpone(ticks)
    }

    fn __shift(&mut self, shift: &Shift) {
        self.0.shift(shift);
    }
}

/// The task of [`AbilityCx::wait_repeat`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repeat {
    pub(crate) clock: Clock,
    pub(crate) times: u32,
}

impl Task for Repeat {
    const NAME: &str = "gas.repeat";
    type Output = u32;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<u32>, Error> {
        if self.times == 0 {
            return Err(Error::custom("a task must repeat at least once"));
        }
        let (times, endless) = (self.times, cx.repeats());
        let fired = self.clock.poll(cx, wake, |done| endless || done < times)?;
        Ok(match self.clock.done {
            _ if !fired => Poll::Pending,
            done if done < times => Poll::Yield(done),
            done => Poll::Ready(done),
        })
    }

    fn progress(&self, now: u64) -> Option<f32> {
        Some((self.clock.periods(now) / f64::from(self.times)) as f32)
    }

    fn postpone(&mut self, ticks: u64) -> bool {
        self.clock.postpone(ticks)
    }

    fn __shift(&mut self, shift: &Shift) {
        self.clock.shift(shift);
    }
}

/// Waiting for time.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for a time. With [`repeat`](Wait::repeat) it fires every such period, without drift.
    pub fn wait_delay(&mut self, span: Span) -> Wait<'_, 'a, A, Delay> {
        self.wait(Delay::new(span))
    }

    /// Fires once every period, so many times, with the count so far from 1.
    pub fn wait_repeat(&mut self, period: Span, times: u32) -> Wait<'_, 'a, A, Repeat> {
        let clock = Clock::new(period);
        self.wait(Repeat { clock, times })
    }
}
