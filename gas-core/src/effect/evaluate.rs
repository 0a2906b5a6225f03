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
    pub(crate) fn read(self, actor: ActorRef<'_>) -> Option<f32> {
        let slot = actor
            .state
            .attributes
            .get(actor.view.schema.attributes.find(self.attribute)?)?;
        Some(match self.reading {
            Reading::Current => slot.current,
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

    #[inline]
    pub(crate) fn check_spec(self, def: &Prepared, spec: &Spec) -> Result<(), Error> {
        if spec.level.is_some()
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
        self.capture_source(&def, &mut spec)?;
        Ok(spec)
    }

    pub(crate) fn capture_source(self, def: &Prepared, spec: &mut Spec) -> Result<(), Error> {
        let captures = || {
            def.captures
                .iter()
                .filter(|capture| capture.side == Side::Source)
        };
        let state = std::mem::replace(&mut spec.captured, Captured::Yes);
        if state == Captured::Yes {
            return Ok(());
        }
        if let Some(capture) = captures()
            .next()
            .filter(|_| spec.source.is_none() && state == Captured::No)
        {
            let attribute = &self.schema.attributes.lookup(capture.attribute)?.attribute;
            return Err(Error::invalid(format!(
                "`{}` reads `{attribute}` of its source, but has none: use `Spec::with_source`",
                def.id
            )));
        }
        let source = spec
            .source
            .and_then(|source| self.store.find(source))
            .map(|who| self.actor_at(who));
        let unseen = self.lacks_source(spec) && !self.store.sees_all_actors();
        for capture in captures() {
            let inherited = || {
                spec.get(capture.attribute.hash, capture.fact())
                    .or(unseen.then_some(f32::NAN))
            };
            // What no one recorded is left out, so that reading it fails.
            let read = |source| Some(capture.read(source).unwrap_or(0.0));
            if let Some(value) = source.map_or_else(inherited, read) {
                spec.put(capture.attribute.hash, capture.fact(), value);
            }
        }
        let Some(source) = source else {
            for &(tag, exact) in &def.source_tags {
                if spec.source.is_some() && spec.get(tag.hash, Fact::SourceTag(exact)).is_none() {
                    spec.put(tag.hash, Fact::SourceTag(exact), UNKNOWN);
                }
            }
            return Ok(());
        };
        spec.data
            .retain(|datum| !matches!(datum.fact, Fact::SourceTag(_)));
        for &(tag, exact) in &def.source_tags {
            if if exact {
                source.has_exact_tag(tag)
            } else {
                source.has_tag(tag)
            } {
                spec.put(tag.hash, Fact::SourceTag(exact), HELD);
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
        for capture in def
            .captures
            .iter()
            .filter(|capture| capture.side == Side::Target)
        {
            spec.put(
                capture.attribute.hash,
                capture.fact(),
                capture.read(self.actor_at(who)).unwrap_or(0.0),
            );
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
        }
    }
}

impl CalcCx<'_> {
    /// The value of one of the calculation's declared captures.
    pub fn captured(&self, capture: Capture) -> Result<f32, Error> {
        let Some(stored) = self.spec.get(capture.attribute.hash, capture.fact()) else {
            self.view.store.cannot_know();
            let attribute = &self
                .view
                .schema
                .attributes
                .lookup(capture.attribute)?
                .attribute;
            if self.def.captures.contains(&capture) {
                return Err(self.unrecorded(attribute));
            }
            return Err(Error::invalid(format!(
                "`{}` reads `{attribute}` in a way that `CAPTURES` does not declare",
                self.def.id
            )));
        };
        let live = || {
            capture.read(if capture.side == Side::Source {
                self.source()
                    .filter(|source| self.view.store.leaving != Some(source.who))?
            } else {
                self.target()
            })
        };
        let value = capture.live.then(live).flatten().unwrap_or(stored);
        if value.is_nan() {
            self.view.store.unpredictable.raise();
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
        Ok(self
            .view
            .schema
            .curves
            .find(curve.hash)
            .ok_or_else(|| curve.unregistered())?
            .1
            .at(self.spec.level()))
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
            Input::Custom(used) => match self
                .view
                .schema
                .calculations
                .find(used.hash)
                .map(|found| found.function)
            {
                Some(Function::Magnitude(calculate)) => calculate(self)?,
                _ => return Err(Error::unregistered("magnitude", &used.name)),
            },
        };
        if let Some(curve) = magnitude.curve {
            input = self
                .view
                .schema
                .curves
                .find(curve.hash)
                .ok_or_else(|| curve.unregistered())?
                .1
                .at(input);
        }
        Some(magnitude.shape(input))
            .filter(|value| value.is_finite())
            .ok_or_else(|| Error::not_finite(format!("a magnitude of `{}`", self.def.id)))
    }

    /// The magnitude of one stack of each modifier.
    #[inline]
    pub(crate) fn magnitudes(&self) -> Result<SmallVec<[f32; 4]>, Error> {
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
    pub(crate) fn span(&self, timing: &Timing) -> Result<Span, Error> {
        Ok(timing.span(self.magnitude(&timing.amount)?))
    }

    #[inline]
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

    #[inline]
    pub(crate) fn duration(&self, factor: f32) -> Result<Option<Fine>, Error> {
        let timing = if let Lifetime::Timed(timing) = &self.def.lifetime {
            Some(timing)
        } else {
            None
        };
        self.length(
            "duration",
            self.spec
                .context
                .as_ref()
                .and_then(|context| context.duration),
            timing,
            factor,
        )
    }

    /// 0 if it has none.
    #[inline]
    pub(crate) fn period(&self) -> Result<Fine, Error> {
        let given = self
            .spec
            .context
            .as_ref()
            .and_then(|context| context.period);
        Ok(self
            .length("period", given, self.def.period.as_ref(), 1.0)?
            .unwrap_or(0))
    }
}
