//! Formulas in files: their names, and their mistakes underlined inside the string.

use std::ops::Range;

use gas_core::__private::nearest;
use gas_core::__private::script::{
    Context, Formula, Kind, Meaning, Mistake, Place, Read, Surroundings, Vocabulary,
};
use gas_core::{CurveId, Error};

use super::Names;
use crate::item::Item;
use crate::source::Span;
use crate::tree::Value;

const AT_LOAD: Place = Place {
    name: "a number that is worked out at load",
    context: Context::empty(),
};

/// An ability's values, as one of its formulas may use them.
pub(crate) trait Values {
    /// What a name stands for, or why it cannot be used in this place.
    fn meaning(&self, name: &str, place: Place) -> Option<Result<Meaning, String>>;

    fn names(&self) -> Vec<&str>;
}

/// Where a formula stands, and the values that it has.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) place: Place,
    pub(crate) values: Option<&'a dyn Values>,
}

impl From<Place> for Setting<'_> {
    fn from(place: Place) -> Self {
        Self {
            place,
            values: None,
        }
    }
}

struct Words<'a> {
    names: &'a Names,
    item: Item<'a>,
    text: &'a str,
    setting: Setting<'a>,
}

impl Words<'_> {
    /// Where a part of the formula is in the file. Escapes can shift it, and then it is looked for.
    fn span(&self, at: Range<usize>) -> Span {
        let (whole, part) = (self.item.span(), &self.text[at.clone()]);
        let inside = whole.text().get(1..).unwrap_or_default();
        let start = inside
            .find(self.text)
            .map(|start| start + at.start)
            .or_else(|| inside.find(part));
        start.map_or_else(
            || whole.clone(),
            |start| whole.source.span_of(&inside[start..start + part.len()]),
        )
    }
}

impl Vocabulary for Words<'_> {
    fn declared(&mut self, kind: &'static str, name: &str, at: Range<usize>) -> String {
        self.names
            .resolve(kind, name, &self.span(at), self.item.sink)
            .to_owned()
    }

    fn cell(&mut self, names: [(&str, Range<usize>); 3], _: Range<usize>) -> Result<f32, Mistake> {
        let found = crate::tables::cell(&self.names.sheets, names.each_ref().map(|name| name.0));
        match found {
            Err(_) if self.names.open => Ok(1.0),
            found => found.map_err(|(wrong, message, help)| Mistake {
                at: names[wrong].1.clone(),
                message,
                help,
            }),
        }
    }

    fn value(&mut self, name: &str, at: Range<usize>) -> Option<Result<Meaning, Mistake>> {
        let found = self.setting.values?.meaning(name, self.setting.place);
        // It may be inherited from another file.
        let found = found.or_else(|| {
            self.names
                .open
                .then(|| Ok(Meaning::Formula(Formula::number(1.0))))
        })?;
        Some(found.map_err(|message| Mistake {
            at,
            message,
            help: None,
        }))
    }

    fn values(&self) -> Vec<&str> {
        self.setting.values.map(Values::names).unwrap_or_default()
    }

    fn attribute_like(&self, word: &str) -> Option<&str> {
        nearest(word, self.names.of_kind("attribute"))
    }
}

/// Compiles a string.
pub(crate) fn compile<'a>(
    item: Item<'a>,
    names: &'a Names,
    setting: impl Into<Setting<'a>>,
    kind: Kind,
) -> Option<Formula> {
    let mut words = Words {
        names,
        item,
        text: item.text()?,
        setting: setting.into(),
    };
    let compiled = Formula::compile(words.text, words.setting.place, kind, &mut words);
    compiled
        .map_err(|mistake| {
            let added = item.sink.error(&words.span(mistake.at), mistake.message);
            mistake.help.map(|help| added.help(help));
        })
        .ok()
}

/// Whether an item is a string that is more than a number in quotes.
pub(super) fn is_formula(item: Item<'_>) -> bool {
    matches!(item.value(), Value::Text(text) if text.trim().parse::<f32>().is_err())
}

/// The string in `{ formula = "..." }`.
pub(super) fn wrapped(item: Item<'_>) -> Option<Item<'_>> {
    match item.value() {
        Value::Table(entries) if entries.len() == 1 && entries[0].0.text == "formula" => {
            Some(Item {
                node: &entries[0].1,
                ..item
            })
        }
        _ => None,
    }
}

/// A number, a string or `{ formula = "..." }`.
pub(super) fn number<'a>(
    item: Item<'a>,
    names: &'a Names,
    setting: Setting<'a>,
) -> Option<Formula> {
    match item.value() {
        Value::Table(_) => {
            item.table(|table| compile(table.require("formula")?, names, setting, Kind::Number))
        }
        Value::Text(_) => compile(item, names, setting, Kind::Number),
        _ => item.number().map(Formula::number),
    }
}

/// A number, or `{ formula = "..." }` worked out now.
pub(crate) fn constant(item: Item<'_>, names: &Names) -> Option<f32> {
    let Some(text) = wrapped(item) else {
        return item.number();
    };
    match compile(text, names, AT_LOAD, Kind::Number)?.evaluate(&mut AtLoad(names)) {
        Ok(number) if number.is_finite() => return Some(number),
        _ if names.open => return Some(1.0),
        Ok(_) => text.error("the formula is NaN or infinite"),
        Err(error) => text.error(error.to_string()),
    };
    None
}

struct AtLoad<'a>(&'a Names);

impl Surroundings for AtLoad<'_> {
    fn read(&mut self, _: Read) -> Result<f32, Error> {
        Ok(f32::NAN)
    }

    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error> {
        let found = self.0.curves.get(&curve).map(|curve| curve.at(at));
        found.ok_or_else(|| {
            Error::custom("a number that is worked out at load can read only the curves in files")
        })
    }
}
