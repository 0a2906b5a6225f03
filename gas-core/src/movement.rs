//! Movement that the game writes and gas runs: once a tick, before all else in that tick.

use smallvec::SmallVec;

use crate::component::{AnyComponent, Component, Interpolate};
use crate::delta::{DecodeError, Reader, Replicate, Writer};
use crate::error::{Error, InvalidKind};
use crate::handle::ActorIndex;
use crate::host::{Host, Request};
use crate::id::{Attribute, Tag};
use crate::runtime::{ActorRef, Op, Run, View};
use crate::task::{Displaced, Push};

/// The most bytes that an input encodes to.
pub(crate) const MAX_INPUT_BYTES: usize = 48;

/// An input as it travels.
pub(crate) type InputBytes = SmallVec<[u8; 16]>;

/// A component that the game's own code advances once a tick, from an input. A client predicts it,
/// and replays it with the input, attributes and tags of each tick. Register it with
/// [`SchemaBuilder::movement`](crate::SchemaBuilder::movement), and give it input with [`World::steer`](crate::World::steer).
///
/// After each change it is rounded as it would be on the network, so that every machine goes on from
/// the same value. An actor that has several moves by the first in order of name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a movement",
    note = "write `impl Movement for {Self}`, with `Input`, `step`, `position` and `displace`"
)]
pub trait Movement: Interpolate {
    /// What a player or a bot wants, such as a stick and a jump button. The actor holds the newest as
    /// a component. The default must mean no input.
    type Input: Component + Default;

    /// A prediction that is off by no more than this distance is put right without an event.
    const TOLERANCE: f32 = 0.001;

    /// Advances one tick. An error leaves it as it was, and is an [`Event::Failed`](crate::Event::Failed).
    fn step(&mut self, input: &Self::Input, cx: &mut MoveCx<'_>) -> Result<(), Error>;

    /// Where it is.
    fn position(&self) -> [f32; 3];

    /// Moves it as far as it can go, for a [`Motion`](crate::task::Motion).
    fn displace(&mut self, by: [f32; 3], cx: &mut MoveCx<'_>) -> Result<Displaced, Error>;

    /// Brings an input within what an honest player can give. It runs on every machine, and what
    /// a client sends may be anything.
    fn limit(input: &mut Self::Input) {
        _ = input;
    }
}

/// What a [`Movement`] can read. It is run again in replays, so it can change nothing else.
pub struct MoveCx<'a> {
    actor: ActorRef<'a>,
    host: &'a mut dyn Host,
}

impl<'a> MoveCx<'a> {
    /// The actor that moves.
    pub fn actor(&self) -> ActorRef<'a> {
        self.actor
    }

    /// The current value of one of its attributes, which its owner must be sent.
    pub fn value(&self, attribute: Attribute) -> Result<f32, Error> {
        self.actor.value(attribute)
    }

    /// Whether it holds a tag or one of its descendants.
    pub fn has_tag(&self, tag: Tag) -> bool {
        self.actor.has_tag(tag)
    }

    /// The tick that this is the movement of.
    pub fn tick(&self) -> u64 {
        self.actor.view.store.effective_tick
    }

    /// The length of a tick, in seconds.
    pub fn secs(&self) -> f32 {
        1.0 / self.actor.view.schema.tick_rate as f32
    }

    /// Asks the engine about scenery. A replay asks again, so the answer must not change with time.
    pub fn ask<R: Request>(&mut self, request: R) -> Result<R::Answer, Error> {
        crate::host::ask(self.host, request)
    }
}

#[derive(Clone, Copy)]
enum Move {
    Step,
    Push(Push),
    /// The same, only to learn whether it is blocked.
    Probe(Push),
}

/// A [`Movement`] with its type erased.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    input: fn(&crate::schema::SchemaData) -> Result<u32, Error>,
    pub(crate) tolerance: f32,
    pub(crate) position: fn(ActorRef<'_>) -> Option<[f32; 3]>,
    perform: fn(&mut Run<'_>, ActorIndex, Move) -> Result<Displaced, Error>,
    pub(crate) check_input: fn(&[u8]) -> Result<(), DecodeError>,
    /// With `None`, the default.
    take_input: fn(&mut Run<'_>, ActorIndex, Option<&[u8]>),
}

impl Mover {
    pub(crate) fn of<M: Movement>() -> Self {
        Self {
            input: |schema| schema.component_kind::<M::Input>(),
            tolerance: M::TOLERANCE,
            position: |actor| actor.component::<M>().ok().map(M::position),
            perform: perform::<M>,
            check_input: |bytes| M::Input::read(&mut Reader::new(bytes)).map(drop),
            take_input: take_input::<M>,
        }
    }
}

fn encoded<'b>(value: &impl Replicate, buffer: &'b mut Vec<u8>) -> &'b [u8] {
    buffer.clear();
    let mut writer = Writer::new(buffer);
    value.write(&mut writer);
    writer.finish();
    buffer
}

fn perform<M: Movement>(
    run: &mut Run<'_>,
    who: ActorIndex,
    what: Move,
) -> Result<Displaced, Error> {
    let actor = View {
        schema: run.schema,
        store: run.store,
    }
    .actor_at(who);
    let old = actor.component::<M>()?;
    let (mut new, cx) = (
        old.clone(),
        &mut MoveCx {
            actor,
            host: run.host,
        },
    );
    let outcome = match what {
        Move::Step => {
            let held = actor.state.components.iter().find_map(AnyComponent::get);
            new.step(held.unwrap_or(&M::Input::default()), cx)
                .map(|()| Displaced::Moved)?
        }
        Move::Push(push) | Move::Probe(push) => {
            new.displace(push.resolve(|| Ok(old.position()))?, cx)?
        }
    };
    if new.position().iter().any(|part| !part.is_finite()) {
        return Err(Error::not_finite(format!("the position of `{}`", M::NAME)));
    }
    if !matches!(what, Move::Probe(_)) && !Replicate::same(old, &new) {
        let rounded = M::read(&mut Reader::new(encoded(&new, &mut run.store.pools.bytes)));
        let rounded = rounded
            .map_err(|error| Error::invalid(format!("`{}` cannot be sent: {error}", M::NAME)))?;
        run.change_component(who, |value: &mut M| *value = rounded)?;
    }
    Ok(outcome)
}

fn take_input<M: Movement>(run: &mut Run<'_>, who: ActorIndex, bytes: Option<&[u8]>) {
    let mut input = bytes
        .and_then(|bytes| M::Input::read(&mut Reader::new(bytes)).ok())
        .unwrap_or_default();
    M::limit(&mut input);
    match run.state(who).components.iter().find_map(AnyComponent::get) {
        Some(held) if Replicate::same(held, &input) => {}
        Some(_) => _ = run.change_component(who, |held: &mut M::Input| *held = input),
        None if bytes.is_none() => {}
        None => AnyComponent::new(run.schema, input)
            .into_iter()
            .for_each(|input| run.put_component(who, input.kind, Some(input))),
    }
}

impl<'w> View<'w> {
    /// The kind of component that an actor moves by.
    #[inline]
    pub(crate) fn mover_of(self, who: ActorIndex) -> Option<(u32, &'w Mover)> {
        let components = self
            .state(who)
            .components
            .iter()
            .take_while(|_| self.schema.any_movement);
        components
            .filter_map(|component| {
                Some((component.kind, component.info(self.schema).mover.as_ref()?))
            })
            .next()
    }
}

impl Run<'_> {
    /// Notes that an actor has been given a component.
    pub(crate) fn mind_mover(&mut self, who: ActorIndex, kind: u32) {
        if self.schema.components[kind as usize].mover.is_some() && self.store.is_authority() {
            self.store.movers.push(who);
        }
    }

    /// Moves all that this machine moves, in order of handle.
    #[inline(never)]
    pub(crate) fn move_all(&mut self) {
        self.take_fed_inputs();
        let mut movers = std::mem::take(&mut self.store.movers);
        self.list_predicted_movers(&mut movers);
        movers.sort_unstable();
        movers.dedup();
        movers.retain(|&who| self.store.is_live(who) && self.step_mover(who));
        self.store.movers = movers;
    }

    /// Says whether the actor has a movement.
    pub(crate) fn step_mover(&mut self, who: ActorIndex) -> bool {
        let Some((_, &mover)) = self.view().mover_of(who) else {
            return false;
        };
        match (mover.perform)(self, who, Move::Step) {
            Ok(_) => {}
            // A trial has no engine, and a client's lacks what it is not sent. The actor stands still.
            Err(Error::Unanswered { .. } | Error::Hidden { .. }) if self.store.trial.is_some() => {}
            Err(error) => self.report(who, error),
        }
        self.store.unpredictable.take();
        true
    }

    /// Makes a motion's push, if the actor has a movement. A client logs it.
    pub(crate) fn request_push(
        &mut self,
        who: ActorIndex,
        push: Push,
    ) -> Option<Result<Displaced, Error>> {
        let (_, &mover) = self.view().mover_of(who)?;
        Some(match self.store.logs_changes() {
            false => (mover.perform)(self, who, Move::Push(push)),
            true if self.leaves_to_server(who) => Ok(Displaced::Moved),
            true => (mover.perform)(self, who, Move::Probe(push))
                .and_then(|outcome| self.submit_at(who, Op::Push(push)).map(|_| outcome)),
        })
    }

    pub(crate) fn push(&mut self, who: ActorIndex, push: Push) -> Result<(), Error> {
        let mover = self.view().mover_of(who).map(|found| *found.1);
        mover.map_or(Ok(()), |mover| {
            (mover.perform)(self, who, Move::Push(push)).map(drop)
        })
    }

    pub(crate) fn steer<I: Component>(&mut self, who: ActorIndex, input: &I) -> Result<(), Error> {
        self.store.require_control(who)?;
        let wanted = self.schema.component_kind::<I>()?;
        let found = self
            .view()
            .mover_of(who)
            .filter(|(_, mover)| (mover.input)(self.schema) == Ok(wanted));
        let (kind, _) = found.ok_or_else(|| {
            Error::invalid(format!(
                "{} has no movement whose input is `{}`",
                self.store.id(who),
                I::NAME
            ))
        })?;
        let bytes = InputBytes::from_slice(encoded(input, &mut self.store.pools.bytes));
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(InvalidKind::OverLimit.because(format!(
                "`{}` takes {} bytes, and the limit for an input is {MAX_INPUT_BYTES}",
                I::NAME,
                bytes.len()
            )));
        }
        self.note_input(who, kind, &bytes)?;
        self.take_input(who, kind, Some(&bytes));
        Ok(())
    }

    /// Has an actor hold an input, if it still moves by the component of that `kind`.
    pub(crate) fn take_input(&mut self, who: ActorIndex, kind: u32, bytes: Option<&[u8]>) {
        if let Some((_, &mover)) = self.view().mover_of(who).filter(|found| found.0 == kind) {
            (mover.take_input)(self, who, bytes);
        }
    }

    /// Puts an actor's input back to the default.
    pub(crate) fn rest_input(&mut self, who: ActorIndex) {
        if let Some((kind, _)) = self.view().mover_of(who) {
            self.take_input(who, kind, None);
        }
    }
}
