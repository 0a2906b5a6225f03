//! A local that is not used after a wait is dropped there, and not at the end of its scope. This
//! has the compiler refuse one for which that could be noticed, such as a guard.
//!
//! `probe(&local).check()` calls the first `check` that applies as the probe is dereferenced:
//!
//! | The local is | Verdict |
//! |---|---|
//! | [`Inert`] | Fine |
//! | A container | Fine if its items have nothing to drop |
//! | `Drop` | An error |
//! | Anything else | Fine if it has nothing to drop |
//!
//! Whether a type has anything to drop is known only when code is generated, so `cargo check`
//! passes some of what `cargo build` refuses.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use crate::task::{AbilityNews, AttributeChange, EffectNews, MotionEnd, TaskId};

/// A type whose drop only frees memory.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be held across a wait",
    label = "this is still in scope at a wait, where it would be dropped",
    note = "`drop` it before the wait, or put it in a block that ends before"
)]
pub trait Inert {}

macro_rules! inert {
    ($($plain:ty),*) => {$(#[diagnostic::do_not_recommend] impl Inert for $plain {})*};
}

inert! {
    (), bool, char, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, str, String,
    crate::AbilityId, crate::ActivationHandle, crate::ActorId, crate::AnyPayload, crate::Applied,
    crate::Attribute, crate::BundleId, crate::Cue, crate::CueHandle, crate::EffectEdit, crate::EffectHandle,
    crate::EffectId, crate::EffectQuery, crate::Error, crate::Explanation, crate::GameplayEvent, crate::Grant,
    crate::GrantHandle, crate::Hit, crate::Interval, crate::MontageId, crate::MontageSignal, crate::Play,
    crate::PlayHandle, crate::Refusal, crate::Span, crate::SpawnHandle, crate::Spec, crate::Tag,
    crate::TagQuery, crate::TagSet, crate::TargetData, crate::task::Motion,
    AbilityNews, AttributeChange, EffectNews, MotionEnd, TaskId
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Inert for &T {}

/// A type whose drop only frees memory and drops its items.
pub trait Container {
    type Items;
}

macro_rules! containers {
    ($([$($item:ident),*] $container:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($item: Inert),*> Inert for $container {}

        impl<$($item),*> Container for $container {
            type Items = ($($item,)*);
        }
    )*};
}

containers! {
    [A] Option<A>, [A] Vec<A>, [A] VecDeque<A>, [A] Box<A>, [A] Rc<A>, [A] Arc<A>, [A] BTreeSet<A>, [A] HashSet<A>,
    [A, B] BTreeMap<A, B>, [A, B] HashMap<A, B>, [A, B] Result<A, B>,
    [A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D)
}

#[diagnostic::do_not_recommend]
impl<T: Inert, const N: usize> Inert for [T; N] {}

pub struct Listed<T>(Holding<T>);
pub struct Holding<T>(Dropping<T>);
pub struct Dropping<T>(Other<T>);
pub struct Other<T>(PhantomData<fn() -> T>);

#[inline(always)]
pub fn probe<T>(_: &T) -> Listed<T> {
    probe_slot(&None)
}

#[inline(always)]
pub fn probe_slot<T>(_: &Option<T>) -> Listed<T> {
    Listed(Holding(Dropping(Other(PhantomData))))
}

macro_rules! falls_back {
    ($($from:ident => $to:ident),*) => {$(
        impl<T> Deref for $from<T> {
            type Target = $to<T>;

            #[inline(always)]
            fn deref(&self) -> &$to<T> {
                &self.0
            }
        }
    )*};
}

falls_back! { Listed => Holding, Holding => Dropping, Dropping => Other }

const fn require_nothing_to_drop<T>() {
    assert!(
        !std::mem::needs_drop::<T>(),
        "a local that has something to drop is still in scope at a wait; `drop` it before the wait, or put it in a block that ends before"
    );
}

impl<T: Inert> Listed<T> {
    #[inline(always)]
    pub fn check(&self) {}
}

impl<T: Container> Holding<T> {
    #[inline(always)]
    pub fn check(&self) {
        const { require_nothing_to_drop::<T::Items>() }
    }
}

#[allow(
    drop_bounds,
    reason = "this finds the types that are `Drop` themselves"
)]
impl<T: Drop> Dropping<T> {
    pub fn check(&self)
    where
        T: Inert,
    {
    }
}

impl<T> Other<T> {
    #[inline(always)]
    pub fn check(&self) {
        const { require_nothing_to_drop::<T>() }
    }
}
