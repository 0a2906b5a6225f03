//! A seeded, in-memory network path.

use rand_pcg::{Pcg32, rand_core::Rng};
use std::{collections::BTreeMap, time::Duration};

/// The most by which a reordered packet is held back.
const HOLD_BACK: Duration = Duration::from_millis(100);

/// How bad a link is. The default is perfect.
///
/// Shares apply to each direction separately. They are clamped to `0.0..=1.0`, and NaN counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Conditions {
    round_trip: Duration,
    jitter: Duration,
    loss: f64,
    duplication: f64,
    reordering: f64,
}

impl Conditions {
    /// A link with no lag and no loss.
    pub fn new() -> Self {
        Self::default()
    }

    /// The mean time there and back. Each direction takes half.
    pub fn round_trip(self, round_trip: Duration) -> Self {
        Self { round_trip, ..self }
    }

    /// The most by which a packet is early or late, in each direction. Packets may overtake.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// The share of packets that are lost.
    pub fn loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// The share of packets that arrive twice.
    pub fn duplication(self, duplication: f64) -> Self {
        Self {
            duplication,
            ..self
        }
    }

    /// The share of packets that are held back by up to 100 ms more.
    pub fn reordering(self, reordering: f64) -> Self {
        Self { reordering, ..self }
    }
}

/// One direction of a simulated link. [`Harness`](super::Harness) has two for each client.
#[derive(Clone, Debug)]
pub struct Link {
    conditions: Conditions,
    random: Pcg32,
    down_until: Duration,
    /// By time of arrival, then order of sending.
    flying: BTreeMap<(Duration, u64), Vec<u8>>,
    sent: u64,
}

impl Link {
    /// A link whose luck is decided by `seed`.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self {
            conditions,
            random: Pcg32::new(seed, 0),
            down_until: Duration::ZERO,
            flying: BTreeMap::new(),
            sent: 0,
        }
    }

    /// The two directions of one link, each with luck of its own.
    pub(crate) fn pair(conditions: Conditions, seed: u64) -> [Self; 2] {
        [0, 1].map(|way| {
            Self::new(
                conditions,
                xxhash_rust::xxh3::xxh3_64_with_seed(&[way], seed),
            )
        })
    }

    /// Changes the conditions for packets sent from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.conditions = conditions;
    }

    /// Loses every packet sent before `time`. Those on their way still arrive.
    pub fn fail_until(&mut self, time: Duration) {
        self.down_until = time;
    }

    /// Puts a packet on its way.
    pub fn send(&mut self, now: Duration, packet: &[u8]) {
        let Conditions {
            round_trip,
            jitter,
            loss,
            duplication,
            reordering,
        } = self.conditions;
        if now < self.down_until || self.chance(loss) {
            return;
        }
        for _ in 0..1 + u8::from(self.chance(duplication)) {
            let spread = self.up_to(jitter).saturating_mul(2);
            let mut delay = (round_trip / 2)
                .saturating_add(spread)
                .saturating_sub(jitter);
            if self.chance(reordering) {
                delay = delay.saturating_add(self.up_to(HOLD_BACK));
            }
            self.sent += 1;
            self.flying
                .insert((now.saturating_add(delay), self.sent), packet.to_vec());
        }
    }

    /// The next packet that has arrived by `now`.
    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.flying
            .first_entry()
            .filter(|next| next.key().0 <= now)
            .map(|next| next.remove())
    }

    fn chance(&mut self, share: f64) -> bool {
        f64::from(self.random.next_u32()) < share * (f64::from(u32::MAX) + 1.0)
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        (most / (1 << 16)).saturating_mul(self.random.next_u32() >> 16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    /// The millisecond at which each of 10,000 packets sent at time 0 arrives.
    fn arrivals(conditions: Conditions, seed: u64) -> Vec<(u32, Vec<u8>)> {
        let mut link = Link::new(conditions, seed);
        (0..10_000u16).for_each(|number| link.send(Duration::ZERO, &number.to_be_bytes()));
        let mut arrivals = Vec::new();
        for at in 0..300 {
            arrivals
                .extend(std::iter::from_fn(|| link.receive(MS * at)).map(|packet| (at, packet)));
        }
        arrivals
    }

    #[test]
    fn delays_by_half_the_round_trip_within_the_jitter() {
        let seen = arrivals(Conditions::new().round_trip(MS * 100).jitter(MS * 10), 1);
        assert_eq!(seen.len(), 10_000);
        assert!(seen[0].0 <= 41 && seen[0].0 >= 40 && seen[9_999].0 == 60);
    }

    #[test]
    fn loses_and_repeats_its_share() {
        assert!(
            arrivals(Conditions::new().loss(0.3), 1)
                .len()
                .abs_diff(7_000)
                < 200
        );
        assert!(
            arrivals(Conditions::new().duplication(0.3), 1)
                .len()
                .abs_diff(13_000)
                < 200
        );
        assert_eq!(arrivals(Conditions::new().loss(1.0), 1).len(), 0);
        assert_eq!(arrivals(Conditions::new().loss(f64::NAN), 1).len(), 10_000);
    }

    #[test]
    fn reorders_only_when_asked_and_by_its_seed() {
        let in_order = |seen: &[(u32, Vec<u8>)]| seen.is_sorted_by_key(|(_, packet)| packet);
        let shuffling = Conditions::new().reordering(0.1);
        assert!(in_order(&arrivals(Conditions::new(), 1)));
        assert!(!in_order(&arrivals(shuffling, 1)));
        assert_eq!(arrivals(shuffling, 1), arrivals(shuffling, 1));
        assert_ne!(arrivals(shuffling, 1), arrivals(shuffling, 2));
    }
}
