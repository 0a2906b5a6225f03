//! Which sessions a server has open, and which of them speaks for each player.

use gas_core::PlayerId;
use std::{collections::BTreeMap, net::SocketAddr};

/// What one token has opened.
#[derive(Clone, Copy)]
pub(super) struct Session {
    /// netcode's id for it, which is not the player's.
    pub(super) id: u64,
    /// Where netcode keeps it.
    pub(super) slot: usize,
    pub(super) address: SocketAddr,
    pub(super) player: PlayerId,
}

/// A player has at most two: the current one, and a newer one that waits to take its place.
#[derive(Default)]
pub(super) struct Sessions {
    by_id: BTreeMap<u64, Session>,
    addresses: BTreeMap<SocketAddr, u64>,
    current: BTreeMap<PlayerId, u64>,
    waiting: BTreeMap<PlayerId, u64>,
}

impl Sessions {
    /// Adds a session as waiting, and gives the one that waited before, which is to be closed.
    pub(super) fn add(&mut self, session: Session) -> Option<u64> {
        self.by_id.insert(session.id, session);
        self.addresses.insert(session.address, session.id);
        self.waiting.insert(session.player, session.id)
    }

    /// Makes the player's waiting session the current one, and gives the one that was, which is to
    /// be closed.
    pub(super) fn promote(&mut self, player: PlayerId) -> Option<u64> {
        let id = self.waiting.remove(&player)?;
        self.current.insert(player, id)
    }

    /// Forgets a session, and gives its player if it was the current one.
    pub(super) fn remove(&mut self, id: u64) -> Option<PlayerId> {
        let Session {
            player, address, ..
        } = self.by_id.remove(&id)?;
        self.addresses.remove(&address);
        let take = |ids: &mut BTreeMap<PlayerId, u64>| {
            ids.get(&player) == Some(&id) && ids.remove(&player).is_some()
        };
        take(&mut self.waiting);
        take(&mut self.current).then_some(player)
    }

    pub(super) fn get(&self, id: u64) -> Option<Session> {
        self.by_id.get(&id).copied()
    }

    pub(super) fn current(&self, player: PlayerId) -> Option<Session> {
        self.get(*self.current.get(&player)?)
    }

    pub(super) fn is_current(&self, session: &Session) -> bool {
        self.current.get(&session.player) == Some(&session.id)
    }

    pub(super) fn at(&self, address: SocketAddr) -> Option<Session> {
        self.get(*self.addresses.get(&address)?)
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &Session> {
        self.by_id.values()
    }

    /// The ids of those that `pick` chooses.
    pub(super) fn ids(&self, pick: impl Fn(&Session) -> bool) -> Vec<u64> {
        let picked = self.iter().filter(|session| pick(session));
        picked.map(|session| session.id).collect()
    }
}
