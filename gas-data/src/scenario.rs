//! Scenarios: actors, timed steps and expectations, played in a world of their own.

mod budget;
mod engine;
mod fight;
mod play;
mod plot;
mod record;
mod script;
#[cfg(feature = "sim")]
pub(crate) mod sim;
mod timeline;

use gas_core::Schema;

pub(crate) use script::{Script, read};

/// The avatar of a simulation's target, by which it is refilled.
pub(crate) const DUMMY: u64 = u64::MAX;

use crate::diagnostic::Diagnostic;
use crate::report::Report;
use timeline::Timeline;

/// A checked scenario, from [`Loader::scenario`](crate::Loader::scenario).
#[derive(Clone, Debug)]
pub struct Scenario {
    script: Script,
    schema: Schema,
}

impl Scenario {
    pub(crate) fn new(script: Script, schema: Schema) -> Self {
        Self { script, schema }
    }

    /// Plays it to the end, or to the first step that cannot be done. Every run is the same.
    pub fn run(&self) -> Outcome {
        play::play(&self.script, &self.schema)
    }
}

/// What happened in a run of a [`Scenario`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Outcome {
    log: String,
    expectations: usize,
    failures: Report,
    error: Option<Diagnostic>,
    timeline: Timeline,
}

impl Outcome {
    /// Whether it ran to the end and every expectation held.
    pub fn passed(&self) -> bool {
        self.error.is_none() && self.failures.is_empty()
    }

    /// A line for each event, with its tick.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// How many expectations were checked.
    pub fn expectations(&self) -> usize {
        self.expectations
    }

    /// The expectations that did not hold.
    pub fn failures(&self) -> &Report {
        &self.failures
    }

    /// What stopped it early, such as a missing caller-set value. A refusal by the rules does not.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.error.as_ref()
    }

    /// A plot of the attributes that changed, with the effects as bars below.
    pub fn to_svg(&self) -> String {
        plot::svg(&self.timeline)
    }
}
