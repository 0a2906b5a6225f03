//! What a task can do, beyond what a step can.

use super::{Stir, Waiting};
use crate::ability::{AbilityCx, NetPolicy, Side, TargetData};
use crate::error::Error;
use crate::event::emit;
use crate::net::{Order, TaskName};
use crate::payload::{AnyPayload, Payload};
use crate::runtime::{Timer, TimerKind, Window};
use crate::time::{TICK, due_tick, ticks_since};

/// Marks the [`AbilityCx`] of a [`Task`](super::Task).
#[non_exhaustive]
pub struct Tasking;

/// What a [`Task`](super::Task) can do: all that a step can but wait, and set its timer and talk to the server.
pub type TaskCx<'a> = AbilityCx<'a, Tasking>;

impl TaskCx<'_> {
    fn waiting(&self) -> &Waiting {
        &self.this().tasks[self.raw.task]
    }

    fn waiting_mut(&mut self) -> &mut Waiting {
        let index = self.raw.task;
        &mut self.this_mut().tasks[index]
    }

    /// Wakes the task with [`Wake::Timer`](super::Wake::Timer) on the first tick at or after a
    /// time, given in ticks since the world began. It replaces an earlier timer that is
    /// not yet due. A time that is NaN or infinite cancels the ability.
    pub fn wake_at(&mut self, time: f64) {
        if !time.is_finite() {
            let error = Error::not_finite("the time of a task's timer");
            return self.raw.fail(error);
        }
        let tick = Some(due_tick((time * TICK as f64) as i64)).filter(|&tick| tick > self.now());
        self.waiting_mut().timer = tick;
        let (seq, who, run) = (self.waiting().seq, self.raw.who, &mut self.raw.run);
        if let Some(tick) = tick {
            let timer = Timer::new(tick, TimerKind::Task, seq, who, 0);
            run.store.timers.add(run.store.now, timer);
        } else {
            // As part of the cascade, so that waiting for no time at all cannot go on for ever.
            let (task, _) = run.listener(who, self.raw.position, self.raw.task);
            run.wake_later(task, Stir::Timer);
        }
    }

    /// Whether the task [repeats](super::Wait::repeat), and so goes on after it is ready.
    pub fn repeats(&self) -> bool {
        self.waiting().repeats
    }

    /// Whether this is the server's copy of a task whose player is on a client. It should wait for
    /// a [`Wake::Message`](super::Wake::Message) from there.
    pub fn follows_client(&self) -> bool {
        self.this().link.side == Side::Follower
    }

    /// Whether a client would have its part in this ability, were its player connected.
    pub(super) fn misses_client(&self) -> bool {
        self.info().def.net != NetPolicy::ServerOnly && self.raw.run.store.has_player(self.raw.who)
    }

    pub(super) fn has_timer(&self) -> bool {
        self.waiting().timer.is_some()
    }

    /// Whether the task has asked for a target since the world was made or loaded.
    pub(super) fn has_requested_target(&self) -> bool {
        self.waiting().wants_target
    }

    /// Sets the timer for as long as the server is willing to wait for a client. That is no time at
    /// all if the client's copy is over and the client could cancel the ability.
    pub fn wait_for_client(&mut self) {
        let (this, run) = (self.this(), &self.raw.run);
        let done = this.link.client_done && this.yields_to_client(run.schema);
        let wait = if done { 0 } else { run.store.client_wait() };
        self.waiting_mut().awaits_client = true;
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
        let (base, run) = (this.link.key, &mut self.raw.run);
        let window = run.store.window;
        run.command(self.raw.who, order, base, None)?;
        let key = run.store.window.key;
        run.store.window = Window { key, ..window };
        Ok(())
    }

    /// For how many ticks the ability's input has been held, if it is.
    pub fn input_held(&self) -> Option<u64> {
        let input = self.this().grant.input(self.raw.run.schema)?;
        let mut held = self.raw.run.local(self.raw.who).inputs.held.iter();
        let since = held.find(|it| it.input == input)?.since;
        Some(ticks_since(since, self.now()))
    }

    /// Whether pressing its input is what started the ability.
    pub fn started_by_input(&self) -> bool {
        self.this().by_input
    }

    /// Uses up a press of the ability's input that came too early, if one is still remembered.
    pub fn take_buffered_press(&mut self) -> bool {
        let (grant, now) = (self.this().grant.id, self.now());
        let buffered = &mut self.raw.run.store.local_mut(self.raw.who).inputs.buffered;
        let press = (buffered.iter()).position(|it| it.grant == grant && it.until >= now);
        press.map(|press| buffered.remove(press)).is_some()
    }

    /// Tells the game, with [`Event::TargetRequested`](crate::Event::TargetRequested),
    /// that the ability wants a target. A server
    /// asks the owner's client too, if that is not running the ability.
    pub fn request_target(&mut self) {
        self.waiting_mut().wants_target = true;
        let (who, ability, activation) = (self.raw.who, self.info().id.id, self.handle());
        self.raw.run.ask_owner_to_aim(who, self.raw.position);
        emit!(self.raw.run, who => TargetRequested { ability, activation });
    }

    /// Drops repeated actors from a target, and checks it against the ability's target tags and, on
    /// the authority, its `validate_target`.
    pub fn validate_target(&mut self, target: &mut TargetData) -> Result<(), Error> {
        let (who, position) = (self.raw.who, self.raw.position);
        let given = (self.follows_client() && self.info().code.checks).then(|| target.clone());
        self.raw.run.validate_target(who, position, target)?;
        // What the server has made of it is no longer what the client sent.
        self.this_mut().link.secret |= given.is_some_and(|given| given != *target);
        Ok(())
    }
}
