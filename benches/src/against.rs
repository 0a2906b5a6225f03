//! The working tree beside an earlier commit: the same workloads, built alike and run in turns.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs, io};

use harness::median;

use crate::Result;
use crate::process::{output, repository};
use crate::table::{Table, ratio};
use crate::workloads::Workload;

/// The turns that each program gets in a round. They are short, so that a change in the machine's
/// speed falls on both alike.
const TURNS: usize = 8;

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
        let mut pairs = Vec::new();
        for _ in 0..workload.rounds(rounds) {
            // New processes each round, since where its memory lies decides some of a process's speed.
            let (mut then, mut now) = (
                Runner::start(&programs[0], workload)?,
                Runner::start(&programs[1], workload)?,
            );
            for _ in 0..workload.rounds(TURNS) {
                let (then, now) = (then.turn()?, now.turn()?);
                if then.1 != now.1 {
                    return Err(format!("{}: the two give different results", workload.name).into());
                }
                pairs.push((then.0, now.0));
            }
        }
        let middle = |of: fn(&(f64, f64)) -> f64| median(pairs.iter().map(of).collect());
        rows.push([
            format!("`{}`", workload.name),
            workload.show(middle(|pair| pair.0)),
            workload.show(middle(|pair| pair.1)),
            ratio(middle(|pair| pair.0 / pair.1), 1.0),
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

/// A process that takes a turn at a workload whenever it is asked, in [`take_turns`].
struct Runner {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Runner {
    fn start(program: &Path, workload: &Workload) -> Result<Self> {
        let mut child = Command::new(program)
            .args(["--turns", workload.name])
            .args(harness::uses_cpu_time().then_some("--cpu-time"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("no output")?).lines();
        Ok(Self { child, answers })
    }

    /// The cost of the turn, and a digest of its result.
    fn turn(&mut self) -> Result<(f64, String)> {
        writeln!(self.child.stdin.as_mut().ok_or("no input")?)?;
        let answer = self.answers.next().ok_or("a workload stopped early")??;
        Ok(serde_json::from_str(&answer)?)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        _ = self.child.wait();
    }
}

/// Takes one turn for each line of input: a pass that refills the caches, and one that counts.
pub(crate) fn take_turns(workload: &Workload) -> Result<()> {
    let mut side = (workload.gas)();
    for line in io::stdin().lines() {
        line?;
        let (_, sample) = (side(), side());
        let answer = (
            workload.in_unit(sample.cost),
            format!("{:?}", sample.result),
        );
        println!("{}", serde_json::to_string(&answer)?);
    }
    Ok(())
}
