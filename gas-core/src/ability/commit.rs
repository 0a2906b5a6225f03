//! Costs and cooldowns: checking them, and paying all or nothing.

use smallvec::SmallVec;

use super::{AbilityInfo, CheckCx, CostCx, CostInfo, Granted};
use crate::attribute::AttributeInfo;
use crate::effect::{ActiveEffect, Captured, Prepared, Removal, RemovalReason, Spec};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActorIndex, EffectHandle};
use crate::runtime::{ActorRef, Op, Run, View};
use crate::time::fine;

/// What to pay for one activation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payment {
    pub(crate) ability: u32,
    pub(crate) level: f32,
    pub(crate) source_object: Option<u64>,
    pub(crate) cost: bool,
    pub(crate) cooldown: bool,
}

impl Payment {
    #[inline]
    fn of(grant: &Granted, cost: bool, cooldown: bool) -> Self {
        Self {
            ability: grant.ability,
            level: grant.level,
            source_object: grant.source_object,
            cost,
            cooldown,
        }
    }

    fn grant(&self) -> Granted {
        Granted {
            ability: self.ability,
            level: self.level,
            source_object: self.source_object,
            ..Granted::default()
        }
    }

    #[inline]
    fn spec(&self, view: View<'_>, who: ActorIndex, def: &Prepared) -> Spec {
        Spec {
            source: Some(view.store.id(who)),
            level: Some(self.level),
            ability: view.schema.abilities[self.ability as usize].id.hash,
            source_object: self.source_object,
            captured: Captured::Linked,
            ..Spec::new(def.id.id)
        }
    }

    #[inline]
    fn captured_spec(
        &self,
        view: View<'_>,
        who: ActorIndex,
        def: &Prepared,
    ) -> Result<Spec, Error> {
        let mut spec = self.spec(view, who, def);
        if def.plan.captures {
            view.capture_both(who, def, &mut spec)?;
        }
        Ok(spec)
    }
}

impl<'w> ActorRef<'w> {
    pub(super) fn charges_spent(self, cooldown: &'w Prepared) -> u32 {
        let stacks = self.cooling(cooldown).map(|effect| effect.stacks);
        stacks.fold(0, u32::saturating_add)
    }

    /// The active effects that grant any of the tags which a cooldown does.
    pub(crate) fn cooling(self, cooldown: &'w Prepared) -> impl Iterator<Item = &'w ActiveEffect> {
        let schema = self.view.schema;
        let effects = self.state.effects.iter().map(|(_, effect)| effect);
        effects.filter(move |effect| {
            !effect.inhibited
                && schema
                    .tags
                    .overlaps(&effect.def(schema).grants, &cooldown.grants)
        })
    }
}

impl CheckCx<'_> {
    #[inline]
    pub(crate) fn check_cooldown(&self) -> Result<(), Refusal> {
        let (info, schema) = (self.info(), self.owner.view.schema);
        let mut held = info.cooldowns.iter().filter(|&&effect| {
            self.owner
                .has_any_tag(&schema.effects[effect as usize].grants)
        });
        if held.next().is_none() {
            Ok(())
        } else {
            self.explain_cooldown(info)
        }
    }

    fn explain_cooldown(&self, info: &AbilityInfo) -> Result<(), Refusal> {
        let View { schema, store } = self.owner.view;
        let left = |end: i64| schema.interval(end - fine(store.effective_tick));
        let mut longest = None;
        for (i, def) in info
            .cooldowns
            .iter()
            .map(|&effect| &schema.effects[effect as usize])
            .enumerate()
        {
            if !self.owner.has_any_tag(&def.grants) {
                continue;
            }
            let ends = || {
                self.owner
                    .cooling(def)
                    .map(|effect| effect.end.unwrap_or(i64::MAX))
            };
            match info
                .def
                .charges
                .filter(|_| i == 0)
                .zip(ends().min().filter(|&end| end != i64::MAX))
            {
                Some((charges, _)) if self.owner.charges_spent(def) < charges => {}
                Some((_, next)) => return Err(Refusal::NoCharges { next: left(next) }),
                None => longest = longest.max(Some(ends().max().unwrap_or(i64::MAX))),
            }
        }
        longest.map_or(Ok(()), |end| {
            Err(Refusal::OnCooldown {
                remaining: (end != i64::MAX).then(|| left(end)),
            })
        })
    }

    #[inline]
    pub(crate) fn check_cost(&mut self) -> Result<(), Refusal> {
        let info = self.info();
        if !info.costs.is_empty() {
            self.check_attribute_costs(info)?;
        }
        info.def
            .custom_costs
            .iter()
            .try_for_each(|cost| (cost.check)(self))
    }

    /// Modifiers on one attribute count together.
    pub(crate) fn check_attribute_costs(&self, info: &AbilityInfo) -> Result<(), Refusal> {
        let (ActorRef { view, who, state }, payment) =
            (self.owner, Payment::of(self.grant, true, false));

        let mut after: SmallVec<[(&AttributeInfo, f32); 4]> = SmallVec::new();
        for def in info
            .costs
            .iter()
            .map(|&effect| &view.schema.effects[effect as usize])
        {
            let spec = payment.captured_spec(view, who, def)?;
            for modifier in def
                .modifiers
                .iter()
                .filter(|m| spec.source_passes(&m.if_source) && self.owner.matches(&m.if_target))
            {
                let attribute = view.schema.attributes.lookup(modifier.attribute)?;
                let magnitude = view.calc(who, def, &spec).magnitude(&modifier.magnitude)?;
                match after
                    .iter_mut()
                    .find(|entry| entry.0.place.id == attribute.place.id)
                {
                    Some(entry) => entry.1 = modifier.op.execute(entry.1, magnitude),
                    None => after.push((
                        attribute,
                        modifier.op.execute(
                            state
                                .attributes
                                .get(attribute.place)
                                .unwrap_or_default()
                                .base,
                            magnitude,
                        ),
                    )),
                }
            }
        }
        after
            .into_iter()
            .try_for_each(|(attribute, base)| self.check_left(attribute, |_| base))
    }

    /// Whether enough is left of an attribute after a cost makes a new base of the old.
    #[inline]
    fn check_left(
        &self,
        attribute: &AttributeInfo,
        paid: impl FnOnce(f32) -> f32,
    ) -> Result<(), Refusal> {
        let store = &self.owner.state.attributes;
        let slot = store.get(attribute.place);
        // An attribute that the owner lacks cannot go into debt, whatever its minimum.
        let least = Some(attribute.bounds(store).0)
            .filter(|min| min.is_finite() && slot.is_some())
            .unwrap_or(0.0);
        let slot = slot.unwrap_or_default();
        let base = paid(slot.base);
        let needed = slot.base - base;
        // What is hidden from this client is NaN, and passes: the server will check it.
        if needed > 0.0 && (base < least || base + (slot.current - slot.base) < least) {
            let available = (slot.base.min(slot.current) - least).max(0.0);
            return Err(Refusal::CannotAfford {
                attribute: attribute.attribute.clone(),
                needed,
                available,
            });
        }
        Ok(())
    }
}

impl Run<'_> {
    #[inline]
    pub(crate) fn commit(
        &mut self,
        who: ActorIndex,
        position: usize,
        cost: bool,
        cooldown: bool,
    ) -> Result<(), Error> {
        self.note_unpredictable();
        let view = View {
            schema: self.schema,
            store: self.store,
        };
        let activation = &view.store.local(who).running[position];
        let payment = Payment::of(&activation.grant, cost, cooldown);
        let id = activation.id;
        let info = activation.grant.info(self.schema);
        // A client that is following the server's lead would find the price already paid.
        if !self.leaves_to_server(who) {
            let mut cx = CheckCx {
                owner: view.actor_at(who),
                grant: &activation.grant,
                event: activation.event.as_deref(),
                host: self.host,
            };
            if cooldown {
                cx.check_cooldown()?;
            }
            if cost {
                cx.check_cost()?;
                // A price that is hidden from a client does not stop it predicting the rest.
                self.store.unpredictable.take();
            }
        }
        if cost
            && info.def.custom_costs.iter().any(|cost| cost.on_engine)
            && self.store.window.mode != crate::runtime::Mode::Discard
        {
            self.commit_with_engine(who, payment, &info.def.custom_costs)?;
        } else {
            self.submit_as(who, || Op::Pay(payment), |run| run.pay(who, &payment))?;
        }
        self.activation_mut(who, position).cooled |= cooldown;
        let (ability, activation) = (info.id.id, self.activation_handle(who, id));
        emit!(self, who => AbilityCommitted { ability, activation });
        Ok(())
    }

    fn commit_with_engine(
        &mut self,
        who: ActorIndex,
        payment: Payment,
        costs: &[CostInfo],
    ) -> Result<(), Error> {
        let mut paid: SmallVec<[usize; 4]> = SmallVec::new();
        let result = (0..costs.len())
            .filter(|&i| costs[i].on_engine)
            .try_for_each(|i| {
                (costs[i].pay)(&mut CostCx {
                    run: self.reborrow(),
                    who,
                    payment: &payment,
                    on_engine: true,
                })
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
        let refund = self.schema.abilities[payment.ability as usize]
            .def
            .custom_costs[cost]
            .refund;
        if let Err(error) = refund(&mut CostCx {
            run: self.reborrow(),
            who,
            payment,
            on_engine: true,
        }) {
            self.report(who, error);
        }
    }

    /// Pays from replayable state. What could fail is done, or tried, before what cannot be undone.
    pub(crate) fn pay(&mut self, who: ActorIndex, payment: &Payment) -> Result<(), Error> {
        let info = &self.schema.abilities[payment.ability as usize];
        let cooldowns = &info.cooldowns[..if payment.cooldown {
            info.cooldowns.len()
        } else {
            0
        }];
        self.pay_in_full(who, payment, cooldowns)
    }

    fn pay_in_full(
        &mut self,
        who: ActorIndex,
        payment: &Payment,
        cooldowns: &[u32],
    ) -> Result<(), Error> {
        let info = &self.schema.abilities[payment.ability as usize];
        let cooldowns = cooldowns
            .iter()
            .map(|&effect| &self.schema.effects[effect as usize]);
        for def in cooldowns.clone().filter(|def| {
            def.timings()
                .any(|(_, timing)| timing.amount.constant().is_none())
        }) {
            match self
                .view()
                .calc(who, def, &payment.captured_spec(self.view(), who, def)?)
                .duration(1.0)
            {
                Err(Error::BadTime { given, .. }) if given.amount < 1.0 => {}
                other => _ = other?,
            }
        }
        if payment.cost {
            self.atomically(|run| run.pay_costs(who, payment, info))?;
        }
        for def in cooldowns {
            let charged = info.def.charges.is_some() && info.def.cooldown_effects[0] == def.id.id;
            let applied = self.apply(who, &mut payment.spec(self.view(), who, def));
            let result = applied.and_then(|applied| match applied.handle {
                Some(handle) if charged => self.join_pool(who, handle, def),
                _ => Ok(()),
            });
            match result {
                // A cooldown of nothing, or one that is waived by name or by its own conditions, is no cooldown.
                Ok(()) | Err(Error::BadTime { .. } | Error::Refused(_) | Error::NotAuthority) => {}
                Err(error) => self.report(who, error),
            }
        }
        Ok(())
    }

    /// Puts a charge that was just spent in line behind those of other abilities with its cooldown
    /// tag, so that one returns at a time.
    fn join_pool(
        &mut self,
        who: ActorIndex,
        own: EffectHandle,
        def: &Prepared,
    ) -> Result<(), Error> {
        let (view, effects) = (self.view(), &self.state(who).effects);
        let mut others: SmallVec<[&ActiveEffect; 2]> = view
            .actor_at(who)
            .cooling(def)
            .filter(|other| other.id != own.id && other.end.is_some())
            .filter(|other| view.is_payment(who, &other.spec))
            .collect();
        let found = effects.find(own).filter(|_| !others.is_empty());
        let Some((slot, mut joined)) =
            found.and_then(|slot| Some((slot, effects.get(slot)?.clone())))
        else {
            return Ok(());
        };
        // A `cooldown` with the same tag is taken over, with its progress. Any other effect may do
        // more than hold the tag, so it stays, and the first charge waits for it.
        let same_pool = |other: &ActiveEffect| {
            let ability = view.schema.abilities.find(other.spec.ability);
            ability.is_some_and(|info| {
                info.def.cooldown.is_some() && info.def.cooldown_effects[0] == other.spec.effect
            }) && view
                .schema
                .tags
                .overlaps(&def.grants, &other.def(view.schema).grants)
        };
        if joined.stacks == 1 {
            let ends = |same| {
                others
                    .iter()
                    .filter(move |other| same_pool(other) == same)
                    .filter_map(|other| other.end)
            };
            let after = ends(false)
                .max()
                .zip(joined.duration)
                .map(|(end, length)| end + length);
            joined.end = ends(true).min().or(after);
        }
        others.retain(|other| same_pool(other));
        let spent = others
            .iter()
            .fold(joined.stacks, |sum, other| sum.saturating_add(other.stacks));
        joined.stacks = spent.min(def.stacking.as_ref().map_or(1, |stacking| stacking.limit));
        others.sort_unstable_by_key(|other| other.seq);
        let taken: SmallVec<[u32; 2]> = others
            .into_iter()
            .filter_map(|other| effects.find_id(other.id))
            .collect();
        self.replace_effect(who, slot, def, joined)?;
        let removal = Removal {
            reason: RemovalReason::Displaced,
            ..Removal::new().by(own.actor)
        };
        taken
            .into_iter()
            .for_each(|slot| self.remove(who, slot, &removal));
        Ok(())
    }

    fn pay_costs(
        &mut self,
        who: ActorIndex,
        payment: &Payment,
        info: &AbilityInfo,
    ) -> Result<(), Error> {
        let schema = self.schema;
        let costs = info.costs.iter().map(|&i| &schema.effects[i as usize]);
        if costs.clone().any(|def| !def.displaces.is_empty()) {
            self.back_up_actor(who);
        }
        for def in costs {
            match self.apply(who, &mut payment.spec(self.view(), who, def)) {
                // A cost is refused only by an immunity that names it or by its own conditions, and is then
                // waived. A client that cannot work it out still predicts the rest.
                Ok(_) | Err(Error::Refused(_) | Error::NotAuthority) => {}
                Err(error) => return Err(error),
            }
        }
        let mut custom = info.def.custom_costs.iter().filter(|cost| !cost.on_engine);
        custom.try_for_each(|cost| {
            if self.store.replaying {
                // A replay pays from newer state than the commit checked.
                (cost.check)(&mut self.checker(who, &payment.grant(), None))?;
            }
            (cost.pay)(&mut CostCx {
                run: self.reborrow(),
                who,
                payment,
                on_engine: false,
            })
        })?;
        // A price that is hidden from a client does not stop it predicting the rest.
        self.store.unpredictable.take();
        Ok(())
    }
}
