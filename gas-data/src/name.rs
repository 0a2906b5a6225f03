//! Names as a file spells them, and the rules that they follow.

use crate::limits;
use crate::report::{Sink, quote};
use crate::source::Span;

/// A piece of text and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl Name {
    pub(crate) fn new(text: impl Into<String>, span: Span) -> Self {
        Self {
            text: text.into(),
            span,
        }
    }

    /// Whether this can name something. `kind` is that thing, for the message.
    pub(crate) fn is_valid(&self, kind: &str, sink: &Sink) -> bool {
        self.accept(kind, name_fault(&self.text), sink)
    }

    pub(crate) fn is_valid_tag(&self, sink: &Sink) -> bool {
        self.accept(
            "tag",
            name_fault(&self.text).or_else(|| tag_fault(&self.text)),
            sink,
        )
    }

    fn accept(&self, kind: &str, fault: Option<String>, sink: &Sink) -> bool {
        if let Some(fault) = &fault {
            sink.error(
                &self.span,
                format!("the {kind} name {} {fault}", quote(&self.text)),
            );
        }
        fault.is_none()
    }
}

fn name_fault(name: &str) -> Option<String> {
    if name.is_empty() {
        return Some("is empty".into());
    }
    if name.len() > limits::NAME_BYTES {
        return Some(format!("is over the limit of {} bytes", limits::NAME_BYTES));
    }
    if name.contains('\u{FFFD}') {
        return Some("is in an unknown encoding; save the file as UTF-8".into());
    }
    if let Some(hidden) = name.chars().find(|&c| is_hidden(c)) {
        return Some(format!(
            "holds the invisible character U+{:04X}",
            hidden as u32
        ));
    }
    (name.trim() != name).then(|| "starts or ends with a space".into())
}

fn tag_fault(name: &str) -> Option<String> {
    if name.split('.').count() > limits::TAG_DEPTH {
        return Some(format!(
            "is over the limit of {} segments",
            limits::TAG_DEPTH
        ));
    }
    if name.contains(['"', ',']) {
        return Some("holds a quote or a comma".into());
    }
    name.split('.').find_map(|segment| match segment {
        "" => Some("has an empty segment".into()),
        _ if segment.trim() != segment => Some("has a space next to a dot".into()),
        _ => None,
    })
}

/// Characters that make two names look alike, or that a terminal or an editor would act on.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{A0}' | '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202F}'
        )
        || matches!(
            c,
            '\u{2060}'..='\u{2069}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}'
        )
}

/// The form in which tags are compared.
pub(crate) fn fold(tag: &str) -> String {
    tag.to_ascii_lowercase()
}

/// `A`, `A.B` and `A.B.C` for `A.B.C`.
pub(crate) fn lineage(tag: &str) -> impl DoubleEndedIterator<Item = &str> {
    tag.match_indices('.')
        .map(|(dot, _)| &tag[..dot])
        .chain([tag])
}
