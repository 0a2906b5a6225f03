//! Stops a scenario that would run for hours.

use std::collections::HashMap;

use gas_core::{EffectHandle, Event, World};

use crate::limits;

#[derive(Default)]
pub(super) struct Budget {
    spent: f64,
    /// How often in a tick each live effect's time runs out. One that restarts gives no event.
    expiries: HashMap<EffectHandle, f64>,
    expiries_per_tick: f64,
}

impl Budget {
    pub(super) fn tick(&mut self) -> Result<(), String> {
        self.spend(self.expiries_per_tick)
    }

    pub(super) fn event(&mut self, event: &Event, world: &World) -> Result<(), String> {
        match *event {
            Event::EffectApplied {
                handle: Some(handle),
                ..
            } => {
                let duration = world
                    .effect(handle)
                    .ok()
                    .and_then(|effect| effect.duration());
                let rate = duration.map_or(0.0, |duration| 1.0 / duration.exact_ticks().max(0.01));
                self.expiries_per_tick += rate - self.expiries.insert(handle, rate).unwrap_or(0.0);
            }
            Event::EffectRemoved { handle, .. } => {
                self.expiries_per_tick -= self.expiries.remove(&handle).unwrap_or(0.0)
            }
            Event::Overflowed { .. } => return Err("one tick has too many events to record".into()),
            _ => {}
        }
        if self.expiries.len() > limits::SCENARIO_EFFECTS {
            return Err(format!(
                "the scenario is over the limit of {} effects at one time",
                limits::SCENARIO_EFFECTS
            ));
        }
        self.spend(1.0)
    }

    fn spend(&mut self, events: f64) -> Result<(), String> {
        self.spent += events;
        if self.spent > limits::SCENARIO_EVENTS as f64 {
            return Err(format!(
                "the scenario is over the limit of {} events",
                limits::SCENARIO_EVENTS
            ));
        }
        Ok(())
    }
}
