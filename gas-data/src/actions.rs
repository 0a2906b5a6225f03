//! Abilities written in data. One Rust ability runs them all, so they are predicted and saved as any other.

mod numbers;
mod program;
mod run;

use gas_core::{AbilityCx, AbilityResult, ActorId, Error, Payload, Request, TargetData};
use serde::{Deserialize, Serialize};

#[cfg(feature = "sim")]
pub(crate) use numbers::Onlooker;
pub(crate) use program::*;
pub use run::DataAbility;

/// What an action written in Rust can do: all that a step can, except wait.
pub type ActionCx<'a> = AbilityCx<'a, DataAbility>;

/// An action written in Rust. [`Loader::action`](crate::Loader::action) registers one.
pub(crate) type RustAction = fn(&mut ActionCx<'_>, &Arguments) -> AbilityResult;

/// What a `call`, a `find` or a `spawn` hands to the game. A `spawn`'s is the payload of its
/// [`Spawn`](gas_core::task::Spawn) request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arguments {
    name: String,
    values: Vec<(String, f32)>,
    target: TargetData,
}

impl Payload for Arguments {
    const NAME: &str = "gas.arguments";
}

impl Arguments {
    /// The name of the action, the query or the thing to spawn.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One of the action's `values`, worked out.
    ///
    /// # Errors
    /// If the file does not give it.
    pub fn value(&self, name: &str) -> Result<f32, Error> {
        let found = self
            .values
            .iter()
            .find(|value| value.0 == name)
            .map(|value| value.1);
        found
            .ok_or_else(|| Error::custom(format!("`{}` needs `{name}` in its `values`", self.name)))
    }

    /// Whom the action is aimed at: its `to`, or else the ability's target.
    pub fn target(&self) -> &TargetData {
        &self.target
    }
}

/// Asks the engine for targets, for a `find` action. [`Loader::query`](crate::Loader::query) registers the names that files may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Find {
    /// Whose ability asks.
    pub owner: ActorId,
    /// The query's name and numbers, and the target to search around.
    pub arguments: Arguments,
}

impl Request for Find {
    const NAME: &str = "Find";
    type Answer = TargetData;
}
