//! Actors that serve another, and may end with it.

use super::{ActorRef, Run, View};
use crate::handle::{ActorId, ActorIndex};

/// The longest chain of masters that is followed.
const MAX_CHAIN: usize = 64;

/// Few actors have either a master or pets, so this is kept apart from the head that saves it.
#[derive(Clone, Default)]
pub(crate) struct Family {
    /// Its master, and whether it ends with that.
    pub(super) master: Option<(ActorId, bool)>,
    /// An index of those that serve it, in the order of their handles.
    pets: Vec<ActorId>,
}

impl<'w> ActorRef<'w> {
    pub(super) fn bond(self) -> Option<(ActorId, bool)> {
        self.local().family.as_ref()?.master
    }

    /// The actor whose pet it is, which may be gone.
    pub fn master(self) -> Option<ActorId> {
        self.bond().map(|bond| bond.0)
    }

    /// Its pets, on the authority. A client is told only each pet's [`master`](Self::master).
    pub fn pets(self) -> impl Iterator<Item = ActorId> + use<'w> {
        self.reveal();
        self.view.store.cannot_know();
        self.local()
            .family
            .iter()
            .flat_map(|family| family.pets.iter().copied())
    }
}

impl View<'_> {
    /// The master at the top of a pet's chain.
    #[inline(never)]
    pub(crate) fn first_master(self, pet: ActorId) -> Option<ActorId> {
        let master = |&actor: &ActorId| self.actor_at(self.store.find(actor)?).master();
        std::iter::successors(master(&pet), master)
            .take(MAX_CHAIN)
            .last()
    }
}

impl Run<'_> {
    fn family(&mut self, who: ActorIndex) -> &mut Family {
        self.store.local_mut(who).family.get_or_insert_default()
    }

    /// Makes an actor a pet, which its master does not list until [`join_master`](Self::join_master).
    pub(crate) fn set_master(&mut self, who: ActorIndex, bond: Option<(ActorId, bool)>) {
        if bond.is_some() {
            self.family(who).master = bond;
            self.store.has_pets = true;
        }
    }

    pub(crate) fn join_master(&mut self, who: ActorIndex) {
        let (pet, master) = (self.store.id(who), self.view().actor_at(who).master());
        if let Some(master) = master.and_then(|master| self.store.find(master)) {
            let pets = &mut self.family(master).pets;
            if let Err(position) = pets.binary_search(&pet) {
                pets.insert(position, pet);
            }
        }
    }

    /// Takes an actor that is going off its master's list, and ends the pets that end with it.
    pub(super) fn leave_family(&mut self, who: ActorIndex) {
        let Some(family) = self.local(who).family.clone() else {
            return;
        };
        let id = self.store.id(who);
        if let Some(master) = family.master.and_then(|bond| self.store.find(bond.0)) {
            self.family(master).pets.retain(|&pet| pet != id);
        }
        for pet in family.pets {
            if self
                .view()
                .actor(pet)
                .is_ok_and(|pet| pet.bond().is_some_and(|bond| bond.1))
            {
                self.despawn_later(pet);
            }
        }
    }

    /// Ends an imported pet that was to end with a master who stayed behind.
    pub(crate) fn end_if_masterless(&mut self, who: ActorIndex) {
        if self
            .view()
            .actor_at(who)
            .bond()
            .is_some_and(|(master, ends)| ends && self.store.find(master).is_none())
        {
            self.despawn_later(self.store.id(who));
        }
    }
}
