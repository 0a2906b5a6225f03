//! What the loader refuses. Each limit is checked before the work that it bounds.

/// The size of one file, in bytes.
pub const FILE_BYTES: usize = 64 << 20;
/// How deep tables and lists nest in a file, and folders below a loaded folder.
pub const NESTING: usize = 32;
/// The segments of one tag.
pub const TAG_DEPTH: usize = 32;
/// The length of any name, in bytes.
pub const NAME_BYTES: usize = 512;
/// The length of a scenario, in ticks: a day at 60 ticks a second.
pub const SCENARIO_TICKS: u64 = 24 * 60 * 60 * 60;
/// The steps of a scenario.
pub const SCENARIO_STEPS: usize = 100_000;
/// The actors of a scenario.
pub const SCENARIO_ACTORS: usize = 1_000;
/// The events that a scenario may record before it is stopped.
pub const SCENARIO_EVENTS: usize = 1_000_000;
/// The errors, and the warnings, that a report holds. Further ones are only counted.
pub const DIAGNOSTICS: usize = 1_000;
