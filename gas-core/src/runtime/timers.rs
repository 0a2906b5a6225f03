//! When things are due, and the tick that runs them. A tick costs what is due, not what exists.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Run;
use crate::handle::ActorIndex;
use crate::time::LAST_TICK;

/// How many ticks ahead have a list of their own.
const NEAR: u64 = 512;

/// The order within a tick: periods first, then everything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TimerKind {
    Period,
    Expiry,
    Task,
    Montage,
}

impl TimerKind {
    pub(crate) const OF_EFFECTS: [Self; 2] = [Self::Period, Self::Expiry];
}

/// A reminder to look at something. It is never taken back: one whose object has gone or has
/// been put off is ignored when it comes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timer {
    pub(crate) tick: u64,
    /// The object's `seq`, with the top bit set for all but periods.
    order: u64,
    pub(crate) kind: TimerKind,
    pub(crate) who: ActorIndex,
    pub(crate) slot: u32,
}

impl Timer {
    #[inline]
    pub(crate) fn new(tick: u64, kind: TimerKind, seq: u64, who: ActorIndex, slot: u32) -> Self {
        Self {
            tick,
            order: u64::from(kind != TimerKind::Period) << 63 | seq,
            kind,
            who,
            slot,
        }
    }

    #[inline]
    pub(crate) fn seq(self) -> u64 {
        self.order & (u64::MAX >> 1)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Timers {
    /// The next `NEAR` ticks, by tick modulo `NEAR`.
    near: Vec<Vec<Timer>>,
    far: BinaryHeap<Reverse<Timer>>,
    /// This tick's, latest first.
    today: Vec<Timer>,
    /// Those that were already due when they were set.
    late: BinaryHeap<Reverse<Timer>>,
    /// Emptied lists, lent to whichever tick needs one next.
    spare: Vec<Vec<Timer>>,
    len: usize,
    /// About how many are for things that have gone.
    stale: usize,
}

impl Timers {
    #[inline]
    pub(crate) fn add(&mut self, now: u64, timer: Timer) {
        self.len += 1;
        if timer.tick <= now {
            self.late.push(Reverse(timer));
        } else if timer.tick - now < NEAR {
            self.add_near(timer);
        } else {
            self.far.push(Reverse(timer));
        }
    }

    #[inline]
    fn add_near(&mut self, timer: Timer) {
        if self.near.is_empty() {
            self.near.resize(NEAR as usize, Vec::new());
        }
        let list = &mut self.near[(timer.tick % NEAR) as usize];
        if list.capacity() == 0 {
            *list = self.spare.pop().unwrap_or_default();
        }
        list.push(timer);
    }

    /// Notes that a timer has lost its purpose.
    #[inline]
    pub(crate) fn abandon(&mut self) {
        self.stale += 1;
    }

    /// Moves on to the next tick, which is `now`.
    fn advance(&mut self, now: u64) {
        while let Some(&Reverse(timer)) = self.far.peek().filter(|next| next.0.tick < now + NEAR) {
            self.far.pop();
            self.add_near(timer);
        }
        let Some(list) = self
            .near
            .get_mut((now % NEAR) as usize)
            .filter(|list| !list.is_empty())
        else {
            return;
        };
        let used = std::mem::replace(&mut self.today, std::mem::take(list));
        if used.capacity() > 0 {
            self.spare.push(used);
        }
        self.today
            .sort_unstable_by_key(|timer| Reverse(timer.order));
    }

    #[inline]
    pub(crate) fn any_due(&self) -> bool {
        !self.late.is_empty()
    }

    #[inline]
    fn pop(&mut self) -> Option<Timer> {
        let timer = match (self.today.last(), self.late.peek()) {
            (Some(today), Some(Reverse(late))) if late < today => self.late.pop()?.0,
            (Some(_), _) => self.today.pop()?,
            (None, _) => self.late.pop()?.0,
        };
        self.len -= 1;
        Some(timer)
    }

    /// Files every timer again for a clock that was set to `now`, keeping those that `keep` wants.
    pub(crate) fn refile(&mut self, now: u64, keep: impl Fn(Timer) -> bool) {
        let old = std::mem::take(self);
        let heaps = old.far.into_iter().chain(old.late).map(|timer| timer.0);
        for timer in old
            .near
            .into_iter()
            .flatten()
            .chain(old.today)
            .chain(heaps)
            .filter(|&timer| keep(timer))
        {
            self.add(now, timer);
        }
    }

    fn sweep(&mut self, keep: impl Fn(Timer) -> bool) {
        self.near
            .iter_mut()
            .for_each(|list| list.retain(|&timer| keep(timer)));
        self.far.retain(|timer| keep(timer.0));
        self.len = self.near.iter().map(Vec::len).sum::<usize>()
            + self.far.len()
            + self.today.len()
            + self.late.len();
        self.stale = 0;
    }
}

impl Run<'_> {
    /// Advances one tick: movement, then periods, then expiries and timers, then held and buffered input.
    pub(crate) fn tick(&mut self) {
        if self.store.now >= LAST_TICK {
            return;
        }
        self.store.set_now(self.store.now + 1);
        self.store.timers.advance(self.store.now);
        // Weeding first lets the processor fetch the timers' scattered objects side by side.
        let mut today = std::mem::take(&mut self.store.timers.today);
        let listed = today.len();
        today.retain(|&timer| self.timer_due(timer).is_some_and(|due| due <= timer.tick));
        for &timer in &today {
            self.store.prefetch_for_timer(timer);
        }
        let timers = &mut self.store.timers;
        (timers.len, timers.stale) = (
            timers.len - (listed - today.len()),
            timers.stale.saturating_sub(listed - today.len()),
        );
        timers.today = today;
        if self.schema.any_movement {
            self.move_all();
        }
        self.set_own_effect_timers();
        self.run_due_timers();
        self.retry_inputs();
    }

    /// Drops the timers of things that have gone, once they are most of all timers.
    #[inline(always)]
    pub(crate) fn sweep_timers(&mut self) {
        if self.store.timers.stale > 1024 + self.store.timers.len / 2 {
            self.sweep_timers_now();
        }
    }

    #[cold]
    fn sweep_timers_now(&mut self) {
        let mut timers = std::mem::take(&mut self.store.timers);
        timers.sweep(|timer| self.timer_due(timer) == Some(timer.tick));
        self.store.timers = timers;
    }

    /// When the timer's object is really due, if it is still there.
    #[inline]
    fn timer_due(&self, timer: Timer) -> Option<u64> {
        let local = || self.local(timer.who);
        match timer.kind {
            TimerKind::Period | TimerKind::Expiry => self
                .state(timer.who)
                .effects
                .get(timer.slot)
                .filter(|effect| effect.seq == timer.seq())?
                .due(timer.kind),
            TimerKind::Task => {
                let (position, index) = local().running.task(timer.seq())?;
                local().running[position].tasks[index].timer
            }
            TimerKind::Montage => {
                local()
                    .cursors
                    .iter()
                    .find(|cursor| cursor.seq == timer.seq())?
                    .due
            }
        }
    }

    /// Runs what is due, in order, each at its own tick and each as the start of a cascade of its own.
    #[inline]
    pub(crate) fn run_due_timers(&mut self) {
        self.run_timers_before(u64::MAX);
    }

    /// The same, but those of `tick` and after are left for later.
    pub(crate) fn run_timers_before(&mut self, tick: u64) {
        let (window, tripped) = (self.store.window, self.store.cascade.finish());
        while let Some(timer) = self.store.timers.pop() {
            if timer.tick >= tick {
                self.store.timers.add(self.store.now, timer);
                break;
            }
            if self.timer_due(timer).is_none_or(|due| due > timer.tick) {
                self.store.timers.stale = self.store.timers.stale.saturating_sub(1);
                continue;
            }
            self.store.effective_tick = timer.tick;
            self.store.window = super::Window {
                mode: super::Mode::Open,
                ..super::Window::CLOSED
            };
            self.set_subject(timer.who);
            self.fire(timer);
            if self.store.cascade.is_busy() {
                self.run_ability_jobs();
                self.report_cascade(timer.who);
            }
        }
        (self.store.effective_tick, self.store.window) = (self.store.now, window);
        self.store.cascade.hurried = 0;
        self.store.cascade.restore(tripped);
    }

    pub(crate) fn report_cascade(&mut self, who: ActorIndex) {
        if let Some(error) = self.store.cascade.finish() {
            self.report(who, error);
        }
    }

    #[inline]
    pub(crate) fn fire(&mut self, timer: Timer) {
        match timer.kind {
            TimerKind::Period => self.run_period(timer.who, timer.slot),
            TimerKind::Expiry => self.run_expiry(timer.who, timer.slot),
            TimerKind::Task => self.run_task_timer(timer.who, timer.seq()),
            TimerKind::Montage => self.advance_montage(timer.who, timer.seq()),
        }
    }
}
