//! Running a client's command on the server. Nothing in it is believed.

use crate::ability::{Activation, Attempt, Ender, Ending, GameplayEvent, Initiator, Side, Signal};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActorIndex, Id, PlayerId};
use crate::host::Host;
use crate::net::PredictionWindow;
use crate::net::shared::message::{
    Command, Order, Rejection, Request, Resumed, TaskName, VIEW_STEPS, key_origin,
};
use crate::payload::AnyPayload;
use crate::runtime::{Run, Window};
use crate::task::{Stir, Stirred};
use crate::world::World;

/// Who sent a command, and when they say that it happened.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// The sender.
    pub player: PlayerId,
    /// Unique to the connection.
    pub salt: u64,
    /// The command's sequence number.
    pub key: u64,
    /// The client's tick.
    pub stamp: u64,
    /// The newest server tick that the client had seen.
    pub view_tick: u64,
    /// Whether it was made for a turn that has ended.
    pub expired: bool,
}

/// What came of a command.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It ran.
    Done,
    /// It is a moment too early: ask again after the next tick.
    Wait,
    /// It was refused, or failed.
    Rejected(Rejection),
}

/// Runs a command whose stamp is not in the future.
pub fn run_command(
    world: &mut World,
    host: &mut dyn Host,
    envelope: &Envelope,
    command: &Command,
) -> Verdict {
    let now = world.now();
    let seen = command.view.map_or(envelope.view_tick as f64, |before| {
        envelope.stamp as f64 - f64::from(before) / VIEW_STEPS
    });
    world.store.with_serving(|serving| {
        let oldest = now.saturating_sub(serving.rewind.limit);
        serving.view = Some((envelope.player, seen.clamp(oldest as f64, now as f64)));
    });
    let result = world.call(host, |run| {
        let who = run.store.find(command.actor);
        let result = run.obey(envelope, command);
        // A command has no caller to tell of a cascade, so it is reported as a timer's is.
        if let Some(who) = who {
            run.settle();
            run.report_cascade(who);
        }
        result
    });
    world.store.with_serving(|serving| serving.view = None);
    match result {
        // The command itself ran, and only what it set off was cut short.
        Ok(true) | Err(Error::Cascade { .. }) => Verdict::Done,
        Ok(false) => Verdict::Wait,
        Err(error) => Verdict::Rejected(Rejection::of(&error, &world.schema.0)),
    }
}

/// The task that a message is for. If the two copies have not waited equally often, one that is like
/// it will do.
fn addressee(running: &Activation, name: TaskName) -> Option<u64> {
    let mut tasks = running.tasks.iter();
    let same = tasks.clone().find(|task| task.id == name.id);
    let like = || tasks.find(|task| (task.kind, task.step) == (name.kind, name.step));
    same.or_else(like).map(|task| task.id)
}

impl Run<'_> {
    /// Says whether it ran, or has to wait.
    fn obey(&mut self, envelope: &Envelope, command: &Command) -> Result<bool, Error> {
        let owns = |&who: &ActorIndex| self.store.actor(who).owner() == Some(envelope.player);
        let who = self.store.find(command.actor).filter(owns);
        let who = who.ok_or(Refusal::NotOwner)?;
        let (now, grace) = (self.store.now, self.store.grace());
        let origin = key_origin(envelope.salt, envelope.key);
        // Until its grace is used up, a command that is a little early is held back, not refused.
        let patient = now < envelope.stamp.min(now) + grace;
        self.store.effective_tick = envelope.stamp.clamp(now.saturating_sub(grace), now);
        self.store.window = Window {
            origin,
            made_from: self.store.made.len(),
            player: Some(envelope.player),
            ..Window::CLOSED
        };
        if envelope.expired {
            self.refuse_expired(who, &command.order)?;
        }
        match &command.order {
            Order::Activate(request) => return self.activate_for_client(who, request, patient),
            Order::Message {
                activation,
                task,
                payload,
            } => return self.deliver_message(who, *activation, *task, payload, patient),
            &Order::Done {
                activation,
                steps,
                blind,
            } => {
                return Ok(self.go_on_alone(who, activation, patient.then_some(steps), blind));
            }
            &Order::End {
                activation,
                cancelled,
                steps,
            } => return self.end_for_client(who, activation, cancelled, patient.then_some(steps)),
            Order::Signal(signal, None) => self.signal(who, *signal, true)?,
            &Order::Signal(signal, Some(claim)) => {
                return self.resume_for_client(who, signal, claim, patient);
            }
            Order::Event(event) if self.schema.takes_from_client(event) => {
                self.send_event(who, self.vetted(who, event)?)?
            }
            Order::Event(_) => return Err(Refusal::Policy.into()),
            Order::Montage(op) => self.steer_for_client(who, op)?,
            Order::Target(target) => self.take_forwarded_target(who, target)?,
            Order::Window(event) => {
                let (event, player) = (self.vetted(who, event)?, envelope.player);
                self.store.offer_window(origin);
                let event = self.store.share_event(event);
                emit!(self, who => WindowOpened { window: PredictionWindow { origin, player }, event });
            }
        }
        Ok(true)
    }

    /// The server's copy of an activation that a client drives.
    fn follower(&self, who: ActorIndex, id: Id) -> Option<&Activation> {
        let running = self.activation(who, self.running(who, id)?);
        (running.link.side == Side::Follower).then_some(running)
    }

    /// Input that resumed a step on the client is rejected unless that step runs here too, or has.
    fn resume_for_client(
        &mut self,
        who: ActorIndex,
        signal: Signal,
        claim: Resumed,
        patient: bool,
    ) -> Result<bool, Error> {
        let before = self
            .follower(who, claim.activation)
            .map(|running| running.steps);
        if patient && before.is_some_and(|steps| steps < claim.steps) {
            return Ok(false);
        }
        self.signal(who, signal, true)?;
        let grant = self
            .follower(who, claim.activation)
            .map(|running| running.grant.id);
        let mut buffered = self.local(who).inputs.buffered.iter();
        // The copies may have come here by a different number of steps.
        let just_now = before.map(|steps| Resumed { steps, ..claim });
        let ran =
            self.store.has_resumed(claim) || just_now.is_some_and(|it| self.store.has_resumed(it));
        if ran || buffered.any(|press| Some(press.grant) == grant) {
            return Ok(true);
        }
        Err(Error::invalid("the ability is not waiting for that"))
    }

    fn deliver_message(
        &mut self,
        who: ActorIndex,
        activation: Id,
        task: TaskName,
        payload: &AnyPayload,
        patient: bool,
    ) -> Result<bool, Error> {
        payload.check()?;
        let handle = self.activation_handle(who, activation);
        let running = self.follower(who, activation);
        match addressee(running.ok_or(Error::StaleActivation { handle })?, task) {
            Some(task) => {
                match self.poll_task(who, activation, task, &Stir::Message(payload.clone())) {
                    Stirred::Failed(error) => Err(error),
                    _ => Ok(true),
                }
            }
            // The step that makes the task may be a moment away.
            None if patient => Ok(false),
            None => Err(Error::invalid("the ability is not waiting for that")),
        }
    }

    /// Only letting go of something still counts after its turn, so that nothing is left stuck.
    fn refuse_expired(&mut self, who: ActorIndex, order: &Order) -> Result<(), Error> {
        match *order {
            _ if order.lets_go() => return Ok(()),
            // The key is down all the same.
            Order::Signal(Signal::Press(input), _) => _ = self.hold_input(who, input, true),
            // The client's copy has gone on, and cannot give its answer again.
            Order::Message {
                activation, task, ..
            } => {
                if let Some(running) = self.follower(who, activation)
                    && running.yields_to_client(self.schema)
                    && addressee(running, task).is_some()
                {
                    self.end_activation(who, activation, Ending::RULED);
                }
            }
            _ => {}
        }
        Err(Refusal::custom("its turn was over").into())
    }

    /// A client's event, as coming from its own actor and naming each target once.
    pub(crate) fn vetted(
        &self,
        who: ActorIndex,
        event: &GameplayEvent,
    ) -> Result<GameplayEvent, Error> {
        event.check(self.schema)?;
        let mut event = event.clone();
        (event.instigator, event.to_owner) = (Some(self.store.id(who)), false);
        event.target.dedup_actors();
        Ok(event)
    }

    fn activate_for_client(
        &mut self,
        who: ActorIndex,
        request: &Request,
        patient: bool,
    ) -> Result<bool, Error> {
        let event = request.event.as_ref().map(|event| self.vetted(who, event));
        let event = event.transpose()?;
        let predicted = request.predicted;
        let attempt = Attempt {
            id: Id(self.store.window.origin),
            event: event.map(|event| self.store.share_event(event)),
            initiator: Initiator::Client { predicted },
            by_input: request.by_input,
            expected: request.outcome,
            ..Attempt::by_game(request.grant)
        };
        let grant = self.granted(who, attempt.grant).cloned();
        let grant = grant.ok_or_else(|| self.stale_grant(who, attempt.grant))?;
        let (info, event) = (grant.info(self.schema), attempt.event.as_deref());
        let route = self.view().actor_at(who).route(info, attempt.initiator);
        if patient && route.is_ok() && self.checker(who, &grant, event).is_only_early() {
            return Ok(false);
        }
        self.activate(who, attempt).map(|_| true)
    }

    /// The server's copy goes on without the client's, unless it waits for an answer from there.
    /// If the client's was `blind`, it asks the player for those instead.
    /// It says whether that is settled; `steps` is as in [`end_for_client`](Self::end_for_client).
    fn go_on_alone(&mut self, who: ActorIndex, id: Id, steps: Option<u32>, blind: bool) -> bool {
        let Some(position) = self.running(who, id) else {
            return true;
        };
        let running = self.activation(who, position);
        let may_end = running.grant.info(self.schema).security.client_ends();
        if running.link.side != Side::Follower || !may_end {
            return true;
        }
        if steps.is_some_and(|steps| running.steps < steps) {
            return false;
        }
        if blind && running.yields_to_client(self.schema) {
            self.take_over(who, position);
            return true;
        }
        let running = self.activation_mut(who, position);
        running.link.client_done = true;
        let awaits = running.tasks.iter().any(|task| task.awaits_client);
        if awaits && self.activation(who, position).yields_to_client(self.schema) {
            self.end_activation(who, id, Ending::RULED);
        }
        true
    }

    /// `steps` is how many the client had run, if there is still time to wait for as many here.
    fn end_for_client(
        &mut self,
        who: ActorIndex,
        id: Id,
        cancelled: bool,
        steps: Option<u32>,
    ) -> Result<bool, Error> {
        let Some(position) = self.running(who, id) else {
            return Ok(true);
        };
        let running = self.activation(who, position);
        let info = running.grant.info(self.schema);
        if !info.security.client_ends() {
            return Err(Refusal::Policy.into());
        }
        if steps.is_some_and(|steps| running.steps < steps) {
            return Ok(false);
        }
        if info.def.ignore_client_cancel {
            // Calling it an end makes no difference.
            return Ok(self.go_on_alone(who, id, None, false));
        }
        if !running.cancellable {
            return Err(Refusal::Uncancellable.into());
        }
        let by = Ender::Rules;
        self.try_to_end(who, position, Ending { cancelled, by })?;
        Ok(true)
    }
}
