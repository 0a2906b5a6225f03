//! Granting and revoking abilities.

use std::sync::Arc;

use serde::Serialize;
use smallvec::SmallVec;

use super::from_effect::Off;
use super::steps::configuration;
use super::{Ability, AbilityInfo, Attempt, Ending, GameplayEvent, Grants, Selection, Trigger};
use crate::delta::{DecodeError, Reader, Replicate, Writer};
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorId, ActorIndex, GrantHandle, Id};
use crate::id::AbilityId;

use crate::payload::AnyPayload;
use crate::runtime::{AbilityJob, Label, Op, Run};
use crate::schema::SchemaData;
use crate::state::Row;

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
            config: configuration(A::ID.name, &values),
            ..Self::new::<A>()
        }
    }

    /// Sets the level.
    pub fn level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    /// Binds it to an input.
    pub fn input(mut self, input: u32) -> Self {
        self.input = Some(input);
        self
    }

    /// Sets the game's id for what grants it, such as a weapon.
    pub fn source_object(mut self, object: u64) -> Self {
        self.source_object = Some(object);
        self
    }

    /// Tries to activate it as soon as it is granted.
    pub fn activate(mut self) -> Self {
        self.activate = true;
        self
    }

    /// Tries to activate it as soon as it is granted, and revokes it when that is over.
    pub fn once(mut self) -> Self {
        self.activate = true;
        self.once = true;
        self
    }

    /// The grant as an actor would hold it, still without an id. `effect` is what gives it, if any.
    pub(super) fn resolve(&self, schema: &SchemaData, effect: Id) -> Result<Granted, Error> {
        let ability = schema.abilities.position(self.ability.hash);
        let ability = ability.ok_or_else(|| self.ability.unregistered())?;
        let info = &schema.abilities[ability as usize];
        check_level(info, self.level)?;
        self.config.check()?;
        let details = Details {
            input: self.input,
            source_object: self.source_object,
            config: self.config.clone(),
            effect,
            off: None,
            extra_charges: 0,
        };
        let mut granted = Granted::new(schema, ability, self.level, details);
        (granted.activate, granted.leaving) = (self.activate, self.once);
        Ok(granted)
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

pub(super) fn check_level(info: &AbilityInfo, level: f32) -> Result<(), Error> {
    let fault = || Error::not_finite(format!("the level of `{}`", info.id));
    level.is_finite().then_some(()).ok_or_else(fault)
}

/// An ability that an actor has.
#[derive(Clone, Debug, Default, PartialEq, Replicate)]
pub(crate) struct Granted {
    pub(crate) id: Id,
    pub(crate) ability: u32,
    pub(super) level: f32,
    details: Option<Arc<Details>>,
    /// Whether it started by itself when granted.
    pub(crate) activate: bool,
    /// Whether it is revoked once it is not running.
    pub(crate) leaving: bool,
    /// Whether it has a trigger, and whether it has an input.
    triggered: bool,
    bound: bool,
}

/// What most grants lack.
#[derive(Clone, Debug, Default, PartialEq, Replicate)]
pub(super) struct Details {
    /// The input that it chose instead of the ability's.
    pub(super) input: Option<u32>,
    pub(super) source_object: Option<u64>,
    pub(super) config: AnyPayload,
    /// The effect that granted it, if one did.
    pub(super) effect: Id,
    /// Set while that effect is inhibited.
    pub(super) off: Option<Off>,
    /// What an attribute adds to its charges.
    pub(super) extra_charges: u32,
}

static NO_DETAILS: Details = Details {
    input: None,
    source_object: None,
    config: AnyPayload::NONE,
    effect: Id::NONE,
    off: None,
    extra_charges: 0,
};

impl Replicate for Arc<Details> {
    fn write(&self, w: &mut Writer<'_>) {
        Details::write(self, w);
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Details::read(r).map(Self::new)
    }
}

/// The grants that are looked for together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Ability(u32),
    Triggered,
    Bound,
    GivenBy(Id),
}

impl Row for Granted {
    type Group = Group;

    #[inline]
    fn key(&self) -> u64 {
        self.id.0
    }

    fn groups(&self) -> impl Iterator<Item = Group> {
        let (own, giver) = (
            Group::Ability(self.ability),
            Group::GivenBy(self.details().effect),
        );
        let all = [own, giver, Group::Triggered, Group::Bound];
        all.into_iter().filter(|&group| self.is_in(group))
    }

    #[inline(always)]
    fn is_in(&self, group: Group) -> bool {
        match group {
            Group::Ability(ability) => self.ability == ability,
            Group::Triggered => self.triggered,
            Group::Bound => self.bound,
            Group::GivenBy(effect) => effect != Id::NONE && self.details().effect == effect,
        }
    }
}

impl Granted {
    pub(super) fn new(schema: &SchemaData, ability: u32, level: f32, details: Details) -> Self {
        let def = &schema.abilities[ability as usize].def;
        Self {
            ability,
            level,
            triggered: !def.triggers.is_empty(),
            bound: details.input.or(def.input).is_some(),
            details: (details != NO_DETAILS).then(|| Arc::new(details)),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn info<'s>(&self, schema: &'s SchemaData) -> &'s AbilityInfo {
        &schema.abilities[self.ability as usize]
    }

    #[inline]
    pub(super) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub(super) fn set_extra_charges(&mut self, extra: u32) {
        if extra != self.details().extra_charges {
            Arc::make_mut(self.details.get_or_insert_default()).extra_charges = extra;
        }
    }

    /// How many charges it has when full, if it has charges.
    #[inline]
    pub(super) fn max_charges(&self, info: &AbilityInfo) -> Option<u32> {
        Some(
            info.def
                .charges?
                .saturating_add(self.details().extra_charges),
        )
    }

    pub(super) fn switch(&mut self, off: Option<Off>) {
        Arc::make_mut(self.details.get_or_insert_default()).off = off;
    }

    #[inline]
    pub(crate) fn input(&self, schema: &SchemaData) -> Option<u32> {
        self.details().input.or(self.info(schema).def.input)
    }

    /// What its resting state is kept under. The id alone will not do, because damaged state from a
    /// server can give one id to two abilities.
    #[inline]
    pub(super) fn state_key(&self) -> u64 {
        (self.id.0 ^ u64::from(self.ability).wrapping_mul(0x9e37_79b9_7f4a_7c15)) & !1
    }

    /// The values that its state starts with.
    #[inline]
    pub(super) fn values<'a>(&'a self, info: &'a AbilityInfo) -> &'a AnyPayload {
        let own = Some(&self.details().config).filter(|own| !own.is_none());
        own.unwrap_or(&info.def.config)
    }
}

impl Run<'_> {
    #[inline]
    pub(crate) fn granted(&self, who: ActorIndex, id: Id) -> Option<&Granted> {
        self.state(who).grants.get(id.0)
    }

    #[inline]
    pub(super) fn live_grant(&self, who: ActorIndex, id: Id) -> Result<&Granted, Error> {
        (self.granted(who, id)).ok_or_else(|| self.stale_grant(who, id))
    }

    /// The ids of those in a group that are wanted, for work that may change the list.
    pub(super) fn grants_in(
        &self,
        who: ActorIndex,
        group: Group,
        wanted: impl Fn(&Granted) -> bool,
    ) -> SmallVec<[Id; 16]> {
        let grants = self.state(who).grants.group(group);
        grants.filter(|it| wanted(it)).map(|it| it.id).collect()
    }

    pub(super) fn grant_handle(&self, who: ActorIndex, id: Id) -> GrantHandle {
        let actor = self.store.id(who);
        GrantHandle { actor, id }
    }

    pub(crate) fn stale_grant(&self, who: ActorIndex, id: Id) -> Error {
        let handle = self.grant_handle(who, id);
        Error::StaleGrant { handle }
    }

    pub(crate) fn prepare_grant(
        &mut self,
        who: ActorIndex,
        grant: &Grant,
    ) -> Result<Granted, Error> {
        let mut granted = grant.resolve(self.schema, Id::NONE)?;
        granted.id = self.fresh_id(who, grant.ability.hash);
        Ok(granted)
    }

    pub(crate) fn grant(&mut self, actor: ActorId, grant: &Grant) -> Result<GrantHandle, Error> {
        let who = self.store.index(actor)?;
        let granted = self.prepare_grant(who, grant)?;
        let id = granted.id;
        self.submit_at(who, Op::Grant(granted))
            .map(|_| GrantHandle { actor, id })
    }

    pub(crate) fn add_grant(&mut self, who: ActorIndex, mut grant: Granted) {
        if self.granted(who, grant.id).is_some() {
            return;
        }
        let (info, id) = (grant.info(self.schema), grant.id);
        grant.set_extra_charges(self.extra_charges(who, info).unwrap_or(0));
        self.store.change::<Grants>(who).0.push(grant);
        self.store.touch(id.0);
        let grant = self.grant_handle(who, id);
        emit!(self, who => AbilityGranted { ability: info.id.id, grant });
        self.start_if_automatic(who, id);
    }

    /// Starts a grant that has come, or come back, if it is a passive or asks to be activated.
    pub(super) fn start_if_automatic(&mut self, who: ActorIndex, id: Id) {
        match self.granted(who, id) {
            Some(grant) if grant.activate => self.trigger(who, id, None),
            _ => self.restart_passive(who, id),
        }
    }

    /// Queues an activation that the rules ask for, unless the grant is off.
    pub(super) fn trigger(
        &mut self,
        who: ActorIndex,
        grant: Id,
        event: Option<Arc<GameplayEvent>>,
    ) {
        // A replay makes the id too, so that those after it come out the same.
        let id = self.fresh_id(who, grant.0);
        if let Some(granted) = self.granted(who, grant)
            && granted.details().off.is_none()
        {
            let job = AbilityJob::Activate(Attempt::by_rule(grant, id, event));
            self.queue_ability(who, Label::Ability(granted.ability), job);
        }
    }

    pub(crate) fn revoke(&mut self, who: ActorIndex, id: Id) -> Result<(), Error> {
        let grant = self.live_grant(who, id)?.clone();
        self.store.change::<Grants>(who).0.remove(id.0);
        self.store.touch(id.0);
        self.forget_grant(who, &grant);
        Ok(())
    }

    /// Announces that a grant is gone, and ends what this machine has of it.
    pub(super) fn forget_grant(&mut self, who: ActorIndex, grant: &Granted) {
        if self.store.replaying {
            return;
        }
        let (ability, id) = (grant.info(self.schema).id.id, grant.id);
        let handle = self.grant_handle(who, id);
        emit!(self, who => AbilityRevoked { ability, grant: handle });
        if let Some(local) = &mut self.store.actors[who].local {
            local.resting.0.remove(grant.state_key());
            local.inputs.unbuffer(id);
        }
        if self.local(who).running.has(id) {
            let label = Label::Ability(grant.ability);
            self.end_later(who, label, Selection::Grant(id), Ending::FORCED);
        }
    }

    pub(crate) fn set_grant_level(
        &mut self,
        who: ActorIndex,
        id: Id,
        level: f32,
    ) -> Result<(), Error> {
        let info = self.live_grant(who, id)?.info(self.schema);
        check_level(info, level)?;
        let grant = self.store.change::<Grants>(who).0.get_mut(id.0);
        if let Some(grant) = grant.filter(|grant| grant.level != level) {
            grant.level = level;
            let grant = self.grant_handle(who, id);
            tell_game!(self, who => GrantChanged { ability: info.id.id, grant });
        }
        Ok(())
    }

    /// Revokes a grant that was to go once it is not running.
    #[inline]
    pub(crate) fn revoke_if_leaving(&mut self, who: ActorIndex, id: Id) {
        let leaving = self.granted(who, id).is_some_and(|grant| grant.leaving);
        if leaving && !self.state(who).holds.runs(id) {
            _ = self.submit_at(who, Op::Revoke(id));
        }
    }

    pub(crate) fn restart_passives(&mut self, who: ActorIndex) {
        for id in self.grants_in(who, Group::Triggered, |_| true) {
            self.restart_passive(who, id);
        }
    }

    /// Starts a grant if it is one that runs for as long as it is granted, or a tag is held.
    pub(super) fn restart_passive(&mut self, who: ActorIndex, id: Id) {
        let passive = |trigger: &Trigger| match trigger {
            Trigger::TagPresent(tag) => self.view().actor_at(who).has_tag(*tag),
            other => *other == Trigger::Granted,
        };
        if let Some(grant) = self.granted(who, id)
            && grant.info(self.schema).def.triggers.iter().any(passive)
        {
            self.trigger(who, id, None);
        }
    }
}
