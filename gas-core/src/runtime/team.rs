//! Which side each player and actor is on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ActorRef, Head, Run, Store};
use crate::delta::Replicate;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorIndex, PlayerId};
use crate::world::World;

/// A side, which the game numbers. Its players are the [`Allies`](crate::Audience::Allies) of its actors.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Replicate,
)]
pub struct Team(u16);

impl Team {
    /// The team with this number.
    pub const fn new(number: u16) -> Self {
        Self(number)
    }

    /// The team's number.
    pub const fn get(self) -> u16 {
        self.0
    }
}

impl fmt::Display for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "team {}", self.0)
    }
}

impl World {
    /// On the authority, a player's team. A client reads its own actors' instead.
    pub fn team(&self, player: PlayerId) -> Option<Team> {
        self.store.teams.get(&player).copied()
    }
}

impl ActorRef<'_> {
    /// Its own team, or else its owner's.
    pub fn team(self) -> Option<Team> {
        self.view.store.team_of(self.who)
    }
}

impl Store {
    pub(crate) fn team_of(&self, who: ActorIndex) -> Option<Team> {
        let owners = || self.teams.get(&self.actor(who).owner()?).copied();
        self.state(who).head.team().or_else(owners)
    }
}

impl Run<'_> {
    pub(crate) fn set_team(&mut self, player: PlayerId, team: Option<Team>) -> Result<(), Error> {
        self.store.require_authority()?;
        let owned = self
            .store
            .living()
            .filter(|&who| self.store.actor(who).owner() == Some(player));
        let before: Vec<_> = owned.map(|who| (who, self.store.team_of(who))).collect();
        match team {
            Some(team) => self.store.teams.insert(player, team),
            None => self.store.teams.remove(&player),
        };
        before
            .into_iter()
            .for_each(|(who, before)| self.announce_team(who, before));
        Ok(())
    }

    pub(crate) fn set_actor_team(&mut self, who: ActorIndex, team: Option<Team>) {
        let before = self.store.team_of(who);
        self.store.change::<Head>(who).set_team(team);
        self.announce_team(who, before);
    }

    /// Tells of an actor's team, if that is not what it was `before`.
    pub(crate) fn announce_team(&mut self, who: ActorIndex, before: Option<Team>) {
        let team = self.store.team_of(who);
        if team != before {
            self.store.change::<Head>(who);
            emit!(self, who => TeamChanged { team });
        }
    }
}
