//! Laying a mod over all that came before it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Sheet, Tables};
use crate::document::{Contents, CurveEntry};
use crate::name::fold;
use crate::overlay;
use crate::tree::{Node, Value};

/// The sections that are tables of definitions, and those that are one value.
const DEFINITIONS: [&str; 5] = ["attributes", "effects", "abilities", "bundles", "montages"];
const SETTINGS: [&str; 4] = [
    "tick_rate",
    "max_reaction_depth",
    "max_reactions",
    "history",
];

impl Tables {
    /// Each earlier definition can be changed once. A second change in one layer is left standing, to be reported as a duplicate.
    pub(super) fn lay(&mut self, mut layer: Contents) {
        let redirected: HashSet<_> = layer
            .redirects
            .iter()
            .map(|redirect| fold(&redirect.old.text))
            .collect();
        self.redirects
            .retain(|redirect| !redirected.contains(&fold(&redirect.old.text)));
        self.sections.retain(|(key, _)| {
            !(SETTINGS.contains(key) && layer.sections.iter().any(|(other, _)| other == key))
        });
        self.lay_definitions(&mut layer.sections);
        self.lay_curves(layer.curves);
        self.tags.extend(layer.tags);
        self.redirects.extend(layer.redirects);
        self.common_tags.extend(layer.common_tags);
        self.sheets.extend(layer.sheets.into_iter().map(|sheet| {
            Arc::new(Sheet {
                layer: layer.layer,
                ..sheet
            })
        }));
        self.sections.extend(layer.sections);
    }

    fn lay_definitions(&mut self, later: &mut [(&'static str, Node)]) {
        let mut earlier = HashMap::new();
        for (section, node) in self
            .sections
            .iter_mut()
            .filter(|(section, _)| DEFINITIONS.contains(section))
        {
            if let Value::Table(entries) = &mut node.value {
                earlier.extend(
                    entries
                        .iter_mut()
                        .rev()
                        .map(|(name, node)| ((*section, name.text.clone()), node)),
                );
            }
        }
        for (section, node) in later
            .iter_mut()
            .filter(|(section, _)| DEFINITIONS.contains(section))
        {
            let Value::Table(entries) = &mut node.value else {
                continue;
            };
            for (name, over) in std::mem::take(entries) {
                match earlier.remove(&(*section, name.text.clone())) {
                    Some(under) => overlay::definition(section, under, over),
                    None => entries.push((name, over)),
                }
            }
        }
    }

    /// A table's row replaces the same row of a table of that name, or a curve in TOML. A curve in TOML
    /// replaces the one that its name means.
    fn lay_curves(&mut self, later: Vec<CurveEntry>) {
        let mut owners: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, curve) in self.curves.iter().enumerate().filter(|_| !later.is_empty()) {
            curve
                .all_names()
                .for_each(|name| owners.entry(name.clone()).or_default().push(index));
        }
        let mut replaced = HashSet::new();
        for curve in later {
            let only = |name: &String| {
                owners
                    .get(name)
                    .filter(|owners| owners.len() == 1)
                    .map(|owners| owners[0])
            };
            let by_bare_name = only(&curve.name.text)
                .filter(|&index| curve.aliases.is_empty() || self.curves[index].aliases.is_empty());
            match curve
                .aliases
                .iter()
                .rev()
                .find_map(only)
                .or(by_bare_name)
                .filter(|&index| replaced.insert(index))
            {
                Some(index) => {
                    let old = &mut self.curves[index];
                    (old.keys, old.stepped, old.name.span) =
                        (curve.keys, curve.stepped, curve.name.span);
                }
                None => self.curves.push(curve),
            }
        }
    }
}
