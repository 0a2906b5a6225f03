//! Runs the `arena` program as a user would.

mod demo;
mod online;
mod play;
mod sim;

use std::process::{Command, Output};

/// The program with these arguments, away from its sources and with no display.
fn arena(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command
        .args(arguments.split_whitespace())
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .env_remove("DISPLAY");
    command
}

/// What a command that must succeed printed.
#[track_caller]
fn printed(output: Output) -> String {
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{out}{err}");
    out
}

#[track_caller]
fn assert_refuses(command: &mut Command, because: &str) {
    let output = command.output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{command:?}: {complaint}"
    );
    assert!(
        complaint.starts_with("error: ") && complaint.contains(because),
        "{command:?}: {complaint}"
    );
}
