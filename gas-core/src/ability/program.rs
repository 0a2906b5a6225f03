//! Abilities whose steps are data. gas-data has the one type that runs them all, with ordinary steps and tasks.

use std::any::Any;

use super::{AbilityCx, AbilityResult, GameplayEvent, Grant};
use crate::error::Error;
use crate::id::AbilityId;
use crate::runtime::ActorRef;

/// The actions of one data ability. `state` is that ability's state.
pub trait Program: Any + Send + Sync {
    /// A hash of all that it does.
    fn digest(&self) -> u64;

    /// A hash of its actions without their details. A running ability goes on while this stays the same.
    fn outline(&self) -> u64;

    /// Whether a running ability started under this outline.
    fn continues(&self, state: &dyn Any) -> bool;

    /// For each of its steps, the file and the line of the wait.
    fn places(&self) -> &[String];

    /// The names of its values.
    fn value_names(&self) -> Vec<&str>;

    /// What one of them is for an owner at a level, with no target.
    fn value(
        &self,
        name: &str,
        state: &dyn Any,
        owner: ActorRef<'_>,
        level: f32,
    ) -> Result<f32, Error>;

    /// The numbers that a running ability has set.
    fn locals(&self, state: &dyn Any) -> Vec<(String, f32)>;
}

/// Support for gas-data.
#[doc(hidden)]
impl<'a, A> AbilityCx<'a, A> {
    #[inline]
    pub fn __program<P: Program>(&self) -> Option<&'a P> {
        (self.info().program.as_deref()? as &dyn Any).downcast_ref()
    }

    pub fn __name(&self) -> &'a str {
        self.info().id.name()
    }

    #[inline]
    pub fn __reactions(&self) -> usize {
        self.raw.run.store.cascade.reactions()
    }

    /// Counts actions toward the limit on reactions, and gives how many there have been in this call.
    #[inline]
    pub fn __spend(&mut self, actions: usize) -> usize {
        self.raw.run.store.cascade.spend(actions)
    }

    /// How many abilities the owner is running.
    #[inline]
    pub fn __running(&self) -> usize {
        self.raw.run.local(self.raw.who).running.len()
    }

    pub fn __activate(
        &mut self,
        ability: AbilityId,
        event: Option<GameplayEvent>,
    ) -> AbilityResult {
        self.activate_later(ability, event)
    }
}

#[doc(hidden)]
impl Error {
    pub fn __not_finite(what: String) -> Self {
        Self::not_finite(what)
    }
}

#[doc(hidden)]
impl Grant {
    pub fn __of(self, ability: AbilityId) -> Self {
        Self { ability, ..self }
    }
}

#[doc(hidden)]
impl<'w> ActorRef<'w> {
    pub fn __curve(self, curve: crate::id::CurveId, at: f32) -> Result<f32, Error> {
        Ok(self
            .view
            .schema
            .curves
            .find(curve.hash)
            .ok_or_else(|| curve.unregistered())?
            .1
            .at(at))
    }
}
