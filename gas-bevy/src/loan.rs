//! Takes the gas world out of its resource for the length of a call.
//!
//! Bevy's `resource_scope` removes the resource and inserts it again, which the game's observers
//! and `resource_added` would see. So the resource stays, and an empty world stands in for it.

use bevy_ecs::prelude::*;

use crate::GasWorld;

/// Absent while answering systems run, so that Bevy runs no system that takes [`Gas`](crate::Gas).
#[derive(Resource, Default)]
pub(crate) struct OutsideGasCall;

/// The stand-in between calls.
#[derive(Resource, Default)]
pub(crate) struct Spare(pub(crate) Option<GasWorld>);

/// Puts the gas world back when dropped, so also after a panic in the game's code.
pub(crate) struct Loan<'a> {
    ecs: &'a mut World,
    gas: Option<GasWorld>,
}

impl Loan<'_> {
    /// Runs `work` on the gas world and the rest of the ECS, if there is a gas world.
    pub(crate) fn scope<T>(
        ecs: &mut World,
        work: impl FnOnce(&mut GasWorld, &mut World) -> T,
    ) -> Option<T> {
        let spare = ecs.resource_mut::<Spare>().0.take();
        let mut resource = ecs.get_resource_mut::<GasWorld>()?;
        let stand_in = spare.unwrap_or_else(|| resource.stand_in());
        let mut gas = std::mem::replace(resource.bypass_change_detection(), stand_in);
        gas.touched = false;
        let mut loan = Loan { ecs, gas: None };
        Some(work(loan.gas.insert(gas), loan.ecs))
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // If an exclusive answering system has replaced or removed the resource, that stands.
        if let Some(gas) = self.gas.take()
            && let Some(mut resource) = self.ecs.get_resource_mut::<GasWorld>()
            && resource.is_stand_in
        {
            if gas.touched {
                resource.set_changed();
            }
            let stand_in = std::mem::replace(resource.bypass_change_detection(), gas);
            if let Some(mut spare) = self.ecs.get_resource_mut::<Spare>() {
                spare.0 = Some(stand_in).filter(|stand_in| !stand_in.touched);
            }
        }
        self.ecs.init_resource::<OutsideGasCall>();
    }
}
