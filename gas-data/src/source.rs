//! A file's text, and places in it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::limits;
use crate::report::Sink;

/// Decoded text whose lines all end in `\n`.
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// Decodes UTF-8 or UTF-16. Bytes that are neither become U+FFFD, which no name may hold,
    /// so a legacy encoding is harmless in a comment and an error anywhere that matters.
    pub(crate) fn decode(name: &str, bytes: &[u8], sink: &Sink) -> Option<Arc<Self>> {
        let refusal = match bytes {
            _ if bytes.len() > limits::FILE_BYTES => Some(too_large()),
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
                Some("the file is UTF-32; save it as UTF-8".to_owned())
            }
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
                Some("the file is a workbook or an archive; give it the extension `.xlsx` or `.ods` if it is one of those, or else save the sheet as CSV".to_owned())
            }
            _ => None,
        };
        if let Some(message) = refusal {
            sink.file_error(name, message);
            return None;
        }
        // UTF-16 with no mark: every format starts with ASCII, whose high bytes are zero.
        let unmarked = match bytes {
            [1..=255, 0, _, 0, ..] => encoding_rs::UTF_16LE,
            [0, 1..=255, 0, _, ..] => encoding_rs::UTF_16BE,
            _ => encoding_rs::UTF_8,
        };
        let (text, _, lossy) = unmarked.decode(bytes);
        let source = Arc::new(Self {
            name: name.to_owned(),
            text: normalise(text.into_owned()),
            line_starts: OnceLock::new(),
        });
        if lossy && let Some(at) = source.text.find('\u{FFFD}') {
            sink.warning(&source.span(at..at + 3), "this is not UTF-8 or UTF-16 text")
                .help("save the file as UTF-8");
        }
        let body = source.text.trim_start();
        if body.starts_with("```") {
            sink.error(
                &source.span_of(&body[..3]),
                "the file starts with a Markdown code fence",
            )
            .help("remove this line and the closing fence");
            return None;
        }
        Some(source)
    }

    pub(crate) fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self
            .text
            .ceil_char_boundary(range.end.min(self.text.len()))
            .max(start);
        // Decoding at most triples a file, so offsets fit.
        Span {
            source: Arc::clone(self),
            start: start as u32,
            end: end as u32,
        }
    }

    /// The place of `part`, which must be a slice of this source's text.
    pub(crate) fn span_of(self: &Arc<Self>, part: &str) -> Span {
        let start = part
            .as_ptr()
            .addr()
            .saturating_sub(self.text.as_ptr().addr());
        self.span(start..start + part.len())
    }

    pub(crate) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}

/// Reads a file, refusing one over the limit without reading it.
pub(crate) fn read(path: &Path, sink: &Sink) -> Option<Vec<u8>> {
    let attempt = || -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limits::FILE_BYTES as u64 {
            return Err(io::Error::other(too_large()));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        // A pipe has no size, and a file can grow.
        file.take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    attempt()
        .map_err(|error| {
            sink.file_error(
                &path.display().to_string(),
                format!("cannot read it: {error}"),
            )
        })
        .ok()
}

fn too_large() -> String {
    format!(
        "the file is over the limit of {} MiB",
        limits::FILE_BYTES >> 20
    )
}

fn normalise(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\u{1A}').len());
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Files joined end to end have a byte-order mark in the middle too.
    if text.contains('\u{FEFF}') {
        text = text
            .trim_start_matches('\u{FEFF}')
            .replace("\n\u{FEFF}", "\n");
    }
    text
}

/// A range of a source, on character boundaries.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) source: Arc<Source>,
    start: u32,
    end: u32,
}

impl Span {
    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.range()]
    }

    /// Counted from 1.
    pub(crate) fn line(&self) -> usize {
        self.source
            .line_starts()
            .partition_point(|&start| start <= self.start)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
