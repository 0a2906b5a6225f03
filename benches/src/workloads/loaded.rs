//! The workloads on loaded actors, beside the floor.

use harness::floor::Skirmish;
use harness::loaded::{self, Age, Step};
use harness::{heap, heap_blocks};

use super::{Build, Unit, Workload};
use crate::Result;
use crate::ours::{self, Loaded};
use crate::table::{Table, ratio};

/// Gives gas and the floor to one driver of [`loaded`], with the same arguments.
macro_rules! both {
    ($name:literal, $unit:ident, $driver:ident($($argument:expr),*)) => {
        Workload {
            name: $name,
            unit: Unit::$unit,
            gas: || loaded::$driver::<Loaded>($($argument),*),
            floor: Some(|| loaded::$driver::<Skirmish>($($argument),*)),
            peer: None,
        }
    };
}

const fn gas_alone(name: &'static str, gas: Build) -> Workload {
    Workload {
        name,
        unit: Unit::Micros,
        gas,
        floor: None,
        peer: None,
    }
}

const CAST: &[Step] = &[Step::WindUp, Step::Land, Step::Cooled];
const BYTES: loaded::Counter = |units, work| heap(units, work);
const BLOCKS: loaded::Counter = |units, work| heap_blocks(units, work);

pub(super) const RELEASED: &[Workload] = &[
    both!("hit", Nanos, side(&[Step::Hit])),
    both!("burn_apply", Nanos, side(&[Step::Ignite])),
    both!("burn_restack", Nanos, side(&[Step::Restack])),
    both!("burn_period", Nanos, side(&[Step::Period])),
    both!("burn_expiry", Nanos, side(&[Step::Expiry])),
    both!("cast", Nanos, side(CAST)),
    both!("activate_loaded", Nanos, side(&[Step::Blink])),
    both!("can_activate_yes", Nanos, side(&[Step::Ready])),
    both!("can_activate_no", Nanos, side(&[Step::Cooling])),
    both!("read_loaded", Nanos, side(&[Step::Read])),
    // The floor of an `async` body, and of a data ability, is the same ability in named steps.
    gas_alone("clone", ours::clone),
    gas_alone("state_hash", ours::state_hash),
    both!("heap_fresh", Bytes, memory(Age::Fresh, BYTES)),
    both!("heap_played", Bytes, memory(Age::Played, BYTES)),
    both!("blocks_fresh", Blocks, memory(Age::Fresh, BLOCKS)),
    both!("blocks_played", Blocks, memory(Age::Played, BLOCKS)),
];

pub(crate) fn table(workloads: &[&Workload], rounds: usize) -> Result<Table> {
    let mut lines = Vec::new();
    for workload in workloads {
        let row = workload.run(rounds)?;
        let cells = [
            Some(format!("`{}`", workload.name)),
            Some(workload.show(row.gas)),
            row.floor.map(|floor| workload.show(floor)),
            row.floor.map(|floor| ratio(row.gas, floor)),
        ];
        lines.push(cells.map(Option::unwrap_or_default));
    }
    Ok(Table::new(
        ["Workload", "gas", "Floor", "gas ÷ floor"],
        lines,
    ))
}

/// Those that use calls which the last release lacks.
const RECENT: &[Workload] = &[
    #[cfg(feature = "recent")]
    Workload {
        name: "async_body",
        unit: Unit::Nanos,
        gas: ours::bodies::volley::<ours::bodies::Straight>,
        floor: Some(ours::bodies::volley::<ours::bodies::Stepped>),
        peer: None,
    },
    #[cfg(feature = "recent")]
    Workload {
        name: "data_ability",
        unit: Unit::Nanos,
        gas: ours::bodies::volley_in_data,
        floor: Some(ours::bodies::volley::<ours::bodies::Stepped>),
        peer: None,
    },
];

pub(crate) fn all() -> impl Iterator<Item = &'static Workload> {
    RELEASED.iter().chain(RECENT)
}
