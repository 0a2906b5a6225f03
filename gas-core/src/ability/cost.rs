//! Costs on the game's own state.

use super::{CheckCx, Payment};
use crate::component::Component;
use crate::error::{Error, Refusal};
use crate::handle::ActorIndex;
use crate::host::Request;
use crate::name::hash_name;
use crate::runtime::{ActorRef, Run};

/// A cost on the game's own state, such as ammo. Name it in `#[gas(custom_cost(..))]`.
///
/// One on a [`Component`] is predicted by replaying `pay`, and needs no `refund`. One on the
/// engine's state sets `ON_ENGINE`: it is paid once, and refunded once if the prediction is
/// rejected or another cost fails.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a cost",
    note = "write `impl Cost for {Self}` with `NAME`, `check` and `pay`"
)]
pub trait Cost: 'static {
    /// Its name, for the schema's hash.
    const NAME: &'static str;
    /// Whether it is paid from the engine's state, through [`CostCx::ask`].
    const ON_ENGINE: bool = false;

    /// Says whether it can be paid.
    fn check(cx: &mut CheckCx<'_>) -> Result<(), Refusal>;

    /// Pays it. It has just been checked. If it fails, its changes to components are taken back,
    /// but what it asked of the engine is not.
    fn pay(cx: &mut CostCx<'_>) -> Result<(), Error>;

    /// Takes back a payment from the engine's state.
    fn refund(cx: &mut CostCx<'_>) -> Result<(), Error> {
        _ = cx;
        Ok(())
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct CostInfo {
    name: u64,
    pub(super) on_engine: bool,
    #[serde(skip)]
    pub(super) check: fn(&mut CheckCx<'_>) -> Result<(), Refusal>,
    #[serde(skip)]
    pub(super) pay: fn(&mut CostCx<'_>) -> Result<(), Error>,
    #[serde(skip)]
    pub(super) refund: fn(&mut CostCx<'_>) -> Result<(), Error>,
}

impl CostInfo {
    pub(super) fn of<C: Cost>() -> Self {
        Self {
            name: hash_name(C::NAME, false),
            on_engine: C::ON_ENGINE,
            check: C::check,
            pay: C::pay,
            refund: C::refund,
        }
    }
}

/// What a [`Cost`] can do when it is paid or refunded.
pub struct CostCx<'a> {
    pub(super) run: Run<'a>,
    pub(super) who: ActorIndex,
    pub(super) payment: &'a Payment,
    pub(super) on_engine: bool,
}

impl CostCx<'_> {
    /// The actor that pays.
    pub fn owner(&self) -> ActorRef<'_> {
        self.run.view().actor_at(self.who)
    }

    /// The grant's level.
    pub fn level(&self) -> f32 {
        self.payment.level
    }

    /// The game's id for what granted the ability.
    pub fn source_object(&self) -> Option<u64> {
        self.payment.source_object
    }

    /// Changes a component of the owner. A cost that is `ON_ENGINE` cannot.
    pub fn update_component<C: Component, R>(
        &mut self,
        change: impl FnOnce(&mut C) -> R,
    ) -> Result<R, Error> {
        if self.on_engine {
            return Err(Error::invalid(
                "a cost that is `ON_ENGINE` is not replayed, so it cannot change a component",
            ));
        }
        let kind = self.run.schema.component_kind::<C>()?;
        self.run.back_up_component(self.who, kind);
        self.run.change_component(self.who, change)
    }

    /// Asks the engine something. Only a cost that is `ON_ENGINE` can.
    pub fn ask<R: Request>(&mut self, request: R) -> Result<R::Answer, Error> {
        if !self.on_engine {
            return Err(Error::invalid(
                "a cost that asks the engine cannot be replayed: set `const ON_ENGINE: bool = true`",
            ));
        }
        crate::host::ask(self.run.host, request)
    }
}
