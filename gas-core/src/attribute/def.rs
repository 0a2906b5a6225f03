//! Describing a set. The derive generates these calls; data files and mods make them directly.

use std::sync::Arc;

use super::{AttributeSet, HookCx, NotifyCx, RawHookCx};
use crate::error::Error;
use crate::formula::{Formula, Place};
use crate::id::Attribute;

/// Which clients are sent a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Audience {
    /// No one: it stays on the server.
    Nobody,
    /// Every client that sees the actor.
    All,
    /// The player who owns the actor.
    Owner,
    /// Every client that sees the actor, except its owner.
    Others,
    /// Its owner, and the players on its [team](crate::World::set_team).
    Allies,
}

/// When a `rep_notify` hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notify {
    /// When an update changes what the game sees.
    Changed,
    /// Whenever the server sends a new value, even one that the client had predicted.
    Always,
}

/// A minimum or maximum: made from a number, or from another attribute of the same actor.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub enum Bound {
    /// A fixed number.
    Constant(f32),
    /// The current value of another attribute. An actor that lacks it is unbounded.
    Attribute(Attribute),
}

impl From<f32> for Bound {
    fn from(value: f32) -> Self {
        Self::Constant(value)
    }
}

impl From<Attribute> for Bound {
    fn from(attribute: Attribute) -> Self {
        Self::Attribute(attribute)
    }
}

pub(crate) type Hook<R> = Option<Arc<dyn Fn(RawHookCx<'_>, f32) -> R + Send + Sync>>;
pub(crate) type NotifyHook = Arc<dyn Fn(NotifyCx<'_>, f32) + Send + Sync>;

/// How a derived attribute's base follows from its inputs.
#[derive(Clone)]
pub(crate) enum Derivation {
    Function(fn(&[f32]) -> f32),
    Formula(Formula),
}

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(super) before_change: Hook<f32>,
    pub(super) after_change: Hook<Result<(), Error>>,
    pub(super) before_base_change: Hook<f32>,
    pub(super) after_base_change: Hook<Result<(), Error>>,
    pub(crate) before_execute: Hook<Option<f32>>,
    pub(crate) after_execute: Hook<Result<(), Error>>,
    pub(super) rep_notify: Option<(NotifyHook, Notify)>,
}

impl Hooks {
    /// Adds to `after_base_change`: the actor with this avatar gets back what it lost, once the effect that took it is done.
    pub(crate) fn refill(&mut self, attribute: Attribute, avatar: u64) {
        let own = self.after_base_change.take();
        self.after_base_change = Some(Arc::new(move |raw, old| {
            let mut cx = HookCx::<()>::new(raw);
            let (actor, lost) = (cx.target().id(), old - cx.target().base(attribute)?);
            if cx.target().avatar() == Some(avatar) && lost > 0.0 {
                cx.queue(actor, crate::runtime::Op::AddBase(attribute, lost));
            }
            own.as_ref().map_or(Ok(()), |own| own(cx.raw, old))
        }));
    }

    #[inline]
    pub(super) fn any_on_write(&self) -> bool {
        self.before_change.is_some()
            || self.after_change.is_some()
            || self.before_base_change.is_some()
            || self.after_base_change.is_some()
    }
}

fn erase<S: AttributeSet, R: 'static>(hook: fn(&mut HookCx<'_, S>, f32) -> R) -> Hook<R> {
    Some(Arc::new(move |raw, value| {
        hook(&mut HookCx::new(raw), value)
    }))
}

/// One attribute of a [`SetDef`].
#[derive(Clone)]
#[must_use]
pub struct AttributeDef {
    pub(crate) name: String,
    /// The full name if the derive gave it, so that ids in events can print it.
    pub(super) constant: &'static str,
    pub(crate) default: f32,
    pub(crate) min: Option<Bound>,
    pub(crate) max: Option<Bound>,
    pub(crate) audience: Audience,
    pub(crate) meta: bool,
    pub(crate) keep_ratio: bool,
    pub(crate) starts_full: bool,
    pub(super) history: bool,
    pub(crate) derived: Option<(Vec<Attribute>, Derivation)>,
    pub(crate) hooks: Hooks,
}

impl AttributeDef {
    /// An attribute with this field name: 0 by default, unbounded and not replicated.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            constant: "",
            default: 0.0,
            min: None,
            max: None,
            audience: Audience::Nobody,
            meta: false,
            keep_ratio: false,
            starts_full: false,
            history: false,
            derived: None,
            hooks: Hooks::default(),
        }
    }

    #[doc(hidden)]
    pub fn __constant(mut self, attribute: Attribute) -> Self {
        self.constant = attribute.name;
        self
    }

    /// The base value that it starts with.
    pub fn default_value(mut self, value: f32) -> Self {
        self.default = value;
        self
    }

    /// The least that its base and current values can be.
    pub fn min(mut self, bound: impl Into<Bound>) -> Self {
        self.min = Some(bound.into());
        self
    }

    /// The most that its base and current values can be.
    pub fn max(mut self, bound: impl Into<Bound>) -> Self {
        self.max = Some(bound.into());
        self
    }

    /// Which clients are sent it.
    pub fn replicate(mut self, audience: Audience) -> Self {
        self.audience = audience;
        self
    }

    /// Makes it scratch, such as incoming damage: it has no events, is never replicated, and is
    /// zero again after its `after_execute` hook.
    pub fn meta(mut self) -> Self {
        self.meta = true;
        self
    }

    /// Scales its base when the attribute that is its maximum changes, instead of only clamping it.
    pub fn keep_ratio(mut self) -> Self {
        self.keep_ratio = true;
        self
    }

    /// Starts it at its maximum, with all that a spawn gives the actor counted, unless it is given
    /// a value other than its default.
    pub fn starts_full(mut self) -> Self {
        self.starts_full = true;
        self
    }

    /// Remembers its recent values for [`ActorRef::value_at`](crate::ActorRef::value_at), as far
    /// back as [`SchemaBuilder::history`](crate::SchemaBuilder::history) says.
    pub fn history(mut self) -> Self {
        self.history = true;
        self
    }

    /// Makes its base follow the current values of other attributes of the same actor.
    /// An input that the actor lacks counts as 0.
    pub fn derived(mut self, inputs: &[Attribute], formula: fn(&[f32]) -> f32) -> Self {
        self.derived = Some((inputs.to_vec(), Derivation::Function(formula)));
        self
    }

    /// Derives its base by a formula as data files write it, such as `"Stats.vigour * 10 + 50"`.
    /// A mistake in it is reported when the schema is built.
    pub fn formula(self, text: &str) -> Self {
        self.__formula(Formula::for_builder(text, Place::DERIVED))
    }

    #[doc(hidden)]
    pub fn __formula(mut self, formula: Formula) -> Self {
        let inputs = formula
            .captures()
            .iter()
            .map(|capture| capture.attribute)
            .collect();
        self.derived = Some((inputs, Derivation::Formula(formula)));
        self
    }

    pub(crate) fn text_formula(&self) -> Option<&Formula> {
        match &self.derived {
            Some((_, Derivation::Formula(formula))) => Some(formula),
            _ => None,
        }
    }

    /// Runs whenever the current value is worked out, and returns the one to use. Bounds come after it.
    pub fn before_change<S: AttributeSet>(
        mut self,
        hook: fn(&mut HookCx<'_, S>, f32) -> f32,
    ) -> Self {
        self.hooks.before_change = erase(hook);
        self
    }

    /// Runs with the old current value after a change, before attributes that depend on it follow.
    pub fn after_change<S: AttributeSet>(
        mut self,
        hook: fn(&mut HookCx<'_, S>, f32) -> Result<(), Error>,
    ) -> Self {
        self.hooks.after_change = erase(hook);
        self
    }

    /// Runs with a new base, and returns the one to use. Bounds come after it.
    pub fn before_base_change<S: AttributeSet>(
        mut self,
        hook: fn(&mut HookCx<'_, S>, f32) -> f32,
    ) -> Self {
        self.hooks.before_base_change = erase(hook);
        self
    }

    /// Runs with the old base after a change.
    pub fn after_base_change<S: AttributeSet>(
        mut self,
        hook: fn(&mut HookCx<'_, S>, f32) -> Result<(), Error>,
    ) -> Self {
        self.hooks.after_base_change = erase(hook);
        self
    }

    /// Runs with the magnitude of each executed modifier, and returns the one to use or `None` to veto it.
    pub fn before_execute<S: AttributeSet>(
        mut self,
        hook: fn(&mut HookCx<'_, S>, f32) -> Option<f32>,
    ) -> Self {
        self.hooks.before_execute = erase(hook);
        self
    }

    /// Runs after each executed modifier, with how much the base really changed.
    pub fn after_execute<S: AttributeSet>(
        mut self,
        hook: fn(&mut HookCx<'_, S>, f32) -> Result<(), Error>,
    ) -> Self {
        self.hooks.after_execute = erase(hook);
        self
    }

    /// Runs on a client with the old value, once the actor's whole update is in.
    pub fn rep_notify<S: AttributeSet>(
        mut self,
        hook: fn(&mut NotifyCx<'_, S>, f32),
        when: Notify,
    ) -> Self {
        self.hooks.rep_notify = Some((Arc::new(move |cx, old| hook(&mut cx.retype(), old)), when));
        self
    }
}

/// An attribute set described at run time. Register it with
/// [`SchemaBuilder::set_def`](crate::SchemaBuilder::set_def).
#[derive(Clone)]
#[must_use]
pub struct SetDef {
    pub(crate) name: String,
    pub(crate) attributes: Vec<AttributeDef>,
}

impl SetDef {
    /// A set with no attributes yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            attributes: Vec::new(),
        }
    }

    /// Adds an attribute, known as `Set.name`.
    pub fn attribute(mut self, attribute: AttributeDef) -> Self {
        self.attributes.push(attribute);
        self
    }
}
