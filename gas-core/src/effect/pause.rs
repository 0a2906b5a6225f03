//! Effects whose clock is stopped, or is moved on by hand.
//!
//! A paused effect keeps its times as if the present were [`STOPPED`] for ever. So all that works on
//! a running effect works on it too, given its own [`clock`](ActiveEffect::clock).

use super::{ActiveEffect, Prepared, StackExpiry};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::ActorIndex;
use crate::runtime::Run;
use crate::time::{Fine, LAST_TICK, TICK, fine};

pub(super) const STOPPED: Fine = LAST_TICK as Fine * TICK;

/// The most periods, or restarts, that one advance may bring about.
const MAX_SKIPPED: Fine = 10_000;

impl ActiveEffect {
    /// The present, as its own times count it.
    #[inline]
    pub(super) fn clock(&self, now: Fine) -> Fine {
        if self.paused { STOPPED } else { now }
    }

    /// When it would end if it ran from `now` on.
    #[inline]
    pub(crate) fn end_from(&self, now: Fine) -> Option<Fine> {
        self.end.map(|end| end - self.clock(now) + now)
    }

    fn move_times(&mut self, by: Fine) {
        self.next += by;
        self.move_ends(|end| end + by);
    }

    pub(super) fn set_paused(&mut self, paused: bool, now: Fine) {
        let before = self.clock(now);
        if self.inhibited && self.period > 0 {
            self.skip_missed_periods(before);
        }
        self.paused = paused;
        self.move_times(self.clock(now) - before);
        if self.period == 0 {
            self.next = 0;
        }
    }

    /// Whatever falls in the time that is skipped is then overdue, and happens at once and in order.
    pub(super) fn advance(&mut self, def: &Prepared, by: Fine, now: Fine) -> Result<(), Error> {
        let expiry = def.stacking.as_ref().map(|stacking| stacking.expiry);
        let restarts = matches!(expiry, Some(StackExpiry::Restart | StackExpiry::RemoveOne));
        let by = self
            .end
            .filter(|_| !restarts)
            .map_or(by, |end| by.min(end - self.clock(now)));
        let rhythms = [
            Some(self.period),
            self.duration
                .filter(|_| expiry == Some(StackExpiry::Restart)),
        ];
        if rhythms
            .into_iter()
            .flatten()
            .any(|length| length > 0 && by / length > MAX_SKIPPED)
        {
            return Err(Error::invalid(format!(
                "`{}` cannot be advanced by more than {MAX_SKIPPED} periods at once",
                def.id
            )));
        }
        self.move_times(-by);
        if self.inhibited && self.period > 0 {
            self.skip_missed_periods(self.clock(now));
        }
        Ok(())
    }
}

impl Run<'_> {
    /// Stops or starts an effect's clock, if its actor's tags now say otherwise.
    pub(super) fn review_pause(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        let paused = !def.paused_by.is_empty() && self.view().actor_at(who).matches(&def.paused_by);
        if self
            .effect_at(who, slot)
            .is_none_or(|effect| effect.paused == paused)
        {
            return;
        }
        let now = fine(self.store.effective_tick);
        let Some(effect) = self.effect_mut(who, slot) else {
            return;
        };
        effect.set_paused(paused, now);
        let id = effect.id;
        self.store.touch(id.0);
        self.store.timers.abandon();
        self.set_timers(who, slot);
        let handle = self.effect_handle(who, slot, id);
        tell_game!(self, who => EffectChanged { effect: def.id.id, handle });
    }
}
