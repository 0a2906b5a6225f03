//! Whether an ability may activate. Checking changes nothing.

use super::{
    AbilityDef, AbilityInfo, Activation, Body, Exclusive, GameplayEvent, Granted, Hold, Instancing,
    TargetData,
};
use crate::effect::Traits;
use crate::error::{Error, Party, Refusal};
use crate::handle::{ActorId, ActorIndex};
use crate::host::{Host, Request};
use crate::id::{EffectId, Tag};
use crate::name::Named;
use crate::runtime::{ActorRef, Run, View};

/// What a failed check gives: a [`Refusal`], or `()` to spare the work of making one.
pub(crate) trait Reason: Sized {
    fn refuse<T>(why: impl FnOnce() -> Refusal) -> Result<T, Self>;
}

impl Reason for Refusal {
    #[inline]
    fn refuse<T>(why: impl FnOnce() -> Refusal) -> Result<T, Self> {
        Err(why())
    }
}

impl Reason for () {
    #[inline]
    fn refuse<T>(_: impl FnOnce() -> Refusal) -> Result<T, Self> {
        Err(())
    }
}

/// What an ability's `can_activate` and `validate_target`, and a [`Cost`](crate::Cost)'s check, can read.
pub struct CheckCx<'a> {
    pub(crate) owner: ActorRef<'a>,
    pub(crate) grant: &'a Granted,
    pub(crate) event: Option<&'a GameplayEvent>,
    pub(crate) host: &'a mut dyn Host,
}

impl<'a> CheckCx<'a> {
    #[inline]
    pub(super) fn new(owner: ActorRef<'a>, grant: &'a Granted, host: &'a mut dyn Host) -> Self {
        Self {
            owner,
            grant,
            event: None,
            host,
        }
    }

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
        self.grant.details().source_object
    }

    /// The event that the activation starts with.
    pub fn event(&self) -> Option<&'a GameplayEvent> {
        self.event
    }

    /// The current tick.
    pub fn now(&self) -> u64 {
        self.owner.view.store.now
    }

    /// The tick at which the player saw other actors when they acted, within the server's limit: the one
    /// to rewind to when checking a hit. Without a remote player it is the current tick.
    pub fn view_tick(&self) -> u64 {
        self.view_time() as u64
    }

    /// The same, finer than a tick. [`ActorRef::as_seen`] reads components at this time.
    pub fn view_time(&self) -> f64 {
        self.owner.view.store.view_time()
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
    pub(super) fn check<R: Reason>(&mut self, info: &AbilityInfo) -> Result<(), R> {
        self.check_inhibited(info)?;
        if !self.owner.view.store.is_free() {
            self.check_cooled(info)?;
            self.check_cost(info)?;
        }
        self.check_tags(info)?;
        self.check_running(info)?;
        self.check_rest(info)
    }

    /// Whether the only checks that fail are ones that a moment's wait could pass.
    pub(crate) fn is_only_early(&mut self) -> bool {
        let (info, ok) = (self.info(), |result: Result<(), ()>| result.is_ok());
        !(ok(self.check_cooled(info)) && ok(self.check_cost(info)) && ok(self.check_running(info)))
            && ok(self.check_inhibited(info))
            && ok(self.check_tags(info))
            && ok(self.check_rest(info))
    }

    #[inline(always)]
    fn check_inhibited<R: Reason>(&self, info: &AbilityInfo) -> Result<(), R> {
        if self.owner.view.store.actor(self.owner.who).inhibited && !info.plan.passive {
            return R::refuse(|| Refusal::Inhibited);
        }
        let Some(off) = &self.grant.details().off else {
            return Ok(());
        };
        let effect = || Named::new(EffectId::named(&off.effect), &off.effect);
        R::refuse(|| Refusal::GrantInhibited { effect: effect() })
    }

    #[inline(always)]
    fn check_tags<R: Reason>(&self, info: &AbilityInfo) -> Result<(), R> {
        let (plan, owner) = (&info.plan, self.owner);
        if plan.checks_parties || plan.blocked_by.any_on(owner) || !plan.requires.all_on(owner) {
            self.check_parties()?;
        }
        self.check_blocking_effects(info)
    }

    #[inline(always)]
    fn check_blocking_effects<R: Reason>(&self, info: &AbilityInfo) -> Result<(), R> {
        let (owner, tags, schema) = (self.owner, &info.def.tags, self.owner.view.schema);
        if tags.is_empty() {
            return Ok(());
        }
        for (_, effect) in owner.state.effects.with(Traits::BLOCKS) {
            let def = effect.def(schema);
            if !effect.inhibited && schema.tags.overlaps(tags, &def.blocks) {
                let effect = || def.id.clone();
                return R::refuse(|| Refusal::BlockedByEffect { effect: effect() });
            }
        }
        Ok(())
    }

    fn check_parties<R: Reason>(&self) -> Result<(), R> {
        let (def, view) = (&self.info().def, self.owner.view);
        view.check_party(def, Party::Owner, Some(self.owner.id()))?;
        view.check_party(def, Party::Source, self.event.and_then(|it| it.instigator))?;
        let mut targets = self.event.iter().flat_map(|event| event.target.actors());
        view.check_party(def, Party::Target, targets.next())?;
        targets.try_for_each(|target| view.check_party(def, Party::Target, Some(target)))
    }

    #[inline(always)]
    fn check_running<R: Reason>(&self, info: &AbilityInfo) -> Result<(), R> {
        let (def, schema) = (&info.def, self.owner.view.schema);
        // A grant that goes when this run ends cannot start another.
        let single = def.instancing == Instancing::PerActor || self.grant.leaving;
        let blockable = def.exclusive.is_some() || !def.tags.is_empty();
        let held = self.owner.view.store.actor(self.owner.who).held;
        let may_run = held & Hold::bit(self.grant.ability) != 0;
        if !(blockable || (single && may_run)) {
            return Ok(());
        }
        for hold in self.owner.state.holds.iter() {
            if hold.grant == self.grant.id && single {
                if !def.retriggerable || self.grant.leaving {
                    return R::refuse(|| Refusal::AlreadyActive);
                }
            } else if blockable && self.is_blocked_by(hold) {
                let ability = || schema.abilities[hold.ability as usize].id.clone();
                return R::refuse(|| Refusal::BlockedByAbility { ability: ability() });
            }
        }
        Ok(())
    }

    fn is_blocked_by(&self, hold: &Hold) -> bool {
        let (def, schema) = (&self.info().def, self.owner.view.schema);
        let other = &schema.abilities[hold.ability as usize].def;
        let mut running = self.owner.local().running.iter();
        let excluded = match def.exclusive.and(other.exclusive) {
            Some(Exclusive::Blocking) => hold.blocking,
            Some(Exclusive::Replaceable) => {
                running.any(|it| it.id == hold.activation && !it.cancellable)
            }
            None => false,
        };
        excluded || (hold.blocking && schema.tags.overlaps(&def.tags, &other.blocks))
    }

    #[inline(always)]
    fn check_rest<R: Reason>(&mut self, info: &AbilityInfo) -> Result<(), R> {
        if let Some(input) = self.grant.details().input.or(info.def.input)
            && self.owner.local().inputs.blocked.contains(&input)
        {
            return R::refuse(|| Refusal::InputBlocked { input });
        }
        if !info.code.checks {
            return Ok(());
        }
        let checked = self.with_state(|body, cx| body.can_activate(cx));
        checked.or_else(|why| R::refuse(|| why))
    }

    /// Runs a check of the ability's own on the state that an activation would start with.
    pub(super) fn with_state(
        &mut self,
        check: impl FnOnce(&dyn Body, &mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let (local, info, key) = (self.owner.local(), self.info(), self.grant.state_key());
        let running = || {
            let shared = info.def.instancing == Instancing::PerActor;
            let mut running = local.running.iter().take_while(|_| shared);
            let own = running.find(|it| it.grant.state_key() == key)?;
            own.body.as_ref()
        };
        match local.resting.get(key).map(|it| &it.body).or_else(running) {
            Some(body) => check(&**body, self),
            None => check(&*info.code.create(self.grant.values(info))?, self),
        }
    }
}

impl View<'_> {
    /// A party that is absent has no tags.
    fn check_party<R: Reason>(
        self,
        def: &AbilityDef,
        party: Party,
        actor: Option<ActorId>,
    ) -> Result<(), R> {
        let (required, blocked) = match party {
            Party::Owner => (&def.requires, &def.blocked_by),
            Party::Source => (&def.source_requires, &def.source_blocked_by),
            Party::Target => (&def.target_requires, &def.target_blocked_by),
        };
        let actor = actor.and_then(|actor| self.actor(actor).ok());
        let has = |tag: &&Tag| actor.is_some_and(|actor| actor.has_tag(**tag));
        let (tag, held) = match blocked.iter().find(has) {
            Some(tag) => (Some(tag), true),
            None => (required.iter().find(|tag| !has(tag)), false),
        };
        let Some(&tag) = tag else { return Ok(()) };
        R::refuse(|| match (self.schema.tags.named(tag), held) {
            (tag, true) => Refusal::BlockedByTag { party, tag },
            (tag, false) => Refusal::MissingTag { party, tag },
        })
    }
}

impl Run<'_> {
    #[inline]
    pub(crate) fn checker<'c>(
        &'c mut self,
        who: ActorIndex,
        grant: &'c Granted,
        event: Option<&'c GameplayEvent>,
    ) -> CheckCx<'c> {
        let (schema, store) = (self.schema, &*self.store);
        let cx = CheckCx::new(View { schema, store }.actor_at(who), grant, self.host);
        CheckCx { event, ..cx }
    }

    /// For an ability that is running, and with its activation.
    #[inline]
    pub(super) fn checker_at(
        &mut self,
        who: ActorIndex,
        position: usize,
    ) -> (CheckCx<'_>, &Activation) {
        let (schema, store) = (self.schema, &*self.store);
        let running = &store.local(who).running[position];
        let mut cx = CheckCx::new(
            View { schema, store }.actor_at(who),
            &running.grant,
            self.host,
        );
        cx.event = running.event.as_deref();
        (cx, running)
    }

    /// Whether anything but a running ability itself would block it from starting.
    pub(crate) fn blocks_recast(&mut self, who: ActorIndex, position: usize) -> bool {
        let (cx, running) = self.checker_at(who, position);
        let (info, tree) = (cx.info(), &cx.owner.view.schema.tags);
        let held_by_others = |&tag: &Tag| {
            let own = info
                .def
                .owned_tags
                .iter()
                .filter(|&&own| tree.overlaps(&[own], &[tag]));
            cx.owner.tag_count(tag) as usize > own.count()
        };
        let mut others = cx
            .owner
            .state
            .holds
            .iter()
            .filter(|hold| hold.activation != running.id);
        info.def.blocked_by.iter().any(held_by_others)
            || cx.check_blocking_effects::<()>(info).is_err()
            || others.any(|hold| cx.is_blocked_by(hold))
    }

    pub(crate) fn validate_target(
        &mut self,
        who: ActorIndex,
        position: usize,
        target: &mut TargetData,
    ) -> Result<(), Error> {
        target.check()?;
        target.dedup_actors();
        let (mut cx, running) = self.checker_at(who, position);
        let (def, view) = (&cx.info().def, cx.owner.view);
        for actor in target.actors() {
            view.check_party::<Refusal>(def, Party::Target, Some(actor))?;
        }
        let body = running.body.as_ref().filter(|_| view.store.is_authority());
        Ok(body.map_or(Ok(()), |body| body.validate_target(&mut cx, target))?)
    }
}
