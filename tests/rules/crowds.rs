//! An actor with more modifiers, stacks and cues than are searched one by one.

use gas_core::{Modifier, ModifierOp, Stacking};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

const OPS: [ModifierOp; 6] = [
    ModifierOp::Add,
    ModifierOp::MultiplyAdditive,
    ModifierOp::DivideAdditive,
    ModifierOp::MultiplyCompound,
    ModifierOp::AddFinal,
    ModifierOp::Override,
];

#[derive(Clone, Copy, Debug)]
struct Buff {
    op: usize,
    magnitude: f32,
    channel: u8,
    grouped: bool,
}

impl Buff {
    fn spec(self) -> Spec {
        let modifier =
            Modifier::new(Stats::SPEED, OPS[self.op], self.magnitude).channel(self.channel);
        let modifier = if self.grouped {
            modifier.strongest_in("group")
        } else {
            modifier
        };
        Spec::define("Buff", Effect::infinite().modifier(modifier))
    }

    fn strength(self) -> f32 {
        (self.magnitude - [0.0, 1.0, 1.0, 1.0, 0.0, 0.0][self.op]).abs()
    }
}

fn buff() -> impl Strategy<Value = Buff> {
    // Overrides are rare, since one hides all the rest of its channel.
    let op = prop_oneof![60 => 0..5_usize, 1 => Just(5)];
    (op, 0.98_f32..1.05, 0..2_u8, prop::bool::weighted(0.2)).prop_map(
        |(op, magnitude, channel, grouped)| Buff {
            op,
            magnitude,
            channel,
            grouped,
        },
    )
}

/// The manual's formula, on a base of 100.
fn expected(buffs: &[Buff]) -> f64 {
    let mut buffs = buffs.to_vec();
    buffs.sort_by_key(|buff| buff.channel);
    let grouped = (0..buffs.len()).rev().filter(|&i| buffs[i].grouped);
    let strongest = grouped.max_by(|&a, &b| buffs[a].strength().total_cmp(&buffs[b].strength()));
    (0..2).fold(100.0, |value, channel| {
        let of = |op| {
            let counts = move |&(i, buff): &(usize, &Buff)| {
                (buff.op, buff.channel) == (op, channel) && (!buff.grouped || Some(i) == strongest)
            };
            buffs
                .iter()
                .enumerate()
                .filter(counts)
                .map(|(_, buff)| f64::from(buff.magnitude))
        };
        let [multiply, divide] = [1, 2].map(|op| 1.0 + of(op).map(|m| m - 1.0).sum::<f64>());
        let result = (value + of(0).sum::<f64>()) * multiply / divide * of(3).product::<f64>()
            + of(4).sum::<f64>();
        of(5).next_back().unwrap_or(result)
    })
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn many_modifiers_follow_the_formula_and_not_their_history(
        all in prop::collection::vec(buff(), 20..90),
        removals in prop::collection::vec(any::<prop::sample::Index>(), 0..70),
    ) {
        let Game { mut world, hero, orc } = game([]);
        let (mut buffs, mut handles) = (Vec::new(), Vec::new());
        let check = |world: &World, buffs: &[Buff]| {
            let speed = f64::from(world.value(hero, Stats::SPEED).unwrap());
            assert!((speed / expected(buffs) - 1.0).abs() < 1e-5, "{speed}, not {}", expected(buffs));
        };
        for buff in all {
            handles.push(world.apply(buff.spec(), hero).unwrap().handle().unwrap());
            buffs.push(buff);
            check(&world, &buffs);
        }
        for removal in removals.iter().take(buffs.len()) {
            let i = removal.index(buffs.len());
            buffs.remove(i);
            world.remove_effect(handles.remove(i)).unwrap();
            check(&world, &buffs);
        }
        for buff in &buffs {
            world.apply(buff.spec(), orc).unwrap();
        }
        prop_assert_eq!(world.value(orc, Stats::SPEED), world.value(hero, Stats::SPEED));
        prop_assert_eq!(world.explain(hero, Stats::SPEED).unwrap().modifiers.len(), buffs.len());
    }
}

#[test]
fn many_factors_keep_their_sign_and_their_zeros() {
    let Game {
        mut world, hero, ..
    } = game([]);
    let mut times = |magnitude| {
        let buff = Buff {
            op: 3,
            magnitude,
            channel: 0,
            grouped: false,
        };
        world.apply(buff.spec(), hero).unwrap();
        world.value(hero, Stats::SPEED).unwrap()
    };
    for _ in 0..30 {
        assert_eq!([times(2.0), times(0.5)], [200.0, 100.0]);
    }
    assert_eq!([times(-3.0), times(-1.0), times(0.0)], [-300.0, 300.0, 0.0]);
}

#[test]
fn each_of_many_sources_keeps_its_own_stack_its_cue_and_its_live_capture() {
    let curse = Effect::infinite().add(Stats::SCORE, Capture::source(Stats::POWER).live());
    let curse = curse
        .stacking(Stacking::by_source(5))
        .cue(tag::CUE_FIRE)
        .ends_with_source();
    let Game {
        mut world, hero, ..
    } = game([curse]);
    let sources: Vec<_> = (0..50)
        .map(|_| world.spawn().with(Stats::default()).id().unwrap())
        .collect();
    for &source in sources.iter().chain(&sources) {
        world.apply(Spec::new(A).with_source(source), hero).unwrap();
    }
    let seen = |world: &World| {
        let actor = world.actor(hero).unwrap();
        (
            actor.effects().count(),
            actor.cues().count(),
            actor.value(Stats::SCORE).unwrap(),
        )
    };
    assert_eq!(seen(&world), (50, 50, 50.0 * 2.0 * 10.0));
    world.set_base(sources[45], Stats::POWER, 20.0).unwrap();
    assert_eq!(seen(&world), (50, 50, 1020.0));
    for &source in &sources[..40] {
        world.despawn(source).unwrap();
    }
    assert_eq!(seen(&world), (10, 10, 220.0));
}
