//! A client's state from one welcome to the end of that connection.

use super::{
    inbox::Inbox,
    outbox::Outbox,
    timeline::{Step, Timeline},
};
use crate::{
    ClientConfig, ClientStats, limits,
    pacer::span_of,
    wire::{
        Cursor, MAX_COUNTER,
        control::{Welcome, token_of},
        downstream::Header,
        upstream::{Acks, Upstream},
    },
};
use gas_core::{
    __private::core_net::{self, Confirmation},
    Host, PlayerId, World,
    delta::DecodeError,
};
use smallvec::SmallVec;
use std::time::Duration;

/// A backlog of commands gets this many packets in one send.
const PACKETS_PER_SEND: usize = 4;

/// The longest silence, for games whose ticks are slower than this.
const HEARTBEAT: Duration = Duration::from_millis(50);

pub(super) struct Connection {
    pub(super) player: PlayerId,
    pub(super) token: u32,
    pub(super) heard_at: Duration,
    pub(super) paused: bool,
    pub(super) timeline: Timeline,
    pub(super) outbox: Outbox,
    pub(super) inbox: Inbox,
    acks: Acks,
    next_send: Duration,
    /// The tick, newest acknowledgement and newest key as of the last send.
    last_said: (u64, u64, u64),
    watched: Vec<u32>,
}

impl Connection {
    pub(super) fn check(
        &Welcome {
            first_key, tick, ..
        }: &Welcome,
    ) -> Result<(), DecodeError> {
        if !(1..=MAX_COUNTER).contains(&first_key) || tick > core_net::LAST_TICK {
            return Err(DecodeError::invalid("welcome"));
        }
        Ok(())
    }

    pub(super) fn open(
        now: Duration,
        world: &mut World,
        host: &mut dyn Host,
        welcome: &Welcome,
        config: &ClientConfig,
    ) -> Self {
        let Welcome {
            world_stamp,
            salt,
            first_key,
            grace_ticks,
            ..
        } = *welcome;
        let timeline = Timeline::new(now, welcome, world.schema().tick_rate(), config.margin);
        core_net::welcome(
            world,
            host,
            world_stamp,
            salt,
            first_key,
            grace_ticks,
            timeline.tick(),
        );
        Self {
            player: PlayerId::new(welcome.player),
            token: token_of(salt),
            heard_at: now,
            paused: false,
            timeline,
            outbox: Outbox::new(first_key),
            inbox: Inbox::default(),
            acks: Acks::default(),
            next_send: now,
            last_said: (0, 0, 0),
            watched: Vec::new(),
        }
    }

    pub(super) fn receive(
        &mut self,
        now: Duration,
        world: &mut World,
        mut body: Cursor<'_>,
        stats: &mut ClientStats,
    ) -> Result<(), DecodeError> {
        let (token, seq) = (body.word()?, body.counter()?);
        if token != self.token || !self.acks.is_new(seq) {
            return Ok(());
        }
        let header = Header::read(&mut body)?;
        if header.received > self.outbox.newest_key() {
            return Err(DecodeError::invalid(
                "acknowledgement of a command never sent",
            ));
        }
        let rejections = header.decode_rejections()?;
        self.inbox.read(world, body.0)?;
        stats.updates_received +=
            u64::from(!body.0.is_empty() || header.last_run > self.outbox.last_run);

        for rejected in rejections.values() {
            if (self.outbox.last_run + 1..=header.last_run).contains(&rejected.key) {
                tracing::debug!(key = rejected.key, why = ?rejected.why, "a command was rejected");
                stats.rejected += 1;
                core_net::reject(world, rejected.key, rejected.why.clone());
            }
        }
        if header.last_run > self.outbox.last_run {
            core_net::settle(world, header.last_run);
        }
        self.outbox.acknowledge(header.received, header.last_run);
        let confirmation = Confirmation {
            tick: header.tick,
            last_run: header.last_run,
        };
        self.inbox.apply(world, seq, confirmation, body.0)?;

        self.acks.insert(seq);
        self.heard_at = now;
        self.timeline.hear(now, header.tick, header.arrival);
        Ok(())
    }

    /// Whether the world should tick now. Sets its clock instead if that is far off.
    pub(super) fn is_due(
        &mut self,
        now: Duration,
        world: &mut World,
        stats: &mut ClientStats,
    ) -> bool {
        // An answer proves both directions, where a packet alone proves one.
        let paused = now - self.timeline.answered_at > limits::PAUSE_AFTER;
        if paused != self.paused {
            tracing::debug!(paused, "prediction paused or resumed");
            self.paused = paused;
            core_net::set_paused(world, paused);
        }
        match self.timeline.advance(now, world.now()) {
            Step::Steady => {}
            Step::Jump => stats.jumps += 1,
            Step::Resync => {
                tracing::debug!(
                    from = world.now(),
                    to = self.timeline.tick(),
                    "set the clock"
                );
                stats.resyncs += 1;
                core_net::resync(world, self.timeline.tick());
            }
        }
        world.now() < self.timeline.tick()
    }

    pub(super) fn send(
        &mut self,
        now: Duration,
        world: &World,
        buffer: &mut Vec<u8>,
        transmit: &mut dyn FnMut(&[u8]),
    ) {
        let news = (world.now(), self.acks.newest, self.outbox.newest_key());
        if news == self.last_said && now < self.next_send {
            return;
        }
        self.last_said = news;
        let interval = HEARTBEAT.min(span_of(1, world.schema().tick_rate()));
        self.next_send = now.saturating_add(interval - interval / 16);

        self.watched.clear();
        core_net::watched(world, &mut self.watched);
        let mut watched = Some(
            self.watched
                .iter()
                .copied()
                .take(core_net::MAX_WATCHED)
                .collect(),
        );
        let mut first_key = self.outbox.received + 1;
        for _ in 0..PACKETS_PER_SEND {
            let header = Upstream {
                token: self.token,
                seq: self.timeline.note_sent(now),
                tick: world.now(),
                acks: self.acks,
                watched: watched.take(),
                first_key,
                commands: SmallVec::new(),
            };
            buffer.clear();
            header.write(buffer);
            first_key = self.outbox.fill(first_key, header.tick, buffer);
            transmit(buffer);
            if first_key > self.outbox.newest_key() {
                break;
            }
        }
    }
}
