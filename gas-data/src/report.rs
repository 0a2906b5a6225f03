//! Collecting every mistake of a load.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt;

use crate::diagnostic::{Diagnostic, Severity};
use crate::limits;
use crate::name::Name;
use crate::source::Span;

/// The errors and warnings of one load, by file and line. `Display` prints them all.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Report {
    #[cfg(feature = "sim")]
    pub(crate) fn of(error: Diagnostic) -> Self {
        Self {
            diagnostics: vec![error],
            errors: 1,
            warnings: 0,
        }
    }

    /// The messages. Past [`limits::DIAGNOSTICS`] they are only counted.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// How many errors there were.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for diagnostic in &self.diagnostics {
            writeln!(f, "{diagnostic}\n")?;
        }
        write!(
            f,
            "{}, {}",
            count(self.errors, "error"),
            count(self.warnings, "warning")
        )?;
        match self.errors + self.warnings - self.diagnostics.len() {
            0 => Ok(()),
            hidden => write!(f, " ({hidden} not shown)"),
        }
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` print something readable.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}

/// A report being written. Readers share it, and go on after a mistake.
#[derive(Default)]
pub(crate) struct Sink {
    report: RefCell<Report>,
    /// Lines with a syntax error. What the parser made of them is not worth a second message.
    garbled: RefCell<HashSet<(String, usize)>>,
    names_compared: Cell<usize>,
    faults: Cell<usize>,
}

impl Sink {
    pub(crate) fn error(&self, span: &Span, message: impl Into<String>) -> Added<'_> {
        self.faults.update(|faults| faults + 1);
        let garbled = self.garbled.borrow();
        if !garbled.is_empty() && garbled.contains(&(span.source.name.clone(), span.line())) {
            return Added {
                sink: self,
                kept: false,
            };
        }
        self.add(Severity::Error, || {
            Diagnostic::at(Severity::Error, span, message.into())
        })
    }

    /// An error that silences later ones on its line.
    pub(crate) fn syntax_error(&self, span: &Span, message: impl Into<String>) -> Added<'_> {
        let added = self.error(span, message);
        if added.kept {
            self.garbled
                .borrow_mut()
                .insert((span.source.name.clone(), span.line()));
        }
        added
    }

    pub(crate) fn warning(&self, span: &Span, message: impl Into<String>) -> Added<'_> {
        self.add(Severity::Warning, || {
            Diagnostic::at(Severity::Warning, span, message.into())
        })
    }

    pub(crate) fn file_error(&self, file: &str, message: impl Into<String>) -> Added<'_> {
        self.faults.update(|faults| faults + 1);
        self.add(Severity::Error, || {
            Diagnostic::about_file(Severity::Error, file, message.into())
        })
    }

    pub(crate) fn file_warning(&self, file: &str, message: impl Into<String>) -> Added<'_> {
        self.add(Severity::Warning, || {
            Diagnostic::about_file(Severity::Warning, file, message.into())
        })
    }

    pub(crate) fn duplicate(&self, kind: &str, name: &Name, first: &Span) {
        self.error(&name.span, format!("duplicate {kind} {}", quote(&name.text))).help(format!(
            "it is first defined at {first}; did you mean to change that one, or to use another name?"
        ));
    }

    fn add(&self, severity: Severity, make: impl FnOnce() -> Diagnostic) -> Added<'_> {
        let report = &mut *self.report.borrow_mut();
        let count = match severity {
            Severity::Error => &mut report.errors,
            Severity::Warning => &mut report.warnings,
        };
        *count += 1;
        let kept = *count <= limits::DIAGNOSTICS;
        if kept {
            report.diagnostics.push(make());
        }
        Added { sink: self, kept }
    }

    /// How many errors were found, shown or not.
    pub(crate) fn faults(&self) -> usize {
        self.faults.get()
    }

    /// Takes over what another check of some of the same files found, except what is here already.
    pub(crate) fn absorb(&self, other: Self) {
        let other = other.report.into_inner();
        let known: HashSet<_> = self.report.borrow().diagnostics.iter().cloned().collect();
        for diagnostic in other
            .diagnostics
            .into_iter()
            .filter(|diagnostic| !known.contains(diagnostic))
        {
            self.add(diagnostic.severity(), || diagnostic);
        }
        let report = &mut *self.report.borrow_mut();
        report.errors += other.errors.saturating_sub(limits::DIAGNOSTICS);
        report.warnings += other.warnings.saturating_sub(limits::DIAGNOSTICS);
    }

    /// An empty sink that knows which lines are garbled.
    pub(crate) fn fork(&self) -> Self {
        Self {
            garbled: self.garbled.clone(),
            faults: self.faults.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn into_report(self) -> Report {
        let mut report = self.report.into_inner();
        // What is inherited is read once for each heir.
        let mut seen = HashSet::new();
        report.diagnostics.retain(|diagnostic| {
            let is_new = seen.insert(diagnostic.clone());
            *(if diagnostic.severity() == Severity::Error {
                &mut report.errors
            } else {
                &mut report.warnings
            }) -= usize::from(!is_new);
            is_new
        });
        report
            .diagnostics
            .sort_by(|a, b| (a.file(), a.line()).cmp(&(b.file(), b.line())));
        report
    }

    /// `value` and the warnings, unless there was an error.
    pub(crate) fn finish<T>(self, value: Option<T>) -> Result<(T, Report), Report> {
        let report = self.into_report();
        match value {
            Some(value) if report.errors == 0 => Ok((value, report)),
            _ => Err(report),
        }
    }
}

/// The diagnostic just added, to which help can be attached.
pub(crate) struct Added<'a> {
    sink: &'a Sink,
    kept: bool,
}

impl Added<'_> {
    /// Sets the help, unless there is some already.
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        if self.kept
            && let Some(last) = self.sink.report.borrow_mut().diagnostics.last_mut()
        {
            last.help.get_or_insert_with(|| help.into());
        }
        self
    }

    /// Offers the candidate nearest to `typed`, if one is near.
    pub(crate) fn suggest<'c>(
        self,
        typed: &str,
        candidates: impl IntoIterator<Item = &'c str>,
    ) -> Self {
        // A thousand typos among 180,000 tags must not take minutes, so the later ones go without.
        const BUDGET: usize = 4_000_000;
        let compared = &self.sink.names_compared;
        if !self.kept || compared.get() > BUDGET {
            return self;
        }
        let counted = candidates
            .into_iter()
            .inspect(|_| compared.set(compared.get() + 1));
        match gas_core::__private::nearest(typed, counted) {
            Some(nearest) => self.help(format!("did you mean {}?", quote(nearest))),
            None => self,
        }
    }

    /// Offers the nearest of a few fixed words, or else lists them.
    pub(crate) fn suggest_or_list(self, typed: &str, words: &[&str]) -> Self {
        let list: Vec<_> = words.iter().map(|word| quote(word)).collect();
        self.suggest(typed, words.iter().copied())
            .help(format!("did you mean one of {}?", list.join(", ")))
    }
}

/// Text from a file, in backticks and cut to a readable length.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
