//! Costs and cooldowns: checking them, and paying all or nothing.

use smallvec::SmallVec;

use super::check::Reason;
use super::grant::Details;
use super::plan::Families;
use super::{AbilityDef, AbilityInfo, CheckCx, CostCx, Granted};
use crate::attribute::AttributeInfo;
use crate::effect::{
    ActiveEffect, Applied, Captured, Modifier, Prepared, Removal, RemovalReason, Spec,
};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActorIndex, EffectHandle};
use crate::runtime::{ActorRef, Mode, Op, Run, View};
use crate::schema::SchemaData;
use crate::time::fine;

/// What to pay for one activation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payment {
    pub(super) ability: u32,
    pub(super) level: f32,
    pub(super) source_object: Option<u64>,
    pub(super) cost: bool,
    pub(super) cooldown: bool,
}

impl Payment {
    #[inline]
    pub(super) fn of(grant: &Granted, cost: bool, cooldown: bool) -> Self {
        Self {
            ability: grant.ability,
            level: grant.level,
            source_object: grant.details().source_object,
            cost,
            cooldown,
        }
    }

    #[inline]
    fn info<'s>(&self, schema: &'s SchemaData) -> &'s AbilityInfo {
        &schema.abilities[self.ability as usize]
    }

    fn grant(&self, schema: &SchemaData) -> Granted {
        let details = Details {
            source_object: self.source_object,
            ..Details::default()
        };
        Granted::new(schema, self.ability, self.level, details)
    }

    #[inline]
    fn spec(&self, view: View<'_>, who: ActorIndex, def: &Prepared) -> Spec {
        Spec {
            source: Some(view.store.id(who)),
            level: Some(self.level),
            ability: self.info(view.schema).id.hash,
            source_object: self.source_object,
            captured: Captured::Linked,
            ..Spec::new(def.id.id)
        }
    }

    pub(super) fn captured(
        &self,
        view: View<'_>,
        who: ActorIndex,
        def: &Prepared,
    ) -> Result<Spec, Error> {
        let mut spec = self.spec(view, who, def);
        view.capture_both(who, def, &mut spec).map(|()| spec)
    }
}

impl<'w> ActorRef<'w> {
    /// The active effects that grant any of the tags which a cooldown does.
    #[inline]
    pub(super) fn cooling(self, tags: &'w Families) -> impl Iterator<Item = &'w ActiveEffect> {
        let effects = self.state.effects.iter().map(|(_, effect)| effect);
        effects.filter(move |effect| tags.come_from(self.view.schema, effect))
    }

    /// How many charges of a pool are spent, and the effect that returns the next.
    pub(super) fn charges_spent(self, pool: &'w Families) -> (u32, Option<&'w ActiveEffect>) {
        let mut spent = 0_u32;
        let effects = (self.cooling(pool)).inspect(|it| spent = spent.saturating_add(it.stacks));
        let next = effects.min_by_key(|effect| (effect.end.unwrap_or(i64::MAX), effect.seq));
        (spent, next)
    }
}

impl CheckCx<'_> {
    pub(crate) fn check_cooldown<R: Reason>(&self) -> Result<(), R> {
        self.check_cooled(self.info())
    }

    #[inline(always)]
    pub(super) fn check_cooled<R: Reason>(&self, info: &AbilityInfo) -> Result<(), R> {
        for (first, tags) in info.plan.cooling.iter().enumerate() {
            if tags.any_on(self.owner) {
                return self.check_held(
                    self.grant.max_charges(info).filter(|_| first == 0),
                    &info.plan.cooling[first..],
                );
            }
        }
        Ok(())
    }

    /// The owner holds a tag of the first of these cooldowns, which may be a pool of `charges`.
    fn check_held<R: Reason>(&self, charges: Option<u32>, cooling: &[Families]) -> Result<(), R> {
        let (owner, View { schema, store }) = (self.owner, self.owner.view);
        let now = fine(store.effective_tick);
        let left = |end: i64| schema.interval(end - now);
        if let Some(charges) = charges
            && let (spent, Some(next)) = owner.charges_spent(&cooling[0])
            && let Some(end) = next.end_from(now)
        {
            if spent >= charges {
                return R::refuse(|| Refusal::NoCharges { next: left(end) });
            }
            let other = (1..cooling.len()).find(|&i| cooling[i].any_on(owner));
            return other.map_or(Ok(()), |i| self.check_held(None, &cooling[i..]));
        }
        R::refuse(|| {
            let mut last = i64::MIN;
            for (i, tags) in cooling.iter().enumerate() {
                if i == 0 || tags.any_on(owner) {
                    // A tag that no timed effect grants has no end.
                    let ends = owner
                        .cooling(tags)
                        .map(|it| it.end_from(now).unwrap_or(i64::MAX));
                    last = last.max(ends.max().unwrap_or(i64::MAX));
                }
            }
            let remaining = (last != i64::MAX).then(|| left(last));
            Refusal::OnCooldown { remaining }
        })
    }

    #[inline(always)]
    pub(super) fn check_cost<R: Reason>(&mut self, info: &AbilityInfo) -> Result<(), R> {
        self.check_attribute_costs(info)?;
        let mut custom = info.def.custom_costs.iter();
        custom.try_for_each(|cost| (cost.check)(self).or_else(|why| R::refuse(|| why)))
    }

    #[inline(always)]
    pub(crate) fn check_attribute_costs<R: Reason>(&self, info: &AbilityInfo) -> Result<(), R> {
        let Some(price) = &info.plan.price else {
            return self.check_varying_costs();
        };
        for &(attribute, op, magnitude) in price {
            let attribute = self.owner.view.schema.attributes.info(attribute);
            self.check_left(attribute, |base| op.execute(base, magnitude))?;
        }
        Ok(())
    }

    fn check_varying_costs<R: Reason>(&self) -> Result<(), R> {
        let bases = self.paid_bases().or_else(|why| R::refuse(|| why.into()))?;
        (bases.into_iter()).try_for_each(|(attribute, base)| self.check_left(attribute, |_| base))
    }

    /// The base of each attribute after every cost. Modifiers on one attribute count together.
    fn paid_bases(&self) -> Result<SmallVec<[(&AttributeInfo, f32); 4]>, Error> {
        let (view, who) = (self.owner.view, self.owner.who);
        let mut bases: SmallVec<[(&AttributeInfo, f32); 4]> = SmallVec::new();
        for &cost in &self.info().plan.costs {
            let def = &view.schema.effects[cost as usize];
            let spec = Payment::of(self.grant, true, false).captured(view, who, def)?;
            let counts = |m: &&Modifier| {
                spec.source_passes(&m.if_source) && self.owner.matches(&m.if_target)
            };
            for modifier in def.modifiers.iter().filter(counts) {
                let attribute = view.schema.attributes.lookup(modifier.attribute)?;
                let magnitude = view.calc(who, def, &spec).magnitude(&modifier.magnitude)?;
                let listed = bases.iter().position(|it| it.0.place == attribute.place);
                let at = listed.unwrap_or_else(|| {
                    let slot = self.owner.values().get(attribute.place);
                    bases.push((attribute, slot.unwrap_or_default().base));
                    bases.len() - 1
                });
                bases[at].1 = modifier.op.execute(bases[at].1, magnitude);
            }
        }
        Ok(bases)
    }

    /// Whether enough is left of an attribute after a cost makes a new base of the old.
    #[inline(always)]
    fn check_left<R: Reason>(
        &self,
        attribute: &AttributeInfo,
        paid: impl FnOnce(f32) -> f32,
    ) -> Result<(), R> {
        let store = self.owner.values();
        let position = store.position(attribute.place);
        // An attribute that the owner lacks cannot go into debt, whatever its minimum.
        let (min, slot) = match position {
            Some(at) => (
                attribute
                    .bounds_at(&self.owner.view.store.values, self.owner.who, at)
                    .0,
                store.at(at),
            ),
            None => Default::default(),
        };
        let least = if min.is_finite() { min } else { 0.0 };
        let base = paid(slot.base);
        let needed = slot.base - base;
        // What is hidden from this client is NaN, and passes: the server will check it.
        if needed > 0.0 && (base < least || base + (slot.current - slot.base) < least) {
            return R::refuse(|| Refusal::CannotAfford {
                attribute: attribute.attribute.clone(),
                needed,
                available: (slot.base.min(slot.current) - least).max(0.0),
            });
        }
        Ok(())
    }
}

impl Run<'_> {
    #[inline]
    pub(super) fn commit(
        &mut self,
        who: ActorIndex,
        position: usize,
        cost: bool,
        cooldown: bool,
    ) -> Result<(), Error> {
        let (cost, cooldown) = if self.store.is_free() {
            (false, false)
        } else {
            (cost, cooldown)
        };
        let activation = self.activation(who, position);
        let (id, info) = (activation.id, activation.grant.info(self.schema));
        let payment = Payment::of(&activation.grant, cost, cooldown);
        let checked = self.store.checked == activation.grant.id;
        if cooldown && self.store.effective_tick < self.store.now {
            self.not_before_cooled(who, info);
        }
        self.note_unpredictable();
        // A client that is following the server's lead would find the price already paid.
        if !checked && !self.leaves_to_server(who) {
            let (mut cx, _) = self.checker_at(who, position);
            if cooldown {
                cx.check_cooled::<Refusal>(info)?;
            }
            if cost {
                cx.check_cost::<Refusal>(info)?;
                // A price that is hidden from a client does not stop it predicting the rest.
                self.store.unpredictable.take();
            }
        }
        let on_engine = cost && info.def.custom_costs.iter().any(|cost| cost.on_engine);
        if on_engine && self.store.window.mode != Mode::Discard {
            self.commit_with_engine(who, payment)?;
        } else {
            self.submit_as(who, || Op::Pay(payment), |run| run.pay(who, &payment))?;
        }
        self.activation_mut(who, position).cooled |= cooldown;
        let (ability, activation) = (info.id.id, self.activation_handle(who, id));
        emit!(self, who => AbilityCommitted { ability, activation });
        Ok(())
    }

    fn commit_with_engine(&mut self, who: ActorIndex, payment: Payment) -> Result<(), Error> {
        let costs = &payment.info(self.schema).def.custom_costs;
        let mut paid: SmallVec<[usize; 4]> = SmallVec::new();
        let mut on_engine = (0..).zip(costs).filter(|(_, cost)| cost.on_engine);
        let result = on_engine.try_for_each(|(i, cost)| {
            self.run_cost(who, &payment, true, cost.pay)
                .map(|()| paid.push(i))
        });
        let result = result.and_then(|()| self.submit_at(who, Op::Pay(payment)).map(drop));
        for i in paid {
            match result {
                Ok(()) => _ = self.submit_at(who, Op::EnginePaid(payment, i)),
                Err(_) => self.refund(who, &payment, i),
            }
        }
        result
    }

    pub(crate) fn refund(&mut self, who: ActorIndex, payment: &Payment, cost: usize) {
        let costs = &payment.info(self.schema).def.custom_costs;
        if let Err(error) = self.run_cost(who, payment, true, costs[cost].refund) {
            self.report(who, error);
        }
    }

    fn run_cost(
        &mut self,
        who: ActorIndex,
        payment: &Payment,
        on_engine: bool,
        code: fn(&mut CostCx<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        code(&mut CostCx {
            run: self.reborrow(),
            who,
            payment,
            on_engine,
        })
    }

    /// Pays from replayable state. What could fail is done, or tried, before what cannot be undone.
    pub(crate) fn pay(&mut self, who: ActorIndex, payment: &Payment) -> Result<(), Error> {
        let (schema, info) = (self.schema, payment.info(self.schema));
        for &cooldown in info.plan.varying.iter().filter(|_| payment.cooldown) {
            let def = &schema.effects[cooldown as usize];
            let spec = payment.captured(self.view(), who, def)?;
            match self.view().calc(who, def, &spec).duration(1.0) {
                Err(Error::BadTime { given, .. }) if given.amount < 1.0 => {}
                other => _ = other?,
            }
        }
        match (payment.cost, info.plan.needs_undo) {
            (true, true) => self.atomically(|run| run.pay_costs(who, payment))?,
            (true, false) => self.pay_costs(who, payment)?,
            (false, _) => {}
        }
        for &cooldown in info.cooldowns.iter().filter(|_| payment.cooldown) {
            self.start_cooldown(who, payment, cooldown);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn start_cooldown(&mut self, who: ActorIndex, payment: &Payment, cooldown: u32) {
        let (info, def) = (
            payment.info(self.schema),
            &self.schema.effects[cooldown as usize],
        );
        let charged = info.def.charges.is_some() && cooldown == info.cooldowns[0];
        let mut spec = payment.spec(self.view(), who, def);
        let mut applied = Applied::default();
        let mut result = self.apply_payment(who, cooldown, &mut spec, &mut applied);
        if charged
            && result.is_ok()
            && let Some(handle) = applied.handle
        {
            result = self.join_pool(who, handle, def, &info.plan.cooling[0]);
        }
        match result {
            // A cooldown of nothing, or one that is waived by name or by its own conditions, is no cooldown.
            Ok(()) | Err(Error::BadTime { .. } | Error::Refused(_) | Error::NotAuthority) => {}
            Err(error) => self.report(who, error),
        }
    }

    /// Puts a charge that was just spent in line behind those of other abilities with its cooldown
    /// tag, so that one returns at a time.
    fn join_pool(
        &mut self,
        who: ActorIndex,
        own: EffectHandle,
        def: &Prepared,
        tags: &Families,
    ) -> Result<(), Error> {
        let (view, effects) = (self.view(), &self.state(who).effects);
        let cooling = view.actor_at(who).cooling(tags);
        let timed = cooling.filter(|other| other.id != own.id && other.end.is_some());
        let mut others: SmallVec<[_; 2]> =
            timed.filter(|it| view.is_payment(who, &it.spec)).collect();
        let found = effects.find(own).filter(|_| !others.is_empty());
        let found = found.and_then(|slot| Some((slot, effects.get(slot)?.clone())));
        let Some((slot, mut joined)) = found else {
            return Ok(());
        };
        // A `cooldown` with the same tag is taken over, with its progress. Any other effect may do
        // more than hold the tag, so it stays, and the first charge waits for it.
        let same_pool = |other: &ActiveEffect| {
            let (schema, spec) = (view.schema, &other.spec);
            let own =
                |def: &AbilityDef| def.cooldown.is_some() && def.cooldown_effects[0] == spec.effect;
            let ability = schema.abilities.find(spec.ability);
            ability.is_some_and(|it| own(&it.def))
                && schema.tags.overlaps(&def.grants, &other.def(schema).grants)
        };
        if joined.stacks == 1 {
            let ends = |same| {
                let chosen = others.iter().filter(move |other| same_pool(other) == same);
                chosen.filter_map(|other| other.end)
            };
            let after = || Some(ends(false).max()? + joined.duration?);
            joined.end = ends(true).min().or_else(after);
        }
        others.retain(|other| same_pool(other));
        let spent = (others.iter().map(|it| it.stacks)).fold(joined.stacks, u32::saturating_add);
        joined.stacks = spent.min(def.stacking.as_ref().map_or(1, |stacking| stacking.limit));
        others.sort_unstable_by_key(|other| other.seq);
        let slots = others.into_iter().filter_map(|it| effects.find_id(it.id));
        let taken: SmallVec<[u32; 2]> = slots.collect();
        self.replace_effect(who, slot, def, joined)?;
        let mut removal = Removal::new().by(own.actor);
        removal.reason = RemovalReason::Displaced;
        for slot in taken {
            self.remove(who, slot, &removal);
        }
        Ok(())
    }

    #[inline(always)]
    fn pay_costs(&mut self, who: ActorIndex, payment: &Payment) -> Result<(), Error> {
        let (schema, info) = (self.schema, payment.info(self.schema));
        let costs = info.plan.costs.iter().map(|&i| &schema.effects[i as usize]);
        if info.plan.needs_undo && costs.clone().any(|def| !def.displaces.is_empty()) {
            self.back_up_actor(who);
        }
        for (&index, def) in info.plan.costs.iter().zip(costs) {
            let mut spec = payment.spec(self.view(), who, def);
            match self.apply_payment(who, index, &mut spec, &mut Applied::default()) {
                // A cost is refused only by an immunity that names it or by its own conditions, and is then
                // waived. A client that cannot work it out still predicts the rest.
                Ok(()) | Err(Error::Refused(_) | Error::NotAuthority) => {}
                Err(error) => return Err(error),
            }
        }
        for cost in info.def.custom_costs.iter().filter(|cost| !cost.on_engine) {
            if self.store.replaying {
                // A replay pays from newer state than the commit checked.
                (cost.check)(&mut self.checker(who, &payment.grant(schema), None))?;
            }
            self.run_cost(who, payment, false, cost.pay)?;
        }
        // A price that is hidden from a client does not stop it predicting the rest.
        self.store.unpredictable.take();
        Ok(())
    }
}
