//! How long a designer waits for `gas sim`.

use std::time::Instant;

use gas_data::Loader;

use crate::Result;
use crate::process::repository;
use crate::table::{Table, figure};

const RUNS: u32 = 1000;

pub(crate) fn run() -> Result<Table> {
    let kit = repository().join("gas-data/examples/kit");
    let (simulation, _) = Loader::new()
        .path(kit.join("fight.toml"))
        .path(kit.join("data"))
        .simulation(None)?;
    let start = Instant::now();
    let builds = simulation.runs(RUNS).run()?.builds.len();
    let seconds = start.elapsed().as_secs_f64() / builds as f64;
    let threads = std::thread::available_parallelism()?;
    Ok(Table::new(
        ["Work", "Threads", "Time"],
        [[
            "1,000 one-minute fights".into(),
            threads.to_string(),
            format!("{} s", figure(seconds)),
        ]],
    ))
}
