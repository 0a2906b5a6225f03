//! leafwing_abilities, without its input layer.

use std::time::Duration;

use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use harness::attributes::{COST, MANA, initial};
use harness::timers::{SHORT, SLOTS, Timers};
use harness::{ACTORS, Side, each_actor};
use leafwing_abilities::prelude::*;
use leafwing_abilities::premade_pools::mana::{Mana, ManaPool};
use leafwing_abilities::systems::tick_cooldowns;
use leafwing_input_manager::Actionlike;

const TICK: Duration = Duration::from_micros(16_667);
const SPELLS: [Spell; SLOTS] = [Spell::Q, Spell::W, Spell::E, Spell::R, Spell::F];

#[derive(Actionlike, Clone, Copy, Debug, Hash, PartialEq, Eq, Reflect)]
enum Spell {
    Q,
    W,
    E,
    R,
    F,
}

impl Abilitylike for Spell {}

fn cooldowns(spells: &[Spell], length: u32) -> CooldownState<Spell> {
    CooldownState::new(
        spells
            .iter()
            .map(|&spell| (spell, Cooldown::new(TICK * length))),
    )
}

fn remaining(cooldowns: &CooldownState<Spell>, spell: Spell) -> u32 {
    (cooldowns.get(&spell).unwrap().remaining().as_micros() / TICK.as_micros()) as u32
}

/// Triggers an ability that has a cooldown and a mana cost.
pub fn activate() -> Side {
    let mut world = World::new();
    let caster = |actor| {
        let mana = Mana(initial(actor)[MANA]);
        (
            ChargeState::<Spell>::default(),
            cooldowns(&[Spell::Q], SHORT),
            ManaPool::new(mana, mana, Mana(0.0)),
            AbilityCosts::<Spell, ManaPool>::new([(Spell::Q, Mana(COST))]),
        )
    };
    let actors: Vec<_> = world.spawn_batch((0..ACTORS).map(caster)).collect();
    let mut casters = world.query::<(
        &mut ChargeState<Spell>,
        &mut CooldownState<Spell>,
        &mut ManaPool,
        &AbilityCosts<Spell, ManaPool>,
    )>();
    Box::new(move || {
        let mut casters = casters.query_mut(&mut world);
        for (_, mut cooldowns, ..) in &mut casters {
            cooldowns.tick(TICK * SHORT, None);
        }
        each_actor(&actors, |&actor| {
            let (mut charges, mut cooldowns, mut mana, costs) = casters.get_mut(actor).unwrap();
            let cast =
                Spell::Q.trigger(&mut charges, &mut cooldowns, Some(&mut *mana), Some(costs));
            f32::from(cast.is_ok())
        })
        .leaving(casters.iter().flat_map(|(_, cooldowns, mana, _)| {
            [mana.current().0, remaining(cooldowns, Spell::Q) as f32]
        }))
    })
}

/// Runs the crate's cooldown system alone, with no schedule around it and no charges to look up.
pub struct Cooldowns {
    world: World,
    actors: Vec<Entity>,
    system: SystemId,
}

impl Timers for Cooldowns {
    fn new(actors: usize, length: u32) -> Self {
        let mut world = World::new();
        let mut time = Time::<()>::default();
        time.advance_by(TICK);
        world.insert_resource(time);
        let all = (0..actors).map(|_| cooldowns(&SPELLS, length));
        let actors = world.spawn_batch(all).collect();
        Self {
            system: world.register_system(tick_cooldowns::<Spell>),
            actors,
            world,
        }
    }

    fn start(&mut self, actor: usize, slot: usize) {
        let cooldowns = self
            .world
            .get_mut::<CooldownState<Spell>>(self.actors[actor]);
        cooldowns.unwrap().trigger(&SPELLS[slot]).unwrap();
    }

    fn tick(&mut self) {
        self.world.run_system(self.system).unwrap();
    }

    fn remaining(&self, actor: usize, slot: usize) -> u32 {
        remaining(self.world.get(self.actors[actor]).unwrap(), SPELLS[slot])
    }
}
