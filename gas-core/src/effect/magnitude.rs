//! Numbers that an effect works out when it applies.

use serde::{Deserialize, Serialize};

use super::{Calculation, CustomMagnitude, Registered};
use crate::delta::Replicate;
use crate::formula::{Formula, Place};
use crate::id::{Attribute, CurveId, Tag};
use crate::time::{Span, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Replicate)]
pub(crate) enum Side {
    Source,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Replicate)]
pub(crate) enum Reading {
    Current,
    Base,
    Bonus,
    /// The current value, with the modifiers that count for the hit.
    Hit,
}

/// An attribute of the source or the target, as an effect reads it.
///
/// It is a snapshot unless made [`live`](Self::live): the source's when the spec is captured or
/// first applied, the target's when it is applied. It is 0 if that actor lacks the attribute.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Capture {
    pub(crate) attribute: Attribute,
    pub(crate) side: Side,
    pub(crate) reading: Reading,
    pub(crate) live: bool,
}

impl Capture {
    /// The current value on the effect's source.
    pub const fn source(attribute: Attribute) -> Self {
        Self {
            attribute,
            side: Side::Source,
            reading: Reading::Current,
            live: false,
        }
    }

    /// The current value on the effect's target.
    pub const fn target(attribute: Attribute) -> Self {
        Self {
            side: Side::Target,
            ..Self::source(attribute)
        }
    }

    /// Reads the base value instead.
    pub const fn base(self) -> Self {
        Self {
            reading: Reading::Base,
            ..self
        }
    }

    /// Reads the current value minus the base instead.
    pub const fn bonus(self) -> Self {
        Self {
            reading: Reading::Bonus,
            ..self
        }
    }

    /// Also counts the modifiers whose [`if_hit`](crate::Modifier::if_hit) and
    /// [`if_opponent`](crate::Modifier::if_opponent) pass. A hit's tags are those of the effect,
    /// of its spec and of the ability that applied it.
    ///
    /// It is read as the effect lands. If the source is gone by then, what was captured stands,
    /// which knew of no opponent.
    pub const fn for_hit(self) -> Self {
        Self {
            reading: Reading::Hit,
            ..self
        }
    }

    /// Follows the attribute: lasting modifiers, durations and periods change with it. When the
    /// source is gone, it keeps its last value.
    pub const fn live(self) -> Self {
        Self { live: true, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Input {
    Constant(f32),
    Level,
    Caller(Tag),
    Capture(Capture),
    Custom(Calculation),
    /// With the number that its first roll has among its effect's.
    Formula(Formula, #[serde(skip)] u32),
}

/// A number in an effect: `coefficient × (input + pre_add) + post_add`, where the input may go
/// through a curve first. An `f32` or a [`Capture`] converts into one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Magnitude {
    pub(crate) input: Input,
    pub(crate) curve: Option<CurveId>,
    pub(crate) coefficient: f32,
    pub(crate) pre_add: f32,
    pub(crate) post_add: f32,
}

impl Magnitude {
    const fn of(input: Input) -> Self {
        Self {
            input,
            curve: None,
            coefficient: 1.0,
            pre_add: 0.0,
            post_add: 0.0,
        }
    }

    /// The spec's level.
    pub const fn level() -> Self {
        Self::of(Input::Level)
    }

    /// A curve's value at the spec's level.
    pub fn curve(curve: CurveId) -> Self {
        Self::level().through(curve)
    }

    /// The value that the caller gives with [`Spec::with_value`](crate::Spec::with_value).
    pub const fn set_by_caller(tag: Tag) -> Self {
        Self::of(Input::Caller(tag))
    }

    /// An attribute of the source or the target.
    pub const fn attribute(capture: Capture) -> Self {
        Self::of(Input::Capture(capture))
    }

    /// The result of the game's own calculation.
    pub fn custom<M: CustomMagnitude>() -> Self {
        Self::of(Input::Custom(Registered::magnitude::<M>().into()))
    }

    /// The result of a calculation registered with [`SchemaBuilder::magnitude`](crate::SchemaBuilder::magnitude).
    pub fn custom_named(name: &str) -> Self {
        Self::of(Input::Custom(Calculation::named(name)))
    }

    /// A formula, as data files write it. The attributes that it names are its captures.
    ///
    /// ```
    /// # use gas_core::prelude::*;
    /// # #[derive(AttributeSet)] struct Stats { life: f32, power: f32, armour: f32 }
    /// let damage = Magnitude::formula("-source.Stats.power * 100 / (100 + target.Stats.armour)");
    /// let schema = Schema::builder().set::<Stats>().effect("Hit", Effect::instant().add(Stats::LIFE, damage));
    /// assert!(schema.build().is_ok());
    /// ```
    ///
    /// A mistake in it is reported when the schema is built, or when an effect built at run time is applied.
    pub fn formula(text: &str) -> Self {
        Formula::for_builder(text, Place::EFFECT).into()
    }

    pub(crate) fn as_formula(&self) -> Option<&Formula> {
        match &self.input {
            Input::Formula(formula, _) => Some(formula),
            _ => None,
        }
    }

    /// Passes the input through a curve before the rest.
    pub fn through(self, curve: CurveId) -> Self {
        Self {
            curve: Some(curve),
            ..self
        }
    }

    /// Sets the coefficient.
    pub fn times(self, coefficient: f32) -> Self {
        Self {
            coefficient,
            ..self
        }
    }

    /// Sets what is added before the coefficient.
    pub fn pre_add(self, pre_add: f32) -> Self {
        Self { pre_add, ..self }
    }

    /// Sets what is added after the coefficient.
    pub fn post_add(self, post_add: f32) -> Self {
        Self { post_add, ..self }
    }

    /// This many seconds, as a duration, period or cooldown.
    pub fn secs(self) -> Timing {
        Timing {
            amount: self,
            unit: Unit::Seconds,
        }
    }

    /// This many ticks, as a duration, period or cooldown.
    pub fn ticks(self) -> Timing {
        Timing {
            amount: self,
            unit: Unit::Ticks,
        }
    }

    pub(crate) fn negated(self) -> Self {
        Self {
            coefficient: -self.coefficient,
            post_add: -self.post_add,
            ..self
        }
    }

    #[inline]
    pub(super) fn shape(&self, input: f32) -> f32 {
        self.coefficient * (input + self.pre_add) + self.post_add
    }

    #[inline]
    pub(crate) fn constant(&self) -> Option<f32> {
        match (&self.input, self.curve) {
            (Input::Constant(value), None) => Some(self.shape(*value)),
            _ => None,
        }
    }
}

impl From<f32> for Magnitude {
    fn from(value: f32) -> Self {
        Self::of(Input::Constant(value))
    }
}

#[doc(hidden)]
impl From<Formula> for Magnitude {
    fn from(formula: Formula) -> Self {
        Self::of(
            formula
                .constant()
                .map_or(Input::Formula(formula, 0), Input::Constant),
        )
    }
}

impl From<Capture> for Magnitude {
    fn from(capture: Capture) -> Self {
        Self::attribute(capture)
    }
}

/// A duration, period or cooldown: a [`Span`], or a [`Magnitude`] with a unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub(crate) amount: Magnitude,
    pub(crate) unit: Unit,
}

impl Timing {
    pub(super) fn span(&self, amount: f32) -> Span {
        Span {
            amount: f64::from(amount),
            unit: self.unit,
        }
    }
}

impl From<Span> for Timing {
    fn from(span: Span) -> Self {
        Self {
            amount: (span.amount as f32).into(),
            unit: span.unit,
        }
    }
}
