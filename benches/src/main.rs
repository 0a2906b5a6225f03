//! Measures gas beside its peers and hand-written Rust. `docs/performance.md` has the method.

mod compile;
mod ours;
mod reconcile;
mod scaling;
mod table;
mod whole_match;
mod workloads;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use lexopt::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: gas-bench [--json] [--rounds N] [WORKLOAD...]
       gas-bench [--rounds N] [--scaling] [--reconcile] [--match] [--compile]

  WORKLOAD    run only these rows of the comparison
  --json      print the comparison as JSON
  --rounds N  turns that each side gets (default 11)
  --cpu-time  time the thread and not the wall, for a busy machine
  --scaling   the cost of a unit of work at ten times the size
  --reconcile a predicting client's tick against the size of the world
  --match     100 players and 10,000 minions
  --compile   build times";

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
    let (mut json, mut rounds, mut chosen) = (false, 11, Vec::new());
    let mut reports: Vec<fn(usize) -> Result<()>> = Vec::new();
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("json") => json = true,
            Long("rounds") => rounds = parser.value()?.parse::<NonZeroUsize>()?.get(),
            Long("cpu-time") => harness::use_cpu_time(),
            Long("scaling") => reports.push(scaling::run),
            Long("reconcile") => reports.push(reconcile::run),
            Long("match") => reports.push(|_| whole_match::run()),
            Long("compile") => reports.push(|_| compile::run()),
            Long("help") | Short('h') => {
                println!("{USAGE}\n\nworkloads: {}", names());
                return Ok(());
            }
            Value(name) => {
                let found = workloads::ALL.iter().find(|workload| name == workload.name);
                chosen.push(found.ok_or_else(|| format!("{name:?} is not one of {}", names()))?);
            }
            other => return Err(format!("{}\n{USAGE}", other.unexpected()).into()),
        }
    }
    if !reports.is_empty() {
        if json || !chosen.is_empty() {
            return Err(
                format!("--json and workloads are for the comparison only\n{USAGE}").into(),
            );
        }
        return reports
            .iter()
            .try_for_each(|report| report(rounds).map(|()| println!()));
    }
    if chosen.is_empty() {
        chosen.extend(
            workloads::ALL
                .iter()
                .filter(|workload| workload.target.is_some()),
        );
    }
    let rows = chosen.iter().map(|workload| workload.run(rounds));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    if json {
        println!("{}", serde_json::to_string_pretty(&rows)?);
    } else {
        workloads::print(&rows);
    }
    Ok(())
}

fn names() -> String {
    let names: Vec<_> = workloads::ALL
        .iter()
        .map(|workload| workload.name)
        .collect();
    names.join(", ")
}
