//! Making a change on a client: at once in the view, and in the log until the server confirms it.

use smallvec::SmallVec;

use super::replay::effect_timers;
use super::replica::{Doubt, Logged, MAX_KEYS, MAX_LOG, MAX_WATCHED, Outgoing, PendingKey};
use crate::delta::{Replicate, Writer};
use crate::effect::Applied;
use crate::error::{Error, InvalidKind, Refusal};
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex, Id, PredictionKey};
use crate::net::ReplicationMode;
use crate::net::role::Kind;
use crate::net::shared::message::{
    AFTERWORD_BYTES, Command, MAX_COMMAND_BYTES, Order, VIEW_STEPS, key_origin,
};
use crate::runtime::{Mode, Op, Run, Window};

impl Run<'_> {
    /// Queues a command under a new key, makes that key's window the current one, and gives the id
    /// of the activation if it asks for one. `base` is the key that it depends on, or 0.
    pub(crate) fn command(
        &mut self,
        who: ActorIndex,
        order: Order,
        base: u64,
        ability: Option<u32>,
    ) -> Result<Id, Error> {
        let (actor, stamp) = (self.store.id(who), self.store.effective_tick);
        let ability = ability.map(|ability| self.schema.abilities[ability as usize].id.id);
        // Beyond the pause, running abilities still have room, and letting go always has.
        let has_room = |keys: usize| order.lets_go() || keys < MAX_KEYS + MAX_KEYS / 2;
        let replica = self.store.replica_mut().ok_or(Refusal::Paused)?;
        if !replica.connected || !has_room(replica.keys.len()) {
            return Err(Refusal::Paused.into());
        }
        let is_pending = replica.keys.iter().any(|pending| pending.key == base);
        let base = if is_pending { base } else { 0 };
        let forwards = match &order {
            Order::Activate(request) if !request.predicted => Some(request.grant),
            _ => None,
        };
        let command = Command {
            actor,
            base: (base != 0).then_some(base),
            order,
            view: replica
                .view
                .map(|view| ((stamp as f64 - view) * VIEW_STEPS) as u32),
        };
        replica.scratch.clear();
        let mut writer = Writer::new(&mut replica.scratch);
        command.write(&mut writer);
        writer.finish();
        let size = replica.scratch.len()
            + if command.is_activation() {
                AFTERWORD_BYTES
            } else {
                0
            };
        let limit = MAX_COMMAND_BYTES - replica.command_cut;
        if size > limit {
            return Err(InvalidKind::OverLimit.because(format!(
                "a command to the server takes {size} bytes, and the limit is {limit}"
            )));
        }
        let key = replica.next_key;
        replica.next_key += 1;
        replica.outbox.push(Outgoing {
            key,
            stamp,
            command,
        });
        replica.keys.push_back(PendingKey {
            key,
            base,
            stamp,
            actor,
            ability,
            forwards,
            rejection: None,
        });
        let origin = key_origin(replica.salt, key);
        let mode = match self.store.window.mode {
            Mode::Discard => Mode::Discard,
            Mode::Open | Mode::Closed => Mode::Open,
        };
        self.store.window = Window {
            origin,
            made_from: self.store.made.len(),
            mode,
            key,
            ..Window::CLOSED
        };
        emit!(self, who => Predicted { key: PredictionKey(key), ability });
        Ok(Id(origin))
    }

    /// Whether a client makes no change to an actor in the current window: because the window
    /// says so, or because what the server has confirmed already includes it.
    #[inline]
    pub(crate) fn leaves_to_server(&self, who: ActorIndex) -> bool {
        let Some(replica) = self.store.replica() else {
            return false;
        };
        let (window, actor) = (&self.store.window, self.store.actor(who));
        let tick = self.store.effective_tick;
        let confirmed = replica.confirmed(who);
        let covered = confirmed.is_none_or(|confirmed| confirmed.as_of.covers(tick, window.key));
        let allowed = match actor.owner() {
            Some(_) => actor.state.head.mode() != ReplicationMode::Minimal,
            None => window.others,
        };
        window.mode == Mode::Discard
            || (window.mode == Mode::Open && (covered || !allowed || !replica.connected))
    }

    /// Whether a hook's queued change to an actor is made here. A client follows only the actor
    /// that it is predicting or advancing, as a replay of that one actor will.
    #[inline]
    pub(crate) fn may_follow_up(&self, who: ActorIndex) -> bool {
        let replica = self.store.replica();
        replica.is_none_or(|replica| replica.subject == who)
    }

    pub(crate) fn set_subject(&mut self, who: ActorIndex) {
        self.store.with_replica(|replica| replica.subject = who);
    }

    pub(crate) fn predict(&mut self, who: ActorIndex, mut op: Op) -> Result<Applied, Error> {
        self.note_unpredictable();
        let (window, actor) = (self.store.window, self.store.id(who));
        if window.mode == Mode::Closed {
            return Err(Error::NotAuthority);
        }
        if self.leaves_to_server(who) || !self.can_predict(who, &op) {
            return Ok(Applied::default());
        }
        if let Op::Apply(spec) = &mut op {
            // It is logged as captured, because its source is not replayed with it.
            *spec = self.view().capture(spec.clone())?;
        }
        let made = self.store.made.get(window.made_from..);
        let made = made.unwrap_or_default().into();
        self.set_subject(who);
        self.store
            .with_replica(|replica| replica.touching = Some(SmallVec::new()));
        let shown = self.store.shown();
        let result = self.perform(who, &mut op.clone());
        self.settle_effects(who);
        if matches!(result, Ok(_) | Err(Error::NotAuthority | Error::Refused(_))) {
            // What the operation itself could not know is no concern of the step that made it.
            self.store.unpredictable.take();
        }
        let tick = self.store.effective_tick;
        let doubt = Doubt::about(&op, &window);
        let Some(replica) = self.store.replica_mut() else {
            return result;
        };
        let touched = replica.touching.take().unwrap_or_default();
        let shown = replica.shown_since(shown);
        match result {
            Err(Error::NotAuthority) => return Ok(Applied::default()),
            Ok(_) | Err(Error::Refused(Refusal::StackLimit { .. })) => replica.log.push(Logged {
                actor,
                tick,
                window,
                op,
                made,
                touched,
                shown,
                doubt,
            }),
            Err(_) => {}
        }
        result
    }

    fn can_predict(&self, who: ActorIndex, op: &Op) -> bool {
        let Some(replica) = self.store.replica() else {
            return false;
        };
        let (actor, id) = (self.store.actor(who), self.store.id(who));
        let mut watched: SmallVec<[ActorId; 8]> = SmallVec::new();
        for logged in &replica.log {
            if !watched.contains(&logged.actor) {
                watched.push(logged.actor);
            }
        }
        let too_many = watched.len() >= MAX_WATCHED && !watched.contains(&id);
        if too_many || replica.log.len() >= 2 * MAX_LOG {
            return false;
        }
        let sees_effects = actor.state.head.mode() == ReplicationMode::Full;
        match op {
            _ if actor.owner().is_some() => true,
            Op::Apply(spec) => {
                let registered = self.schema.effects.find(spec.effect.hash);
                let def = spec.built.as_deref().or(registered);
                sees_effects || def.is_none_or(|def| def.is_instant())
            }
            Op::Remove(..) | Op::Edit(..) => sees_effects,
            Op::SetBase(..) | Op::AddBase(..) | Op::LooseTag(..) => true,
            Op::FireCue(_) | Op::AddCue(..) | Op::RemoveCue(_) | Op::Montage(..) => true,
            _ => false,
        }
    }

    /// Sets the timers of the client's own effects that are due on this tick. Other actors are
    /// shown as the server last reported them.
    pub(crate) fn set_own_effect_timers(&mut self) {
        let (Kind::Client(replica), now) = (&self.store.role.0, self.store.now) else {
            return;
        };
        for &who in &replica.own {
            let timers = effect_timers(&self.store.actors[who].state, who);
            for timer in timers.filter(|timer| timer.tick <= now) {
                self.store.timers.add(now, timer);
            }
        }
    }
}
