//! The workloads on bare actors, which are all that the peers can express.

use harness::replication::{self, CLIENTS, Report, Session};
use harness::{ACTORS, Side, floor, timers};

use super::{Build, Unit, Workload};
use crate::Result;
use crate::ours::{self, Scene};
use crate::table::{Table, ratio};

/// A peer's name and side, or `None` in a build without the peers.
macro_rules! peer {
    ($name:expr, $build:expr) => {{
        #[cfg(feature = "peers")]
        let build: Option<Build> = Some($build);
        #[cfg(not(feature = "peers"))]
        let build: Option<Build> = None;
        match build {
            Some(build) => Some(($name, build)),
            None => None,
        }
    }};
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

fn lossy_time<S: Session>() -> Side {
    replication::lossy::<S>(CLIENTS, 0, Report::Time)
}

fn lossy_bytes<S: Session, const LAG: usize>() -> Side {
    replication::lossy::<S>(CLIENTS, LAG, Report::Bytes)
}

const fn tags<const HELD: usize>(name: &'static str) -> Workload {
    Workload {
        name,
        unit: Unit::Nanos,
        gas: || ours::tags(Scene::default(), HELD),
        floor: Some(|| floor::tags(HELD)),
        peer: peer!("bevy_gameplay_tag 0.2", || peers::gameplay_tag::tags(HELD)),
    }
}

pub(crate) const ALL: &[Workload] = &[
    Workload {
        name: "read",
        unit: Unit::Nanos,
        gas: || ours::read(Scene::default()),
        floor: Some(floor::read),
        peer: peer!(GAUGE, peers::gauge::read),
    },
    Workload {
        name: "read_component",
        unit: Unit::Nanos,
        gas: || ours::read(Scene::default()),
        floor: Some(floor::read),
        peer: peer!("a plain Bevy component", peers::plain::read),
    },
    Workload {
        name: "modifier",
        unit: Unit::Nanos,
        gas: || ours::modifier(Scene::default()),
        floor: Some(floor::modifier),
        peer: peer!(GAUGE, peers::gauge::modifier),
    },
    Workload {
        name: "damage",
        unit: Unit::Nanos,
        gas: || ours::damage(Scene::default()),
        floor: Some(floor::damage),
        peer: peer!(GAUGE, peers::gauge::damage),
    },
    Workload {
        name: "derived",
        unit: Unit::Nanos,
        gas: || ours::derived(Scene::default()),
        floor: Some(floor::derived),
        peer: peer!(GAUGE, peers::gauge::derived),
    },
    tags::<8>("tags_8"),
    tags::<9>("tags_9"),
    tags::<20>("tags_20"),
    Workload {
        name: "activate",
        unit: Unit::Nanos,
        gas: || ours::activate(ACTORS),
        floor: Some(floor::activate),
        peer: peer!(LEAFWING, peers::leafwing::activate),
    },
    Workload {
        name: "tick_idle",
        unit: Unit::Micros,
        gas: || timers::idle::<ours::Cooldowns>(ACTORS),
        floor: Some(|| timers::idle::<floor::Wheel>(ACTORS)),
        peer: peer!(LEAFWING, || timers::idle::<peers::leafwing::Cooldowns>(
            ACTORS
        )),
    },
    Workload {
        name: "tick_busy",
        unit: Unit::Micros,
        gas: || timers::busy::<ours::Cooldowns>(ACTORS),
        floor: Some(|| timers::busy::<floor::Wheel>(ACTORS)),
        peer: peer!(LEAFWING, || timers::busy::<peers::leafwing::Cooldowns>(
            ACTORS
        )),
    },
    Workload {
        name: "replicate_time",
        unit: Unit::Micros,
        gas: server_time::<ours::Replicated>,
        floor: Some(server_time::<floor::Broadcast>),
        peer: peer!(REPLICON, server_time::<peers::replicon::Apps>),
    },
    Workload {
        name: "replicate_time_lossy",
        unit: Unit::Micros,
        gas: lossy_time::<ours::Replicated>,
        floor: None,
        peer: peer!(REPLICON, lossy_time::<peers::replicon::Apps>),
    },
    Workload {
        name: "replicate_bytes",
        unit: Unit::Bytes,
        gas: bytes::<ours::Replicated, 0>,
        floor: Some(bytes::<floor::Broadcast, 0>),
        peer: peer!(REPLICON, bytes::<peers::replicon::Apps, 0>),
    },
    Workload {
        name: "replicate_bytes_lossy",
        unit: Unit::Bytes,
        gas: lossy_bytes::<ours::Replicated, 0>,
        floor: None,
        peer: peer!(REPLICON, lossy_bytes::<peers::replicon::Apps, 0>),
    },
    Workload {
        name: "replicate_bytes_lagged",
        unit: Unit::Bytes,
        gas: bytes::<ours::Replicated, 5>,
        floor: Some(bytes::<floor::Broadcast, 5>),
        peer: peer!(REPLICON, bytes::<peers::replicon::Apps, 5>),
    },
    Workload {
        name: "replicate_bytes_lagged_lossy",
        unit: Unit::Bytes,
        gas: lossy_bytes::<ours::Replicated, 5>,
        floor: None,
        peer: peer!(REPLICON, lossy_bytes::<peers::replicon::Apps, 5>),
    },
    Workload {
        name: "memory",
        unit: Unit::Bytes,
        gas: || ours::memory(Scene::default()),
        floor: Some(floor::memory),
        peer: peer!(GAUGE, peers::gauge::memory),
    },
];

pub(crate) fn table(workloads: &[&Workload], rounds: usize) -> Result<Table> {
    let mut lines = Vec::new();
    for workload in workloads {
        let row = workload.run(rounds)?;
        let cells = [
            Some(format!("`{}`", workload.name)),
            Some(workload.show(row.gas)),
            row.floor.map(|floor| workload.show(floor)),
            row.peer.map(|peer| workload.show(peer)),
            row.peer_name,
            row.peer.map(|peer| ratio(peer, row.gas)),
        ];
        lines.push(cells.map(Option::unwrap_or_default));
    }
    let header = [
        "Workload",
        "gas",
        "Floor",
        "Peer",
        "Peer's name",
        "Peer ÷ gas",
    ];
    Ok(Table::new(header, lines))
}
