//! The one path by which a value changes: hooks, bounds, modifiers, the event, then dependents.

use super::aggregate::aggregate;
use super::def::Hook;
use super::table::Limit;
use super::{AttributeInfo, AttributeStore, RawHookCx, Slot, mods_of};
use crate::runtime::{Because, Dirty, Run};
use crate::{Attribute, Cause, Error, Event, EventKinds};

/// What a slot held before a write. The list tells a caller what changed, and undoes a failed application.
#[derive(Clone, Copy)]
pub(crate) struct Undo {
    pub(crate) at: u32,
    pub(crate) attribute: u32,
    pub(crate) old: Slot,
}

impl Limit {
    /// NaN if it is hidden from this client.
    #[inline]
    pub(crate) fn on(self, store: &AttributeStore, absent: f32) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Attribute(place) => store.get(place).map_or(absent, |slot| slot.current),
        }
    }
}

impl AttributeInfo {
    #[inline]
    pub(crate) fn bounds(&self, store: &AttributeStore) -> (f32, f32) {
        (
            self.min.on(store, f32::NEG_INFINITY),
            self.max.on(store, f32::INFINITY),
        )
    }
}

impl Run<'_> {
    #[inline]
    pub(crate) fn slot(&self, at: u32, position: usize) -> Slot {
        self.w.state(at).attributes.slots[position]
    }

    #[inline]
    pub(crate) fn hook<R>(
        &mut self,
        hook: &Hook<R>,
        at: u32,
        info: &AttributeInfo,
        because: &Because<'_>,
        value: f32,
    ) -> Option<R> {
        let hook = hook.as_ref()?;
        Some(hook(
            RawHookCx {
                run: self.reborrow(),
                at,
                set: info.place.set,
                because,
            },
            value,
        ))
    }

    #[inline]
    pub(crate) fn after(
        &mut self,
        hook: &Hook<Result<(), Error>>,
        at: u32,
        info: &AttributeInfo,
        because: &Because<'_>,
        value: f32,
    ) {
        if let Some(Err(error)) = self.hook(hook, at, info, because, value) {
            self.w.fail(error);
        }
    }

    /// Finds an attribute whose base may be written.
    #[inline]
    pub(crate) fn writable<'s>(
        &self,
        schema: &'s crate::schema::SchemaData,
        at: u32,
        attribute: Attribute,
    ) -> Result<(&'s AttributeInfo, usize), Error> {
        let info = schema.attributes.lookup(attribute)?;
        if info.def.derived.is_some() {
            return Err(Error::invalid(format!(
                "the base of `{}` is derived, and cannot be changed",
                info.attribute
            )));
        }
        let position = self.w.state(at).attributes.position(info.place);
        Ok((
            info,
            position.ok_or_else(|| self.view().actor_at(at).lacks_set(info.place.set))?,
        ))
    }

    #[inline]
    pub(crate) fn set_base_directly(
        &mut self,
        at: u32,
        attribute: Attribute,
        new: impl FnOnce(f32) -> f32,
    ) -> Result<(), Error> {
        let (info, position) = self.writable(self.schema, at, attribute)?;
        if info.def.meta {
            return Err(Error::invalid(format!(
                "`{}` is meta, so only an effect can change it",
                info.attribute
            )));
        }
        let base = new(self.slot(at, position).base);
        self.atomically(|run| run.set_base(at, info, position, base, &Cause::Direct.into()))
    }

    /// Writes a base value. An error is left in the store's `fault`.
    #[inline]
    pub(crate) fn set_base(
        &mut self,
        at: u32,
        info: &AttributeInfo,
        position: usize,
        base: f32,
        because: &Because<'_>,
    ) {
        let base = self.rewritten_base(at, info, base, because);
        self.write_and_spread(at, info, position, base, because);
    }

    #[inline]
    pub(super) fn rewritten_base(
        &mut self,
        at: u32,
        info: &AttributeInfo,
        base: f32,
        because: &Because<'_>,
    ) -> f32 {
        if !base.is_finite() {
            return base;
        }
        self.hook(&info.def.hooks.before_base_change, at, info, because, base)
            .unwrap_or(base)
    }

    /// Works out a current value again, after its modifiers changed.
    #[inline]
    pub(crate) fn refresh(&mut self, at: u32, attribute: u32, because: &Because<'_>) {
        let info = self.schema.attributes.info(attribute);
        if let Some(position) = self.w.state(at).attributes.position(info.place) {
            self.write_and_spread(at, info, position, self.slot(at, position).base, because);
        }
    }

    #[inline]
    fn write_and_spread(
        &mut self,
        at: u32,
        info: &AttributeInfo,
        position: usize,
        base: f32,
        because: &Because<'_>,
    ) {
        let (old, new) = self.write(at, info, position, base, because);
        if old != new && (!info.downstream.is_empty() || !self.w.more(at).watchers.is_empty()) {
            self.spread(at, info, (old.current, new.current));
        }
    }

    /// Bounds a base, works out the current value, stores both and announces them. It returns the
    /// slot before and after. A value that is not finite is a fault, and the old one stays.
    pub(super) fn write(
        &mut self,
        at: u32,
        info: &AttributeInfo,
        position: usize,
        base: f32,
        because: &Because<'_>,
    ) -> (Slot, Slot) {
        let state = self.w.state(at);
        let old = state.attributes.slots[position];
        if old.base.is_nan() {
            // It is hidden from this client, so whatever follows from it would be a guess.
            if !info.downstream.is_empty()
                || info.def.hooks.after_change.is_some()
                || info.def.hooks.after_base_change.is_some()
            {
                self.w.guessed.raise();
            }
            return Default::default();
        }
        let (range, bounds) = (
            mods_of(&state.more().mods, info.place.id),
            info.bounds(&state.attributes),
        );
        self.w.undo.push(Undo {
            at,
            attribute: info.place.id,
            old,
        });
        let base = self.bounded(info, base, old.base, bounds);
        self.w.state_mut(at, Dirty::ATTRIBUTES).attributes.slots[position].base = base;

        let mut current = base;
        if !range.is_empty() {
            self.on_modifiers_needed(at, range.clone());
            current = aggregate(&self.w.more(at).mods[range], base);
        }
        if current.is_finite() {
            current = self
                .hook(&info.def.hooks.before_change, at, info, because, current)
                .unwrap_or(current);
        }
        let current = self.bounded(info, current, old.current, bounds);
        self.w.actors[at as usize].state.attributes.slots[position].current = current;

        if current != old.current {
            if !info.def.meta {
                self.w.touch(info.attribute.hash);
                let (attribute, cause) = (info.attribute.id, because.cause);
                self.emit(at, EventKinds::ATTRIBUTES, |actor| {
                    Event::AttributeChanged {
                        actor,
                        attribute,
                        old: old.current,
                        new: current,
                        cause,
                    }
                });
            }
            self.after(&info.def.hooks.after_change, at, info, because, old.current);
        }
        if base != old.base {
            self.after(
                &info.def.hooks.after_base_change,
                at,
                info,
                because,
                old.base,
            );
        }
        (old, Slot { base, current })
    }

    /// The minimum wins where the bounds cross.
    #[inline]
    fn bounded(
        &mut self,
        info: &AttributeInfo,
        value: f32,
        old: f32,
        (min, max): (f32, f32),
    ) -> f32 {
        if value.is_finite() && min <= value && value <= max {
            // Adding zero turns -0 into 0, so that equal values have equal bits.
            return value + 0.0;
        }
        if !value.is_finite() {
            self.w.fail(Error::not_finite(format!(
                "the new value of `{}`",
                info.attribute
            )));
            return old.min(max).max(min);
        }
        if (min.is_nan() && value < old) || (max.is_nan() && value > old) {
            self.w.guessed.raise();
        }
        value.min(max).max(min) + 0.0
    }

    /// Puts back the slots written since the undo list had `len` entries.
    pub(crate) fn undo_attributes(&mut self, len: usize) {
        for i in (len..self.w.undo.len()).rev() {
            let Undo { at, attribute, old } = self.w.undo[i];
            let store = &mut self.w.actors[at as usize].state.attributes;
            if let Some(position) = store.position(self.schema.attributes.info(attribute).place) {
                store.slots[position] = old;
            }
        }
        for i in len..self.w.undo.len() {
            let Undo { at, attribute, .. } = self.w.undo[i];
            self.on_modifiers_needed(at, mods_of(&self.w.more(at).mods, attribute));
        }
        self.w.undo.truncate(len);
    }

    /// Ends a change, after which its writes stand.
    #[inline]
    pub(crate) fn commit_attributes(&mut self) {
        if self.schema.attributes.any_history {
            self.record_history();
        }
        self.w.undo.clear();
    }
}
