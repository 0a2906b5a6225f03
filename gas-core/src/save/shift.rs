//! From the clock of the world that exported an actor to that of the world that imports it.

use crate::time::{Fine, LAST_TICK, LONGEST, SHORTEST, TICK, due_tick, fine};

/// How two clocks differ. Whatever it is given, its results are in range.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    /// The tick and the tick rate of the export, and of the import.
    from: (u64, u32),
    to: (u64, u32),
    /// The time between the two, on the new clock.
    passed: Fine,
}

impl Shift {
    pub(super) fn new(from: (u64, u32), to: (u64, u32), passed: Fine) -> Self {
        Self { from, to, passed }
    }

    pub(crate) fn then(&self) -> u64 {
        self.from.0
    }

    pub(crate) fn now(&self) -> u64 {
        self.to.0
    }

    pub(crate) fn changes_rate(&self) -> bool {
        self.from.1 != self.to.1
    }

    /// The same, for what stood still in between.
    pub(crate) fn paused(self) -> Self {
        Self { passed: 0, ..self }
    }

    /// The same, with no more time passed than brings an old timer to the next tick.
    pub(crate) fn until(self, timer: Option<u64>) -> Self {
        let left = timer.map_or(LAST_TICK, |timer| {
            self.paused().timer(timer) - self.now() - 1
        });
        Self {
            passed: self.passed.min(fine(left)),
            ..self
        }
    }

    fn scaled(&self, length: i128) -> i128 {
        length * i128::from(self.to.1) / i128::from(self.from.1)
    }

    /// A duration or a period.
    pub(crate) fn length(&self, length: Fine) -> Fine {
        self.scaled(length.into())
            .clamp(SHORTEST.into(), LONGEST.into()) as Fine
    }

    pub(crate) fn ticks(&self, ticks: f64) -> f64 {
        ticks * (f64::from(self.to.1) / f64::from(self.from.1))
    }

    /// A time, which may now lie before tick 0.
    pub(crate) fn time(&self, time: Fine) -> Fine {
        let ahead =
            self.scaled(i128::from(time) - i128::from(fine(self.then()))) - i128::from(self.passed);
        fine(self.now()) + ahead.clamp((-fine(LAST_TICK)).into(), LONGEST.into()) as Fine
    }

    /// A tick, or 0 if it now lies before that.
    pub(crate) fn tick(&self, tick: u64) -> u64 {
        due_tick(self.time(fine(tick)))
    }

    /// A tick that is yet to come.
    pub(crate) fn timer(&self, tick: u64) -> u64 {
        self.tick(tick).max(self.now() + 1)
    }

    /// A tick for [`ticks_since`](crate::time::ticks_since), which can be before tick 0.
    pub(crate) fn past(&self, tick: u64) -> u64 {
        let time = self.time(tick.cast_signed().saturating_mul(TICK));
        (time + TICK / 2).div_euclid(TICK).cast_unsigned()
    }
}
