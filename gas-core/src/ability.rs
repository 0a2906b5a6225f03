//! Abilities: Rust types with typed steps, granted to actors and activated under rules.

mod activate;
mod activation;
mod bundle;
mod check;
mod commit;
mod context;
mod cost;
mod def;
mod end;
mod gameplay_event;
mod grant;
mod input;
mod inspect;
mod policy;
mod steps;
mod table;
mod target;
mod trigger;

pub(crate) use activate::{Attempt, Initiator};
pub(crate) use activation::{Activation, Bound, END_STEP, Hold, Side};
pub use bundle::Bundle;
pub(crate) use bundle::Worn;
pub use check::CheckCx;
pub(crate) use commit::Payment;
pub use context::AbilityCx;
pub(crate) use context::RawCx;
pub(crate) use cost::CostInfo;
pub use cost::{Cost, CostCx};
pub use def::{AbilityDef, TagRelation};
pub(crate) use end::{Ender, Ending, Selection};
pub use gameplay_event::GameplayEvent;
pub use grant::Grant;
pub(crate) use grant::Granted;
pub(crate) use input::{BufferedPress, HeldInput, Inputs, Signal};
pub use inspect::{ActivationRef, Cooldown, GrantRef};
pub use policy::{Exclusive, Instancing, NetPolicy, Security, Trigger};
pub use steps::{Ability, AbilityResult, Accepts, Arg, State, Step, Steps};
pub(crate) use steps::{Body, Code};
pub(crate) use table::AbilityInfo;
pub(crate) use target::check_point;
pub use target::{Hit, TargetData, Targets};

crate::name::name_id! {
    /// An ability, by name. Each [`Ability`] has its own as `ID`.
    AbilityId, "ability", fold_case: false
}

crate::name::name_id! {
    /// A [`Bundle`], by name.
    BundleId, "bundle", fold_case: false
}
