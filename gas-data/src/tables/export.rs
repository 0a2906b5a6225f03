//! Writes tables as JSON, TOML and Rust. Whatever a name or a comment holds stays text.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use serde_json::{Value, json};
use toml_writer::{ToTomlKey, ToTomlValue};

use super::Tables;
use crate::diagnostic::printable;
use crate::name::fold;
use crate::report::{Report, Sink};

impl Tables {
    /// JSON with `tags`, `redirects` and `curves`, and the other sections of a TOML file as written.
    pub fn to_json(&self) -> String {
        let mut declared: Vec<_> = self.tags.iter().map(|tag| &tag.name.text).collect();
        declared.sort_unstable();
        let pairs = |keys: &[(f32, f32)]| {
            keys.iter()
                .map(|&(level, value)| [widen(level), widen(value)])
                .collect::<Vec<_>>()
        };
        let mut root = json!({
            "tags": self.tags(),
            "redirects": self.redirects().collect::<BTreeMap<_, _>>(),
            "curves": self.curves().map(|(name, keys)| (name, pairs(keys))).collect::<BTreeMap<_, _>>(),
        });
        let stepped: Vec<_> = self
            .curves
            .iter()
            .filter(|curve| curve.stepped)
            .map(|curve| &curve.name.text)
            .collect();
        let replicated = self.common_tags.iter().map(|tag| &tag.text).collect();
        for (key, names) in [
            ("declared", declared),
            ("commonly_replicated", replicated),
            ("stepped_curves", stepped),
        ] {
            if !names.is_empty() {
                root[key] = json!(names);
            }
        }
        for sheet in &self.sheets {
            for (row, (_, cells)) in sheet.rows.iter().collect::<BTreeMap<_, _>>() {
                for (column, &position) in &sheet.columns {
                    if let (Some(Some(Ok(number))), Some(name)) =
                        (cells.get(position), sheet.names.last())
                    {
                        root["sheets"][name][row][column] = json!(widen(*number));
                    }
                }
            }
        }
        for (key, node) in &self.sections {
            match (&mut root[*key], node.to_json()) {
                (Value::Object(all), Value::Object(more)) => all.extend(more),
                (Value::Array(all), Value::Array(more)) => all.extend(more),
                (slot, value) => *slot = value,
            }
        }
        format!("{root:#}\n")
    }

    /// The tags, redirects and curves as a data file. Unreal's `DevComment`s become comments.
    pub fn to_toml(&self) -> String {
        let mut parts = Vec::new();
        if !self.tags.is_empty() {
            let lines = self
                .tags
                .iter()
                .map(|tag| match printable(&tag.comment).trim() {
                    "" => format!("    {},\n", tag.name.text.to_toml_value()),
                    comment => format!("    {}, # {comment}\n", tag.name.text.to_toml_value()),
                });
            parts.push(format!("tags = [\n{}]\n", lines.collect::<String>()));
        }
        if !self.common_tags.is_empty() {
            let tags: Vec<_> = self
                .common_tags
                .iter()
                .map(|tag| tag.text.to_toml_value())
                .collect();
            parts.push(format!("common_tags = [{}]\n", tags.join(", ")));
        }
        if !self.redirects.is_empty() {
            let lines = self
                .redirects()
                .map(|(old, new)| format!("{} = {}\n", old.to_toml_key(), new.to_toml_value()));
            parts.push(format!("[redirects]\n{}", lines.collect::<String>()));
        }
        if !self.curves.is_empty() {
            let lines = self.curves.iter().map(|curve| {
                let keys: Vec<_> = curve
                    .keys
                    .iter()
                    .map(|&(level, value)| format!("[{}, {}]", literal(level), literal(value)))
                    .collect();
                let (name, keys) = (curve.name.text.to_toml_key(), keys.join(", "));
                if curve.stepped {
                    format!("{name} = {{ stepped = true, keys = [{keys}] }}\n")
                } else {
                    format!("{name} = [{keys}]\n")
                }
            });
            parts.push(format!("[curves]\n{}", lines.collect::<String>()));
        }
        parts.join("\n")
    }

    /// The tags as a `tags!` block that declares the module `tag`.
    ///
    /// # Errors
    /// Each tag that holds an apostrophe, which `tags!` does not take.
    pub fn to_rust(&self) -> Result<String, Report> {
        let sink = Sink::default();
        for tag in self.tags.iter().filter(|tag| tag.name.text.contains('\'')) {
            sink.error(&tag.name.span, "a tag in `tags!` cannot hold an apostrophe")
                .help("rename it, or import it as TOML");
        }
        sink.finish(Some(self.tags_block())).map(|(rust, _)| rust)
    }

    fn tags_block(&self) -> String {
        let comments: HashMap<_, _> = self
            .tags
            .iter()
            .map(|tag| (fold(&tag.name.text), &tag.comment))
            .collect();
        let tags = self.tags();
        let natural: Vec<_> = tags.iter().map(|tag| constant(tag)).collect();
        let reserved: HashSet<_> = natural.iter().map(String::as_str).collect();
        let mut uses = HashMap::from([("ALL", 1)]);
        let mut rust = String::from("gas_core::tags! {\n    pub mod tag {\n");
        for (tag, natural) in tags.iter().zip(&natural) {
            let count = uses.entry(natural).or_insert(0);
            let name = loop {
                *count += 1;
                let numbered = format!("{natural}_{count}");
                match *count {
                    1 => break natural.clone(),
                    _ if !reserved.contains(&*numbered) => break numbered,
                    _ => {}
                }
            };
            if let Some(comment) = comments
                .get(&fold(tag))
                .filter(|comment| !comment.trim().is_empty())
            {
                let _ = writeln!(rust, "        /// {}", plain_markdown(comment));
            }
            let _ = writeln!(rust, "        {name} = {tag:?},");
        }
        rust + "    }\n}\n"
    }
}

/// The `f64` that prints as this `f32` does: 0.05, not 0.05000000074505806.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn literal(number: f32) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

/// `Ability.AimDownSights` as `ABILITY_AIM_DOWN_SIGHTS`, in ASCII.
fn constant(tag: &str) -> String {
    let mut name = String::new();
    for word in tag
        .split(|c: char| !c.is_ascii_alphanumeric())
        .map(str::as_bytes)
    {
        for (at, letter) in word.iter().enumerate() {
            let ends_acronym = || word.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            let starts_word = at == 0
                || letter.is_ascii_uppercase()
                    && (word[at - 1].is_ascii_lowercase() || ends_acronym());
            if starts_word && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_uppercase().into());
        }
    }
    match name.chars().next() {
        None => "TAG".into(),
        Some('0'..='9') => format!("TAG_{name}"),
        Some(_) => name,
    }
}

/// One line that rustdoc shows as it is, and does not take for HTML, a link or a doctest.
fn plain_markdown(comment: &str) -> String {
    let mut line = String::new();
    for c in printable(comment).trim().chars() {
        if "\\`~*_[]<>#&|:".contains(c) {
            line.push('\\');
        }
        line.push(c);
    }
    line
}
