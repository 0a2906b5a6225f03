//! The entry point: which files to read, and what to make of them.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::input::{self, Input};
use crate::report::{Report, Sink};
use crate::tables::Tables;

/// A list of data files. Nothing is read until it is asked for a result, and each time it is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    pub(crate) inputs: Vec<Input>,
}

impl Loader {
    /// A loader with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or every `.toml`, `.ini`, `.csv`, `.tsv` and `.json` file below a folder.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::Path(path.into()));
        self
    }

    /// Adds a file's text, as from `include_str!`. The extension of `name` gives its format, and
    /// messages call it by that name.
    pub fn text(self, name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        match text.into() {
            Cow::Borrowed(text) => self.bytes(name, text.as_bytes()),
            Cow::Owned(text) => self.bytes(name, text.into_bytes()),
        }
    }

    /// Like [`text`](Self::text), for a file that may be UTF-16.
    pub fn bytes(mut self, name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        self.inputs.push(Input::Embedded {
            name: name.into(),
            bytes: bytes.into(),
        });
        self
    }

    /// Reads the tags, redirects and curves, without building a schema. The report holds warnings.
    ///
    /// # Errors
    /// Every mistake in those parts, and in the files' syntax.
    pub fn tables(&self) -> Result<(Tables, Report), Report> {
        let sink = Sink::default();
        let tables = self.read(&sink);
        sink.finish(Some(tables))
    }

    pub(crate) fn read(&self, sink: &Sink) -> Tables {
        Tables::merge(input::parse_all(&self.inputs, sink), sink)
    }
}
