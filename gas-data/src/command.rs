//! The `gas` command: runs, simulates, checks, shows and converts data files.

mod output;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use gas_core::SchemaBuilder;

use crate::Simulation;
use crate::define::Chain;
use crate::{Diagnostic, Loader, Report};

/// Runs, checks, shows and converts the data files of gas, a Gameplay Ability System.
#[derive(Parser)]
#[command(
    name = "gas",
    version,
    after_help = "Exit status: 0 if all is well, 1 for a failed expectation, 2 for a bad file."
)]
enum Command {
    /// Play a scenario, print what happens, and check its expectations
    Run {
        /// A TOML file with `[actors]` and `[[steps]]`
        file: PathBuf,
        /// Other files or folders that it needs
        data: Vec<PathBuf>,
        /// Plot attributes and effects over time, to this file [default: FILE with .svg]
        #[arg(long, value_name = "SVG")]
        svg: Option<Option<PathBuf>>,
        #[command(flatten)]
        mods: Mods,
    },
    /// Play one fight many times, and compare builds
    Sim {
        /// A TOML file with `[actors]` and `[sim]`
        file: PathBuf,
        /// Other files or folders that it needs
        data: Vec<PathBuf>,
        /// How many fights each build has
        #[arg(long, value_name = "N", default_value_t = 1000)]
        runs: u32,
        /// Also find what one more point of each attribute is worth
        #[arg(long)]
        weights: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Write a page for a review to this file
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
        #[command(flatten)]
        mods: Mods,
    },
    /// Report every mistake in some files
    Check {
        /// Files, or folders of them; they may use one another's names
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// What the game has in Rust, as written by `Loader::export_schema`
        #[arg(long, value_name = "FILE")]
        schema: Option<PathBuf>,
        #[command(flatten)]
        mods: Mods,
    },
    /// Print a JSON Schema of the TOML files, for editors
    Schema,
    /// Print a file as JSON
    Inspect {
        /// A TOML file, or Unreal's tag ini, tag table or curve table
        file: PathBuf,
    },
    /// Convert Unreal's tag ini files, tag tables and curve tables
    Import {
        /// Files, or folders of them; they are merged
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// What to write [default: rust if the output ends in .rs, else toml]
        #[arg(long)]
        to: Option<Target>,
        /// Write to this file, not to standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Replace the output file if it exists
        #[arg(long, requires = "output")]
        force: bool,
    },
}

#[derive(clap::Args)]
struct Mods {
    /// A file or a folder to lay over all before it; repeatable
    #[arg(long = "mod", value_name = "PATH")]
    paths_of_mods: Vec<PathBuf>,
}

impl Mods {
    /// The files on the command line come before the game's own, so that a scenario among them is the one that is played.
    fn over(self, mut game: Loader, paths: impl IntoIterator<Item = PathBuf>) -> Loader {
        game.inputs.splice(0..0, loader(paths).inputs);
        self.paths_of_mods
            .into_iter()
            .fold(game, |loader, path| loader.layer().path(path))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// Tags, redirects and curves as a data file
    Toml,
    /// The tags as a `tags!` block
    Rust,
}

enum Failure {
    Expectations,
    Files(Report),
    Stopped(Box<Diagnostic>),
    Other(String),
}

/// The `gas` command, for a game to build its own from. It reads the process's arguments.
///
/// `run`, `sim` and `check` then know what `game` has in Rust and what `base` has registered. They read the files
/// of `base` too.
///
/// ```no_run
/// # use gas_core::Schema;
/// # use gas_data::Loader;
/// fn main() -> std::process::ExitCode {
///     let game = Schema::builder();
///     gas_data::command(Loader::new().query("InRadius"), Some(&game))
/// }
/// ```
pub fn command(base: Loader, game: Option<&SchemaBuilder>) -> ExitCode {
    let result = match Command::parse() {
        Command::Run {
            file,
            data,
            svg,
            mods,
        } => {
            let svg = svg.map(|path| path.unwrap_or_else(|| file.with_extension("svg")));
            run(
                &mods.over(base, [file].into_iter().chain(data)),
                game,
                svg.as_deref(),
            )
        }
        Command::Sim {
            file,
            data,
            runs,
            weights,
            json,
            html,
            mods,
        } => warn(
            mods.over(base, [file].into_iter().chain(data))
                .simulation(game),
        )
        .and_then(|simulation| {
            simulate(
                &simulation.runs(runs).when(weights, Simulation::weights),
                json,
                html.as_deref(),
            )
        }),
        Command::Check {
            paths,
            schema,
            mods,
        } => {
            let loader = mods.over(base, paths);
            check(game.filter(|_| schema.is_none()).map_or_else(
                || loader.check(schema.as_deref()),
                |game| loader.check_with(game),
            ))
        }
        Command::Schema => output::print(include_str!("files.schema.json")),
        Command::Inspect { file } => {
            warn(loader([file]).tables()).and_then(|tables| output::print(&tables.to_json()))
        }
        Command::Import {
            files,
            to,
            output,
            force,
        } => import(files, to, output.as_deref(), force),
    };
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Expectations) => return ExitCode::from(1),
        Err(Failure::Files(report)) => output::complain(report),
        Err(Failure::Stopped(error)) => output::complain(error),
        Err(Failure::Other(message)) => output::complain(format_args!("error: {message}")),
    }
    ExitCode::from(2)
}

fn run(loader: &Loader, game: Option<&SchemaBuilder>, svg: Option<&Path>) -> Result<(), Failure> {
    let outcome = warn(loader.scenario(game))?.run();
    output::print(outcome.log())?;
    if let Some(path) = svg {
        output::check_replaceable(path, "svg")?;
        output::write(path, &outcome.to_svg(), true)?;
    }
    outcome
        .failures()
        .diagnostics()
        .iter()
        .for_each(|failure| output::complain(format_args!("{failure}\n")));
    if let Some(error) = outcome.error() {
        return Err(Failure::Stopped(Box::new(error.clone())));
    }
    let (all, failed) = (outcome.expectations(), outcome.failures().errors());
    output::print(&format!("{} of {all} expectations held\n", all - failed))?;
    if outcome.passed() {
        Ok(())
    } else {
        Err(Failure::Expectations)
    }
}

fn simulate(simulation: &Simulation, json: bool, html: Option<&Path>) -> Result<(), Failure> {
    html.map_or(Ok(()), |path| output::check_replaceable(path, "html"))?;
    // It draws only on a terminal.
    let bar = indicatif::ProgressBar::no_length();
    let figures = simulation.run_with_progress(|_, all| {
        bar.set_length(all);
        bar.inc(1);
    });
    bar.finish_and_clear();
    let figures = figures.map_err(Failure::Stopped)?;
    output::print(&if json {
        figures.to_json()
    } else {
        figures.to_string()
    })?;
    html.map_or(Ok(()), |path| output::write(path, &figures.to_html(), true))
}

fn check(report: Report) -> Result<(), Failure> {
    if report.errors() > 0 {
        return Err(Failure::Files(report));
    }
    warn(Ok(((), report)))?;
    output::print("no errors\n")
}

fn import(
    files: Vec<PathBuf>,
    to: Option<Target>,
    path: Option<&Path>,
    force: bool,
) -> Result<(), Failure> {
    let tables = warn(loader(files).tables())?;
    let is_rust = path
        .and_then(Path::extension)
        .is_some_and(|extension| extension == "rs");
    let text = match to.unwrap_or(if is_rust { Target::Rust } else { Target::Toml }) {
        Target::Toml if tables.has_definitions() => {
            return Err(Failure::Other(
                "an input has more than tags, redirects and curves, and the rest would be lost"
                    .into(),
            ));
        }
        Target::Rust if tables.tags().is_empty() => {
            return Err(Failure::Other("the files have no tags".into()));
        }
        Target::Toml => tables.to_toml(),
        Target::Rust => tables.to_rust().map_err(Failure::Files)?,
    };
    match path {
        Some(path) => output::write(path, &text, force),
        None => output::print(&text),
    }
}

fn loader(paths: impl IntoIterator<Item = PathBuf>) -> Loader {
    paths.into_iter().fold(Loader::new(), Loader::path)
}

/// Prints the warnings of a load that succeeded.
fn warn<T>(result: Result<(T, Report), Report>) -> Result<T, Failure> {
    let (value, warnings) = result.map_err(Failure::Files)?;
    if !warnings.is_empty() {
        output::complain(warnings);
    }
    Ok(value)
}
