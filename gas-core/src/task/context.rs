//! What a task can do, beyond what a step can.

use super::{Stir, Waiting};
use crate::ability::{AbilityCx, CheckCx, NetPolicy, RawCx, Side, TargetData};
use crate::error::{Error, Party};
use crate::event::emit;
use crate::handle::ActorIndex;
use crate::net::{Order, TaskName};
use crate::payload::{AnyPayload, Payload};
use crate::runtime::{AbilityJob, Label, Timer, TimerKind, View, Window};
use crate::time::{TICK, due_tick};

/// Marks the [`AbilityCx`] of a [`Task`](super::Task).
#[non_exhaustive]
pub struct Tasking;

/// What a [`Task`](super::Task) can do: all that a step can but wait, and set its timer and talk to the server.
pub type TaskCx<'a> = AbilityCx<'a, Tasking>;

impl TaskCx<'_> {
    /// Wakes the task with [`Wake::Timer`](super::Wake::Timer) on the first tick at or after a
    /// time, given in ticks since the world began. It replaces an earlier timer that is
    /// not yet due. A time that is NaN or infinite cancels the ability.
    pub fn wake_at(&mut self, time: f64) {
        if !time.is_finite() {
            self.raw
                .mistake
                .get_or_insert(Error::not_finite("the time of a task's timer"));
            return;
        }
        let RawCx {
            run,
            who,
            position,
            task,
            ..
        } = &mut self.raw;
        let tick = due_tick((time * TICK as f64) as i64);
        let (now, effective) = (run.store.now, run.store.effective_tick);
        let activation = run.activation_mut(*who, *position);
        let id = activation.id;
        let ability = activation.grant.ability;
        let waiting = &mut activation.tasks[*task];
        waiting.timer = (tick > effective).then_some(tick);
        let (seq, task) = (waiting.seq, waiting.id);
        if tick > effective {
            run.store
                .timers
                .add(now, Timer::new(tick, TimerKind::Task, seq, *who, 0));
        } else {
            // As part of the cascade, so that waiting for no time at all cannot go on for ever.
            run.queue_ability(
                *who,
                Label::Ability(ability),
                AbilityJob::Wake {
                    activation: id,
                    task,
                    stir: Stir::Timer,
                },
            );
        }
    }

    /// Whether the task [repeats](super::Wait::repeat), and so goes on after it is ready.
    pub fn repeats(&self) -> bool {
        self.this().tasks[self.raw.task].repeats
    }

    /// Whether this is the server's copy of a task whose player is on a client. It should wait for
    /// a [`Wake::Message`](super::Wake::Message) from there.
    pub fn follows_client(&self) -> bool {
        self.this().link.side == Side::Follower
    }

    /// Whether a client would have its part in this ability, were its player connected.
    pub(super) fn misses_client(&self) -> bool {
        let (run, who) = (&self.raw.run, self.raw.who);
        let shared = self.this().grant.info(run.schema).def.net != NetPolicy::ServerOnly;
        shared && run.store.has_player(who)
    }

    pub(super) fn has_timer(&self) -> bool {
        self.this().tasks[self.raw.task].timer.is_some()
    }

    /// Whether the task has asked for a target since the world was made or loaded.
    pub(super) fn has_requested_target(&self) -> bool {
        self.this().tasks[self.raw.task].wants_target
    }

    /// Sets the timer for as long as the server is willing to wait for a client. That is no time at
    /// all if the client's copy is over and the client could cancel the ability.
    pub fn wait_for_client(&mut self) {
        let task = self.raw.task;
        let done =
            self.this().link.client_done && self.this().yields_to_client(self.raw.run.schema);
        self.this_mut().tasks[task].awaits_client = true;
        let wait = if done {
            0
        } else {
            self.raw.run.store.client_wait()
        };
        self.wake_at((self.now() + wait) as f64);
    }

    /// On a client, sends the server's copy of this task a message, under a new prediction key.
    /// Anywhere else it does nothing.
    pub fn send_to_server(&mut self, message: &impl Payload) -> Result<(), Error> {
        let this = self.this();
        if this.link.side != Side::Driver {
            return Ok(());
        }
        let payload = AnyPayload::new(message);
        payload.check()?;
        let Waiting { id, kind, step, .. } = this.tasks[self.raw.task];
        let order = Order::Message {
            activation: this.id,
            task: TaskName { id, kind, step },
            payload,
        };
        let base = this.link.key;
        let window = self.raw.run.store.window;
        self.raw.run.command(self.raw.who, order, base, None)?;
        self.raw.run.store.window = Window {
            key: self.raw.run.store.window.key,
            ..window
        };
        Ok(())
    }

    /// For how many ticks the ability's input has been held, if it is.
    pub fn input_held(&self) -> Option<u64> {
        let held = &self.raw.run.local(self.raw.who).inputs.held;
        held.iter()
            .find(|held| Some(held.input) == self.this().grant.input)
            .map(|held| self.now().saturating_sub(held.since))
    }

    /// Whether pressing its input is what started the ability.
    pub fn started_by_input(&self) -> bool {
        self.this().by_input
    }

    /// Uses up a press of the ability's input that came too early, if one is still remembered.
    pub fn take_buffered_press(&mut self) -> bool {
        let (grant, now) = (self.this().grant.id, self.now());
        let buffered = &mut self.raw.run.store.local_mut(self.raw.who).inputs.buffered;
        buffered
            .iter()
            .position(|press| press.grant == grant && press.until >= now)
            .map(|press| buffered.remove(press))
            .is_some()
    }

    /// Tells the game, with [`Event::TargetRequested`], that the ability wants a target. A server
    /// asks the owner's client too, if that is not running the ability.
    pub fn request_target(&mut self) {
        let task = self.raw.task;
        self.this_mut().tasks[task].wants_target = true;
        self.raw
            .run
            .ask_owner_to_aim(self.raw.who, self.raw.position);
        let ability = self.this().grant.info(self.raw.run.schema).id.id;
        let activation = self.handle();
        emit!(self.raw.run, self.raw.who => TargetRequested { ability, activation });
    }

    /// Drops repeated actors from a target, and checks it against the ability's target tags and, on
    /// the authority, its `validate_target`.
    pub fn validate_target(&mut self, target: &mut TargetData) -> Result<(), Error> {
        self.raw
            .run
            .validate_target(self.raw.who, self.raw.position, target)
    }
}

impl crate::runtime::Run<'_> {
    pub(crate) fn validate_target(
        &mut self,
        who: ActorIndex,
        position: usize,
        target: &mut TargetData,
    ) -> Result<(), Error> {
        target.check()?;
        target.dedup_actors();
        let view = View {
            schema: self.schema,
            store: self.store,
        };
        let activation = &view.store.local(who).running[position];
        let def = &activation.grant.info(view.schema).def;
        for actor in target.actors() {
            view.check_party(
                Party::Target,
                view.actor(actor).ok(),
                &def.target_requires,
                &def.target_blocked_by,
            )?;
        }
        let Some(body) = activation
            .body
            .as_ref()
            .filter(|_| view.store.is_authority())
        else {
            return Ok(());
        };
        let mut cx = CheckCx {
            owner: view.actor_at(who),
            grant: &activation.grant,
            event: activation.event.as_deref(),
            host: self.host,
        };
        Ok(body.validate_target(&mut cx, target)?)
    }
}
