//! An ability as a Rust type: its traits, its typed steps, and its erased form.

use std::any::Any;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::RawCx;
use super::{AbilityCx, AbilityDef, CheckCx, Replicated, TargetData};
use crate::codec::{Encode, Encoded, Purpose, decode_as, merge};
use crate::effect::{Magnitude, Timing};
use crate::error::{Error, Refusal};
use crate::id::AbilityId;
use crate::name::hash_name;
use crate::payload::AnyPayload;
use crate::task::body::{self, Flow, Frame, Loading};

/// What a step returns. An error cancels the ability.
pub type AbilityResult = Result<(), Error>;

/// An ability: plain data with typed steps. Derive it, and write its steps in an
/// [`#[ability_steps]`](crate::ability_steps) block.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an ability",
    note = "add `#[derive(Ability)]` to it"
)]
pub trait Ability: Steps + State + Default {
    /// The ability's id.
    const ID: AbilityId;

    /// What it declares apart from its code.
    fn definition() -> AbilityDef;

    /// Its fields that are marked `replicate`.
    #[doc(hidden)]
    const __REPLICATED: &'static [&'static dyn Replicated] = &[];
}

/// What lets an ability in mid-cast be cloned, saved and hashed.
#[diagnostic::on_unimplemented(
    message = "the state of `{Self}` cannot be saved",
    note = "derive `Clone`, `Serialize` and `Deserialize`, and keep only plain data and handles in it"
)]
#[allow(missing_docs)]
pub trait State: Clone + Send + Sync + 'static {
    // Methods instead of serde supertraits, whose own errors would replace the message above.
    fn __erased(&self) -> Erased<'_>;
    fn __decode(name: &'static str, by_name: bool, bytes: &[u8]) -> Result<Self, Error>;
    fn __merge(&self, old: &Self, new: &Self) -> Option<Self>;
}

/// State that can be encoded.
pub struct Erased<'a>(pub(crate) &'a dyn Encode);

#[diagnostic::do_not_recommend]
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> State for T {
    fn __erased(&self) -> Erased<'_> {
        Erased(self)
    }

    fn __decode(name: &'static str, by_name: bool, bytes: &[u8]) -> Result<Self, Error> {
        decode_as(name, by_name, bytes)
    }

    fn __merge(&self, old: &Self, new: &Self) -> Option<Self> {
        merge(self, old, new)
    }
}

/// The dispatch that `#[ability_steps]` writes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no steps",
    note = "write `#[ability_steps] impl {Self} {{ fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {{ .. }} }}`"
)]
#[allow(missing_docs)]
pub trait Steps: Sized + 'static {
    const STEPS: &'static [&'static str];
    /// Whether it may have a `can_activate` or a `validate_target`.
    #[doc(hidden)]
    const __CHECKS: bool = true;
    /// Whether it may have an `on_end`.
    #[doc(hidden)]
    const __ENDS: bool = true;

    /// How many of the steps, from the first, are places in an `async` body.
    #[doc(hidden)]
    const __SITES: usize = 0;

    /// The `async` body. It starts if it is given `Some(())`, and otherwise goes on.
    #[doc(hidden)]
    fn __body(
        _: &mut Self,
        _: Option<()>,
        _: &mut Flow<'_>,
        _: Option<&mut AbilityCx<'_, Self>>,
    ) -> AbilityResult {
        Ok(())
    }

    fn activate(this: &mut Self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult;

    fn resume(
        this: &mut Self,
        cx: &mut AbilityCx<'_, Self>,
        step: usize,
        arg: Arg<'_>,
    ) -> AbilityResult;

    fn can_activate(_: &Self, _: &mut CheckCx<'_>) -> Result<(), Refusal> {
        Ok(())
    }

    fn validate_target(_: &Self, _: &mut CheckCx<'_>, _: &mut TargetData) -> Result<(), Refusal> {
        Ok(())
    }

    fn on_end(_: &mut Self, _: &mut AbilityCx<'_, Self>, _: bool) -> AbilityResult {
        Ok(())
    }
}

/// A step of the ability `A`. `#[ability_steps]` makes a constant for each, such as `Self::HIT` for
/// `fn hit`; `F` is `fn(T)` if the step takes a `T`, and `fn()` if it takes nothing.
pub struct Step<A, F> {
    pub(crate) name: &'static str,
    pub(crate) hash: u64,
    marker: PhantomData<fn(A, F)>,
}

impl<A, F> Step<A, F> {
    #[doc(hidden)]
    pub const fn __new(name: &'static str) -> Self {
        Self::hashed(name, hash_name(name, false))
    }

    #[inline]
    pub(crate) const fn hashed(name: &'static str, hash: u64) -> Self {
        Self {
            name,
            hash,
            marker: PhantomData,
        }
    }
}

impl<A, F> Clone for Step<A, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, F> Copy for Step<A, F> {}

/// The steps that a task giving `T` can resume.
#[diagnostic::on_unimplemented(
    message = "this task gives a `{T}`, which the step does not take",
    label = "this step's last argument has another type",
    note = "make the step's last argument a `{T}`, or leave that argument out"
)]
pub trait Accepts<T> {}

#[diagnostic::do_not_recommend]
impl<T> Accepts<T> for fn(T) {}
#[diagnostic::do_not_recommend]
impl<T> Accepts<T> for fn() {}

/// `Into<Magnitude>`, with a message in the words of the derive's options.
#[diagnostic::on_unimplemented(
    message = "a cost cannot be a `{Self}`",
    label = "expected an `f32` or a `Magnitude`"
)]
pub trait IntoAmount: Into<Magnitude> {}

#[diagnostic::do_not_recommend]
impl<T: Into<Magnitude>> IntoAmount for T {}

/// `Into<Timing>`, with a message in the words of the derive's options.
#[diagnostic::on_unimplemented(
    message = "a cooldown cannot be a `{Self}`",
    label = "expected a duration, such as `\"1.5s\"`, `secs(..)` or `ticks(..)`"
)]
pub trait IntoCooldown: Into<Timing> {}

#[diagnostic::do_not_recommend]
impl<T: Into<Timing>> IntoCooldown for T {}

#[doc(hidden)]
impl AbilityDef {
    pub fn __amount(amount: impl IntoAmount) -> Magnitude {
        amount.into()
    }

    pub fn __cooldown(cooldown: impl IntoCooldown) -> Timing {
        cooldown.into()
    }
}

/// A task's output, on its way to a step.
pub struct Arg<'a>(pub(crate) &'a mut dyn Any);

impl Arg<'_> {
    /// The output. It can be of another type only if the step changed since a save was made.
    pub fn take<T: 'static>(self) -> Result<T, Error> {
        let output = self.0.downcast_mut::<Option<T>>().and_then(Option::take);
        output.ok_or_else(|| {
            Error::invalid("a step does not take what the task that it waited for gives")
        })
    }
}

/// An ability's state, with its type erased.
pub(crate) trait Body: Any + Send + Sync {
    fn activate(&mut self, cx: RawCx<'_>) -> AbilityResult;
    fn resume(&mut self, cx: RawCx<'_>, step: usize, arg: Arg<'_>) -> AbilityResult;
    fn on_end(&mut self, cx: RawCx<'_>, cancelled: bool) -> AbilityResult;
    fn can_activate(&self, cx: &mut CheckCx<'_>) -> Result<(), Refusal>;
    fn validate_target(&self, cx: &mut CheckCx<'_>, target: &mut TargetData)
    -> Result<(), Refusal>;
    /// Starts again from configured values, or from the default.
    fn reset(&mut self, config: &AnyPayload) -> Result<(), Error>;
    /// Takes on each value that differs between two configurations.
    fn retune(&mut self, old: &dyn Body, new: &dyn Body);
    fn fields(&self) -> &dyn Encode;
    /// Decodes the locals that its `async` body needs at a wait.
    fn load<'l>(
        &mut self,
        frame: &'l mut Frame,
        site: usize,
        loading: Loading<'l>,
    ) -> AbilityResult;
    fn boxed_clone(&self) -> Box<dyn Body>;
    /// Becomes a copy of another of its type.
    fn assign(&mut self, other: &dyn Body);
}

impl Clone for Box<dyn Body> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

impl<A: Ability> Body for A {
    fn activate(&mut self, cx: RawCx<'_>) -> AbilityResult {
        Steps::activate(self, &mut AbilityCx::new(cx))
    }

    fn resume(&mut self, cx: RawCx<'_>, step: usize, arg: Arg<'_>) -> AbilityResult {
        if step < A::__SITES {
            body::resume(self, &mut AbilityCx::new(cx), step, arg)
        } else {
            Steps::resume(self, &mut AbilityCx::new(cx), step, arg)
        }
    }

    fn on_end(&mut self, cx: RawCx<'_>, cancelled: bool) -> AbilityResult {
        Steps::on_end(self, &mut AbilityCx::new(cx), cancelled)
    }

    fn can_activate(&self, cx: &mut CheckCx<'_>) -> Result<(), Refusal> {
        Steps::can_activate(self, cx)
    }

    fn validate_target(
        &self,
        cx: &mut CheckCx<'_>,
        target: &mut TargetData,
    ) -> Result<(), Refusal> {
        Steps::validate_target(self, cx, target)
    }

    fn reset(&mut self, config: &AnyPayload) -> Result<(), Error> {
        *self = if config.is_none() {
            A::default()
        } else {
            A::__decode(A::ID.name, config.kind != CONFIG, &config.bytes)?
        };
        Ok(())
    }

    fn retune(&mut self, old: &dyn Body, new: &dyn Body) {
        let [old, new] = [old, new].map(|body| (body as &dyn Any).downcast_ref());
        if let Some(merged) = old.zip(new).and_then(|(old, new)| self.__merge(old, new)) {
            *self = merged;
        }
    }

    fn fields(&self) -> &dyn Encode {
        self.__erased().0
    }

    fn load<'l>(
        &mut self,
        frame: &'l mut Frame,
        site: usize,
        loading: Loading<'l>,
    ) -> AbilityResult {
        body::load(self, frame, site, loading)
    }

    fn boxed_clone(&self) -> Box<dyn Body> {
        Box::new(self.clone())
    }

    fn assign(&mut self, other: &dyn Body) {
        if let Some(other) = (other as &dyn Any).downcast_ref() {
            self.clone_from(other);
        }
    }
}

/// Configured values are held as a payload, with this for the hash of its name.
const CONFIG: u64 = 1;

pub(super) fn configuration(name: &str, values: &dyn Body) -> AnyPayload {
    AnyPayload::of(CONFIG, name, values.fields().encode(name, Purpose::Packet))
}

type Decode = fn(&Encoded) -> Result<Box<dyn Body>, Error>;

/// What the schema keeps of an ability's type.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    pub(crate) steps: &'static [&'static str],
    /// How many of those, from the first, are places in an `async` body.
    pub(crate) sites: usize,
    pub(crate) replicated: &'static [&'static dyn Replicated],
    pub(super) decode: Decode,
    /// Whether it has checks of its own, which need its state.
    pub(crate) checks: bool,
    /// Whether it has an `on_end`.
    pub(super) ends: bool,
    default: fn() -> Box<dyn Body>,
}

impl Code {
    pub(super) fn of<A: Ability>() -> Self {
        Self {
            steps: A::STEPS,
            sites: A::__SITES,
            replicated: A::__REPLICATED,
            checks: A::__CHECKS,
            ends: A::__ENDS,
            decode: |it| Ok(Box::new(A::__decode(A::ID.name, it.by_name, &it.bytes)?)),
            default: || Box::new(A::default()),
        }
    }

    pub(super) fn create(&self, config: &AnyPayload) -> Result<Box<dyn Body>, Error> {
        config.check()?;
        if config.is_none() {
            Ok((self.default)())
        } else {
            (self.decode)(&config.clone().split(|hash| hash == CONFIG).1)
        }
    }
}
