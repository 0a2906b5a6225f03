//! A client taking on another schema without leaving its server.

use super::calls::remove_actor;
use super::reconcile::reconcile;
use super::replica::Confirmation;
use crate::host::Host;
use crate::net::shared::message::Notice;
use crate::schema::Schema;
use crate::world::World;

/// Says whether the server keeps its clients through a reload.
pub fn allow_tuning(world: &mut World, allowed: bool) {
    world
        .store
        .with_replica(|replica| replica.reloads = allowed.then_some(0));
}

/// How often the schema has been swapped on this connection, if that is allowed.
pub fn reloads(world: &World) -> Option<u32> {
    world
        .store
        .replica()
        .filter(|replica| replica.connected)?
        .reloads
}

impl World {
    /// Swaps a client's schema in play and says so, if its server allows that. Where only numbers
    /// differ, all goes on. Otherwise the actors go, until the server sends them again.
    pub(crate) fn retune_client(&mut self, schema: &Schema, host: &mut dyn Host) -> bool {
        let (Some(reloads), old) = (reloads(self), self.schema.clone()) else {
            return false;
        };
        if old.tick_rate() != schema.tick_rate() {
            return false;
        }
        if old.0.shape() != schema.0.shape() {
            // The actors take their held inputs with them, and the server would never hear of a release.
            for actor in Vec::from_iter(
                self.store
                    .own_actors()
                    .iter()
                    .map(|&who| self.store.id(who)),
            ) {
                for input in Vec::from_iter(
                    self.store
                        .local(actor.index)
                        .inputs
                        .held
                        .iter()
                        .map(|held| held.input),
                ) {
                    _ = self.with(host).release(actor, input);
                }
            }
            for place in 0..self
                .store
                .with_replica(|replica| replica.confirmed.len() as u32)
            {
                remove_actor(self, place, Confirmation::default());
            }
            self.store
                .with_replica(|replica| replica.notices.retain(Notice::is_portable));
            reconcile(self, host);
        }
        (self.schema, self.store.pools) = (schema.clone(), Default::default());
        self.store.marks().map(std::mem::take);
        let living: Vec<_> = self.store.living().collect();
        for &who in &living {
            self.store.retune_abilities(who, &old.0, &schema.0);
        }
        self.store.with_replica(|replica| {
            (replica.reloads, replica.spare_state) =
                (Some(reloads.wrapping_add(1)), Default::default());
            replica.staged.extend(living);
        });
        reconcile(self, host);
        true
    }
}
