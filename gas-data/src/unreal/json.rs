//! Curve, attribute and tag tables in JSON: an array with an object for each row.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::number::Notation;
use crate::document::{Contents, CurveEntry, TagEntry};
use crate::name::Name;
use crate::report::{Sink, quote};
use crate::source::{Source, Span};

pub(crate) fn read(source: &Arc<Source>, sink: &Sink) -> Contents {
    let mut contents = Contents::default();
    // An exported schema or a JSON Schema often lies beside the data that it is for.
    if serde_json::from_str(&source.text).is_ok_and(|Object(fields)| {
        fields
            .iter()
            .any(|(key, _)| ["\"gas_schema\"", "\"$schema\""].contains(&key.get()))
    }) {
        return contents;
    }
    let rows = serde_json::from_str::<Vec<&RawValue>>(&source.text).unwrap_or_else(|error| {
        let line_start = source
            .line_starts()
            .get(error.line().saturating_sub(1))
            .copied()
            .unwrap_or(0);
        let at = line_start as usize + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        let cause = if error.is_data() {
            "expected an array of rows"
        } else {
            cause
        };
        sink.error(
            &source.span(at..at + 1),
            format!("invalid JSON table: {cause}"),
        )
        .help(r#"a curve table looks like [{ "Name": "Damage", "1": 10, "2": 15 }]"#);
        Vec::new()
    });
    for row in rows {
        let span = source.span_of(row.get());
        let Ok(Object(fields)) = serde_json::from_str(row.get()) else {
            sink.error(&span, "expected an object with a `Name`");
            continue;
        };
        let cell = |raw: &RawValue| {
            let text = serde_json::from_str::<String>(raw.get());
            Name::new(
                text.as_deref().unwrap_or(raw.get()).trim(),
                source.span_of(raw.get()),
            )
        };
        let row = Row {
            fields: fields
                .into_iter()
                .map(|(key, value)| (cell(key), cell(value)))
                .collect(),
            span,
            sink,
        };
        if row
            .fields
            .iter()
            .any(|(key, _)| key.text.eq_ignore_ascii_case("Tag"))
        {
            let comment = row
                .named("DevComment")
                .next()
                .map(|(_, value)| value.text.clone())
                .unwrap_or_default();
            contents
                .tags
                .extend(row.text("Tag").map(|name| TagEntry { name, comment }));
        } else if let Some((_, base)) = row.named("BaseValue").next() {
            let number = Notation::of(std::iter::empty(), ',')
                .read(&base.text)
                .map_err(|why| _ = sink.error(&base.span, why));
            contents.curves.extend(
                row.text("Name")
                    .zip(number.ok())
                    .map(|(name, base)| CurveEntry::new(name, vec![(1.0, base)])),
            );
        } else {
            contents.curves.extend(row.curve());
        }
    }
    contents
}

struct Row<'a> {
    fields: Vec<(Name, Name)>,
    span: Span,
    sink: &'a Sink,
}

impl Row<'_> {
    fn named(&self, wanted: &str) -> impl Iterator<Item = &(Name, Name)> {
        self.fields
            .iter()
            .filter(move |(key, _)| key.text.eq_ignore_ascii_case(wanted))
    }

    fn text(&self, wanted: &str) -> Option<Name> {
        let mut found = self.named(wanted);
        let Some((first, value)) = found.next() else {
            self.sink
                .error(&self.span, format!("this row has no `{wanted}`"));
            return None;
        };
        found.for_each(|(again, _)| self.sink.duplicate("key", again, &first.span));
        if !value.span.text().starts_with('"') {
            self.sink.error(
                &value.span,
                format!("expected `{wanted}` to be text in quotes"),
            );
            return None;
        }
        Some(value.clone())
    }

    fn curve(&self) -> Option<CurveEntry> {
        let cells = || {
            self.fields
                .iter()
                .filter(|(key, _)| !key.text.eq_ignore_ascii_case("Name"))
        };
        // JSON's own numbers always have a decimal point, so each cell is judged alone.
        let notation = Notation::of(std::iter::empty(), ',');
        let keys = cells().filter_map(|(key, value)| {
            let level = notation.read(&key.text).map_err(|why| {
                self.sink
                    .error(&key.span, format!("expected a level: {why}"))
                    .suggest(&key.text, ["Name", "Tag"]);
            });
            let level = level.ok()?;
            let number = notation.read(&value.text).map_err(|why| {
                self.sink
                    .error(&value.span, format!("at level {level}: {why}"));
            });
            Some((level, key.span.clone(), number.ok()?))
        });
        let keys = CurveEntry::sort_levels(keys.collect(), self.sink);
        let name = self.text("Name")?;
        if cells().next().is_none() {
            self.sink.error(
                &name.span,
                format!("the curve {} has no levels", quote(&name.text)),
            );
        }
        Some(CurveEntry::new(name, keys))
    }
}

/// An object's fields as slices of the file, in order and with repeats, which a map would lose.
struct Object<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
