//! One client's commands: taken in order, run once each, and answered.

use crate::{
    Limit, PacketError, ServerConfig, ServerStats, limits,
    wire::{Cursor, Put, downstream::Rejected, upstream::Upstream},
};
use gas_core::{
    __private::core_net::{self, Command, Envelope, Rejection, Verdict},
    Host, PlayerId, World,
    delta::FastArray,
};
use std::collections::VecDeque;

/// Commands wait while this many bytes of rejections are unacknowledged, so that those always
/// fit in a packet's header. With smaller packets it is smaller by as much.
const REJECTION_BYTES: usize = 512;

struct Queued {
    stamp: u64,
    view_tick: u64,
    too_early: bool,
    command: Command,
}

pub(super) struct Commands {
    player: PlayerId,
    salt: u64,
    turn_based: bool,
    rejection_bytes: usize,
    pub(super) last_run: u64,
    /// The commands after `last_run`.
    queue: VecDeque<Queued>,
    allowance: usize,
    rejections: FastArray<Rejected>,
    encoded_rejections: Vec<u8>,
    /// Ascending. No honest client has a command in flight whose base is older than these.
    rejected_keys: VecDeque<u64>,
}

impl Commands {
    pub(super) fn new(player: PlayerId, salt: u64, config: &ServerConfig) -> Self {
        Self {
            player,
            salt,
            turn_based: config.turn_based,
            rejection_bytes: REJECTION_BYTES - (limits::PACKET_BYTES - config.packet_bytes),
            last_run: config.first_key - 1,
            queue: VecDeque::new(),
            allowance: limits::COMMANDS_PER_TICK,
            rejections: FastArray::new(),
            encoded_rejections: Vec::new(),
            rejected_keys: VecDeque::new(),
        }
    }

    pub(super) fn received(&self) -> u64 {
        self.last_run + self.queue.len() as u64
    }

    pub(super) fn encoded_rejections(&self) -> &[u8] {
        &self.encoded_rejections
    }

    /// Queues all of the packet's new commands, or none.
    pub(super) fn receive(
        &mut self,
        world: &World,
        packet: &Upstream<'_>,
    ) -> Result<(), PacketError> {
        // After a gap nothing is taken: the client repeats from the oldest that is missing.
        let Some(known) = (self.received() + 1).checked_sub(packet.first_key) else {
            return Ok(());
        };
        let new = packet
            .commands
            .get(known.try_into().unwrap_or(usize::MAX)..)
            .unwrap_or_default();
        let before = self.queue.len();
        if before + new.len() > limits::QUEUED_COMMANDS {
            return Err(PacketError::OverLimit(Limit::Commands));
        }
        let horizon = world.now() + u64::from(world.schema().tick_rate());
        for wire in new {
            let command: Command = Cursor(wire.bytes)
                .value()
                .inspect_err(|_| self.queue.truncate(before))?;
            // After a stall an honest client is that far ahead too, and what it says to an ability
            // that is already running must not be lost. That counts from now instead.
            let ahead = wire.stamp > horizon;
            self.queue.push_back(Queued {
                stamp: if ahead { world.now() } else { wire.stamp },
                view_tick: wire.view_tick.min(world.now()),
                too_early: ahead && !command.is_awaited(),
                command,
            });
        }
        Ok(())
    }

    pub(super) fn renew_allowance(&mut self) {
        self.allowance = limits::COMMANDS_PER_TICK;
    }

    pub(super) fn run(&mut self, world: &mut World, host: &mut dyn Host, stats: &mut ServerStats) {
        while self.allowance > 0 && self.encoded_rejections.len() < self.rejection_bytes {
            let Some(next) = self.queue.front() else {
                break;
            };
            let key = self.last_run + 1;
            match self.judge(key, next, world, host) {
                Verdict::Wait => break,
                Verdict::Done => stats.activations += u64::from(next.command.is_activation()),
                Verdict::Rejected(why) => {
                    tracing::debug!(player = ?self.player, key, ?why, "rejected a command");
                    stats.rejected += 1;
                    self.reject(key, why);
                }
            }
            stats.commands += 1;
            self.queue.pop_front();
            self.last_run = key;
            self.allowance -= 1;
        }
    }

    fn judge(&self, key: u64, next: &Queued, world: &mut World, host: &mut dyn Host) -> Verdict {
        let Queued {
            stamp,
            view_tick,
            too_early,
            ref command,
        } = *next;
        if too_early {
            Verdict::Rejected(Rejection::__too_early())
        } else if command
            .base()
            .is_some_and(|base| self.rejected_keys.binary_search(&base).is_ok())
        {
            Verdict::Rejected(Rejection::__base_rejected())
        } else if stamp > world.now() {
            Verdict::Wait
        } else {
            let envelope = Envelope {
                player: self.player,
                salt: self.salt,
                key,
                stamp,
                view_tick,
                expired: self.turn_based && stamp < world.now(),
            };
            core_net::run_command(world, host, &envelope, command)
        }
    }

    fn reject(&mut self, key: u64, why: Rejection) {
        if self.rejected_keys.len() == 2 * limits::QUEUED_COMMANDS {
            self.rejected_keys.pop_front();
        }
        self.rejected_keys.push_back(key);
        self.rejections.push(Rejected { key, why });
        self.encode_rejections();
    }

    /// The client has a packet that named `last_run`, and with it every rejection up to there.
    pub(super) fn acknowledge(&mut self, last_run: u64) {
        if self
            .rejections
            .values()
            .next()
            .is_some_and(|oldest| oldest.key <= last_run)
        {
            self.rejections
                .retain(|_, rejected| rejected.key > last_run);
            self.encode_rejections();
        }
    }

    fn encode_rejections(&mut self) {
        self.encoded_rejections.clear();
        if !self.rejections.is_empty() {
            self.encoded_rejections.value(&self.rejections);
        }
    }
}
