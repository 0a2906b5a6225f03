//! The `gas` command: runs, checks, shows and converts data files.

mod output;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use gas_data::{Diagnostic, Loader, Report};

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
        /// A TOML file with [actors] and [[steps]]
        file: PathBuf,
        /// Other files or folders that it needs
        data: Vec<PathBuf>,
        /// Plot attributes and effects over time, to this file [default: FILE with .svg]
        #[arg(long, value_name = "SVG")]
        svg: Option<Option<PathBuf>>,
    },
    /// Report every mistake in some files
    Check {
        /// Files, or folders of them; they may use one another's names
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// What the game has in Rust, as written by `Loader::export_schema`
        #[arg(long, value_name = "FILE")]
        schema: Option<PathBuf>,
    },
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

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run { file, data, svg } => {
            let svg = svg.map(|path| path.unwrap_or_else(|| file.with_extension("svg")));
            run(&loader([file].into_iter().chain(data)), svg.as_deref())
        }
        Command::Check { paths, schema } => check(&loader(paths), schema.as_deref()),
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

fn run(loader: &Loader, svg: Option<&Path>) -> Result<(), Failure> {
    let outcome = warn(loader.scenario(None))?.run();
    output::print(outcome.log())?;
    if let Some(path) = svg {
        // An older plot is replaced. Anything else is more likely a data file named by mistake.
        if path.is_file()
            && !path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
        {
            return Err(Failure::Other(format!(
                "{} exists and is not an SVG file; name another after --svg",
                path.display()
            )));
        }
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

fn check(loader: &Loader, schema: Option<&Path>) -> Result<(), Failure> {
    let report = loader.check(schema);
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
                "a TOML input has more than tags, redirects and curves, and the rest would be lost"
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
