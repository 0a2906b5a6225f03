//! The drivers of `tick_idle` and `tick_busy`.

use crate::{Sample, Side, time};

/// Cooldowns on each actor.
pub const SLOTS: usize = 5;
/// Ticks that a cooldown lasts in `tick_busy` and `activate`.
pub const SHORT: u32 = 100;
/// Ticks that a cooldown lasts in `tick_idle`: longer than any run.
pub const LONG: u32 = 1_000_000;
const TICKS_A_PASS: u32 = 25;

/// Actors with [`SLOTS`] cooldowns each, all of one length.
pub trait Timers: 'static {
    /// No cooldown is running yet.
    fn new(actors: usize, length: u32) -> Self;
    /// Starts a cooldown, and panics if it is still running.
    fn start(&mut self, actor: usize, slot: usize);
    /// Advances time by one tick.
    fn tick(&mut self);
    /// Ticks until the cooldown is over.
    fn remaining(&self, actor: usize, slot: usize) -> u32;
}

/// Every cooldown is running and none ends.
pub fn idle<T: Timers>(actors: usize) -> Side {
    let mut timers = T::new(actors, LONG);
    start(&mut timers, 0..actors * SLOTS);
    Box::new(move || {
        // Checking the last pass emptied the caches, which would cost more than the ticks do.
        time(|| timers.tick());
        let nanos = time(|| (0..TICKS_A_PASS).for_each(|_| timers.tick()));
        sample(&timers, actors, nanos)
    })
}

/// One cooldown in a hundred ends on each tick. Starting it again is part of the tick.
pub fn busy<T: Timers>(actors: usize) -> Side {
    let mut timers = T::new(actors, SHORT);
    let mut now = 0;
    let mut step = move |timers: &mut T| {
        let period = SHORT as usize;
        start(timers, (now % period..actors * SLOTS).step_by(period));
        now += 1;
        timers.tick();
    };
    for _ in 0..SHORT {
        step(&mut timers);
    }
    Box::new(move || {
        let nanos = time(|| (0..TICKS_A_PASS).for_each(|_| step(&mut timers)));
        sample(&timers, actors, nanos)
    })
}

fn start(timers: &mut impl Timers, which: impl Iterator<Item = usize>) {
    which.for_each(|timer| timers.start(timer / SLOTS, timer % SLOTS));
}

fn sample(timers: &impl Timers, actors: usize, nanos: f64) -> Sample {
    // A stride coprime to the slots and the period sees every phase, and spares the caches.
    let checked = (0..actors * SLOTS).step_by(101);
    Sample {
        cost: nanos / f64::from(TICKS_A_PASS),
        result: checked
            .map(|timer| timers.remaining(timer / SLOTS, timer % SLOTS) as f32)
            .collect(),
    }
}
