//! Taking a lasting effect from one world to another.

use super::SharedSpec;
use super::pause::STOPPED;
use super::{ActiveEffect, Removal, RemovalReason, SavedEffect, Side, StackExpiry};
use crate::handle::ActorIndex;
use crate::runtime::{Run, View};
use crate::save::{Departure, Shift};
use crate::schema::SchemaData;
use crate::time::{FORGIVEN, Fine, fine};

impl ActiveEffect {
    pub(super) fn depart(&self, view: View<'_>, saved: &mut SavedEffect, from: &mut Departure) {
        let def = self.def(view.schema);
        let cues = (0..def.cues.len() as u64).map(|n| Self::cue_number(self.resumes, n));
        for n in cues.chain((0..def.abilities.len() as u64).map(|n| !n)) {
            from.add_child(self.id, n);
        }
        // As when its source despawns, it keeps what its live captures read last.
        if let Some(source) = view
            .source_of(&self.spec)
            .filter(|source| !from.takes(source.id()))
        {
            def.freeze(&mut saved.spec, source);
        }
    }
}

impl super::Effects {
    /// Makes a copy do without the sources that are not `taken` with it, as if they had despawned.
    /// Its watchers are left to be indexed again.
    pub(crate) fn cut_off(&mut self, view: View<'_>, taken: impl Fn(ActorIndex) -> bool) {
        self.watchers.clear();
        for slot in self.ordered_slots() {
            let Some(effect) = self.get_mut(slot) else {
                continue;
            };
            let source = effect
                .spec
                .source
                .and_then(|source| view.store.find(source));
            if let Some(source) = source.filter(|&source| !taken(source)) {
                effect
                    .def_ref(view.schema)
                    .freeze(&mut effect.spec, view.actor_at(source));
            }
        }
    }
}

impl super::Prepared {
    /// Stores in a spec what its live captures of its source read now.
    fn freeze(&self, spec: &mut SharedSpec, source: crate::runtime::ActorRef<'_>) {
        for &capture in self
            .captures
            .iter()
            .filter(|it| it.live && it.side == Side::Source)
        {
            if let Some(value) = capture.read(source) {
                SharedSpec::make_mut(spec).put_capture(capture, value);
            }
        }
    }
}

/// How many lengths must be added to a time for it to lie ahead.
fn lengths_behind(time: Fine, length: Fine, now: Fine) -> i64 {
    match now + FORGIVEN - time {
        ..0 => 0,
        behind => behind / length + 1,
    }
}

impl SavedEffect {
    /// Whatever ran out meanwhile is due at once, and the periods that it missed are skipped.
    pub(super) fn carry(&mut self, schema: &SchemaData, shift: &Shift) {
        let def = schema
            .effects
            .find(self.spec.effect.hash)
            .or(self.spec.built.as_deref());
        let expiry = def.and_then(|def| Some(def.stacking.as_ref()?.expiry));
        let (now, mut over) = (fine(shift.now()), false);
        self.applied = shift.tick(self.applied);
        if self.paused {
            // No time passes for it, but the tick rate may differ.
            let carried = |time: Fine| STOPPED + shift.length(time.saturating_sub(STOPPED));
            self.stack_ends
                .iter_mut()
                .for_each(|end| *end = carried(*end));
            for (length, time) in self.timed.iter_mut().chain(&mut self.periodic) {
                (*length, *time) = (shift.length(*length), carried(*time));
            }
            return;
        }
        self.stack_ends
            .iter_mut()
            .for_each(|end| *end = shift.time(*end).max(now));
        if let Some((duration, end)) = &mut self.timed {
            (*duration, *end) = (shift.length(*duration), shift.time(*end));
            let mut restarts = lengths_behind(*end, *duration, now);
            match expiry {
                Some(StackExpiry::Restart) => {}
                Some(StackExpiry::RemoveOne) => {
                    restarts = restarts.min(self.stacks.saturating_sub(1).into());
                    self.stacks -= restarts as u32;
                }
                _ => restarts = 0,
            }
            *end = (*end + restarts * *duration).max(now);
            over = *end == now;
        }
        if let Some((period, next)) = &mut self.periodic {
            (*period, *next) = (shift.length(*period), shift.time(*next));
            *next += lengths_behind(*next, *period, now) * *period;
            if over {
                // No part of a last period is owed either.
                *next = now + *period;
            }
        }
    }
}

impl Run<'_> {
    /// Ends the effects of an imported actor that were to end with a source or an ability that stayed behind.
    pub(crate) fn end_left_behind(&mut self, who: ActorIndex, group: &[ActorIndex]) {
        for slot in self.state(who).effects.ordered_slots() {
            let Some(effect) = self.effect_at(who, slot) else {
                continue;
            };
            let (def, source) = (effect.def(self.schema), effect.spec.source);
            let removal = if def.ends_with_source && self.view().lacks_source(&effect.spec) {
                Removal::of(RemovalReason::SourceGone, source)
            } else if def.ends_with_ability && effect.spec.ability != 0 {
                let lent = effect
                    .stacks
                    .saturating_sub(self.stacks_lent_by(group, effect.id));
                Removal::of(RemovalReason::AbilityEnded, source).stacks(lent)
            } else {
                continue;
            };
            if removal.stacks != Some(0) {
                self.remove(who, slot, &removal);
            }
        }
        self.settle_effects(who);
    }
}
