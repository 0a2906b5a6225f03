//! Noticing that files have changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::Loader;
use crate::document::Format;
use crate::input::{Input, is_ignored};

/// A save is several writes. They count as one change, once they have stopped for this long.
const QUIET: Duration = Duration::from_millis(100);

/// Watches the paths of a [`Loader`]. Make it before the first load, so that no change is missed.
/// It does not see an edit to a file that a link in a folder leads to, unless that has a path of its own.
///
/// ```no_run
/// # use gas_core::{Schema, World};
/// # use gas_data::{Loader, Watcher};
/// let game = Schema::builder();
/// let loader = Loader::new().path("data");
/// let mut watcher = Watcher::new(&loader)?;
/// let mut world = World::new(loader.load(&game)?.schema);
/// loop {
///     if watcher.changed() && let Err(report) = loader.reload(&game, &mut world) {
///         eprintln!("{report}");
///     }
///     world.tick();
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    system: RecommendedWatcher,
    roots: Vec<PathBuf>,
    last_event: Arc<Mutex<Option<Instant>>>,
}

impl Watcher {
    /// Starts watching, on a thread that ends when the watcher is dropped.
    ///
    /// # Errors
    /// If a path does not exist, or the system cannot watch it.
    pub fn new(loader: &Loader) -> io::Result<Self> {
        let mut roots = Vec::new();
        for input in &loader.inputs {
            let Input::Path(path) = input else { continue };
            let named = |error: io::Error| {
                io::Error::new(
                    error.kind(),
                    format!("cannot watch {}: {error}", path.display()),
                )
            };
            roots.push(path.canonicalize().map_err(named)?);
        }
        let last_event = Arc::new(Mutex::new(None));
        let (shared, watched) = (Arc::clone(&last_event), roots.clone());
        let on_event = move |event: notify::Result<Event>| {
            // After an error, events may have been lost.
            if event.ok().is_none_or(|event| matters(&event, &watched)) {
                *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
            }
        };
        let system = notify::recommended_watcher(on_event).map_err(io::Error::other)?;
        let mut watcher = Self {
            system,
            roots,
            last_event,
        };
        for root in watcher.roots.clone() {
            watcher.watch(&root).map_err(io::Error::other)?;
        }
        Ok(watcher)
    }

    /// Whether a data file was written, added or removed since this last returned true. It never blocks.
    pub fn changed(&mut self) -> bool {
        let mut last_event = self
            .last_event
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let changed = last_event.take_if(|time| time.elapsed() >= QUIET).is_some();
        drop(last_event);
        if changed {
            // A folder that was replaced needs a new watch. One that is gone is the load's to report.
            self.roots
                .clone()
                .iter()
                .for_each(|root| _ = self.watch(root));
        }
        changed
    }

    /// Watches the folder above too, because editors and version control replace what they change.
    fn watch(&mut self, root: &Path) -> notify::Result<()> {
        let is_covered = |parent: &&Path| self.roots.iter().any(|other| parent.starts_with(other));
        if let Some(parent) = root.parent().filter(|parent| !is_covered(parent)) {
            self.system.watch(parent, RecursiveMode::NonRecursive)?;
        }
        if root.is_dir() {
            self.system.watch(root, RecursiveMode::Recursive)
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watcher").field(&self.roots).finish()
    }
}

fn matters(event: &Event, roots: &[PathBuf]) -> bool {
    let is_data = |path: &Path, root: &Path| match path.strip_prefix(root) {
        Ok(_) if path == root => true,
        Ok(below) => {
            // What has been moved away can no longer be asked.
            let moved = matches!(event.kind, EventKind::Modify(ModifyKind::Name(_)));
            let may_be_folder =
                path.is_dir() || (moved || path.extension().is_none()) && !path.exists();
            !below.ancestors().any(is_ignored) && (Format::of(path).is_some() || may_be_folder)
        }
        Err(_) => false,
    };
    // Loading reads the files, which must not set off another load.
    event.need_rescan()
        || !event.kind.is_access()
            && event
                .paths
                .iter()
                .any(|path| roots.iter().any(|root| is_data(path, root)))
}

#[cfg(test)]
mod tests {
    use notify::event::{AccessKind, RenameMode};

    use super::*;

    #[test]
    fn only_changes_to_data_files_matter() {
        let roots = [PathBuf::from("game/data")];
        let seen = |kind, path: &str| matters(&Event::new(kind).add_path(path.into()), &roots);
        let write = EventKind::Modify(ModifyKind::Any);
        assert!(seen(write, "game/data/spells/fire.toml"));
        let moved = EventKind::Modify(ModifyKind::Name(RenameMode::From));
        assert!(seen(moved, "game/data/patch.1"));
        assert!(!seen(
            EventKind::Access(AccessKind::Any),
            "game/data/spells/fire.toml"
        ));
        for other in [
            "game/Cargo.toml",
            "game/data/plot.svg",
            "game/data/~$sheet.csv",
            "game/data/.git/a.json",
        ] {
            assert!(!seen(write, other), "{other}");
        }
    }
}
