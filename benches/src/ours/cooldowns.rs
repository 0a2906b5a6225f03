//! Abilities, and the cooldowns that they leave running.

use gas_core::prelude::*;
use harness::attributes::COST;
use harness::timers::{SHORT, SLOTS, Timers};
use harness::{Side, each_actor};
use serde::{Deserialize, Serialize};

use super::stats::{Stats, drain, stats};

spells!(Stats::MANA, COST; Q, W, E, R, F);

const SPELLS: [AbilityId; SLOTS] = [Q::ID, W::ID, E::ID, R::ID, F::ID];

fn world(cooldown: u32) -> World {
    let schema = Schema::builder()
        .set::<Stats>()
        .ability::<Q>()
        .ability::<W>()
        .ability::<E>()
        .ability::<R>()
        .ability::<F>();
    let schema = SPELLS.into_iter().fold(schema, |schema, spell| {
        schema.tune(spell, move |spell| spell.cooldown(ticks(cooldown.into())))
    });
    World::new(schema.build().unwrap())
}

fn remaining(world: &World, actor: ActorId, spell: AbilityId) -> u32 {
    let grant = world.actor(actor).unwrap().grant_of(spell).unwrap();
    grant.cooldown().remaining.ticks() as u32
}

pub(crate) fn activate(actors: usize) -> Side {
    let mut world = world(SHORT);
    let spawn = |index| world.spawn().with(stats(index)).grant::<Q>().id().unwrap();
    let actors: Vec<_> = (0..actors).map(spawn).collect();
    Box::new(move || {
        for _ in 0..SHORT {
            world.tick();
            drain(&mut world);
        }
        each_actor(&actors, |&actor| {
            let cast = world.activate::<Q>(actor).is_ok();
            drain(&mut world);
            f32::from(cast)
        })
        .leaving(actors.iter().flat_map(|&actor| {
            let mana = world.value(actor, Stats::MANA).unwrap();
            [mana, remaining(&world, actor, Q::ID) as f32]
        }))
    })
}

pub(crate) struct Cooldowns {
    world: World,
    actors: Vec<ActorId>,
}

impl Timers for Cooldowns {
    fn new(actors: usize, length: u32) -> Self {
        let mut world = world(length);
        let spawn = |index| {
            let actor = world.spawn().with(stats(index)).grant::<Q>().grant::<W>();
            actor.grant::<E>().grant::<R>().grant::<F>().id().unwrap()
        };
        let actors = (0..actors).map(spawn).collect();
        Self { world, actors }
    }

    fn start(&mut self, actor: usize, slot: usize) {
        self.world
            .activate_id(self.actors[actor], SPELLS[slot])
            .unwrap();
        drain(&mut self.world);
    }

    fn tick(&mut self) {
        self.world.tick();
        drain(&mut self.world);
    }

    fn remaining(&self, actor: usize, slot: usize) -> u32 {
        remaining(&self.world, self.actors[actor], SPELLS[slot])
    }
}
