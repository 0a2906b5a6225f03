//! A client's state from one welcome to the end of that connection.

use super::{
    inbox::{Inbox, Recipient},
    messages::Post,
    outbox::Outbox,
    timeline::{Step, Timeline},
};
use crate::{
    ClientConfig, ClientStats, limits,
    manifest::Marks,
    pacer::span_of,
    wire::{
        Cursor, MAX_COUNTER,
        control::{Welcome, token_of},
        downstream::{Header, read_mark},
        extras::Extras,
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

/// Messages get this many more.
const MESSAGE_PACKETS: usize = 4;
/// After so many sends with nothing heard, the link may have been down.
const QUIET_SENDS: u32 = 4;

pub(super) struct Connection {
    pub(super) player: PlayerId,
    pub(super) token: u32,
    pub(super) heard_at: Duration,
    pub(super) paused: bool,
    pub(super) timeline: Timeline,
    pub(super) outbox: Outbox,
    pub(super) inbox: Inbox,
    pub(super) post: Post,
    pub(super) packet_bytes: usize,
    /// With live tuning, the marks of this client's schema.
    pub(super) marks: Option<Marks>,
    /// The mark of the server's, as of its newest packet.
    server_mark: u32,
    /// When this client reloaded ahead of the server, which has yet to follow.
    ahead_since: Option<Duration>,
    view_delay: Option<Duration>,
    acks: Acks,
    next_send: Duration,
    /// The tick, newest acknowledgement and newest key as of the last send.
    last_said: (u64, u64, u64),
    watched: Vec<u32>,
    inputs: Vec<u8>,
    items: Vec<u8>,
}

impl Connection {
    pub(super) fn check(
        &Welcome {
            first_key,
            tick,
            packet_bytes,
            ..
        }: &Welcome,
    ) -> Result<(), DecodeError> {
        if !(1..=MAX_COUNTER).contains(&first_key)
            || tick > core_net::LAST_TICK
            || !(limits::MIN_PACKET_BYTES..=limits::PACKET_BYTES).contains(&packet_bytes.into())
        {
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
        marks: Marks,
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
        let packet_bytes = welcome.packet_bytes.into();
        core_net::cut_commands(world, limits::PACKET_BYTES - packet_bytes);
        core_net::allow_tuning(world, welcome.live_tuning);
        let mut connection = Self {
            post: Post::default(),
            packet_bytes,
            marks: welcome.live_tuning.then_some(marks),
            server_mark: marks.schema,
            ahead_since: None,
            view_delay: config.view_delay,
            inputs: Vec::new(),
            items: Vec::new(),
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
        };
        connection.move_view(now, world);
        connection
    }

    pub(super) fn move_view(&mut self, now: Duration, world: &mut World) -> bool {
        if let Some(delay) = self.view_delay {
            core_net::set_view_time(world, self.timeline.view(now, delay));
        }
        self.view_delay.is_some()
    }

    pub(super) fn follow_reload(&mut self, now: Duration, marks: Marks) {
        self.ahead_since =
            (!self.is_outdated(now) && marks.schema != self.server_mark).then_some(now);
        self.marks = Some(marks);
    }

    /// A client that reloads first gives the news of the server's reload time to arrive.
    pub(super) fn is_outdated(&self, now: Duration) -> bool {
        self.marks
            .is_some_and(|marks| marks.schema != self.server_mark)
            && self
                .ahead_since
                .is_none_or(|since| now - since > limits::PAUSE_AFTER)
    }

    pub(super) fn receive(
        &mut self,
        now: Duration,
        to: &mut Recipient<'_>,
        mut body: Cursor<'_>,
        stats: &mut ClientStats,
    ) -> Result<(), DecodeError> {
        let (token, seq) = (body.word()?, body.counter()?);
        if token != self.token || !self.acks.is_new(seq) {
            return Ok(());
        }
        let header = Header::read(seq, &mut body)?;
        if header.received > self.outbox.newest_key() {
            return Err(DecodeError::invalid(
                "acknowledgement of a command never sent",
            ));
        }
        let rejections = header.decode_rejections()?;
        let mark = read_mark(&mut body)?;
        if let Some(mark) = mark.filter(|&mark| seq > self.acks.newest && mark != self.server_mark)
        {
            (self.server_mark, self.ahead_since) = (mark, None);
        }
        let same_schema = mark == self.marks.map(|marks| marks.schema);
        if !self
            .inbox
            .read(same_schema.then(|| to.world.schema()), body.0)?
        {
            // It was written under another schema, and counts as lost.
            return Ok(());
        }
        let world = &mut *to.world;
        stats.__updates_received +=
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
        self.inbox.apply(to, seq, confirmation, body.0)?;
        self.acks.insert(seq);
        self.outbox.note_loss(self.acks.missing);
        self.post.acknowledge(now, self.inbox.chunks_received);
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
        let paused = now - self.timeline.answered_at > limits::PAUSE_AFTER || self.is_outdated(now);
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
        if news != self.last_said || now >= self.next_send {
            self.last_said = news;
            self.send_commands(now, world, buffer, transmit);
        }
        if self.post.has_news(now, self.timeline.round_trip) {
            self.send_messages(now, world, buffer, transmit);
        }
    }

    fn header(&mut self, now: Duration, world: &World, first_key: u64) -> Upstream<'static> {
        Upstream {
            token: self.token,
            seq: self.timeline.note_sent(now),
            tick: world.now(),
            acks: self.acks,
            watched: None,
            first_key,
            commands: SmallVec::new(),
        }
    }

    /// The first packet has the input, so that it waits for no command.
    fn send_commands(
        &mut self,
        now: Duration,
        world: &World,
        buffer: &mut Vec<u8>,
        transmit: &mut dyn FnMut(&[u8]),
    ) {
        let interval = HEARTBEAT.min(span_of(1, world.schema().tick_rate()));
        self.next_send = now.saturating_add(interval - interval / 16);
        self.watched.clear();
        core_net::watched(world, &mut self.watched);
        self.inputs.clear();
        core_net::write_inputs(world, &mut self.inputs);
        let reloads = core_net::reloads(world).filter(|&reloads| reloads > 0);

        let mut first_key = self
            .outbox
            .begin_send(self.inputs.is_empty() || now - self.heard_at > QUIET_SENDS * interval);
        for is_first in (0..PACKETS_PER_SEND).map(|packet| packet == 0) {
            let (mut header, mut extras) = (self.header(now, world, first_key), Extras::default());
            if is_first {
                header.watched = Some(SmallVec::from_slice(&self.watched));
                (extras.inputs, extras.schema) = (
                    &self.inputs,
                    self.marks.map(|marks| marks.schema).zip(reloads),
                );
            }
            buffer.clear();
            extras.write(&header, &mut self.items, buffer);
            first_key = self
                .outbox
                .fill(first_key, header.tick, buffer, self.packet_bytes);
            transmit(buffer);
            if first_key > self.outbox.newest_key() {
                break;
            }
        }
    }

    fn send_messages(
        &mut self,
        now: Duration,
        world: &World,
        buffer: &mut Vec<u8>,
        transmit: &mut dyn FnMut(&[u8]),
    ) {
        let unreliable = std::mem::take(&mut self.post.unreliable);
        let mut messages = unreliable.iter().peekable();
        let mut chunks: [Vec<u8>; 2] = Default::default();
        for _ in 0..MESSAGE_PACKETS {
            let (mut extras, mut room) = (
                Extras::default(),
                self.packet_bytes - limits::MESSAGE_OVERHEAD + 4,
            );
            while let Some(message) = messages.next_if(|message| message.len() + 4 <= room) {
                room -= message.len() + 4;
                extras.messages.push(message);
            }
            for copy in chunks
                .iter_mut()
                .take(room / (crate::stream::CHUNK_BYTES + 12))
            {
                if let Some((number, chunk)) = self.post.next_chunk() {
                    chunk.clone_into(copy);
                    extras.chunks.push((number, copy));
                }
            }
            if extras.messages.is_empty() && extras.chunks.is_empty() {
                break;
            }
            let header = self.header(now, world, self.outbox.received + 1);
            buffer.clear();
            extras.write(&header, &mut self.items, buffer);
            transmit(buffer);
        }
        drop(messages);
        self.post.unreliable = unreliable;
        self.post.unreliable.clear();
    }
}
