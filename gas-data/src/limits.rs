//! The limits on files, and on data abilities as they run. Each limit is checked before the work that it bounds.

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
/// The length of a formula, in bytes.
pub const FORMULA_BYTES: usize = gas_core::__private::script::MAX_BYTES;
/// How deep a formula's brackets, signs and powers nest, and how long a chain of values is.
pub const FORMULA_DEPTH: usize = gas_core::__private::script::MAX_DEPTH;
/// The operations of a formula, with the values that it reads written out.
pub const FORMULA_OPERATIONS: usize = gas_core::__private::script::MAX_OPS;
/// The values of one data ability, with those that it sets.
pub const ABILITY_VALUES: usize = 256;
/// The actions of one data ability.
pub const ABILITY_ACTIONS: usize = 4_096;
/// The waits of one data ability. A timeout counts as one.
pub const ABILITY_WAITS: usize = 256;
/// The `times` of a loop.
pub const LOOP_TIMES: u32 = 1_000_000;
/// The actions that an ability does without waiting. Each target and each reaction counts as one, and a long formula as several.
pub const ACTIONS_AT_ONCE: usize = 10_000;
/// The actions of all data abilities in one tick, or in any other call.
pub const ACTIONS_PER_TICK: usize = 1_000_000;
/// The abilities that an actor may be running, for a data ability to start or go on.
pub const RUNNING_ABILITIES: usize = 256;
/// The length of a chain of `inherits`.
pub const INHERITS_DEPTH: usize = 32;
/// The keys and values that `inherits` copies, in all files.
pub const INHERITED_VALUES: usize = 1_000_000;
/// The cells of a workbook, counting the empty ones between those in use.
pub const WORKBOOK_CELLS: usize = 4_000_000;
/// The fights of a simulation, for each build.
pub const SIM_RUNS: u32 = 100_000;
/// The builds of a simulation.
pub const SIM_BUILDS: usize = 100;
