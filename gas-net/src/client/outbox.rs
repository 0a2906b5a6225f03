//! A client's commands, repeated until the server has them.

use crate::{
    Limit, limits,
    wire::{Put, upstream::WireCommand},
};
use gas_core::{
    __private::core_net::{self, Outgoing},
    World,
};
use std::collections::VecDeque;

pub(super) struct Outbox {
    /// The server has every command up to this key.
    pub(super) received: u64,
    /// The server has accepted or rejected every command up to this key.
    pub(super) last_run: u64,
    /// The commands after `received`, each with the newest server tick seen when it was made.
    queue: VecDeque<(Outgoing, u64)>,
    taken: Vec<Outgoing>,
    encoded: Vec<u8>,
}

impl Outbox {
    pub(super) fn new(first_key: u64) -> Self {
        Self {
            received: first_key - 1,
            last_run: first_key - 1,
            queue: VecDeque::new(),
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
            .extend(self.taken.drain(..).map(|outgoing| (outgoing, view_tick)));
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

    /// Appends the commands from `key` on that fit the packet, and gives the first that does not.
    pub(super) fn fill(&mut self, mut key: u64, tick: u64, packet: &mut Vec<u8>) -> u64 {
        for (outgoing, view_tick) in self.queue.range((key - self.received - 1) as usize..) {
            self.encoded.clear();
            self.encoded.value(&outgoing.command);
            let before = packet.len();
            WireCommand {
                stamp: outgoing.stamp,
                view_tick: *view_tick,
                bytes: &self.encoded,
            }
            .write(tick, packet);
            if packet.len() > limits::PACKET_BYTES {
                packet.truncate(before);
                break;
            }
            key += 1;
        }
        key
    }
}
