//! A game's own magnitudes, executions, requirements and interceptors.
//!
//! They are functions without state or engine, so a client can replay them. Parameters reach them
//! as the spec's level, caller-set values and payload.

use serde::{Deserialize, Serialize};

use super::{Capture, EffectRef, ExecutionCx, Prepared, Spec};
use crate::error::{Error, Refusal};
use crate::handle::ActorIndex;
use crate::id::Tag;
use crate::name::hash_name;
use crate::runtime::{ActorRef, View};

/// A number that the game works out, for [`Magnitude::custom`](crate::Magnitude::custom).
pub trait CustomMagnitude: 'static {
    /// The name that data files and saves know it by.
    const NAME: &'static str;
    /// The attributes that it reads through [`CalcCx::captured`].
    const CAPTURES: &'static [Capture] = &[];

    /// The number. An error fails the application.
    fn calculate(cx: &CalcCx<'_>) -> Result<f32, Error>;
}

/// The game's own work in an instant or periodic effect, such as a damage formula.
pub trait Execution: 'static {
    /// The name that data files and saves know it by.
    const NAME: &'static str;
    /// The attributes that it reads through [`ExecutionCx::captured`].
    const CAPTURES: &'static [Capture] = &[];
    /// The tags that it asks [`ExecutionCx::source_had`] about.
    const SOURCE_TAGS: &'static [Tag] = &[];

    /// Does the work. An error undoes the whole execution.
    fn execute(cx: &mut ExecutionCx<'_>) -> Result<(), Error>;
}

/// The game's own condition for an effect to apply.
pub trait Requirement: 'static {
    /// The name that data files and saves know it by.
    const NAME: &'static str;
    /// The attributes that it reads through [`CalcCx::captured`].
    const CAPTURES: &'static [Capture] = &[];

    /// Lets the effect apply, or says why not.
    fn check(cx: &CalcCx<'_>) -> Result<(), Refusal>;
}

/// Lets an effect on an actor rewrite or refuse the effects that come after it.
pub trait Interceptor: 'static {
    /// The name that data files and saves know it by.
    const NAME: &'static str;

    /// Runs for each incoming effect that has passed immunity and its own requirements. It can
    /// rewrite or shorten the cost or cooldown of its target's own ability, but a refusal of one is ignored.
    fn intercept(cx: &mut InterceptCx<'_>) -> Result<(), Refusal>;
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Function {
    Magnitude(fn(&CalcCx<'_>) -> Result<f32, Error>),
    Execution(fn(&mut ExecutionCx<'_>) -> Result<(), Error>),
    Requirement(fn(&CalcCx<'_>) -> Result<(), Refusal>),
    Interceptor(fn(&mut InterceptCx<'_>) -> Result<(), Refusal>),
}

impl Function {
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Magnitude(_) => "magnitude",
            Self::Execution(_) => "execution",
            Self::Requirement(_) => "requirement",
            Self::Interceptor(_) => "interceptor",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Registered {
    pub(crate) name: &'static str,
    /// Tells one type registered twice from two types with one name.
    pub(crate) type_id: std::any::TypeId,
    pub(crate) function: Function,
    pub(crate) captures: &'static [Capture],
    pub(crate) source_tags: &'static [Tag],
}

impl Registered {
    fn new<T: 'static>(
        name: &'static str,
        function: Function,
        captures: &'static [Capture],
    ) -> Self {
        Self {
            name,
            type_id: std::any::TypeId::of::<T>(),
            function,
            captures,
            source_tags: &[],
        }
    }

    pub(crate) fn magnitude<M: CustomMagnitude>() -> Self {
        Self::new::<M>(M::NAME, Function::Magnitude(M::calculate), M::CAPTURES)
    }

    pub(crate) fn execution<E: Execution>() -> Self {
        Self {
            source_tags: E::SOURCE_TAGS,
            ..Self::new::<E>(E::NAME, Function::Execution(E::execute), E::CAPTURES)
        }
    }

    pub(crate) fn requirement<R: Requirement>() -> Self {
        Self::new::<R>(R::NAME, Function::Requirement(R::check), R::CAPTURES)
    }

    pub(crate) fn interceptor<I: Interceptor>() -> Self {
        Self::new::<I>(I::NAME, Function::Interceptor(I::intercept), &[])
    }
}

/// A definition's reference to a calculation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Calculation {
    pub(crate) name: String,
    pub(crate) hash: u64,
    /// Set when it was given as a type, so that the schema can register it by itself.
    #[serde(skip)]
    pub(crate) given: Option<Box<Registered>>,
}

impl Calculation {
    #[inline]
    pub(super) fn function(&self, schema: &crate::schema::SchemaData) -> Option<Function> {
        Some(schema.calculations.find(self.hash)?.function)
    }

    pub(super) fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            hash: hash_name(name, false),
            given: None,
        }
    }
}

impl PartialEq for Calculation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl From<Registered> for Calculation {
    fn from(registered: Registered) -> Self {
        Self {
            given: Some(Box::new(registered)),
            ..Self::named(registered.name)
        }
    }
}

/// What a [`CustomMagnitude`] or a [`Requirement`] can read.
#[derive(Clone, Copy)]
pub struct CalcCx<'a> {
    pub(super) view: View<'a>,
    pub(super) def: &'a Prepared,
    pub(super) spec: &'a Spec,
    pub(super) who: ActorIndex,
    /// What a formula reads as `stacks`.
    pub(super) stacks: u32,
}

impl<'a> CalcCx<'a> {
    /// The spec being applied.
    pub fn spec(&self) -> &'a Spec {
        self.spec
    }

    /// The actor that it applies to.
    pub fn target(&self) -> ActorRef<'a> {
        self.view.actor_at(self.who)
    }

    /// The instigator, if there is one and it is not gone.
    pub fn source(&self) -> Option<ActorRef<'a>> {
        self.view.source_of(self.spec)
    }

    /// A caller-set value. A missing one is an error that names it.
    pub fn caller_value(&self, tag: Tag) -> Result<f32, Error> {
        self.spec.value(tag).ok_or_else(|| Error::MissingValue {
            effect: self.def.id.to_string(),
            tag: self.view.schema.tags.named(tag).to_string(),
        })
    }

    /// Whether the effect has a tag: one that describes it, one that it grants, or its spec's own.
    pub fn effect_has_tag(&self, tag: Tag) -> bool {
        self.def.carries(self.view.schema, self.spec, tag, false)
    }
}

/// What an [`Interceptor`] can read and change.
pub struct InterceptCx<'a> {
    pub(super) own: EffectRef<'a>,
    pub(super) def: &'a Prepared,
    pub(super) spec: &'a mut Spec,
    pub(super) duration_scale: &'a mut f32,
}

impl<'a> InterceptCx<'a> {
    /// The effect that intercepts.
    pub fn interceptor(&self) -> EffectRef<'a> {
        self.own
    }

    /// The incoming effect and its target.
    pub fn incoming(&self) -> CalcCx<'_> {
        CalcCx {
            view: self.own.actor.view,
            def: self.def,
            spec: self.spec,
            who: self.own.actor.who,
            stacks: self.spec.stacks,
        }
    }

    /// The refusal to return when the intercepting effect makes its target immune.
    pub fn immune(&self) -> Refusal {
        Refusal::Immune {
            effect: self.own.id().clone(),
        }
    }

    /// Multiplies the incoming effect's duration. A factor below 0 counts as 0, and an effect with
    /// no time left is refused with [`Refusal::Resisted`].
    pub fn scale_duration(&mut self, factor: f32) {
        *self.duration_scale *= if factor < 0.0 { 0.0 } else { factor };
    }

    /// Rewrites the incoming spec. Its definition and source stay what they were.
    pub fn rewrite(&mut self, change: impl FnOnce(Spec) -> Spec) {
        let Spec {
            effect,
            built,
            source,
            captured,
            ..
        } = self.spec.clone();
        *self.spec = Spec {
            effect,
            built,
            source,
            captured,
            ..change(self.spec.clone())
        };
    }
}
