//! The lasting effects on one actor.

use smallvec::SmallVec;

use thin_vec::ThinVec;

use super::{Prepared, Spec};
use crate::attribute::{Mod, Watcher};
use crate::handle::{EffectHandle, Id};
use crate::runtime::TimerKind;
use crate::schema::SchemaData;
use crate::time::{FORGIVEN, Fine, due_tick, fine};

bitflags::bitflags! {
    /// The reasons for which an effect has to be found among an actor's others.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        const STACKS = 1;
        const WATCHES_TAGS = 1 << 1;
        /// It has immunities or interceptors.
        const GUARDS = 1 << 2;
        const BLOCKS = 1 << 3;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ActiveEffect {
    pub(crate) id: Id,
    /// Its order of creation.
    pub(crate) seq: u64,
    /// Its definition's number in the schema, unless the spec has its own.
    pub(crate) def: u32,
    pub(crate) stacks: u32,
    pub(crate) inhibited: bool,
    /// How many periods it has executed.
    pub(crate) executions: u32,
    /// How many times it has resumed after being inhibited.
    pub(crate) resumes: u32,
    /// The tick of its first application.
    pub(crate) applied: u64,
    /// The length of one application, and when the effect ends; both absent if it is infinite.
    pub(crate) duration: Option<Fine>,
    pub(crate) end: Option<Fine>,
    /// Its period, or 0, and when it next executes.
    pub(crate) period: Fine,
    pub(crate) next: Fine,
    /// When each stack ends, soonest first, if they end apart.
    pub(crate) stack_ends: SmallVec<[Fine; 2]>,
    /// The magnitude of one stack of each lasting modifier. NaN if it is hidden from this client.
    pub(crate) magnitudes: SmallVec<[f32; 4]>,
    pub(crate) spec: Spec,
}

impl ActiveEffect {
    /// One stack, applied at `tick`, with no magnitudes yet.
    #[inline]
    pub(super) fn new(
        id: Id,
        def: u32,
        spec: Spec,
        tick: u64,
        duration: Option<Fine>,
        period: Fine,
    ) -> Self {
        Self {
            id,
            seq: 0,
            def,
            stacks: 1,
            inhibited: false,
            executions: 0,
            resumes: 0,
            applied: tick,
            duration,
            end: duration.map(|duration| fine(tick) + duration),
            period,
            next: fine(tick) + period,
            stack_ends: SmallVec::new(),
            magnitudes: SmallVec::new(),
            spec,
        }
    }

    /// This application as the stack that it joins: with the identity and the history of that.
    pub(super) fn in_place_of(self, stack: &Self) -> Self {
        #[rustfmt::skip]
let Self {
            id, seq, inhibited, executions, resumes, applied,
            def: _, stacks: _, duration: _, end: _, period: _, next: _, stack_ends: _, magnitudes: _, spec: _,
        } = *stack;
        Self {
            id,
            seq,
            inhibited,
            executions,
            resumes,
            applied,
            ..self
        }
    }

    #[inline]
    pub(crate) fn def<'a>(&'a self, schema: &'a SchemaData) -> &'a Prepared {
        self.spec
            .built
            .as_deref()
            .unwrap_or_else(|| &schema.effects[self.def as usize])
    }

    /// The tick of its next period or its next expiry.
    #[inline]
    pub(crate) fn due(&self, kind: TimerKind) -> Option<u64> {
        if kind == TimerKind::Expiry {
            return self.stack_ends.first().copied().or(self.end).map(due_tick);
        }
        let in_time = self.end.is_none_or(|end| self.next <= end + FORGIVEN);
        (self.period > 0 && !self.inhibited && in_time).then(|| due_tick(self.next))
    }

    /// How many times over its modifiers count.
    #[inline]
    pub(crate) fn strength(&self, def: &Prepared) -> f32 {
        if def
            .stacking
            .as_ref()
            .is_some_and(|stacking| stacking.scales)
        {
            self.stacks as f32
        } else {
            1.0
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Notable {
    pub(crate) slot: u32,
    pub(crate) traits: Traits,
    /// The name hash of its definition.
    pub(crate) effect: u64,
}

/// Effects keep their slot for life. Which slot they get never affects behaviour: order is by `seq`.
#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub(super) slots: ThinVec<Option<ActiveEffect>>,
    free: ThinVec<u32>,
    /// Those with any traits, oldest first.
    pub(super) notable: ThinVec<Notable>,
    /// An index of their lasting modifiers, in the order in which they combine.
    pub(super) mods: ThinVec<Mod>,
    /// An index of the effects, on any actor, that follow this one.
    pub(super) watchers: ThinVec<Watcher>,
}

impl Effects {
    #[inline]
    pub(crate) fn mods(&self) -> &[Mod] {
        &self.mods
    }

    #[inline]
    pub(crate) fn watchers(&self) -> &[Watcher] {
        &self.watchers
    }

    #[inline]
    pub(super) fn insert(&mut self, effect: ActiveEffect, traits: Traits) -> u32 {
        let slot = self.next_slot();
        if !traits.is_empty() {
            self.notable.push(Notable {
                slot,
                traits,
                effect: effect.spec.effect.hash,
            });
        }
        *self.claim_slot() = Some(effect);
        slot
    }

    /// The slot that the next effect will get.
    #[inline]
    pub(super) fn next_slot(&self) -> u32 {
        self.free.last().copied().unwrap_or(self.slots.len() as u32)
    }

    /// Takes the [next slot](Self::next_slot), for an effect to be built in place.
    #[inline]
    pub(super) fn claim_slot(&mut self) -> &mut Option<ActiveEffect> {
        let slot = self
            .free
            .pop()
            .map_or(self.slots.len(), |slot| slot as usize);
        if slot == self.slots.len() {
            // Effects are large and most actors have few, so the list starts smaller than a `Vec` would.
            self.slots.reserve_exact(if slot == self.slots.capacity() {
                slot / 2 + 1
            } else {
                0
            });
            self.slots.push(None);
        }
        &mut self.slots[slot]
    }

    /// Drops, in place, an effect that has no traits.
    #[inline]
    pub(super) fn discard(&mut self, slot: u32) {
        self.slots[slot as usize] = None;
        self.free.push(slot);
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: u32) -> Option<ActiveEffect> {
        let effect = self.slots.get_mut(slot as usize)?.take()?;
        self.free.push(slot);
        if let Some(at) = self
            .notable
            .iter()
            .rposition(|notable| notable.slot == slot)
        {
            self.notable.remove(at);
        }
        Some(effect)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.free.clear();
        self.notable.clear();
        self.mods.clear();
        self.watchers.clear();
    }

    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&ActiveEffect> {
        self.slots.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: u32) -> Option<&mut ActiveEffect> {
        self.slots.get_mut(slot as usize)?.as_mut()
    }

    #[inline]
    pub(crate) fn find(&self, handle: EffectHandle) -> Option<u32> {
        match self.get(handle.hint.0) {
            Some(effect) if effect.id == handle.id => Some(handle.hint.0),
            _ => self.find_id(handle.id),
        }
    }

    pub(crate) fn find_id(&self, id: Id) -> Option<u32> {
        self.iter()
            .find(|(_, effect)| effect.id == id)
            .map(|(slot, _)| slot)
    }

    /// In no meaningful order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &ActiveEffect)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(slot, effect)| Some((slot, effect.as_ref()?)))
    }

    /// Oldest first.
    pub(crate) fn ordered(&self) -> SmallVec<[(u32, &ActiveEffect); 16]> {
        let mut all: SmallVec<[_; 16]> = self.iter().collect();
        all.sort_unstable_by_key(|(_, effect)| effect.seq);
        all
    }

    pub(super) fn ordered_slots(&self) -> SmallVec<[u32; 16]> {
        self.ordered().iter().map(|entry| entry.0).collect()
    }

    /// Those with a trait, oldest first.
    #[inline]
    pub(crate) fn with(&self, traits: Traits) -> impl Iterator<Item = (u32, &ActiveEffect)> {
        let slots = self
            .notable
            .iter()
            .filter(move |notable| notable.traits.intersects(traits));
        slots.filter_map(|notable| Some((notable.slot, self.get(notable.slot)?)))
    }
}

/// A definition that stays borrowed while the world changes.
pub(crate) enum DefRef<'a> {
    Registered(&'a Prepared),
    Built(std::sync::Arc<Prepared>),
}

impl std::ops::Deref for DefRef<'_> {
    type Target = Prepared;

    #[inline]
    fn deref(&self) -> &Prepared {
        match self {
            Self::Registered(def) => def,
            Self::Built(def) => def,
        }
    }
}

impl ActiveEffect {
    #[inline]
    pub(crate) fn def_ref<'a>(&self, schema: &'a SchemaData) -> DefRef<'a> {
        self.spec.built.clone().map_or_else(
            || DefRef::Registered(&schema.effects[self.def as usize]),
            DefRef::Built,
        )
    }
}
