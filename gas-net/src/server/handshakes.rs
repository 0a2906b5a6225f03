//! Answers clients that are not connected: those on their way in, and those that were dropped.

use crate::{
    DisconnectReason, ServerConfig, limits,
    manifest::Manifest,
    wire::{
        Cursor, PROTOCOL, Put,
        control::{Control, Hello, Page, Welcome, token_of},
        kind,
    },
};
use gas_core::{PlayerId, delta::DecodeError};
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};
use xxhash_rust::xxh3::xxh3_64;

/// The most offers, farewells and waiting replies, each.
const CAPACITY: usize = 4 * limits::CLIENTS;

/// With this cap one player's hellos cannot push out the offers made to others.
const OFFERS_PER_PLAYER: usize = 4;

/// What a page takes beside its entries, and what an entry takes beside its name.
const PAGE_OVERHEAD: usize = 200;
const ENTRY_BYTES: usize = 14;

/// A welcome whose token has not come back yet.
struct Offer {
    player: PlayerId,
    attempt: u32,
    salt: u64,
    /// The mark of the schema that both had then.
    mark: u32,
    made_at: Duration,
}

/// Kept so that a client whose bye was lost still learns the reason.
struct Farewell {
    player: PlayerId,
    token: u32,
    reason: DisconnectReason,
    made_at: Duration,
}

pub(super) struct Handshakes {
    pub(super) manifest: Manifest,
    /// The parts of a welcome that are the same for everyone.
    terms: Welcome,
    timeout: Duration,
    offers_made: u64,
    offers: VecDeque<Offer>,
    farewells: VecDeque<Farewell>,
    /// One for each player at most, so that a flood is not answered by a flood.
    replies: BTreeMap<u64, Vec<u8>>,
}

impl Handshakes {
    pub(super) fn new(
        manifest: Manifest,
        config: &ServerConfig,
        world_stamp: u32,
        grace_ticks: u32,
    ) -> Self {
        Self {
            manifest,
            terms: Welcome {
                sent_at: 0,
                player: 0,
                salt: 0,
                tick: 0,
                world_stamp,
                first_key: config.first_key,
                grace_ticks,
                turn_based: config.turn_based,
                live_tuning: config.live_tuning,
                packet_bytes: config.packet_bytes as u16,
            },
            timeout: config.timeout,
            offers_made: 0,
            offers: VecDeque::new(),
            farewells: VecDeque::new(),
            replies: BTreeMap::new(),
        }
    }

    fn packet_bytes(&self) -> usize {
        self.terms.packet_bytes.into()
    }

    pub(super) fn world_stamp(&self) -> u32 {
        self.terms.world_stamp
    }

    /// Takes the schema and terms of `fresh`, and withdraws the offers made under the old ones.
    pub(super) fn reopen(&mut self, fresh: Self) {
        (self.manifest, self.terms) = (fresh.manifest, fresh.terms);
        self.offers.clear();
        self.replies.clear();
    }

    pub(super) fn hello(
        &mut self,
        now: Duration,
        player: PlayerId,
        mut body: Cursor<'_>,
        tick: u64,
        has_room: bool,
    ) -> Result<(), DecodeError> {
        let version = body.word()?;
        if version != PROTOCOL {
            tracing::info!(?player, version, "refused a client of another protocol");
            let mut packet = vec![kind::WRONG_PROTOCOL];
            packet.word(PROTOCOL);
            self.reply(player, packet);
            return Ok(());
        }
        let hello = Hello::read(body)?;
        let attempt = hello.attempt;
        let answer = if hello.schema != self.manifest.hash {
            if self.replies.contains_key(&player.get()) {
                return Ok(());
            }
            tracing::info!(?player, "refused a client of another schema");
            Control::Mismatch {
                attempt,
                page: self.page(&hello),
            }
        } else if has_room {
            let salt = self.offer(now, player, attempt);
            let (sent_at, player) = (hello.sent_at, player.get());
            Control::Welcome {
                attempt,
                welcome: Welcome {
                    sent_at,
                    player,
                    salt,
                    tick,
                    ..self.terms
                },
            }
        } else {
            Control::Full { attempt }
        };
        self.reply(player, answer.packet(self.packet_bytes()));
        Ok(())
    }

    fn page(&self, hello: &Hello) -> Page {
        let buckets = self.manifest.differing(&hello.digests);
        let mut rest = self
            .manifest
            .entries_in(buckets)
            .skip(hello.skip as usize)
            .peekable();
        let mut bytes = 0;
        let entries = std::iter::from_fn(|| {
            rest.next_if(|(name, _)| {
                bytes += name.len() + ENTRY_BYTES;
                bytes + PAGE_OVERHEAD <= self.packet_bytes()
            })
        })
        .cloned()
        .collect();
        Page {
            buckets,
            skip: hello.skip,
            entries,
            last: rest.peek().is_none(),
        }
    }

    /// The salt for this attempt: the same however often its hello is repeated.
    fn offer(&mut self, now: Duration, player: PlayerId, attempt: u32) -> u64 {
        let theirs = || {
            self.offers
                .iter()
                .enumerate()
                .filter(|(_, offer)| offer.player == player)
        };
        if let Some((_, offer)) = theirs().find(|(_, offer)| offer.attempt == attempt) {
            return offer.salt;
        }
        if let Some((surplus, _)) = theirs().nth_back(OFFERS_PER_PLAYER - 1) {
            self.offers.remove(surplus);
        }
        self.offers_made += 1;
        // The time keeps a restarted server from handing out the salts of its last run.
        let parts = [self.offers_made, player.get(), now.as_nanos() as u64];
        let salt = xxh3_64(parts.map(u64::to_le_bytes).as_flattened());
        push_capped(
            &mut self.offers,
            Offer {
                player,
                attempt,
                salt,
                mark: self.manifest.marks.schema,
                made_at: now,
            },
        );
        salt
    }

    /// Uses up the offer with this token and those before it, and gives its salt and its mark.
    pub(super) fn redeem(&mut self, player: PlayerId, token: u32) -> Option<(u64, u32)> {
        let mut offers = self.offers.iter();
        let at =
            offers.position(|offer| offer.player == player && token_of(offer.salt) == token)?;
        let Offer { salt, mark, .. } = self.offers[at];
        let mut places = 0..;
        self.offers
            .retain(|offer| places.next() > Some(at) || offer.player != player);
        Some((salt, mark))
    }

    pub(super) fn close(
        &mut self,
        now: Duration,
        player: PlayerId,
        token: u32,
        reason: DisconnectReason,
    ) {
        self.farewells.retain(|farewell| farewell.player != player);
        push_capped(
            &mut self.farewells,
            Farewell {
                player,
                token,
                reason,
                made_at: now,
            },
        );
        self.turn_away(player, token);
    }

    /// Tells the sender of a packet with this token that it has no connection.
    pub(super) fn turn_away(&mut self, player: PlayerId, token: u32) {
        if self.replies.contains_key(&player.get()) {
            return;
        }
        let reason = (self.farewells.iter())
            .find(|farewell| farewell.player == player && farewell.token == token)
            .map_or(DisconnectReason::Forgotten, |farewell| {
                farewell.reason.clone()
            });
        self.reply(
            player,
            Control::Bye { token, reason }.packet(self.packet_bytes()),
        );
    }

    fn reply(&mut self, player: PlayerId, packet: Vec<u8>) {
        if self.replies.len() < CAPACITY {
            self.replies.insert(player.get(), packet);
        }
    }

    pub(super) fn flush(&mut self, now: Duration, transmit: &mut dyn FnMut(PlayerId, &[u8])) {
        while let Some((player, packet)) = self.replies.pop_first() {
            transmit(PlayerId::new(player), &packet);
        }
        let expired = |made_at| now - made_at > self.timeout;
        while self
            .offers
            .pop_front_if(|offer| expired(offer.made_at))
            .is_some()
        {}
        while self
            .farewells
            .pop_front_if(|farewell| expired(farewell.made_at))
            .is_some()
        {}
    }
}

fn push_capped<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == CAPACITY {
        queue.pop_front();
    }
    queue.push_back(item);
}
