//! `--data`: the game's files from a folder, loaded again whenever one is saved.

#[cfg(test)]
mod tests;

use std::path::Path;

use gas_core::prelude::*;
use gas_data::{Loader, Watcher};

use crate::{Outcome, game};

pub(crate) struct Tuning(Option<(Loader, Watcher)>);

impl Tuning {
    /// With no folder, the schema is the embedded one and never changes.
    pub(crate) fn open(folder: Option<&Path>) -> Outcome<(Self, Schema)> {
        let Some(folder) = folder else {
            return Ok((Self(None), game::schema()?));
        };
        let files = Loader::new().path(folder);
        let watcher = Watcher::new(&files)?;
        Ok((
            Self(Some((files.clone(), watcher))),
            game::schema_from(files)?,
        ))
    }

    /// Has `reload` put the files in force if they have changed. A mistake is printed, and the match goes on as it was.
    pub(crate) fn follow(
        &mut self,
        reload: impl FnOnce(Schema) -> Result<(), gas_core::LoadError>,
    ) {
        let Some((files, watcher)) = &mut self.0 else {
            return;
        };
        if watcher.changed() {
            match game::schema_from(files.clone()).map(reload) {
                Ok(Ok(())) => eprintln!("the data was reloaded"),
                Ok(Err(error)) => eprintln!("error: {error}"),
                Err(report) => eprintln!("{report}"),
            }
        }
    }
}
