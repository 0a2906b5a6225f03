//! Work that several sides do, and the figures that come of it.

pub(crate) mod bare;
pub(crate) mod loaded;

use harness::Side;
use serde::Serialize;

use crate::Result;
use crate::table::figure;

type Build = fn() -> Side;

#[derive(Clone, Copy)]
enum Unit {
    Nanos,
    Micros,
    Bytes,
    Blocks,
}

impl Unit {
    fn symbol(self) -> &'static str {
        match self {
            Self::Nanos => "ns",
            Self::Micros => "µs",
            Self::Bytes => "B",
            Self::Blocks => "blocks",
        }
    }
}

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    unit: Unit,
    pub(crate) gas: Build,
    floor: Option<Build>,
    /// The peer's name, and its side.
    peer: Option<(&'static str, Build)>,
}

/// What a workload cost each side. Lower is better.
#[derive(Serialize)]
pub(crate) struct Row {
    workload: String,
    unit: String,
    gas: f64,
    floor: Option<f64>,
    peer: Option<f64>,
    peer_name: Option<String>,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Workload> {
    loaded::all().chain(bare::ALL)
}

/// Those that `--against` can build on an earlier commit.
pub(crate) fn released() -> impl Iterator<Item = &'static Workload> {
    loaded::RELEASED.iter().chain(bare::ALL)
}

impl Workload {
    pub(crate) fn run(&self, rounds: usize) -> Result<Row> {
        let mut sides = vec![("gas", (self.gas)())];
        sides.extend(self.floor.map(|build| ("the floor", build())));
        sides.extend(self.peer.map(|(name, build)| (name, build())));
        let costs = harness::compare(&mut sides, self.rounds(rounds))
            .map_err(|mismatch| format!("{}: {mismatch}", self.name))?;
        let cost = |side: usize| self.in_unit(costs[side]);
        Ok(Row {
            workload: self.name.into(),
            unit: self.unit.symbol().into(),
            gas: cost(0),
            floor: self.floor.map(|_| cost(1)),
            peer: self.peer.map(|_| cost(sides.len() - 1)),
            peer_name: self.peer.map(|(name, _)| name.into()),
        })
    }

    /// A side's cost, as the tables show it.
    pub(crate) fn in_unit(&self, cost: f64) -> f64 {
        match self.unit {
            Unit::Micros => cost / 1e3,
            _ => cost,
        }
    }

    /// Sizes are the same on every run, so they need only one round.
    pub(crate) fn rounds(&self, wanted: usize) -> usize {
        match self.unit {
            Unit::Nanos | Unit::Micros => wanted,
            Unit::Bytes | Unit::Blocks => 1,
        }
    }

    pub(crate) fn show(&self, cost: f64) -> String {
        format!("{} {}", figure(cost), self.unit.symbol())
    }
}
