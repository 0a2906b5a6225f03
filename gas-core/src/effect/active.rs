//! The lasting effects on one actor.

use std::sync::Arc;

use smallvec::SmallVec;

use thin_vec::ThinVec;

use super::plan::Plan;
use super::{Prepared, Spec};
use crate::attribute::{Mods, Watchers};
use crate::handle::{EffectHandle, Id};
use crate::runtime::TimerKind;
use crate::schema::SchemaData;
use crate::state::push_sparing;
use crate::time::{FORGIVEN, Fine, due_tick, fine};

bitflags::bitflags! {
    /// The reasons for which an effect has to be found among an actor's others.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        const STACKS = 1;
        const WATCHES_TAGS = 1 << 1;
        /// It has immunities or interceptors.
        const GUARDS = 1 << 2;
        const BLOCKS = 1 << 3;
    }
}

/// The spec is apart, since a tick seldom needs it and it is larger than all the rest.
#[derive(Clone, Debug)]
pub(crate) struct ActiveEffect {
    pub(crate) id: Id,
    /// Its order of creation.
    pub(crate) seq: u64,
    /// Its definition's number in the schema, or `u32::MAX` if the spec has its own.
    pub(super) def: u32,
    pub(crate) stacks: u32,
    pub(crate) inhibited: bool,
    /// How many periods it has executed.
    pub(super) executions: u32,
    /// How many times it has resumed after being inhibited.
    pub(super) resumes: u32,
    /// The tick of its first application.
    pub(super) applied: u64,
    /// The length of one application, and when the effect ends; both absent if it is infinite.
    pub(crate) duration: Option<Fine>,
    pub(crate) end: Option<Fine>,
    /// Its period, or 0, and when it next executes.
    pub(super) period: Fine,
    pub(super) next: Fine,
    /// When each stack ends, soonest first, if they end apart.
    pub(super) stack_ends: SmallVec<[Fine; 2]>,
    /// The magnitude of one stack of each lasting modifier. NaN if it is hidden from this client.
    pub(super) magnitudes: SmallVec<[f32; 4]>,
    pub(crate) spec: Arc<Spec>,
}

impl ActiveEffect {
    /// One stack, applied at `tick`, with no magnitudes yet.
    #[inline]
    pub(super) fn new(
        id: Id,
        def: u32,
        spec: Arc<Spec>,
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
        let built = || self.spec.built.as_deref();
        let def = schema.effects.get(self.def as usize).or_else(built);
        def.expect("an effect is either registered or built")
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
    pub(super) fn strength(&self, def: &Prepared) -> f32 {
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

/// Effects keep their slot for life. Which slot they get never affects behaviour: order is by `seq`.
#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub(super) slots: ThinVec<Option<ActiveEffect>>,
    free: ThinVec<u32>,
    /// Those with any traits, oldest first.
    notable: ThinVec<Notable>,
    /// All the traits that they have, and all the tags that they answer to, so that most questions
    /// about them need not leave the actor.
    traits: Traits,
    watched_tags: u64,
    pub(super) mods: Mods,
    pub(super) watchers: Watchers,
}

#[derive(Clone, Copy, Debug)]
struct Notable {
    slot: u32,
    def: u32,
    traits: Traits,
    watched_tags: u64,
}

impl Effects {
    #[inline]
    pub(crate) fn mods(&self) -> &Mods {
        &self.mods
    }

    #[inline]
    pub(crate) fn watchers(&self) -> &Watchers {
        &self.watchers
    }

    #[inline]
    pub(super) fn insert(&mut self, effect: ActiveEffect, plan: &Plan) -> u32 {
        let slot = self.free.pop().unwrap_or(self.slots.len() as u32);
        let (traits, watched_tags) = (plan.traits, plan.watched_tags);
        if !traits.is_empty() {
            self.notable.push(Notable {
                slot,
                def: effect.def,
                traits,
                watched_tags,
            });
            self.traits |= traits;
            self.watched_tags |= watched_tags;
        }
        match self.slots.get_mut(slot as usize) {
            Some(vacant) => *vacant = Some(effect),
            None => push_sparing(&mut self.slots, Some(effect)),
        }
        slot
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: u32, plan: &Plan) -> Option<ActiveEffect> {
        let effect = self.slots.get_mut(slot as usize)?.take()?;
        self.free.push(slot);
        if !plan.traits.is_empty() {
            self.notable.retain(|notable| notable.slot != slot);
            self.traits = self.notable.iter().map(|notable| notable.traits).collect();
            self.watched_tags = self
                .notable
                .iter()
                .fold(0, |all, one| all | one.watched_tags);
        }
        Some(effect)
    }

    pub(super) fn clear(&mut self, specs: &mut Specs) {
        self.slots
            .drain(..)
            .flatten()
            .for_each(|effect| specs.recycle(effect.spec));
        self.free.clear();
        self.notable.clear();
        self.mods.clear();
        self.watchers.clear();
        (self.traits, self.watched_tags) = Default::default();
    }

    #[inline]
    pub(super) fn any(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// Whether any may answer to one of the tags that these bits stand for.
    #[inline]
    pub(super) fn may_watch(&self, tag_bits: u64) -> bool {
        self.watched_tags & tag_bits != 0
    }

    /// Those with a trait, oldest first.
    #[inline]
    pub(crate) fn with(&self, traits: Traits) -> impl Iterator<Item = (u32, &ActiveEffect)> {
        self.notable(traits, None)
    }

    /// The same, but with a `def` only those of that definition.
    #[inline]
    pub(super) fn notable(
        &self,
        traits: Traits,
        def: Option<u32>,
    ) -> impl Iterator<Item = (u32, &ActiveEffect)> {
        let all: &[Notable] = if self.any(traits) { &self.notable } else { &[] };
        let wanted = move |one: &&Notable| {
            one.traits.intersects(traits) && def.is_none_or(|def| def == one.def)
        };
        all.iter()
            .filter(wanted)
            .filter_map(|one| Some((one.slot, self.get(one.slot)?)))
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.free.len()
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
        let built = || Some(DefRef::Built(self.spec.built.clone()?));
        let def = schema
            .effects
            .get(self.def as usize)
            .map(DefRef::Registered);
        def.or_else(built)
            .expect("an effect is either registered or built")
    }
}

/// The allocations of specs, so that steady state makes none. They are no part of the state.
#[derive(Default)]
pub(crate) struct Specs {
    /// For each registered effect, a spec that says nothing else. All such applications share it.
    bare: Vec<Option<Arc<Spec>>>,
    spare: Vec<Arc<Spec>>,
}

impl Specs {
    #[inline]
    pub(super) fn share(&mut self, def: u32, spec: &Spec) -> Arc<Spec> {
        if spec.is_bare() {
            let count = self.bare.len().max(def as usize + 1);
            self.bare.resize(count, None);
            return self.bare[def as usize]
                .get_or_insert_with(|| Arc::new(spec.clone()))
                .clone();
        }
        let Some(mut shared) = self.spare.pop() else {
            return Arc::new(spec.clone());
        };
        *Arc::make_mut(&mut shared) = spec.clone();
        shared
    }

    #[inline]
    pub(super) fn recycle(&mut self, spec: Arc<Spec>) {
        if Arc::strong_count(&spec) == 1 {
            self.spare.push(spec);
        }
    }
}
