//! Typed reading of a [`Node`]. A method that returns `None` has reported why.

use std::cell::{Cell, RefCell};

use crate::name::Name;
use crate::report::{Added, Sink, quote};
use crate::source::Span;
use crate::tree::{Node, Value};

/// A value to be read.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) node: &'a Node,
    pub(crate) sink: &'a Sink,
}

impl<'a> Item<'a> {
    pub(crate) fn span(self) -> &'a Span {
        &self.node.span
    }

    pub(crate) fn value(self) -> &'a Value {
        &self.node.value
    }

    pub(crate) fn is_table(self) -> bool {
        matches!(self.value(), Value::Table(_))
    }

    pub(crate) fn error(self, message: impl Into<String>) -> Added<'a> {
        self.sink.error(self.span(), message)
    }

    /// Reports a wrong type. `example` is a right value, offered when nothing closer is known.
    pub(crate) fn expected<T>(self, what: &str, example: &str) -> Option<T> {
        let found = match self.value() {
            Value::Invalid => return None,
            Value::Text(text) => format!("the text {}", quote(text)),
            Value::Integer(_) | Value::Float(_) => {
                format!("the number {}", quote(self.span().text()))
            }
            Value::Bool(flag) => format!("`{flag}`"),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
        };
        self.error(format!("expected {what}, found {found}"))
            .help(format!("did you mean {example}?"));
        None
    }

    /// What to offer for a number or a flag that was put in quotes.
    fn unquoted<T: std::str::FromStr>(self, otherwise: &str) -> String {
        match self.value() {
            Value::Text(text) if text.trim().parse::<T>().is_ok() => {
                format!("{}, without quotes", quote(text.trim()))
            }
            _ => otherwise.into(),
        }
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        match self.value() {
            Value::Text(text) => Some(text),
            Value::List(_) | Value::Table(_) => self.expected("text", "one name in quotes"),
            _ => self.expected("text", &quote(&format!("\"{}\"", self.span().text()))),
        }
    }

    pub(crate) fn name(self) -> Option<Name> {
        Some(Name::new(self.text()?, self.span().clone()))
    }

    pub(crate) fn number(self) -> Option<f32> {
        let number = match *self.value() {
            Value::Integer(n) => n as f32,
            // From the digits, as rustc reads a literal: going through f64 would round twice.
            Value::Float(n) => self
                .span()
                .text()
                .replace('_', "")
                .parse()
                .unwrap_or(n as f32),
            _ => return self.expected("a number", &self.unquoted::<f32>("a number such as `2.5`")),
        };
        if !number.is_finite() {
            self.error("the number is too large for 32 bits");
            return None;
        }
        Some(number)
    }

    /// A whole number from `min` to `max`.
    pub(crate) fn whole<T: TryFrom<i64> + Into<i64>>(self, min: T, max: T) -> Option<T> {
        let (min, max) = (min.into(), max.into());
        let whole = match *self.value() {
            Value::Integer(n) => Some(n),
            Value::Float(n) if n.fract() == 0.0 => Some(n as i64),
            _ => None,
        };
        whole
            .filter(|n| (min..=max).contains(n))
            .and_then(|n| T::try_from(n).ok())
            .or_else(|| {
                let example = self.unquoted::<i64>(&format!("a number such as `{}`", min.max(1)));
                self.expected(&format!("a whole number from {min} to {max}"), &example)
            })
    }

    pub(crate) fn flag(self) -> Option<bool> {
        match *self.value() {
            Value::Bool(flag) => Some(flag),
            _ => self.expected("`true` or `false`", &self.unquoted::<bool>("`true`")),
        }
    }

    /// One of a few words.
    pub(crate) fn choice<T: Clone>(self, options: &[(&str, T)]) -> Option<T> {
        let words: Vec<_> = options.iter().map(|(word, _)| *word).collect();
        let Value::Text(text) = self.value() else {
            return self.expected(
                "a word in quotes",
                &format!("one of \"{}\"", words.join("\", \"")),
            );
        };
        let found = options.iter().find(|(word, _)| word == text);
        if found.is_none() {
            self.error(format!("unknown option {}", quote(text)))
                .suggest_or_list(text, &words);
        }
        found.map(|(_, value)| value.clone())
    }

    /// The items of a list; none if it is something else.
    pub(crate) fn list(self) -> impl ExactSizeIterator<Item = Item<'a>> {
        let items = match self.value() {
            Value::List(items) => Some(items.as_slice()),
            Value::Table(_) => {
                self.expected("a list", "`[{ ... }]`, or a header in double brackets")
            }
            _ => self.expected("a list", &quote(&format!("[{}]", self.span().text()))),
        };
        items
            .unwrap_or_default()
            .iter()
            .map(move |node| Item { node, ..self })
    }

    fn pairs(self) -> Option<&'a [(Name, Node)]> {
        match self.value() {
            Value::Table(entries) => Some(entries),
            _ => self.expected("a table", "`{ key = value }`"),
        }
    }

    /// The entries of a table whose keys the author chooses; none if it is something else.
    pub(crate) fn entries(self) -> impl DoubleEndedIterator<Item = (&'a Name, Item<'a>)> {
        self.pairs()
            .unwrap_or_default()
            .iter()
            .map(move |(key, node)| (key, Item { node, ..self }))
    }

    /// Like [`entries`](Self::entries), for keys that are dotted names. TOML reads `A.B = 1`
    /// without quotes as nested tables, and this joins them up again. `is_value` is given the name
    /// so far and a table under it, and says whether that table is the value.
    pub(crate) fn dotted_entries(
        self,
        is_value: fn(&str, &[(Name, Node)]) -> bool,
    ) -> Vec<(Name, Item<'a>)> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = self
            .entries()
            .rev()
            .map(|(key, item)| (key.clone(), item))
            .collect();
        while let Some((name, item)) = pending.pop() {
            match item.value() {
                Value::Table(inner) if !inner.is_empty() && !is_value(&name.text, inner) => {
                    if name.is_valid("key", self.sink) {
                        let joined = |key: &Name| {
                            Name::new(format!("{}.{}", name.text, key.text), key.span.clone())
                        };
                        pending.extend(item.entries().rev().map(|(key, item)| (joined(key), item)));
                    }
                }
                _ => found.push((name, item)),
            }
        }
        found
    }

    /// Reads a table with fixed keys, then reports those that `read` never asked for. So `read`
    /// must ask for every key before it gives up on one.
    pub(crate) fn table<T>(self, read: impl FnOnce(&Table<'a>) -> Option<T>) -> Option<T> {
        let table = Table {
            item: self,
            entries: self.pairs()?,
            asked: RefCell::default(),
            missing: RefCell::default(),
            is_skipped: Cell::new(false),
        };
        let value = read(&table);
        let (asked, mut missing) = (table.asked.into_inner(), table.missing.into_inner());
        for (key, _) in table
            .entries
            .iter()
            .filter(|(key, _)| !table.is_skipped.get() && !asked.contains(&key.text.as_str()))
        {
            self.sink
                .error(&key.span, format!("unknown key {}", quote(&key.text)))
                .suggest_or_list(&key.text, &asked);
            // A misspelt key is one mistake, not also a missing key.
            let meant = gas_core::__private::nearest(&key.text, missing.iter().flatten().copied());
            missing.retain(|keys| meant.is_none_or(|meant| !keys.contains(&meant)));
        }
        for keys in missing {
            self.error(format!("the key `{}` is missing", keys.join("` or `")));
        }
        value
    }
}

/// A table with fixed keys.
pub(crate) struct Table<'a> {
    pub(crate) item: Item<'a>,
    entries: &'a [(Name, Node)],
    asked: RefCell<Vec<&'static str>>,
    /// Of each of these groups of keys, one is needed and none is there.
    missing: RefCell<Vec<Vec<&'static str>>>,
    is_skipped: Cell<bool>,
}

impl<'a> Table<'a> {
    pub(crate) fn get(&self, key: &'static str) -> Option<Item<'a>> {
        let mut asked = self.asked.borrow_mut();
        if !asked.contains(&key) {
            asked.push(key);
        }
        let (_, node) = self.entries.iter().find(|(name, _)| name.text == key)?;
        Some(Item { node, ..self.item })
    }

    pub(crate) fn require(&self, key: &'static str) -> Option<Item<'a>> {
        let item = self.get(key);
        if item.is_none() {
            self.lacks::<()>(&[key]);
        }
        item
    }

    /// Lets the keys that were not asked for pass, since it is not known what kind of table this is.
    pub(crate) fn skip_rest(&self) {
        self.is_skipped.set(true);
    }

    /// Reports that one of these keys is needed.
    pub(crate) fn lacks<T>(&self, keys: &[&'static str]) -> Option<T> {
        let mut missing = self.missing.borrow_mut();
        if !missing.iter().any(|known| known == keys) {
            missing.push(keys.to_vec());
        }
        None
    }

    /// The one of these keys that is there. A second is reported.
    pub(crate) fn at_most_one(&self, keys: &[&'static str]) -> Option<(&'static str, Item<'a>)> {
        let mut found = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        let first = found.next()?;
        for (key, item) in found {
            item.error(format!("`{key}` cannot stand beside `{}`", first.0));
        }
        Some(first)
    }

    pub(crate) fn choice<T: Clone>(&self, key: &'static str, options: &[(&str, T)]) -> Option<T> {
        self.get(key)?.choice(options)
    }

    /// Whether the key is there and true.
    pub(crate) fn flag(&self, key: &'static str) -> bool {
        self.get(key).and_then(Item::flag).unwrap_or(false)
    }

    /// The items of the list under the key, if it is there.
    pub(crate) fn list(&self, key: &'static str) -> impl Iterator<Item = Item<'a>> + use<'a> {
        self.get(key).into_iter().flat_map(Item::list)
    }
}
