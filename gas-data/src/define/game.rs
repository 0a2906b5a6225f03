//! What a game has in Rust: either the thing itself, or a list of its names that it exported.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use gas_core::{AbilityDef, AttributeDef, Schema, SchemaBuilder, SetDef};
use serde::{Deserialize, Serialize};

use super::attribute::FORMULAS;
use super::{Chain, Formula, Names, Shape};
use crate::actions::RustAction;
use crate::report::Sink;
use crate::source::{self, Source};

const FORMAT: u32 = 1;

/// The Rust that files can name and a `SchemaBuilder` cannot look up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub(crate) shapes: BTreeMap<String, Shape>,
    pub(crate) costs: BTreeMap<String, fn(AbilityDef) -> AbilityDef>,
    pub(crate) formulas: BTreeMap<String, Formula>,
    pub(crate) actions: BTreeMap<String, RustAction>,
    pub(crate) queries: BTreeSet<String>,
}

pub(crate) struct Game {
    pub(crate) builder: SchemaBuilder,
    pub(crate) code: Code,
    pub(super) redirects: Vec<(String, String)>,
    /// By kind.
    names: BTreeMap<String, BTreeSet<String>>,
    /// Whether the builder lacks things that `names` lists.
    pub(super) is_stand_in: bool,
    is_unknown: bool,
    /// In a check, each caller value that any of the files gives.
    pub(crate) checked: Option<HashSet<String>>,
}

#[derive(Serialize, Deserialize)]
struct Export {
    gas_schema: u32,
    names: BTreeMap<String, BTreeSet<String>>,
    redirects: Vec<(String, String)>,
    /// The default values of each configurable ability.
    values: BTreeMap<String, serde_json::Value>,
}

impl Game {
    pub(crate) fn new(builder: SchemaBuilder, code: Code) -> Self {
        let (registered, redirects) = builder.__names();
        let costs = code.costs.keys().map(|name| ("cost", name.clone()));
        let formulas = code
            .formulas
            .keys()
            .cloned()
            .chain(FORMULAS.map(|(name, _)| name.to_owned()));
        let mut names = BTreeMap::<_, BTreeSet<_>>::new();
        for (kind, name) in registered
            .into_iter()
            .chain(costs)
            .chain(code.actions.keys().map(|name| ("action", name.clone())))
            .chain(code.queries.iter().map(|name| ("query", name.clone())))
            .chain(formulas.map(|name| ("formula", name)))
        {
            names.entry(kind.to_owned()).or_default().insert(name);
        }
        Self {
            builder,
            code,
            redirects,
            names,
            is_stand_in: false,
            is_unknown: false,
            checked: None,
        }
    }

    /// For the `gas` command when it is told nothing of the game.
    pub(crate) fn unknown(code: Code) -> Self {
        Self {
            is_unknown: true,
            ..Self::new(Schema::builder(), code)
        }
    }

    pub(crate) fn export(self) -> String {
        let values = self
            .code
            .shapes
            .into_iter()
            .map(|(name, shape)| (name, shape.default.unwrap_or_default()))
            .collect();
        let export = Export {
            gas_schema: FORMAT,
            names: self.names,
            redirects: self.redirects,
            values,
        };
        format!("{:#}\n", serde_json::json!(export))
    }

    pub(crate) fn import(path: &Path, sink: &Sink) -> Option<Self> {
        let file = path.display().to_string();
        let source = Source::decode(&file, &source::read(path, sink)?, sink)?;
        let export = match serde_json::from_str::<Export>(&source.text) {
            Ok(export) if export.gas_schema == FORMAT => export,
            other => {
                let why = other.map_or_else(
                    |error| error.to_string(),
                    |export| format!("its format is {}, not {FORMAT}", export.gas_schema),
                );
                sink.file_error(&file, format!("this is not an exported schema: {why}"))
                    .help("the game writes one with `Loader::export_schema`");
                return None;
            }
        };
        // Tags and attributes are registered, so that gas-core can check what is built on them.
        let of_kind = |kind| export.names.get(kind).into_iter().flatten();
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        for (set, field) in of_kind("attribute").filter_map(|name| name.rsplit_once('.')) {
            sets.entry(set).or_default().push(AttributeDef::new(field));
        }
        let sets = sets
            .into_iter()
            .map(|(name, fields)| SetDef::new(name).each(fields, SetDef::attribute));
        let builder = Schema::builder()
            .each(of_kind("tag"), |builder, tag| builder.tag(tag))
            .each(&export.redirects, |builder, (old, new)| {
                builder.redirect_tag(old, new)
            })
            .each(sets, SchemaBuilder::set_def);
        let shapes = export.values.into_iter().map(|(name, default)| {
            (
                name,
                Shape {
                    default: Ok(default),
                    decode: None,
                    register: None,
                },
            )
        });
        let code = Code {
            shapes: shapes.collect(),
            ..Code::default()
        };
        Some(Self {
            builder,
            code,
            redirects: export.redirects,
            names: export.names,
            is_stand_in: true,
            is_unknown: false,
            checked: None,
        })
    }

    pub(super) fn names(&self) -> Names {
        let mut names = Names::default();
        names.without_game = self.is_unknown;
        names.facts.is_checking = self.checked.is_some();
        names.facts.given = self.checked.clone().filter(|_| self.is_unknown);
        for (kind, of_kind) in &self.names {
            of_kind.iter().for_each(|name| names.add(kind, name));
        }
        names
    }
}
