//! Applying an effect: gates, then insertion or execution, then what it sets off.

use smallvec::SmallVec;

use super::{Acting, Overflow, Prepared, Removal, RemovalReason, Spec};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActorIndex, EffectHandle};
use crate::id::{Attribute, EffectId};
use crate::runtime::{Checkpoint, Op, Run, View};

/// What an application did.
///
/// On a client, one that is left to the server reports no targets and no changes.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    pub(crate) handle: Option<EffectHandle>,
    pub(crate) count: u32,
    /// By how much the lasting effect's stack grew.
    pub(crate) added_stacks: u32,
    pub(crate) ends_with_ability: bool,
    /// Each attribute's name hash, and how much its current value changed.
    pub(super) changes: SmallVec<[(u64, f32); 3]>,
}

impl Applied {
    /// The lasting effect, or the stack that it joined. With several targets, the last one's.
    #[inline]
    pub fn handle(&self) -> Option<EffectHandle> {
        self.handle
    }

    /// How many targets took the effect.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// How much the target's current value really changed, after hooks and bounds. With several
    /// targets, the sum.
    pub fn change(&self, attribute: Attribute) -> f32 {
        self.changes
            .iter()
            .find(|change| change.0 == attribute.hash)
            .map_or(0.0, |change| change.1)
    }

    /// The effect and how many of its stacks are to end with the ability that applied it, if any are.
    pub(crate) fn lent(&self) -> Option<(EffectHandle, u32)> {
        let lent = self.ends_with_ability && self.added_stacks > 0;
        Some((self.handle.filter(|_| lent)?, self.added_stacks))
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.handle = other.handle.or(self.handle);
        self.count += other.count;
        for &(attribute, amount) in &other.changes {
            match self.changes.iter_mut().find(|change| change.0 == attribute) {
                Some(change) => change.1 += amount,
                None => self.changes.push((attribute, amount)),
            }
        }
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(crate) fn apply(&mut self, who: ActorIndex, spec: &mut Spec) -> Result<Applied, Error> {
        let mut applied = Applied::default();
        match self.apply_direct(who, spec, &mut applied) {
            Some(()) => Ok(applied),
            None => self.apply_in_full(who, spec),
        }
    }

    fn apply_in_full(&mut self, who: ActorIndex, spec: &mut Spec) -> Result<Applied, Error> {
        let (index, def) = View::resolve(self.schema, spec)?;
        let def = &*def;
        self.view().check_spec(def, spec)?;
        let start = self.checkpoint();
        let stacking = def.stacking.as_ref();
        let joined = stacking.and_then(|stacking| self.find_stack(who, stacking, spec));
        let stacks_before = self.stacks_in(who, joined);
        let outcome = self.land(who, index, def, spec);
        let handle = match outcome {
            Ok(handle) => handle,
            Err(error) => return Err(self.failed_application(who, def, spec, &start, error)),
        };
        let slot = handle.and_then(|handle| self.state(who).effects.find(handle));
        let mut applied = Applied {
            handle,
            count: 1,
            added_stacks: self.stacks_in(who, slot).saturating_sub(stacks_before),
            ends_with_ability: def.ends_with_ability,
            changes: SmallVec::new(),
        };
        self.list_changes(who, start.undo, &mut applied);
        if !def.plain {
            self.follow_application(who, def, spec, handle);
        }
        Ok(applied)
    }

    fn stacks_in(&self, who: ActorIndex, slot: Option<u32>) -> u32 {
        slot.and_then(|slot| self.effect_at(who, slot))
            .map_or(0, |effect| effect.stacks)
    }

    #[inline]
    fn land(
        &mut self,
        who: ActorIndex,
        index: u32,
        def: &Prepared,
        spec: &mut Spec,
    ) -> Result<Option<EffectHandle>, Error> {
        let mut duration_scale = 1.0;
        if !def.plain || !self.state(who).effects.notable.is_empty() {
            self.view().capture_both(who, def, spec)?;
            duration_scale = self.pass_gates(who, def, spec)?;
            if def.timings().any(|(_, timing)| {
                timing
                    .amount
                    .captures(self.schema)
                    .iter()
                    .any(|capture| capture.live)
            }) {
                spec.put(0, super::Fact::DurationScale, duration_scale);
            }
        }
        spec.captured = super::Captured::Yes;
        if !def.is_instant() {
            return self
                .land_lasting(who, index, def, spec, duration_scale)
                .map(Some);
        }
        let (effect, source) = (spec.effect, spec.source);
        emit!(self, who => EffectApplied { effect, handle: None, source });
        self.execute(
            who,
            &Acting {
                def,
                spec,
                handle: None,
                stacks: spec.stacks,
                strength: spec.stacks as f32,
                share: 1.0,
            },
        );
        self.verdict().map(|()| None)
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
        match self
            .verdict()
            .err()
            .filter(|fault| *fault == Error::NotAuthority)
            .unwrap_or(error)
        {
            Error::Refused(reason) => {
                // Only a failed roll and an overflow have consequences of their own.
                let stands = match (&reason, &def.stacking) {
                    (Refusal::StackLimit { .. }, Some(stacking)) => {
                        stacking.overflow == Overflow::Clear || !stacking.on_overflow.is_empty()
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

    #[inline]
    fn list_changes(&self, who: ActorIndex, since: usize, applied: &mut Applied) {
        let store = &self.state(who).attributes;
        for undo in self.store.undo[since..]
            .iter()
            .filter(|undo| undo.who == who)
        {
            let info = self.schema.attributes.info(undo.attribute);
            if applied
                .changes
                .iter()
                .all(|change| change.0 != info.attribute.hash)
            {
                let now = store
                    .get(info.place)
                    .map_or(undo.old.current, |slot| slot.current);
                applied
                    .changes
                    .push((info.attribute.hash, now - undo.old.current));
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
        let removal = Removal {
            reason: RemovalReason::Displaced,
            by: spec.source,
            stacks: None,
        };
        for query in &def.displaces {
            for slot in query.select(self.schema, &self.state(who).effects, own) {
                self.remove(who, slot, &removal);
            }
        }
        self.queue_linked(who, def, spec, &def.on_apply);
    }

    pub(super) fn queue_linked(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &Spec,
        effects: &[EffectId],
    ) {
        for &effect in effects {
            let mut linked = spec.linked(effect);
            if self.view().lacks_source(spec) {
                linked.inherit_source(spec, def);
            }
            self.queue_op(who, Op::Apply(linked));
        }
    }
}
