//! The packets sent to one client whose fate is not known yet, and what each carried.
//!
//! A packet is lost when one sent sufficiently later is acknowledged. No timer is needed, because
//! every send makes a packet, and nothing is resent into an outage.

use crate::{stream::Lane, wire::upstream::Acks};
use std::{collections::VecDeque, ops::Range, time::Duration};

/// Past this many, the oldest packet is taken for lost.
const CAPACITY: usize = 4096;

/// One version of an actor, or its removal if the client should not have it in that epoch.
#[derive(Clone, Copy)]
pub(super) struct Update {
    pub(super) index: u32,
    pub(super) epoch: u32,
    pub(super) version: u32,
}

pub(super) enum Cargo {
    Update(Update),
    Chunk(Lane, u64),
}

#[derive(Clone, Copy)]
pub(super) enum Fate {
    Acked {
        tick: u64,
        last_run: u64,
    },
    /// It may yet turn out to be acknowledged.
    Lost,
}

#[derive(PartialEq)]
enum State {
    Flying,
    Lost,
    Acked,
}

struct Packet {
    sent_at: Duration,
    tick: u64,
    last_run: u64,
    /// Counted from the first cargo ever loaded.
    cargo: Range<u64>,
    state: State,
}

#[derive(Default)]
pub(super) struct Flight {
    packets: VecDeque<Packet>,
    /// How many packets have left `packets`. Sequence numbers start at 1.
    retired: u64,
    cargo: VecDeque<Cargo>,
    cargo_retired: u64,
    cargo_sent: u64,
    newest_acked: u64,
    /// Fates that the peer has not acted on yet.
    resolved: VecDeque<(Fate, Range<u64>)>,
    round_trip: Option<Duration>,
    deviation: Duration,
}

impl Flight {
    pub(super) fn next_seq(&self) -> u64 {
        self.retired + self.packets.len() as u64 + 1
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// Adds to the packet being built.
    #[inline]
    pub(super) fn load(&mut self, cargo: Cargo) {
        self.cargo.push_back(cargo);
    }

    pub(super) fn launch(&mut self, sent_at: Duration, tick: u64, last_run: u64) {
        let cargo = self.cargo_sent..self.cargo_retired + self.cargo.len() as u64;
        self.cargo_sent = cargo.end;
        self.packets.push_back(Packet {
            sent_at,
            tick,
            last_run,
            cargo,
            state: State::Flying,
        });
        if let Some(oldest) = self.packets.len().checked_sub(CAPACITY + 1) {
            self.declare_lost(oldest);
        }
    }

    /// `acks` must not name a packet that was never sent.
    pub(super) fn acknowledge(&mut self, now: Duration, acks: Acks) {
        let Some(newest) = acks.newest.checked_sub(self.retired + 1) else {
            return;
        };
        let newest = newest as usize;
        let newest_sent_at = self.packets[newest].sent_at;
        if acks.newest > self.newest_acked {
            self.newest_acked = acks.newest;
            self.measure(now - newest_sent_at);
        }
        let reordering = self.deviation.saturating_mul(3);
        for place in 0..=newest {
            let packet = &mut self.packets[place];
            let out_of_window = (newest - place) as u64 > Acks::WINDOW;
            if out_of_window || acks.is_new(self.retired + 1 + place as u64) {
                if out_of_window || newest_sent_at - packet.sent_at >= reordering {
                    self.declare_lost(place);
                }
            } else if packet.state != State::Acked {
                packet.state = State::Acked;
                let fate = Fate::Acked {
                    tick: packet.tick,
                    last_run: packet.last_run,
                };
                self.resolved.push_back((fate, packet.cargo.clone()));
            }
        }
    }

    fn declare_lost(&mut self, place: usize) {
        let packet = &mut self.packets[place];
        if packet.state == State::Flying {
            packet.state = State::Lost;
            self.resolved.push_back((Fate::Lost, packet.cargo.clone()));
        }
    }

    fn measure(&mut self, sample: Duration) {
        let mean = self.round_trip.unwrap_or(sample);
        self.deviation = self.deviation - self.deviation / 8 + mean.abs_diff(sample) / 8;
        self.round_trip = Some(mean - mean / 8 + sample / 8);
    }

    /// The next packet whose fate has become known. Call it until there is none.
    pub(super) fn next_resolved(&mut self) -> Option<(Fate, impl Iterator<Item = &Cargo>)> {
        let Some((fate, cargo)) = self.resolved.pop_front() else {
            self.retire();
            return None;
        };
        let [start, end] = [cargo.start, cargo.end].map(|at| (at - self.cargo_retired) as usize);
        Some((fate, self.cargo.range(start..end)))
    }

    /// Forgets the packets that no acknowledgement can say more about.
    fn retire(&mut self) {
        while let Some(oldest) = self.packets.front() {
            let out_of_window = self.retired + 1 + Acks::WINDOW < self.newest_acked;
            let settled = match oldest.state {
                State::Acked => true,
                State::Lost => out_of_window || self.packets.len() > CAPACITY,
                State::Flying => false,
            };
            if !settled {
                break;
            }
            self.cargo
                .drain(..(oldest.cargo.end - self.cargo_retired) as usize);
            self.cargo_retired = oldest.cargo.end;
            self.packets.pop_front();
            self.retired += 1;
        }
    }
}
