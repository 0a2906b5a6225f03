//! Finding and parsing the files of a load.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, FilterEntry, WalkDir};

use crate::document::{self, Company, Contents, Format};
use crate::report::Sink;
use crate::{limits, source};

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Path(PathBuf),
    Embedded {
        name: String,
        bytes: Cow<'static, [u8]>,
    },
    /// What follows is a mod of all before.
    Layer,
}

impl Input {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Embedded { name, .. } => name.clone(),
            Self::Layer => String::new(),
        }
    }
}

/// Each file once, in the order given; a folder's files come in the order of their names.
pub(crate) fn parse_all(inputs: &[Input], sink: &Sink) -> Vec<Contents> {
    let company = if inputs.len() == 1 {
        Company::Alone
    } else {
        Company::NamedWithOthers
    };
    let mut walk = Walk {
        sink,
        company,
        seen: HashSet::new(),
        later: Vec::new(),
        parsed: Vec::new(),
    };
    let layers: Vec<_> = inputs
        .split(|input| matches!(input, Input::Layer))
        .collect();
    for (layer, inputs) in layers.iter().enumerate() {
        let real_path = |input: &Input| {
            if let Input::Path(path) = input {
                path.canonicalize().ok()
            } else {
                None
            }
        };
        walk.later = layers[layer + 1..]
            .iter()
            .copied()
            .flatten()
            .filter_map(real_path)
            .collect();
        let first = walk.parsed.len();
        for input in *inputs {
            match input {
                Input::Path(path) => walk.visit(path, 0),
                Input::Embedded { name, bytes } => walk
                    .parsed
                    .push(document::parse(name, bytes, company, sink)),
                Input::Layer => {}
            }
        }
        walk.parsed[first..]
            .iter_mut()
            .for_each(|file| file.layer = layer);
    }
    walk.parsed
}

/// Hidden files, and the lock files and backups of editors and office programs.
pub(crate) fn is_ignored(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(['.', '~', '#']))
}

/// `root`, then all below it that is not ignored, in the order of names. Only `root` is followed if it is a link.
pub(crate) fn entries(root: &Path) -> FilterEntry<walkdir::IntoIter, fn(&DirEntry) -> bool> {
    WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.path()))
}

/// A pipe would block the read, so it is not data. A broken link is, so that it is reported.
fn is_data(path: &Path) -> bool {
    Format::of(path).is_some() && (path.is_file() || !path.exists())
}

struct Walk<'a> {
    sink: &'a Sink,
    /// Real paths, so that a link to a parent folder ends.
    seen: HashSet<PathBuf>,
    /// The real paths of later layers. A mod may lie inside the game's folder.
    later: Vec<PathBuf>,
    company: Company,
    parsed: Vec<Contents>,
}

impl Walk<'_> {
    /// Reads `root`, which is `depth` levels below a path of the loader.
    fn visit(&mut self, root: &Path, depth: usize) {
        let mut entries = entries(root);
        let mut is_empty_folder = false;
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    is_empty_folder = false;
                    self.unreadable(root, &error);
                    continue;
                }
            };
            let (path, is_root) = (entry.path(), entry.depth() == 0);
            let (depth, is_folder) = (depth + entry.depth(), path.is_dir());
            if !(is_root || is_folder || is_data(path)) {
                continue;
            }
            is_empty_folder = false;
            if entry.path_is_symlink() && !is_root {
                self.visit(path, depth);
            } else if !is_folder {
                self.read(
                    path,
                    if depth == 0 {
                        self.company
                    } else {
                        Company::InFolder
                    },
                );
            } else if self.enters(path, depth) {
                is_empty_folder = depth == 0;
            } else {
                entries.skip_current_dir();
            }
        }
        if is_empty_folder {
            self.sink
                .file_warning(&root.display().to_string(), "the folder has no data files");
        }
    }

    fn is_new(&mut self, path: &Path) -> bool {
        path.canonicalize().map_or(true, |real| {
            !self.later.contains(&real) && self.seen.insert(real)
        })
    }

    fn read(&mut self, file: &Path, company: Company) {
        if self.is_new(file)
            && let Some(bytes) = source::read(file, self.sink)
        {
            let name = file.display().to_string();
            self.parsed
                .push(document::parse(&name, &bytes, company, self.sink));
        }
    }

    fn enters(&mut self, folder: &Path, depth: usize) -> bool {
        let is_new = self.is_new(folder);
        if is_new && depth > limits::NESTING {
            self.sink.file_error(
                &folder.display().to_string(),
                format!("folders nest over the limit of {} levels", limits::NESTING),
            );
            return false;
        }
        is_new
    }

    fn unreadable(&self, root: &Path, error: &walkdir::Error) {
        let name = error.path().unwrap_or(root).display().to_string();
        // The walker's own message would repeat the path.
        let cause = error
            .io_error()
            .map_or_else(|| error.to_string(), ToString::to_string);
        self.sink
            .file_error(&name, format!("cannot read it: {cause}"));
    }
}
