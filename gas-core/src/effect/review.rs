//! Effects that answer to their target's tags: ending, switching off and switching on.

use smallvec::SmallVec;

use super::{Prepared, Traits};
use crate::runtime::{EffectJob, Label, Run, TimerKind};
use crate::time::fine;
use crate::{Cause, Event, EventKinds, Removal, RemovalReason, Resume};

impl Run<'_> {
    #[inline]
    pub(crate) fn review_effects_later(&mut self, at: u32, changed: u32) {
        if self
            .w
            .more(at)
            .effects
            .notable
            .iter()
            .any(|notable| notable.traits.contains(Traits::WATCHES_TAGS))
        {
            self.queue_effect(
                at,
                Label::Tag(self.schema.tags.info(changed).tag.id),
                EffectJob::Review,
            );
        }
    }

    pub(crate) fn review_effects(&mut self, at: u32) {
        let watching: SmallVec<[u32; 16]> = self
            .w
            .more(at)
            .effects
            .with(Traits::WATCHES_TAGS)
            .map(|(slot, _)| slot)
            .collect();
        for slot in watching {
            let Some(active) = self.effect_at(at, slot) else {
                continue;
            };
            let (def, actor) = (active.def_ref(self.schema), self.view().actor_at(at));
            let cause = Cause::Effect {
                effect: active.spec.effect,
                source: active.spec.source,
            };
            if !def.removed_by.is_empty() && actor.matches(&def.removed_by) {
                self.remove(
                    at,
                    slot,
                    &Removal {
                        reason: RemovalReason::Tags,
                        by: None,
                        stacks: None,
                    },
                );
            } else if actor.matches(&def.ongoing) == active.inhibited {
                self.apart(at, |run| run.toggle(at, slot, &def, cause));
            } else if def.modifies_current() && self.conditions_changed(at, slot, &def) {
                self.reindex_modifiers(at, slot, &def);
                self.apart(at, |run| run.refresh_modified(at, &def, cause));
            }
        }
    }

    fn toggle(&mut self, at: u32, slot: u32, def: &Prepared, cause: Cause) {
        let now = fine(self.w.at);
        let Some(active) = self.effect_mut(at, slot) else {
            return;
        };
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
        let handle = self.effect_handle(at, slot, id);
        self.w.touch(id.0);
        if resumed {
            self.emit(at, EventKinds::EFFECTS, |actor| Event::EffectResumed {
                actor,
                effect,
                handle,
            });
            self.switch_on(at, slot, def);
        } else {
            self.emit(at, EventKinds::EFFECTS, |actor| Event::EffectInhibited {
                actor,
                effect,
                handle,
            });
            self.switch_off(at, id, resumes, def);
            self.w.timers.abandon();
        }
        self.reindex_modifiers(at, slot, def);
        self.refresh_modified(at, def, cause);
        if resumed {
            self.on_effect_acting(at, def);
        }
        self.on_effect_switched(at, id, def, resumed);
        if resumed {
            self.set_timer(at, slot, TimerKind::Period);
            if def.period.is_some() && def.on_resume == Resume::Execute {
                self.try_period(at, slot, def, 1.0);
            }
        }
        self.sweep_timers();
    }
}
