//! All the tags of a schema, numbered so that a tag's descendants follow it directly.

use std::collections::HashMap;
use std::ops::Range;

use super::span::Span;
use crate::error::Error;
use crate::id::Tag;
use crate::name::{NameMap, Named, hash_name};
use crate::schema::Problems;

const MAX_DEPTH: usize = 64;
const MAX_LENGTH: usize = 1024;

pub(crate) struct TagInfo {
    pub(crate) tag: Named<Tag>,
    pub(crate) parent: Option<u32>,
    /// One past its last descendant.
    pub(super) end: u32,
}

pub(crate) struct TagTree {
    pub(crate) infos: Vec<TagInfo>,
    /// Also holds the old names of redirected tags, which can linger in a game's own saved data.
    families: NameMap<(u32, u32)>,
    /// Each tag's family, ready to compare.
    spans: Vec<Span>,
}

impl TagTree {
    /// `declared` has each name with the constant that carries it, if there is one.
    pub(crate) fn build(
        declared: &[(String, Tag)],
        redirects: &[(String, String)],
        problems: &mut Problems,
    ) -> Self {
        let mut found: HashMap<u64, Named<Tag>> = HashMap::with_capacity(declared.len());
        for (name, constant) in declared {
            if let Some(fault) = malformed(name) {
                problems.add("tag", name, fault);
                continue;
            }
            for end in name
                .match_indices('.')
                .map(|(at, _)| at)
                .chain([name.len()])
            {
                let part = &name[..end];
                let tag = Tag {
                    hash: hash_name(part, true),
                    name: constant.name.get(..end).unwrap_or(""),
                };
                let known = found
                    .entry(tag.hash)
                    .or_insert_with(|| Named::new(tag, part));
                if !known.name.eq_ignore_ascii_case(part) {
                    problems.add(
                        "tag",
                        part,
                        format!("has the same hash as `{known}`: rename one"),
                    );
                } else if part < &*known.name || (part == &*known.name && known.id.name.is_empty())
                {
                    // Of two spellings the same one wins, whichever came first.
                    *known = Named::new(tag, part);
                }
            }
        }

        let mut tags: Vec<_> = found.into_values().collect();
        tags.sort_by_cached_key(|tag| tag.name.to_ascii_lowercase().replace('.', "\0"));
        let mut infos: Vec<TagInfo> = Vec::with_capacity(tags.len());
        let mut path: Vec<u32> = Vec::new();
        for (id, tag) in (0..).zip(tags) {
            path.truncate(tag.name.matches('.').count());
            for &ancestor in &path {
                infos[ancestor as usize].end = id + 1;
            }
            infos.push(TagInfo {
                tag,
                parent: path.last().copied(),
                end: id + 1,
            });
            path.push(id);
        }

        let families = || {
            (0..)
                .zip(&infos)
                .map(|(id, info)| (info.tag.hash, (id, info.end)))
        };
        let mut map = NameMap::new(families());
        if !redirects.is_empty() {
            let aliases = follow(redirects, &map, problems);
            // A name that is still declared keeps its own meaning.
            map = NameMap::new(aliases.into_iter().chain(families()));
        }
        let spans = (0..)
            .zip(&infos)
            .map(|(id, info)| Span::of(id..info.end))
            .collect();
        Self {
            infos,
            families: map,
            spans,
        }
    }

    /// The numbers of a tag and its descendants.
    #[inline]
    pub(crate) fn family(&self, tag: Tag) -> Option<Range<u32>> {
        self.families.get(tag.hash).map(|(start, end)| start..end)
    }

    #[inline(always)]
    pub(super) fn spans<'t>(&'t self, tags: &[Tag]) -> impl Iterator<Item = &'t Span> {
        let (find, spans) = (self.families.finder(), &self.spans[..]);
        tags.iter()
            .filter_map(move |tag| spans.get(find(tag.hash)?.0 as usize))
    }

    #[inline]
    pub(crate) fn find(&self, tag: Tag) -> Option<u32> {
        self.families.get(tag.hash).map(|(id, _)| id)
    }

    #[inline]
    pub(crate) fn id(&self, tag: Tag) -> Result<u32, Error> {
        self.find(tag).ok_or_else(|| tag.unregistered())
    }

    #[inline]
    pub(crate) fn info(&self, id: u32) -> &TagInfo {
        &self.infos[id as usize]
    }

    /// A tag, and then its parents.
    pub(super) fn lineage(&self, id: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(id), |&id| self.info(id).parent)
    }

    pub(crate) fn named(&self, tag: Tag) -> Named<Tag> {
        self.find(tag).map_or_else(
            || Named::new(tag, &tag.to_string()),
            |id| self.info(id).tag.clone(),
        )
    }

    /// Whether holding `held` satisfies `wanted`.
    pub(crate) fn satisfies(&self, held: Tag, wanted: Tag) -> bool {
        held == wanted
            || self
                .find(held)
                .zip(self.family(wanted))
                .is_some_and(|(id, family)| family.contains(&id))
    }

    /// Whether any of `held` satisfies any of `wanted`.
    pub(crate) fn overlaps(&self, held: &[Tag], wanted: &[Tag]) -> bool {
        wanted
            .iter()
            .any(|&wanted| held.iter().any(|&held| self.satisfies(held, wanted)))
    }

    /// Whether a list has a tag, or unless it is asked for `exact`ly one of its descendants.
    pub(crate) fn lists(&self, held: &[Tag], wanted: Tag, exact: bool) -> bool {
        if exact {
            held.contains(&wanted)
        } else {
            self.overlaps(held, &[wanted])
        }
    }
}

fn malformed(name: &str) -> Option<String> {
    if name.len() > MAX_LENGTH {
        Some(format!("is longer than {MAX_LENGTH} bytes"))
    } else if name.split('.').count() > MAX_DEPTH {
        Some(format!("is more than {MAX_DEPTH} segments deep"))
    } else if name.split('.').any(|segment| segment.trim().is_empty()) {
        Some("has an empty segment".into())
    } else if name.contains(char::is_control) {
        Some("contains a control character".into())
    } else {
        None
    }
}

/// Follows each chain of redirects to the tag at its end.
fn follow(
    redirects: &[(String, String)],
    tags: &NameMap<(u32, u32)>,
    problems: &mut Problems,
) -> Vec<(u64, (u32, u32))> {
    let hash = |name: &str| hash_name(name, true);
    let mut next: HashMap<u64, &str> = HashMap::new();
    for (old, new) in redirects {
        if let Some(other) = next
            .insert(hash(old), new)
            .filter(|other| hash(other) != hash(new))
        {
            problems.add(
                "tag redirect",
                old,
                format!("leads to both `{other}` and `{new}`"),
            );
        }
    }
    // Each name is walked once: `None` marks one that is being walked, or that leads nowhere.
    let mut ends: HashMap<u64, Option<(u32, u32)>> = HashMap::new();
    for (old, _) in redirects {
        let mut path = Vec::new();
        let mut name = old.as_str();
        let end = loop {
            if let Some(&end) = ends.get(&hash(name)) {
                if path.iter().any(|&seen| hash(seen) == hash(name)) {
                    problems.add(
                        "tag redirect",
                        old,
                        format!("is a loop: {} -> {name}", path.join(" -> ")),
                    );
                }
                break end;
            }
            let Some(&new) = next.get(&hash(name)) else {
                let end = tags.get(hash(name));
                if end.is_none() {
                    problems.add(
                        "tag redirect",
                        old,
                        format!("leads to `{name}`, which is not declared"),
                    );
                }
                break end;
            };
            ends.insert(hash(name), None);
            path.push(name);
            name = new;
        };
        ends.extend(path.into_iter().map(|name| (hash(name), end)));
    }
    redirects
        .iter()
        .filter_map(|(old, _)| Some((hash(old), ends[&hash(old)]?)))
        .collect()
}
