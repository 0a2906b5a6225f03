//! bevy_gauge. Reads use an interned id; it offers writes only by name.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_gauge::attribute_id::{AttributeId, Interner};
use bevy_gauge::prelude::*;
use harness::attributes::{
    BLOCK, DAMAGE, HASTE, HEALTH, MAX_HEALTH, NAMES, SPEED, VITALITY, initial,
};
use harness::{ACTORS, Side, each_actor, heap};

struct Game {
    app: App,
    access: SystemState<AttributesMut<'static, 'static>>,
    ids: [AttributeId; 8],
}

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(AttributesPlugin);
        Self {
            access: SystemState::new(app.world_mut()),
            ids: NAMES.map(|name| Interner::global().get_or_intern(name)),
            app,
        }
    }

    fn attributes(&mut self) -> AttributesMut<'_, '_> {
        self.access.get_mut(self.app.world_mut()).unwrap()
    }

    /// The attributes after the first `flat` are links of the chain.
    fn spawn(&mut self, index: usize, flat: usize) -> Entity {
        let actor = self.app.world_mut().spawn(Attributes::new()).id();
        let mut attributes = self.attributes();
        for (name, value) in NAMES.into_iter().zip(initial(index)).take(flat) {
            attributes.flat_attribute(actor, name, value);
        }
        for link in flat..NAMES.len() {
            let formula = format!("{} * 2.0 + 1.0", NAMES[link - 1]);
            attributes
                .add_expr_modifier(actor, NAMES[link], &formula)
                .unwrap();
        }
        actor
    }
}

struct Pass<'a> {
    attributes: AttributesMut<'a, 'a>,
    ids: [AttributeId; 8],
    number: f32,
}

impl Pass<'_> {
    fn of(&self, actor: Entity) -> &Attributes {
        self.attributes.get_attributes(actor).unwrap()
    }

    fn get(&self, actor: Entity, attribute: usize) -> f32 {
        self.of(actor).get(self.ids[attribute])
    }
}

fn on_actors(
    flat: usize,
    checked: usize,
    work: impl Fn(&mut Pass<'_>, Entity) -> f32 + 'static,
) -> Side {
    let mut game = Game::new();
    let actors: Vec<_> = (0..ACTORS).map(|index| game.spawn(index, flat)).collect();
    let mut number = 0.0;
    Box::new(move || {
        number += 1.0;
        let mut pass = Pass {
            ids: game.ids,
            attributes: game.attributes(),
            number,
        };
        each_actor(&actors, |&actor| work(&mut pass, actor))
            .leaving(actors.iter().map(|&actor| pass.get(actor, checked)))
    })
}

/// Reads the cached value.
pub fn read() -> Side {
    on_actors(NAMES.len(), SPEED, |pass, actor| pass.get(actor, SPEED))
}

/// Adds and removes a flat modifier.
pub fn modifier() -> Side {
    on_actors(NAMES.len(), SPEED, |pass, actor| {
        pass.attributes.add_modifier(actor, NAMES[SPEED], HASTE);
        let speed = pass.get(actor, SPEED);
        pass.attributes
            .remove_modifier(actor, NAMES[SPEED], &Modifier::Flat(HASTE));
        speed
    })
}

/// Clamps by hand and sets the base. `apply_instant` has no bounds, and ends in the same call.
pub fn damage() -> Side {
    on_actors(NAMES.len(), HEALTH, |pass, actor| {
        let values = pass.of(actor);
        let [health, max] = [HEALTH, MAX_HEALTH].map(|attribute| values.get(pass.ids[attribute]));
        let health = (health - DAMAGE).clamp(0.0, max);
        pass.attributes.set_base(actor, NAMES[HEALTH], health);
        0.0
    })
}

/// Sets the root of three compiled expressions.
pub fn derived() -> Side {
    on_actors(VITALITY + 1, BLOCK, |pass, actor| {
        pass.attributes
            .set_base(actor, NAMES[VITALITY], pass.number);
        pass.get(actor, BLOCK)
    })
}

/// Entities with eight flat attributes.
pub fn memory() -> Side {
    Box::new(|| {
        let mut game = Game::new();
        let mut actors = Vec::with_capacity(ACTORS);
        let sample = heap(ACTORS, || {
            actors.extend((0..ACTORS).map(|index| game.spawn(index, NAMES.len())));
        });
        let values = |&actor| game.app.world().get::<Attributes>(actor).unwrap();
        sample.leaving(
            actors
                .iter()
                .map(values)
                .flat_map(|of| game.ids.map(|id| of.get(id))),
        )
    })
}
