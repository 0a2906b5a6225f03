//! Giving a running world another schema.

use super::{Body, LoadError, Migration, VERSION, restore};
use crate::handle::ActorIndex;
use crate::host::Host;
use crate::schema::Schema;
use crate::world::{WithHost, World};

impl World {
    /// Swaps the schema of a running world, wholly or not at all, as if by saving and loading.
    ///
    /// Effects already applied keep their time, period and stacks, and take on their new modifiers,
    /// tags and cues. What changes gives events. An ability takes on the configured values that
    /// changed, and keeps its other fields. A client forgets all that it knew,
    /// and has to connect again, unless its server allows live tuning.
    pub fn reload(&mut self, schema: Schema) -> Result<(), LoadError> {
        self.reload_with(schema, &Migration::new())
    }

    /// [`reload`](Self::reload)s, renaming and dropping what the new schema no longer has.
    pub fn reload_with(&mut self, schema: Schema, migration: &Migration) -> Result<(), LoadError> {
        self.swap_schema(schema, migration, &mut ())
    }

    fn swap_schema(
        &mut self,
        schema: Schema,
        migration: &Migration,
        host: &mut dyn Host,
    ) -> Result<(), LoadError> {
        if self.store.trial.is_some() {
            return Err(LoadError::incompatible(
                "a what-if cannot change its schema",
            ));
        }
        if !self.is_authority() {
            if schema.hash() != self.schema.hash() {
                if self.retune_client(&schema, host) {
                    return Ok(());
                }
                crate::net::exports::welcome(self, host, self.store.stamp, 0, 1, 0, self.now());
                crate::net::exports::disconnected(self);
            }
            (self.schema, self.store.pools) = (schema, Default::default());
            self.store.marks().map(std::mem::take);
            return Ok(());
        }
        let mut world = Self::new(schema);
        let (old, new) = (&self.store, &mut world.store);
        (new.stamp, new.events) = (old.stamp, old.events.emptied());
        let bytes = &self.body().map_err(LoadError::incompatible)?;
        let body = Body {
            format: VERSION,
            schema_hash: self.schema.hash(),
            bytes,
        };
        restore::restore(&mut world, host, Some(self.view()), &body, migration)?;

        let (old, new) = (&mut self.store, &mut world.store);
        new.events
            .iter()
            .for_each(|event| old.events.fresh.push(|| event.clone()));
        new.events = std::mem::take(&mut old.events);
        new.role = std::mem::take(&mut old.role);
        for (old, new) in old.actors.iter().zip(&mut new.actors) {
            new.dirty = old.dirty;
            if let Some(local) = &mut new.local {
                local.running.keep_links(&old.local().running);
                local
                    .cursors
                    .keep_heard(&old.local().cursors, &world.schema.0);
            }
        }
        for who in ActorIndex::below(new.actors.len()) {
            new.mark_dirty(who, crate::state::Dirty::all());
        }
        *self = world;
        Ok(())
    }
}

impl WithHost<'_> {
    /// [`World::reload`], with the engine lent to the abilities that it ends or starts.
    pub fn reload(&mut self, schema: Schema) -> Result<(), LoadError> {
        self.reload_with(schema, &Migration::new())
    }

    /// [`World::reload_with`], with the engine lent to the abilities that it ends or starts.
    pub fn reload_with(&mut self, schema: Schema, migration: &Migration) -> Result<(), LoadError> {
        self.world.swap_schema(schema, migration, self.host)
    }
}
