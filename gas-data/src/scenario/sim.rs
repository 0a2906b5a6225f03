//! Simulations: one fight played many times, for each of several builds.

mod bout;
mod figures;
mod page;

use std::sync::atomic::{AtomicU64, Ordering};

use gas_core::{Attribute, Schema};
use rayon::prelude::*;

pub use figures::{BuildFigures, Estimate, Figures};

use super::Script;
use super::fight::{Build, Fight};
use super::play::{Stopped, stop};
use super::record::Recorder;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::report::quote;
use bout::{Bout, Tally};

/// A fight to play many times, from [`Loader::simulation`](crate::Loader::simulation).
///
/// ```
/// # use gas_data::Loader;
/// const FIGHT: &str = r#"
///     attributes.Stats.life = 100
///     effects.Stab.modifiers = [{ attribute = "Stats.life", value = -10 }]
///     actors = { hero = { abilities = ["Stab"] }, orc = ["Stats"] }
///
///     [abilities.Stab]
///     cooldown = "2s"
///     actions = [{ do = "commit" }, { do = "apply", effect = "Stab", to = "target" }]
///
///     [sim]
///     duration = "60s"
///     actor = "hero"
///     target = "orc"
///     measure = "Stats.life"
///     priority = [{ ability = "Stab" }]
/// "#;
/// let (simulation, _warnings) = Loader::new().text("fight.toml", FIGHT).simulation(None)?;
/// let figures = simulation.runs(10).run()?;
/// assert_eq!(figures.builds[0].per_second.mean, 5.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulation {
    script: Script,
    fight: Fight,
    schema: Schema,
    runs: u32,
    weighs: bool,
}

impl Simulation {
    pub(crate) fn new(mut script: Script, schema: Schema) -> Option<Self> {
        Some(Self {
            fight: script.fight.take()?,
            script,
            schema,
            runs: 1000,
            weighs: false,
        })
    }

    /// How many fights each build has: 1,000 by default, and at most [`limits::SIM_RUNS`].
    pub fn runs(self, runs: u32) -> Self {
        Self { runs, ..self }
    }

    /// Also finds what one more point of each of the actor's attributes is worth, by playing all the fights again for each.
    pub fn weights(self) -> Self {
        Self {
            weighs: true,
            ..self
        }
    }

    /// Plays the fights on rayon's threads. The figures are the same on any number of them.
    ///
    /// # Errors
    /// What stopped the first fight that could not be played to its end.
    pub fn run(&self) -> Result<Figures, crate::Report> {
        self.run_with_progress(|_, _| {})
            .map_err(|error| crate::Report::of(*error))
    }

    /// [`run`](Self::run), telling `progress` after each fight how many are done, and of how many.
    pub(crate) fn run_with_progress(
        &self,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Figures, Box<Diagnostic>> {
        if !(1..=limits::SIM_RUNS).contains(&self.runs) {
            let message = format!(
                "a simulation has 1 to {} runs, and not {}",
                limits::SIM_RUNS,
                self.runs
            );
            return Err(Box::new(Diagnostic::about_file(
                crate::Severity::Error,
                "",
                message,
            )));
        }
        let weighed = self.look_ahead()?;
        let all = weighed
            .iter()
            .map(|attributes| (1 + attributes.len() as u64) * u64::from(self.runs))
            .sum();
        let done = AtomicU64::new(0);
        let count = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, all);
        let mut builds = Vec::new();
        for (build, attributes) in self.fight.builds.iter().zip(weighed) {
            let tallies = self.fights(build, None, &count)?;
            let mut figures = BuildFigures::of(self, build, &tallies);
            for attribute in attributes {
                let name = self.schema.name(attribute).unwrap_or_default().to_owned();
                figures.weights.push((
                    name,
                    self.gain(&tallies, &self.fights(build, Some(attribute), &count)?),
                ));
            }
            figures
                .weights
                .sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
            figures.timeline = self.timeline(build)?;
            builds.push(figures);
        }
        Ok(Figures {
            title: self.script.title.clone(),
            measure: self.fight.measure.1.text.clone(),
            seconds: self.seconds(),
            runs: self.runs,
            builds,
        })
    }

    fn seconds(&self) -> f64 {
        self.fight.ticks as f64 / f64::from(self.schema.tick_rate())
    }

    /// Checks that every ability in a priority is granted in some build, and lists the attributes to weigh for each.
    fn look_ahead(&self) -> Result<Vec<Vec<Attribute>>, Stopped> {
        let bouts = self
            .fight
            .builds
            .iter()
            .map(|build| Bout::new(self, build, 0, None))
            .collect::<Result<Vec<_>, _>>()?;
        let mut choices = self.fight.builds.iter().flat_map(|build| &build.priority);
        if let Some(lacking) =
            choices.find(|choice| !bouts.iter().any(|bout| bout.is_granted(choice.ability)))
        {
            return Err(stop(
                &lacking.name.span,
                format!(
                    "the actor does not have {} in any build",
                    quote(&lacking.name.text)
                ),
            ));
        }
        Ok(bouts
            .iter()
            .map(|bout| {
                if self.weighs {
                    bout.attributes()
                } else {
                    Vec::new()
                }
            })
            .collect())
    }

    /// One build's fights, in the order of their seeds.
    fn fights(
        &self,
        build: &Build,
        raised: Option<Attribute>,
        count: &(impl Fn() + Sync),
    ) -> Result<Vec<Tally>, Stopped> {
        let first_failure = AtomicU64::new(u64::MAX);
        let play = |run: u32| {
            // Those before a failure are still played, so that the same one is reported on any number of threads.
            let tally = (u64::from(run) < first_failure.load(Ordering::Relaxed))
                .then(|| Bout::new(self, build, run, raised)?.play(None))?;
            count();
            Some(tally.inspect_err(|_| _ = first_failure.fetch_min(run.into(), Ordering::Relaxed)))
        };
        (0..self.runs)
            .into_par_iter()
            .filter_map(play)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    /// Fights with one seed are compared, which cancels most of the luck.
    fn gain(&self, before: &[Tally], after: &[Tally]) -> Estimate {
        Estimate::of(&Vec::from_iter(before.iter().zip(after).map(
            |(before, after)| (after.total() - before.total()) / self.seconds(),
        )))
    }

    /// A plot of a build's first fight.
    fn timeline(&self, build: &Build) -> Result<String, Stopped> {
        let script = Script {
            title: format!("{}: the first fight", build.name),
            ..self.script.clone()
        };
        Bout::new(self, build, 0, None)?
            .play(Some(Recorder::new(&script, &self.schema)))
            .map(|tally| tally.plot)
    }
}
