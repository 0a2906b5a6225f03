//! Noticing that files have changed.

mod layout;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io, mem};

use notify_debouncer_mini::notify::{self, EventKindMask, RecommendedWatcher};
use notify_debouncer_mini::{
    Config, DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer,
    new_debouncer_opt,
};

use self::layout::Layout;
use crate::Loader;
use crate::input::Input;

/// A save is several writes. They count as one change, once they have stopped for this long.
const QUIET: Duration = Duration::from_millis(100);

/// Watches the paths of a [`Loader`]. Make it before the first load, so that no change is missed.
/// It follows links, and goes on when a link or a folder is replaced, or goes and returns.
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
    debouncer: Debouncer<RecommendedWatcher>,
    paths: Vec<PathBuf>,
    shared: Arc<Mutex<Shared>>,
}

/// What the debouncer's thread has heard, and the layout by which it judges that.
#[derive(Default)]
struct Shared {
    layout: Layout,
    changed: bool,
    /// Whether a folder or a link has changed, so that `layout` may be out of date.
    stale: bool,
    /// Those folders and links. A watch at or below one may be on a folder that is no longer there.
    replaced: BTreeSet<PathBuf>,
}

impl Watcher {
    /// Starts watching, on threads that end when the watcher is dropped.
    ///
    /// # Errors
    /// If a path does not exist, or the system cannot watch it.
    pub fn new(loader: &Loader) -> io::Result<Self> {
        let (mut paths, mut real_paths) = (Vec::new(), Vec::new());
        for input in &loader.inputs {
            let Input::Path(path) = input else { continue };
            let named = |error: io::Error| io::Error::new(error.kind(), cannot_watch(path, &error));
            real_paths.push(path.canonicalize().map_err(named)?);
            paths.push(path.clone());
        }
        // Loading reads the files, which must not set off another load. The layout follows the links.
        let system = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let config = Config::default()
            .with_timeout(QUIET)
            .with_notify_config(system);
        let shared = Arc::new(Mutex::new(Shared::default()));
        let listener = Arc::clone(&shared);
        let debouncer = new_debouncer_opt(config, move |batch| lock(&listener).hear(batch))
            .map_err(io::Error::other)?;
        let mut watcher = Self {
            debouncer,
            paths,
            shared,
        };
        for (folder, error) in watcher.update_watches() {
            // A folder further up may be closed to us, and edits are seen without it.
            let holds = |path: &PathBuf| *path == folder || path.parent() == Some(&folder);
            if real_paths.iter().any(holds) {
                return Err(io::Error::other(cannot_watch(&folder, &error)));
            }
            tracing::warn!("{}", cannot_watch(&folder, &error));
        }
        Ok(watcher)
    }

    /// Whether a data file was written, added or removed since this last returned true. It never waits for a change.
    pub fn changed(&mut self) -> bool {
        let mut shared = lock(&self.shared);
        let (changed, stale) = (mem::take(&mut shared.changed), shared.stale);
        drop(shared);
        if stale {
            for (folder, error) in self.update_watches() {
                tracing::warn!("{}", cannot_watch(&folder, &error));
            }
        }
        changed
    }

    /// Finds the layout again, and moves only the watches that need it. Returns those that failed.
    fn update_watches(&mut self) -> Vec<(PathBuf, notify::Error)> {
        let mut shared = lock(&self.shared);
        let old = mem::replace(&mut shared.layout, Layout::of(&self.paths)).watches();
        let (new, replaced) = (shared.layout.watches(), mem::take(&mut shared.replaced));
        let moves = |folder: &PathBuf| {
            old.get(folder) != new.get(folder)
                || replaced.iter().any(|path| folder.starts_with(path))
        };
        let system = self.debouncer.watcher();
        for folder in old.keys().filter(|folder| moves(folder)) {
            // The watch of a folder that has gone went with it.
            _ = system.unwatch(folder);
        }
        let failures = new
            .iter()
            .filter(|(folder, _)| moves(folder))
            .filter_map(|(folder, &mode)| Some((folder.clone(), system.watch(folder, mode).err()?)))
            .collect();
        // What moved before its watch began makes no event.
        shared.stale = new.keys().any(moves) && Layout::of(&self.paths) != shared.layout;
        shared.changed |= shared.stale;
        failures
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watcher").field(&self.paths).finish()
    }
}

impl Shared {
    fn hear(&mut self, batch: DebounceEventResult) {
        let Ok(DebouncedEventBatch::Events(events)) = batch else {
            // Events may have been lost, anywhere: every path starts with the empty one.
            return self.replace(PathBuf::new());
        };
        // A file that is still being written is heard of again when that stops.
        let finished = events
            .into_iter()
            .filter(|event| event.kind != DebouncedEventKind::AnyContinuous);
        for event in finished {
            if self.layout.depends_on(&event.path) {
                self.replace(event.path);
            } else {
                self.changed |= self.layout.has_data_at(&event.path);
            }
        }
    }

    fn replace(&mut self, path: PathBuf) {
        (self.changed, self.stale) = (true, true);
        self.replaced.insert(path);
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cannot_watch(path: &Path, error: &dyn fmt::Display) -> String {
    format!("cannot watch {}: {error}", path.display())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use notify_debouncer_mini::DebouncedEvent;

    use super::*;

    #[test]
    fn only_data_is_a_change_and_only_a_folder_moves_watches() {
        let temporary = tempfile::tempdir().unwrap();
        let game = temporary.path().canonicalize().unwrap();
        fs::create_dir_all(game.join("data/patch.1")).unwrap();
        fs::create_dir_all(game.join("data/.git")).unwrap();
        fs::write(game.join("tags.ini"), "").unwrap();
        let hear = |path: &str, kind| {
            let mut shared = Shared {
                layout: Layout::of(&[game.join("data"), game.join("tags.ini")]),
                ..Shared::default()
            };
            let event = DebouncedEvent::new(game.join(path), kind);
            shared.hear(Ok(DebouncedEventBatch::Events(vec![event])));
            (shared.changed, shared.stale)
        };
        for (path, changed, stale) in [
            ("data/patch.1/fire.toml", true, false),
            ("tags.ini", true, false),
            ("data/patch.1", true, true),
            ("data", true, true),
            ("Cargo.toml", false, false),
            ("data/plot.svg", false, false),
            ("data/~$sheet.csv", false, false),
            ("data/.git", false, false),
            ("data/.git/a.json", false, false),
        ] {
            let heard = hear(path, DebouncedEventKind::Any);
            assert_eq!(heard, (changed, stale), "{path}");
        }
        let unfinished = hear("tags.ini", DebouncedEventKind::AnyContinuous);
        assert_eq!(unfinished, (false, false));
    }
}
