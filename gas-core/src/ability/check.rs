//! Whether an ability may activate. Checking changes nothing.

use super::{AbilityInfo, Exclusive, GameplayEvent, Granted, Instancing, TargetData, Trigger};
use crate::effect::Traits;
use crate::error::{Error, Party, Refusal};
use crate::handle::{ActorId, ActorIndex, Id};
use crate::host::{Host, Request};
use crate::id::Tag;
use crate::runtime::{ActorRef, View};

/// What an ability's `can_activate` and `validate_target`, and a [`Cost`](crate::Cost)'s check, can read.
pub struct CheckCx<'a> {
    pub(crate) owner: ActorRef<'a>,
    pub(crate) grant: &'a Granted,
    pub(crate) event: Option<&'a GameplayEvent>,
    pub(crate) host: &'a mut dyn Host,
}

impl<'a> CheckCx<'a> {
    /// The actor that has the ability.
    pub fn owner(&self) -> ActorRef<'a> {
        self.owner
    }

    /// Any actor.
    pub fn actor(&self, actor: ActorId) -> Result<ActorRef<'a>, Error> {
        self.owner.view.actor(actor)
    }

    /// The grant's level.
    pub fn level(&self) -> f32 {
        self.grant.level
    }

    /// The game's id for what granted the ability.
    pub fn source_object(&self) -> Option<u64> {
        self.grant.source_object
    }

    /// The event that the activation starts with.
    pub fn event(&self) -> Option<&'a GameplayEvent> {
        self.event
    }

    /// The current tick.
    pub fn now(&self) -> u64 {
        self.owner.view.store.now
    }

    /// The tick at which the player saw other actors when they acted, at most a second ago: the one
    /// to rewind to when checking a hit. Without a remote player it is the current tick.
    pub fn view_tick(&self) -> u64 {
        self.owner.view.store.view_tick()
    }

    /// Asks the engine something.
    pub fn ask<R: Request>(&mut self, request: R) -> Result<R::Answer, Error> {
        crate::host::ask(self.host, request)
    }

    #[inline]
    pub(crate) fn info(&self) -> &'a AbilityInfo {
        self.grant.info(self.owner.view.schema)
    }

    /// Every check but role and policy, in order.
    #[inline]
    pub(crate) fn check(&mut self) -> Result<(), Refusal> {
        self.check_inhibited()?;
        self.check_cooldown()?;
        self.check_cost()?;
        self.check_tags()?;
        self.check_running()?;
        self.check_rest()
    }

    /// Whether the only checks that fail are ones that a moment's wait could pass.
    pub(crate) fn is_only_early(&mut self) -> bool {
        let early = self.check_cooldown().is_err()
            || self.check_cost().is_err()
            || self.check_running().is_err();
        early
            && self.check_inhibited().is_ok()
            && self.check_tags().is_ok()
            && self.check_rest().is_ok()
    }

    #[inline]
    fn check_inhibited(&self) -> Result<(), Refusal> {
        let passive = || self.info().def.triggers.contains(&Trigger::Granted);
        if self.owner.local().inputs.inhibited && !passive() {
            return Err(Refusal::Inhibited);
        }
        self.owner
            .inhibited_giver(self.grant)
            .map_or(Ok(()), |effect| {
                Err(Refusal::GrantInhibited {
                    effect: effect.def(self.owner.view.schema).id.clone(),
                })
            })
    }

    #[inline]
    fn check_tags(&self) -> Result<(), Refusal> {
        let (info, view) = (self.info(), self.owner.view);
        let def = &info.def;
        view.check_party(
            Party::Owner,
            Some(self.owner),
            &def.requires,
            &def.blocked_by,
        )?;
        if info.checks_parties {
            let find = |actor: Option<ActorId>| view.actor(actor?).ok();
            let source = find(self.event.and_then(|event| event.instigator));
            view.check_party(
                Party::Source,
                source,
                &def.source_requires,
                &def.source_blocked_by,
            )?;
            let mut targets = self
                .event
                .into_iter()
                .flat_map(|event| event.target.actors());
            for target in [targets.next()].into_iter().chain(targets.map(Some)) {
                view.check_party(
                    Party::Target,
                    find(target),
                    &def.target_requires,
                    &def.target_blocked_by,
                )?;
            }
        }
        for (_, effect) in self
            .owner
            .state
            .effects
            .with(Traits::BLOCKS)
            .filter(|(_, effect)| !effect.inhibited)
        {
            let effect = effect.def(view.schema);
            if view.schema.tags.overlaps(&def.tags, &effect.blocks) {
                return Err(Refusal::BlockedByEffect {
                    effect: effect.id.clone(),
                });
            }
        }
        Ok(())
    }

    #[inline]
    fn check_running(&self) -> Result<(), Refusal> {
        let (def, schema) = (&self.info().def, self.owner.view.schema);
        for hold in self.owner.state.holds.iter() {
            // A grant that goes when this run ends cannot start another.
            let single = def.instancing == Instancing::PerActor || self.grant.leaving;
            if hold.grant == self.grant.id && single {
                if def.retriggerable && !self.grant.leaving {
                    continue;
                }
                return Err(Refusal::AlreadyActive);
            }
            let other = &schema.abilities[hold.ability as usize];
            let excluded =
                def.exclusive.is_some() && other.def.exclusive == Some(Exclusive::Blocking);
            let blocks =
                hold.blocking && (excluded || schema.tags.overlaps(&def.tags, &other.def.blocks));
            let irreplaceable = def.exclusive.is_some()
                && other.def.exclusive == Some(Exclusive::Replaceable)
                && self.resists_cancelling(hold.activation);
            if blocks || irreplaceable {
                return Err(Refusal::BlockedByAbility {
                    ability: other.id.clone(),
                });
            }
        }
        Ok(())
    }

    fn resists_cancelling(&self, activation: Id) -> bool {
        let mut running = self.owner.local().running.iter();
        running.any(|running| running.id == activation && !running.cancellable)
    }

    #[inline]
    fn check_rest(&mut self) -> Result<(), Refusal> {
        let local = self.owner.local();
        if let Some(input) = self
            .grant
            .input
            .filter(|input| local.inputs.blocked.contains(input))
        {
            return Err(Refusal::InputBlocked { input });
        }
        self.with_state(|body, cx| body.can_activate(cx))
    }

    pub(crate) fn validate(&mut self, target: &mut TargetData) -> Result<(), Refusal> {
        self.with_state(|body, cx| body.validate_target(cx, target))
    }

    /// Runs a check of the ability's own on the state that an activation would start with.
    #[inline]
    fn with_state(
        &mut self,
        check: impl FnOnce(&dyn super::Body, &mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let (local, info, key) = (self.owner.local(), self.info(), self.grant.key());
        let resting = local
            .resting
            .iter()
            .find(|instance| instance.0 == key)
            .map(|instance| &instance.1);
        let running = || {
            local
                .running
                .iter()
                .find(|running| {
                    running.grant.key() == key && info.def.instancing == Instancing::PerActor
                })?
                .body
                .as_ref()
        };
        match resting.or_else(running) {
            Some(body) => check(&**body, self),
            None => check(&*info.code.create(self.grant.values(info))?, self),
        }
    }
}

impl View<'_> {
    /// A party that is absent has no tags.
    #[inline]
    pub(crate) fn check_party(
        self,
        party: Party,
        actor: Option<ActorRef<'_>>,
        required: &[Tag],
        blocked: &[Tag],
    ) -> Result<(), Refusal> {
        let has = |tag: &&Tag| actor.is_some_and(|actor| actor.has_tag(**tag));
        if let Some(&tag) = blocked.iter().find(has) {
            return Err(Refusal::BlockedByTag {
                party,
                tag: self.schema.tags.named(tag),
            });
        }
        required
            .iter()
            .find(|tag| !has(tag))
            .map_or(Ok(()), |&tag| {
                Err(Refusal::MissingTag {
                    party,
                    tag: self.schema.tags.named(tag),
                })
            })
    }
}

impl crate::runtime::Run<'_> {
    #[inline]
    pub(crate) fn checker<'c>(
        &'c mut self,
        who: ActorIndex,
        grant: &'c Granted,
        event: Option<&'c GameplayEvent>,
    ) -> CheckCx<'c> {
        CheckCx {
            owner: View {
                schema: self.schema,
                store: self.store,
            }
            .actor_at(who),
            grant,
            event,
            host: self.host,
        }
    }
}
