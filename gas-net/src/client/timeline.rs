//! Keeps a client's tick just far enough ahead of the server's.
//!
//! The server reports its tick when each packet arrives. Set against the time at which that
//! packet left, this gives the tick to stamp at any local time. The estimate does not depend on
//! the client's own tick, so steering towards it cannot oscillate.

use crate::wire::{control::Welcome, downstream::Arrival};
use gas_core::__private::core_net;
use std::{collections::VecDeque, time::Duration};

/// The weight of one report in the running means.
const SMOOTHING: f64 = 1.0 / 16.0;

/// The margin covers this many mean deviations of the arrival time.
const DEVIATIONS: f64 = 2.0;

/// A report this many ticks outside the usual spread is an outlier. After a few in a row it is
/// the link or the server that has changed.
const OUTLIER_TICKS: f64 = 4.0;
const OUTLIERS_TO_BELIEVE: u32 = 3;

/// An error below this is left alone, so that a steady link gives exactly one tick per tick.
const TOLERANCE_TICKS: f64 = 0.25;

/// How much faster or slower than real time the clock runs while it slews.
const SLEW: f64 = 0.1;

/// Further behind than this, slewing would leave commands late for too long.
const JUMP_TICKS: f64 = 2.0;

/// Further ahead than this the clock is set back, well before the server would refuse stamps.
const AHEAD_SECONDS: f64 = 0.5;

/// Further behind than this the clock is set forward without running the ticks between.
const BEHIND_SECONDS: f64 = 2.0;

/// Send times kept. A report on an older packet is ignored.
const REMEMBERED: usize = 1024;

/// The weight of one update in the mean of their arrival times. It is small, since the eye sees the view waver.
const VIEW_SMOOTHING: f64 = 1.0 / 64.0;
/// An update this far from that mean sets it afresh.
const VIEW_JUMP_SECONDS: f64 = 0.25;

/// How the clock moved.
#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Steady,
    Jump,
    /// The world's tick must be set to [`Timeline::tick`].
    Resync,
}

pub(super) struct Timeline {
    pub(super) server_tick: u64,
    pub(super) round_trip: Duration,
    /// When the server last reported on a packet that it had not reported on before.
    pub(super) answered_at: Duration,
    /// The tick of a clock that is followed in place of the estimate.
    pub(super) outside: Option<u64>,
    rate: f64,
    margin: f64,
    turn_based: bool,
    /// Local time counts from here, to keep the precision of floats whatever the game's epoch.
    origin: Duration,
    /// A packet sent at `origin` would be in time for this tick.
    offset: f64,
    deviation: f64,
    outliers: u32,
    position: f64,
    moved_at: Duration,
    sent_at: VecDeque<Duration>,
    last_seq: u64,
    last_reported: u64,
    /// The tick of an update that arrived at `origin`.
    arriving: f64,
    view: f64,
}

impl Timeline {
    pub(super) fn new(now: Duration, welcome: &Welcome, tick_rate: u32, margin: u8) -> Self {
        let origin = Duration::from_micros(welcome.sent_at).min(now);
        let mut timeline = Self {
            server_tick: welcome.tick,
            round_trip: now - origin,
            answered_at: now,
            outside: None,
            rate: tick_rate.into(),
            margin: margin.into(),
            turn_based: welcome.turn_based,
            origin,
            offset: welcome.tick as f64 + 1.0,
            deviation: 0.0,
            outliers: 0,
            position: 0.0,
            moved_at: now,
            sent_at: VecDeque::new(),
            last_seq: 0,
            last_reported: 0,
            arriving: 0.0,
            view: 0.0,
        };
        timeline.position = timeline.target(now);
        timeline.arriving = welcome.tick as f64 - timeline.ticks_at(now);
        timeline
    }

    /// The tick that the world should have reached.
    pub(super) fn tick(&self) -> u64 {
        (self.position as u64).min(core_net::LAST_TICK)
    }

    /// Gives a packet its sequence number.
    pub(super) fn note_sent(&mut self, now: Duration) -> u64 {
        if self.sent_at.len() == REMEMBERED {
            self.sent_at.pop_front();
        }
        self.sent_at.push_back(now);
        self.last_seq += 1;
        self.last_seq
    }

    pub(super) fn hear(&mut self, now: Duration, server_tick: u64, arrival: Arrival) {
        if server_tick > self.server_tick {
            let error = server_tick as f64 - self.ticks_at(now) - self.arriving;
            self.arriving += if error.abs() > self.rate * VIEW_JUMP_SECONDS {
                error
            } else {
                error * VIEW_SMOOTHING
            };
            self.server_tick = server_tick;
        }
        let Some(age) = self.last_seq.checked_sub(arrival.seq) else {
            return;
        };
        let Some(&sent_at) = self
            .sent_at
            .iter()
            .nth_back(age.min(REMEMBERED as u64) as usize)
        else {
            return;
        };
        if arrival.seq == self.last_reported {
            return;
        }
        self.last_reported = arrival.seq;
        self.answered_at = now;
        self.round_trip = self.round_trip - self.round_trip / 8 + (now - sent_at) / 8;

        let error = arrival.tick as f64 + 1.0 - self.ticks_at(sent_at) - self.offset;
        if error.abs() <= OUTLIER_TICKS + 2.0 * DEVIATIONS * self.deviation {
            self.outliers = 0;
            self.offset += error * SMOOTHING;
            self.deviation += (error.abs() - self.deviation) * SMOOTHING;
        } else {
            self.outliers += 1;
            if self.outliers == OUTLIERS_TO_BELIEVE {
                self.outliers = 0;
                self.offset += error;
                // If it was jitter after all, the spread grows until it is no longer an outlier.
                self.deviation = (self.deviation + 0.25).min(self.rate * AHEAD_SECONDS / 8.0);
            }
        }
    }

    /// The time at which to show other actors, in ticks. It never goes back, nor past what has arrived.
    pub(super) fn view(&mut self, now: Duration, delay: Duration) -> f64 {
        let (steady, heard) = (
            self.ticks_at(now) + self.arriving - delay.as_secs_f64() * self.rate,
            self.server_tick as f64,
        );
        self.view = if self.turn_based {
            heard
        } else {
            steady.min(heard).max(self.view)
        };
        self.view
    }

    fn ticks_at(&self, time: Duration) -> f64 {
        (time - self.origin).as_secs_f64() * self.rate
    }

    fn target(&self, now: Duration) -> f64 {
        let heard = self.server_tick as f64;
        if self.turn_based {
            return heard;
        }
        if let Some(outside) = self.outside {
            return (outside as f64).max(heard);
        }
        let margin = (self.margin + DEVIATIONS * self.deviation).min(self.rate * AHEAD_SECONDS);
        // The half puts the clock in the middle of a tick, as far as can be from either edge.
        (self.ticks_at(now) + self.offset + margin).max(heard) + 0.5
    }

    /// Moves the clock to `now`. The world is at `world_tick`.
    pub(super) fn advance(&mut self, now: Duration, world_tick: u64) -> Step {
        let elapsed = (now - self.moved_at).as_secs_f64() * self.rate;
        self.moved_at = now;
        let target = self.target(now);
        let error = target - (self.position + elapsed);
        let lead = world_tick as f64 - target;
        if lead > (self.rate * AHEAD_SECONDS).max(JUMP_TICKS)
            || -lead > (self.rate * BEHIND_SECONDS).max(64.0)
        {
            self.position = target;
            Step::Resync
        } else if self.turn_based || self.outside.is_some() {
            self.position = target;
            Step::Steady
        } else if error > JUMP_TICKS {
            self.position = target;
            Step::Jump
        } else {
            let excess = error - error.clamp(-TOLERANCE_TICKS, TOLERANCE_TICKS);
            self.position += elapsed + excess.clamp(-SLEW * elapsed, SLEW * elapsed);
            Step::Steady
        }
    }
}
