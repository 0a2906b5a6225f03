//! Where results go.

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::Failure;

/// Prints to standard output. A reader that has gone, as with `| head`, is not an error.
pub(super) fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints to standard error, where a failure has nowhere to be reported.
pub(super) fn complain(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// Writes a file. Unless `replace`, the system refuses in the same call if it exists.
pub(super) fn write(path: &Path, text: &str, replace: bool) -> Result<(), Failure> {
    let file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .create_new(!replace)
        .open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| {
            Failure::Other(match error.kind() {
                ErrorKind::AlreadyExists => format!(
                    "{} exists already; pass --force to replace it",
                    path.display()
                ),
                _ => format!("cannot write {}: {error}", path.display()),
            })
        })
}

/// An older plot or page is replaced. Any other file is more likely data, named by mistake.
pub(super) fn check_replaceable(path: &Path, kind: &str) -> Result<(), Failure> {
    if path.is_file()
        && !path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(kind))
    {
        let (path, format) = (path.display(), kind.to_uppercase());
        return Err(Failure::Other(format!(
            "{path} exists and is not an {format} file; name another after --{kind}"
        )));
    }
    Ok(())
}
