//! Finding effects.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Effect, Effects, Prepared, Spec};
use crate::error::Error;
use crate::handle::ActorId;
use crate::id::{Attribute, EffectId, Tag};
use crate::schema::{Schema, SchemaData};
use crate::tag::TagQuery;

/// Which effects to find, remove or be immune to. Every condition given must hold; with none,
/// every effect matches. Results come oldest first unless ordered otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct EffectQuery {
    pub(crate) tags: TagQuery,
    pub(crate) effect: Option<EffectId>,
    pub(crate) source: Option<ActorId>,
    pub(crate) attribute: Option<Attribute>,
    order: Order,
    limit: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Order {
    #[default]
    Oldest,
    Newest,
    Soonest,
}

impl EffectQuery {
    /// Matches every effect.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only effects whose tags pass: those that describe it, those it grants, and its spec's own.
    pub fn tags(self, query: impl Into<TagQuery>) -> Self {
        Self {
            tags: self.tags.and(query),
            ..self
        }
    }

    /// Only effects without this tag.
    pub fn without(self, tag: Tag) -> Self {
        self.tags(TagQuery::none([tag]))
    }

    /// Only this definition.
    pub fn effect(self, effect: EffectId) -> Self {
        Self {
            effect: Some(effect),
            ..self
        }
    }

    /// Only effects from this source.
    pub fn source(self, source: ActorId) -> Self {
        Self {
            source: Some(source),
            ..self
        }
    }

    /// Only effects with a modifier on this attribute.
    pub fn modifies(self, attribute: Attribute) -> Self {
        Self {
            attribute: Some(attribute),
            ..self
        }
    }

    /// Orders results from the newest to the oldest.
    pub fn newest_first(self) -> Self {
        Self {
            order: Order::Newest,
            ..self
        }
    }

    /// Orders results by when they end, with infinite effects last.
    pub fn soonest_first(self) -> Self {
        Self {
            order: Order::Soonest,
            ..self
        }
    }

    /// Keeps only the first so many results.
    pub fn limit(self, limit: u32) -> Self {
        Self {
            limit: Some(limit),
            ..self
        }
    }

    /// Fails, with an error that names it, if it asks about a tag or an attribute that the schema lacks.
    pub fn check(&self, schema: &Schema) -> Result<(), Error> {
        self.tags.check(schema)?;
        self.attribute
            .map_or(Ok(()), |attribute| schema.require(attribute))
    }

    /// Whether a plain application of an effect, from this source, would match. One that is not
    /// registered counts as having no tags and no modifiers.
    pub fn matches_definition(
        &self,
        schema: &Schema,
        effect: EffectId,
        source: Option<ActorId>,
    ) -> bool {
        let spec = Spec {
            source,
            ..Spec::new(effect)
        };
        match schema.0.effects.find(effect.hash) {
            Some(def) => self.matches(&schema.0, def, &spec),
            None => self.matches(
                &schema.0,
                &Prepared::unchecked(effect, "", Effect::instant()),
                &spec,
            ),
        }
    }

    pub(super) fn matches(&self, schema: &SchemaData, def: &Prepared, spec: &Spec) -> bool {
        self.effect.is_none_or(|effect| effect == spec.effect)
            && self.source.is_none_or(|source| spec.source == Some(source))
            && self.attribute.is_none_or(|attribute| {
                def.modifiers
                    .iter()
                    .any(|modifier| modifier.attribute == attribute)
            })
            && self
                .tags
                .test(&|wanted, exact| def.carries(schema, spec, wanted, exact))
    }

    /// Whether it singles out an effect: by its id, by a tag that it grants, or by a parent of that
    /// tag within `Cooldown`. Another parent, such as `Debuff`, is too wide to count.
    pub(super) fn names(&self, schema: &SchemaData, def: &Prepared) -> bool {
        const COOLDOWN: Tag = Tag::new("Cooldown");
        let tree = &schema.tags;
        let names_grant = |(named, exact): (Tag, bool)| {
            let family = !exact && tree.satisfies(named, COOLDOWN);
            def.grants.iter().any(|&granted| {
                tree.satisfies(granted, named) && (family || tree.satisfies(named, granted))
            })
        };
        self.effect == Some(def.id.id) || self.tags.tags().any(names_grant)
    }

    /// The slots of the matching effects, in order, leaving out the one at `except`.
    pub(super) fn select(
        &self,
        schema: &SchemaData,
        effects: &Effects,
        except: Option<u32>,
    ) -> SmallVec<[u32; 16]> {
        let mut found: SmallVec<[_; 16]> = effects
            .iter()
            .filter(|&(slot, effect)| {
                Some(slot) != except && self.matches(schema, effect.def(schema), &effect.spec)
            })
            .collect();
        found.sort_unstable_by_key(|(_, effect)| match self.order {
            Order::Oldest => (0, effect.seq),
            Order::Newest => (0, !effect.seq),
            Order::Soonest => (effect.end.unwrap_or(i64::MAX), effect.seq),
        });
        found
            .iter()
            .take(self.limit.map_or(usize::MAX, |limit| limit as usize))
            .map(|&(slot, _)| slot)
            .collect()
    }
}

impl From<EffectId> for EffectQuery {
    fn from(effect: EffectId) -> Self {
        Self::new().effect(effect)
    }
}

impl From<Tag> for EffectQuery {
    fn from(tag: Tag) -> Self {
        Self::new().tags(tag)
    }
}

impl From<&Self> for EffectQuery {
    fn from(query: &Self) -> Self {
        query.clone()
    }
}
