//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

/// The root of the checkout that this program was built from.
pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// What `command` prints. If it fails, the error has its own message.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("could not run {:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed:\n{}", log.trim_end()).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
