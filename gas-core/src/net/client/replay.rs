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

impl Run<'_> {
    /// Returns the view as it was.
    pub(super) fn rebuild_view(&mut self, who: ActorIndex) -> ActorState {
        let Some(replica) = self.store.replica_mut() else {
            return ActorState::default();
        };
        let spare = std::mem::take(&mut replica.spare_state);
        let log = std::mem::take(&mut replica.log);
        let confirmed = replica.confirmed[who].take();
        let before = std::mem::replace(&mut self.store.actors[who].state, spare);
        if let Some(confirmed) = &confirmed {
            self.store.replaying = true;
            self.set_subject(who);
            confirmed
                .image
                .parts
                .install(self, who, confirmed.tick, &before);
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
        let actor = self.store.id(who);
        let now = self.store.now;
        let grace = self.store.grace();
        let own = confirmed.image.parts.head.own;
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
            let effects = self.state(who).effects.iter();
            let timers = effects.flat_map(|(slot, effect)| {
                [TimerKind::Period, TimerKind::Expiry]
                    .map(|kind| Some(Timer::new(effect.due(kind)?, kind, effect.seq, who, slot)))
            });
            let Some(timer) = timers.flatten().filter(|timer| timer.tick <= tick).min() else {
                return;
            };
            if *budget == 0 {
                // Too far behind to catch up: what is overdue is left for the server to report.
                self.put_off_effect(who, timer.slot, fine(tick) + TICK);
                continue;
            }
            *budget -= 1;
            (self.store.effective_tick, self.store.window) = (timer.tick, Window::CLOSED);
            self.fire(timer);
        }
    }
}
