//! What a scenario did over time, in the form that is plotted.

/// One attribute of one actor. Each value holds until the next.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub(crate) actor: usize,
    pub(crate) attribute: String,
    pub(crate) points: Vec<(u64, f32)>,
    /// The tick and value of each expectation, and whether it held.
    pub(crate) expected: Vec<(u64, f32, bool)>,
}

/// All instances of one effect on one actor.
#[derive(Clone, Debug)]
pub(crate) struct Lane {
    pub(crate) actor: usize,
    pub(crate) effect: String,
    /// Each state holds until the next.
    pub(crate) states: Vec<(u64, Presence)>,
    pub(crate) executed: Vec<u64>,
    pub(crate) refused: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Presence {
    pub(crate) stacks: u64,
    pub(crate) inhibited: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub(crate) title: String,
    pub(crate) tick_rate: u32,
    pub(crate) end: u64,
    pub(crate) actors: Vec<String>,
    pub(crate) series: Vec<Series>,
    pub(crate) lanes: Vec<Lane>,
}
