//! The input that clients send for their actors' movement.
//!
//! An actor takes one step in each of the server's ticks, whatever arrives, so no stream of inputs can
//! make it faster. Input only says which way each step goes.

use std::collections::VecDeque;

use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::movement::InputBytes;
use crate::net::shared::inputs::{Inputs, Recent};
use crate::runtime::Run;
use crate::world::World;

/// With no word from its client for this part of a second, an actor's input goes back to the default.
const PATIENCE_DIVISOR: u32 = 4;

/// The input that has arrived for the coming ticks of one actor.
#[derive(Clone)]
pub(crate) struct Feed {
    actor: ActorId,
    player: PlayerId,
    kind: u32,
    changes: VecDeque<(u64, InputBytes)>,
    /// The last tick whose input is known.
    known: u64,
}

/// Takes the input in a player's newest packet, which was sent after `tick`. What is for an actor
/// that the player does not own, or for over a second ahead, is left out.
pub fn feed_inputs(world: &mut World, player: PlayerId, tick: u64, inputs: Inputs) {
    let (store, next) = (&mut world.store, tick + 1);
    let soonest = store.now + 1;
    let horizon = soonest + u64::from(world.schema.0.tick_rate);
    for Recent {
        place,
        kind,
        changes,
    } in inputs.0
    {
        let who = ActorIndex(place);
        if !store.is_live(who) || store.actor(who).owner() != Some(player) {
            continue;
        }
        let new = Feed {
            actor: store.id(who),
            player,
            kind,
            changes: VecDeque::new(),
            known: 0,
        };
        let Some(serving) = store.serving_mut() else {
            return;
        };
        let position = serving.feeds.partition_point(|feed| feed.actor.index < who);
        match serving
            .feeds
            .get_mut(position)
            .filter(|feed| feed.actor.index == who)
        {
            Some(feed) if (feed.actor, feed.player, feed.kind) == (new.actor, player, kind) => {}
            Some(feed) => *feed = new,
            None => serving.feeds.insert(position, new),
        }
        let feed = &mut serving.feeds[position];
        for (age, input) in changes {
            // One that comes late holds from the next tick.
            let tick = next.saturating_sub(age.into()).max(soonest);
            if tick <= horizon {
                while feed.changes.pop_back_if(|later| later.0 >= tick).is_some() {}
                feed.changes.push_back((tick, input));
                feed.known = next.clamp(soonest, horizon);
            }
        }
    }
}

impl Run<'_> {
    /// On a server, gives each actor the input that its client sent for this tick. With none, the last holds.
    pub(crate) fn take_fed_inputs(&mut self) {
        let (now, patience) = (
            self.store.now,
            u64::from(self.schema.tick_rate / PATIENCE_DIVISOR),
        );
        let mut feeds = self
            .store
            .with_serving(|serving| std::mem::take(&mut serving.feeds));
        feeds.retain_mut(|feed| {
            let is_theirs = |&who: &ActorIndex| self.store.remote_owner(who) == Some(feed.player);
            let Some(who) = self.store.find(feed.actor).filter(is_theirs) else {
                return false;
            };
            if now > feed.known + patience {
                self.rest_input(who);
                return false;
            }
            if let Some((_, input)) = feed.changes.pop_front_if(|change| change.0 <= now) {
                self.take_input(who, feed.kind, Some(&input));
            }
            true
        });
        self.store.with_serving(|serving| serving.feeds = feeds);
    }
}
