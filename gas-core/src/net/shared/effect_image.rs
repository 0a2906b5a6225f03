//! A lasting effect as it travels, without what its viewer may not see.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::delta::DecodeError;
use crate::effect::{ActiveEffect, Captured, Context, Datum, Fact, Prepared, Side};
use crate::handle::Id;
use crate::payload::{decode, encode};
use crate::schema::SchemaData;
use crate::time::{Fine, LAST_TICK, LONGEST, SHORTEST, TICK, fine};
use crate::{ActorId, Attribute, Audience, Replicate, Spec};

/// A time or a length as whole ticks and a fraction, which is nearly always 0 and so takes few bits.
#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
struct Time(u64, u32);

impl Time {
    fn of(time: Fine) -> Self {
        Self((time.max(0) / TICK) as u64, (time.max(0) % TICK) as u32)
    }

    fn fine(self) -> Fine {
        self.0.min(2 * LAST_TICK) as Fine * TICK + Fine::from(self.1) % TICK
    }
}

/// The parts that few effects have, encoded as in a save.
#[derive(Clone, Debug, PartialEq, Replicate)]
struct Rare {
    built: Vec<u8>,
    context: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct EffectImage {
    pub(crate) id: Id,
    def: Option<u32>,
    source: Option<ActorId>,
    level: Option<f32>,
    ability: Option<u32>,
    source_object: Option<u64>,
    stacks: u32,
    inhibited: bool,
    executions: u32,
    resumes: u32,
    applied: u64,
    /// The duration and the end.
    timed: Option<(Time, Time)>,
    /// The period and the next execution.
    periodic: Option<(Time, Time)>,
    stack_ends: SmallVec<[Time; 4]>,
    magnitudes: SmallVec<[Option<f32>; 4]>,
    data: SmallVec<[(Id, Fact, Option<f32>); 5]>,
    rare: Option<Box<Rare>>,
}

impl EffectImage {
    /// `own` says whether the viewer owns `actor`, which has the effect.
    pub(crate) fn of(
        schema: &SchemaData,
        effect: &ActiveEffect,
        actor: ActorId,
        own: bool,
    ) -> Self {
        let (spec, def) = (&effect.spec, effect.def(schema));
        let audience = |attribute| {
            schema
                .attributes
                .lookup(attribute)
                .map_or(Audience::Nobody, |info| info.def.audience)
        };
        let datum = |datum: &Datum| {
            let visible = match datum.fact {
                Fact::Captured(Side::Source, ..) if spec.source != Some(actor) => {
                    audience(Attribute::from_hash(datum.key)) == Audience::All
                }
                Fact::Captured(..) => audience(Attribute::from_hash(datum.key)).includes(own),
                _ => true,
            };
            (Id(datum.key), datum.fact, visible.then_some(datum.value))
        };
        // Definitions and contexts are plain data, which always encodes.
        let rare = || Rare {
            built: spec
                .built
                .as_ref()
                .and_then(|built| encode("", built).ok())
                .unwrap_or_default(),
            context: spec
                .context
                .as_ref()
                .and_then(|context| encode("", context).ok())
                .unwrap_or_default(),
        };
        let magnitudes = def.modifiers.iter().zip(&effect.magnitudes);
        Self {
            id: effect.id,
            def: spec.built.is_none().then_some(effect.def),
            source: spec.source,
            level: spec.level.filter(|&level| level != 1.0),
            ability: schema.abilities.position(spec.ability),
            source_object: spec.source_object,
            stacks: effect.stacks,
            inhibited: effect.inhibited,
            executions: effect.executions,
            resumes: effect.resumes,
            applied: effect.applied,
            timed: effect
                .duration
                .zip(effect.end)
                .map(|(duration, end)| (Time::of(duration), Time::of(end))),
            periodic: (effect.period > 0).then(|| (Time::of(effect.period), Time::of(effect.next))),
            stack_ends: effect.stack_ends.iter().map(|&end| Time::of(end)).collect(),
            magnitudes: magnitudes
                .map(|(modifier, &magnitude)| {
                    audience(modifier.attribute)
                        .includes(own)
                        .then_some(magnitude)
                })
                .collect(),
            data: spec.data.iter().map(datum).collect(),
            rare: (spec.built.is_some() || spec.context.is_some()).then(|| Box::new(rare())),
        }
    }

    pub(crate) fn name<'s>(&self, schema: &'s SchemaData) -> &'s str {
        self.def
            .and_then(|def| schema.effects.get(def as usize))
            .map_or("(built at run time)", |def| def.id.name())
    }

    /// The effect, confirmed as of `tick`. Its `seq` is left for the caller.
    pub(crate) fn restore(
        &self,
        schema: &SchemaData,
        tick: u64,
    ) -> Result<ActiveEffect, DecodeError> {
        self.try_restore(schema, fine(tick) - TICK)
            .ok_or(DecodeError::invalid("effect"))
    }

    /// Nothing is due before `earliest`, which bounds the work of catching up.
    fn try_restore(&self, schema: &SchemaData, earliest: Fine) -> Option<ActiveEffect> {
        let rare = self.rare.as_deref();
        let (index, mut spec) = match self.def {
            Some(index) => (index, Spec::new(schema.effects.get(index as usize)?.id.id)),
            None => {
                let built =
                    Prepared::adopt(&Arc::new(decode("", &rare?.built).ok()?), schema).ok()?;
                (
                    u32::MAX,
                    Spec {
                        built: Some(built.clone()),
                        ..Spec::new(built.id.id)
                    },
                )
            }
        };
        if let Some(rare) = rare.filter(|rare| !rare.context.is_empty()) {
            spec.context = Some(Arc::new(decode::<Context>("", &rare.context).ok()?));
        }
        (spec.source, spec.level, spec.source_object, spec.captured) =
            (self.source, self.level, self.source_object, Captured::Yes);
        spec.ability = self.ability.map_or(Some(0), |ability| {
            Some(schema.abilities.get(ability as usize)?.id.hash)
        })?;
        spec.data = self
            .data
            .iter()
            .map(|&(key, fact, value)| Datum {
                key: key.0,
                fact,
                value: value.unwrap_or(f32::NAN),
            })
            .collect();
        let length = |time: Time| time.fine().clamp(SHORTEST, LONGEST);
        let effect = ActiveEffect {
            id: self.id,
            seq: 0,
            def: index,
            stacks: self.stacks,
            inhibited: self.inhibited,
            executions: self.executions,
            resumes: self.resumes,
            applied: self.applied.min(LAST_TICK),
            duration: self.timed.map(|timed| length(timed.0)),
            end: self.timed.map(|timed| timed.1.fine().max(earliest)),
            period: self.periodic.map_or(0, |periodic| length(periodic.0)),
            next: self.periodic.map_or(0, |periodic| {
                periodic
                    .1
                    .fine()
                    .max(if self.inhibited { 0 } else { earliest })
            }),
            stack_ends: self
                .stack_ends
                .iter()
                .map(|end| end.fine().max(earliest))
                .collect(),
            magnitudes: self
                .magnitudes
                .iter()
                .map(|magnitude| magnitude.unwrap_or(f32::NAN))
                .collect(),
            spec,
        };
        let finite = self
            .magnitudes
            .iter()
            .chain(self.data.iter().map(|datum| &datum.2))
            .flatten()
            .all(|value| value.is_finite());
        (finite && effect.is_valid(schema)).then_some(effect)
    }
}

impl ActiveEffect {
    /// Whether it fits its definition, for one that came from outside.
    pub(crate) fn is_valid(&self, schema: &SchemaData) -> bool {
        let def = self.def(schema);
        let modifiers = if def.modifies_current() {
            def.modifiers.len()
        } else {
            0
        };
        !def.is_instant()
            && self.spec.level().is_finite()
            && (1..=def.stacking.as_ref().map_or(1, |stacking| stacking.limit))
                .contains(&self.stacks)
            && (self.stack_ends.is_empty()
                || (self.stack_ends.len() == self.stacks as usize && self.stack_ends.is_sorted()))
            && (self.period > 0) == def.period.is_some()
            && self.magnitudes.len() == modifiers
    }
}
