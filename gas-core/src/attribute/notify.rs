//! What a `rep_notify` hook can do.

use std::marker::PhantomData;

use super::AttributeSet;
use crate::error::Error;
use crate::event::emit;
use crate::handle::ActorIndex;
use crate::host::Request;
use crate::payload::{AnyPayload, Payload};
use crate::runtime::{ActorRef, Run};

/// What a `rep_notify` hook can do, on a client, once an actor's whole update is in. It reads the
/// world and tells the game; it changes no gameplay state.
pub struct NotifyCx<'a, S = ()> {
    run: Run<'a>,
    who: ActorIndex,
    set: u16,
    correction: bool,
    marker: PhantomData<fn() -> S>,
}

impl<S: AttributeSet> NotifyCx<'_, S> {
    /// The actor's values of this set, which already read new.
    pub fn set(&self) -> S::View<'_> {
        S::__view(self.actor().set_ref(self.set))
    }
}

impl<'a, S> NotifyCx<'a, S> {
    pub(crate) fn new(run: Run<'a>, who: ActorIndex, set: u16, correction: bool) -> Self {
        Self {
            run,
            who,
            set,
            correction,
            marker: PhantomData,
        }
    }

    pub(super) fn retype<T>(self) -> NotifyCx<'a, T> {
        NotifyCx::new(self.run, self.who, self.set, self.correction)
    }

    /// The actor that was updated.
    pub fn actor(&self) -> ActorRef<'_> {
        self.run.view().actor_at(self.who)
    }

    /// Whether the change puts a wrong prediction right.
    pub fn is_correction(&self) -> bool {
        self.correction
    }

    /// Asks or tells the engine something at once.
    pub fn ask<R: Request>(&mut self, request: R) -> Result<R::Answer, Error> {
        crate::host::ask(self.run.host, request)
    }

    /// Tells the game something, as an [`Event::Notified`](crate::Event::Notified).
    pub fn emit(&mut self, payload: &impl Payload) {
        let payload = AnyPayload::new(payload);
        match payload.check() {
            Ok(()) => emit!(self.run, self.who => Notified { payload }),
            Err(error) => self.run.report(self.who, error),
        }
    }
}
