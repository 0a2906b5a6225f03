//! Names that have changed or gone since a save was made.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::LoadError;
use super::names::NameList;
use crate::codec::{Encode, Encoded, Purpose, untranslated};
use crate::error::Error;
use crate::id::{AbilityId, Attribute, Tag};
use crate::name::{Named, hash_name, wire_salt};
use crate::schema::SchemaData;

/// What a name in a save is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NameKind {
    /// A tag. The schema's own redirects are followed too.
    Tag,
    /// An attribute set. Its attributes are renamed or dropped with it.
    Set,
    /// An attribute, as `Set.field`.
    Attribute,
    /// An effect. The abilities that it granted are dropped with it.
    Effect,
    /// An ability. Its steps, cost and cooldown are renamed or dropped with it.
    Ability,
    /// A step or a named wait, as `Ability.step`. Dropping it cancels the activations that wait for
    /// it. The name of an `async` method, as in `Ability.activate`, drops its waits that have no name.
    Step,
    /// A task. Dropping it cancels the activations that wait for it.
    Task,
    /// A component.
    Component,
    /// A montage.
    Montage,
    /// A bundle. What it gave stays.
    Bundle,
    /// The fields of an ability, by the ability's old or new name. If it is dropped, its grants
    /// start again from their defaults, and its activations are gone.
    AbilityState,
    /// A payload. Whatever carried a dropped one stays, with none.
    Payload,
}

impl NameKind {
    /// As its id type calls it.
    const fn word(self) -> &'static str {
        match self {
            Self::Tag => "tag",
            Self::Set => "attribute set",
            Self::Attribute => "attribute",
            Self::Effect => "effect",
            Self::Ability => "ability",
            Self::Step => "step",
            Self::Task => "task",
            Self::Component => "component",
            Self::Montage => "montage",
            Self::Bundle => "bundle",
            Self::Payload => "payload",
            Self::AbilityState => "state of the ability",
        }
    }

    fn hash(self, name: &str) -> u64 {
        hash_name(name, self == Self::Tag)
    }
}

impl fmt::Display for NameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// What to do, when loading, about names and types that the schema no longer has. Chains of renames are followed.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Migration {
    /// By kind and hash: the old name, and the new one unless it is dropped.
    rules: BTreeMap<(NameKind, u64), (String, Option<String>)>,
    /// In the order they were given.
    conversions: Vec<Conversion>,
}

type Convert = dyn Fn(&Encoded) -> Result<Encoded, Error> + Send + Sync + RefUnwindSafe;

#[derive(Clone)]
struct Conversion {
    kind: NameKind,
    name: String,
    convert: Arc<Convert>,
}

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a conversion of the {} `{}`", self.kind, self.name)
    }
}

impl Migration {
    /// Renames and drops nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads an old name as a new one, in the game's own saved state too.
    pub fn rename(mut self, kind: NameKind, old: &str, new: &str) -> Self {
        self.rules
            .insert((kind, kind.hash(old)), (old.into(), Some(new.into())));
        self
    }

    /// Leaves out whatever has this name, and cancels the activations whose tasks refer to it.
    pub fn drop(mut self, kind: NameKind, name: &str) -> Self {
        self.rules
            .insert((kind, kind.hash(name)), (name.into(), None));
        self
    }

    /// Reads a `Component`, `AbilityState`, `Task` or registered `Payload` as the type that it was saved
    /// as, and turns that into a newer one. The `name` is its old or its new one. Several conversions
    /// of one type run in the order they are given.
    pub fn convert<Old, New>(
        mut self,
        kind: NameKind,
        name: &str,
        convert: impl Fn(Old) -> New + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self
    where
        Old: DeserializeOwned,
        New: Serialize + DeserializeOwned,
    {
        let (name, label) = (name.to_owned(), name.to_owned());
        let convert = Arc::new(move |saved: &Encoded| {
            let old = saved.decode(&label)?;
            untranslated(|| convert(old).encode(&label, Purpose::Save))
        });
        self.conversions.push(Conversion {
            kind,
            name,
            convert,
        });
        self
    }

    /// Those of a type, given the hashes of its old and its new name.
    pub(crate) fn conversions(
        &self,
        kind: NameKind,
        names: [u64; 2],
    ) -> impl Iterator<Item = &Convert> {
        let fits = move |it: &&Conversion| it.kind == kind && names.contains(&kind.hash(&it.name));
        self.conversions.iter().filter(fits).map(|it| &*it.convert)
    }

    /// Fails if a conversion could never run.
    fn check_conversions(&self, schema: &SchemaData) -> Result<(), LoadError> {
        use NameKind::{Ability, AbilityState, Component, Payload, Task};
        for it in &self.conversions {
            let now = self.resolve(
                if it.kind == AbilityState {
                    Ability
                } else {
                    it.kind
                },
                &it.name,
            )?;
            let known = now.is_none_or(|now| schema.current_hash(it.kind, &now).is_some());
            if !known || !matches!(it.kind, AbilityState | Component | Payload | Task) {
                return Err(LoadError::incompatible(format!(
                    "the migration has {it:?}, which is no registered component, ability, task or payload"
                )));
            }
        }
        Ok(())
    }

    /// The name of a payload that is renamed or dropped.
    pub(crate) fn payload_name(&self, hash: u64) -> Option<&str> {
        Some(&self.rules.get(&(NameKind::Payload, hash))?.0)
    }

    /// The rule for a name, or for the set or ability that it is part of.
    fn rule_for(&self, kind: NameKind, name: &str) -> Option<Option<String>> {
        let rule =
            |kind: NameKind, name| Some(self.rules.get(&(kind, kind.hash(name)))?.1.as_deref());
        if let Some(new) = rule(kind, name) {
            return Some(new.map(Into::into));
        }
        // The waits that have no name go with their method.
        if let Some((method, _)) = name.split_once('#').filter(|_| kind == NameKind::Step)
            && rule(kind, method) == Some(None)
        {
            return Some(None);
        }
        let (head, tail) = name.rsplit_once('.')?;
        Some(match kind {
            NameKind::Attribute => rule(NameKind::Set, head)?.map(|set| format!("{set}.{tail}")),
            NameKind::Effect if tail != "cost" && tail != "cooldown" => return None,
            NameKind::Step | NameKind::Effect => {
                rule(NameKind::Ability, head)?.map(|ability| format!("{ability}.{tail}"))
            }
            NameKind::Tag if head == "Cooldown" => {
                rule(NameKind::Ability, tail)?.map(|ability| format!("{head}.{ability}"))
            }
            _ => return None,
        })
    }

    /// What a name is now, or `None` if it is dropped.
    pub(crate) fn resolve(&self, kind: NameKind, name: &str) -> Result<Option<String>, LoadError> {
        let mut current = name.to_owned();
        for _ in 0..=self.rules.len() {
            match self.rule_for(kind, &current) {
                None => return Ok(Some(current)),
                Some(None) => return Ok(None),
                // A tag that only changes its case has reached its end.
                Some(Some(new)) if new != current && kind.hash(&new) == kind.hash(&current) => {
                    return Ok(Some(new));
                }
                Some(Some(new)) => current = new,
            }
        }
        let reason = format!("the renames of the {kind} `{name}` are a loop");
        Err(LoadError::incompatible(reason))
    }

    /// Whether an ability's state is dropped, under its name in the save or its name now.
    pub(crate) fn drops_state(&self, saved: &str) -> bool {
        let drops = |name: &str| self.resolve(NameKind::AbilityState, name) == Ok(None);
        drops(saved)
            || matches!(self.resolve(NameKind::Ability, saved), Ok(Some(now)) if drops(&now))
    }
}

/// Every run of eight bytes, read as an id of each kind. Only a real id matches a name.
pub(super) fn possible_ids(bytes: &[u8]) -> impl Iterator<Item = (NameKind, u64)> {
    const fn salted(kind: NameKind) -> (NameKind, u64) {
        (kind, wire_salt(kind.word()))
    }
    const KINDS: [(NameKind, u64); 6] = [
        salted(NameKind::Tag),
        salted(NameKind::Attribute),
        salted(NameKind::Effect),
        salted(NameKind::Ability),
        salted(NameKind::Montage),
        salted(NameKind::Bundle),
    ];
    let words = bytes.array_windows().map(|&word| u64::from_le_bytes(word));
    words.flat_map(|word| KINDS.map(|(kind, salt)| (kind, word ^ salt)))
}

/// What a migration means for one save.
#[derive(Default)]
pub(crate) struct Plan {
    /// The encoded ids to replace.
    swaps: BTreeMap<[u8; 8], [u8; 8]>,
    dropped: BTreeSet<(NameKind, u64)>,
    /// Cooldowns that no longer take any time. They end, but what names them is kept.
    tuned_away: BTreeSet<(NameKind, u64)>,
    /// Each ability's name in the save, by the hash of its name now.
    saved_abilities: BTreeMap<u64, String>,
    pub(super) changes_anything: bool,
}

impl Plan {
    /// Fails, listing them, if any of the names has nowhere to go.
    pub(super) fn new(
        schema: &SchemaData,
        names: &NameList,
        migration: &Migration,
    ) -> Result<Self, LoadError> {
        migration.check_conversions(schema)?;
        let (mut plan, mut gone) = (Self::default(), Vec::new());
        let listed = names.iter().map(|(kind, name)| (*kind, name, true));
        // A rule's own name may occur only inside the game's state, where the save does not list it.
        let rules = migration.rules.iter();
        let ruled = rules.map(|(&(kind, _), (old, _))| (kind, old, false));
        let redirects = schema.tag_redirects.iter();
        let redirected = redirects.map(|(old, _)| (NameKind::Tag, old, false));
        for (kind, old, listed) in listed.chain(ruled).chain(redirected) {
            let Some(new) = migration.resolve(kind, old)? else {
                plan.dropped.insert((kind, kind.hash(old)));
                plan.changes_anything = true;
                continue;
            };
            if kind == NameKind::Effect && schema.is_tuned_away(&new) {
                plan.tuned_away.insert((kind, kind.hash(old)));
                plan.changes_anything = true;
                continue;
            }
            let Some(hash) = schema.current_hash(kind, &new) else {
                let step = old.rsplit_once('.').filter(|_| kind == NameKind::Step);
                let forgotten = step.is_some_and(|(ability, _)| migration.drops_state(ability));
                gone.extend((listed && !forgotten).then_some((kind, new)));
                continue;
            };
            if kind == NameKind::Ability && listed {
                plan.saved_abilities.insert(hash, old.into());
            }
            if hash != kind.hash(old) {
                plan.swap(kind, kind.hash(old), hash);
                plan.changes_anything |= listed;
            }
        }
        if !gone.is_empty() {
            return Err(LoadError::Gone { names: gone });
        }
        Ok(plan)
    }

    fn swap(&mut self, kind: NameKind, old: u64, new: u64) {
        let mut swap = |old: u64, new: u64| self.swaps.insert(old.to_le_bytes(), new.to_le_bytes());
        let salt = wire_salt(kind.word());
        swap(old ^ salt, new ^ salt);
        // A spec holds ids of these three kinds without their salt.
        if let NameKind::Tag | NameKind::Attribute | NameKind::Ability = kind {
            swap(old, new);
        }
    }

    /// Renames ids wherever they are. An id is always eight fixed bytes, which nothing else matches
    /// by chance, so this reaches into the game's own state without knowing its types.
    pub(super) fn rename_in(&self, bytes: &mut [u8]) {
        let mut offset = 0;
        while !self.swaps.is_empty()
            && let Some(word) = bytes[offset..].first_chunk_mut()
        {
            match self.swaps.get(word) {
                Some(new) => (*word, offset) = (*new, offset + 8),
                None => offset += 1,
            }
        }
    }

    /// Whether encoded state holds an id that is dropped.
    pub(crate) fn drops_any_in(&self, bytes: &[u8]) -> bool {
        !self.dropped.is_empty() && possible_ids(bytes).any(|id| self.dropped.contains(&id))
    }

    /// An ability's name in the save.
    pub(crate) fn saved_name<'a>(&'a self, ability: &'a Named<AbilityId>) -> &'a str {
        let saved = self.saved_abilities.get(&ability.hash);
        saved.map_or(ability.name(), String::as_str)
    }

    /// What the schema has for an id, or `None` if it is dropped.
    pub(crate) fn find<T>(
        &self,
        kind: NameKind,
        hash: u64,
        found: Option<T>,
    ) -> Result<Option<T>, LoadError> {
        if self.dropped.contains(&(kind, hash)) || self.tuned_away.contains(&(kind, hash)) {
            return Ok(None);
        }
        let what = || format!("it refers to a {kind} that it does not list");
        found.map(Some).ok_or_else(|| LoadError::damaged(what()))
    }
}

impl SchemaData {
    /// The name of one of the [`possible_ids`], if it is registered.
    pub(super) fn name_of(&self, kind: NameKind, hash: u64) -> Option<&str> {
        let tags = &self.tags;
        Some(match kind {
            NameKind::Tag => tags.info(tags.find(Tag::from_hash(hash))?).tag.name(),
            NameKind::Attribute => {
                let place = self.attributes.find(Attribute::from_hash(hash))?;
                self.attributes.info(place.id).attribute.name()
            }
            NameKind::Effect => self.effects.find(hash)?.id.name(),
            NameKind::Ability => self.abilities.find(hash)?.id.name(),
            NameKind::Montage => self.montages.find(hash)?.0.name(),
            NameKind::Bundle => self.bundles.find(hash)?.0.name(),
            _ => return None,
        })
    }

    /// Whether an effect is the cooldown of an ability that no longer has one.
    fn is_tuned_away(&self, effect: &str) -> bool {
        let ability = effect.strip_suffix(".cooldown");
        ability.is_some_and(|ability| self.current_hash(NameKind::Ability, ability).is_some())
            && self.current_hash(NameKind::Effect, effect).is_none()
    }

    /// The hash that a name has here, if it is registered.
    fn current_hash(&self, kind: NameKind, name: &str) -> Option<u64> {
        let hash = kind.hash(name);
        let exists = match kind {
            NameKind::Tag => {
                return Some(self.tags.info(self.tags.find(Tag::named(name))?).tag.hash);
            }
            NameKind::Set => self.attributes.sets.find(hash).is_some(),
            NameKind::Attribute => self.attributes.find(Attribute::named(name)).is_some(),
            NameKind::Effect => self.effects.find(hash).is_some(),
            NameKind::Ability | NameKind::AbilityState => self.abilities.find(hash).is_some(),
            NameKind::Step => {
                let (ability, step) = name.rsplit_once('.')?;
                let info = self.abilities.find(hash_name(ability, false))?;
                // A data ability whose wait has gone is cancelled, since no designer can write a migration.
                info.program.is_some() || info.code.steps.contains(&step)
            }
            NameKind::Task => self.tasks.find(hash).is_some(),
            NameKind::Component => self.components.find(hash).is_some(),
            NameKind::Montage => self.montages.find(hash).is_some(),
            NameKind::Bundle => self.bundles.find(hash).is_some(),
            NameKind::Payload => self.payloads.find(hash).is_some(),
        };
        exists.then_some(hash)
    }
}
