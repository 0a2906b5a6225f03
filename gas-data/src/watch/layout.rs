//! Where a loader's paths lead, and so which folders to watch.
//!
//! The system watches a folder, not its name. To hear that a name has come to mean something else,
//! we watch the folder that holds it, for every name on the way to the data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use notify_debouncer_mini::notify::RecursiveMode;

use crate::document::Format;
use crate::input::{entries, is_ignored};

/// How many links one path may pass through, as on Linux. It ends a loop of links.
const LINKS: usize = 40;

/// Every path in here is real up to its last name, which is how events give paths.
#[derive(Default, PartialEq)]
pub(super) struct Layout {
    /// The folders that are loaded, with all below them.
    trees: BTreeSet<PathBuf>,
    /// The files that a path or a link leads to, whether they are there or not.
    files: BTreeSet<PathBuf>,
    /// The folders and links on the way to the data and among it, and the first missing name of a broken way.
    steps: BTreeSet<PathBuf>,
}

impl Layout {
    pub(super) fn of(paths: &[PathBuf]) -> Self {
        let (mut layout, mut pending) = (Self::default(), paths.to_vec());
        while let Some(path) = pending.pop() {
            match layout.resolve(&path) {
                Some(folder) if folder.is_dir() => pending.extend(layout.add_tree(folder)),
                file => layout.files.extend(file),
            }
        }
        layout
    }

    /// The folders to watch, none of them twice.
    pub(super) fn watches(&self) -> BTreeMap<PathBuf, RecursiveMode> {
        let holders = self.steps.iter().chain(&self.files);
        holders
            .filter_map(|path| path.parent())
            .map(|folder| (folder, RecursiveMode::NonRecursive))
            .chain((self.trees.iter()).map(|tree| (tree.as_path(), RecursiveMode::Recursive)))
            .filter(|(folder, _)| !folder.ancestors().skip(1).any(|up| self.trees.contains(up)))
            .map(|(folder, mode)| (folder.to_owned(), mode))
            .collect()
    }

    /// Whether a change to `path` may change the layout.
    pub(super) fn depends_on(&self, path: &Path) -> bool {
        self.steps.contains(path)
            || (self.files.contains(path) || self.is_in_tree(path))
                && (path.is_dir() || path.is_symlink())
    }

    /// Whether a file at `path` would be loaded.
    pub(super) fn has_data_at(&self, path: &Path) -> bool {
        self.files.contains(path) || self.is_in_tree(path) && Format::of(path).is_some()
    }

    fn is_in_tree(&self, path: &Path) -> bool {
        path.ancestors()
            .find(|up| self.trees.contains(*up) || is_ignored(up))
            .is_some_and(|up| self.trees.contains(up))
    }

    /// Returns the links in the folder that may lead to data.
    fn add_tree(&mut self, folder: PathBuf) -> Vec<PathBuf> {
        let mut links = Vec::new();
        if !self.trees.insert(folder.clone()) {
            return links;
        }
        // What cannot be read is the load's to report.
        for entry in entries(&folder).flatten() {
            let path = entry.path();
            if entry.file_type().is_dir() {
                self.steps.insert(entry.into_path());
            } else if entry.path_is_symlink() && (Format::of(path).is_some() || !path.is_file()) {
                links.push(entry.into_path());
            }
        }
        links
    }

    /// Like `canonicalize`, but it notes each step, and the last name need not exist.
    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let mut real = if path.is_absolute() {
            PathBuf::new()
        } else {
            Path::new(".").canonicalize().ok()?
        };
        let (mut rest, mut links) = (path.to_owned(), 0);
        loop {
            let mut parts = rest.components();
            let (part, mut after) = (parts.next(), parts.as_path().to_owned());
            match part {
                None => return Some(real),
                Some(Component::CurDir) => {}
                Some(Component::ParentDir) => _ = real.pop(),
                Some(Component::Prefix(_) | Component::RootDir) => real.extend(part),
                Some(Component::Normal(name)) => {
                    let step = real.canonicalize().ok()?.join(name);
                    if let Ok(target) = step.read_link() {
                        self.steps.insert(step);
                        (after, links) = (target.join(after), links + 1);
                    } else if step.is_dir() {
                        // A system that ignores case may spell it otherwise.
                        real = step.canonicalize().ok()?;
                        self.steps.insert(real.clone());
                    } else if after.as_os_str().is_empty() {
                        return Some(step.canonicalize().unwrap_or(step));
                    } else {
                        self.steps.insert(step);
                        return None;
                    }
                }
            }
            if links > LINKS {
                return None;
            }
            rest = after;
        }
    }
}
