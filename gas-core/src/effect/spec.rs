//! One application of an effect, before or after it lands.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::magnitude::{Reading, Side};
use super::{Capture, Credit, Effect, Prepared};
use crate::delta::Replicate;
use crate::handle::ActorId;
use crate::hit::Hit;
use crate::id::{AbilityId, EffectId, Tag};
use crate::payload::{AnyPayload, Payload};
use crate::time::Span;

/// What a [`Datum`] records.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Replicate)]
pub(crate) enum Fact {
    /// A caller-set value, by tag.
    Value,
    /// An extra tag of the spec.
    Tag,
    /// A tag of the source, and whether it is asked about exactly. The value is [`HELD`], [`NOT_HELD`]
    /// or [`UNKNOWN`]. One that the spec's definition asks about and that has no datum was not held.
    SourceTag(bool),
    /// A captured attribute, and whether it is live. NaN if it is hidden from this client.
    Captured(Side, Reading, bool),
    /// What interceptors multiplied the duration by, for when it follows a live capture. Its key is 0.
    DurationScale,
    /// One of the rolls in the effect's formulas, by its number. It is NaN on a client that predicts it.
    Roll,
}

pub(super) const HELD: f32 = 0.0;
/// Only a spec whose source is gone says so, having been told by the effect that set it off.
pub(super) const NOT_HELD: f32 = 1.0;
/// The source was gone, or out of this client's sight, before anything asked.
pub(super) const UNKNOWN: f32 = 2.0;

/// One small fact about a spec. They share a list, so that a typical spec needs no heap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Datum {
    /// The name hash of a tag or an attribute.
    #[serde(with = "crate::codec::fixed")]
    pub(crate) key: u64,
    pub(crate) fact: Fact,
    pub(crate) value: f32,
}

impl Capture {
    pub(super) fn fact(self) -> Fact {
        Fact::Captured(self.side, self.reading, self.live)
    }
}

/// The parts of a spec that most applications lack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Context {
    pub(crate) duration: Option<Span>,
    pub(crate) period: Option<Span>,
    pub(crate) causer: Option<u64>,
    pub(crate) hit: Option<Hit>,
    pub(crate) payload: AnyPayload,
    pub(crate) state: AnyPayload,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Captured {
    No,
    /// Not yet, but it came from another effect, so its source may be gone.
    Linked,
    Yes,
}

/// An effect with the details of one application: level, source, caller-set values and context.
///
/// An [`EffectId`] converts into a plain one. The source's attributes and tags are captured when it
/// is applied, or earlier by [`World::capture`](crate::World::capture); a captured spec can be
/// stored and applied after its source is gone.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Spec {
    pub(crate) effect: EffectId,
    /// The definition, if it was built at run time.
    pub(crate) built: Option<Arc<Prepared>>,
    pub(crate) source: Option<ActorId>,
    pub(crate) level: Option<f32>,
    pub(crate) stacks: u32,
    pub(crate) captured: Captured,
    /// The name hash of the ability that made it, or 0.
    pub(crate) ability: u64,
    /// Set where that is not just its source and its ability.
    pub(crate) credit: Option<Arc<Credit>>,
    pub(crate) source_object: Option<u64>,
    pub(crate) context: Option<Arc<Context>>,
    pub(crate) data: SmallVec<[Datum; 5]>,
}

impl Spec {
    /// One stack of a registered effect, at level 1, with no source.
    #[inline]
    pub fn new(effect: EffectId) -> Self {
        Self {
            effect,
            built: None,
            source: None,
            level: None,
            stacks: 1,
            captured: Captured::No,
            ability: 0,
            source_object: None,
            context: None,
            data: SmallVec::new(),
            credit: None,
        }
    }

    /// A spec for a definition built at run time. Its clones share the definition, and specs stack
    /// together if both their names and their definitions are equal. Calculations that it uses must be registered.
    pub fn define(name: &str, effect: Effect) -> Self {
        let id = EffectId::named(name);
        Self {
            built: Some(Arc::new(Prepared::unchecked(id, name, effect))),
            ..Self::new(id)
        }
    }

    /// Sets the instigator, who gets the credit and whose attributes and tags are captured.
    #[inline]
    pub fn with_source(mut self, source: ActorId) -> Self {
        if self.source != Some(source) {
            (self.captured, self.credit) = (Captured::No, None);
        }
        self.source = Some(source);
        self
    }

    /// Sets the level. In an ability it defaults to the ability's.
    pub fn with_level(mut self, level: f32) -> Self {
        self.level = Some(level);
        self
    }

    /// Sets how many stacks it applies.
    pub fn with_stacks(mut self, stacks: u32) -> Self {
        self.stacks = stacks;
        self
    }

    /// Sets a value for [`Magnitude::set_by_caller`](crate::Magnitude::set_by_caller) or a calculation to read.
    pub fn with_value(mut self, tag: Tag, value: f32) -> Self {
        self.put(tag.hash, Fact::Value, value);
        self
    }

    /// Adds a tag that describes this application.
    pub fn with_tag(mut self, tag: Tag) -> Self {
        self.put(tag.hash, Fact::Tag, 0.0);
        self
    }

    /// Replaces the duration of a lasting effect.
    pub fn with_duration(mut self, duration: Span) -> Self {
        self.context_mut().duration = Some(duration);
        self
    }

    /// Replaces the period of a periodic effect.
    pub fn with_period(mut self, period: Span) -> Self {
        self.context_mut().period = Some(period);
        self
    }

    /// Sets the game's id for what physically caused it, such as a projectile.
    pub fn with_causer(mut self, causer: u64) -> Self {
        self.context_mut().causer = Some(causer);
        self
    }

    /// Sets the game's id for what it came from, such as a weapon. In an ability it defaults to the grant's.
    pub fn with_source_object(mut self, object: u64) -> Self {
        self.source_object = Some(object);
        self
    }

    /// Sets where it hit.
    pub fn with_hit(mut self, hit: Hit) -> Self {
        self.context_mut().hit = Some(hit);
        self
    }

    /// Attaches the game's own data. Its cues carry it too.
    pub fn with_payload(mut self, payload: &impl Payload) -> Self {
        self.context_mut().payload = AnyPayload::new(payload);
        self
    }

    /// The definition's id.
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// The instigator, who may be gone.
    pub fn source(&self) -> Option<ActorId> {
        self.source
    }

    /// The level.
    #[inline]
    pub fn level(&self) -> f32 {
        self.level.unwrap_or(1.0)
    }

    /// A caller-set value.
    pub fn value(&self, tag: Tag) -> Option<f32> {
        self.get(tag.hash, Fact::Value)
    }

    /// The ability that made it.
    pub fn ability(&self) -> Option<AbilityId> {
        (self.ability != 0).then(|| AbilityId::from_hash(self.ability))
    }

    /// The cause of what it changes.
    #[inline(always)]
    pub(crate) fn cause(&self) -> crate::event::Cause {
        crate::event::Cause::Effect {
            effect: self.effect,
            source: self.source,
            credit: self.credit(),
        }
    }

    /// The game's id for what physically caused it.
    pub fn causer(&self) -> Option<u64> {
        self.context.as_ref()?.causer
    }

    /// The game's id for what it came from.
    pub fn source_object(&self) -> Option<u64> {
        self.source_object
    }

    /// Where it hit.
    pub fn hit(&self) -> Option<Hit> {
        self.context.as_ref()?.hit
    }

    /// The game's own data, if it is a `T`.
    pub fn payload<T: Payload>(&self) -> Option<T> {
        self.context.as_ref()?.payload.get()
    }

    /// Whether it has been captured, and says nothing but which registered effect it is.
    #[inline]
    pub(super) fn is_bare(&self) -> bool {
        matches!(self, Self {
            effect: _, built: None, source: None, level: None, stacks: 1, captured: Captured::Yes,
            ability: 0, credit: None, source_object: None, context: None, data, } if data.is_empty())
    }

    /// A copy that has other data.
    #[inline(always)]
    pub(super) fn with_data(&self, data: SmallVec<[Datum; 5]>) -> Self {
        Self {
            built: self.built.clone(),
            credit: self.credit.clone(),
            context: self.context.clone(),
            data,
            ..*self
        }
    }

    pub(super) fn context_mut(&mut self) -> &mut Context {
        Arc::make_mut(self.context.get_or_insert_default())
    }

    #[inline]
    pub(super) fn get(&self, key: u64, fact: Fact) -> Option<f32> {
        self.data
            .iter()
            .find(|datum| datum.key == key && datum.fact == fact)
            .map(|datum| datum.value)
    }

    #[inline]
    pub(super) fn put_capture(&mut self, capture: Capture, value: f32) {
        self.put(capture.attribute.hash, capture.fact(), value);
    }

    #[inline]
    pub(super) fn put(&mut self, key: u64, fact: Fact, value: f32) {
        match self
            .data
            .iter_mut()
            .find(|datum| datum.key == key && datum.fact == fact)
        {
            Some(datum) => datum.value = value,
            None => self.data.push(Datum { key, fact, value }),
        }
    }

    pub(crate) fn extra_tags(&self) -> impl Iterator<Item = Tag> {
        self.data
            .iter()
            .filter(|datum| datum.fact == Fact::Tag)
            .map(|datum| Tag::from_hash(datum.key))
    }

    /// Takes on all that `parent`, a spec of `def` with the same source, knows of that source.
    pub(super) fn inherit_source(&mut self, parent: &Self, def: &Prepared) {
        for &(tag, exact) in &def.source_tags {
            self.put(tag.hash, Fact::SourceTag(exact), NOT_HELD);
        }
        for datum in &parent.data {
            if matches!(
                datum.fact,
                Fact::SourceTag(_) | Fact::Captured(Side::Source, ..)
            ) {
                self.put(datum.key, datum.fact, datum.value);
            }
        }
    }

    /// The spec of an effect that this one sets off. It inherits source captures, for when the
    /// source is gone by the time it applies.
    pub(super) fn linked(&self, effect: EffectId) -> Self {
        let mut spec = Self {
            effect,
            built: None,
            stacks: 1,
            captured: Captured::Linked,
            ..self.clone()
        };
        spec.data.retain(|datum| {
            !matches!(
                datum.fact,
                Fact::Tag | Fact::DurationScale | Fact::Roll | Fact::Captured(Side::Target, ..)
            )
        });
        if spec.context.as_ref().is_some_and(|own| {
            own.duration.is_some() || own.period.is_some() || !own.state.is_none()
        }) {
            let context = spec.context_mut();
            (context.duration, context.period, context.state) = (None, None, AnyPayload::NONE);
        }
        spec
    }
}

impl From<EffectId> for Spec {
    #[inline]
    fn from(effect: EffectId) -> Self {
        Self::new(effect)
    }
}

impl From<&Self> for Spec {
    fn from(spec: &Self) -> Self {
        spec.clone()
    }
}
