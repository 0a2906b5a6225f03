//! A step granting, starting and cancelling other abilities, sending events and despawning.

use super::AbilityCx;
use crate::ability::{Ability, AbilityResult, Ending, GameplayEvent, Grant, Selection};
use crate::error::Error;
use crate::handle::{ActorId, GrantHandle};
use crate::id::{AbilityId, BundleId, Tag};
use crate::runtime::{Label, Op};

/// Other abilities, and actors.
impl<A> AbilityCx<'_, A> {
    /// Grants an actor an ability.
    pub fn grant(&mut self, actor: ActorId, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        self.raw.run.grant(actor, &grant.into())
    }

    /// Takes a grant away, this ability's own too.
    pub fn revoke(&mut self, grant: GrantHandle) -> AbilityResult {
        self.on(grant.actor, Op::Revoke(grant.id))
    }

    /// Grants the owner a bundle, unless it has it.
    pub fn grant_bundle(&mut self, bundle: BundleId) -> AbilityResult {
        self.on_owner(Op::GrantBundle(bundle))
    }

    /// Takes a bundle from the owner, if it has it.
    pub fn revoke_bundle(&mut self, bundle: BundleId) -> AbilityResult {
        self.on_owner(Op::RevokeBundle(bundle))
    }

    /// Puts a bundle in one of the owner's slots or empties it, as [`World::equip`](crate::World::equip) does.
    pub fn equip(&mut self, slot: u64, bundle: impl Into<Option<BundleId>>) -> AbilityResult {
        self.on_owner(Op::Equip(slot, bundle.into()))
    }

    /// Tries another of the owner's abilities after this step. A refusal is an event. If this
    /// activation is rejected, so is that one.
    pub fn activate<B: Ability>(&mut self) -> AbilityResult {
        self.activate_later(B::ID, None)
    }

    /// Tries another of the owner's abilities after this step, with an event.
    pub fn activate_with<B: Ability>(&mut self, event: impl Into<GameplayEvent>) -> AbilityResult {
        self.activate_later(B::ID, Some(event.into()))
    }

    pub(crate) fn activate_later(
        &mut self,
        id: AbilityId,
        event: Option<GameplayEvent>,
    ) -> AbilityResult {
        let (grant, run) = (self.owner().grant_of(id)?.handle(), &mut self.raw.run);
        let event = run.accept_event(event, grant.actor)?;
        run.trigger(self.raw.who, grant.id, event);
        Ok(())
    }

    /// Cancels, after this step, an actor's running abilities that have any of `tags` and none of `except`.
    pub fn cancel_tagged(&mut self, actor: ActorId, tags: &[Tag], except: &[Tag]) -> AbilityResult {
        self.cancel_later(actor, Selection::tagged(self.raw.run.schema, tags, except)?);
        Ok(())
    }

    /// Cancels, after this step, all of an actor's running abilities but this one.
    pub fn cancel_others(&mut self, actor: ActorId) {
        self.cancel_later(actor, Selection::Except(self.this().id));
    }

    fn cancel_later(&mut self, actor: ActorId, selection: Selection) {
        if let Some(who) = self.raw.run.store.find(actor) {
            let cause = Label::Ability(self.this().grant.ability);
            self.raw.run.end_later(who, cause, selection, Ending::RULED);
        }
    }

    /// Sends an actor a gameplay event. What it triggers runs after this step. An actor that is gone is skipped.
    pub fn send_event(&mut self, actor: ActorId, event: impl Into<GameplayEvent>) -> AbilityResult {
        let event = event.into().or_instigator(self.owner_id());
        self.raw.run.send_event_to(actor, event)
    }

    /// Despawns an actor after this step, the owner too. A client leaves it to the server.
    pub fn despawn(&mut self, actor: ActorId) {
        self.raw.run.despawn_later(actor);
    }
}
