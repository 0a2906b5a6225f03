//! Effects that answer to their target's tags: ending, switching off and switching on.

use smallvec::SmallVec;

use super::{Prepared, Removal, RemovalReason, Resume, Traits};
use crate::event::{Cause, emit};
use crate::handle::ActorIndex;
use crate::runtime::{EffectJob, Label, Run, TimerKind};
use crate::time::fine;

impl Run<'_> {
    #[inline(always)]
    pub(crate) fn review_effects_later(&mut self, who: ActorIndex, changed: u32, flips: u64) {
        let (effects, label) = (
            &self.state(who).effects,
            Label::Tag(self.schema.tags.info(changed).tag.id),
        );
        if effects.may_watch(flips) {
            self.queue_effect(who, label, EffectJob::Review);
        } else if effects.any(Traits::WATCHES_TAGS) {
            self.queue_idle_review(who, label);
        }
    }

    pub(crate) fn review_effects(&mut self, who: ActorIndex) {
        let watching: SmallVec<[u32; 16]> = self
            .state(who)
            .effects
            .with(Traits::WATCHES_TAGS)
            .map(|(slot, _)| slot)
            .collect();
        for slot in watching {
            let Some(active) = self.effect_at(who, slot) else {
                continue;
            };
            let def = active.def_ref(self.schema);
            let cause = active.spec.cause();
            let inhibited = active.inhibited;
            if !def.paused_by.is_empty() {
                self.review_pause(who, slot, &def);
            }
            let mut reworked = false;
            if def.plan.reworked {
                self.apart(who, |run| reworked = run.rework(who, slot, &def));
            }
            let actor = self.view().actor_at(who);
            if !def.removed_by.is_empty() && actor.matches(&def.removed_by) {
                self.remove(who, slot, &Removal::of(RemovalReason::Tags, None));
            } else if actor.matches(&def.ongoing) == inhibited {
                self.apart(who, |run| run.toggle(who, slot, &def, cause));
            } else if reworked
                || (def.modifies_current() && self.conditions_changed(who, slot, &def))
            {
                self.reindex_modifiers(who, slot, &def);
                self.apart(who, |run| run.refresh_modified(who, &def, &cause.into()));
            }
        }
    }

    fn toggle(&mut self, who: ActorIndex, slot: u32, def: &Prepared, cause: Cause) {
        let now = fine(self.store.effective_tick);
        let Some(active) = self.effect_mut(who, slot) else {
            return;
        };
        let now = active.clock(now);
        active.inhibited = !active.inhibited;
        active.resumes = active.resumes.wrapping_add((!active.inhibited).into());
        let resumes = active.resumes;
        let (id, effect, resumed) = (active.id, active.spec.effect, !active.inhibited);
        if resumed && active.period > 0 {
            if def.on_resume != Resume::Keep {
                active.next = now + active.period;
            } else {
                active.skip_missed_periods(now);
            }
        }
        let handle = self.effect_handle(who, slot, id);
        self.store.touch(id.0);
        if resumed {
            emit!(self, who => EffectResumed { effect, handle });
            self.switch_on(who, slot, def);
        } else {
            emit!(self, who => EffectInhibited { effect, handle });
            self.switch_off(who, id, resumes, def);
            self.note_ready(who, def, 1);
            self.store.timers.abandon();
        }
        self.reindex_modifiers(who, slot, def);
        self.refresh_modified(who, def, &cause.into());
        if resumed {
            self.on_effect_acting(who, def);
        }
        self.on_effect_switched(who, id, def, resumed);
        if resumed {
            self.set_timer(who, slot, TimerKind::Period);
            if def.period.is_some() && def.on_resume == Resume::Execute {
                self.try_period(who, slot, def, 1.0);
            }
        }
        self.sweep_timers();
    }
}
