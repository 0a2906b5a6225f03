//! What a simulation's fights come to.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Map, Value as Json, json};

use super::Simulation;
use super::bout::{Origin, Tally};
use crate::diagnostic::printable;
use crate::scenario::fight::Build;

/// A mean over many fights.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half of its 95% confidence interval, by Student's t. One fight gives 0.
    pub error: f64,
}

impl Estimate {
    pub(super) fn of(samples: &[f64]) -> Self {
        // From the first sample, so that fights which are all alike give it exactly.
        let (count, first) = (samples.len() as f64, samples[0]);
        let mean = first + samples.iter().map(|sample| sample - first).sum::<f64>() / count;
        let variance = samples
            .iter()
            .map(|sample| (sample - mean) * (sample - mean))
            .sum::<f64>()
            / (count - 1.0);
        let error = if count > 1.0 {
            distrs::StudentsT::ppf(0.975, count - 1.0) * (variance / count).sqrt()
        } else {
            0.0
        };
        Self { mean, error }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} ± {:.2}", self.mean, self.error)
    }
}

/// How one build did. Each list of names holds means over its fights, the largest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildFigures {
    /// The build's name.
    pub name: String,
    /// What the target lost in a second.
    pub per_second: Estimate,
    /// That of each fight, in the order of their seeds.
    pub fights: Vec<f64>,
    /// How much of it each ability did, with its effects and pets. An effect that no ability applied is listed by its own name.
    pub by_ability: Vec<(String, f64)>,
    /// How often in a fight each of the actor's abilities started.
    pub casts: Vec<(String, f64)>,
    /// The share of the time for which each lasting effect was active, as `Burning on orc`. Cooldowns are left out.
    pub uptime: Vec<(String, f64)>,
    /// The share of the time in which the actor was idle, and would have cast but for each attribute.
    pub starved: Vec<(String, f64)>,
    /// What one more point of each attribute adds in a second, if [`Simulation::weights`] was asked for.
    pub weights: Vec<(String, Estimate)>,
    pub(super) timeline: String,
}

impl BuildFigures {
    pub(super) fn of(sim: &Simulation, build: &Build, tallies: &[Tally]) -> Self {
        fn means<K: Copy>(
            tallies: &[Tally],
            part: fn(&Tally) -> &BTreeMap<K, f64>,
            per: f64,
            name: impl Fn(K) -> Option<String>,
        ) -> Vec<(String, f64)> {
            let mut sums = BTreeMap::<_, f64>::new();
            for (name, amount) in tallies
                .iter()
                .flat_map(part)
                .filter_map(|(&key, amount)| Some((name(key)?, amount)))
            {
                *sums.entry(name).or_default() += amount;
            }
            let mut means: Vec<_> = sums
                .into_iter()
                .map(|(name, sum)| (name, sum / tallies.len() as f64 / per))
                .collect();
            means.sort_by(|a, b| b.1.total_cmp(&a.1));
            means
        }
        let (schema, ticks) = (&sim.schema, sim.fight.ticks as f64);
        let origin = |origin| {
            let name = match origin {
                Origin::Ability(ability) => schema.name(ability),
                Origin::Effect(effect) => schema.name(effect),
                Origin::Other => None,
            };
            Some(name.unwrap_or("other").to_owned())
        };
        let worn = |(actor, effect): (usize, gas_core::EffectId)| {
            Some(format!(
                "{} on {}",
                schema
                    .name(effect)
                    .filter(|name| !name.ends_with(".cooldown"))?,
                sim.script.actors[actor].name.text
            ))
        };
        let fights: Vec<_> = tallies
            .iter()
            .map(|tally| tally.total() / sim.seconds())
            .collect();
        Self {
            name: build.name.clone(),
            per_second: Estimate::of(&fights),
            fights,
            by_ability: means(tallies, |tally| &tally.losses, sim.seconds(), origin),
            casts: means(
                tallies,
                |tally| &tally.casts,
                1.0,
                |ability| schema.name(ability).map(str::to_owned),
            ),
            uptime: means(tallies, |tally| &tally.uptime, ticks, worn),
            starved: means(
                tallies,
                |tally| &tally.starved,
                ticks,
                |attribute| schema.name(attribute).map(str::to_owned),
            ),
            weights: Vec::new(),
            timeline: String::new(),
        }
    }
}

/// The result of a [`Simulation`]. `Display` gives it as text for a terminal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// How many fights each build had.
    pub runs: u32,
    /// The builds, in the order of the file.
    pub builds: Vec<BuildFigures>,
    pub(super) title: String,
    pub(super) measure: String,
    pub(super) seconds: f64,
}

impl Figures {
    /// As JSON, without the single fights.
    pub fn to_json(&self) -> String {
        let table = |list: &[(String, f64)]| {
            list.iter()
                .map(|(name, mean)| (name.clone(), json!(mean)))
                .collect::<Map<_, _>>()
        };
        let build = |build: &BuildFigures| {
            let mut fields = json!({
                "per_second": build.per_second.mean,
                "error": build.per_second.error,
                "by_ability": table(&build.by_ability),
                "casts": table(&build.casts),
                "uptime": table(&build.uptime),
                "starved": table(&build.starved),
            });
            for (name, weight) in &build.weights {
                fields["weights"][name] =
                    json!({ "per_second": weight.mean, "error": weight.error });
            }
            (build.name.clone(), fields)
        };
        format!(
            "{:#}\n",
            json!({ "runs": self.runs, "builds": self.builds.iter().map(build).collect::<Map<String, Json>>() })
        )
    }

    /// One page for a review, which needs no other file and runs no script.
    pub fn to_html(&self) -> String {
        super::page::html(self)
    }

    pub(super) fn summary(&self) -> String {
        format!(
            "{} lost in a second, over {} of {} s",
            self.measure,
            crate::report::count(self.runs as usize, "fight"),
            self.seconds
        )
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.summary()))?;
        for build in &self.builds {
            writeln!(f, "\n{}: {}", build.name, build.per_second)?;
            for (name, mean) in &build.by_ability {
                writeln!(
                    f,
                    "  {name:<32} {mean:>10.2} {:>6.1}%",
                    100.0 * mean / build.per_second.mean
                )?;
            }
            for (what, shares) in [("uptime of", &build.uptime), ("starved of", &build.starved)] {
                shares.iter().try_for_each(|(name, share)| {
                    writeln!(
                        f,
                        "  {:<43} {:>6.1}%",
                        format!("{what} {name}"),
                        100.0 * share
                    )
                })?;
            }
            build.weights.iter().try_for_each(|(name, weight)| {
                writeln!(
                    f,
                    "  {:<32} {:>10.3} ± {:.3}",
                    format!("+1 {name}"),
                    weight.mean,
                    weight.error
                )
            })?;
        }
        Ok(())
    }
}
