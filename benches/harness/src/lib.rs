//! The work that every side of the benchmark does, and how it is measured.
//!
//! A side is gas, a peer or the floor (hand-written Rust). The inputs and the drivers live here,
//! so that no side can be given an easier job than another.

pub mod attributes;
pub mod floor;
mod measure;
pub mod replication;
pub mod tags;
pub mod timers;

pub use measure::{
    Digest, Mismatch, Sample, Side, compare, each_actor, heap, median, time, use_cpu_time,
};

/// The number of actors in every workload but replication.
pub const ACTORS: usize = 10_000;
