//! Times and magnitudes.

use gas_core::__private::script::Kind;
use gas_core::{Capture, Magnitude, Span, Tag, Timing, secs, ticks};

use super::chain::Method;
use super::formula::{self, Setting};
use super::{Chain, Names};
use crate::item::{Item, Table};
use crate::report::quote;
use crate::tree::Value;

/// A length of time as a file gives it, never negative.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Time {
    Seconds(f64),
    Ticks(f64),
}

impl Time {
    /// `"1.5s"`, `"250ms"`, `"2min"` or `"90 ticks"`.
    pub(crate) fn read(item: Item<'_>) -> Option<Self> {
        let text = match item.value() {
            Value::Text(text) => text.trim(),
            Value::Integer(_) | Value::Float(_) => {
                return item.expected(
                    "a time with its unit",
                    &quote(&format!("\"{}s\"", item.span().text())),
                );
            }
            _ => return item.expected("a time", "`\"1.5s\"`"),
        };
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let (amount, unit) = (digits.trim_end(), &text[digits.len()..]);
        let Some(number) = amount
            .parse::<f64>()
            .ok()
            .filter(|number| (0.0..1e12).contains(number))
        else {
            item.error(format!("{} is not a time", quote(text)))
                .suggest(text, ["infinite"].into_iter().filter(|word| *word != text))
                .help("did you mean something like `\"1.5s\"`, `\"250ms\"`, `\"90 ticks\"` or `{ formula = \"...\" }`?");
            return None;
        };
        match unit {
            "s" => return Some(Self::Seconds(number)),
            "ms" => return Some(Self::Seconds(number / 1000.0)),
            "min" => return Some(Self::Seconds(number * 60.0)),
            "tick" | "ticks" => return Some(Self::Ticks(number)),
            "" => item
                .error(format!("{} has no unit", quote(text)))
                .help(format!("did you mean `\"{amount}s\"`?")),
            _ => item
                .error(format!("unknown unit {}", quote(unit)))
                .suggest_or_list(unit, &["s", "ms", "min", "ticks"]),
        };
        None
    }

    pub(crate) fn span(self) -> Span {
        match self {
            Self::Seconds(amount) => secs(amount),
            Self::Ticks(amount) => ticks(amount),
        }
    }
}

pub(crate) fn span(item: Item<'_>) -> Option<Span> {
    Time::read(item).map(Time::span)
}

/// A time, or a magnitude's table with an optional `unit`.
pub(crate) fn timing(item: Item<'_>, names: &Names, setting: Setting<'_>) -> Option<Timing> {
    if !item.is_table() {
        return span(item).map(Timing::from);
    }
    item.table(|table| {
        let in_ticks = table
            .get("unit")
            .and_then(|unit| unit.choice(&[("s", false), ("ticks", true)]));
        let amount = in_full(table, names, setting)?;
        Some(if in_ticks == Some(true) {
            amount.ticks()
        } else {
            amount.secs()
        })
    })
}

/// A number, a formula, or a table.
pub(crate) fn magnitude(item: Item<'_>, names: &Names, setting: Setting<'_>) -> Option<Magnitude> {
    if item.is_table() {
        item.table(|table| in_full(table, names, setting))
    } else if formula::is_formula(item) {
        compiled(item, names, setting)
    } else {
        item.number().map(Magnitude::from)
    }
}

fn compiled(item: Item<'_>, names: &Names, setting: Setting<'_>) -> Option<Magnitude> {
    let formula = formula::compile(item, names, setting, Kind::Number)?;
    names.facts.note_formula(&formula, item);
    Some(formula.into())
}

fn in_full(table: &Table<'_>, names: &Names, setting: Setting<'_>) -> Option<Magnitude> {
    const KEYS: [&str; 7] = [
        "curve",
        "attribute",
        "set_by_caller",
        "custom",
        "constant",
        "level",
        "formula",
    ];
    let curve = table.get("curve");
    let input = table.at_most_one(&KEYS[1..]);
    let capture = capture(
        table,
        input
            .filter(|(key, _)| *key == "attribute")
            .map(|(_, item)| item),
        names,
    );
    let input = match input {
        Some(("attribute", _)) => capture.map(Magnitude::attribute),
        Some(("formula", item)) => compiled(item, names, setting),
        Some(("set_by_caller", item)) => names.name("tag", item).map(|tag| {
            names.facts.note(true, tag, item);
            Magnitude::set_by_caller(Tag::named(tag))
        }),
        Some(("custom", item)) => names.name("magnitude", item).map(Magnitude::custom_named),
        Some(("constant", item)) => item.number().map(Magnitude::from),
        Some((_, item)) if matches!(item.value(), Value::Bool(true)) => Some(Magnitude::level()),
        Some((_, item)) => item.expected(
            "`true`",
            "`level = true`, which stands for the effect's level",
        ),
        None if curve.is_some() => Some(Magnitude::level()),
        None => table.lacks(&KEYS),
    };
    let curve = curve.and_then(|curve| names.curve(curve));
    let [coefficient, pre_add, post_add] =
        ["coefficient", "pre_add", "post_add"].map(|key| table.get(key).and_then(Item::number));
    Some(
        input?
            .each(curve, Magnitude::through)
            .each(coefficient, Magnitude::times)
            .each(pre_add, Magnitude::pre_add)
            .each(post_add, Magnitude::post_add),
    )
}

fn capture(table: &Table<'_>, attribute: Option<Item<'_>>, names: &Names) -> Option<Capture> {
    let [from, read, snapshot] = ["from", "read", "snapshot"].map(|key| table.get(key));
    let Some(attribute) = attribute else {
        for stray in [from, read, snapshot].into_iter().flatten() {
            stray.error("`from`, `read` and `snapshot` need an `attribute` beside them");
        }
        return None;
    };
    names
        .facts
        .note(false, attribute.node.text().unwrap_or_default(), attribute);
    let of_target = from.and_then(|from| from.choice(&[("source", false), ("target", true)]));
    let readings: [(_, Method<Capture>); 4] = [
        ("current", |capture| capture),
        ("base", Capture::base),
        ("bonus", Capture::bonus),
        ("for_hit", Capture::for_hit),
    ];
    let read = read.and_then(|read| read.choice(&readings));
    let live = snapshot.and_then(Item::flag) == Some(false);
    let side = if of_target == Some(true) {
        Capture::target
    } else {
        Capture::source
    };
    Some(
        side(names.attribute(attribute)?)
            .each(read, |capture, read| read(capture))
            .when(live, Capture::live),
    )
}
