//! How each player stands to an actor, and telling all who stand in some way.

use std::collections::BTreeMap;

use crate::ability::GameplayEvent;
use crate::attribute::Audience;
use crate::handle::{ActorId, ActorIndex, Id, PlayerId};
use crate::net::Viewer;
use crate::net::shared::message::{News, Notice};
use crate::payload::AnyPayload;
use crate::runtime::{Run, Store};
use crate::world::World;

/// Says who spectates: each with the player whose view they have, or `None` for everyone's.
pub fn set_spectators(world: &mut World, spectators: &BTreeMap<PlayerId, Option<PlayerId>>) {
    world
        .store
        .with_serving(|serving| serving.spectators.clone_from(spectators));
}

/// How a player stands to an actor, if that exists.
pub fn viewer(world: &World, player: PlayerId, actor: ActorId) -> Option<Viewer> {
    Some(world.store.viewer(player, world.store.find(actor)?))
}

impl Store {
    fn viewer(&self, player: PlayerId, who: ActorIndex) -> Viewer {
        let owner = self.actor(who).owner();
        let eyes = match self
            .serving()
            .and_then(|serving| serving.spectators.get(&player))
        {
            _ if owner == Some(player) => return Viewer::Owner,
            Some(None) => return Viewer::Overseer,
            Some(&Some(watched)) => watched,
            None => player,
        };
        match self.teams.get(&eyes) {
            _ if owner == Some(eyes) => Viewer::Watcher,
            Some(&team) if self.team_of(who) == Some(team) => Viewer::Ally,
            _ => Viewer::Other,
        }
    }
}

impl Run<'_> {
    pub(crate) fn share_with_audience(&mut self, who: ActorIndex, event: &GameplayEvent) {
        let Some(serving) = self.store.serving() else {
            return;
        };
        if serving.spectators.is_empty() && event.audience.is_none() && !event.to_instigator {
            return self.tell_owner(who, News::event(event));
        }
        let instigator = event
            .instigator
            .filter(|_| event.to_instigator)
            .and_then(|actor| self.store.find(actor));
        let audiences = [event.audience, event.to_owner.then_some(Audience::Owner)];
        self.tell_each(who, News::event(event), false, |store, player| {
            let viewer = store.viewer(player, who);
            audiences
                .iter()
                .flatten()
                .any(|audience| audience.includes(viewer))
                || instigator
                    .is_some_and(|instigator| store.viewer(player, instigator).sees_as_owner())
        });
    }

    /// Tells all who see an actor that it has had something spawned.
    pub(crate) fn share_spawn(&mut self, who: ActorIndex, id: Id, what: &AnyPayload) {
        if self.store.serving().is_some() {
            self.tell_each(who, News::Spawn(id, what.clone()), true, |_, _| true);
        }
    }

    fn tell_each(
        &mut self,
        who: ActorIndex,
        news: News,
        overheard: bool,
        chosen: impl Fn(&Store, PlayerId) -> bool,
    ) {
        let notice = Notice {
            actor: self.store.id(who),
            tick: self.store.effective_tick,
            news,
            overheard,
        };
        let players = self
            .store
            .with_serving(|serving| std::mem::take(&mut serving.players));
        for &player in &players {
            if chosen(self.store, player) {
                self.store
                    .with_serving(|serving| serving.notices.push((player, notice.clone())));
            }
        }
        self.store.with_serving(|serving| serving.players = players);
    }
}
