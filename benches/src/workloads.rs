//! The side-by-side workloads: who does each, and what gas aims for.

use harness::replication::{self, CLIENTS, Report, Session};
use harness::{ACTORS, Side, floor, timers};
use serde::Serialize;

use crate::Result;
use crate::ours::{self, Scene};
use crate::table::{self, figure};

type Build = fn() -> Side;

/// A peer's side, or `None` in a build without the peers.
macro_rules! peer {
    ($build:expr) => {{
        #[cfg(feature = "peers")]
        let build: Option<Build> = Some($build);
        #[cfg(not(feature = "peers"))]
        let build = None;
        build
    }};
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Nanos,
    Micros,
    Bytes,
}

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    unit: Unit,
    gas: Build,
    floor: Build,
    peer: Option<Build>,
    peer_name: &'static str,
    /// The least that the peer's cost divided by ours may be. Without one, it runs only by name.
    pub(crate) target: Option<f64>,
}

const GAUGE: &str = "bevy_gauge 0.5";
const LEAFWING: &str = "leafwing_abilities 0.13";
const REPLICON: &str = "bevy_replicon 0.44";

fn server_time<S: Session>() -> Side {
    replication::side::<S>(CLIENTS, 0, Report::Time)
}

fn bytes<S: Session, const LAG: usize>() -> Side {
    replication::side::<S>(CLIENTS, LAG, Report::Bytes)
}

pub(crate) const ALL: &[Workload] = &[
    Workload {
        name: "read",
        unit: Unit::Nanos,
        gas: || ours::read(Scene::default()),
        floor: floor::read,
        peer: peer!(peers::gauge::read),
        peer_name: GAUGE,
        target: Some(10.0),
    },
    Workload {
        name: "modifier",
        unit: Unit::Nanos,
        gas: || ours::modifier(Scene::default()),
        floor: floor::modifier,
        peer: peer!(peers::gauge::modifier),
        peer_name: GAUGE,
        target: Some(5.0),
    },
    Workload {
        name: "damage",
        unit: Unit::Nanos,
        gas: || ours::damage(Scene::default()),
        floor: floor::damage,
        peer: peer!(peers::gauge::damage),
        peer_name: GAUGE,
        target: Some(10.0),
    },
    Workload {
        name: "derived",
        unit: Unit::Nanos,
        gas: || ours::derived(Scene::default()),
        floor: floor::derived,
        peer: peer!(peers::gauge::derived),
        peer_name: GAUGE,
        target: Some(10.0),
    },
    Workload {
        name: "tags",
        unit: Unit::Nanos,
        gas: || ours::tags(Scene::default()),
        floor: floor::tags,
        peer: peer!(peers::gameplay_tag::tags),
        peer_name: "bevy_gameplay_tag 0.2",
        target: Some(5.0),
    },
    Workload {
        name: "activate",
        unit: Unit::Nanos,
        gas: || ours::activate(ACTORS),
        floor: floor::activate,
        peer: peer!(peers::leafwing::activate),
        peer_name: LEAFWING,
        target: Some(0.5),
    },
    Workload {
        name: "tick_idle",
        unit: Unit::Micros,
        gas: || timers::idle::<ours::Cooldowns>(ACTORS),
        floor: || timers::idle::<floor::Wheel>(ACTORS),
        peer: peer!(|| timers::idle::<peers::leafwing::Cooldowns>(ACTORS)),
        peer_name: LEAFWING,
        target: Some(100.0),
    },
    Workload {
        name: "tick_busy",
        unit: Unit::Micros,
        gas: || timers::busy::<ours::Cooldowns>(ACTORS),
        floor: || timers::busy::<floor::Wheel>(ACTORS),
        peer: peer!(|| timers::busy::<peers::leafwing::Cooldowns>(ACTORS)),
        peer_name: LEAFWING,
        target: Some(5.0),
    },
    Workload {
        name: "replicate_time",
        unit: Unit::Micros,
        gas: server_time::<ours::Replicated>,
        floor: server_time::<floor::Broadcast>,
        peer: peer!(server_time::<peers::replicon::Apps>),
        peer_name: REPLICON,
        target: Some(5.0),
    },
    Workload {
        name: "replicate_bytes",
        unit: Unit::Bytes,
        gas: bytes::<ours::Replicated, 0>,
        floor: bytes::<floor::Broadcast, 0>,
        peer: peer!(bytes::<peers::replicon::Apps, 0>),
        peer_name: REPLICON,
        target: Some(1.25),
    },
    Workload {
        name: "replicate_bytes_lagged",
        unit: Unit::Bytes,
        gas: bytes::<ours::Replicated, 5>,
        floor: bytes::<floor::Broadcast, 5>,
        peer: peer!(bytes::<peers::replicon::Apps, 5>),
        peer_name: REPLICON,
        target: Some(4.0),
    },
    Workload {
        name: "memory",
        unit: Unit::Bytes,
        gas: || ours::memory(Scene::default()),
        floor: floor::memory,
        peer: peer!(peers::gauge::memory),
        peer_name: GAUGE,
        target: Some(9.0),
    },
    Workload {
        name: "read_component",
        unit: Unit::Nanos,
        gas: || ours::read(Scene::default()),
        floor: floor::read,
        peer: peer!(peers::plain::read),
        peer_name: "a plain Bevy component",
        target: None,
    },
];

/// One line of the report. Lower is better.
#[derive(Serialize)]
pub(crate) struct Row {
    workload: &'static str,
    unit: &'static str,
    gas: f64,
    floor: f64,
    peer: Option<f64>,
    peer_name: Option<&'static str>,
    #[serde(skip)]
    target: Option<f64>,
}

impl Workload {
    pub(crate) fn run(&self, rounds: usize) -> Result<Row> {
        let (unit, scale, rounds) = match self.unit {
            Unit::Nanos => ("ns", 1.0, rounds),
            Unit::Micros => ("µs", 1e3, rounds),
            // Sizes are the same on every run.
            Unit::Bytes => ("B", 1.0, 1),
        };
        let mut sides = vec![("the floor", (self.floor)()), ("gas", (self.gas)())];
        sides.extend(self.peer.map(|build| (self.peer_name, build())));
        let costs = harness::compare(&mut sides, rounds)
            .map_err(|mismatch| format!("{}: {mismatch}", self.name))?;
        Ok(Row {
            workload: self.name,
            unit,
            floor: costs[0] / scale,
            gas: costs[1] / scale,
            peer: self.peer.and(costs.last()).map(|cost| cost / scale),
            peer_name: self.peer.and(Some(self.peer_name)),
            target: self.target,
        })
    }
}

pub(crate) fn print(rows: &[Row]) {
    let cells = |row: &Row| {
        let cost = |cost| format!("{} {}", figure(cost), row.unit);
        let gain = row.peer.map(|peer| peer / row.gas);
        let verdict = |(gain, target): (f64, f64)| {
            format!(
                "{target}×, {}",
                if gain >= target { "met" } else { "missed" }
            )
        };
        [
            Some(format!("`{}`", row.workload)),
            Some(cost(row.gas)),
            Some(cost(row.floor)),
            row.peer.map(cost),
            row.peer_name.map(String::from),
            gain.map(|gain| format!("{}×", figure(gain))),
            gain.zip(row.target).map(verdict),
        ]
        .map(Option::unwrap_or_default)
    };
    table::print(
        [
            "Workload",
            "gas",
            "Floor",
            "Peer",
            "Peer's name",
            "Peer ÷ gas",
            "Target",
        ],
        &rows.iter().map(cells).collect::<Vec<_>>(),
    );
}
