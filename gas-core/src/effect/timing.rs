//! Periods and expiry.

use super::SharedSpec;
use super::{Acting, ActiveEffect, Prepared, Removal, RemovalReason, StackExpiry};
use crate::error::Error;
use crate::event::tell_game;
use crate::handle::ActorIndex;
use crate::name::mix;
use crate::runtime::{Run, TimerKind};
use crate::time::{FORGIVEN, Fine, due_tick, fine, scale};

impl ActiveEffect {
    /// Changes the period, keeping the progress through it.
    pub(super) fn stretch_period(&mut self, period: Fine, now: Fine) {
        if period != self.period {
            if self.inhibited {
                self.skip_missed_periods(now);
            }
            self.next = now + scale(self.next - now, period as f64 / self.period as f64);
            self.period = period;
        }
    }

    /// Moves on to the first period that is yet to come, keeping the phase.
    pub(super) fn skip_missed_periods(&mut self, now: Fine) {
        if self.next <= now + FORGIVEN {
            self.next += ((now + FORGIVEN - self.next) / self.period + 1) * self.period;
        }
    }

    /// Moves the end of the effect, and of each stack.
    pub(super) fn move_ends(&mut self, to: impl Fn(Fine) -> Fine) {
        self.end
            .iter_mut()
            .chain(&mut self.stack_ends)
            .for_each(|end| *end = to(*end));
    }
}

impl Run<'_> {
    /// Executes an effect that is on an actor. An error is left in the store's `fault`.
    pub(super) fn execute_period(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        share: f32,
    ) {
        let Some(effect) = self.effect_at(who, slot) else {
            return;
        };
        let (mut spec, stacks, strength) =
            (effect.spec.clone(), effect.stacks, effect.strength(def));
        let handle = Some(&self.effect_handle(who, slot, effect.id));
        if def.plan.rolls > 0 {
            self.roll_for(def, SharedSpec::make_mut(&mut spec));
        }
        self.execute(
            who,
            &Acting {
                def,
                spec: &spec,
                handle,
                stacks,
                strength,
                share,
            },
        );
    }

    /// Executes one period on its own: if it fails, that is reported and the effect goes on.
    pub(super) fn try_period(&mut self, who: ActorIndex, slot: u32, def: &Prepared, share: f32) {
        self.apart(who, |run| {
            match run.atomically(|run| {
                run.execute_period(who, slot, def, share);
                Ok(())
            }) {
                Ok(()) | Err(Error::NotAuthority | Error::Cascade { .. }) => {}
                Err(error) => run.report(who, error),
            }
        });
    }

    /// Has nothing of an effect happen before a time.
    pub(crate) fn put_off_effect(&mut self, who: ActorIndex, slot: u32, until: Fine) {
        if let Some(effect) = self.effect_mut(who, slot) {
            let until = until.max(effect.clock(until - crate::time::TICK) + crate::time::TICK);
            effect.next = effect.next.max(until);
            effect.move_ends(|end| end.max(until));
        }
    }

    pub(crate) fn run_period(&mut self, who: ActorIndex, slot: u32) {
        let schema = self.schema;
        let Some(effect) = self.effect_mut(who, slot) else {
            return;
        };
        effect.next += effect.period;
        effect.executions = effect.executions.wrapping_add(1);
        let def = effect.def_ref(schema);
        let origin = mix(effect.id.0, u64::from(effect.executions));
        let outer = self.open_window(origin);
        self.set_timer(who, slot, TimerKind::Period);
        self.try_period(who, slot, &def, 1.0);
        self.settle_effects(who);
        self.close_window(outer);
    }

    #[inline]
    pub(crate) fn run_expiry(&mut self, who: ActorIndex, slot: u32) {
        let Some(origin) = self.effect_at(who, slot).map(|effect| !effect.id.0) else {
            return;
        };
        // The timer's window is empty, and is thrown away after it.
        (self.store.window.origin, self.store.window.made_from) = (origin, self.store.made.len());
        let expired = Removal::of(RemovalReason::Expired, None);
        self.expire(who, slot, &expired);
        self.settle_effects(who);
        self.store.made.truncate(self.store.window.made_from);
    }

    fn expire(&mut self, who: ActorIndex, slot: u32, expired: &Removal) {
        let Some(effect) = self.effect_at(who, slot) else {
            return;
        };
        let (def, stacks) = (effect.def_ref(self.schema), effect.stacks);
        let policy = def
            .stacking
            .as_ref()
            .map_or(StackExpiry::Clear, |stacking| stacking.expiry);
        match policy {
            StackExpiry::Independent if effect.stack_ends.len() > 1 && stacks > 1 => {
                // The last stack takes the effect with it, when its own timer comes up.
                let due = effect
                    .stack_ends
                    .partition_point(|&end| due_tick(end) <= self.store.effective_tick);
                self.drop_stacks(who, slot, &def, (due as u32).clamp(1, stacks - 1));
                self.set_timer(who, slot, TimerKind::Expiry);
            }
            StackExpiry::RemoveOne if stacks > 1 => {
                self.restart(who, slot, &def);
                self.drop_stacks(who, slot, &def, 1);
            }
            StackExpiry::Restart => self.restart(who, slot, &def),
            _ => {
                if def.partial_last_period {
                    self.run_partial_period(who, slot, &def);
                }
                self.remove(who, slot, expired);
            }
        }
    }

    /// The duration that an effect would have if it were applied now. If that cannot be worked out, it keeps its own.
    #[cold]
    fn remeasure(&mut self, who: ActorIndex, slot: u32, def: &Prepared) -> Option<Fine> {
        let (mut spec, stacks) = self
            .effect_at(who, slot)
            .map(|effect| (super::Spec::clone(&effect.spec), effect.stacks))?;
        self.roll_for(def, &mut spec);
        let (view, scale) = (
            self.view(),
            spec.get(0, super::Fact::DurationScale).unwrap_or(1.0),
        );
        spec.captured = super::Captured::Linked;
        let duration = view.capture_both(who, def, &mut spec).and_then(|()| {
            view.calc(who, def, &spec)
                .with_stacks(stacks)
                .duration(scale)
        });
        match (self.store.unpredictable.take(), duration) {
            (true, _) => None,
            (_, Ok(duration)) => duration,
            // Reduced to nothing, it is over at once.
            (_, Err(Error::BadTime { given, .. })) if given.amount < 1.0 => {
                Some(crate::time::SHORTEST)
            }
            (_, Err(error)) => {
                self.report(who, error);
                None
            }
        }
    }

    fn restart(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        let remeasured = def
            .stacking
            .as_ref()
            .is_some_and(|stacking| stacking.remeasured);
        let duration = remeasured.then(|| self.remeasure(who, slot, def)).flatten();
        let Some(effect) = self.effect_mut(who, slot) else {
            return;
        };
        effect.duration = duration.or(effect.duration);
        // A period that fell after the old end had no timer.
        let stopped = effect.due(TimerKind::Period).is_none();
        effect.end = effect
            .end
            .zip(effect.duration)
            .map(|(end, duration)| end + duration);
        let (id, effect) = (effect.id, effect.spec.effect);
        let handle = self.effect_handle(who, slot, id);
        tell_game!(self, who => EffectChanged { effect, handle });
        self.set_timer(who, slot, TimerKind::Expiry);
        if stopped {
            self.set_timer(who, slot, TimerKind::Period);
        }
    }

    fn run_partial_period(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        let Some(effect) = self.effect_at(who, slot).filter(|effect| !effect.inhibited) else {
            return;
        };
        let passed = effect
            .end
            .map_or(0, |end| end - (effect.next - effect.period));
        if passed > FORGIVEN {
            self.try_period(
                who,
                slot,
                def,
                (passed as f64 / effect.period as f64).min(1.0) as f32,
            );
        }
    }

    /// Follows a live capture in an effect's duration or period, keeping the progress through each.
    pub(crate) fn retime(&mut self, who: ActorIndex, slot: u32, seq: u64) {
        let Some(mut effect) = self
            .effect_at(who, slot)
            .filter(|effect| effect.seq == seq)
            .cloned()
        else {
            return;
        };
        let (def, now) = (
            effect.def_ref(self.schema),
            effect.clock(fine(self.store.effective_tick)),
        );
        let start = self.checkpoint();
        let calc = self
            .view()
            .calc(who, &def, &effect.spec)
            .with_stacks(effect.stacks);
        let is_live = |part| {
            def.timings().any(|(name, timing)| {
                name == part && timing.amount.captures(self.schema).iter().any(|c| c.live)
            })
        };
        let (live_duration, live_period) = (is_live("duration"), is_live("period"));
        let duration = match calc.duration(
            effect
                .spec
                .get(0, super::Fact::DurationScale)
                .unwrap_or(1.0),
        ) {
            // Reduced to nothing, it is over.
            Err(Error::BadTime { given, .. }) if given.amount < 1.0 => Ok(Some(1)),
            other => other,
        };
        let lengths = duration.and_then(|duration| Ok((duration, calc.period()?)));
        let result = lengths.and_then(|(duration, period)| {
            if let (true, Some(old), Some(new)) = (live_duration, effect.duration, duration) {
                effect.move_ends(|end| now + scale(end - now, new as f64 / old as f64));
                effect.duration = Some(new.max(crate::time::SHORTEST));
            }
            if live_period {
                effect.stretch_period(period, now);
            }
            self.replace_effect(who, slot, &def, effect)
        });
        if let Err(error) = result {
            self.roll_back(&start);
            // A cascade reports itself.
            if self.store.is_authority() && !matches!(error, Error::Cascade { .. }) {
                self.store.fail(error);
            }
        }
    }
}
