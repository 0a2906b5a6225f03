//! Effects: shared definitions, the specs that apply them, and their life on an actor.

mod active;
mod apply;
mod calculation;
mod curve;
mod def;
mod direct;
mod edit;
mod evaluate;
mod execute;
mod gate;
mod inspect;
mod lasting;
mod magnitude;
mod modifier;
mod prepare;
mod query;
mod remove;
mod review;
mod spec;
mod stack;
mod stacking;
mod timing;

pub(crate) use active::{ActiveEffect, Effects, Traits};
pub use apply::Applied;
pub use calculation::{CalcCx, CustomMagnitude, Execution, InterceptCx, Interceptor, Requirement};
pub(crate) use calculation::{Calculation, Registered};
pub use curve::Curve;
pub(crate) use def::Lifetime;
pub use def::{Effect, EffectGrant, OnRemoval, Resume};
pub(crate) use direct::Origin;
pub use edit::EffectEdit;
pub(crate) use execute::Acting;
pub use execute::{Executing, ExecutionCx};
pub use inspect::EffectRef;
pub use magnitude::{Capture, Magnitude, Timing};
pub(crate) use magnitude::{Input, Reading, Side};
pub(crate) use modifier::divide;
pub use modifier::{Modifier, ModifierOp};
pub(crate) use prepare::Prepared;
pub use query::EffectQuery;
pub use remove::{Removal, RemovalReason};
pub use spec::Spec;
pub(crate) use spec::{Captured, Context, Datum, Fact};
pub use stacking::{Overflow, StackDuration, StackExpiry, StackPeriod, Stacking};

crate::name::name_id! {
    /// An effect definition, by name: `const BURNING: EffectId = EffectId::new("Burning");`.
    EffectId, "effect", fold_case: false
}

crate::name::name_id! {
    /// A [`Curve`], by name.
    CurveId, "curve", fold_case: false
}
