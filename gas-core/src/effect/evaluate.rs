//! Capturing attributes and tags, and working out magnitudes.

use smallvec::SmallVec;

use super::active::DefRef;
use super::calculation::Function;
use super::magnitude::Input;
use super::spec::{HELD, UNKNOWN};
use super::stacking::MAX_STACKS;
use super::{
    CalcCx, Capture, Captured, Fact, Lifetime, Magnitude, Prepared, Reading, Side, Spec, Timing,
};
use crate::error::Error;
use crate::handle::ActorIndex;
use crate::hit::Hit;
use crate::id::{CurveId, Tag};
use crate::runtime::{ActorRef, View};
use crate::tag::TagQuery;
use crate::time::{Fine, SHORTEST, Span};

impl Capture {
    /// `None` if the actor lacks the attribute, and NaN if it is hidden from this client.
    pub(super) fn read(self, actor: ActorRef<'_>) -> Option<f32> {
        self.read_at(actor, actor.view.schema.attributes.find(self.attribute)?)
    }

    #[inline]
    fn read_at(self, actor: ActorRef<'_>, place: crate::attribute::Place) -> Option<f32> {
        let slot = actor.values().get(place)?;
        Some(match self.reading {
            Reading::Current | Reading::Hit => slot.current,
            Reading::Base => slot.base,
            Reading::Bonus => slot.current - slot.base,
        })
    }
}

impl Spec {
    #[inline]
    pub(crate) fn source_passes(&self, query: &TagQuery) -> bool {
        query.test(&|tag, exact| self.get(tag.hash, Fact::SourceTag(exact)) == Some(HELD))
    }
}

impl<'w> View<'w> {
    /// A spec's definition, and its number if it is registered.
    #[inline]
    pub(crate) fn resolve<'s>(
        schema: &'s crate::schema::SchemaData,
        spec: &mut Spec,
    ) -> Result<(u32, DefRef<'s>), Error> {
        if let Some(built) = &mut spec.built {
            *built = Prepared::adopt(built, schema)?;
            spec.effect = built.id.id;
            return Ok((u32::MAX, DefRef::Built(built.clone())));
        }
        let index = schema
            .effects
            .position(spec.effect.hash)
            .ok_or_else(|| spec.effect.unregistered())?;
        let def = &schema.effects[index as usize];
        spec.effect = def.id.id;
        Ok((index, DefRef::Registered(def)))
    }

    #[inline(always)]
    pub(super) fn check_spec(self, def: &Prepared, spec: &Spec) -> Result<(), Error> {
        if spec.level.is_some_and(|level| !level.is_finite())
            || spec.stacks != 1
            || !spec.data.is_empty()
            || spec.context.is_some()
        {
            self.check_details(def, spec)?;
        }
        match spec.source {
            Some(source) if self.store.sees_all_actors() => match self.store.index(source) {
                Err(Error::StaleActor { .. }) if spec.captured != Captured::No => Ok(()),
                found => found.map(drop),
            },
            _ => Ok(()),
        }
    }

    fn check_details(self, def: &Prepared, spec: &Spec) -> Result<(), Error> {
        if !spec.level().is_finite() {
            return Err(Error::not_finite(format!("the level of `{}`", def.id)));
        }
        if !(1..=MAX_STACKS).contains(&spec.stacks) {
            return Err(Error::invalid(format!(
                "`{}` is given {} stacks: it takes 1 to {MAX_STACKS}",
                def.id, spec.stacks
            )));
        }
        for datum in spec
            .data
            .iter()
            .filter(|datum| matches!(datum.fact, Fact::Value | Fact::Tag))
        {
            let id = self.schema.tags.id(Tag::from_hash(datum.key))?;
            if !datum.value.is_finite() {
                return Err(Error::not_finite(format!(
                    "the value `{}` of `{}`",
                    self.schema.tags.info(id).tag,
                    def.id
                )));
            }
        }
        let Some(context) = &spec.context else {
            return Ok(());
        };
        if (context.duration.is_some() && def.is_instant())
            || (context.period.is_some() && def.period.is_none())
        {
            return Err(Error::invalid(format!(
                "`{}` is given a duration or a period that it has no use for",
                def.id
            )));
        }
        context.hit.as_ref().map_or(Ok(()), Hit::check)?;
        context.payload.check()
    }

    /// Whether a spec has a source that is gone, or that this client does not see.
    pub(super) fn lacks_source(self, spec: &Spec) -> bool {
        spec.source
            .is_some_and(|source| self.store.find(source).is_none())
    }

    pub(crate) fn capture(self, mut spec: Spec) -> Result<Spec, Error> {
        let (_, def) = Self::resolve(self.schema, &mut spec)?;
        self.check_spec(&def, &spec)?;
        let is_new = spec.captured != Captured::Yes;
        self.capture_source(&def, &mut spec)?;
        if is_new && def.plan.reads_hit {
            self.capture_for_hit(None, &def, &mut spec);
        }
        self.credit_master(&mut spec);
        Ok(spec)
    }

    fn capture_source(self, def: &Prepared, spec: &mut Spec) -> Result<(), Error> {
        let state = std::mem::replace(&mut spec.captured, Captured::Yes);
        if state == Captured::Yes {
            return Ok(());
        }
        let Some(source) = spec.source.and_then(|source| self.store.find(source)) else {
            return self.capture_absent(def, spec, state);
        };
        let source = self.actor_at(source);
        for &(capture, place) in &def.plan.source_reads {
            spec.put_capture(capture, capture.read_at(source, place).unwrap_or(0.0));
        }
        if state == Captured::Linked || !def.source_tags.is_empty() {
            spec.data
                .retain(|datum| !matches!(datum.fact, Fact::SourceTag(_)));
        }
        for &(tag, exact) in &def.source_tags {
            let held = if exact {
                source.has_exact_tag(tag)
            } else {
                source.has_tag(tag)
            };
            if held {
                spec.put(tag.hash, Fact::SourceTag(exact), HELD);
            }
        }
        Ok(())
    }

    /// What no one recorded of a source that is not here is left out, so that reading it fails.
    #[cold]
    fn capture_absent(self, def: &Prepared, spec: &mut Spec, state: Captured) -> Result<(), Error> {
        for &(capture, place) in &def.plan.source_reads {
            if spec.source.is_none() && state == Captured::No {
                let attribute = &self.schema.attributes.info(place.id).attribute;
                return Err(Error::invalid(format!(
                    "`{}` reads `{attribute}` of its source, but has none: use `Spec::with_source`",
                    def.id
                )));
            }
            let unseen = spec.source.is_some() && !self.store.sees_all_actors();
            if unseen && spec.get(capture.attribute.hash, capture.fact()).is_none() {
                spec.put_capture(capture, f32::NAN);
            }
        }
        for &(tag, exact) in &def.source_tags {
            if spec.source.is_some() && spec.get(tag.hash, Fact::SourceTag(exact)).is_none() {
                spec.put(tag.hash, Fact::SourceTag(exact), UNKNOWN);
            }
        }
        Ok(())
    }

    pub(crate) fn capture_both(
        self,
        who: ActorIndex,
        def: &Prepared,
        spec: &mut Spec,
    ) -> Result<(), Error> {
        self.capture_source(def, spec)?;
        for &(capture, place) in &def.plan.target_reads {
            let value = capture.read_at(self.actor_at(who), place);
            spec.put_capture(capture, value.unwrap_or(0.0));
        }
        if def.plan.reads_hit {
            self.capture_for_hit(Some(who), def, spec);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn calc(self, who: ActorIndex, def: &'w Prepared, spec: &'w Spec) -> CalcCx<'w> {
        CalcCx {
            view: self,
            def,
            spec,
            who,
            stacks: spec.stacks,
        }
    }
}

impl CalcCx<'_> {
    /// The value of one of the calculation's declared captures.
    pub fn captured(&self, capture: Capture) -> Result<f32, Error> {
        let Some(stored) = self.spec.get(capture.attribute.hash, capture.fact()) else {
            self.view.store.cannot_know();
            let table = &self.view.schema.attributes;
            let attribute = &table.lookup(capture.attribute)?.attribute;
            if self.def.captures.contains(&capture) {
                return Err(self.unrecorded(attribute));
            }
            return Err(Error::invalid(format!(
                "`{}` reads `{attribute}` in a way that `CAPTURES` does not declare",
                self.def.id
            )));
        };
        let live = || {
            if capture.reading == Reading::Hit {
                return self
                    .view
                    .read_for_hit(capture, Some(self.who), self.def, self.spec);
            }
            capture.read(if capture.side == Side::Source {
                self.source()
                    .filter(|source| self.view.store.leaving != Some(source.who))?
            } else {
                self.target()
            })
        };
        let value = capture.live.then(live).flatten().unwrap_or(stored);
        if value.is_nan() {
            let hidden = self.view.schema.attributes.lookup(capture.attribute)?;
            self.view.store.unpredictable.raise_for(hidden.place.id);
            return Ok(0.0);
        }
        Ok(value)
    }

    /// Whether the source had a tag when the spec was captured. A spec without a source had none.
    pub(super) fn source_had(&self, tag: Tag, exact: bool) -> Result<bool, Error> {
        let name = || self.view.schema.tags.named(tag);
        match self.spec.get(tag.hash, Fact::SourceTag(exact)) {
            _ if !self.def.source_tags.contains(&(tag, exact)) => Err(Error::invalid(format!(
                "`{}` asks whether its source had `{}`, which `SOURCE_TAGS` does not declare",
                self.def.id,
                name()
            ))),
            Some(UNKNOWN) => {
                self.view.store.cannot_know();
                Err(self.unrecorded(name()))
            }
            known => Ok(known == Some(HELD)),
        }
    }

    #[cold]
    fn unrecorded(&self, what: impl std::fmt::Display) -> Error {
        Error::invalid(format!(
            "`{}` reads `{what}` of a source that is not there: have the effect that sets it off read it too",
            self.def.id
        ))
    }

    /// A registered curve's value at the spec's level.
    pub fn curve(&self, curve: CurveId) -> Result<f32, Error> {
        self.curve_at(curve, self.spec.level())
    }

    pub(super) fn curve_at(&self, curve: CurveId, input: f32) -> Result<f32, Error> {
        let found = self.view.schema.curves.find(curve.hash);
        Ok(found.ok_or_else(|| curve.unregistered())?.1.at(input))
    }

    #[inline]
    pub(crate) fn magnitude(&self, magnitude: &Magnitude) -> Result<f32, Error> {
        magnitude
            .constant()
            .map_or_else(|| self.variable_magnitude(magnitude), Ok)
    }

    fn variable_magnitude(&self, magnitude: &Magnitude) -> Result<f32, Error> {
        let mut input = match &magnitude.input {
            Input::Constant(value) => *value,
            Input::Level => self.spec.level(),
            Input::Caller(tag) => self.caller_value(*tag)?,
            Input::Capture(capture) => self.captured(*capture)?,
            Input::Formula(formula, first_roll) => self.formula(formula, *first_roll)?,
            Input::Custom(used) => match used.function(self.view.schema) {
                Some(Function::Magnitude(calculate)) => calculate(self)?,
                _ => return Err(Error::unregistered("magnitude", &used.name)),
            },
        };
        if let Some(curve) = magnitude.curve {
            input = self.curve_at(curve, input)?;
        }
        Some(magnitude.shape(input))
            .filter(|value| value.is_finite())
            .ok_or_else(|| Error::not_finite(format!("a magnitude of `{}`", self.def.id)))
    }

    /// The magnitude of one stack of each modifier.
    #[inline(always)]
    pub(super) fn magnitudes(&self) -> Result<SmallVec<[f32; 4]>, Error> {
        let plan = &self.def.plan;
        match plan.modifiers.len() {
            few @ ..=4 if plan.constant => {
                Ok(SmallVec::from_buf_and_len(plan.first_constants, few))
            }
            _ => self.variable_magnitudes(),
        }
    }

    pub(super) fn variable_magnitudes(&self) -> Result<SmallVec<[f32; 4]>, Error> {
        let mut magnitudes = SmallVec::new();
        for modifier in &self.def.modifiers {
            // Whether it counts must be known too.
            for (tag, exact) in modifier.if_source.tags() {
                self.source_had(tag, exact)?;
            }
            magnitudes.push(self.magnitude(&modifier.magnitude)?);
        }
        Ok(magnitudes)
    }

    #[inline]
    pub(super) fn span(&self, timing: &Timing) -> Result<Span, Error> {
        Ok(timing.span(self.magnitude(&timing.amount)?))
    }

    fn length(
        &self,
        part: &str,
        given: Option<Span>,
        timing: Option<&Timing>,
        factor: f32,
    ) -> Result<Option<Fine>, Error> {
        let mut span = match (given, timing) {
            (Some(span), _) => span,
            (None, Some(timing)) => self.span(timing)?,
            (None, None) => return Ok(None),
        };
        span.amount *= f64::from(factor);
        span.at_least(SHORTEST, self.view.schema.tick_rate, || {
            format!("the {part} of `{}`", self.def.id)
        })
        .map(Some)
    }

    #[inline(always)]
    pub(crate) fn duration(&self, factor: f32) -> Result<Option<Fine>, Error> {
        let given = self.spec.context.as_ref().and_then(|own| own.duration);
        match (&self.def.lifetime, given) {
            (_, None) if factor == 1.0 && self.def.plan.duration.is_some() => {
                Ok(self.def.plan.duration)
            }
            (Lifetime::Timed(timing), _) => self.length("duration", given, Some(timing), factor),
            (_, None) => Ok(None),
            _ => self.length("duration", given, None, factor),
        }
    }

    /// 0 if it has none.
    #[inline(always)]
    pub(super) fn period(&self) -> Result<Fine, Error> {
        let given = self.spec.context.as_ref().and_then(|own| own.period);
        match (given, &self.def.period, self.def.plan.period) {
            (None, None, _) => Ok(0),
            (None, _, Some(constant)) => Ok(constant),
            (_, timing, _) => Ok(self
                .length("period", given, timing.as_ref(), 1.0)?
                .unwrap_or(0)),
        }
    }
}
