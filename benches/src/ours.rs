//! gas's side of each workload: the public API, default settings, and events drained on the clock.

/// Declares abilities that pay and end.
macro_rules! spells {
    ($pool:path, $cost:expr; $($name:ident),*) => {$(
        #[derive(Ability, Clone, Default, Serialize, Deserialize)]
        #[gas(cost($pool = $cost))]
        pub(super) struct $name;

        #[ability_steps]
        impl $name {
            fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                cx.commit()?;
                cx.end()
            }
        }
    )*};
}

mod attributes;
mod cooldowns;
pub(crate) mod crowds;
mod loaded;
mod loadout;
mod network;
mod stats;

pub(crate) use attributes::{Scene, damage, derived, memory, modifier, read, tags};
pub(crate) use cooldowns::{Cooldowns, activate};
#[cfg(feature = "recent")]
pub(crate) use loaded::travel;
pub(crate) use loaded::{Loaded, clone, state_hash};
pub(crate) use network::{Network, Replicated};
pub(crate) use stats::{Stats, stats};

#[cfg(feature = "recent")]
pub(crate) mod bodies;
