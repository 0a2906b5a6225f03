//! The engine of the test game. It keeps a record of what it is told.

use super::Item;
use gas_core::{
    SpawnHandle,
    prelude::*,
    task::{Displace, Displaced, Spawn},
};

#[derive(Debug, PartialEq)]
pub(crate) enum Notified {
    Health { old: f32, new: f32, stunned: bool },
    Armour { old: f32, new: f32 },
}

#[derive(Clone, Debug)]
pub(crate) enum Callback {
    Removed(ItemId, Item),
    Added(ItemId, Item),
    Changed(ItemId, Item, Item),
}

/// A step is running. The answer is whether it may go on.
pub(super) struct Reached(pub(super) &'static str);

/// A validator would rewind to the first tick, at the second.
pub(super) struct Rewind(pub(super) u64, pub(super) u64);

pub(super) struct SpendFuel(pub(super) i32);

macro_rules! requests {
    ($($request:ty => $answer:ty),*) => {$(
        impl Request for $request {
            const NAME: &str = stringify!($request);
            type Answer = $answer;
        }
    )*};
}

requests!(Notified => (), Callback => (), Reached => bool, Rewind => (), SpendFuel => ());

#[derive(Default)]
pub(crate) struct Engine {
    /// The step that this machine refuses.
    pub(crate) veto: Option<&'static str>,
    pub(crate) steps: Vec<&'static str>,
    pub(crate) notified: Vec<Notified>,
    pub(crate) callbacks: Vec<Callback>,
    pub(crate) rewinds: Vec<(u64, u64)>,
    pub(crate) spawns: Vec<SpawnHandle>,
    pub(crate) fuel_spent: i32,
    pub(crate) moved: f32,
}

impl Host for Engine {
    fn answer(&mut self, ask: &mut Ask<'_>) {
        ask.on(|notified| self.notified.push(notified))
            .on(|callback| self.callbacks.push(callback))
            .on(|Rewind(to, at)| self.rewinds.push((to, at)))
            .on(|SpendFuel(amount)| self.fuel_spent += amount)
            .on(|spawn: Spawn| self.spawns.push(spawn.handle))
            .on(|Reached(step)| {
                self.steps.push(step);
                self.veto != Some(step)
            })
            .on(|displace: Displace| {
                self.moved += displace.by[0];
                Displaced::Moved
            });
    }
}
