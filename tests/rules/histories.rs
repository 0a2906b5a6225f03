//! Random histories, played on a real world and on a naive model.

mod model;
mod real;
mod script;

use std::collections::HashMap;

use gas_core::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use model::{Model, No};
use real::{ATTRIBUTES, Sheet, TAG};
use script::{ACTORS, Call, Def, LOOSE, TICK};

struct Pair<'a> {
    defs: &'a [Def],
    world: World,
    model: Model<'a>,
    /// Each actor as the world knows it and as the model does.
    seats: Vec<(ActorId, usize)>,
    /// By the model's id.
    handles: Vec<EffectHandle>,
}

impl<'a> Pair<'a> {
    fn new(defs: &'a [Def]) -> Self {
        let world = World::new(real::schema(defs));
        let mut pair = Self {
            defs,
            world,
            model: Model::default(),
            seats: Vec::new(),
            handles: Vec::new(),
        };
        pair.seats = (0..ACTORS).map(|_| pair.spawn()).collect();
        pair
    }

    fn spawn(&mut self) -> (ActorId, usize) {
        (
            self.world.spawn().with(Sheet::default()).id().unwrap(),
            self.model.spawn(),
        )
    }

    /// Makes a call on both, checks that they answer alike, and gives the answer.
    fn play(&mut self, call: Call) -> Result<(), No> {
        let (real, naive) = match call {
            Call::Apply {
                effect,
                source,
                target,
                level,
            } => {
                let (source, target) = (self.seats[source], self.seats[target]);
                let spec = Spec::new(real::effect_id(effect))
                    .with_source(source.0)
                    .with_level(level);
                let real = self
                    .world
                    .apply(spec, target.0)
                    .map(|applied| applied.handle());
                let naive =
                    self.model
                        .apply((effect, &self.defs[effect]), source.1, target.1, level);
                if let (Ok(Some(handle)), Ok(Some(id))) = (&real, &naive) {
                    if !self.handles.contains(handle) {
                        self.handles.push(*handle);
                    }
                    assert_eq!(self.handles.get(*id), Some(handle));
                }
                (real.map(drop), naive.map(drop))
            }
            Call::Remove { .. } if self.handles.is_empty() => return Ok(()),
            Call::Remove { nth, stacks } => {
                let id = nth % self.handles.len();
                let removal = stacks.into_iter().fold(Removal::new(), Removal::stacks);
                (
                    self.world.remove_effect_with(self.handles[id], removal),
                    self.model.remove(id, stacks.unwrap_or(u32::MAX)),
                )
            }
            Call::Tag { actor, tag, add } => {
                let change = if add {
                    World::add_tag
                } else {
                    World::remove_tag
                };
                self.model.tag(self.seats[actor].1, tag, add);
                (
                    change(&mut self.world, self.seats[actor].0, TAG[tag]),
                    Ok(()),
                )
            }
            Call::SetBase {
                actor,
                attribute,
                value,
            } => {
                self.model.set_base(self.seats[actor].1, attribute, value);
                (
                    self.world
                        .set_base(self.seats[actor].0, ATTRIBUTES[attribute], value),
                    Ok(()),
                )
            }
            Call::Replace { actor } => {
                let real = self.world.despawn(self.seats[actor].0);
                self.model.despawn(self.seats[actor].1);
                self.seats[actor] = self.spawn();
                (real, Ok(()))
            }
            Call::Tick(count) => {
                for _ in 0..count {
                    self.world.tick();
                    self.model.tick();
                }
                (Ok(()), Ok(()))
            }
        };
        self.model.settle();
        match (&real, &naive) {
            (Ok(()), Ok(()))
            | (Err(Error::Refused(Refusal::Immune { .. })), Err(No::Immune))
            | (Err(Error::Refused(Refusal::TagRequirement)), Err(No::Requirement))
            | (Err(Error::Refused(Refusal::RemovalTags)), Err(No::RemovalTags))
            | (Err(Error::Refused(Refusal::StackLimit { .. })), Err(No::Denied | No::Cleared))
            | (Err(Error::StaleEffect { .. } | Error::StaleActor { .. }), Err(No::Stale)) => naive,
            _ => panic!("{call:?} gives {real:?}, and in the model {naive:?}"),
        }
    }

    fn assert_alike(&self) {
        let model = &self.model;
        for &(id, naive) in &self.seats {
            let actor = self.world.actor(id).unwrap();
            for (i, attribute) in ATTRIBUTES.into_iter().enumerate() {
                let real = (
                    actor.base(attribute).unwrap(),
                    actor.value(attribute).unwrap(),
                );
                assert_eq!(
                    real,
                    (model.base(naive, i), model.current(naive, i)),
                    "{attribute} of {actor}"
                );
            }
            for (i, tag) in TAG.into_iter().enumerate() {
                assert_eq!(
                    actor.tag_count(tag),
                    model.count(naive, i),
                    "{tag} of {actor}"
                );
            }
            let real = actor.effects().map(|it| {
                (
                    it.handle(),
                    it.stacks(),
                    !it.is_inhibited(),
                    it.remaining().map(Interval::exact_ticks),
                )
            });
            let left = |end: &u32| f64::from(end - model.now) / f64::from(TICK);
            let expected = model
                .instances
                .iter()
                .filter(|it| it.target == naive)
                .map(|it| {
                    (
                        self.handles[it.id],
                        it.stacks,
                        it.on,
                        it.ends.last().map(left),
                    )
                });
            assert_eq!(real.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_world_agrees_with_a_naive_model(defs in script::defs(), calls in script::calls()) {
        let mut pair = Pair::new(&defs);
        for call in calls {
            _ = pair.play(call);
            pair.assert_alike();
        }
    }

    #[test]
    fn removing_every_effect_restores_values_bit_for_bit_and_counts_to_zero(defs in script::defs(), calls in script::calls()) {
        let mut pair = Pair::new(&defs);
        calls.into_iter().for_each(|call| _ = pair.play(call));
        let mut world = pair.world;
        for &(id, _) in &pair.seats {
            world.remove_effects(id, EffectQuery::new()).unwrap();
            let actor = world.actor(id).unwrap();
            for attribute in ATTRIBUTES {
                assert_eq!(actor.value(attribute).unwrap().to_bits(), actor.base(attribute).unwrap().to_bits());
            }
            assert!(actor.tags().all(|(tag, _)| TAG[..LOOSE].contains(tag)), "{actor}");
        }
    }

    #[test]
    fn a_refused_call_leaves_the_state_hash_unchanged(defs in script::defs(), calls in script::calls()) {
        let mut pair = Pair::new(&defs);
        for call in calls {
            let before = pair.world.state_hash();
            if pair.play(call).is_err_and(|no| no != No::Cleared) {
                assert_eq!(pair.world.state_hash(), before, "{call:?}");
            }
        }
    }

    #[test]
    fn events_alone_tell_every_value_and_tag(defs in script::defs(), calls in script::calls()) {
        let mut pair = Pair::new(&defs);
        let start: HashMap<_, _> = ATTRIBUTES.into_iter().zip([10.0, 100.0, 110.0]).collect();
        let (mut values, mut held) = (HashMap::new(), HashMap::new());
        calls.into_iter().for_each(|call| _ = pair.play(call));
        for event in pair.world.drain_events() {
            match event {
                Event::AttributeChanged { actor, attribute, old, new, .. } => {
                    assert_ne!(old, new);
                    assert_eq!(values.insert((actor, attribute), new).unwrap_or(start[&attribute]), old);
                }
                Event::TagAdded { actor, tag, .. } => assert_ne!(held.insert((actor, tag), true), Some(true)),
                Event::TagRemoved { actor, tag, .. } => assert_eq!(held.insert((actor, tag), false), Some(true)),
                Event::Failed { error, .. } => panic!("{error}"),
                _ => {}
            }
        }
        for actor in pair.world.actors() {
            for (attribute, value) in actor.attributes() {
                assert_eq!(value, *values.get(&(actor.id(), **attribute)).unwrap_or(&start[attribute]));
            }
            for tag in pair.world.schema().tags() {
                assert_eq!(actor.has_tag(**tag), held.get(&(actor.id(), **tag)) == Some(&true));
            }
        }
    }
}
