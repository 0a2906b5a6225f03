//! Granting and revoking abilities.

use serde::Serialize;

use super::steps::configuration;
use super::{Ability, AbilityInfo, Attempt, Ending, GameplayEvent, Grants, Selection, Trigger};
use crate::delta::Replicate;
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorId, ActorIndex, GrantHandle, Id};
use crate::id::AbilityId;
use crate::payload::AnyPayload;
use crate::runtime::{AbilityJob, Label, Op, Run};
use crate::schema::SchemaData;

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
#[derive(Clone, Debug, Default, PartialEq, Replicate)]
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
    pub(crate) fn granted(&self, who: ActorIndex, id: Id) -> Option<&Granted> {
        self.state(who).grants.iter().find(|grant| grant.id == id)
    }

    pub(crate) fn grant_handle(&self, who: ActorIndex, id: Id) -> GrantHandle {
        GrantHandle {
            actor: self.store.id(who),
            id,
        }
    }

    pub(crate) fn stale_grant(&self, who: ActorIndex, id: Id) -> Error {
        Error::StaleGrant {
            handle: self.grant_handle(who, id),
        }
    }

    pub(crate) fn prepare_grant(
        &mut self,
        who: ActorIndex,
        grant: &Grant,
    ) -> Result<Granted, Error> {
        let granted = grant.resolve(self.schema)?;
        Ok(Granted {
            id: self.fresh_id(who, grant.ability.hash),
            ..granted
        })
    }

    pub(crate) fn grant(&mut self, actor: ActorId, grant: &Grant) -> Result<GrantHandle, Error> {
        let who = self.store.index(actor)?;
        let granted = self.prepare_grant(who, grant)?;
        let id = granted.id;
        self.submit_at(who, Op::Grant(granted))
            .map(|_| GrantHandle { actor, id })
    }

    pub(crate) fn add_grant(&mut self, who: ActorIndex, grant: Granted) {
        if self.granted(who, grant.id).is_some() {
            return;
        }
        let (info, id) = (grant.info(self.schema), grant.id);
        self.store.change::<Grants>(who).0.push(grant);
        self.store.touch(id.0);
        let grant = self.grant_handle(who, id);
        emit!(self, who => AbilityGranted { ability: info.id.id, grant });
        self.start_if_automatic(who, id);
    }

    /// Starts a grant that has come, or come back, if it is a passive or asks to be activated.
    pub(super) fn start_if_automatic(&mut self, who: ActorIndex, id: Id) {
        match self.granted(who, id) {
            Some(grant) if grant.activate => self.trigger(who, id, grant.ability, None),
            _ => self.restart_passive(who, id),
        }
    }

    /// Queues an activation that the rules ask for, unless the grant is off.
    pub(crate) fn trigger(
        &mut self,
        who: ActorIndex,
        grant: Id,
        ability: u32,
        event: Option<std::sync::Arc<GameplayEvent>>,
    ) {
        // A replay makes the id too, so that those after it come out the same.
        let id = self.fresh_id(who, grant.0);
        let owner = self.view().actor_at(who);
        if self
            .granted(who, grant)
            .is_some_and(|grant| owner.inhibited_giver(grant).is_some())
        {
            return;
        }
        self.queue_ability(
            who,
            Label::Ability(ability),
            AbilityJob::Activate(Attempt::by_rule(grant, id, event)),
        );
    }

    pub(crate) fn revoke(&mut self, who: ActorIndex, id: Id) -> Result<(), Error> {
        let position = self
            .state(who)
            .grants
            .iter()
            .position(|grant| grant.id == id)
            .ok_or_else(|| self.stale_grant(who, id))?;
        let grant = self.store.change::<Grants>(who).0.remove(position);
        self.store.touch(id.0);
        self.forget_grant(who, &grant);
        Ok(())
    }

    /// Announces that a grant is gone, and ends what this machine has of it.
    pub(crate) fn forget_grant(&mut self, who: ActorIndex, grant: &Granted) {
        if self.store.replaying {
            return;
        }
        let (ability, id) = (grant.info(self.schema).id.id, grant.id);
        let handle = self.grant_handle(who, id);
        emit!(self, who => AbilityRevoked { ability, grant: handle });
        if let Some(local) = &mut self.store.actors[who].local {
            local.resting.0.retain(|instance| instance.0.0 != id);
            local.inputs.buffered.retain(|press| press.grant != id);
        }
        if self
            .local(who)
            .running
            .iter()
            .any(|running| running.grant.id == id)
        {
            self.queue_ability(
                who,
                Label::Ability(grant.ability),
                AbilityJob::End(Selection::Grant(id), Ending::FORCED),
            );
        }
    }

    pub(crate) fn set_grant_level(
        &mut self,
        who: ActorIndex,
        id: Id,
        level: f32,
    ) -> Result<(), Error> {
        let info = self
            .granted(who, id)
            .ok_or_else(|| self.stale_grant(who, id))?
            .info(self.schema);
        if !level.is_finite() {
            return Err(Error::not_finite(format!("the level of `{}`", info.id)));
        }
        let grants = &mut self.store.change::<Grants>(who).0;
        if let Some(grant) = grants
            .iter_mut()
            .find(|grant| grant.id == id && grant.level != level)
        {
            grant.level = level;
            let grant = self.grant_handle(who, id);
            tell_game!(self, who => GrantChanged { ability: info.id.id, grant });
        }
        Ok(())
    }

    /// Revokes a grant that was to go once it is not running.
    #[inline]
    pub(crate) fn revoke_if_leaving(&mut self, who: ActorIndex, id: Id) {
        if self.granted(who, id).is_some_and(|grant| grant.leaving)
            && self.state(who).holds.iter().all(|hold| hold.grant != id)
        {
            _ = self.submit_at(who, Op::Revoke(id));
        }
    }

    pub(crate) fn restart_passives(&mut self, who: ActorIndex) {
        for i in 0..self.state(who).grants.len() {
            self.restart_passive(who, self.state(who).grants[i].id);
        }
    }

    /// Starts a grant if it is one that runs for as long as it is granted, or a tag is held.
    pub(crate) fn restart_passive(&mut self, who: ActorIndex, id: Id) {
        let passive = |trigger: &Trigger| match trigger {
            Trigger::TagPresent(tag) => self.view().actor_at(who).has_tag(*tag),
            other => *other == Trigger::Granted,
        };
        if let Some(grant) = self.granted(who, id)
            && grant.info(self.schema).def.triggers.iter().any(passive)
        {
            self.trigger(who, id, grant.ability, None);
        }
    }
}
