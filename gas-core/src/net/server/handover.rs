//! An actor passing between the server's game, a connected player and an absent one. No ability
//! may be left waiting for a party that is no longer there.

use smallvec::SmallVec;

use crate::ability::{Activation, Ending, Hold, NetPolicy, Side, Signal, TargetData};
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorIndex, Id, PlayerId};
use crate::net::{News, Order};
use crate::runtime::{Run, Store};
use crate::task::Stir;

impl Run<'_> {
    /// Takes an actor from whoever drives it, and gives it to a player or to the server's game.
    pub(crate) fn set_owner(&mut self, who: ActorIndex, owner: Option<PlayerId>) {
        if self.store.actor(who).owner() == owner {
            return;
        }
        // The client's copies end and its keys go up, even if it has the actor back before it hears of this.
        for i in 0..self.local(who).running.len() {
            let running = self.activation(who, i);
            if running.link.side == Side::Follower && !running.link.commanded {
                self.tell_owner(who, News::ended(running, true, None));
            }
        }
        self.tell_owner(who, News::Disowned);
        for id in self.store.drop_driver(who) {
            self.end_activation(who, id, Ending::FORCED);
        }
        self.keep_fields_secret(who);
        let team = self.store.team_of(who);
        self.store.actors[who].set_owner(owner);
        self.store.mark_dirty(who, crate::state::Dirty::all());
        emit!(self, who => OwnerChanged { is_local: owner.is_none() });
        self.announce_team(who, team);
        self.hand_over(who);
    }

    /// Lets go of what the last party held down or steered, and has each task turn to the new one.
    pub(crate) fn hand_over(&mut self, who: ActorIndex) {
        self.store.local_mut(who).inputs.buffered.clear();
        for input in self.held_inputs(who) {
            _ = self.signal(who, Signal::Release(input), false);
        }
        self.unsteer_montages(who);
        self.rest_input(who);
        for position in 0..self.local(who).running.len() {
            let tasks = &self.activation(who, position).tasks;
            if tasks.iter().any(|task| task.wants_target) {
                self.ask_owner_to_aim(who, position);
            }
        }
        // What the server has started since the player connected is the player's already.
        let solo = self.store.running_as(who, Side::Solo);
        let tasks = solo.flat_map(|solo| solo.tasks.iter().map(|task| (solo.id, task.id)));
        for (activation, task) in tasks.collect::<SmallVec<[_; 8]>>() {
            self.poll_task(who, activation, task, &Stir::HandedOver);
        }
    }

    /// Has an activation go on without its client's copy. It asks the player for what it needs.
    pub(in crate::net) fn take_over(&mut self, who: ActorIndex, position: usize) {
        let running = self.activation_mut(who, position);
        running.link.side = Side::Solo;
        let (id, tasks) = (running.id, running.tasks.iter().map(|task| task.id));
        for task in tasks.collect::<SmallVec<[_; 8]>>() {
            self.poll_task(who, id, task, &Stir::HandedOver);
        }
    }

    /// Passes a request for a target on to a player whose client is not running the ability.
    pub(crate) fn ask_owner_to_aim(&mut self, who: ActorIndex, position: usize) {
        let running = self.activation(who, position);
        if self.lacks_copy(who, running) {
            let (activation, ability) = (running.id, running.grant.ability);
            let news = News::WantsTarget {
                activation,
                ability,
            };
            self.tell_owner(who, news);
        }
    }

    /// On a client: sends a target to the abilities that would run here but run on the server alone.
    pub(crate) fn forward_target(
        &mut self,
        who: ActorIndex,
        target: &TargetData,
    ) -> Result<(), Error> {
        let alone = |hold: &Hold| {
            self.running(who, hold.activation).is_none()
                && self.schema.abilities[hold.ability as usize].def.net != NetPolicy::ServerOnly
        };
        if self.store.is_client() && self.state(who).holds.iter().any(alone) {
            self.command(who, Order::Target(target.clone()), 0, None)?;
        }
        Ok(())
    }

    /// On a server: gives a forwarded target to the tasks that asked the player for one. If an
    /// ability refuses it, the others still get it, and the first refusal is the error.
    pub(in crate::net) fn take_forwarded_target(
        &mut self,
        who: ActorIndex,
        target: &TargetData,
    ) -> Result<(), Error> {
        target.check()?;
        let running = self.store.all_running(who);
        let alone = running.filter(|running| self.lacks_copy(who, running));
        let tasks = alone.flat_map(|running| {
            let aiming = running.tasks.iter().filter(|task| task.wants_target);
            aiming.map(|task| (running.id, task.id))
        });
        let mut result = Ok(());
        for (activation, task) in tasks.collect::<SmallVec<[_; 4]>>() {
            let Some(position) = self.running(who, activation) else {
                continue;
            };
            // A game's own task trusts what it is supplied with, so this cannot be left to it.
            let mut target = target.clone();
            match self.validate_target(who, position, &mut target) {
                Ok(()) => _ = self.poll_task(who, activation, task, &Stir::Target(target)),
                refused => result = result.and(refused),
            }
        }
        result
    }

    /// Whether an ability would turn to its connected player's client, which is not running it.
    fn lacks_copy(&self, who: ActorIndex, running: &Activation) -> bool {
        running.link.side == Side::Solo
            && self.store.remote_owner(who).is_some()
            && running.grant.info(self.schema).def.net != NetPolicy::ServerOnly
    }
}

impl Store {
    /// Lets an actor go on without its client, and gives what that client asked for, to be cancelled.
    pub(in crate::net) fn drop_driver(&mut self, who: ActorIndex) -> Vec<Id> {
        let mut asked = Vec::new();
        for running in self.activations_mut(who) {
            match running.link.side {
                Side::Follower if running.link.commanded => asked.push(running.id),
                Side::Follower => running.link.side = Side::Solo,
                _ => {}
            }
        }
        asked
    }
}
