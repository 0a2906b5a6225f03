//! Which clients receive an actor, and how urgently.

use super::Server;
use crate::{NoSuchActor, Relevancy};
use gas_core::{
    __private::core_net::{self, Viewer},
    ActorId, PlayerId,
};
use std::collections::BTreeSet;

/// What the game has set for one actor. It is by player, so it outlasts a connection.
pub(super) struct Rule {
    pub(super) actor: ActorId,
    pub(super) priority: u8,
    everyone: bool,
    exceptions: BTreeSet<u64>,
}

impl Rule {
    pub(super) fn new(actor: ActorId, relevancy: Relevancy) -> Self {
        let everyone = relevancy == Relevancy::Everyone;
        Self {
            actor,
            priority: 1,
            everyone,
            exceptions: BTreeSet::new(),
        }
    }

    pub(super) fn admits(&self, player: PlayerId) -> bool {
        self.everyone != self.exceptions.contains(&player.get())
    }
}

/// Whose view a spectator has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spectate {
    /// All that this player is sent, and nothing more.
    Player(PlayerId),
    /// Every actor, with all that any client could be sent of it.
    Everyone,
}

impl Server {
    /// Gives a player another's view, or everyone's, or with `None` their own again. It holds whether
    /// or not they are connected. They still drive only their own actors.
    pub fn spectate(&mut self, player: PlayerId, view: Option<Spectate>) {
        self.follow_world();
        match view {
            None => self.actors.spectators.remove(&player),
            Some(Spectate::Player(watched)) => self.actors.spectators.insert(player, Some(watched)),
            Some(Spectate::Everyone) => self.actors.spectators.insert(player, None),
        };
        core_net::set_spectators(&mut self.world, &self.actors.spectators);
        if let Some(peer) = self.peers.get_mut(player) {
            self.actors.review_all(&self.world, peer);
        }
    }

    /// Chooses which clients receive `actor`, and clears its exceptions.
    ///
    /// A client to which it stops being relevant sees it despawn. To keep a new actor secret,
    /// call this before the next send.
    ///
    /// # Errors
    /// The actor does not exist.
    pub fn set_relevancy(
        &mut self,
        actor: ActorId,
        relevancy: Relevancy,
    ) -> Result<(), NoSuchActor> {
        let rule = self.rule(actor)?;
        *rule = Rule {
            priority: rule.priority,
            ..Rule::new(actor, relevancy)
        };
        self.peers
            .iter_mut()
            .for_each(|peer| self.actors.review(&self.world, actor, peer));
        Ok(())
    }

    /// Shows `actor` to one player, or hides it, whether or not the player is connected.
    /// An owner sees its actors regardless.
    ///
    /// # Errors
    /// The actor does not exist.
    pub fn set_relevant(
        &mut self,
        player: PlayerId,
        actor: ActorId,
        relevant: bool,
    ) -> Result<(), NoSuchActor> {
        let rule = self.rule(actor)?;
        if relevant == rule.everyone {
            rule.exceptions.remove(&player.get());
        } else {
            rule.exceptions.insert(player.get());
        }
        let watching = self
            .actors
            .spectators
            .iter()
            .filter(|(_, watched)| **watched == Some(player));
        for player in watching
            .map(|(spectator, _)| *spectator)
            .chain([player])
            .collect::<smallvec::SmallVec<[_; 4]>>()
        {
            if let Some(peer) = self.peers.get_mut(player) {
                self.actors.review(&self.world, actor, peer);
            }
        }
        Ok(())
    }

    /// Whether `actor` exists and `player` receives it.
    pub fn is_relevant(&self, player: PlayerId, actor: ActorId) -> bool {
        self.viewer(player, actor).is_some()
    }

    /// Sets how the actor competes when a client's budget is short. The default is 1, and 0
    /// counts as 1.
    ///
    /// Actors go in order of priority times the time waited, so each gets its turn. Those that
    /// the client owns or predicts on count 16 times over.
    ///
    /// # Errors
    /// The actor does not exist.
    pub fn set_priority(&mut self, actor: ActorId, priority: u8) -> Result<(), NoSuchActor> {
        self.rule(actor)?.priority = priority.max(1);
        Ok(())
    }

    pub(crate) fn viewer(&self, player: PlayerId, actor: ActorId) -> Option<Viewer> {
        self.world
            .contains(actor)
            .then(|| self.actors.viewer(&self.world, player, actor))?
    }

    fn rule(&mut self, actor: ActorId) -> Result<&mut Rule, NoSuchActor> {
        if self.world.contains(actor) {
            Ok(self.actors.rule_mut(actor))
        } else {
            Err(NoSuchActor { actor })
        }
    }
}
