//! Rebuilding a client's view of an actor: its confirmed state, advanced to the client's tick, with
//! the log replayed on it. There is no undo code, and no ability code runs.

use smallvec::SmallVec;

use crate::ability::CheckCx;
use crate::error::Refusal;
use crate::handle::ActorIndex;
use crate::net::client::replica::{Confirmed, Logged};
use crate::runtime::{Op, Run, Timer, TimerKind, Window};
use crate::state::ActorState;
use crate::time::{TICK, fine};

/// The most periods and expiries that one rebuild catches up on.
const MAX_CATCH_UP: usize = 20_000;

/// The next period and the expiry of each of an actor's effects.
pub(super) fn effect_timers(state: &ActorState, who: ActorIndex) -> impl Iterator<Item = Timer> {
    state.effects.iter().flat_map(move |(slot, effect)| {
        let timer = move |kind| Some(Timer::new(effect.due(kind)?, kind, effect.seq, who, slot));
        let kinds = [TimerKind::Period, TimerKind::Expiry];
        kinds.into_iter().filter_map(timer)
    })
}

impl Run<'_> {
    /// Returns the view as it was.
    pub(super) fn rebuild_view(&mut self, who: ActorIndex) -> ActorState {
        let Some(replica) = self.store.replica_mut() else {
            return ActorState::default();
        };
        let spare = std::mem::take(&mut replica.spare_state);
        let log = std::mem::take(&mut replica.log);
        let confirmed = replica.confirmed[who].take();
        let before = self.store.take_state(who, spare);
        if let Some(confirmed) = &confirmed {
            self.store.replaying = true;
            self.set_subject(who);
            let parts = &confirmed.image.parts;
            parts.install(self, who, confirmed.as_of.tick, &before);
            self.install_scene(who, confirmed, &before);
            self.replay(who, confirmed, &log);
            (self.store.replaying, self.store.fault) = (false, None);
            self.store.unpredictable.take();
        }
        if let Some(replica) = self.store.replica_mut() {
            (replica.confirmed[who], replica.log) = (confirmed, log);
        }
        before
    }

    fn replay(&mut self, who: ActorIndex, confirmed: &Confirmed, log: &[Logged]) {
        let (actor, now, grace) = (self.store.id(who), self.store.now, self.store.grace());
        let own = confirmed.is_own();
        // A command that the server has not run yet can no longer count from before this.
        let earliest = (confirmed.as_of.tick + 1).saturating_sub(grace).min(now);
        // The tick and the place in the log of each operation that is left, latest first.
        let mut queue: SmallVec<[(u64, usize); 32]> = (0..log.len())
            .filter(|&i| log[i].actor == actor)
            .map(|i| (log[i].tick.max(earliest), i))
            .collect();
        queue.sort_unstable_by(|a, b| b.cmp(a));
        let (mut budget, made) = (MAX_CATCH_UP, self.store.made.len());
        // What an operation makes overdue happens at its tick.
        let mut since = 0;
        let mut moved = self.replay_moves_from(who, confirmed.as_of.tick);
        while let Some((tick, i)) = queue.pop() {
            let logged = &log[i];
            if own {
                self.advance(who, since..=tick.min(now), &mut moved, &mut budget);
            }
            self.store.effective_tick = tick;
            let unrun = logged.window.key > confirmed.as_of.last_run && tick <= now;
            let wait = self.wait_before(who, &logged.op);
            if let Some(wait) = wait.filter(|wait| unrun && tick + wait <= logged.tick + grace) {
                // The server will hold the command back as long, and all its steps with it.
                queue.push((tick, i));
                for (tick, other) in &mut queue {
                    if log[*other].window.activation == logged.window.activation {
                        *tick += wait;
                    }
                }
                queue.sort_unstable_by(|a, b| b.cmp(a));
                continue;
            }
            since = tick.min(now);
            self.store.made.extend(&logged.made);
            self.store.window = logged.window;
            self.store.window.made_from = made;
            _ = self.perform(who, &mut logged.op.clone());
            self.settle_effects(who);
            self.store.made.truncate(made);
        }
        if own {
            self.advance(who, since..=now, &mut moved, &mut budget);
            self.recall_input(who, u64::MAX);
        }
    }

    /// For how many ticks an activation is short of its cooldown or its cost, if it is.
    fn wait_before(&mut self, who: ActorIndex, op: &Op) -> Option<u64> {
        let Op::Hold(hold) = op else { return None };
        let cx = CheckCx {
            owner: self.view().actor_at(who),
            grant: self.granted(who, hold.grant)?,
            event: None,
            host: &mut (),
        };
        let costs = |()| cx.check_attribute_costs(cx.info());
        match cx.check_cooldown().and_then(costs).err()? {
            Refusal::OnCooldown { remaining } => Some(remaining?.ticks().max(1)),
            Refusal::NoCharges { next } => Some(next.ticks().max(1)),
            Refusal::CannotAfford { .. } => Some(1),
            _ => None,
        }
    }

    /// Runs the actor's moves, periods and expiries that are due by the end of some `ticks`, in order.
    /// It has `moved` up to that tick.
    fn advance(
        &mut self,
        who: ActorIndex,
        ticks: std::ops::RangeInclusive<u64>,
        moved: &mut u64,
        budget: &mut usize,
    ) {
        let (since, tick) = ticks.into_inner();
        let is_due = |timer: &Timer| timer.tick <= tick;
        while let Some(timer) = effect_timers(self.state(who), who).filter(is_due).min() {
            if *budget == 0 {
                // Too far behind to catch up: what is overdue is left for the server to report.
                self.put_off_effect(who, timer.slot, fine(tick) + TICK);
                continue;
            }
            *budget -= 1;
            self.replay_moves(who, moved, timer.tick.max(since));
            (self.store.effective_tick, self.store.window) =
                (timer.tick.max(since), Window::CLOSED);
            self.fire(timer);
        }
        self.replay_moves(who, moved, tick);
    }
}
