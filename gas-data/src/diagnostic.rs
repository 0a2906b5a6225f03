//! One message about a file.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::name::is_hidden;
use crate::source::Span;

/// How many bytes of a long line are kept on each side of the start of a mistake.
const CONTEXT: usize = 240;

/// Whether a [`Diagnostic`] stops the load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The data is not used.
    Error,
    /// The data is used, but may not be what its author meant.
    Warning,
}

/// A mistake in a file. `Display` shows it with its line, as a compiler would.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    pub(crate) help: Option<String>,
    file: String,
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Excerpt {
    line: usize,
    text: String,
    marked: Range<usize>,
}

impl Diagnostic {
    pub(crate) fn about_file(severity: Severity, file: &str, message: String) -> Self {
        Self {
            severity,
            message,
            help: None,
            file: file.to_owned(),
            excerpt: None,
        }
    }

    pub(crate) fn at(severity: Severity, span: &Span, message: String) -> Self {
        let (source, range, line) = (&span.source, span.range(), span.line());
        let starts = source.line_starts();
        let line_end = starts
            .get(line)
            .map_or(source.text.len(), |&next| next as usize - 1);
        let from = source
            .text
            .ceil_char_boundary(range.start.saturating_sub(CONTEXT));
        let from = from.max(starts[line - 1] as usize);
        let to = source
            .text
            .floor_char_boundary(range.start + CONTEXT)
            .min(line_end);
        let mark_end = range.end.min(to);

        let mut text = printable(&source.text[from..range.start]);
        let mark_start = text.len();
        text += &printable(&source.text[range.start..mark_end]);
        let marked = mark_start..text.len();
        text += &printable(&source.text[mark_end..to]);
        let excerpt = Some(Excerpt { line, text, marked });
        Self {
            excerpt,
            ..Self::about_file(severity, &source.name, message)
        }
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, such as "did you mean `period`?".
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The file's path, or the name given to embedded text. Empty if the mistake is in Rust code.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1, unless the message is about the whole file.
    pub fn line(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|excerpt| excerpt.line)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        let file = printable(&self.file);
        if let Some(Excerpt { line, text, marked }) = &self.excerpt {
            let mark = AnnotationKind::Primary.span(marked.clone());
            group = group.element(
                Snippet::source(text)
                    .path(file)
                    .line_start(*line)
                    .annotation(mark),
            );
        } else if !file.is_empty() {
            group = group.element(Origin::path(file));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// One line that a terminal, an editor or an XML parser will only display.
pub(crate) fn printable(text: &str) -> String {
    let show = |c: char| match c {
        _ if c.is_whitespace() => ' ',
        _ if is_hidden(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(show).collect()
}

impl std::error::Error for Diagnostic {}
