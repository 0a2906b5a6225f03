//! Tag lists in ini files. General ini parsers lose repeated keys, backslashes or line numbers.

use std::collections::HashMap;
use std::sync::Arc;

use crate::document::{Contents, Redirect, TagEntry};
use crate::name::{Name, fold};
use crate::report::{Sink, quote};
use crate::source::{Source, Span};

#[derive(Clone, Copy)]
enum Key {
    Tag,
    Redirect,
    Replicated,
    Table,
}

pub(crate) const NO_TAGS: &str = "the file has no `GameplayTagList` and no `GameplayTagRedirects`";

const KEYS: [(&str, Key); 5] = [
    ("GameplayTagList", Key::Tag),
    ("RestrictedGameplayTagList", Key::Tag),
    ("GameplayTagRedirects", Key::Redirect),
    ("CommonlyReplicatedTags", Key::Replicated),
    ("GameplayTagTableList", Key::Table),
];

pub(crate) fn read(source: &Arc<Source>, sink: &Sink) -> Contents {
    let mut reader = Reader {
        source,
        sink,
        lists: Default::default(),
    };
    // Other sections belong to the rest of the engine, and their syntax is not ours to judge.
    let mut about_tags = true;
    for line in source.text.lines().map(str::trim) {
        if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//") {
            continue;
        }
        if line.starts_with('[') && !line.contains('=') {
            about_tags = fold(line).contains("gameplaytag");
        } else if let Some((key, value)) =
            line.split_once('=').filter(|(key, _)| !key.contains('('))
        {
            reader.assignment(key.trim_end(), value.trim_start(), about_tags);
        } else if line.starts_with('!') {
            reader.assignment(line, line, about_tags);
        } else if about_tags {
            sink.error(
                &source.span_of(line),
                "expected `Key=Value`, a `[section]` or a `;` comment",
            );
        }
    }

    let mut contents = Contents::default();
    for entry in reader.lists.into_iter().flat_map(List::into_entries) {
        match entry {
            Entry::Tag(tag) => contents.tags.push(tag),
            Entry::Redirect(Redirect { old, new }) if new.text.is_empty() => {
                _ = sink.warning(
                    &new.span,
                    format!(
                        "{} is redirected to nothing, so this entry is skipped",
                        quote(&old.text)
                    ),
                );
            }
            Entry::Redirect(redirect) => contents.redirects.push(redirect),
            Entry::Replicated(tag) => contents.common_tags.push(tag),
            Entry::Table(asset) => {
                _ = sink
                    .warning(
                        &asset.span,
                        "this tag table is a binary asset, so its tags are missing",
                    )
                    .help("export the table from the editor as CSV, and load that file too")
            }
        }
    }
    if contents.tags.is_empty() && contents.redirects.is_empty() {
        sink.file_warning(&source.name, NO_TAGS);
    }
    contents
}

enum Entry {
    Tag(TagEntry),
    Redirect(Redirect),
    Replicated(Name),
    Table(Name),
}

impl Entry {
    /// What `-` compares: every field, letter for letter.
    fn identity(&self) -> String {
        match self {
            Self::Tag(TagEntry { name, comment }) => format!("{}\n{comment}", name.text),
            Self::Replicated(name) | Self::Table(name) => name.text.clone(),
            Self::Redirect(Redirect { old, new }) => format!("{}\n{}", old.text, new.text),
        }
    }
}

/// The values of one key. `-Key=Value` takes out the equal ones before it.
#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    removed_before: HashMap<String, usize>,
}

impl List {
    fn into_entries(self) -> impl Iterator<Item = Entry> {
        let Self {
            entries,
            removed_before,
        } = self;
        entries
            .into_iter()
            .enumerate()
            .filter_map(move |(index, entry)| {
                let kept = removed_before.is_empty()
                    || removed_before
                        .get(&entry.identity())
                        .is_none_or(|&end| index >= end);
                kept.then_some(entry)
            })
    }
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    sink: &'a Sink,
    lists: [List; KEYS.len()],
}

impl Reader<'_> {
    fn assignment(&mut self, key: &str, value: &str, about_tags: bool) {
        let bare = key.trim_start_matches(['+', '-', '.', '!']).trim_start();
        // Arrays can also be written by index: `Key[0]=Value`.
        let bare = bare.split('[').next().unwrap_or(bare);
        let Some(index) = KEYS
            .iter()
            .position(|(name, _)| name.eq_ignore_ascii_case(bare))
        else {
            let fields = fold(value).replace(' ', "");
            let has_tag = ["(tag=", ",tag=", "(oldtagname=", ",oldtagname="]
                .iter()
                .any(|field| fields.contains(field));
            if about_tags && has_tag {
                self.sink
                    .warning(
                        &self.source.span_of(key),
                        format!("the unknown key {} is skipped, with its tag", quote(bare)),
                    )
                    .suggest(bare, KEYS.map(|(name, _)| name));
            }
            return;
        };
        if key.starts_with('!') {
            self.lists[index] = List::default();
        } else if let Some(entry) = self.entry(KEYS[index].1, value) {
            let list = &mut self.lists[index];
            if key.starts_with('-') {
                list.removed_before
                    .insert(entry.identity(), list.entries.len());
            } else {
                list.entries.push(entry);
            }
        }
    }

    fn entry(&self, key: Key, value: &str) -> Option<Entry> {
        let mut line = Line {
            source: self.source,
            sink: self.sink,
            rest: value,
        };
        let whole = self.source.span_of(value);
        let entry = match key {
            Key::Table => return Some(Entry::Table(Name::new(value, whole))),
            Key::Replicated => Entry::Replicated(line.value(&[';'])?),
            Key::Tag => {
                let fields = line.fields()?;
                let comment = fields
                    .iter()
                    .find(|(key, _)| key.text.eq_ignore_ascii_case("DevComment"));
                let comment = comment
                    .map(|(_, value)| value.text.clone())
                    .unwrap_or_default();
                Entry::Tag(TagEntry {
                    name: self.field(&fields, "Tag", &whole)?,
                    comment,
                })
            }
            Key::Redirect => {
                let fields = line.fields()?;
                let [old, new] =
                    ["OldTagName", "NewTagName"].map(|key| self.field(&fields, key, &whole));
                Entry::Redirect(Redirect {
                    old: old?,
                    new: new?,
                })
            }
        };
        line.end().map(|()| entry)
    }

    fn field(&self, fields: &[(Name, Name)], wanted: &str, whole: &Span) -> Option<Name> {
        let mut matches = fields
            .iter()
            .filter(|(key, _)| key.text.eq_ignore_ascii_case(wanted));
        let Some((first, value)) = matches.next() else {
            let near = gas_core::__private::nearest(
                wanted,
                fields.iter().map(|(key, _)| key.text.as_str()),
            );
            let added = self
                .sink
                .error(whole, format!("the field `{wanted}` is missing"));
            if let Some(near) = near {
                added.help(format!(
                    "did you mean `{wanted}` in place of {}?",
                    quote(near)
                ));
            }
            return None;
        };
        if let Some((second, _)) = matches.next() {
            self.sink.duplicate("field", second, &first.span);
        }
        if value.span.text().starts_with(['(', '\'', '“', '”', '„']) {
            self.sink
                .error(&value.span, "expected a tag in straight double quotes");
            return None;
        }
        Some(Name::new(value.text.trim(), value.span.clone()))
    }
}

/// What is left of a line.
struct Line<'a> {
    source: &'a Arc<Source>,
    sink: &'a Sink,
    rest: &'a str,
}

impl<'a> Line<'a> {
    /// `(Key=Value,Key="Value",Key=(nested))`
    fn fields(&mut self) -> Option<Vec<(Name, Name)>> {
        self.expect('(')?;
        let mut fields = Vec::new();
        while !self.eat(')') {
            if self.rest.is_empty() {
                return self.fail("expected `)`");
            }
            let key = self.bare(&['=', ',', ')']);
            self.expect('=')?;
            fields.push((key, self.value(&[',', ')'])?));
            if !self.eat(',') && !self.rest.starts_with(')') {
                return self.fail("expected `,` or `)`");
            }
        }
        Some(fields)
    }

    fn value(&mut self, ends: &[char]) -> Option<Name> {
        self.rest = self.rest.trim_start();
        let start = self.rest;
        let text = match start.chars().next() {
            Some('"') => self.quoted()?,
            Some('(') => self.skip_nested().map(|()| String::new())?,
            _ => return Some(self.bare(ends)),
        };
        Some(Name::new(
            text,
            self.source.span_of(&start[..start.len() - self.rest.len()]),
        ))
    }

    fn bare(&mut self, ends: &[char]) -> Name {
        let text = self
            .take(self.rest.find(ends).unwrap_or(self.rest.len()))
            .trim();
        Name::new(text, self.source.span_of(text))
    }

    fn quoted(&mut self) -> Option<String> {
        let mut text = String::new();
        let mut chars = self.rest[1..].chars();
        while let Some(c) = chars.next() {
            match c {
                '"' => {
                    self.rest = chars.as_str();
                    return Some(text);
                }
                '\\' => unescape(&mut chars, &mut text),
                _ => text.push(c),
            }
        }
        self.fail("this quote is not closed on its line")
    }

    fn skip_nested(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        while let Some(next) = self.rest.find(['(', ')', '"']) {
            self.take(next);
            if self.rest.starts_with('"') {
                self.quoted()?;
            } else if self.take(1) == "(" {
                depth += 1;
            } else {
                depth -= 1;
                if depth == 0 {
                    return Some(());
                }
            }
        }
        self.fail("expected `)`")
    }

    fn end(&mut self) -> Option<()> {
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() || self.rest.starts_with([';', '#']) || self.rest.starts_with("//")
        {
            return Some(());
        }
        self.fail("expected the end of the line")
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest
            .strip_prefix(wanted)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, wanted: char) -> Option<()> {
        if self.eat(wanted) {
            Some(())
        } else {
            self.fail(&format!("expected `{wanted}`"))
        }
    }

    fn fail<T>(&self, message: &str) -> Option<T> {
        self.sink
            .error(&self.source.span_of(self.rest), message)
            .help(r#"a value looks like (Tag="A.B",DevComment="a \"quoted\" word")"#);
        None
    }
}

/// Reads what follows a backslash. An unknown escape is kept as it is, as in a Windows path.
fn unescape(chars: &mut std::str::Chars<'_>, text: &mut String) {
    let rest = chars.as_str();
    let coded = || {
        let digits = rest
            .get(1..5)
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    };
    let (meant, length) = match rest.chars().next() {
        Some(c @ ('\\' | '"' | '\'')) => (c, 1),
        Some('n') => ('\n', 1),
        Some('r') => ('\r', 1),
        Some('t') => ('\t', 1),
        Some('u') => coded().map_or(('\\', 0), |c| (c, 5)),
        _ => ('\\', 0),
    };
    text.push(meant);
    *chars = rest[length..].chars();
}
