//! What a predicting client's tick costs, against the size of the world around it.

use std::collections::VecDeque;

use gas_core::prelude::*;
use gas_net::ServerConfig;
use harness::{Sample, Side, compare, time};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::ours::{Network, Stats, stats};
use crate::table::{Table, figure};

/// Actors in the world, and how many of them the client predicts on.
const CASES: [(usize, usize); 4] = [(100, 1), (1_000, 1), (10_000, 1), (10_000, 4)];
const ROUND_TRIP: usize = 6;
const TICKS_A_PASS: usize = 30;
/// Enough for the largest world to arrive within the default budget.
const WARM_UP: usize = 300;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Stats::MANA = 1.0))]
struct Jab;

#[ability_steps]
impl Jab {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.end()
    }
}

pub(crate) fn run(rounds: usize) -> Result<Table> {
    let mut sides = CASES.map(|(actors, owned)| ("a client", client(actors, owned)));
    let costs = compare(&mut sides, rounds)?;
    let row = |((actors, owned), cost): ((usize, usize), f64)| {
        [
            actors.to_string(),
            owned.to_string(),
            format!("{} µs", figure(cost / 1e3)),
        ]
    };
    Ok(Table::new(
        ["Actors in the world", "Predicted on", "Client's tick"],
        CASES.into_iter().zip(costs).map(row),
    ))
}

/// The server hurts each hero on every tick, so each has predictions to replay on every tick.
fn client(actors: usize, owned: usize) -> Side {
    let schema = Schema::builder()
        .set::<Stats>()
        .ability::<Jab>()
        .build()
        .unwrap();
    let mut world = World::new(schema);
    let hero = |_| {
        let hero = world.spawn().with(stats(1)).owner(PlayerId::new(0));
        hero.grant::<Jab>().id().unwrap()
    };
    let heroes: Vec<_> = (0..owned).map(hero).collect();
    for index in owned..actors {
        world.spawn().with(stats(index)).id().unwrap();
    }
    let mut network = Network::new(world, ServerConfig::new(), 1);
    let mut in_flight: VecDeque<_> = (0..ROUND_TRIP).map(|_| None).collect();
    let mut step = move |network: &mut Network, jabbing: bool| {
        network.serve(in_flight.pop_front().flatten(), |world| {
            for &hero in &heroes {
                world.add_base(hero, Stats::HEALTH, -0.25).unwrap();
            }
        });
        let jab = |_, world: &mut World| {
            if jabbing {
                for &hero in &heroes {
                    world.activate::<Jab>(hero).unwrap();
                }
            }
        };
        time(|| in_flight.push_back(Some(network.deliver(jab).1)))
    };
    for _ in 0..WARM_UP {
        step(&mut network, false);
    }
    assert_eq!(network.clients[0].world().actors().count(), actors);
    Box::new(move || {
        let nanos: f64 = (0..TICKS_A_PASS).map(|_| step(&mut network, true)).sum();
        assert!(
            network.clients[0].pending() > 0,
            "there was nothing to replay"
        );
        assert_eq!(network.clients[0].stats().rejected, 0);
        Sample::new(nanos / TICKS_A_PASS as f64)
    })
}
