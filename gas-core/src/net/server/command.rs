//! Running a client's command on the server. Nothing in it is believed.

use crate::ability::{Activation, Attempt, Ender, Ending, GameplayEvent, Initiator, Side, Signal};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActorIndex, Id, PlayerId};
use crate::host::Host;
use crate::net::PredictionWindow;
use crate::net::shared::message::{Command, Order, Rejection, TaskName, key_origin};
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
    let (now, second) = (world.now(), u64::from(world.schema.tick_rate()));
    let set_view_tick = |world: &mut World, tick| {
        if let Some(serving) = world.store.serving_mut() {
            serving.view_tick = tick;
        }
    };
    set_view_tick(
        world,
        Some(envelope.view_tick.clamp(now.saturating_sub(second), now)),
    );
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
    set_view_tick(world, None);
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
        let owned = self
            .store
            .find(command.actor)
            .filter(|&who| self.store.actor(who).owner == Some(envelope.player));
        let who = owned.ok_or(Refusal::NotOwner)?;
        let now = self.store.now;
        let grace = self.store.grace();
        let origin = key_origin(envelope.salt, envelope.key);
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
            Order::Activate {
                grant,
                event,
                by_input,
                predicted,
            } => {
                let event = event
                    .as_ref()
                    .map(|event| self.vetted(who, event))
                    .transpose()?
                    .map(|event| self.store.share_event(event));
                let initiator = Initiator::Client {
                    predicted: *predicted,
                };
                self.activate_for_client(
                    who,
                    Attempt {
                        grant: *grant,
                        id: Id(origin),
                        event,
                        initiator,
                        by_input: *by_input,
                        quiet: false,
                    },
                    patient,
                )
            }
            Order::Signal(signal) => self.signal(who, *signal, true).map(|()| true),
            Order::Message {
                activation,
                task,
                payload,
            } => {
                payload.check()?;
                let running = self
                    .running(who, *activation)
                    .map(|position| self.activation(who, position));
                let running = running.filter(|running| running.link.side == Side::Follower);
                let running = running.ok_or(Error::StaleActivation {
                    handle: self.activation_handle(who, *activation),
                })?;
                let Some(task) = addressee(running, *task) else {
                    // The step that makes the task may be a moment away.
                    return if patient {
                        Ok(false)
                    } else {
                        Err(Error::invalid("the ability is not waiting for that"))
                    };
                };
                match self.poll_task(who, *activation, task, &Stir::Message(payload.clone())) {
                    Stirred::Failed(error) => Err(error),
                    _ => Ok(true),
                }
            }
            Order::Done { activation, steps } => {
                Ok(self.go_on_alone(who, *activation, patient.then_some(*steps)))
            }
            Order::End {
                activation,
                cancelled,
                steps,
            } => self.end_for_client(who, *activation, *cancelled, patient.then_some(*steps)),
            Order::Event(event) if self.schema.takes_from_client(event) => self
                .send_event(who, self.vetted(who, event)?)
                .map(|()| true),
            Order::Event(_) => Err(Refusal::Policy.into()),
            Order::Montage(op) => self.steer_for_client(who, op).map(|()| true),
            Order::Target(target) => self.take_forwarded_target(who, target).map(|()| true),
            Order::Window(event) => {
                let event = self.vetted(who, event)?;
                self.store.offer_window(origin);
                let event = self.store.share_event(event);
                let window = PredictionWindow {
                    origin,
                    player: envelope.player,
                };
                emit!(self, who => WindowOpened { window, event });
                Ok(true)
            }
        }
    }

    /// Only letting go of something still counts after its turn, so that nothing is left stuck.
    fn refuse_expired(&mut self, who: ActorIndex, order: &Order) -> Result<(), Error> {
        match *order {
            _ if order.lets_go() => return Ok(()),
            // The key is down all the same.
            Order::Signal(Signal::Press(input)) => _ = self.hold_input(who, input, true),
            // The client's copy has gone on, and cannot give its answer again.
            Order::Message {
                activation, task, ..
            } => {
                let running = self
                    .running(who, activation)
                    .map(|position| self.activation(who, position));
                if running.is_some_and(|running| {
                    running.link.side == Side::Follower
                        && running.yields_to_client(self.schema)
                        && addressee(running, task).is_some()
                }) {
                    self.end_activation(who, activation, Ending::RULED);
                }
            }
            _ => {}
        }
        Err(Refusal::custom("its turn was over").into())
    }

    /// A client's event, as coming from its own actor and naming each target once.
    fn vetted(&self, who: ActorIndex, event: &GameplayEvent) -> Result<GameplayEvent, Error> {
        event.check(self.schema)?;
        let mut event = GameplayEvent {
            instigator: Some(self.store.id(who)),
            to_owner: false,
            ..event.clone()
        };
        event.target.dedup_actors();
        Ok(event)
    }

    fn activate_for_client(
        &mut self,
        who: ActorIndex,
        attempt: Attempt,
        patient: bool,
    ) -> Result<bool, Error> {
        let grant = self
            .granted(who, attempt.grant)
            .ok_or_else(|| self.stale_grant(who, attempt.grant))?
            .clone();
        let info = grant.info(self.schema);
        let allowed = self
            .view()
            .actor_at(who)
            .route(info, attempt.initiator)
            .is_ok();
        if patient
            && allowed
            && self
                .checker(who, &grant, attempt.event.as_deref())
                .is_only_early()
        {
            return Ok(false);
        }
        self.activate(who, attempt).map(|_| true)
    }

    /// The server's copy goes on without the client's, unless it waits for an answer from there.
    /// It says whether that is settled; `steps` is as in [`end_for_client`](Self::end_for_client).
    fn go_on_alone(&mut self, who: ActorIndex, id: Id, steps: Option<u32>) -> bool {
        let Some(position) = self.running(who, id) else {
            return true;
        };
        let running = self.activation(who, position);
        if running.link.side != Side::Follower
            || !running.grant.info(self.schema).security.client_ends()
        {
            return true;
        }
        if steps.is_some_and(|steps| running.steps < steps) {
            return false;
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
            return Ok(self.go_on_alone(who, id, None));
        }
        if !running.cancellable {
            return Err(Refusal::Uncancellable.into());
        }
        self.try_to_end(
            who,
            position,
            Ending {
                cancelled,
                by: Ender::Rules,
            },
        )
        .map(|()| true)
    }
}
