//! The `gas` command: runs, checks, shows and converts data files.

mod output;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use gas_data::{Loader, Report};

/// Runs, checks, shows and converts the data files of gas, a Gameplay Ability System.
#[derive(Parser)]
#[command(
    name = "gas",
    version,
    after_help = "Exit status: 0 if all is well, 1 for a failed expectation, 2 for a bad file."
)]
enum Command {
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
    Files(Report),
    Other(String),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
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
        Err(Failure::Files(report)) => output::complain(report),
        Err(Failure::Other(message)) => output::complain(format_args!("error: {message}")),
    }
    ExitCode::from(2)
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
        Target::Toml => tables.to_toml(),
        Target::Rust => tables.to_rust(),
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
