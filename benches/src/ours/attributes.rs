//! Attributes, effects and tags.

use gas_core::prelude::*;
use harness::attributes::{DAMAGE, HASTE};
use harness::tags::{TAGS, WANTED, held, name};
use harness::{ACTORS, Side, each_actor, heap};

use super::stats::{Chain, Stats, drain, stats};

const HASTED: EffectId = EffectId::new("Hasted");
const HIT: EffectId = EffectId::new("Hit");
const CARRIED: EffectId = EffectId::new("Carried");

/// The size of the world. The comparison uses the default, and the scaling table varies it.
#[derive(Clone, Copy)]
pub(crate) struct Scene {
    pub(crate) actors: usize,
    pub(crate) tags: usize,
    /// Lasting effects that each actor already has, and the attribute that they modify.
    pub(crate) carried: (usize, Attribute),
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            actors: ACTORS,
            tags: TAGS,
            carried: (0, Stats::ARMOR),
        }
    }
}

impl Scene {
    fn world(self) -> World {
        let schema = (0..self.tags)
            .fold(Schema::builder(), |schema, tag| schema.tag(&name(tag)))
            .set::<Stats>()
            .set::<Chain>()
            .effect(HASTED, Effect::infinite().add(Stats::SPEED, HASTE))
            .effect(HIT, Effect::instant().add(Stats::HEALTH, -DAMAGE))
            .effect(CARRIED, Effect::infinite().add(self.carried.1, 1.0));
        World::new(schema.build().unwrap())
    }

    fn spawn(self, world: &mut World, index: usize) -> ActorId {
        let actor = world.spawn().with(stats(index)).id().unwrap();
        for _ in 0..self.carried.0 {
            world.apply(CARRIED, actor).unwrap();
        }
        drain(world);
        actor
    }

    fn populated(self) -> (World, Vec<ActorId>) {
        let mut world = self.world();
        let actors = (0..self.actors)
            .map(|index| self.spawn(&mut world, index))
            .collect();
        (world, actors)
    }

    fn on_actors(
        self,
        checked: Attribute,
        work: impl Fn(&mut World, ActorId) -> f32 + 'static,
    ) -> Side {
        let (mut world, actors) = self.populated();
        Box::new(move || {
            each_actor(&actors, |&actor| work(&mut world, actor)).leaving(
                actors
                    .iter()
                    .map(|&actor| world.value(actor, checked).unwrap()),
            )
        })
    }
}

pub(crate) fn read(scene: Scene) -> Side {
    scene.on_actors(Stats::SPEED, |world, actor| {
        world.get::<Stats>(actor).unwrap().speed()
    })
}

pub(crate) fn modifier(scene: Scene) -> Side {
    scene.on_actors(Stats::SPEED, |world, actor| {
        let haste = world.apply(HASTED, actor).unwrap().handle().unwrap();
        let speed = world.get::<Stats>(actor).unwrap().speed();
        world.remove_effect(haste).unwrap();
        drain(world);
        speed
    })
}

pub(crate) fn damage(scene: Scene) -> Side {
    scene.on_actors(Stats::HEALTH, |world, actor| {
        world.apply(HIT, actor).unwrap();
        drain(world);
        0.0
    })
}

pub(crate) fn derived(scene: Scene) -> Side {
    let mut world = scene.world();
    let spawn = |_| world.spawn().with(Chain::default()).id().unwrap();
    let actors: Vec<_> = (0..scene.actors).map(spawn).collect();
    let mut pass = 0.0;
    Box::new(move || {
        pass += 1.0;
        drain(&mut world);
        each_actor(&actors, |&actor| {
            world.set_base(actor, Chain::VITALITY, pass).unwrap();
            drain(&mut world);
            world.get::<Chain>(actor).unwrap().block()
        })
        .leaving(
            actors
                .iter()
                .map(|&actor| world.value(actor, Chain::BLOCK).unwrap()),
        )
    })
}

pub(crate) fn tags(scene: Scene, count: usize) -> Side {
    let (mut world, actors) = scene.populated();
    let all: Vec<_> = (0..scene.tags).map(|tag| Tag::named(&name(tag))).collect();
    for (index, &actor) in actors.iter().enumerate() {
        for tag in held(index, count, scene.tags) {
            world.add_tag(actor, all[tag]).unwrap();
        }
        drain(&mut world);
    }
    let wanted = WANTED.map(|tag| all[tag]);
    Box::new(move || {
        each_actor(&actors, |&actor| {
            f32::from(world.actor(actor).unwrap().has_any_tag(&wanted))
        })
    })
}

pub(crate) fn memory(scene: Scene) -> Side {
    Box::new(move || {
        let mut world = scene.world();
        let mut actors = Vec::with_capacity(scene.actors);
        let sample = heap(scene.actors, || {
            actors.extend((0..scene.actors).map(|index| scene.spawn(&mut world, index)));
        });
        sample.leaving(actors.iter().flat_map(|&actor| {
            let of = world.get::<Stats>(actor).unwrap();
            [
                of.health(),
                of.max_health(),
                of.mana(),
                of.speed(),
                of.vitality(),
                of.toughness(),
                of.armor(),
                of.block(),
            ]
        }))
    })
}
