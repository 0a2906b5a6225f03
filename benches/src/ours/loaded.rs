//! The game that loaded actors play, and the work that takes in their whole world.

use std::hint::black_box;

use gas_core::prelude::*;
use harness::loaded::{Game, Heard};
use harness::{ACTORS, Side, each_actor};

use super::loadout::{self, BURN, Blink, Body, HIT, Pools, Strike, tag};

pub(crate) struct Loaded {
    world: World,
    actors: Vec<ActorId>,
    heard: Heard,
}

impl Loaded {
    fn apply(&mut self, effect: EffectId, source: usize, target: usize) {
        let spec = Spec::new(effect).with_source(self.actors[source]);
        self.world.apply(spec, self.actors[target]).unwrap();
        self.read_events();
    }

    fn read_events(&mut self) {
        self.world.read_events(|event| match black_box(event) {
            Event::AttributeChanged { .. } => self.heard.changes += 1,
            // The floor has no parent tags and no cooldown tags.
            Event::TagAdded { tag, .. } | Event::TagRemoved { tag, .. }
                if *tag == tag::STATE_BURNING || *tag == tag::STATE_CASTING =>
            {
                self.heard.tags += 1;
            }
            Event::Cue { .. } => self.heard.cues += 1,
            Event::Failed { error, .. } => panic!("{error}"),
            _ => {}
        });
    }
}

impl Game for Loaded {
    fn new() -> Self {
        Self {
            world: World::new(loadout::schema()),
            actors: Vec::with_capacity(ACTORS),
            heard: Heard::default(),
        }
    }

    fn spawn(&mut self) {
        let actor = loadout::spawn(&mut self.world, self.actors.len());
        self.actors.push(actor);
        self.read_events();
    }

    fn hit(&mut self, source: usize, target: usize) {
        self.apply(HIT, source, target);
    }

    fn burn(&mut self, source: usize, target: usize) {
        self.apply(BURN, source, target);
    }

    fn strike(&mut self, source: usize, target: usize) {
        let aim = GameplayEvent::default().with_target(self.actors[target]);
        self.world
            .activate_with::<Strike>(self.actors[source], aim)
            .unwrap();
        self.read_events();
    }

    fn blink(&mut self, actor: usize) {
        self.world.activate::<Blink>(self.actors[actor]).unwrap();
        self.read_events();
    }

    fn tick(&mut self) {
        self.world.tick();
        self.read_events();
    }

    fn can_strike(&self, actor: usize) -> bool {
        self.world
            .can_activate::<Strike>(self.actors[actor])
            .is_ok()
    }

    fn speed(&self, actor: usize) -> f32 {
        self.world.get::<Body>(self.actors[actor]).unwrap().speed()
    }

    fn state(&self, actor: usize) -> [f32; 5] {
        let actor = self.world.actor(self.actors[actor]).unwrap();
        let pools = actor.get::<Pools>().unwrap();
        [
            pools.health(),
            pools.shield(),
            pools.mana(),
            actor.has_tag(tag::STATE_BURNING).into(),
            actor.has_tag(tag::STATE_CASTING).into(),
        ]
    }

    fn take_heard(&mut self) -> Heard {
        std::mem::take(&mut self.heard)
    }
}

/// Makes a copy and drops it.
pub(crate) fn clone() -> Side {
    on_small_world(World::clone)
}

pub(crate) fn state_hash() -> Side {
    on_small_world(World::state_hash)
}

/// A world of the size that rollback would copy and hash on every tick.
fn on_small_world<T>(work: impl Fn(&World) -> T + 'static) -> Side {
    const SMALL: usize = 100;
    const REPEATS: usize = 10;
    let mut game = Loaded::new();
    (0..SMALL).for_each(|_| game.spawn());
    assert_eq!(game.world.clone().state_hash(), game.world.state_hash());
    Box::new(move || {
        each_actor([&game.world; REPEATS], |world| {
            black_box(work(world));
            0.0
        })
    })
}

/// One loaded actor of so many is exported, or imported and despawned.
#[cfg(feature = "recent")]
pub(crate) fn travel(actors: usize, import: bool) -> Side {
    let mut game = Loaded::new();
    (0..actors).for_each(|_| game.spawn());
    let bytes = game.world.export(game.actors[0]).unwrap();
    Box::new(move || {
        each_actor(0..100, |n| {
            if import {
                let copy = game.world.import(&bytes).id().unwrap();
                game.world.despawn(copy).unwrap();
                game.read_events();
            } else {
                black_box(game.world.export(game.actors[n]).unwrap());
            }
            0.0
        })
    })
}
