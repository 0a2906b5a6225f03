//! What the game asks of a client's world that the server must hear too. On the authority each does nothing.

use crate::ability::{GameplayEvent, Signal};
use crate::error::{Error, Refusal};
use crate::handle::{ActorIndex, Id};
use crate::net::{Order, Resumed};
use crate::runtime::Run;

impl Run<'_> {
    pub(crate) fn forward_signal(
        &mut self,
        who: ActorIndex,
        signal: Signal,
    ) -> Result<(), Refusal> {
        let order = Order::Signal(signal, None);
        if self.store.is_paused() && !order.lets_go() {
            return Err(Refusal::Paused);
        }
        if self.store.is_client() {
            // It fails only with no connection, and then the server has let go of everything.
            _ = self.command(who, order, 0, None);
        }
        Ok(())
    }

    /// Adds to the command of a signal the step that it has resumed here, for the server to match.
    pub(crate) fn claim_resumed(&mut self, key: u64) {
        let resumed = self.store.marks().and_then(|marks| marks.resumed_by(key));
        if let Some(Order::Signal(_, claim)) = self.store.unsent(key) {
            *claim = resumed.map(|(activation, steps, step)| Resumed {
                activation,
                steps,
                step,
            });
        }
    }

    pub(crate) fn forward_event(
        &mut self,
        who: ActorIndex,
        event: &mut GameplayEvent,
    ) -> Result<(), Error> {
        if !self.store.is_client() {
            return Ok(());
        }
        event.check(self.schema)?;
        self.store.require_control(who)?;
        if !self.schema.takes_from_client(event) {
            return Err(Error::NotAuthority);
        }
        event.instigator = Some(self.store.id(who));
        let base = self.store.outer_window.key;
        self.command(who, Order::Event(event.clone()), base, None)?;
        Ok(())
    }

    /// Asks the server to end its copy of an ability that runs here.
    pub(crate) fn ask_to_end(
        &mut self,
        who: ActorIndex,
        position: usize,
        cancelled: bool,
    ) -> Result<(), Error> {
        let running = self.activation(who, position);
        let (ability, base) = (running.grant.ability, running.link.root_key);
        let end = Order::end(running.id, cancelled, running.steps);
        self.send_end(who, ability, end, base)
    }

    /// Asks the server to end an ability that runs only there, if it does.
    pub(crate) fn end_on_server(
        &mut self,
        who: ActorIndex,
        activation: Id,
        cancelled: bool,
    ) -> Result<(), Error> {
        let mut holds = self.state(who).holds.iter();
        let Some(hold) = holds.find(|hold| hold.activation == activation) else {
            return Ok(());
        };
        self.send_end(who, hold.ability, Order::end(activation, cancelled, 0), 0)
    }

    fn send_end(
        &mut self,
        who: ActorIndex,
        ability: u32,
        end: Order,
        base: u64,
    ) -> Result<(), Error> {
        let security = self.schema.abilities[ability as usize].security;
        if !security.client_ends() {
            return Err(Refusal::Policy.into());
        }
        self.command(who, end, base, None).map(drop)
    }
}

impl crate::schema::SchemaData {
    pub(in crate::net) fn takes_from_client(&self, event: &GameplayEvent) -> bool {
        self.tags
            .overlaps(event.tag.as_slice(), &self.client_events)
    }
}
