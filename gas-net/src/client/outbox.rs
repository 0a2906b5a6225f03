//! A client's commands, repeated until the server has them.
//!
//! An acknowledgement takes a round trip, and nearly every command arrives long before that. So to
//! leave room for a stream of input, each can be in as many packets in a row as the link's loss calls
//! for, and after that only in some.

use crate::{
    Limit, limits,
    wire::{Put, upstream::WireCommand},
};
use gas_core::{
    __private::core_net::{self, Outgoing},
    World,
};
use std::collections::VecDeque;

/// The fewest and the most packets in a row that a command is in.
const COPIES: std::ops::RangeInclusive<u64> = 4..=32;
/// The chance of losing all of those that is put up with.
const RISK: f64 = 1e-4;
/// One send in so many has every command that is not acknowledged.
const RECAP_EVERY: u64 = 6;

struct Queued {
    outgoing: Outgoing,
    /// The newest server tick seen when it was made.
    view_tick: u64,
    /// How many sends there had been then.
    born: u64,
}

pub(super) struct Outbox {
    sends: u64,
    /// The share of the server's packets that are lost, which stands for that of this client's.
    loss: f64,
    /// The server has every command up to this key.
    pub(super) received: u64,
    /// The server has accepted or rejected every command up to this key.
    pub(super) last_run: u64,
    /// The commands after `received`.
    queue: VecDeque<Queued>,
    taken: Vec<Outgoing>,
    encoded: Vec<u8>,
}

impl Outbox {
    pub(super) fn new(first_key: u64) -> Self {
        Self {
            received: first_key - 1,
            last_run: first_key - 1,
            queue: VecDeque::new(),
            sends: 0,
            loss: 0.0,
            taken: Vec::new(),
            encoded: Vec::new(),
        }
    }

    pub(super) fn newest_key(&self) -> u64 {
        self.received + self.queue.len() as u64
    }

    pub(super) fn unanswered(&self) -> usize {
        (self.newest_key() - self.last_run) as usize
    }

    /// Takes the commands that the game has made in the world.
    pub(super) fn collect(&mut self, world: &mut World, view_tick: u64) -> Result<(), Limit> {
        core_net::take_commands(world, &mut self.taken);
        self.queue
            .extend(self.taken.drain(..).map(|outgoing| Queued {
                outgoing,
                view_tick,
                born: self.sends,
            }));
        if self.unanswered() > limits::QUEUED_COMMANDS {
            Err(Limit::Commands)
        } else {
            Ok(())
        }
    }

    /// `received` must not be past the newest key, nor `last_run` past `received`.
    pub(super) fn acknowledge(&mut self, received: u64, last_run: u64) {
        self.queue
            .drain(..received.saturating_sub(self.received) as usize);
        self.received = self.received.max(received);
        self.last_run = self.last_run.max(last_run);
    }

    /// Takes in which of the server's packets are `missing`, as [`Acks`](crate::wire::upstream::Acks) has them.
    pub(super) fn note_loss(&mut self, missing: u64) {
        // The newest may only be late.
        self.loss += (f64::from((missing >> 8).count_ones()) / 56.0 - self.loss) / 64.0;
    }

    /// Begins a send, and gives the key of the first command that is to be in it. With `all` that is the oldest.
    pub(super) fn begin_send(&mut self, all: bool) -> u64 {
        self.sends += 1;
        let is_enough = |&copies: &u64| (0..copies).map(|_| self.loss).product::<f64>() <= RISK;
        let copies = COPIES.clone().find(is_enough).unwrap_or(*COPIES.end());
        let old = self
            .queue
            .partition_point(|queued| queued.born + copies < self.sends);
        self.received
            + 1
            + if all || self.sends.is_multiple_of(RECAP_EVERY) {
                0
            } else {
                old as u64
            }
    }

    /// Appends the commands from `key` on that fit the packet, and gives the first that does not.
    pub(super) fn fill(
        &mut self,
        mut key: u64,
        tick: u64,
        packet: &mut Vec<u8>,
        limit: usize,
    ) -> u64 {
        for Queued {
            outgoing,
            view_tick,
            ..
        } in self.queue.range((key - self.received - 1) as usize..)
        {
            self.encoded.clear();
            self.encoded.value(&outgoing.command);
            let before = packet.len();
            WireCommand {
                stamp: outgoing.stamp,
                view_tick: *view_tick,
                bytes: &self.encoded,
            }
            .write(tick, packet);
            if packet.len() > limit {
                packet.truncate(before);
                break;
            }
            key += 1;
        }
        key
    }
}
