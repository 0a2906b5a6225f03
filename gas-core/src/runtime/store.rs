//! All of a world's state, apart from its schema.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::cascade::Cascade;
use super::events::Events;
use super::timers::Timers;
use super::undo::Copies;
use super::{Actor, Window};
use crate::ability::{Activation, GameplayEvent, Witness};
use crate::attribute::{Arena, Search, Undo};
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex};
use crate::net::Role;
use crate::state::{ActorState, Local, Placed};
use crate::task::AnyTask;

/// A flag that readers can raise, and say which attribute it was for.
#[derive(Debug, Default)]
pub(crate) struct Flag(AtomicU32);

impl Flag {
    const RAISED: u32 = 1;
    /// This and above: raised for an attribute, with its number added.
    const ATTRIBUTE: u32 = 2;

    #[cold]
    pub(crate) fn raise(&self) {
        self.0.fetch_max(Self::RAISED, Ordering::Relaxed);
    }

    #[cold]
    pub(crate) fn raise_for(&self, attribute: u32) {
        self.0.store(Self::ATTRIBUTE + attribute, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn is_raised(&mut self) -> bool {
        *self.0.get_mut() != 0
    }

    #[inline]
    pub(crate) fn take(&mut self) -> bool {
        std::mem::take(self.0.get_mut()) != 0
    }

    /// Lowers it, and gives the number of the attribute that it was raised for.
    pub(crate) fn take_attribute(&mut self) -> Option<u32> {
        std::mem::take(self.0.get_mut()).checked_sub(Self::ATTRIBUTE)
    }

    pub(crate) fn take_shared(&self) -> bool {
        self.0.swap(0, Ordering::Relaxed) != 0
    }
}

impl Clone for Flag {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Spare allocations, so that steady state makes none. They are no part of the state.
#[derive(Default)]
pub(crate) struct Pools {
    #[allow(clippy::vec_box)]
    pub(crate) activations: Vec<Box<Activation>>,
    /// By kind of task.
    pub(crate) tasks: Vec<Vec<Box<dyn AnyTask>>>,
    /// Both by ability.
    #[allow(clippy::vec_box)]
    pub(crate) frames: Vec<Vec<Box<crate::task::body::Frame>>>,
    pub(crate) bodies: Vec<Vec<Box<dyn crate::ability::Body>>>,
    pub(crate) events: VecDeque<Arc<GameplayEvent>>,
    pub(crate) search: Search,
    pub(crate) bytes: Vec<u8>,
    /// All zeros, for a what-if's `live`.
    pub(super) unlit: Vec<u32>,
    pub(crate) specs: crate::effect::Specs,
    pub(super) copies: Copies,
}

impl Clone for Pools {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    // The state: what is saved and hashed.
    pub(crate) now: u64,
    pub(crate) rng: Pcg32,
    /// Counts the ids made outside any window.
    pub(crate) serial: u64,
    /// Orders all that has a timer by creation. The tick is in the high bits, so that a client can
    /// order the server's effects among its own.
    pub(crate) seq: u64,
    pub(crate) actors: Vec<Actor>,
    pub(crate) values: Arena,
    /// Each place's generation while its actor lives, and 0 otherwise. It is apart from the actors, so
    /// that checking a handle seldom misses the cache.
    pub(super) live: Vec<u32>,
    /// Vacant places, reused from the end.
    pub(crate) free: Vec<ActorIndex>,
    pub(crate) teams: std::collections::BTreeMap<crate::PlayerId, super::Team>,

    // Indexes, which follow from the state.
    pub(crate) timers: Timers,
    /// The actors with held or buffered input to try each tick. Each tick sorts them, and drops
    /// those that have none left or are gone.
    pub(crate) eager: Vec<ActorIndex>,
    /// The actors that have had a [`Movement`](crate::Movement) since the last tick, which tidies the list.
    pub(crate) movers: Vec<ActorIndex>,

    /// Whether any actor has ever had a master.
    pub(crate) has_pets: bool,

    // What the game and the network read.
    pub(crate) events: Events,
    /// Tells this world's handles from another's. It is random, and no part of the state.
    pub(crate) stamp: u32,
    pub(crate) role: Role,

    // The call in progress. Between calls these are at rest.
    /// The effective tick: `now`, or earlier for a late command or a replay.
    pub(crate) effective_tick: u64,
    pub(crate) window: Window,
    /// The window that the game has opened around its calls.
    pub(crate) outer_window: Window,
    /// The ids made in the open windows.
    pub(crate) made: Vec<u64>,
    pub(crate) undo: Vec<Undo>,
    /// The first error from a place that cannot return one, such as a hook.
    pub(crate) fault: Option<Box<Error>>,
    /// Raised on a client when a value hidden from it, or a random roll, was needed.
    pub(crate) unpredictable: Flag,
    pub(crate) witness: Witness,
    /// The grant that is starting, while nothing has changed since its cooldown and costs were checked.
    pub(crate) checked: crate::handle::Id,
    /// The actor that is despawning, whose values others have already frozen.
    pub(crate) leaving: Option<ActorIndex>,

    /// Set during a replay, which gives no events and runs no ability code.
    pub(crate) replaying: bool,
    /// The attributes whose modifiers have changed, while working them out is put off.
    pub(crate) deferred: Option<Vec<u32>>,
    /// Set in the world of a what-if.
    pub(crate) trial: Option<Box<super::what_if::Trial>>,
    pub(crate) cascade: Cascade,
    pub(crate) pools: Pools,
}

impl Store {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            now: 0,
            rng: Pcg32::new(crate::name::mix(seed, 0), seed),
            serial: 0,
            seq: 0,
            actors: Vec::new(),
            values: Arena::default(),
            live: Vec::new(),
            free: Vec::new(),
            timers: Timers::default(),
            eager: Vec::new(),
            movers: Vec::new(),
            teams: Default::default(),
            events: Events::default(),
            stamp: (RandomState::new().hash_one(0) as u32).max(1),
            role: Role::default(),
            effective_tick: 0,
            window: Window::CLOSED,
            outer_window: Window::CLOSED,
            made: Vec::new(),
            undo: Vec::new(),
            fault: None,
            unpredictable: Flag::default(),
            witness: Witness::default(),
            checked: crate::handle::Id::NONE,
            leaving: None,

            replaying: false,
            deferred: None,
            trial: None,
            has_pets: false,
            cascade: Cascade::default(),
            pools: Pools::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn find(&self, id: ActorId) -> Option<ActorIndex> {
        let live = *self.live.get(id.index.get())?;
        (live == id.generation.get() && (id.world == self.stamp || id.world == 0))
            .then_some(id.index)
    }

    #[inline(always)]
    pub(crate) fn index(&self, id: ActorId) -> Result<ActorIndex, Error> {
        self.find(id).ok_or_else(|| self.not_found(id))
    }

    #[cold]
    fn not_found(&self, actor: ActorId) -> Error {
        if actor.world == self.stamp || actor.world == 0 {
            Error::StaleActor { actor }
        } else {
            Error::ForeignHandle { actor }
        }
    }

    #[inline(always)]
    pub(crate) fn id(&self, who: ActorIndex) -> ActorId {
        ActorId {
            index: who,
            generation: self.actor(who).generation,
            world: self.stamp,
        }
    }

    pub(crate) fn living(&self) -> impl Iterator<Item = ActorIndex> {
        ActorIndex::below(self.actors.len())
            .zip(&self.live)
            .filter(|(_, live)| **live != 0)
            .map(|(who, _)| who)
    }

    pub(crate) fn is_live(&self, who: ActorIndex) -> bool {
        self.live.get(who.get()).is_some_and(|&live| live != 0)
    }

    /// Says whether an actor of the place's generation lives there.
    pub(crate) fn set_live(&mut self, who: ActorIndex, lives: bool) {
        self.live[who] = if lives {
            self.actors[who].generation.get()
        } else {
            0
        };
    }

    /// Adds a vacant place.
    pub(crate) fn add_place(&mut self, generation: NonZeroU32) -> ActorIndex {
        let count = self.actors.len();
        if count == self.actors.capacity() {
            // An actor is large, so doubling would leave much unused.
            self.actors.reserve_exact(count / 32 + 4);
            self.live.reserve_exact(count / 32 + 4);
        }
        self.actors.push(Actor::vacant(generation));
        self.live.push(0);
        self.values.set_places(count + 1);
        ActorIndex(count as u32)
    }

    pub(crate) fn remove_last_place(&mut self) {
        self.actors.pop();
        self.live.pop();
        self.values.set_places(self.actors.len());
    }

    /// Empties a place.
    pub(super) fn clear_place(&mut self, who: ActorIndex) {
        let actor = &mut self.actors[who];
        let dirty = actor.dirty;
        *actor = Actor::vacant(actor.generation);
        actor.dirty = dirty;
        self.values.clear(who);
        self.set_live(who, false);
    }

    /// An actor's state with its attribute values, which a plain clone lacks.
    pub(crate) fn copy_state(&self, who: ActorIndex) -> ActorState {
        let mut copy = self.state(who).clone();
        self.values.copy_out(who, &mut copy.attributes);
        copy
    }

    /// Takes an actor's state with its values, and leaves the buffers of a `spare` one to be filled.
    pub(crate) fn take_state(&mut self, who: ActorIndex, mut spare: ActorState) -> ActorState {
        let mut attributes = std::mem::take(&mut spare.attributes);
        self.values.copy_out(who, &mut attributes);
        ActorState {
            attributes,
            ..std::mem::replace(&mut self.actors[who].state, spare)
        }
    }

    /// Puts back a state that was copied or taken.
    pub(crate) fn put_state(&mut self, who: ActorIndex, mut state: ActorState) {
        self.values
            .copy_in(who, &std::mem::take(&mut state.attributes));
        self.actors[who].held = state.holds.summary();
        self.actors[who].state = state;
    }

    #[inline]
    pub(crate) fn actor(&self, who: ActorIndex) -> &Actor {
        &self.actors[who]
    }

    #[inline]
    pub(crate) fn state(&self, who: ActorIndex) -> &ActorState {
        &self.actor(who).state
    }

    /// The only way to change what is replicated, so that no change goes unreported.
    #[inline(always)]
    pub(crate) fn change<P: Placed>(&mut self, who: ActorIndex) -> &mut P {
        self.mark_dirty(who, P::DIRTY);
        P::of(&mut self.actors[who].state)
    }

    #[inline]
    pub(crate) fn local(&self, who: ActorIndex) -> &Local {
        self.actor(who).local()
    }

    #[inline]
    pub(crate) fn local_mut(&mut self, who: ActorIndex) -> &mut Local {
        self.actors[who].local.get_or_insert_default()
    }

    #[inline]
    pub(crate) fn next_seq(&mut self) -> u64 {
        self.seq += 1;
        self.seq
    }

    pub(crate) fn set_now(&mut self, now: u64) {
        (self.now, self.effective_tick) = (now, now);
        self.seq = self.seq.max(now << 24);
    }

    /// A number from 0 up to 1. A client cannot know it, so there it is 0.5.
    pub(crate) fn random(&mut self) -> f32 {
        if self.cannot_know() {
            return 0.5;
        }
        if let Some(trial) = &self.trial {
            return trial.roll;
        }
        (self.rng.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// The fault so far, which stays.
    #[inline]
    pub(crate) fn check_fault(&self) -> Result<(), Error> {
        self.fault
            .as_deref()
            .map_or(Ok(()), |fault| Err(fault.clone()))
    }

    #[cold]
    pub(crate) fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(Box::new(error));
    }
}
