//! Finding and parsing the files of a load.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::document::{self, Contents, Format};
use crate::report::Sink;
use crate::{limits, source};

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Path(PathBuf),
    Embedded {
        name: String,
        bytes: Cow<'static, [u8]>,
    },
}

impl Input {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Embedded { name, .. } => name.clone(),
        }
    }
}

/// Each file once, in the order given; a folder's files come in the order of their names.
pub(crate) fn parse_all(inputs: &[Input], sink: &Sink) -> Vec<Contents> {
    let mut walk = Walk {
        sink,
        seen: HashSet::new(),
        parsed: Vec::new(),
    };
    for input in inputs {
        match input {
            Input::Path(path) => walk.visit(path, 0),
            Input::Embedded { name, bytes } => walk.parsed.push(document::parse(name, bytes, sink)),
        }
    }
    walk.parsed
}

/// Hidden files, and the lock files and backups of editors and office programs.
pub(crate) fn is_ignored(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(['.', '~', '#']))
}

struct Walk<'a> {
    sink: &'a Sink,
    /// Real paths, so that a link to a parent folder ends.
    seen: HashSet<PathBuf>,
    parsed: Vec<Contents>,
}

impl Walk<'_> {
    fn visit(&mut self, path: &Path, depth: usize) {
        if path
            .canonicalize()
            .is_ok_and(|real| !self.seen.insert(real))
        {
            return;
        }
        let name = path.display().to_string();
        if !path.is_dir() {
            let parsed = source::read(path, self.sink)
                .map(|bytes| document::parse(&name, &bytes, self.sink));
            self.parsed.extend(parsed);
        } else if depth > limits::NESTING {
            self.sink.file_error(
                &name,
                format!("folders nest over the limit of {} levels", limits::NESTING),
            );
        } else {
            match data_in(path) {
                Ok(children) if children.is_empty() && depth == 0 => {
                    self.sink
                        .file_warning(&name, "the folder has no data files");
                }
                Ok(children) => children
                    .iter()
                    .for_each(|child| self.visit(child, depth + 1)),
                Err(error) => {
                    _ = self
                        .sink
                        .file_error(&name, format!("cannot read it: {error}"))
                }
            }
        }
    }
}

fn data_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    // A pipe would block the read. A broken link stays, to be reported.
    let is_data = |path: &Path| Format::of(path).is_some() && (path.is_file() || !path.exists());
    paths.retain(|path| !is_ignored(path) && (path.is_dir() || is_data(path)));
    paths.sort();
    Ok(paths)
}
