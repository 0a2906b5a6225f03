//! Turns elapsed time into server ticks.

use std::time::Duration;

/// After a longer stall the missed ticks are given up, since running them would stall it again.
const CATCH_UP: Duration = Duration::from_millis(250);

/// Says when a server's next tick is due, for a game with no fixed-step loop of its own.
#[derive(Clone, Debug)]
pub struct Pacer {
    tick_rate: u32,
    start: Option<Duration>,
    ticks: u64,
}

impl Pacer {
    /// A pacer for `tick_rate` ticks a second. The first is due at once.
    pub fn new(tick_rate: u32) -> Self {
        Self {
            tick_rate: tick_rate.max(1),
            start: None,
            ticks: 0,
        }
    }

    /// Whether to run a tick now. Call it until it says no.
    ///
    /// It catches up on a quarter of a second. After a longer stall it starts counting afresh.
    pub fn due(&mut self, now: Duration) -> bool {
        let next = self
            .start
            .get_or_insert(now)
            .saturating_add(span_of(self.ticks, self.tick_rate));
        let Some(late) = now.checked_sub(next) else {
            return false;
        };
        if late > CATCH_UP {
            (self.start, self.ticks) = (Some(now), 0);
        }
        self.ticks += 1;
        true
    }
}

/// How long `ticks` last, with no rounding error that builds up.
pub(crate) fn span_of(ticks: u64, tick_rate: u32) -> Duration {
    Duration::from_secs(ticks) / tick_rate.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks_at(pacer: &mut Pacer, millis: u64) -> usize {
        std::iter::from_fn(|| pacer.due(Duration::from_millis(millis)).then_some(())).count()
    }

    #[test]
    fn keeps_the_rate_whatever_the_frame_time() {
        let mut pacer = Pacer::new(60);
        let ticks: usize = (0..=1000)
            .map(|frame| ticks_at(&mut pacer, frame * 70))
            .sum();
        assert_eq!(ticks, 70 * 60 + 1);
    }

    #[test]
    fn gives_up_the_ticks_of_a_long_stall() {
        let mut pacer = Pacer::new(60);
        assert_eq!(
            [0, 5000, 5100].map(|millis| ticks_at(&mut pacer, millis)),
            [1, 1, 6]
        );
    }
}
