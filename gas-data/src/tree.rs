//! A TOML file as a tree in which every key and value knows its place.

use std::collections::HashMap;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::limits;
use crate::name::{Name, is_hidden};
use crate::report::{Sink, quote};
use crate::source::{Source, Span};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(String),
    Integer(i64),
    Float(f64),
    Bool(bool),
    List(Vec<Node>),
    Table(Vec<(Name, Node)>),
    /// Something already reported. Readers pass over it in silence.
    Invalid,
}

/// Parses as much as can be parsed, so that one typo does not hide the other mistakes.
pub(crate) fn parse(source: &Arc<Source>, sink: &Sink) -> Node {
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    let span = source.span(0..0);
    let converter = Converter { source, sink };
    let mut duplicates = Vec::new();
    for error in &errors {
        let at = error.span().map(|range| source.span(range));
        match (error.message(), at) {
            (message, at) if message.contains("recurs") => {
                converter.too_deep(at.as_ref().unwrap_or(&span));
                return Node {
                    span,
                    value: Value::Invalid,
                };
            }
            ("duplicate key", Some(at)) => duplicates.push(at),
            (message, Some(at)) => {
                let added = sink.syntax_error(&at, format!("invalid TOML: {message}"));
                let odd = |c: &char| !c.is_ascii() && (is_hidden(*c) || "“”‘’−".contains(*c));
                if let Some(odd) = at.text().chars().take(100).find(odd) {
                    added.help(format!("retype this: it holds U+{:04X}, which only looks like a space, a quote or a minus", odd as u32));
                }
            }
            (message, None) => {
                _ = sink.file_error(&source.name, format!("invalid TOML: {message}"))
            }
        }
    }
    let root = Node {
        span,
        value: converter.table(table.into_inner(), 0),
    };
    if !duplicates.is_empty() {
        report_duplicates(&root, duplicates, sink);
    }
    root
}

/// The parser says only where a key is repeated. Its first use is the last of that name before it.
fn report_duplicates(root: &Node, duplicates: Vec<Span>, sink: &Sink) {
    let mut uses: HashMap<&str, Vec<&Span>> = HashMap::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        match &node.value {
            Value::List(items) => pending.extend(items),
            Value::Table(entries) => entries.iter().for_each(|(key, value)| {
                uses.entry(&key.text).or_default().push(&key.span);
                pending.push(value);
            }),
            _ => {}
        }
    }
    uses.values_mut()
        .for_each(|spans| spans.sort_by_key(|span| span.range().start));
    let headers = headers(&root.span.source);
    for span in duplicates {
        let name = Name::new(span.text().trim_matches(['"', '\'']), span.clone());
        let spans = uses.get(name.text.as_str()).map_or(&[][..], Vec::as_slice);
        let line = span.source.line_starts()[span.line() - 1] as usize;
        let first = match header(&span.source.text[line..]) {
            Some(header) => headers
                .get(header)
                .filter(|first| first.line() < span.line()),
            None => spans
                [..spans.partition_point(|other| other.range().start < span.range().start)]
                .last()
                .copied(),
        };
        match first {
            Some(first) => sink.duplicate("key", &name, first),
            None => {
                _ = sink
                    .error(&span, format!("duplicate key {}", quote(&name.text)))
                    .help("did you mean to change the first one, or to use another name?")
            }
        }
    }
}

/// The first place of each `[header]`. The tree has only the last.
fn headers(source: &Arc<Source>) -> HashMap<&str, Span> {
    let mut first = HashMap::new();
    for header in source.text.lines().filter_map(header) {
        first
            .entry(header)
            .or_insert_with(|| source.span_of(header));
    }
    first
}

fn header(line: &str) -> Option<&str> {
    let start = &line[..line.floor_char_boundary(2 * limits::NAME_BYTES)];
    Some(start.trim_start().strip_prefix('[')?.split_once(']')?.0)
}

struct Converter<'a> {
    source: &'a Arc<Source>,
    sink: &'a Sink,
}

impl Converter<'_> {
    fn table(&self, table: DeTable<'_>, depth: usize) -> Value {
        let entries = table.into_iter().map(|(key, value)| {
            let span = self.source.span(key.span());
            (
                Name::new(key.into_inner(), span),
                self.node(value, depth + 1),
            )
        });
        Value::Table(entries.collect())
    }

    fn node(&self, value: Spanned<DeValue<'_>>, depth: usize) -> Node {
        let span = self.source.span(value.span());
        let invalid = |why: &str| {
            self.sink
                .error(&span, format!("{} {why}", quote(span.text())));
            Value::Invalid
        };
        let value = match value.into_inner() {
            _ if depth > limits::NESTING => {
                self.too_deep(&span);
                Value::Invalid
            }
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix())
                .map_or_else(|_| invalid("is too large"), Value::Integer),
            DeValue::Float(n) => match n.as_str().parse::<f64>() {
                Ok(n) if n.is_finite() => Value::Float(n),
                _ => invalid("is not a finite number"),
            },
            DeValue::Boolean(flag) => Value::Bool(flag),
            DeValue::Datetime(_) => invalid("is a date or a time of day, which no key takes"),
            DeValue::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| self.node(item, depth + 1))
                    .collect(),
            ),
            DeValue::Table(table) => self.table(table, depth),
        };
        Node { span, value }
    }

    fn too_deep(&self, span: &Span) {
        self.sink.syntax_error(
            span,
            format!("nesting is over the limit of {} levels", limits::NESTING),
        );
    }
}

impl Node {
    /// The value under a key, if this is a table. Unlike an `Item`, a node reports nothing.
    pub(crate) fn field(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else {
            return None;
        };
        entries
            .iter()
            .find(|entry| entry.0.text == key)
            .map(|entry| &entry.1)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        let Value::Text(text) = &self.value else {
            return None;
        };
        Some(text)
    }

    /// The items of the list under a key.
    pub(crate) fn items(&self, key: &str) -> std::slice::Iter<'_, Self> {
        match self.field(key) {
            Some(Self {
                value: Value::List(items),
                ..
            }) => items.iter(),
            _ => [].iter(),
        }
    }

    /// How many values it is made of.
    pub(crate) fn size(&self) -> usize {
        1 + match &self.value {
            Value::List(items) => items.iter().map(Self::size).sum(),
            Value::Table(entries) => entries
                .iter()
                .map(|(key, value)| key.text.len() / 32 + value.size())
                .sum(),
            Value::Text(text) => text.len() / 32,
            _ => 0,
        }
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Text(text) => text.as_str().into(),
            Value::Integer(n) => (*n).into(),
            Value::Float(n) => (*n).into(),
            Value::Bool(flag) => (*flag).into(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Table(entries) => entries
                .iter()
                .map(|(key, value)| (key.text.as_str(), value.to_json()))
                .collect(),
            Value::Invalid => serde_json::Value::Null,
        }
    }
}
