//! Fills one client's packets within its budget.
//!
//! Updates go first, leaving up to a quarter of the budget for cues and messages and half for streams. While
//! the client is not in debt each of them may send one thing whatever its size, so none starves,
//! and the excess is paid back by later sends.

use super::{
    actors::{Actors, Encoding},
    flight::Cargo,
    mirror::Need,
    one_shots::OneShots,
    peer::{LargeUpdate, Peer},
};
use crate::{
    BandwidthReport, Limit, limits,
    manifest::Marks,
    stream::{CHUNK_BYTES, Lane},
    wire::{
        Put,
        downstream::{Builder, Header, Preamble},
    },
};
use gas_core::{__private::core_net, PlayerId, World};
use std::time::Duration;

/// What an entry is reckoned to add to its payload when choosing what fits.
const ENTRY_BYTES: usize = 2;

/// Large updates wait while this much of the bulk stream is unsent, so that they leave fresh.
const BULK_BACKLOG: usize = 16 << 10;

/// Notices that may wait for their actors to be sent.
const WAITING_NOTICES: usize = 1 << 16;

/// Buffers that every client's send reuses.
#[derive(Default)]
pub(super) struct Scratch {
    builder: Builder,
    rejections: Vec<u8>,
    owed: Vec<(u32, Need)>,
    /// The first of `owed`, with the encodings of those that are updates.
    chosen: Vec<(u32, Need, Option<Encoding>)>,
    message: Vec<u8>,
    chunk: Vec<u8>,
}

/// The parts of the server that a send uses.
pub(super) struct Sending<'a> {
    pub(super) now: Duration,
    pub(super) world: &'a World,
    pub(super) actors: &'a mut Actors,
    pub(super) one_shots: &'a OneShots,
    pub(super) scratch: &'a mut Scratch,
    pub(super) report: Option<&'a mut BandwidthReport>,
    pub(super) packet_bytes: usize,
    /// With live tuning.
    pub(super) marks: Option<Marks>,
}

impl Sending<'_> {
    pub(super) fn to(
        self,
        peer: &mut Peer,
        transmit: &mut dyn FnMut(PlayerId, &[u8]),
    ) -> Result<(), Limit> {
        let Scratch {
            builder,
            rejections,
            owed,
            chosen,
            message,
            chunk,
        } = self.scratch;
        rejections.clear();
        rejections.extend_from_slice(peer.commands.encoded_rejections());
        let header = Header {
            tick: self.world.now(),
            received: peer.commands.received(),
            last_run: peer.commands.last_run,
            arrival: peer.arrival,
            rejections,
        };
        (builder.packet_bytes, builder.mark) =
            (self.packet_bytes, self.marks.map(|marks| marks.schema));
        builder.begin(peer.token(), peer.flight.next_seq(), &header);
        peer.packets_since_send = 0;
        let mut out = Output {
            now: self.now,
            world: self.world,
            actors: self.actors,
            report: self.report,
            first_seq: peer.flight.next_seq(),
            // Less one, since a later packet's sequence number may be a byte longer.
            largest: builder.room().saturating_sub(1),
            credit: peer.budget.saturating_sub(peer.debt),
            flushed: 0,
            marks: self.marks.unwrap_or_default(),
            header,
            builder,
            message,
            transmit,
            peer,
        };
        if let Some(count) = out.peer.mail.take_ack() {
            out.builder.chunks_received(count);
        }
        if out.credit > 0 {
            let for_streams = out.stream_backlog().min(out.credit / 2);
            let cues = out
                .peer
                .one_shots
                .iter()
                .map(|&place| self.one_shots.get(place).1.len() + 1);
            let for_cues =
                (cues.sum::<usize>() + out.peer.mail.unreliable.len()).min(out.credit / 4);
            if !out.peer.outdated {
                out.updates(
                    owed,
                    chosen,
                    out.left().saturating_sub(for_streams + for_cues),
                )?;
                out.cues(self.one_shots, for_streams);
                out.release_notices()?;
            }
            out.messages(for_streams);
            out.streams(chunk);
        }
        out.finish()
    }
}

/// One client's packets as they are written.
struct Output<'a> {
    now: Duration,
    world: &'a World,
    actors: &'a mut Actors,
    report: Option<&'a mut BandwidthReport>,
    peer: &'a mut Peer,
    header: Header<'a>,
    builder: &'a mut Builder,
    message: &'a mut Vec<u8>,
    transmit: &'a mut dyn FnMut(PlayerId, &[u8]),
    /// No actor is in a send twice, so this one number orders all of it among other sends.
    first_seq: u64,
    /// The largest payload that fits an empty packet.
    largest: usize,
    credit: usize,
    flushed: usize,
    marks: Marks,
}

impl Output<'_> {
    fn left(&self) -> usize {
        self.credit
            .saturating_sub(self.flushed + self.builder.bytes().len())
    }

    fn stream_backlog(&self) -> usize {
        let unsent: usize = self
            .peer
            .streams
            .iter()
            .map(|stream| stream.backlog())
            .sum();
        unsent + self.peer.notices.len() * 32
    }

    #[inline]
    fn make_room(&mut self, payload: usize) {
        if payload > self.builder.room() || self.builder.room() == 0 {
            self.flush();
            self.builder
                .begin(self.peer.token(), self.peer.flight.next_seq(), &self.header);
        }
    }

    fn flush(&mut self) {
        let packet = self.builder.bytes();
        (self.transmit)(self.peer.player, packet);
        self.flushed += packet.len();
        self.peer.stats.packets_sent += 1;
        self.peer
            .flight
            .launch(self.now, self.header.tick, self.header.last_run);
    }

    fn finish(mut self) -> Result<(), Limit> {
        self.flush();
        let peer = self.peer;
        peer.stats.bytes_sent += self.flushed as u64;
        peer.mail.unreliable.clear();
        peer.stats.cues_dropped += peer.one_shots.drain(..).len() as u64;
        // Rejections ride free: as debt they would hold back the updates that put an end to them.
        let packets = (peer.flight.next_seq() - self.first_seq) as usize;
        let charged = self.flushed - packets * self.header.rejections.len();
        peer.debt = (peer.debt + charged)
            .saturating_sub(peer.budget)
            .min(4 * limits::PACKET_BYTES);
        peer.resolve();
        if let Some(report) = self.report {
            report.count_sent(self.flushed);
        }
        if peer.notices.len() > WAITING_NOTICES {
            Err(Limit::Backlog)
        } else {
            Ok(())
        }
    }

    fn updates(
        &mut self,
        owed: &mut Vec<(u32, Need)>,
        chosen: &mut Vec<(u32, Need, Option<Encoding>)>,
        budget: usize,
    ) -> Result<(), Limit> {
        self.peer.mirror.owed(self.actors, owed);
        let most = budget / ENTRY_BYTES + 1;
        if owed.len() > most || !self.choose(owed, chosen, budget) {
            self.peer.mirror.rank(self.actors, owed, most);
            self.choose(&owed[..most.min(owed.len())], chosen, budget);
        }
        owed[chosen.len()..]
            .iter()
            .for_each(|&(index, _)| self.peer.mirror.postpone(index));

        let largest = self.largest;
        for &(index, need, encoding) in chosen.iter() {
            match encoding {
                Some(encoding) if encoding.length > largest => {
                    self.large_update(index, need, encoding)?
                }
                None if matches!(need, Need::Update { .. }) => self.peer.mirror.postpone(index),
                _ => {}
            }
        }
        chosen.sort_unstable_by_key(|&(index, ..)| index);
        for &(index, need, encoding) in chosen.iter() {
            match (need, encoding) {
                (Need::Update { version, .. }, Some(encoding)) if encoding.length <= largest => {
                    self.make_room(encoding.length);
                    self.builder.update(index, self.actors.bytes(encoding));
                    let update =
                        self.peer
                            .mirror
                            .sent_update(index, version, self.first_seq, false);
                    self.peer.flight.load(Cargo::Update(update));
                    self.count_update(index, need);
                }
                (Need::Update { .. }, _) => {}
                (Need::Unchanged, _) => {
                    self.make_room(0);
                    self.builder.unchanged(index);
                    self.peer.mirror.sent_mark(index);
                }
                (Need::Removal, _) => {
                    self.make_room(0);
                    self.builder.removed(index);
                    self.peer
                        .flight
                        .load(Cargo::Update(self.peer.mirror.sent_mark(index)));
                }
            }
        }
        Ok(())
    }

    /// Takes from the front of `owed` what fits the budget, and says whether that is all of it.
    fn choose(
        &mut self,
        owed: &[(u32, Need)],
        chosen: &mut Vec<(u32, Need, Option<Encoding>)>,
        budget: usize,
    ) -> bool {
        chosen.clear();
        let mut spent = 0;
        let mut bulk = self.peer.streams[Lane::Bulk as usize].backlog();
        for &(index, need) in owed {
            let (encoding, cost) = match need {
                Need::Update {
                    was_large: true, ..
                } if bulk > BULK_BACKLOG => (None, 0),
                Need::Update { viewer, since, .. } => {
                    let (encoding, new) =
                        self.actors
                            .encode(self.world.schema(), index, viewer, since);
                    self.peer.stats.updates_encoded += u64::from(new);
                    if encoding.length <= self.largest {
                        (Some(encoding), encoding.length + ENTRY_BYTES)
                    } else if bulk > BULK_BACKLOG {
                        self.peer.mirror.mark_large(index);
                        (None, 0)
                    } else {
                        // The stream pays for it as its chunks go out.
                        bulk += encoding.length;
                        (Some(encoding), 0)
                    }
                }
                Need::Unchanged | Need::Removal => (None, 2 * ENTRY_BYTES),
            };
            if spent > 0 && spent + cost > budget {
                return false;
            }
            spent += cost;
            chosen.push((index, need, encoding));
        }
        true
    }

    fn large_update(&mut self, index: u32, need: Need, encoding: Encoding) -> Result<(), Limit> {
        let Need::Update { version, .. } = need else {
            return Ok(());
        };
        self.message.clear();
        Preamble {
            index,
            seq: self.first_seq,
            mark: self.marks.schema,
        }
        .write(self.message);
        self.message.varint(self.header.tick);
        self.message.varint(self.header.last_run);
        let end = self.peer.streams[Lane::Bulk as usize]
            .push([self.message, self.actors.bytes(encoding)])?;
        let update = self
            .peer
            .mirror
            .sent_update(index, version, self.first_seq, true);
        self.peer.large.push_back(LargeUpdate {
            end,
            tick: self.header.tick,
            update,
        });
        self.count_update(index, need);
        Ok(())
    }

    #[inline]
    fn count_update(&mut self, index: u32, need: Need) {
        self.peer.stats.updates_sent += 1;
        if let (Some(report), Need::Update { viewer, since, .. }) = (&mut self.report, need) {
            let baseline = self.actors.baseline(index, viewer);
            baseline.costs(self.world.schema(), since, &mut |name, bits| {
                report.charge(name, bits)
            });
        }
    }

    fn cues(&mut self, one_shots: &OneShots, reserved: usize) {
        let mut sent = 0;
        for at in 0..self.peer.one_shots.len() {
            let (tag, bytes) = one_shots.get(self.peer.one_shots[at]);
            if bytes.len() > self.largest || (sent > 0 && bytes.len() + reserved >= self.left()) {
                continue;
            }
            self.make_room(bytes.len());
            self.builder.one_shot(bytes);
            sent += 1;
            if let Some(report) = &mut self.report {
                report.charge(&format!("cue {tag}"), bytes.len() * 8);
            }
        }
        self.peer.stats.cues_dropped += (self.peer.one_shots.drain(..).len() - sent) as u64;
    }

    /// The game's unreliable messages, as many as fit.
    fn messages(&mut self, reserved: usize) {
        let messages = std::mem::take(&mut self.peer.mail.unreliable);
        for (sent, message) in messages.iter().enumerate() {
            if message.len() <= self.largest
                && (sent == 0 || message.len() + reserved < self.left())
            {
                self.make_room(message.len());
                self.builder.message(message);
            }
        }
        self.peer.mail.unreliable = messages;
    }

    /// A notice may name a grant made in the same tick, so it must not overtake its actor's state.
    fn release_notices(&mut self) -> Result<(), Limit> {
        while let Some((mark, notice)) = self.peer.notices.front() {
            let index = core_net::index_of(notice.actor());
            let Some(seq) = self.peer.mirror.sent_since(index, *mark) else {
                break;
            };
            self.message.clear();
            Preamble {
                index,
                seq,
                mark: self.marks.shape,
            }
            .write(self.message);
            self.message.value(notice);
            self.peer.streams[Lane::Notices as usize].push([self.message, &[]])?;
            self.peer.notices.pop_front();
            if let Some(report) = &mut self.report {
                report.charge("events", self.message.len() * 8);
            }
        }
        Ok(())
    }

    /// Takes a chunk from each stream in turn.
    fn streams(&mut self, chunk: &mut Vec<u8>) {
        let mut more = true;
        while more {
            more = false;
            for lane in Lane::ALL {
                let Some((number, bytes)) = self.peer.streams[lane as usize].next_chunk() else {
                    continue;
                };
                chunk.clear();
                chunk.extend_from_slice(bytes);
                self.make_room(chunk.len());
                self.builder.chunk(lane, number, chunk);
                self.peer.flight.load(Cargo::Chunk(lane, number));
                more = self.left() > CHUNK_BYTES;
            }
        }
    }
}
