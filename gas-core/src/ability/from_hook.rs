//! What a hook can do with abilities.

use super::{Ending, GameplayEvent, Grant, Selection};
use crate::attribute::HookCx;
use crate::error::Error;
use crate::handle::{ActorId, GrantHandle};
use crate::runtime::{Label, Op};

/// Abilities.
impl<S> HookCx<'_, S> {
    /// Queues granting an ability.
    pub fn grant(&mut self, actor: ActorId, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        let who = self.actor(actor)?.who;
        let granted = self.raw.run.prepare_grant(who, &grant.into())?;
        let handle = self.raw.run.grant_handle(who, granted.id);
        self.queue(actor, Op::Grant(granted));
        Ok(handle)
    }

    /// Queues revoking an ability.
    pub fn revoke(&mut self, grant: GrantHandle) {
        self.queue(grant.actor, Op::Revoke(grant.id));
    }

    /// Sends a gameplay event. What it triggers runs after the current step. An actor that is gone is skipped.
    pub fn send_event(
        &mut self,
        actor: ActorId,
        event: impl Into<GameplayEvent>,
    ) -> Result<(), Error> {
        self.raw.run.send_event_to(actor, event.into())
    }

    /// Queues cancelling all of an actor's abilities that can be cancelled.
    pub fn cancel_all(&mut self, actor: ActorId) {
        let (run, label) = (&mut self.raw.run, Label::Other("cancelling"));
        if let Some(who) = run.store.find(actor) {
            run.end_later(who, label, Selection::All, Ending::RULED);
        }
    }
}
