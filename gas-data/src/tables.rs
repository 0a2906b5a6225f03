//! The tags, redirects and curves of several files, merged.

mod curves;
mod export;
mod layers;
mod sheet;

pub(crate) use sheet::{Sheet, cell};

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use crate::document::{Contents, CurveEntry, Redirect, TagEntry};
use crate::name::{Name, fold, lineage};
use crate::report::{Sink, quote};
use crate::tree::Node;

/// The tags, redirects and curves of some files, which need no schema. See [`Loader::tables`].
///
/// [`Loader::tables`]: crate::Loader::tables
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// Each declared tag once, as it was first spelt.
    pub(crate) tags: Vec<TagEntry>,
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) curves: Vec<CurveEntry>,
    pub(crate) common_tags: Vec<Name>,
    /// The names that several curves have, with a name for each that is its own.
    pub(crate) ambiguous: BTreeMap<String, Vec<String>>,
    pub(crate) sheets: Vec<Arc<Sheet>>,
    pub(crate) sections: Vec<(&'static str, Node)>,
}

impl Tables {
    pub(crate) fn merge(files: Vec<Contents>, sink: &Sink) -> Self {
        let mut all = Self::default();
        let mut files = files.into_iter().peekable();
        while let Some(number) = files.peek().map(|file| file.layer) {
            let mut layer = Contents {
                layer: number,
                ..Contents::default()
            };
            while let Some(file) = files.next_if(|file| file.layer == number) {
                layer.add(file);
            }
            all.lay(layer);
        }
        all.common_tags.retain(|tag| tag.is_valid_tag(sink));
        all.check_tags(sink);
        all.check_redirects(sink);
        all.name_curves(sink);
        all
    }

    fn check_tags(&mut self, sink: &Sink) {
        let mut index: HashMap<String, usize> = HashMap::with_capacity(self.tags.len());
        let mut kept: Vec<TagEntry> = Vec::with_capacity(self.tags.len());
        for tag in self
            .tags
            .drain(..)
            .filter(|tag| tag.name.is_valid_tag(sink))
        {
            match index.entry(fold(&tag.name.text)) {
                Entry::Vacant(slot) => {
                    slot.insert(kept.len());
                    kept.push(tag);
                }
                Entry::Occupied(slot) => {
                    let first = &mut kept[*slot.get()];
                    // Unreal's files repeat tags freely, and two of our files may need the same one.
                    let file = &tag.name.span.source.name;
                    if *file == first.name.span.source.name && fold(file).ends_with(".toml") {
                        sink.warning(
                            &tag.name.span,
                            format!("duplicate tag {}", quote(&tag.name.text)),
                        )
                        .help(format!(
                            "it is first declared at {}; did you mean another tag?",
                            first.name.span
                        ));
                    }
                    if first.comment.is_empty() {
                        first.comment = tag.comment;
                    }
                }
            }
        }
        self.tags = kept;
    }

    fn check_redirects(&mut self, sink: &Sink) {
        let mut index: HashMap<String, usize> = HashMap::new();
        let mut kept: Vec<Redirect> = Vec::new();
        for redirect in self
            .redirects
            .drain(..)
            .filter(|r| r.old.is_valid_tag(sink) & r.new.is_valid_tag(sink))
        {
            match index
                .get(&fold(&redirect.old.text))
                .map(|&first| &kept[first])
            {
                Some(first) if fold(&first.new.text) == fold(&redirect.new.text) => {}
                Some(first) => sink.duplicate("redirect of", &redirect.old, &first.old.span),
                // It only changes the case, which no comparison sees.
                None if redirect.old.text != redirect.new.text
                    && fold(&redirect.old.text) == fold(&redirect.new.text) => {}
                None => {
                    index.insert(fold(&redirect.old.text), kept.len());
                    kept.push(redirect);
                }
            }
        }

        // Each redirect is walked once. A walk that meets its own trail has found a loop.
        let next = |from: usize| index.get(&fold(&kept[from].new.text)).copied();
        let mut walked_from = vec![None; kept.len()];
        let mut closes_loop = vec![false; kept.len()];
        for start in 0..kept.len() {
            let mut at = Some(start);
            while let Some(here) = at.filter(|&here| walked_from[here].is_none()) {
                walked_from[here] = Some(start);
                at = next(here);
            }
            if let Some(entry) = at.filter(|&here| walked_from[here] == Some(start)) {
                let circle = std::iter::successors(Some(entry), |&here| {
                    next(here).filter(|&to| to != entry)
                });
                let names: Vec<_> = circle
                    .take(8)
                    .chain([entry])
                    .map(|here| quote(&kept[here].old.text))
                    .collect();
                sink.error(
                    &kept[entry].old.span,
                    format!("redirects form a loop: {}", names.join(" -> ")),
                );
                closes_loop[entry] = true;
            }
        }
        self.redirects = kept
            .into_iter()
            .zip(closes_loop)
            .filter(|(_, closes)| !closes)
            .map(|(kept, _)| kept)
            .collect();
    }

    /// The nodes under one top-level key, from every TOML file.
    pub(crate) fn section(&self, key: &str) -> impl Iterator<Item = &Node> {
        self.sections
            .iter()
            .filter(move |(name, _)| *name == key)
            .map(|(_, node)| node)
    }

    /// Every tag, sorted, with the parents that they imply. A parent that is spelt in two cases
    /// keeps the first, in its children too.
    pub fn tags(&self) -> Vec<String> {
        let mut spelling: HashMap<String, String> = HashMap::new();
        for tag in &self.tags {
            let (name, folded) = (&tag.name.text, fold(&tag.name.text));
            let known = lineage(&folded)
                .rev()
                .find_map(|parent| spelling.get(parent));
            let known = known.map_or("", String::as_str);
            let (from, spelt) = (known.len(), format!("{known}{}", &name[known.len()..]));
            for new in lineage(&spelt).filter(|parent| parent.len() > from) {
                spelling.insert(fold(new), new.to_owned());
            }
        }
        let mut tags: Vec<_> = spelling.into_values().collect();
        tags.sort_unstable();
        tags
    }

    /// Whether the files also have effects, sets, sheets or other sections, which only [`to_json`](Self::to_json) writes.
    pub fn has_definitions(&self) -> bool {
        !self.sections.is_empty() || !self.sheets.is_empty()
    }

    /// Each redirect's old and new name.
    pub fn redirects(&self) -> impl Iterator<Item = (&str, &str)> {
        self.redirects
            .iter()
            .map(|redirect| (&*redirect.old.text, &*redirect.new.text))
    }

    /// Each curve's name, and its levels and values by ascending level. Rows that share a name have their file's in front.
    pub fn curves(&self) -> impl Iterator<Item = (&str, &[(f32, f32)])> {
        self.curves
            .iter()
            .map(|curve| (&*curve.name.text, &*curve.keys))
    }
}
