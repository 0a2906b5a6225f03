//! Rebuilding a client's view of an actor: its confirmed state, advanced to the client's tick, with
//! the log replayed on it. There is no undo code, and no ability code runs.

use smallvec::SmallVec;

use super::one_shots::shown_whole;
use crate::attribute::{Past, Slot};
use crate::cue::LiveCue;
use crate::handle::ActorIndex;
use crate::net::client::replica::{Confirmed, Logged};
use crate::net::shared::image::Image;
use crate::runtime::{ActorState, Dirty, Op, Run, Timer, TimerKind, Window};
use crate::tag::Holding;
use crate::time::{TICK, fine};
use crate::{CheckCx, Refusal};

/// The most periods and expiries that one rebuild catches up on.
const MAX_CATCH_UP: usize = 20_000;

impl Run<'_> {
    /// Returns the view as it was.
    pub(super) fn rebuild_view(&mut self, who: ActorIndex) -> ActorState {
        let Some(replica) = self.store.replica_mut() else {
            return ActorState::default();
        };
        let (spare, log) = (
            std::mem::take(&mut replica.spare_state),
            std::mem::take(&mut replica.log),
        );
        let confirmed = replica.confirmed[who].take();
        let before = std::mem::replace(&mut self.store.actors[who].state, spare);
        if let Some(confirmed) = &confirmed {
            self.store.replaying = true;
            self.set_subject(who);
            self.install(who, confirmed, &before);
            self.replay(who, confirmed, &log);
            (self.store.replaying, self.store.fault) = (false, None);
            self.store.unpredictable.take();
        }
        if let Some(replica) = self.store.replica_mut() {
            (replica.confirmed[who], replica.log) = (confirmed, log);
        }
        before
    }

    /// Fills the actor's state from its image, keeping from `before` what is local to this machine.
    fn install(
        &mut self,
        who: ActorIndex,
        Confirmed { image, tick, .. }: &Confirmed,
        before: &ActorState,
    ) {
        let schema = self.schema;
        self.store.actors[who].mode = image.head.mode;
        let state = self.store.state_mut(who, Dirty::empty());
        state.attributes.sets.clear();
        state.attributes.slots.clear();
        for &set in &image.head.sets {
            state
                .attributes
                .sets
                .push((set, state.attributes.slots.len() as u16));
            let unknown = |meta| {
                if meta {
                    Slot::default()
                } else {
                    Slot {
                        base: f32::NAN,
                        current: f32::NAN,
                    }
                }
            };
            state.attributes.slots.extend(
                schema
                    .attributes
                    .of_set(set)
                    .iter()
                    .map(|info| unknown(info.def.meta)),
            );
        }
        for &(attribute, slot) in &image.values {
            if let Some(position) = state
                .attributes
                .position(schema.attributes.info(attribute).place)
            {
                state.attributes.slots[position] = slot;
            }
        }
        state.tags.clear();
        for tag in image.lists.tags.values() {
            schema
                .tag_of_code(tag.code)
                .into_iter()
                .for_each(|id| _ = state.tags.change(id, Holding::Granted, tag.count.into()));
        }
        for held in &before.tags.held {
            state.tags.change(
                held.tag,
                Holding::Local,
                held.counts[Holding::Local as usize].into(),
            );
        }
        if state.more.is_some() || before.more.is_some() || image.has_more() {
            self.install_lists(who, image, *tick, before);
        }
        if schema.attributes.any_history {
            self.rewrite_history(who, *tick, before);
        }
    }

    fn install_lists(&mut self, who: ActorIndex, image: &Image, tick: u64, before: &ActorState) {
        let (schema, lists, old) = (self.schema, &image.lists, before.more());
        let mut cues = std::mem::take(&mut self.store.more_mut(who, Dirty::empty()).cues);
        cues.clear();
        let shown = lists
            .cues
            .values()
            .filter(|(id, _)| !self.store.has_seen(shown_whole(*id)));
        cues.extend(shown.filter_map(|(id, cue)| {
            Some(LiveCue {
                id: *id,
                since: tick,
                cue: cue.restore(schema).ok()?,
            })
        }));
        cues.extend(old.cues.iter().filter(|live| live.cue.local).cloned());

        let more = self.store.more_mut(who, Dirty::empty());
        (more.cues, more.avatar) = (cues, image.head.avatar);
        more.components.clone_from(&image.components);
        refill(&mut more.grants, lists.grants.values());
        refill(&mut more.bundles, lists.bundles.values());
        refill(
            &mut more.holds,
            lists
                .holds
                .values()
                .chain(old.holds.iter().filter(|hold| hold.local)),
        );
        refill(&mut more.montages, lists.montages.values());
        for local in old.montages.iter().filter(|playing| playing.local) {
            more.montages
                .retain(|other| other.slot != local.slot || other.tick > local.tick);
            if more.montages.iter().all(|other| other.slot != local.slot) {
                more.montages.push(local.clone());
            }
        }
        more.montages.sort_unstable_by_key(|playing| playing.slot);
        more.effects.clear();
        more.mods.clear();
        more.watchers.clear();
        let mut seq = 0;
        for mut effect in lists
            .effects
            .values()
            .filter_map(|effect| effect.restore(schema, tick).ok())
        {
            seq = (seq + 1).max(effect.applied << 24);
            effect.seq = seq;
            let def = effect.def_ref(schema);
            let slot = self
                .store
                .more_mut(who, Dirty::empty())
                .effects
                .insert(effect, def.traits);
            self.index_effect(who, slot, &def);
        }
        self.store.seq = self.store.seq.max(seq);
    }

    /// Drops what was predicted after `tick`, for the replay to record again, and notes what the server changed.
    fn rewrite_history(&mut self, who: ActorIndex, tick: u64, before: &ActorState) {
        let kept = self
            .view()
            .actor_at(who)
            .slots()
            .filter(|(info, _)| info.def.history);
        let history = &self.store.local(who).history;
        let changed: SmallVec<[Past; 4]> = kept
            .filter_map(|(info, slot)| {
                let later = history
                    .iter()
                    .find(|past| past.attribute == info.place.id && past.tick > tick);
                let shown = later
                    .map(|past| past.before)
                    .or(before.attributes.get(info.place).map(|slot| slot.current))?;
                (shown != slot.current && !shown.is_nan()).then_some(Past {
                    tick,
                    attribute: info.place.id,
                    before: shown,
                })
            })
            .collect();
        if let Some(local) = &mut self.store.actors[who].local {
            local.history.retain(|past| past.tick <= tick);
        }
        changed
            .into_iter()
            .for_each(|past| self.store.remember(who, past));
    }

    fn replay(&mut self, who: ActorIndex, confirmed: &Confirmed, log: &[Logged]) {
        let (actor, now, grace, own) = (
            self.store.id(who),
            self.store.now,
            self.store.grace(),
            confirmed.image.head.own,
        );
        // A command that the server has not run yet can no longer count from before this.
        let earliest = (confirmed.tick + 1).saturating_sub(grace).min(now);
        let mut queue: SmallVec<[(u64, usize); 32]> = SmallVec::new();
        queue.extend(
            log.iter()
                .enumerate()
                .filter(|(_, logged)| logged.actor == actor)
                .map(|(i, logged)| (logged.tick.max(earliest), i)),
        );
        queue.sort_unstable_by(|a, b| b.cmp(a));
        let (mut budget, made) = (MAX_CATCH_UP, self.store.made.len());
        while let Some((tick, i)) = queue.pop() {
            let logged = &log[i];
            if own {
                self.advance(who, tick.min(now), &mut budget);
            }
            self.store.effective_tick = tick;
            let unrun = logged.window.key > confirmed.last_run && tick <= now;
            if let Some(wait) = self
                .wait_before(who, &logged.op)
                .filter(|wait| unrun && tick + wait <= logged.tick + grace)
            {
                // The server will hold the command back as long, and all its steps with it.
                queue.push((tick, i));
                queue
                    .iter_mut()
                    .filter(|entry| log[entry.1].window.activation == logged.window.activation)
                    .for_each(|entry| entry.0 += wait);
                queue.sort_unstable_by(|a, b| b.cmp(a));
                continue;
            }
            self.store.made.extend(&logged.made);
            self.store.window = Window {
                made_from: made,
                ..logged.window
            };
            _ = self.perform(who, &mut logged.op.clone());
            self.settle_effects(who);
            self.store.made.truncate(made);
        }
        if own {
            self.advance(who, now, &mut budget);
        }
    }

    /// For how many ticks an activation is short of its cooldown or its cost, if it is.
    fn wait_before(&mut self, who: ActorIndex, op: &Op) -> Option<u64> {
        let Op::Hold(hold) = op else { return None };
        let owner = self.view().actor_at(who);
        let cx = CheckCx {
            owner,
            grant: self.granted(who, hold.grant)?,
            event: None,
            host: &mut (),
        };
        match cx
            .check_cooldown()
            .and_then(|()| cx.check_attribute_costs(cx.info()))
        {
            Err(
                Refusal::OnCooldown {
                    remaining: Some(left),
                }
                | Refusal::NoCharges { next: left },
            ) => Some(left.ticks().max(1)),
            Err(Refusal::CannotAfford { .. }) => Some(1),
            _ => None,
        }
    }

    /// Runs the actor's periods and expiries that are due by `tick`, in order.
    fn advance(&mut self, who: ActorIndex, tick: u64, budget: &mut usize) {
        loop {
            let effects = self.store.more(who).effects.iter();
            let timers = effects.flat_map(|(slot, effect)| {
                [TimerKind::Period, TimerKind::Expiry]
                    .map(|kind| Some(Timer::new(effect.due(kind)?, kind, effect.seq, who, slot)))
            });
            let Some(timer) = timers.flatten().filter(|timer| timer.tick <= tick).min() else {
                return;
            };
            if *budget == 0 {
                // Too far behind to catch up: what is overdue is left for the server to report.
                let soon = fine(tick) + TICK;
                let Some(effect) = self.effect_mut(who, timer.slot) else {
                    return;
                };
                effect.next = effect.next.max(soon);
                effect
                    .end
                    .iter_mut()
                    .chain(&mut effect.stack_ends)
                    .for_each(|end| *end = soon.max(*end));
                continue;
            }
            *budget -= 1;
            (self.store.effective_tick, self.store.window) = (timer.tick, Window::CLOSED);
            self.fire(timer);
        }
    }
}

fn refill<'a, T: Clone + 'a>(list: &mut Vec<T>, items: impl Iterator<Item = &'a T>) {
    list.clear();
    list.extend(items.cloned());
}

impl Image {
    fn has_more(&self) -> bool {
        let lists = &self.lists;
        let lengths = [
            lists.effects.len(),
            lists.grants.len(),
            lists.holds.len(),
            lists.bundles.len(),
            lists.cues.len(),
            lists.montages.len(),
        ];
        self.head.avatar.is_some() || !self.components.is_empty() || lengths != [0; 6]
    }
}
