//! Every name that a file may use, and where it was defined.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use gas_core::{AbilityId, Attribute, Curve, CurveId, EffectId, SetId, Tag};

use super::doubts::Facts;
use crate::item::Item;
use crate::name::{Name, fold, lineage};
use crate::report::{Sink, quote};
use crate::source::Span;
use crate::tables::Sheet;

/// Kinds are spelt as gas-core spells them: `tag`, `set`, `attribute`, `effect`, `execution`...
#[derive(Default)]
pub(crate) struct Names {
    /// By kind and name. The span is absent for what the game registered in Rust.
    defined: HashMap<String, HashMap<String, Option<Span>>>,
    /// Folded name to spelling, with implied parents.
    tags: HashMap<String, String>,
    /// Folded old name to the end of its chain.
    redirects: HashMap<String, String>,
    /// Takes every name on trust, to check the shape of one file without the others.
    pub(crate) open: bool,
    /// Whether the game's Rust types are unknown, which may be why a name is.
    pub(crate) without_game: bool,
    unknown: Cell<usize>,
    /// The `values` that files give each ability, for its grants to start from.
    values: RefCell<HashMap<String, serde_json::Value>>,
    /// The Rust type of each ability that has a `type`.
    pub(super) types: RefCell<HashMap<String, String>>,
    /// The values of each data ability, and whether its cost or cooldown reads each.
    pub(super) data_values: RefCell<HashMap<String, Vec<(String, bool)>>>,
    /// What formulas can read at load.
    pub(super) curves: HashMap<CurveId, Rc<Curve>>,
    pub(super) sheets: Vec<Arc<Sheet>>,
    /// The names that several curves have, with a name for each that is its own.
    pub(super) ambiguous: BTreeMap<String, Vec<String>>,
    pub(crate) facts: Facts,
}

impl Names {
    pub(crate) fn add_tag(&mut self, tag: &str) {
        for name in lineage(tag).rev() {
            if self.tags.insert(fold(name), name.to_owned()).is_some() {
                break;
            }
        }
    }

    /// Adds a name that no file defines.
    pub(crate) fn add(&mut self, kind: &str, name: &str) {
        if kind == "tag" {
            return self.add_tag(name);
        }
        self.defined
            .entry(kind.to_owned())
            .or_default()
            .entry(name.to_owned())
            .or_insert(None);
    }

    /// Adds a file's definition, unless its name is bad or taken.
    pub(crate) fn define(&mut self, kind: &str, name: &Name, sink: &Sink) -> bool {
        if !name.is_valid(kind, sink) {
            return false;
        }
        let defined = self.defined.entry(kind.to_owned()).or_default();
        match defined.get(&name.text) {
            None => {
                return defined
                    .insert(name.text.clone(), Some(name.span.clone()))
                    .is_none();
            }
            Some(Some(first)) => sink.duplicate(kind, name, first),
            Some(None) => {
                _ = sink
                    .error(
                        &name.span,
                        format!("duplicate {kind} {}", quote(&name.text)),
                    )
                    .help("the game defines it in Rust; did you mean to use another name?")
            }
        }
        false
    }

    /// Follows each chain to its end, once. Call it when every tag is known.
    pub(crate) fn set_redirects<'r>(
        &mut self,
        redirects: impl Iterator<Item = (&'r str, &'r str)>,
    ) {
        let mut next: HashMap<String, &str> =
            redirects.map(|(old, new)| (fold(old), new)).collect();
        let mut starts: Vec<_> = next.keys().cloned().collect();
        starts.sort_unstable();
        for start in starts {
            let (mut trail, mut end) = (Vec::new(), start);
            // Taking each link out as it is followed also ends a loop.
            while let Some((old, new)) = next.remove_entry(&fold(&end)) {
                trail.push(old);
                end = new.to_owned();
            }
            let end = self.redirects.get(&fold(&end)).cloned().unwrap_or(end);
            self.redirects
                .extend(trail.into_iter().map(|old| (old, end.clone())));
        }
    }

    /// The end of the chain of redirects that starts at `old`.
    pub(crate) fn redirected(&self, old: &str) -> Option<&str> {
        self.redirects.get(&fold(old)).map(String::as_str)
    }

    /// The declared tag that a name means. One that is still declared is not redirected.
    pub(crate) fn find_tag(&self, name: &str) -> Option<&str> {
        let declared = |name: &str| self.tags.get(&fold(name)).map(String::as_str);
        declared(name).or_else(|| declared(self.redirected(name)?))
    }

    pub(crate) fn is_declared_tag(&self, name: &str) -> bool {
        self.tags.contains_key(&fold(name))
    }

    pub(crate) fn has(&self, kind: &str, name: &str) -> bool {
        self.defined
            .get(kind)
            .is_some_and(|names| names.contains_key(name))
    }

    pub(super) fn set_values(&self, ability: &str, values: serde_json::Value) {
        self.values.borrow_mut().insert(ability.to_owned(), values);
    }

    pub(super) fn values_of(&self, ability: &str) -> Option<serde_json::Value> {
        self.values.borrow().get(ability).cloned()
    }

    /// Where a file defines this.
    pub(crate) fn origin(&self, kind: &str, name: &str) -> Option<&Span> {
        self.defined.get(kind)?.get(name)?.as_ref()
    }

    pub(crate) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &str> {
        let tags = (kind == "tag")
            .then_some(self.tags.values())
            .into_iter()
            .flatten();
        tags.chain(self.defined.get(kind).into_iter().flat_map(HashMap::keys))
            .map(String::as_str)
    }

    /// How many of the errors so far are unknown names.
    pub(crate) fn unknown(&self) -> usize {
        self.unknown.get()
    }

    /// Reports the name if nothing of that kind has it. Returns it all the same, after redirects,
    /// so that the rest of the definition is still checked.
    pub(crate) fn resolve<'n>(
        &'n self,
        kind: &str,
        name: &'n str,
        span: &Span,
        sink: &Sink,
    ) -> &'n str {
        let found = if kind == "tag" {
            self.find_tag(name)
        } else {
            self.has(kind, name).then_some(name)
        };
        if found.is_none() && !self.open {
            self.unknown.set(self.unknown.get() + 1);
            if kind == "curve" && self.ambiguous.contains_key(name) {
                self.report_ambiguous(name, span, sink);
                return name;
            }
            sink.error(span, format!("unknown {kind} {}", quote(name)))
                .suggest(name, self.of_kind(kind))
                .help(self.remedy(kind));
        }
        found.unwrap_or(name)
    }

    pub(super) fn report_ambiguous(&self, curve: &str, span: &Span, sink: &Sink) {
        let meanings: Vec<_> = self.ambiguous[curve]
            .iter()
            .take(20)
            .map(|name| quote(name))
            .collect();
        sink.error(
            span,
            format!(
                "the curve {} could be {}",
                quote(curve),
                meanings.join(" or ")
            ),
        )
        .help("name it with its file");
    }

    fn remedy(&self, kind: &str) -> String {
        let in_file = match kind {
            "tag" => "add it to `tags`".to_owned(),
            "set" | "attribute" => "define it under `[attributes]`".to_owned(),
            "ability" => "give it `actions` or a `type` under `[abilities]`, or register it in Rust".to_owned(),
"query" => "add it to `queries`, or register it with `Loader::query`".to_owned(),
"curve" | "effect" | "montage" | "bundle" => format!("define it under `[{kind}s]`"),
            "actor" => return "add it to `[actors]`".to_owned(),
            "section" => return "add it to this montage's `sections`".to_owned(),
            _ if self.without_game => return "it comes from Rust, so `gas check` needs `--schema`, and `gas run` cannot use it".to_owned(),
            "cost" | "formula" | "action" => return format!("register it with `Loader::{kind}`"),
            _ => return format!("register it with `SchemaBuilder::{kind}`"),
        };
        if self.without_game {
            format!("{in_file}; if the game has it in Rust, use `gas check --schema`")
        } else {
            in_file
        }
    }

    pub(crate) fn name<'n>(&'n self, kind: &str, item: Item<'n>) -> Option<&'n str> {
        Some(self.resolve(kind, item.text()?, item.span(), item.sink))
    }

    /// A table whose keys are names of one kind.
    pub(crate) fn keyed<'i, T>(
        &self,
        item: Option<Item<'i>>,
        kind: &str,
        read: impl Fn(Item<'i>) -> Option<T>,
    ) -> Vec<(Name, T)> {
        let entries = item.into_iter().flat_map(|item| {
            item.dotted_entries(|_, inner| {
                inner[0].0.text == "formula" && inner[0].1.text().is_some()
            })
        });
        self.resolve_keys(entries, kind, read)
    }

    /// Two keys that TOML tells apart may still be one name.
    pub(super) fn resolve_keys<'i, T>(
        &self,
        entries: impl IntoIterator<Item = (Name, Item<'i>)>,
        kind: &str,
        read: impl Fn(Item<'i>) -> Option<T>,
    ) -> Vec<(Name, T)> {
        let mut seen = HashMap::new();
        let resolve = |(key, item): (Name, Item<'i>)| {
            let name = self.resolve(kind, &key.text, &key.span, item.sink);
            if let Some(first) = seen.insert(name.to_owned(), key.span.clone()) {
                item.sink.duplicate("key", &key, &first);
            }
            Some((Name::new(name, key.span.clone()), read(item)?))
        };
        entries.into_iter().filter_map(resolve).collect()
    }

    pub(crate) fn tag(&self, item: Item<'_>) -> Option<Tag> {
        self.name("tag", item).map(Tag::named)
    }

    pub(crate) fn tags(&self, item: Item<'_>) -> Vec<Tag> {
        item.list().filter_map(|tag| self.tag(tag)).collect()
    }

    pub(crate) fn set(&self, item: Item<'_>) -> Option<SetId> {
        self.name("set", item).map(SetId::named)
    }

    pub(crate) fn attribute(&self, item: Item<'_>) -> Option<Attribute> {
        self.name("attribute", item).map(Attribute::named)
    }

    pub(crate) fn curve(&self, item: Item<'_>) -> Option<CurveId> {
        self.name("curve", item).map(CurveId::named)
    }

    pub(crate) fn effect(&self, item: Item<'_>) -> Option<EffectId> {
        self.name("effect", item).map(EffectId::named)
    }

    pub(crate) fn ability(&self, item: Item<'_>) -> Option<AbilityId> {
        self.name("ability", item).map(AbilityId::named)
    }
}
