//! Reading ahead. An actor's lists lie apart on the heap, and an operation that came to each in turn
//! would wait for memory once for each. Reading them all first lets the processor fetch them side by
//! side. Nothing here changes a result.

use std::hint::black_box;

use super::{Store, Timer, TimerKind};
use crate::handle::{ActorId, ActorIndex};

impl Store {
    /// What a lasting effect's coming or going touches.
    #[inline]
    fn prefetch_for_effect(&self, who: ActorIndex) {
        let state = self.state(who);
        state.effects.prefetch();
        state.tags.prefetch();
        black_box(state.cues.places().len());
        self.values.prefetch(who);
    }

    /// What an effect that captures touches, of its target and its source.
    #[inline(always)]
    pub(crate) fn prefetch_for_hit(&self, who: ActorIndex, source: Option<ActorId>) {
        let actor = self.actor(who);
        black_box(actor.generation);
        black_box(actor.state.effects.mods().may_modify(0));
        self.values.prefetch(who);
        if let Some(source) = source.and_then(|source| self.find(source)) {
            self.values.prefetch(source);
        }
    }

    /// What an ability's start or end touches.
    #[inline]
    pub(crate) fn prefetch_for_ability(&self, who: ActorIndex) {
        let actor = self.actor(who);
        actor.state.grants.prefetch();
        black_box(actor.state.holds.len());
        if let Some(local) = &actor.local {
            black_box(local.running.len());
            black_box(local.resting.places().len());
        }
        self.prefetch_for_effect(who);
    }

    #[inline]
    pub(super) fn prefetch_for_timer(&self, timer: Timer) {
        if !TimerKind::OF_EFFECTS.contains(&timer.kind) {
            return self.prefetch_for_ability(timer.who);
        }
        black_box(self.actor(timer.who).generation);
        let effect = self.state(timer.who).effects.get(timer.slot);
        black_box(effect.map(|effect| (effect.stacks, effect.spec.source, effect.spec.data.len())));
        match timer.kind {
            TimerKind::Period => self.values.prefetch(timer.who),
            _ => self.prefetch_for_effect(timer.who),
        }
    }
}
