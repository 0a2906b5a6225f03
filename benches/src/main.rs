//! Measures gas beside its peers and hand-written Rust. `docs/performance.md` has the method.

mod against;
mod compile;
#[cfg(feature = "recent")]
mod mirrors;
mod ours;
mod page;
mod process;
mod reconcile;
mod scaling;
#[cfg(feature = "recent")]
mod simulation;
mod table;
#[cfg(feature = "recent")]
mod whole_match;
mod workloads;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use lexopt::prelude::*;

use table::Table;
use workloads::{Workload, bare, loaded};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: gas-bench [OPTION...] [--update] [TABLE...]
       gas-bench [OPTION...] [--json | --against COMMIT] [WORKLOAD...]

tables (without any, all but --compile):
  --loaded          actors that carry effects and grants, beside hand-written Rust
  --peers           bare actors, beside other crates
  --scaling         the cost of a unit of work at ten times the size
  --reconcile       a predicting client's tick against the size of the world
  --match           100 players and 10,000 minions
  --simulation      the example kit's fights
  --bevy            mirrored values in a Bevy app
  --compile         build times
  --update          also write the tables into docs/performance.md

workloads are the rows of the first two tables (without any, all):
  --json            print them as JSON
  --against COMMIT  run them on that commit and on the working tree, in turns

options:
  --rounds N        turns that each side gets (default 11)
  --cpu-time        time the thread and not the wall, for a busy machine";

/// A table of the page. Its name is its flag, and marks its place there.
struct Report {
    name: &'static str,
    run: fn(usize) -> Result<Table>,
}

static REPORTS: &[Report] = &[
    Report {
        name: "loaded",
        run: |rounds| loaded::table(&Vec::from_iter(loaded::all()), rounds),
    },
    Report {
        name: "peers",
        run: |rounds| bare::table(&Vec::from_iter(bare::ALL), rounds),
    },
    Report {
        name: "scaling",
        run: scaling::run,
    },
    Report {
        name: "reconcile",
        run: reconcile::run,
    },
    #[cfg(feature = "recent")]
    Report {
        name: "match",
        run: |_| whole_match::run(),
    },
    #[cfg(feature = "recent")]
    Report {
        name: "simulation",
        run: |_| simulation::run(),
    },
    #[cfg(feature = "recent")]
    Report {
        name: "bevy",
        run: mirrors::run,
    },
    Report {
        name: "compile",
        run: |_| compile::run(),
    },
];

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let (mut json, mut update, mut against, mut rounds) = (false, false, None, 11);
    let (mut reports, mut chosen) = (Vec::new(), Vec::new());
    let mut turns = false;
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("json") => json = true,
            Long("update") => update = true,
            Long("against") => against = Some(parser.value()?.string()?),
            Long("rounds") => rounds = parser.value()?.parse::<NonZeroUsize>()?.get(),
            Long("cpu-time") => harness::use_cpu_time(),
            Long("help") | Short('h') => {
                println!("{USAGE}\n\nworkloads: {}", names());
                return Ok(());
            }
            // What `--against` starts its two programs with.
            Long("turns") => turns = true,
            Value(name) => {
                let found = workloads::all().find(|workload| name == workload.name);
                chosen.push(found.ok_or_else(|| format!("{name:?} is not one of {}", names()))?);
            }
            other => {
                let found = REPORTS.iter().find(|report| other == Long(report.name));
                reports.push(found.ok_or_else(|| format!("{}\n{USAGE}", other.unexpected()))?);
            }
        }
    }
    if turns {
        return chosen.into_iter().try_for_each(against::take_turns);
    }
    if !json && against.is_none() && chosen.is_empty() {
        return run_reports(reports, rounds, update);
    }
    if update || !reports.is_empty() {
        let clash = "tables and --update do not go with workloads, --json or --against";
        return Err(format!("{clash}\n{USAGE}").into());
    }
    if chosen.is_empty() && against.is_some() {
        chosen.extend(workloads::released());
    } else if chosen.is_empty() {
        chosen.extend(workloads::all());
    }
    match (against, json) {
        (Some(_), true) => return Err("--json does not go with --against".into()),
        (Some(commit), false) => print!("{}", against::run(&commit, &chosen, rounds)?),
        (None, true) => {
            let rows = chosen.iter().map(|workload| workload.run(rounds));
            let rows = rows.collect::<Result<Vec<_>>>()?;
            println!("{}", serde_json::to_string_pretty(&rows)?);
        }
        (None, false) => run_workloads(chosen, rounds)?,
    }
    Ok(())
}

fn run_reports(mut reports: Vec<&Report>, rounds: usize, update: bool) -> Result<()> {
    if reports.is_empty() {
        reports.extend(REPORTS.iter().filter(|report| report.name != "compile"));
    }
    if update && cfg!(debug_assertions) {
        return Err("--update needs a build with --release".into());
    }
    if update && !cfg!(feature = "peers") && reports.iter().any(|report| report.name == "peers") {
        return Err("this build has no peers, so name the other tables to update".into());
    }
    for report in reports {
        let table = (report.run)(rounds)?;
        println!("{table}");
        if update {
            page::update(report.name, &table)?;
        }
    }
    Ok(())
}

/// Prints each workload in the form of the table that it is from.
fn run_workloads(chosen: Vec<&Workload>, rounds: usize) -> Result<()> {
    let (on_loaded, on_bare): (Vec<_>, Vec<_>) = chosen
        .into_iter()
        .partition(|chosen| loaded::all().any(|other| other.name == chosen.name));
    if !on_loaded.is_empty() {
        println!("{}", loaded::table(&on_loaded, rounds)?);
    }
    if !on_bare.is_empty() {
        println!("{}", bare::table(&on_bare, rounds)?);
    }
    Ok(())
}

fn names() -> String {
    let names: Vec<_> = workloads::all().map(|workload| workload.name).collect();
    names.join(", ")
}
