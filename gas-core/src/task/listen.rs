//! The tasks that listen to an actor's events.

use super::Stir;
use crate::event::EventKinds;
use crate::handle::{ActorIndex, Id};
use crate::runtime::{AbilityJob, Label, Run};
use crate::state::{FEW, Roster, Row};

/// Where to find a task, and what it listens for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    kinds: EventKinds,
    owner: ActorIndex,
    activation: Id,
    task: u64,
    ability: u32,
}

impl Row for Listener {
    type Group = ();

    fn key(&self) -> u64 {
        self.activation.0 ^ self.task
    }
}

crate::state::walled! {
    /// An index of the tasks, of any actor, that listen to this one, oldest first.
    Listeners(Roster<Listener>)
}

impl Run<'_> {
    /// A task as a listener, and the actor that it listens to if it listens to one that is there.
    #[inline]
    pub(super) fn listener(
        &self,
        owner: ActorIndex,
        position: usize,
        index: usize,
    ) -> (Listener, Option<ActorIndex>) {
        let running = self.activation(owner, position);
        let (task, (kinds, watched)) = (running.tasks[index].id, running.tasks[index].listens);
        let listener = Listener {
            kinds,
            owner,
            activation: running.id,
            task,
            ability: running.grant.ability,
        };
        (
            listener,
            self.store.find(watched).filter(|_| !kinds.is_empty()),
        )
    }

    pub(super) fn add_listener(&mut self, who: ActorIndex, mut listener: Listener) {
        if listener.owner != who {
            // To hear of its despawn.
            listener.kinds |= EventKinds::ACTORS;
        }
        self.store.local_mut(who).listeners.0.push(listener);
        self.store.actors[who].listening |= listener.kinds;
    }

    pub(super) fn remove_listener(&mut self, who: ActorIndex, listener: Listener) {
        let listeners = &mut self.store.local_mut(who).listeners.0;
        listeners.remove(listener.key());
        // Among many, a kind that none listens for stays set until the next event of that kind.
        if listeners.places().len() <= FEW {
            self.store.actors[who].listening = listeners.iter().map(|it| it.kinds).collect();
        }
    }

    /// Polls a task after the current step.
    pub(super) fn wake_later(&mut self, task: Listener, stir: Stir) {
        let job = AbilityJob::Wake {
            activation: task.activation,
            task: task.task,
            stir,
        };
        self.queue_ability(task.owner, Label::Ability(task.ability), job);
    }

    /// Queues the newest event for the tasks that listen, and takes it back unless the game keeps its kind.
    #[inline(never)]
    pub(crate) fn share_last_event(&mut self, who: ActorIndex, kind: EventKinds) {
        let mut listening = EventKinds::empty();
        for i in 0..self.local(who).listeners.places().len() {
            if let Some(listener) = self.local(who).listeners.places()[i] {
                listening |= listener.kinds;
                if listener.kinds.intersects(kind)
                    && let Some(event) = self.store.events.fresh.last()
                {
                    self.wake_later(listener, Stir::Event(event.clone()));
                }
            }
        }
        self.store.actors[who].listening = listening;
        if !self.store.events.kept.intersects(kind) {
            let fresh = &mut self.store.events.fresh;
            fresh.truncate(fresh.len() - 1);
        }
    }
}
