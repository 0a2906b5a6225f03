//! The server's record of one connection, and the table of them.

use super::{
    commands::Commands,
    flight::{Cargo, Fate, Flight, Update},
    mirror::{Mark, Mirror},
};
use crate::{
    Limit, PacketError, ServerConfig, ServerStats, limits,
    stream::{Lane, Sender},
    wire::{
        control::token_of,
        downstream::Arrival,
        extras::Extras,
        upstream::{Acks, Upstream},
    },
};
use gas_core::{
    __private::core_net::{self, Notice},
    PlayerId, World,
    delta::DecodeError,
};
use std::{collections::VecDeque, time::Duration};

/// A peer's place in the table, which stays the same while it is connected.
pub(super) type Seat = u16;

/// An update on its way through the bulk stream.
pub(super) struct LargeUpdate {
    /// Where in the stream it ends.
    pub(super) end: u64,
    pub(super) tick: u64,
    pub(super) update: Update,
}

pub(super) struct Peer {
    pub(super) seat: Seat,
    pub(super) player: PlayerId,
    token: u32,
    pub(super) heard_at: Duration,
    pub(super) packets_since_send: u32,
    /// The newest packet that opened a send, and so listed watched actors and input.
    watch_seq: u64,
    pub(super) arrival: Arrival,
    pub(super) commands: Commands,
    pub(super) mirror: Mirror,
    pub(super) flight: Flight,
    pub(super) streams: [Sender; 3],
    pub(super) mail: super::messages::Mail,
    /// The mark of its schema, and how often it has reloaded.
    pub(super) schema: (u32, u32),
    /// Whether that is not the server's, so that it is sent no state.
    pub(super) outdated: bool,
    /// The team through whose eyes it looked at the last send.
    pub(super) team: Option<gas_core::Team>,
    /// Which of its packets have arrived.
    seen: Acks,
    pub(super) large: VecDeque<LargeUpdate>,
    /// Waiting for their actor's state to be sent.
    pub(super) notices: VecDeque<(Mark, Notice)>,
    /// This send's one-shot cues, as places in the server's batch.
    pub(super) one_shots: Vec<usize>,
    pub(super) budget: usize,
    /// Bytes by which earlier sends went over the budget.
    pub(super) debt: usize,
    pub(super) stats: ServerStats,
}

impl Peer {
    pub(super) fn new(
        seat: Seat,
        player: PlayerId,
        (salt, mark): (u64, u32),
        now: Duration,
        config: &ServerConfig,
    ) -> Self {
        Self {
            seat,
            player,
            token: token_of(salt),
            heard_at: now,
            packets_since_send: 0,
            watch_seq: 0,
            arrival: Arrival::default(),
            commands: Commands::new(player, salt, config),
            mirror: Mirror::default(),
            flight: Flight::default(),
            streams: Default::default(),
            mail: Default::default(),
            schema: (mark, 0),
            outdated: false,
            team: None,
            seen: Acks::default(),
            large: VecDeque::new(),
            notices: VecDeque::new(),
            one_shots: Vec::new(),
            budget: config.budget,
            debt: 0,
            stats: ServerStats::default(),
        }
    }

    pub(super) fn token(&self) -> u32 {
        self.token
    }

    pub(super) fn has_delivered(&self) -> bool {
        self.notices.is_empty()
            && [Lane::Notices, Lane::Messages]
                .iter()
                .all(|&lane| self.streams[lane as usize].is_idle())
    }

    pub(super) fn receive(
        &mut self,
        now: Duration,
        world: &mut World,
        (packet, extras): (&Upstream<'_>, &Extras<'_>),
        messages: &mut VecDeque<(PlayerId, Vec<u8>)>,
        length: usize,
    ) -> Result<(), PacketError> {
        if self.packets_since_send == limits::PACKETS_PER_SEND {
            return Err(PacketError::OverLimit(Limit::Packets));
        }
        self.packets_since_send += 1;
        if packet.acks.newest >= self.flight.next_seq() {
            return Err(DecodeError::invalid("acknowledgement of a packet never sent").into());
        }
        let inputs = (!extras.inputs.is_empty())
            .then(|| core_net::read_inputs(world, extras.inputs))
            .transpose()?;
        self.commands.receive(world, packet)?;
        if packet.watched.is_some() && packet.seq > self.watch_seq {
            self.schema = extras.schema.unwrap_or(self.schema);
            inputs
                .into_iter()
                .for_each(|inputs| core_net::feed_inputs(world, self.player, packet.tick, inputs));
        }
        if self.seen.is_new(packet.seq) {
            self.seen.insert(packet.seq);
            self.mail
                .receive(extras, |message| messages.push_back((self.player, message)))?;
        }

        self.heard_at = now;
        self.stats.bytes_received += length as u64;
        self.arrival = Arrival {
            seq: packet.seq,
            tick: world.now(),
        };
        if let Some(watched) = packet
            .watched
            .as_ref()
            .filter(|_| packet.seq > self.watch_seq)
        {
            self.watch_seq = packet.seq;
            self.mirror.watch(watched);
        }
        self.flight.acknowledge(now, packet.acks);
        self.resolve();
        Ok(())
    }

    /// Acts on the packets that have turned out to be delivered or lost.
    pub(super) fn resolve(&mut self) {
        while let Some((fate, cargo)) = self.flight.next_resolved() {
            match fate {
                Fate::Acked { tick, last_run } => {
                    self.commands.acknowledge(last_run);
                    cargo.for_each(|cargo| match *cargo {
                        Cargo::Update(update) => self.mirror.acked(update, tick),
                        Cargo::Chunk(lane, number) => self.streams[lane as usize].acked(number),
                    });
                }
                Fate::Lost => {
                    self.stats.packets_lost += 1;
                    cargo.for_each(|cargo| match *cargo {
                        Cargo::Update(update) => self.mirror.lost(update),
                        Cargo::Chunk(lane, number) => self.streams[lane as usize].lost(number),
                    });
                }
            }
        }
        let delivered = self.streams[Lane::Bulk as usize].delivered();
        while let Some(large) = self.large.pop_front_if(|large| large.end <= delivered) {
            self.mirror.acked_large(large.update, large.tick);
        }
    }
}

/// Connected peers in order of player id, also found by seat.
#[derive(Default)]
pub(super) struct Peers {
    sorted: Vec<Peer>,
    /// For each seat, its peer's place in `sorted`.
    places: Vec<Option<usize>>,
}

impl Peers {
    fn place(&self, player: PlayerId) -> Result<usize, usize> {
        self.sorted
            .binary_search_by_key(&player.get(), |peer| peer.player.get())
    }

    pub(super) fn get(&self, player: PlayerId) -> Option<&Peer> {
        self.sorted.get(self.place(player).ok()?)
    }

    pub(super) fn get_mut(&mut self, player: PlayerId) -> Option<&mut Peer> {
        self.place(player).ok().map(|place| &mut self.sorted[place])
    }

    #[inline]
    pub(super) fn at(&mut self, seat: Seat) -> &mut Peer {
        let place = self.places[usize::from(seat)].expect("a leaving peer's seat is dismissed");
        &mut self.sorted[place]
    }

    pub(super) fn len(&self) -> usize {
        self.sorted.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.sorted.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Peer> {
        self.sorted.iter_mut()
    }

    pub(super) fn insert(&mut self, make: impl FnOnce(Seat) -> Peer) -> &mut Peer {
        let seat = self
            .places
            .iter()
            .position(Option::is_none)
            .unwrap_or(self.places.len());
        self.places.resize(self.places.len().max(seat + 1), None);
        let peer = make(seat as Seat);
        let (Ok(place) | Err(place)) = self.place(peer.player);
        self.sorted.insert(place, peer);
        self.find_places();
        &mut self.sorted[place]
    }

    pub(super) fn remove(&mut self, player: PlayerId) -> Option<Peer> {
        let peer = self.sorted.remove(self.place(player).ok()?);
        self.find_places();
        Some(peer)
    }

    fn find_places(&mut self) {
        self.places.fill(None);
        for (place, peer) in self.sorted.iter().enumerate() {
            self.places[usize::from(peer.seat)] = Some(place);
        }
    }
}
