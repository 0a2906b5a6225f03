//! The work that every side of the benchmark does, and how it is measured.
//!
//! A side is gas, a peer or the floor (hand-written Rust). The inputs and the drivers live here,
//! so that no side can be given an easier job than another.

pub mod attributes;
pub mod floor;
pub mod loaded;
mod measure;
pub mod replication;
pub mod tags;
pub mod timers;

pub use measure::{
    Digest, Mismatch, Sample, Side, compare, each_actor, heap, heap_blocks, median, time,
    use_cpu_time, uses_cpu_time,
};

/// Spreads consecutive numbers over the whole range, the same way on every run.
fn scatter(number: usize) -> u64 {
    let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix(mix(mix(number as u64 + 1))) >> 16
}

/// The number of actors in a workload, unless it says otherwise.
pub const ACTORS: usize = 10_000;
