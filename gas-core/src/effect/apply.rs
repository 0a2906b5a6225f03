//! Applying an effect: gates, then insertion or execution, then what it sets off.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Moment;
use super::{Acting, Captured, Fact, Overflow, Prepared, Removal, RemovalReason, Spec, Traits};
use crate::attribute::Undo;
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActorIndex, EffectHandle};
use crate::id::Attribute;
use crate::runtime::{Checkpoint, Flag, Run, View};

/// What an application did.
///
/// On a client, one that is left to the server reports no targets and no changes.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    pub(crate) handle: Option<EffectHandle>,
    pub(super) count: u32,
    /// By how much the lasting effect's stack grew.
    pub(crate) added_stacks: u32,
    pub(crate) ends_with_ability: bool,
    pub(super) changes: Changes,
    /// What to raise when it is read, if a client could not know it, and whether it has a target
    /// besides the owner.
    pub(crate) witness: Option<(Arc<Flag>, bool)>,
}

/// Each attribute's name hash, and how much its current value changed. Most effects change one.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    /// Its hash is 0 while there is none.
    first: (u64, f32),
    rest: SmallVec<[(u64, f32); 2]>,
}

impl Changes {
    fn iter(&self) -> impl Iterator<Item = (u64, f32)> {
        let first = Some(self.first).filter(|first| first.0 != 0);
        first.into_iter().chain(self.rest.iter().copied())
    }

    /// Takes the first change that it is told of an attribute.
    #[inline(always)]
    fn add_new(&mut self, change: (u64, f32)) {
        if self.first.0 == 0 {
            self.first = change;
        } else if self.first.0 != change.0 && self.rest.iter().all(|told| told.0 != change.0) {
            self.rest.push(change);
        }
    }

    fn add(&mut self, change: (u64, f32)) {
        if self.first.0 == 0 {
            return self.first = change;
        }
        match std::iter::once(&mut self.first)
            .chain(&mut self.rest)
            .find(|old| old.0 == change.0)
        {
            Some(old) => old.1 += change.1,
            None => self.rest.push(change),
        }
    }
}

impl Applied {
    /// The lasting effect, or the stack that it joined. With several targets, the last one's.
    #[inline]
    pub fn handle(&self) -> Option<EffectHandle> {
        self.note_read(false);
        self.handle
    }

    /// How many targets took the effect.
    pub fn count(&self) -> usize {
        self.note_read(false);
        self.count as usize
    }

    /// How much the target's current value really changed, after hooks and bounds. With several
    /// targets, the sum.
    pub fn change(&self, attribute: Attribute) -> f32 {
        self.note_read(true);
        self.changes
            .iter()
            .find(|change| change.0 == attribute.hash)
            .map_or(0.0, |change| change.1)
    }

    #[inline]
    fn note_read(&self, always: bool) {
        if let Some((flag, _)) = self.witness.as_ref().filter(|witness| always || witness.1) {
            flag.raise();
        }
    }

    /// The effect and how many of its stacks are to end with the ability that applied it, if any are.
    pub(crate) fn lent(&self) -> Option<(EffectHandle, u32)> {
        let lent = self.ends_with_ability && self.added_stacks > 0;
        Some((self.handle.filter(|_| lent)?, self.added_stacks))
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.handle = other.handle.or(self.handle);
        self.count += other.count;
        other
            .changes
            .iter()
            .for_each(|change| self.changes.add(change));
    }
}

impl Run<'_> {
    pub(crate) fn apply(&mut self, who: ActorIndex, spec: &mut Spec) -> Result<Applied, Error> {
        let mut applied = Applied::default();
        self.apply_into(who, spec, &mut applied).map(|()| applied)
    }

    /// Fills in an empty `applied`, which is too large to hand back cheaply.
    #[inline(always)]
    pub(crate) fn apply_into(
        &mut self,
        who: ActorIndex,
        spec: &mut Spec,
        applied: &mut Applied,
    ) -> Result<(), Error> {
        let index = self.schema.effects.position(spec.effect.hash);
        let Some(index) = index.filter(|_| spec.built.is_none()) else {
            return self.apply_unregistered(who, spec, applied);
        };
        let def = &self.schema.effects[index as usize];

        spec.effect = def.id.id;
        self.view().check_spec(def, spec)?;
        self.apply_checked(who, (index, def), spec, applied, true)
    }

    #[cold]
    fn apply_unregistered(
        &mut self,
        who: ActorIndex,
        spec: &mut Spec,
        applied: &mut Applied,
    ) -> Result<(), Error> {
        let (index, def) = View::resolve(self.schema, spec)?;
        self.view().check_spec(&def, spec)?;
        self.apply_checked(who, (index, &def), spec, applied, true)
    }

    /// Applies a spec that is known to be sound, of the definition with this number. Unless it is
    /// `measured`, `applied` is not told the changes.
    #[inline(always)]
    fn apply_checked(
        &mut self,
        who: ActorIndex,
        (index, def): (u32, &Prepared),
        spec: &mut Spec,
        applied: &mut Applied,
        measured: bool,
    ) -> Result<(), Error> {
        let start = self.checkpoint();
        if let Err(error) = self.land(who, index, def, spec, applied) {
            return Err(self.failed_application(who, def, spec, &start, error));
        }
        (applied.count, applied.ends_with_ability) = (1, def.ends_with_ability);
        if measured {
            match self.store.undo[start.undo..] {
                [] => {}
                [only] if only.who == who => applied.changes.first = self.change_since(only),
                _ => self.measure_changes(who, start.undo, applied),
            }
        }
        if def.plan.sets_off {
            self.follow_application(who, def, spec, applied.handle);
        }
        Ok(())
    }

    /// An attribute's name hash, and how much its current value has changed since before a write.
    #[inline(always)]
    fn change_since(&self, write: Undo) -> (u64, f32) {
        let info = self.schema.attributes.info(write.attribute);
        let now = self.slot(write.position as usize).current;
        (info.attribute.hash, now - write.old.current)
    }

    #[inline(never)]
    fn measure_changes(&self, who: ActorIndex, from: usize, applied: &mut Applied) {
        for &write in self.store.undo[from..].iter().filter(|it| it.who == who) {
            // The first write to an attribute has the value that it began with.
            applied.changes.add_new(self.change_since(write));
        }
    }

    /// Applies a cost or a cooldown, which the schema has checked.
    pub(crate) fn apply_payment(
        &mut self,
        who: ActorIndex,
        index: u32,
        spec: &mut Spec,
        applied: &mut Applied,
    ) -> Result<(), Error> {
        let def = &self.schema.effects[index as usize];
        self.apply_checked(who, (index, def), spec, applied, false)
    }

    #[inline(always)]
    fn land(
        &mut self,
        who: ActorIndex,
        index: u32,
        def: &Prepared,
        spec: &mut Spec,
        applied: &mut Applied,
    ) -> Result<(), Error> {
        let prepares =
            def.plan.prepares || self.store.has_pets || self.state(who).effects.any(Traits::GUARDS);
        let duration_scale = if prepares {
            self.prepare_landing(who, def, spec)?
        } else {
            1.0
        };
        spec.captured = Captured::Yes;
        if !def.is_instant() {
            let (handle, added) = self.land_lasting(who, index, def, spec, duration_scale)?;
            (applied.handle, applied.added_stacks) = (Some(handle), added);
            return Ok(());
        }
        emit!(self, who => EffectApplied { effect: spec.effect, handle: None, source: spec.source });
        let (stacks, strength) = (spec.stacks, spec.stacks as f32);
        self.execute(
            who,
            &Acting {
                def,
                spec,
                handle: None,
                stacks,
                strength,
                share: 1.0,
            },
        );
        self.verdict()
    }

    /// Captures, rolls, and passes the gates. It gives what interceptors multiply the duration by.
    #[inline(never)]
    fn prepare_landing(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &mut Spec,
    ) -> Result<f32, Error> {
        if def.plan.captures {
            self.store.prefetch_for_hit(who, spec.source);
            self.view().capture_both(who, def, spec)?;
        }
        spec.captured = Captured::Yes;
        if def.plan.rolls > 0 {
            self.roll_for(def, spec);
        }
        self.view().credit_master(spec);
        let gated = def.plan.gated || self.state(who).effects.any(Traits::GUARDS);
        let duration_scale = if gated {
            self.pass_gates(who, def, spec)?
        } else {
            1.0
        };
        if def.plan.keeps_scale {
            spec.put(0, Fact::DurationScale, duration_scale);
        }
        Ok(duration_scale)
    }

    #[cold]
    fn failed_application(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &Spec,
        start: &Checkpoint,
        error: Error,
    ) -> Error {
        self.store.fault = None;
        let unknown = self
            .store
            .unpredictable
            .is_raised()
            .then(|| self.unknowable());
        match unknown.unwrap_or(error) {
            Error::Refused(reason) => {
                // Only a failed roll and an overflow have consequences of their own.
                let stands = match (&reason, &def.stacking) {
                    (Refusal::StackLimit { .. }, Some(stacking)) => {
                        stacking.overflow == Overflow::Clear
                            || def.linked(Moment::Overflow).next().is_some()
                    }
                    _ => reason == Refusal::Chance,
                };
                if !stands {
                    self.roll_back(start);
                }
                let (effect, source) = (spec.effect, spec.source);
                emit!(self, who => EffectRefused { effect, source, reason: reason.clone() });
                reason.into()
            }
            error => {
                self.roll_back(start);
                error
            }
        }
    }

    fn follow_application(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &Spec,
        handle: Option<EffectHandle>,
    ) {
        let effects = &self.state(who).effects;
        let own = handle.and_then(|handle| effects.find(handle));
        if own
            .and_then(|slot| effects.get(slot))
            .is_none_or(|effect| !effect.inhibited)
        {
            self.on_effect_acting(who, def);
        }
        let removal = Removal::of(RemovalReason::Displaced, spec.source);
        for query in &def.displaces {
            for slot in query.select(self.schema, &self.state(who).effects, own) {
                self.remove(who, slot, &removal);
            }
        }
        self.queue_linked(who, def, spec, Moment::Apply);
    }
}
