//! What a server remembers, to see other actors as a player saw them.

use crate::component::find;
use crate::handle::{ActorId, ActorIndex};
use crate::net::role::Kind;
use crate::net::shared::trail::Trails;
use crate::runtime::Store;
use crate::world::World;

#[derive(Clone, Default)]
pub(crate) struct Rewind {
    /// How many ticks back a command may look.
    pub(super) limit: u64,
    /// By place, each with the generation of the actor that it is of.
    actors: Vec<(u32, Trails)>,
}

impl Rewind {
    pub(in crate::net) fn trails(&self, actor: ActorId) -> Option<&Trails> {
        let (generation, trails) = self.actors.get(actor.index.get())?;
        (*generation == actor.generation.get()).then_some(trails)
    }
}

/// Sets how many ticks back a command may look, and starts to remember afresh.
pub fn limit_rewind(world: &mut World, ticks: u32) {
    let (schema, store) = (&world.schema.0, &mut world.store);
    store.with_serving(|serving| {
        serving.rewind = Rewind {
            limit: ticks.into(),
            actors: Vec::new(),
        }
    });
    for (kind, _) in (0..)
        .zip(schema.components.iter())
        .filter(|(_, info)| info.interpolated)
    {
        for who in store.living().collect::<Vec<_>>() {
            store.remember_component(who, kind);
        }
    }
}

impl Store {
    /// On a server, notes that an interpolated component has changed, come or gone.
    pub(crate) fn remember_component(&mut self, who: ActorIndex, kind: u32) {
        let (Kind::Server(serving), actor) = (&mut self.role.0, &self.actors[who]) else {
            return;
        };
        let (Rewind { limit, actors }, value) =
            (&mut serving.rewind, find(&actor.state.components, kind));
        if value.is_some() && actors.len() <= who.get() {
            actors.resize_with(who.get() + 1, Default::default);
        }
        let Some(place) = actors.get_mut(who.get()) else {
            return;
        };
        if place.0 != actor.generation.get() {
            *place = (actor.generation.get(), Trails::default());
        }
        match value {
            Some(value) => place
                .1
                .record(value, (self.now.saturating_sub(1), self.now), *limit),
            None => place.1.retain(|other| other != kind),
        }
    }

    /// The low bits of the tick on which an interpolated component began to change.
    pub(crate) fn stirred(&self, who: ActorIndex, kind: u32) -> u32 {
        let trails = self
            .serving()
            .and_then(|serving| serving.rewind.trails(self.id(who)));
        trails.and_then(|trails| trails.stirred(kind)).unwrap_or(0) as u32
    }
}
