//! Every change to replayable state, as data: the authority performs it, and a client also logs it.

use super::Run;
use crate::ability::{Granted, Hold, Payment};
use crate::attribute::SetValues;
use crate::component::{AnyComponent, Rerun};
use crate::cue::{Cue, Reach};
use crate::effect::{Applied, EffectEdit, Removal, Spec};
use crate::error::{Error, passed_on};
use crate::handle::{ActorId, ActorIndex, EffectHandle, Id};
use crate::id::{Attribute, BundleId, SetId, Tag};
use crate::montage::{MontageOp, Steerer};
use crate::tag::Holding;

#[derive(Clone)]
pub(crate) enum Op {
    Apply(Spec),
    Remove(EffectHandle, Removal),
    Edit(EffectHandle, EffectEdit),
    SetBase(Attribute, f32),
    AddBase(Attribute, f32),
    AddSet(SetValues),
    RemoveSet(SetId),
    LooseTag(Tag, i64),
    Grant(Granted),
    Revoke(Id),
    SetLevel(Id, f32),
    GrantBundle(BundleId),
    RevokeBundle(BundleId),
    /// A slot, and what is to be in it.
    Equip(u64, Option<BundleId>),
    Hold(Hold),
    SetBlocking(Id, bool),
    Release(Id),
    Pay(Payment),
    FireCue(Cue),
    AddCue(Id, Cue),
    RemoveCue(Id),
    Montage(MontageOp, Steerer),
    /// A kind of component, and its new value or `None` to remove it.
    Component(u32, Option<AnyComponent>),
    /// A step's change to a kind of component, to be made again on whatever it then holds.
    ChangeComponent(u32, Rerun),
    /// A tick of a motion, on the actor's movement.
    Push(crate::task::Push),
    /// The engine spawned something. It changes nothing here, and is logged to be cancelled.
    Spawned(Id),
    /// The engine's own state paid a cost of an ability. It is logged to be refunded.
    EnginePaid(Payment, usize),
    /// A step changed a replicated field of a grant. While it is logged, the field keeps the client's value.
    ChangedField(Id, usize),
}

impl Run<'_> {
    /// Makes a change, or predicts it, or leaves it to the server; then runs the effects it queued.
    #[inline(always)]
    pub(crate) fn submit(&mut self, actor: ActorId, op: Op) -> Result<Applied, Error> {
        let who = self.store.index(actor)?;
        self.submit_at(who, op)
    }

    #[inline(always)]
    pub(crate) fn submit_at(&mut self, who: ActorIndex, mut op: Op) -> Result<Applied, Error> {
        if self.store.logs_changes() {
            std::hint::cold_path();
            return self.predict(who, op);
        }
        let result = self.perform(who, &mut op);
        self.settle_effects(who);
        result
    }

    /// [`submit`](Self::submit) for an application, which is common enough to spare it moving its large parts.
    #[inline(always)]
    pub(crate) fn submit_effect(
        &mut self,
        actor: ActorId,
        spec: &mut Spec,
        applied: &mut Applied,
    ) -> Result<(), Error> {
        let who = self.store.index(actor)?;

        if self.store.logs_changes() {
            std::hint::cold_path();
            *applied = self.predict(who, Op::Apply(spec.clone()))?;
        } else {
            let result = self.apply_into(who, spec, applied);
            self.settle_effects(who);
            result?;
        }
        if applied.ends_with_ability {
            std::hint::cold_path();
            self.bind_to_step(spec.source, spec.ability, applied);
            self.settle_effects(who);
        }
        Ok(())
    }

    /// [`submit_at`](Self::submit_at) for the commonest changes. `change` is what
    /// [`perform`](Self::perform) does for `op`, which only a client has to build.
    #[inline(always)]
    pub(crate) fn submit_as(
        &mut self,
        who: ActorIndex,
        op: impl FnOnce() -> Op,
        change: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.store.logs_changes() {
            std::hint::cold_path();
            return self.predict(who, op()).map(drop);
        }
        let result = change(self);
        self.settle_effects(who);
        passed_on(result)
    }

    /// Makes a change that stays on this machine, and so needs no authority.
    pub(crate) fn locally<R>(&mut self, who: ActorIndex, change: impl FnOnce(&mut Self) -> R) -> R {
        self.set_subject(who);
        let outer = self.store.window.local;
        self.store.window.local = self.store.logs_changes();
        let result = change(self);
        self.settle_effects(who);
        self.store.window.local = outer;
        result
    }

    #[inline(always)]
    pub(crate) fn perform(&mut self, who: ActorIndex, op: &mut Op) -> Result<Applied, Error> {
        match op {
            Op::Apply(spec) => return self.apply(who, spec),
            Op::Remove(handle, removal) => self.remove_by_handle(who, *handle, removal)?,
            Op::Edit(handle, edit) => self.edit_effect(who, *handle, edit)?,
            Op::SetBase(attribute, value) => self.set_base_directly(who, *attribute, |_| *value)?,
            Op::AddBase(attribute, amount) => {
                self.set_base_directly(who, *attribute, |base| base + *amount)?
            }
            Op::AddSet(values) => self.add_sets(who, &[values], true)?,
            Op::RemoveSet(set) => self.remove_set(who, *set)?,
            Op::LooseTag(tag, by) => self.change_loose_tag(who, *tag, *by)?,
            Op::Grant(grant) => self.add_grant(who, grant.clone()),
            Op::Revoke(id) => self.revoke(who, *id)?,
            Op::SetLevel(id, level) => self.set_grant_level(who, *id, *level)?,
            Op::GrantBundle(bundle) => self.grant_bundle(who, *bundle, None, Vec::new())?,
            Op::Equip(slot, bundle) => self.equip(who, *slot, *bundle)?,
            Op::RevokeBundle(bundle) => self.revoke_bundle(who, *bundle, None)?,
            Op::Hold(hold) => self.hold(who, *hold),
            Op::SetBlocking(id, blocking) => self.set_blocking(who, *id, *blocking),
            Op::Release(id) => self.release(who, *id),
            Op::Pay(payment) => self.pay(who, payment)?,
            Op::FireCue(cue) => self.fire_cue(who, cue.clone(), Reach::Everyone),
            Op::AddCue(id, cue) => self.add_cue(who, *id, cue.clone(), Reach::Everyone),
            Op::RemoveCue(id) => self.remove_cue(who, *id),
            Op::Montage(op, by) => self.change_montage(who, op, *by)?,
            Op::Component(kind, value) => self.put_component(who, *kind, value.clone()),
            Op::ChangeComponent(kind, change) => _ = self.change_erased(who, *kind, &**change),
            Op::ChangedField(grant, field) => {
                self.store.touch(crate::ability::field_key(*grant, *field))
            }
            Op::Push(push) => self.push(who, *push)?,
            Op::Spawned(_) | Op::EnginePaid(..) => {}
        }
        Ok(Applied::default())
    }

    fn change_loose_tag(&mut self, who: ActorIndex, tag: Tag, by: i64) -> Result<(), Error> {
        let tag = self.schema.tags.id(tag)?;
        self.change_tag(who, tag, Holding::Loose, by);
        Ok(())
    }
}
