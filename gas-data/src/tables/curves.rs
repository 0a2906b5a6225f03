//! The names of curves. A table's row goes by its own, and by that with its file's in front.

use std::collections::{HashMap, HashSet};

use super::Tables;
use crate::document::CurveEntry;
use crate::report::Sink;
use crate::source::Span;

impl CurveEntry {
    pub(super) fn all_names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name.text).chain(&self.aliases)
    }
}

impl Tables {
    /// Leaves each curve the names that only it has.
    pub(super) fn name_curves(&mut self, sink: &Sink) {
        self.drop_duplicate_curves(sink);
        let bare: HashSet<_> = self
            .curves
            .iter()
            .map(|curve| curve.name.text.clone())
            .collect();
        let mut owners: HashMap<String, Vec<String>> = HashMap::new();
        for curve in &mut self.curves {
            curve.aliases.retain(|alias| !bare.contains(alias));
            let fullest = curve.aliases.last().unwrap_or(&curve.name.text);
            curve.all_names().for_each(|name| {
                owners
                    .entry(name.clone())
                    .or_default()
                    .push(fullest.clone())
            });
        }
        owners.retain(|_, meanings| meanings.len() > 1);
        for curve in &mut self.curves {
            curve.aliases.retain(|alias| !owners.contains_key(alias));
            if owners.contains_key(&curve.name.text) && !curve.aliases.is_empty() {
                curve.name.text = curve.aliases.remove(0);
            }
        }
        self.ambiguous = owners.into_iter().collect();
    }

    /// Two curves are one too many if no name tells them apart, or if either is in TOML.
    fn drop_duplicate_curves(&mut self, sink: &Sink) {
        let mut first: HashMap<String, Vec<(Option<String>, Span)>> = HashMap::new();
        self.curves.retain(|CurveEntry { name, aliases, .. }| {
            if !name.is_valid("curve", sink) {
                return false;
            }
            let (earlier, fullest) = (
                first.entry(name.text.clone()).or_default(),
                aliases.last().cloned(),
            );
            let same = earlier
                .iter()
                .find(|(other, _)| other.is_none() || fullest.is_none() || *other == fullest);
            if let Some((_, span)) = same {
                sink.duplicate("curve", name, span);
                return false;
            }
            earlier.push((fullest, name.span.clone()));
            true
        });
    }
}
