//! The lasting effects on one actor.

use std::num::NonZeroU64;

use smallvec::SmallVec;

use thin_vec::ThinVec;

use super::SharedSpec;
use super::plan::Plan;
use super::{Prepared, Spec, Specs};
use crate::attribute::{Mods, Watchers};
use crate::handle::{ActorId, EffectHandle, Id};
use crate::runtime::TimerKind;
use crate::schema::SchemaData;
use crate::state::{FEW, Roster, Row, push_sparing};
use crate::time::{FORGIVEN, Fine, LAST_TICK, due_tick, fine};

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
#[repr(C)] // What a timer and a cooldown's check read comes first.
pub(crate) struct ActiveEffect {
    /// When it ends, unless it is infinite.
    pub(crate) end: Option<Fine>,
    /// Its definition's number in the schema, or `u32::MAX` if the spec has its own.
    pub(super) def: u32,
    pub(crate) inhibited: bool,
    /// Whether its clock is stopped: see [`super::pause`].
    pub(super) paused: bool,
    /// Its order of creation.
    pub(crate) seq: u64,
    /// When each stack ends, soonest first, if they end apart.
    pub(super) stack_ends: SmallVec<[Fine; 2]>,
    /// Its period, or 0, and when it next executes.
    pub(super) period: Fine,
    pub(super) next: Fine,
    pub(crate) spec: SharedSpec,
    pub(crate) id: Id,
    pub(crate) stacks: u32,
    /// How many periods it has executed.
    pub(super) executions: u32,
    /// How many times it has resumed after being inhibited.
    pub(super) resumes: u32,
    /// The tick of its first application.
    pub(super) applied: u64,
    /// The length of one application, unless it is infinite.
    pub(crate) duration: Option<Fine>,
    /// The magnitude of one stack of each lasting modifier. NaN if it is hidden from this client.
    pub(super) magnitudes: SmallVec<[f32; 4]>,
}

impl ActiveEffect {
    /// One stack, applied at `tick`, with no magnitudes yet.
    #[inline(always)]
    pub(super) fn new(
        id: Id,
        def: u32,
        spec: SharedSpec,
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
            paused: false,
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

    /// Gives each stack a timer of its own.
    pub(super) fn end_stacks_apart(&mut self) {
        if let Some(end) = self.end {
            self.stack_ends.resize(self.stacks as usize, end);
        }
    }

    /// This application as the stack that it joins: with the identity and the history of that.
    pub(super) fn in_place_of(self, stack: &Self) -> Self {
        #[rustfmt::skip]
let Self {
            id, seq, inhibited, executions, resumes, applied,
            def: _, paused: _, stacks: _, duration: _, end: _, period: _, next: _, stack_ends: _, magnitudes: _, spec: _,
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
        let tick = self.due_by_own_clock(kind)?;
        // A paused effect has something due only when it has been advanced, and then at once.
        if self.paused {
            (tick <= LAST_TICK).then_some(0)
        } else {
            Some(tick)
        }
    }

    #[inline(always)]
    fn due_by_own_clock(&self, kind: TimerKind) -> Option<u64> {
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
#[repr(C)] // What every change reads comes first.
pub(crate) struct Effects {
    /// All the traits that they have, so that most questions about them need not leave the actor.
    traits: Traits,
    /// The last slot to be vacated, if it is still vacant.
    vacant: u32,
    pub(super) watchers: Watchers,
    pub(super) mods: Mods,
    slots: ThinVec<Place>,
    /// Those with any traits, oldest first.
    notable: Roster<Notable>,
    /// All the tags that they answer to.
    watched_tags: u64,
}

#[derive(Clone)]
enum Place {
    Taken(ActiveEffect),
    /// With the slot that was vacated before it, and how many are vacant with this one.
    Vacant(u32, u32),
}

#[derive(Clone, Copy, Debug)]
struct Notable {
    slot: u32,
    traits: Traits,
    /// See [`Spec::stack_key`].
    stack: NonZeroU64,
    watched_tags: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Stack(NonZeroU64),
    With(u8),
}

impl Row for Notable {
    type Group = Kind;

    fn key(&self) -> u64 {
        self.slot.into()
    }

    fn groups(&self) -> impl Iterator<Item = Kind> {
        let kind = |one| match one {
            Traits::STACKS => Kind::Stack(self.stack),
            _ => Kind::With(one.bits()),
        };
        self.traits.iter().map(kind)
    }

    #[inline(always)]
    fn is_in(&self, kind: Kind) -> bool {
        match kind {
            Kind::Stack(stack) => self.stack == stack && self.traits.contains(Traits::STACKS),
            Kind::With(one) => self.traits.bits() & one != 0,
        }
    }
}

impl Spec {
    /// A hash that is the same for the applications that may join one stack.
    fn stack_key(&self, def: &Prepared) -> NonZeroU64 {
        let by_source = def.stacking.as_ref().is_some_and(|it| it.by_source);
        let source = self.source.filter(|_| by_source).map_or(0, ActorId::bits);
        NonZeroU64::new(def.id.hash ^ source).unwrap_or(NonZeroU64::MAX)
    }
}

impl Effects {
    /// Reads the place that the next effect will take, and the index: see `runtime::prefetch`.
    #[inline]
    pub(crate) fn prefetch(&self) {
        let next = self.slots.get(self.vacant as usize);
        std::hint::black_box(next.is_some_and(|place| matches!(place, Place::Vacant(..))));
        std::hint::black_box(self.notable.places().len());
    }

    #[inline]
    pub(crate) fn mods(&self) -> &Mods {
        &self.mods
    }

    #[inline]
    pub(crate) fn watchers(&self) -> &Watchers {
        &self.watchers
    }

    /// Adds an effect, which is built in its slot.
    #[inline(always)]
    pub(super) fn insert(&mut self, def: &Prepared, effect: impl FnOnce() -> ActiveEffect) -> u32 {
        let slot = match self.slots.get(self.vacant as usize) {
            Some(&Place::Vacant(earlier, _)) => std::mem::replace(&mut self.vacant, earlier),
            _ => self.grow(),
        };
        let place = &mut self.slots[slot as usize];
        // It is vacant, so there is nothing to drop.
        std::mem::forget(std::mem::replace(place, Place::Taken(effect())));
        if !def.plan.traits.is_empty() {
            self.note(slot, def);
        }
        slot
    }

    fn grow(&mut self) -> u32 {
        push_sparing(&mut self.slots, Place::Vacant(0, 0));
        self.slots.len() as u32 - 1
    }

    #[inline(always)]
    fn vacancies(&self) -> u32 {
        match self.slots.get(self.vacant as usize) {
            Some(&Place::Vacant(_, count)) => count,
            _ => 0,
        }
    }

    fn note(&mut self, slot: u32, def: &Prepared) {
        let Plan {
            traits,
            watched_tags,
            ..
        } = def.plan;
        if let Some(stack) = self.get(slot).map(|effect| effect.spec.stack_key(def)) {
            self.notable.push(Notable {
                slot,
                traits,
                stack,
                watched_tags,
            });
            self.traits |= traits;
            self.watched_tags |= watched_tags;
        }
    }

    /// Takes an effect out, and gives its spec.
    #[inline(always)]
    pub(super) fn remove(&mut self, slot: u32, plan: &Plan) -> Option<SharedSpec> {
        let count = self.vacancies();
        let place = self
            .slots
            .get_mut(slot as usize)
            .filter(|place| matches!(place, Place::Taken(_)))?;
        let earlier = if count == 0 { u32::MAX } else { self.vacant };
        let spec = match std::mem::replace(place, Place::Vacant(earlier, count + 1)) {
            Place::Taken(effect) => effect.spec,
            Place::Vacant(..) => return None,
        };
        self.vacant = slot;

        if !plan.traits.is_empty() {
            self.unnote(slot);
        }
        Some(spec)
    }

    fn unnote(&mut self, slot: u32) {
        self.notable.remove(slot.into());
        if self.notable.places().len() <= FEW {
            self.traits = self.notable.iter().map(|one| one.traits).collect();
            self.watched_tags = self
                .notable
                .iter()
                .fold(0, |all, one| all | one.watched_tags);
        } else {
            // Among many, the summary of stacks and of tags may stay too wide.
            let is_left = |one: &Traits| *one == Traits::STACKS || self.with(*one).next().is_some();
            self.traits = self.traits.iter().filter(is_left).collect();
        }
    }

    pub(super) fn clear(&mut self, specs: &mut Specs) {
        for place in self.slots.drain(..) {
            if let Place::Taken(effect) = place {
                specs.recycle(effect.def, effect.spec);
            }
        }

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

    /// Those with a trait other than `STACKS`, oldest first.
    #[inline]
    pub(crate) fn with(&self, one: Traits) -> impl Iterator<Item = (u32, &ActiveEffect)> {
        self.notable(one, Kind::With(one.bits()))
    }

    /// Those that a spec may stack with, oldest first.
    #[inline]
    pub(super) fn stacks_for(
        &self,
        def: &Prepared,
        spec: &Spec,
    ) -> impl Iterator<Item = (u32, &ActiveEffect)> + use<'_> {
        self.notable(Traits::STACKS, Kind::Stack(spec.stack_key(def)))
    }

    #[inline(always)]
    fn notable(&self, one: Traits, kind: Kind) -> impl Iterator<Item = (u32, &ActiveEffect)> {
        let mut from = self.any(one).then_some(0);
        std::iter::from_fn(move || {
            let (at, notable) = self.notable.next_in(kind, from?)?;
            from = Some(at + 1);
            Some((notable.slot, self.get(notable.slot)?))
        })
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.vacancies() as usize
    }

    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&ActiveEffect> {
        match self.slots.get(slot as usize)? {
            Place::Taken(effect) => Some(effect),
            Place::Vacant(..) => None,
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: u32) -> Option<&mut ActiveEffect> {
        match self.slots.get_mut(slot as usize)? {
            Place::Taken(effect) => Some(effect),
            Place::Vacant(..) => None,
        }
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
        self.slots
            .iter()
            .enumerate()
            .filter_map(|(slot, place)| match place {
                Place::Taken(effect) => Some((slot as u32, effect)),
                Place::Vacant(..) => None,
            })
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
