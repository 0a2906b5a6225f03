//! What the loader refuses. Each limit is checked before the work that it bounds.

/// The size of one file, in bytes.
pub const FILE_BYTES: usize = 64 << 20;
/// How deep tables and lists nest in a file, and folders below a loaded folder.
pub const NESTING: usize = 32;
/// The segments of one tag.
pub const TAG_DEPTH: usize = 32;
/// The length of any name, in bytes.
pub const NAME_BYTES: usize = 512;
/// The columns of a table, as in Excel.
pub const COLUMNS: usize = 16_384;
/// The attributes that files define, all together.
pub const ATTRIBUTES: usize = 4_096;
/// The length of a scenario, in ticks: a day at 60 ticks a second.
pub const SCENARIO_TICKS: u64 = 24 * 60 * 60 * 60;
/// The steps of a scenario.
pub const SCENARIO_STEPS: usize = 100_000;
/// The actors of a scenario.
pub const SCENARIO_ACTORS: usize = 1_000;
/// The lasting effects that a scenario may have at one time.
pub const SCENARIO_EFFECTS: usize = 10_000;
/// The events of a scenario. A timer that runs out and starts again counts as one.
pub const SCENARIO_EVENTS: usize = 1_000_000;
/// The errors, and the warnings, that a report holds. Further ones are only counted.
pub const DIAGNOSTICS: usize = 1_000;
