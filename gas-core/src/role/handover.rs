//! An actor passing between the server's game, a connected player and an absent one. No ability
//! may be left waiting for a party that is no longer there.

use smallvec::SmallVec;

use super::{News, Order};
use crate::ability::{Ending, Hold, Side, Signal};
use crate::handle::Id;
use crate::runtime::{Dirty, Run, Store};
use crate::task::Stir;
use crate::{Error, Event, EventKinds, PlayerId, TargetData};

impl Run<'_> {
    pub(crate) fn set_owner(&mut self, at: u32, owner: Option<PlayerId>) {
        if self.w.actor(at).owner == owner {
            return;
        }
        // The client's copies end and its keys go up, even if it has the actor back before it hears of this.
        for i in 0..self.w.local(at).running.len() {
            let running = self.activation(at, i);
            if running.side == Side::Follower && !running.commanded {
                let (activation, steps) = (running.id, running.steps);
                self.tell_owner(
                    at,
                    News::Ended {
                        activation,
                        steps,
                        cancelled: true,
                    },
                );
            }
        }
        self.tell_owner(at, News::Disowned);
        for id in self.w.drop_driver(at) {
            self.end_activation(at, id, Ending::FORCED);
        }
        self.w.actors[at as usize].owner = owner;
        self.w.state_mut(at, Dirty::all());
        self.emit(at, EventKinds::ACTORS, |actor| Event::OwnerChanged {
            actor,
            is_local: owner.is_none(),
        });
        self.hand_over(at);
    }

    /// Lets go of what the last party held down or steered, and has each task turn to the new one.
    pub(crate) fn hand_over(&mut self, at: u32) {
        self.w.local_mut(at).inputs.buffered.clear();
        for input in self.held_inputs(at) {
            _ = self.signal(at, Signal::Release(input), false);
        }
        self.unsteer_montages(at);
        for position in 0..self.w.local(at).running.len() {
            if self
                .activation(at, position)
                .tasks
                .iter()
                .any(|task| task.wants_target)
            {
                self.ask_owner_to_aim(at, position);
            }
        }
        // What the server has started since the player connected is the player's already.
        let running = self
            .w
            .local(at)
            .running
            .iter()
            .filter(|running| running.side == Side::Solo);
        let tasks =
            running.flat_map(|running| running.tasks.iter().map(|task| (running.id, task.id)));
        for (activation, task) in tasks.collect::<SmallVec<[_; 8]>>() {
            self.poll_task(at, activation, task, &Stir::HandedOver);
        }
    }

    /// Passes a request for a target on to a player whose client is not running the ability.
    pub(crate) fn ask_owner_to_aim(&mut self, at: u32, position: usize) {
        let running = self.activation(at, position);
        if self.lacks_copy(at, running) {
            self.tell_owner(
                at,
                News::WantsTarget {
                    activation: running.id,
                    ability: running.grant.ability,
                },
            );
        }
    }

    /// On a client: sends a target to the abilities that would run here but run on the server alone.
    pub(crate) fn forward_target(&mut self, at: u32, target: &TargetData) -> Result<(), Error> {
        let alone = |hold: &Hold| {
            self.running(at, hold.activation).is_none()
                && self.schema.abilities[hold.ability as usize].def.net
                    != crate::NetPolicy::ServerOnly
        };
        if self.w.is_client() && self.w.more(at).holds.iter().any(alone) {
            self.command(at, Order::Target(target.clone()), 0, None)?;
        }
        Ok(())
    }

    /// On a server: gives a forwarded target to the tasks that asked the player for one.
    pub(crate) fn take_forwarded_target(
        &mut self,
        at: u32,
        target: &TargetData,
    ) -> Result<(), Error> {
        target.check()?;
        let alone = self
            .w
            .local(at)
            .running
            .iter()
            .filter(|running| self.lacks_copy(at, running));
        let tasks = alone.flat_map(|running| {
            running
                .tasks
                .iter()
                .filter(|task| task.wants_target)
                .map(|task| (running.id, task.id))
        });
        for (activation, task) in tasks.collect::<SmallVec<[_; 4]>>() {
            let Some(position) = self.running(at, activation) else {
                continue;
            };
            // A game's own task trusts what it is supplied with, so this cannot be left to it.
            let mut target = target.clone();
            self.validate_target(at, position, &mut target)?;
            self.poll_task(at, activation, task, &Stir::Target(target));
        }
        Ok(())
    }

    /// Whether an ability would turn to its connected player's client, which is not running it.
    fn lacks_copy(&self, at: u32, running: &crate::ability::Activation) -> bool {
        running.side == Side::Solo
            && self.w.remote_owner(at).is_some()
            && running.grant.info(self.schema).def.net != crate::NetPolicy::ServerOnly
    }
}

impl Store {
    /// Lets an actor go on without its client, and gives what that client asked for, to be cancelled.
    pub(crate) fn drop_driver(&mut self, at: u32) -> Vec<Id> {
        let mut asked = Vec::new();
        let local = self.actors[at as usize].local.iter_mut();
        for running in local.flat_map(|local| &mut local.running) {
            match running.side {
                Side::Follower if running.commanded => asked.push(running.id),
                Side::Follower => running.side = Side::Solo,
                _ => {}
            }
        }
        asked
    }
}
