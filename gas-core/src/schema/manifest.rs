//! A hash for each part of a schema, so that a mismatch can name what differs.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{ReactionLimits, SchemaData};
use crate::name::{hash_name, mix};

/// Past this many, tags are one entry, to keep the manifest small enough to send.
const MAX_LISTED_TAGS: usize = 2048;

fn digest(value: &impl Serialize) -> u64 {
    // Definitions are plain data, which always encodes.
    xxh3_64(&postcard::to_allocvec(value).unwrap_or_default())
}

impl SchemaData {
    /// Each part as `kind name`, with a hash of its definition, sorted.
    pub(crate) fn manifest(&self) -> Vec<(String, u64)> {
        let mut entries = vec![
            ("tick rate".into(), u64::from(self.tick_rate)),
            ("common tags".into(), digest(&self.common_tags)),
            ("client events".into(), digest(&self.client_events)),
        ];
        // Left out by default, so that saves which know of no such entry match their schema.
        if self.reaction_limits != ReactionLimits::DEFAULT {
            entries.push(("reaction limits".into(), digest(&self.reaction_limits)));
        }
        if self.history != super::DEFAULT_HISTORY {
            entries.push(("history".into(), self.history));
        }
        if !self.tag_audiences.is_empty() {
            entries.push(("tag audiences".into(), digest(&self.tag_audiences)));
        }
        if !self.thresholds.is_empty() {
            entries.push(("thresholds".into(), digest(&self.thresholds)));
        }
        let mut add =
            |kind: &str, name: &str, hash: u64| entries.push((format!("{kind} {name}"), hash));
        let tags = self.tags.infos.iter().map(|info| &info.tag);
        if tags.len() > MAX_LISTED_TAGS {
            add("tag", "list", tags.fold(0, |hash, tag| mix(hash, tag.hash)));
        } else {
            tags.for_each(|tag| add("tag", &tag.name().to_ascii_lowercase(), 0));
        }
        for info in &self.attributes.infos {
            let def = &info.def;
            let inputs = def.derived.as_ref().map(|(inputs, _)| inputs);
            // Postcard writes nested tuples flat, so the grouping is no part of the hash.
            let values = (def.default, def.min, def.max);
            let options = (def.audience, def.meta, def.keep_ratio);
            let parts = (info.place.index, values, options, inputs);
            add(
                "attribute",
                info.attribute.name(),
                digest(&parts) ^ u64::from(def.starts_full) ^ def.text_formula().map_or(0, digest),
            );
        }
        for (id, curve) in self.curves.iter() {
            add("curve", id.name(), digest(curve));
        }
        for found in self.calculations.iter() {
            add(found.function.kind(), found.name, digest(&found.captures));
        }
        for def in self.effects.iter() {
            add("effect", def.id.name(), digest(&def.effect));
        }
        for info in self.abilities.iter() {
            let mut steps = info.code.steps.to_vec();
            steps.sort_unstable();
            add("ability", info.id.name(), digest(&(&info.def, steps)));
            if let Some(program) = &info.program {
                add("actions of", info.id.name(), program.digest());
                add("outline of", info.id.name(), program.outline());
            }
            for field in info.code.replicated {
                add(
                    "replicated field",
                    &format!("{}.{}", info.id, field.name()),
                    0,
                );
            }
        }
        for (id, bundle) in self.bundles.iter() {
            add("bundle", id.name(), digest(bundle));
        }
        for (id, montage) in self.montages.iter() {
            add("montage", id.name(), digest(montage));
        }
        for info in self.tasks.iter().filter(|it| !it.name.starts_with("gas.")) {
            add("task", info.name, 0);
        }
        for info in self.components.iter() {
            let lively = u64::from(info.interpolated) + u64::from(info.mover.is_some());
            add("component", info.name, digest(&info.audience) ^ lively);
        }
        entries.sort_unstable();
        entries
    }

    /// A hash of all that numbers on the wire, or in a client's world, refer to. Two schemas have the
    /// same one if they differ only in tuning.
    pub(crate) fn shape(&self) -> u64 {
        let is_structure = |name: &str| {
            [
                "tag ",
                "common tags",
                "component ",
                "montage ",
                "outline of ",
            ]
            .iter()
            .any(|kind| name.starts_with(kind))
        };
        let is_setting = |name: &str| {
            ["reaction limits", "history", "thresholds", "tag audiences"].contains(&name)
                || name.starts_with("curve ")
        };
        let entries = self
            .manifest()
            .into_iter()
            .filter(|(name, _)| !is_setting(name));
        let entries = entries.map(|(name, part)| {
            mix(
                hash_name(&name, false),
                if is_structure(&name) { part } else { 0 },
            )
        });
        let attributes = self.attributes.infos.iter().map(|info| info.attribute.hash);
        entries.chain(attributes).fold(0, mix)
    }
}

pub(super) fn hash(data: &SchemaData) -> u64 {
    data.manifest().iter().fold(0, |hash, (name, part)| {
        mix(mix(hash, hash_name(name, false)), *part)
    })
}
