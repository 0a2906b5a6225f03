//! gas's side of each workload: the public API, default settings, and events drained on the clock.

mod attributes;
mod cooldowns;
mod network;
mod stats;

pub(crate) use attributes::{Scene, damage, derived, memory, modifier, read, tags};
pub(crate) use cooldowns::{Cooldowns, activate};
pub(crate) use network::{Network, Replicated};
pub(crate) use stats::{Stats, stats};
