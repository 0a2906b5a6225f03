//! The schema: all of a game's tags, sets, effects and abilities, built once and shared.

mod audiences;
mod builder;
mod check;
mod from_data;
mod manifest;

use std::fmt;
use std::sync::Arc;

pub use builder::{IntoNamed, SchemaBuilder};
pub use builder::{MAX_REACTION_DEPTH, MAX_REACTIONS, MAX_TICK_RATE};
pub(crate) use check::{Checker, Problems};
pub use check::{Problem, SchemaError};

use crate::ability::{AbilityInfo, Bundle};
use crate::attribute::Attributes;
use crate::component::ComponentInfo;
use crate::curve::Curve;
use crate::effect::{Prepared, Registered};
use crate::error::Error;
use crate::id::{AbilityId, Attribute, BundleId, CurveId, EffectId, MontageId, SetId, Tag};
use crate::montage::Montage;
use crate::name::{Named, Table};
use crate::payload::PayloadInfo;
use crate::tag::{TagQuery, TagTree};
use crate::task::TaskInfo;
use crate::text::Text;
use crate::time::{Fine, Interval};

/// Where reactions are taken to have no end.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct ReactionLimits {
    /// How many may follow from one another without reaching a new actor.
    pub(crate) depth: u32,
    /// How many may follow from one change, apart from those that follow from it directly.
    pub(crate) total: u32,
}

impl ReactionLimits {
    const DEFAULT: Self = Self {
        depth: 64,
        total: 100_000,
    };
}

pub(crate) const DEFAULT_HISTORY: u64 = 256;

pub(crate) struct SchemaData {
    /// By tag, or empty if no tag has an audience.
    pub(crate) tag_audiences: Vec<Option<crate::attribute::Audience>>,
    /// Whether any component is a [`Movement`](crate::Movement).
    pub(crate) any_movement: bool,
    /// How many ticks back a value is known.
    pub(crate) history: u64,
    /// Those of one tag are together.
    pub(crate) thresholds: Vec<(Tag, crate::attribute::Threshold)>,
    pub(crate) tick_rate: u32,
    pub(crate) reaction_limits: ReactionLimits,
    pub(crate) tags: TagTree,
    pub(crate) attributes: Attributes,
    pub(crate) curves: Table<(Named<CurveId>, Curve)>,
    pub(crate) calculations: Table<Registered>,
    pub(crate) effects: Table<Prepared>,
    pub(crate) abilities: Table<AbilityInfo>,
    pub(crate) bundles: Table<(Named<BundleId>, Bundle)>,
    pub(crate) montages: Table<(Named<MontageId>, Montage)>,
    pub(crate) tasks: Table<TaskInfo>,
    pub(crate) components: Table<ComponentInfo>,
    pub(crate) payloads: Table<PayloadInfo>,
    /// By tag: whether some ability is triggered or cancelled by it.
    pub(crate) tag_moves_abilities: Vec<bool>,
    pub(crate) client_events: Vec<Tag>,
    pub(crate) common_tags: Vec<Tag>,
    /// Old and new names of tags, as they were given.
    pub(crate) tag_redirects: Vec<(String, String)>,
    /// By the `key` of each id.
    pub(crate) texts: std::collections::BTreeMap<u64, Text>,
    pub(crate) hash: u64,
}

impl SchemaData {
    #[inline]
    pub(crate) fn interval(&self, length: Fine) -> Interval {
        let (length, rate) = (length.max(0), self.tick_rate);
        Interval { length, rate }
    }
}

/// All that a game's worlds can contain. Cloning it is cheap.
///
/// Its ids and its hash depend on names and definitions, never on the order of registration.
#[derive(Clone)]
pub struct Schema(pub(crate) Arc<SchemaData>);

impl Schema {
    /// Starts a schema with 60 ticks a second and nothing registered.
    pub fn builder() -> SchemaBuilder {
        SchemaBuilder::new()
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.0.tick_rate
    }

    /// A hash of every name and definition. It cannot see the code of abilities, hooks and calculations.
    pub fn hash(&self) -> u64 {
        self.0.hash
    }

    /// The declared name of a tag, attribute, set, effect, curve, ability, bundle or montage.
    pub fn name(&self, id: impl SchemaId) -> Option<&str> {
        id.name_in(self)
    }

    /// Fails, with an error that names it, unless an id is registered.
    pub fn require(&self, id: impl SchemaId) -> Result<(), Error> {
        id.name_in(self).map(drop).ok_or_else(|| id.missing())
    }

    /// What players are shown of something, as it was written. A [`Preview`](crate::Preview) has an ability's with its numbers.
    pub fn text(&self, id: impl SchemaId) -> Option<&Text> {
        self.0.texts.get(&id.key())
    }

    /// Whether the tags that describe an ability pass a query.
    pub fn ability_matches(&self, ability: AbilityId, query: &TagQuery) -> bool {
        let Some(info) = self.0.abilities.find(ability.hash) else {
            return false;
        };
        query.test(&|tag, exact| match exact {
            true => info.def.tags.contains(&tag),
            false => self.0.tags.overlaps(&info.def.tags, &[tag]),
        })
    }

    /// The tag of this name, following redirects. Case does not matter.
    pub fn tag(&self, name: &str) -> Result<Tag, Error> {
        let id = self.0.tags.find(Tag::named(name));
        let id = id.ok_or_else(|| Error::unregistered("tag", name))?;
        Ok(self.0.tags.info(id).tag.id)
    }

    /// The parent of a tag: `A` for `A.B`.
    pub fn parent(&self, tag: Tag) -> Option<Tag> {
        let tags = &self.0.tags;
        Some(tags.info(tags.info(tags.find(tag)?).parent?).tag.id)
    }

    /// Whether holding `held` satisfies `wanted`: it is that tag or one of its descendants.
    pub fn satisfies(&self, held: Tag, wanted: Tag) -> bool {
        self.0.tags.satisfies(held, wanted)
    }

    /// A registered curve.
    pub fn curve(&self, curve: CurveId) -> Option<&Curve> {
        self.0.curves.find(curve.hash).map(|(_, curve)| curve)
    }

    /// Every tag, implied parents included, by name.
    pub fn tags(&self) -> impl Iterator<Item = &Named<Tag>> {
        self.0.tags.infos.iter().map(|info| &info.tag)
    }

    /// Every attribute set, by name.
    pub fn sets(&self) -> impl Iterator<Item = &Named<SetId>> {
        self.0.attributes.sets.iter().map(|info| &info.set)
    }

    /// The attributes of a set, in the order of its definition.
    pub fn attributes(&self, set: SetId) -> impl Iterator<Item = &Named<Attribute>> {
        let table = &self.0.attributes;
        let infos = table.set_id(set).map_or(&[][..], |set| table.of_set(set));
        infos.iter().map(|info| &info.attribute)
    }

    /// Every curve, by name.
    pub fn curves(&self) -> impl Iterator<Item = &Named<CurveId>> {
        self.0.curves.iter().map(|(id, _)| id)
    }

    /// Every effect, by name, the costs and cooldowns of abilities included.
    pub fn effects(&self) -> impl Iterator<Item = &Named<EffectId>> {
        self.0.effects.iter().map(|def| &def.id)
    }

    /// Every ability, by name.
    pub fn abilities(&self) -> impl Iterator<Item = &Named<AbilityId>> {
        self.0.abilities.iter().map(|info| &info.id)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({:016x})", self.0.hash)
    }
}

/// An id whose name a [`Schema`] knows. It cannot be implemented outside gas.
pub trait SchemaId: sealed::Lookup {}

mod sealed {
    pub trait Lookup: Copy {
        fn name_in(self, schema: &super::Schema) -> Option<&str>;
        fn missing(self) -> super::Error;
        fn key(self) -> u64;
    }
}

macro_rules! schema_ids {
    ($($id:ty => |$data:ident, $value:ident| $name:expr;)*) => {$(
        impl SchemaId for $id {}

        impl sealed::Lookup for $id {
            fn name_in(self, schema: &Schema) -> Option<&str> {
                let ($data, $value) = (&*schema.0, self);
                Some($name.name())
            }

            fn missing(self) -> Error {
                self.unregistered()
            }

            fn key(self) -> u64 {
                <$id>::key(self)
            }
        }
    )*};
}

schema_ids! {
    Tag => |data, id| data.tags.info(data.tags.find(id)?).tag;
    Attribute => |data, id| data.attributes.info(data.attributes.find(id)?.id).attribute;
    SetId => |data, id| data.attributes.sets.find(id.hash)?.set;
    CurveId => |data, id| data.curves.find(id.hash)?.0;
    EffectId => |data, id| data.effects.find(id.hash)?.id;
    AbilityId => |data, id| data.abilities.find(id.hash)?.id;
    BundleId => |data, id| data.bundles.find(id.hash)?.0;
    MontageId => |data, id| data.montages.find(id.hash)?.0;
}
