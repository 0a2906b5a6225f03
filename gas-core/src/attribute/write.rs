//! The one path by which a value changes: hooks, bounds, modifiers, the event, then dependents.

use std::hint::cold_path;

use super::def::Hook;
use super::table::Limit;
use super::{Arena, AttributeInfo, RawHookCx, Slot, Slots, WriteCause};
use crate::effect::Acting;
use crate::error::Error;
use crate::event::{Cause, emit};
use crate::handle::ActorIndex;
use crate::id::Attribute;
use crate::runtime::Run;

/// What a slot held before a write. The list tells a caller what changed, and undoes a failed application.
#[derive(Clone, Copy)]
pub(crate) struct Undo {
    pub(crate) who: ActorIndex,
    pub(crate) attribute: u32,
    /// Where the slot was when it was written.
    pub(crate) position: u32,
    pub(crate) old: Slot,
}

impl Limit {
    /// NaN if it is hidden from this client.
    #[inline]
    pub(super) fn on(self, store: Slots<'_>, absent: f32) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Attribute(place) => store.get(place).map_or(absent, |slot| slot.current),
        }
    }
}

impl AttributeInfo {
    #[cold]
    fn derived_base_error(&self) -> Error {
        Error::invalid(format!(
            "the base of `{}` is derived, and cannot be changed",
            self.attribute
        ))
    }

    #[inline]
    pub(crate) fn bounds(&self, store: Slots<'_>) -> (f32, f32) {
        (
            self.min.on(store, f32::NEG_INFINITY),
            self.max.on(store, f32::INFINITY),
        )
    }

    /// The same, given where the attribute's own slot is, which spares a search for bounds in its set.
    #[inline(always)]
    pub(crate) fn bounds_at(&self, values: &Arena, who: ActorIndex, position: usize) -> (f32, f32) {
        let start = position - usize::from(self.place.index);
        let on = |limit: &Limit, absent| match limit {
            Limit::Constant(value) => *value,
            Limit::Attribute(place) if place.set == self.place.set => {
                values.at(start + usize::from(place.index)).current
            }
            _ => limit.on(values.of(who), absent),
        };
        (
            on(&self.min, f32::NEG_INFINITY),
            on(&self.max, f32::INFINITY),
        )
    }
}

/// A value that needs no clamping. Adding zero turns -0 into 0, so that equal values have equal bits.
#[inline(always)]
fn within(value: f32, (min, max): (f32, f32)) -> Option<f32> {
    (value.abs() <= f32::MAX && min <= value && value <= max).then_some(value + 0.0)
}

impl Run<'_> {
    #[inline]
    pub(crate) fn slot(&self, position: usize) -> Slot {
        self.store.values.at(position)
    }

    /// Ends an execution's use of a meta attribute, which is never replicated.
    #[inline]
    pub(crate) fn clear_meta(&mut self, position: usize) {
        *self.store.values.slot_mut(position) = Slot::default();
    }

    #[inline]
    pub(crate) fn hook<R>(
        &mut self,
        hook: &Hook<R>,
        who: ActorIndex,
        info: &AttributeInfo,
        why: &WriteCause<'_>,
        value: f32,
    ) -> Option<R> {
        let hook = hook.as_ref()?;
        Some(hook(
            RawHookCx {
                run: self.reborrow(),
                who,
                set: info.place.set,
                why,
            },
            value,
        ))
    }

    #[inline(always)]
    pub(crate) fn after(
        &mut self,
        hook: &Hook<Result<(), Error>>,
        who: ActorIndex,
        info: &AttributeInfo,
        why: &WriteCause<'_>,
        value: f32,
    ) {
        if hook.is_some()
            && let Some(Err(error)) = self.hook(hook, who, info, why, value)
        {
            self.store.fail(error);
        }
    }

    /// Finds an attribute whose base may be written.
    #[inline(always)]
    pub(crate) fn writable<'s>(
        &self,
        schema: &'s crate::schema::SchemaData,
        who: ActorIndex,
        attribute: Attribute,
    ) -> Result<(&'s AttributeInfo, usize), Error> {
        let info = schema.attributes.lookup(attribute)?;
        if info.def.derived.is_some() {
            return Err(info.derived_base_error());
        }
        let position = self.values(who).position(info.place);
        Ok((
            info,
            position.ok_or_else(|| self.view().actor_at(who).lacks_set(info.place.set))?,
        ))
    }

    #[inline]
    pub(crate) fn set_base_directly(
        &mut self,
        who: ActorIndex,
        attribute: Attribute,
        new: impl FnOnce(f32) -> f32,
    ) -> Result<(), Error> {
        let (info, position) = self.writable(self.schema, who, attribute)?;
        if info.def.meta {
            return Err(Error::invalid(format!(
                "`{}` is meta, so only an effect can change it",
                info.attribute
            )));
        }
        let old = self.slot(position);
        let base = new(old.base);
        self.atomically(|run| {
            run.set_base(who, info, (position, old), base, &Cause::Direct.into());
            Ok(())
        })
    }

    /// Writes a base value, and gives the base after all that follows. An error is left in the store's `fault`.
    #[inline(always)]
    pub(crate) fn set_base(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        (position, mut old): (usize, Slot),
        mut base: f32,
        why: &WriteCause<'_>,
    ) -> f32 {
        if info.hooked {
            base = self.rewritten_base(who, info, base, why);
            old = self.slot(position);
        }
        self.write_and_spread(who, info, (position, old), base, why)
    }

    #[inline(always)]
    pub(super) fn rewritten_base(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        base: f32,
        why: &WriteCause<'_>,
    ) -> f32 {
        let hook = &info.def.hooks.before_base_change;
        if hook.is_none() || !base.is_finite() {
            return base;
        }
        self.hook(hook, who, info, why, base).unwrap_or(base)
    }

    /// Works out a current value again, after its modifiers changed.
    pub(crate) fn refresh(&mut self, who: ActorIndex, attribute: u32, why: &WriteCause<'_>) {
        let (info, store) = (self.schema.attributes.info(attribute), self.values(who));
        if let Some(position) = store.position(info.place) {
            let old = store.at(position);
            self.write_and_spread(who, info, (position, old), old.base, why);
        }
    }

    #[inline(always)]
    fn write_and_spread(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        slot: (usize, Slot),
        base: f32,
        why: &WriteCause<'_>,
    ) -> f32 {
        let (old, new) = self.write(who, info, slot, base, why);
        if self.has_dependents(who, info) && old != new {
            self.spread(who, info, (old.current, new.current));
        } else if !info.hooked {
            return new.base;
        }
        self.slot(slot.0).base
    }

    #[inline(always)]
    pub(super) fn has_dependents(&self, who: ActorIndex, info: &AttributeInfo) -> bool {
        !info.downstream.is_empty() || self.state(who).effects.watchers().any_of(info.place.id)
    }

    /// Bounds a base, works out the current value, stores both and announces them. It returns the
    /// slot before and after, given its position and what it holds. A value that is not finite is a fault, and the old one stays.
    #[inline(always)]
    pub(super) fn write(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        (position, old): (usize, Slot),
        base: f32,
        why: &WriteCause<'_>,
    ) -> (Slot, Slot) {
        let (store, hooks) = (&mut *self.store, &info.def.hooks);

        if old.base.is_nan() {
            cold_path();
            // It is hidden from this client, so whatever follows from it is unpredictable.
            if !info.downstream.is_empty()
                || hooks.after_change.is_some()
                || hooks.after_base_change.is_some()
            {
                store.unpredictable.raise_for(info.place.id);
            }
            return Default::default();
        }
        let bounds = info.bounds_at(&store.values, who, position);
        let modified = store.state(who).effects.mods().may_modify(info.place.id) | info.hooked;
        store.undo.push(Undo {
            who,
            attribute: info.place.id,
            position: position as u32,
            old,
        });
        let new = match within(base, bounds) {
            Some(base) if !modified => {
                *store.change_values(who).slot_mut(position) = Slot::of(base);
                Slot::of(base)
            }
            _ => self.worked_out(who, info, (position, old), base, bounds, why),
        };

        if new.current != old.current && !info.def.meta {
            self.store.touch(info.attribute.hash);
            self.announce_write(who, info, (old.current, new.current), why);
        }
        if info.hooked {
            self.after_write(who, info, (old, new), why);
        }
        (old, new)
    }

    /// A cause is large, so each common kind is written straight into its event.
    #[inline(always)]
    fn announce_write(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        (old, new): (f32, f32),
        why: &WriteCause<'_>,
    ) {
        macro_rules! changed {
            ($cause:expr) => {
                emit!(self, who => AttributeChanged { attribute: info.attribute.id, old, new, cause: $cause })
            };
        }
        match *why {
            WriteCause::Executing(&Acting { spec, .. }) | WriteCause::Starting(spec) => {
                changed!(spec.cause())
            }
            WriteCause::Ended(effect) => changed!(Cause::EffectEnded { effect: *effect }),
            WriteCause::Other(ref cause) => changed!(*cause),
        }
    }

    fn after_write(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        (old, new): (Slot, Slot),
        why: &WriteCause<'_>,
    ) {
        if new.current != old.current {
            self.after(&info.def.hooks.after_change, who, info, why, old.current);
        }
        if new.base != old.base {
            self.after(&info.def.hooks.after_base_change, who, info, why, old.base);
        }
    }

    /// What bounds, modifiers and `before_change` make of a base.
    #[inline]
    fn worked_out(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        (position, old): (usize, Slot),
        base: f32,
        bounds: (f32, f32),
        why: &WriteCause<'_>,
    ) -> Slot {
        let base = self.bounded(info, base, old.base, bounds);
        if base != old.base {
            // Live captures and the hook read the new base.
            self.store.change_values(who).slot_mut(position).base = base;
        }
        let mut current = self.combined(who, info.place.id, base);
        let hook = &info.def.hooks.before_change;
        if hook.is_some() && current.is_finite() {
            current = self.hook(hook, who, info, why, current).unwrap_or(current);
        }
        let current = self.bounded(info, current, old.current, bounds);
        *self.store.change_values(who).slot_mut(position) = Slot { base, current };
        Slot { base, current }
    }

    /// What an attribute's modifiers make of a base.
    #[inline(always)]
    pub(super) fn combined(&mut self, who: ActorIndex, attribute: u32, base: f32) -> f32 {
        let mut mods = self.state(who).effects.mods().of(attribute);
        if mods.next_live(None).is_some() {
            self.on_modifiers_needed(who, attribute);
            mods = self.state(who).effects.mods().of(attribute);
        }
        mods.combine(base)
    }

    /// The minimum wins where the bounds cross.
    #[inline(always)]
    fn bounded(&mut self, info: &AttributeInfo, value: f32, old: f32, bounds: (f32, f32)) -> f32 {
        within(value, bounds).unwrap_or_else(|| self.clamped(info, value, old, bounds))
    }

    #[inline(never)]
    fn clamped(
        &mut self,
        info: &AttributeInfo,
        value: f32,
        old: f32,
        (min, max): (f32, f32),
    ) -> f32 {
        if !value.is_finite() {
            self.store.fail(Error::not_finite(format!(
                "the new value of `{}`",
                info.attribute
            )));
            return old.min(max).max(min);
        }
        if (min.is_nan() && value < old) || (max.is_nan() && value > old) {
            self.store.unpredictable.raise();
        }
        value.min(max).max(min) + 0.0
    }

    /// Puts back the slots written since the undo list had `len` entries.
    pub(crate) fn undo_attributes(&mut self, len: usize) {
        for i in (len..self.store.undo.len()).rev() {
            let Undo {
                who,
                attribute,
                old,
                ..
            } = self.store.undo[i];
            if let Some(position) = self
                .values(who)
                .position(self.schema.attributes.info(attribute).place)
            {
                *self.store.values.slot_mut(position) = old;
            }
        }
        for i in len..self.store.undo.len() {
            let Undo { who, attribute, .. } = self.store.undo[i];
            self.on_modifiers_needed(who, attribute);
        }
        self.store.undo.truncate(len);
    }

    /// Ends a change, after which its writes stand.
    #[inline(always)]
    pub(crate) fn commit_attributes(&mut self) {
        if self.schema.attributes.any_afterwork {
            return self.commit_with_afterwork();
        }
        self.store.undo.clear();
    }

    fn commit_with_afterwork(&mut self) {
        self.record_history();
        let followed = self
            .store
            .undo
            .iter()
            .filter(|undo| self.schema.attributes.info(undo.attribute).followed);
        let mut actors: smallvec::SmallVec<[ActorIndex; 4]> =
            followed.map(|undo| undo.who).collect();
        self.store.undo.clear();
        actors.sort_unstable();
        actors.dedup();
        for who in actors {
            self.on_values_settled(who);
        }
    }
}
