//! One parsed file, whatever its format.

use std::path::Path;
use std::sync::Arc;

use crate::item::{Item, Table};
use crate::name::Name;
use crate::report::{Sink, quote};
use crate::source::{Source, Span};
use crate::tables::Sheet;
use crate::tree::{self, Node, Value};
use crate::unreal;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Toml,
    Ini,
    Csv,
    Json,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "toml" => Some(Self::Toml),
            "ini" => Some(Self::Ini),
            "csv" | "tsv" => Some(Self::Csv),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// The parts of a file that mean the same without a schema.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub(crate) tags: Vec<TagEntry>,
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) curves: Vec<CurveEntry>,
    pub(crate) common_tags: Vec<Name>,
    pub(crate) sheets: Vec<Sheet>,
    /// 0 for the game's own files, and higher for each later mod.
    pub(crate) layer: usize,
    /// The other top-level keys of a TOML file, which are read once all names are known.
    pub(crate) sections: Vec<(&'static str, Node)>,
}

#[derive(Clone, Debug)]
pub(crate) struct TagEntry {
    pub(crate) name: Name,
    pub(crate) comment: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Redirect {
    pub(crate) old: Name,
    pub(crate) new: Name,
}

#[derive(Clone, Debug)]
pub(crate) struct CurveEntry {
    pub(crate) name: Name,
    /// Level and value, by ascending level.
    pub(crate) keys: Vec<(f32, f32)>,
    pub(crate) stepped: bool,
    /// The other names that it goes by. For a row of a table they are at first all that it could, the fullest last.
    pub(crate) aliases: Vec<String>,
}

impl CurveEntry {
    pub(crate) fn new(name: Name, keys: Vec<(f32, f32)>) -> Self {
        Self {
            name,
            keys,
            stepped: false,
            aliases: Vec::new(),
        }
    }

    /// Orders things by level, and reports a level that comes twice.
    pub(crate) fn sort_levels<T>(mut keys: Vec<(f32, Span, T)>, sink: &Sink) -> Vec<(f32, T)> {
        // Adding zero turns -0 into 0.
        keys.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
        keys.dedup_by(|again, first| {
            let repeated = again.0 == first.0;
            if repeated {
                sink.duplicate(
                    "level",
                    &Name::new(again.0.to_string(), again.1.clone()),
                    &first.1,
                );
            }
            repeated
        });
        keys.into_iter()
            .map(|(level, _, value)| (level, value))
            .collect()
    }
}

impl Contents {
    /// Takes in another file of the same layer.
    pub(crate) fn add(&mut self, file: Self) {
        self.tags.extend(file.tags);
        self.redirects.extend(file.redirects);
        self.curves.extend(file.curves);
        self.common_tags.extend(file.common_tags);
        self.sheets.extend(file.sheets);
        self.sections.extend(file.sections);
    }

    /// Says what the table that these rows came from is called.
    pub(crate) fn named(mut self, tables: &[String]) -> Self {
        for curve in &mut self.curves {
            curve.aliases = tables
                .iter()
                .map(|table| format!("{table}.{}", curve.name.text))
                .collect();
        }
        self.sheets
            .iter_mut()
            .for_each(|sheet| sheet.names = tables.to_vec());
        self
    }

    pub(crate) fn is_scenario(&self) -> bool {
        self.sections
            .iter()
            .any(|(key, _)| ["actors", "steps", "scenario", "sim"].contains(key))
    }
}

const SECTIONS: [&str; 18] = [
    "attributes",
    "effects",
    "abilities",
    "relations",
    "bundles",
    "montages",
    "client_events",
    "tick_rate",
    "max_reaction_depth",
    "max_reactions",
    "history",
    "thresholds",
    "audiences",
    "queries",
    "scenario",
    "actors",
    "steps",
    "sim",
];

/// How a file came to be read. That says what to make of an ini file with no tags.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Company {
    Alone,
    NamedWithOthers,
    InFolder,
}

/// Folders hold workbooks beside their exports, so these are read only when they are named.
fn is_workbook(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["xlsx", "ods"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// Parses a file in the format that its extension names.
pub(crate) fn parse(name: &str, bytes: &[u8], company: Company, sink: &Sink) -> Contents {
    let path = Path::new(name);
    let stem = [path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()];
    if is_workbook(path) {
        #[cfg(feature = "workbooks")]
        return crate::workbook::read(name, &stem[0], bytes, sink);
        #[cfg(not(feature = "workbooks"))]
        {
            sink.file_error(name, "this build cannot read workbooks")
                .help("turn on gas-data's feature `workbooks`, or save the sheet as CSV");
            return Contents::default();
        }
    }
    // Excel's "Unicode text" is a table with tabs. It is read when named, but not found in folders.
    let is_text = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    let Some(format) = Format::of(path).or(is_text.then_some(Format::Csv)) else {
        sink.file_error(name, "unknown file type")
            .help("the name must end in .toml, .ini, .csv, .tsv, .txt, .json, .xlsx or .ods");
        return Contents::default();
    };
    // Unreal's `Config` folder has other ini files, whose syntax is not ours to judge.
    let is_unrelated =
        |source: Arc<Source>| !crate::name::fold(&source.text).contains("gameplaytag");
    if format == Format::Ini
        && company != Company::Alone
        && Source::decode(name, bytes, &Sink::default()).is_some_and(is_unrelated)
    {
        if company == Company::NamedWithOthers {
            sink.file_warning(name, unreal::ini::NO_TAGS);
        }
        return Contents::default();
    }
    let Some(source) = Source::decode(name, bytes, sink) else {
        return Contents::default();
    };
    match format {
        Format::Toml if source.text.trim().is_empty() => {
            _ = sink.file_warning(name, "the file is empty")
        }
        _ if source.text.trim().is_empty() => _ = sink.file_error(name, "the file is empty"),
        Format::Toml => {
            return Item {
                node: &tree::parse(&source, sink),
                sink,
            }
            .table(read_toml)
            .unwrap_or_default();
        }
        Format::Ini => return unreal::ini::read(&source, sink),
        Format::Csv => return unreal::csv::read(&source, sink).named(&stem),
        Format::Json => return unreal::json::read(&source, sink).named(&stem),
    }
    Contents::default()
}

fn read_toml(root: &Table<'_>) -> Option<Contents> {
    let tags = root.list("tags").filter_map(|tag| {
        Some(TagEntry {
            name: tag.name()?,
            comment: String::new(),
        })
    });
    let redirects = root
        .get("redirects")
        .map(|table| table.dotted_entries(|_, _| false))
        .unwrap_or_default();
    let is_long_form = |_: &str, entries: &[(Name, Node)]| {
        entries
            .iter()
            .any(|(key, _)| ["keys", "stepped"].contains(&&*key.text))
    };
    let curves = root
        .get("curves")
        .map(|table| table.dotted_entries(is_long_form))
        .unwrap_or_default();
    Some(Contents {
        tags: tags.collect(),
        redirects: redirects
            .into_iter()
            .filter_map(|(old, new)| {
                Some(Redirect {
                    old,
                    new: new.name()?,
                })
            })
            .collect(),
        curves: curves
            .into_iter()
            .map(|(name, item)| read_curve(name, item))
            .collect(),
        common_tags: root.list("common_tags").filter_map(Item::name).collect(),
        sections: SECTIONS
            .into_iter()
            .filter_map(|key| Some((key, root.get(key)?.node.clone())))
            .collect(),
        ..Contents::default()
    })
}

/// A broken curve still gets an entry, so that its users are not reported too.
fn read_curve(name: Name, item: Item<'_>) -> CurveEntry {
    let (list, stepped) = match item.value() {
        Value::Table(_) => item
            .table(|curve| Some((curve.require("keys"), curve.flag("stepped"))))
            .unwrap_or_default(),
        _ => (Some(item), false),
    };
    if matches!(list.map(Item::value), Some(Value::List(keys)) if keys.is_empty()) {
        item.error(format!("the curve {} has no keys", quote(&name.text)));
    }
    let keys = list
        .into_iter()
        .flat_map(Item::list)
        .filter_map(|key| match key.value() {
            Value::List(pair) if pair.len() == 2 => {
                let [level, value] = [&pair[0], &pair[1]].map(|node| Item { node, ..key }.number());
                Some((level?, pair[0].span.clone(), value?))
            }
            _ => key.expected("a level and a value", "a pair such as `[1, 2.5]`"),
        });
    CurveEntry {
        name,
        keys: CurveEntry::sort_levels(keys.collect(), item.sink),
        stepped,
        aliases: Vec::new(),
    }
}
