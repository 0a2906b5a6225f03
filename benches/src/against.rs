//! The working tree beside an earlier commit: the same workloads, built alike and run in turns.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use harness::median;

use crate::Result;
use crate::process::{output, repository};
use crate::table::{Table, ratio};
use crate::workloads::{Row, Workload};

/// All that `benches/` needs to build.
const SOURCES: [&str; 6] = [
    "Cargo.toml",
    "Cargo.lock",
    "src",
    "harness",
    "peers",
    "headless-bevy",
];

pub(crate) fn run(commit: &str, workloads: &[&Workload], rounds: usize) -> Result<Table> {
    let revision = format!("{commit}^{{commit}}");
    let hash = output(git().args(["rev-parse", "--verify", "--end-of-options", &revision]))
        .map_err(|error| format!("{commit} is not a commit: {error}"))?;
    let folder = env::current_exe()?.with_file_name("against");
    let earlier = export(hash.trim(), &folder)?;
    // This program will not do for the working tree: the peers turn on features of crates that
    // gas uses too.
    let programs = [
        build(&earlier, &earlier.join("target"))?,
        build(&repository(), &folder.join("working-tree"))?,
    ];
    let mut rows = Vec::new();
    for workload in workloads {
        eprintln!("measuring {}", workload.name);
        let mut costs = [Vec::new(), Vec::new()];
        for _ in 0..workload.rounds(rounds) {
            for (program, costs) in programs.iter().zip(&mut costs) {
                costs.push(turn(program, workload)?);
            }
        }
        let [then, now] = costs.map(median);
        rows.push([
            format!("`{}`", workload.name),
            workload.show(then),
            workload.show(now),
            ratio(then, now),
        ]);
    }
    let gain = format!("{commit} ÷ now");
    Ok(Table::new(["Workload", commit, "Now", &gain], rows))
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(repository());
    git
}

/// Unpacks the commit under `folder`, with the working tree's benchmark in place of its own.
fn export(hash: &str, folder: &Path) -> Result<PathBuf> {
    let root = folder.join(hash);
    fs::create_dir_all(&root)?;
    let archive = root.join("commit.tar");
    output(git().args(["archive", "--output"]).arg(&archive).arg(hash))?;
    // Files get the commit's time, so Cargo does not build them a second time.
    output(
        Command::new("tar")
            .arg("-xf")
            .arg(&archive)
            .current_dir(&root),
    )?;
    let benches = root.join("benches");
    if benches.exists() {
        fs::remove_dir_all(&benches)?;
    }
    fs::create_dir(&benches)?;
    for source in SOURCES {
        copy(
            &repository().join("benches").join(source),
            &benches.join(source),
        )?;
    }
    Ok(root)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

/// Builds the benchmark of the tree at `root`, without the peers, and returns the program.
fn build(root: &Path, target: &Path) -> Result<PathBuf> {
    eprintln!("building in {}", target.display());
    output(
        Command::new(env!("CARGO"))
            .args([
                "build",
                "--release",
                "--no-default-features",
                "--manifest-path",
            ])
            .arg(root.join("benches/Cargo.toml"))
            .arg("--target-dir")
            .arg(target)
            // The folder chooses the toolchain, which must be the same for both.
            .current_dir(repository()),
    )?;
    Ok(target.join("release").join(env!("CARGO_BIN_NAME")))
}

/// gas's cost in one round, in a process of its own.
fn turn(program: &Path, workload: &Workload) -> Result<f64> {
    let mut command = Command::new(program);
    command.args(["--json", "--rounds", "1", workload.name]);
    command.args(harness::uses_cpu_time().then_some("--cpu-time"));
    let [row]: [Row; 1] = serde_json::from_str(&output(&mut command)?)?;
    Ok(row.gas)
}
