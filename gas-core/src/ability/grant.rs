//! Granting and revoking abilities.

use serde::Serialize;

use super::steps::configuration;
use super::{AbilityInfo, Attempt, Ending, Selection};
use crate::handle::Id;
use crate::runtime::{AbilityJob, Dirty, Label, Op, Run};
use crate::schema::SchemaData;
use crate::{
    Ability, AbilityId, ActorId, AnyPayload, Error, Event, EventKinds, GrantHandle, Trigger,
};

/// An ability to grant, with its level, input and configured values. An [`AbilityId`] converts into one.
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Grant {
    pub(crate) ability: AbilityId,
    pub(super) level: f32,
    pub(super) input: Option<u32>,
    pub(super) source_object: Option<u64>,
    pub(super) config: AnyPayload,
    pub(super) activate: bool,
    pub(super) once: bool,
}

impl Grant {
    /// An ability at level 1.
    pub fn new<A: Ability>() -> Self {
        A::ID.into()
    }

    /// An ability whose state starts as `values`, instead of the default.
    pub fn configured<A: Ability>(values: A) -> Self {
        Self {
            config: configuration(&values),
            ..Self::new::<A>()
        }
    }

    /// Sets the level.
    pub fn level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    /// Binds it to an input.
    pub fn input(self, input: u32) -> Self {
        Self {
            input: Some(input),
            ..self
        }
    }

    /// Sets the game's id for what grants it, such as a weapon.
    pub fn source_object(self, object: u64) -> Self {
        Self {
            source_object: Some(object),
            ..self
        }
    }

    /// Tries to activate it as soon as it is granted.
    pub fn activate(self) -> Self {
        Self {
            activate: true,
            ..self
        }
    }

    /// Tries to activate it as soon as it is granted, and revokes it when that is over.
    pub fn once(self) -> Self {
        Self {
            activate: true,
            once: true,
            ..self
        }
    }

    /// The grant as an actor would hold it, still without an id.
    pub(crate) fn resolve(&self, schema: &SchemaData) -> Result<Granted, Error> {
        let ability = schema
            .abilities
            .position(self.ability.hash)
            .ok_or_else(|| self.ability.unregistered())?;
        let info = &schema.abilities[ability as usize];
        if !self.level.is_finite() {
            return Err(Error::not_finite(format!("the level of `{}`", info.id)));
        }
        self.config.check()?;
        Ok(Granted {
            id: Id::NONE,
            ability,
            level: self.level,
            input: self.input.or(info.def.input),
            chose_input: self.input.is_some(),
            source_object: self.source_object,
            config: self.config.clone(),
            effect: Id::NONE,
            activate: self.activate,
            leaving: self.once,
        })
    }
}

impl From<AbilityId> for Grant {
    fn from(ability: AbilityId) -> Self {
        Self {
            ability,
            level: 1.0,
            input: None,
            source_object: None,
            config: AnyPayload::NONE,
            activate: false,
            once: false,
        }
    }
}

/// An ability that an actor has.
#[derive(Clone, Debug, Default, PartialEq, crate::Replicate)]
pub(crate) struct Granted {
    pub(crate) id: Id,
    pub(crate) ability: u32,
    pub(crate) level: f32,
    pub(crate) input: Option<u32>,
    /// Whether the input is its own choice, and not the ability's default.
    pub(crate) chose_input: bool,
    pub(crate) source_object: Option<u64>,
    pub(crate) config: AnyPayload,
    /// The effect that granted it, if one did.
    pub(crate) effect: Id,
    /// Whether it started by itself when granted.
    pub(crate) activate: bool,
    /// Whether it is revoked once it is not running.
    pub(crate) leaving: bool,
}

impl Granted {
    #[inline]
    pub(crate) fn info<'s>(&self, schema: &'s SchemaData) -> &'s AbilityInfo {
        &schema.abilities[self.ability as usize]
    }

    /// What its resting state is kept under. The id alone will not do, because damaged state from a
    /// server can give one id to two abilities.
    #[inline]
    pub(crate) fn key(&self) -> (Id, u32) {
        (self.id, self.ability)
    }

    /// The values that its state starts with.
    #[inline]
    pub(crate) fn values<'a>(&'a self, info: &'a AbilityInfo) -> &'a AnyPayload {
        if self.config.is_none() {
            &info.def.config
        } else {
            &self.config
        }
    }
}

impl Run<'_> {
    #[inline]
    pub(crate) fn granted(&self, at: u32, id: Id) -> Option<&Granted> {
        self.w.more(at).grants.iter().find(|grant| grant.id == id)
    }

    pub(crate) fn stale_grant(&self, at: u32, id: Id) -> Error {
        Error::StaleGrant {
            handle: GrantHandle {
                actor: self.w.id(at),
                id,
            },
        }
    }

    pub(crate) fn prepare_grant(&mut self, at: u32, grant: &Grant) -> Result<Granted, Error> {
        let granted = grant.resolve(self.schema)?;
        Ok(Granted {
            id: self.fresh_id(at, grant.ability.hash),
            ..granted
        })
    }

    pub(crate) fn grant(&mut self, actor: ActorId, grant: &Grant) -> Result<GrantHandle, Error> {
        let at = self.w.index(actor)?;
        let granted = self.prepare_grant(at, grant)?;
        let id = granted.id;
        self.submit_at(at, Op::Grant(granted))
            .map(|_| GrantHandle { actor, id })
    }

    pub(crate) fn add_grant(&mut self, at: u32, grant: Granted) {
        if self.granted(at, grant.id).is_some() {
            return;
        }
        let (info, id) = (grant.info(self.schema), grant.id);
        self.w.more_mut(at, Dirty::ABILITIES).grants.push(grant);
        self.w.touch(id.0);
        self.emit(at, EventKinds::ABILITIES, |actor| Event::AbilityGranted {
            actor,
            ability: info.id.id,
            grant: GrantHandle { actor, id },
        });
        self.start_if_automatic(at, id);
    }

    /// Starts a grant that has come, or come back, if it is a passive or asks to be activated.
    pub(super) fn start_if_automatic(&mut self, at: u32, id: Id) {
        match self.granted(at, id) {
            Some(grant) if grant.activate => self.trigger(at, id, grant.ability, None),
            _ => self.restart_passive(at, id),
        }
    }

    /// Queues an activation that the rules ask for, unless the grant is off.
    pub(crate) fn trigger(
        &mut self,
        at: u32,
        grant: Id,
        ability: u32,
        event: Option<std::sync::Arc<crate::GameplayEvent>>,
    ) {
        // A replay makes the id too, so that those after it come out the same.
        let id = self.fresh_id(at, grant.0);
        let owner = self.view().actor_at(at);
        if self
            .granted(at, grant)
            .is_some_and(|grant| owner.inhibited_giver(grant).is_some())
        {
            return;
        }
        self.queue_ability(
            at,
            Label::Ability(ability),
            AbilityJob::Activate(Attempt::by_rule(grant, id, event)),
        );
    }

    pub(crate) fn revoke(&mut self, at: u32, id: Id) -> Result<(), Error> {
        let position = self
            .w
            .more(at)
            .grants
            .iter()
            .position(|grant| grant.id == id)
            .ok_or_else(|| self.stale_grant(at, id))?;
        let grant = self
            .w
            .more_mut(at, Dirty::ABILITIES)
            .grants
            .remove(position);
        self.w.touch(id.0);
        self.forget_grant(at, &grant);
        Ok(())
    }

    /// Announces that a grant is gone, and ends what this machine has of it.
    pub(crate) fn forget_grant(&mut self, at: u32, grant: &Granted) {
        if self.w.muted {
            return;
        }
        let (ability, id) = (grant.info(self.schema).id.id, grant.id);
        self.emit(at, EventKinds::ABILITIES, |actor| Event::AbilityRevoked {
            actor,
            ability,
            grant: GrantHandle { actor, id },
        });
        if let Some(local) = &mut self.w.actors[at as usize].local {
            local.instances.retain(|instance| instance.0.0 != id);
            local.inputs.buffered.retain(|press| press.grant != id);
        }
        if self
            .w
            .local(at)
            .running
            .iter()
            .any(|running| running.grant.id == id)
        {
            self.queue_ability(
                at,
                Label::Ability(grant.ability),
                AbilityJob::End(Selection::Grant(id), Ending::FORCED),
            );
        }
    }

    pub(crate) fn set_grant_level(&mut self, at: u32, id: Id, level: f32) -> Result<(), Error> {
        let info = self
            .granted(at, id)
            .ok_or_else(|| self.stale_grant(at, id))?
            .info(self.schema);
        if !level.is_finite() {
            return Err(Error::not_finite(format!("the level of `{}`", info.id)));
        }
        let grants = &mut self.w.more_mut(at, Dirty::ABILITIES).grants;
        if let Some(grant) = grants
            .iter_mut()
            .find(|grant| grant.id == id && grant.level != level)
        {
            grant.level = level;
            self.announce_grant_change(at, id, info.id.id);
        }
        Ok(())
    }

    pub(crate) fn announce_grant_change(&mut self, at: u32, id: Id, ability: AbilityId) {
        self.tell_game(at, EventKinds::DETAILS, |actor| Event::GrantChanged {
            actor,
            ability,
            grant: GrantHandle { actor, id },
        });
    }

    /// Revokes a grant that was to go once it is not running.
    #[inline]
    pub(crate) fn revoke_if_leaving(&mut self, at: u32, id: Id) {
        if self.granted(at, id).is_some_and(|grant| grant.leaving)
            && self.w.more(at).holds.iter().all(|hold| hold.grant != id)
        {
            _ = self.submit_at(at, Op::Revoke(id));
        }
    }

    pub(crate) fn restart_passives(&mut self, at: u32) {
        for i in 0..self.w.more(at).grants.len() {
            self.restart_passive(at, self.w.more(at).grants[i].id);
        }
    }

    /// Starts a grant if it is one that runs for as long as it is granted, or a tag is held.
    pub(crate) fn restart_passive(&mut self, at: u32, id: Id) {
        let passive = |trigger: &Trigger| match trigger {
            Trigger::TagPresent(tag) => self.view().actor_at(at).has_tag(*tag),
            other => *other == Trigger::Granted,
        };
        if let Some(grant) = self.granted(at, id)
            && grant.info(self.schema).def.triggers.iter().any(passive)
        {
            self.trigger(at, id, grant.ability, None);
        }
    }
}
