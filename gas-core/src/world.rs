//! The world: all the gameplay state of one match. It is a thin front; each concept's folder has its rules.

mod calls;
mod spawn;
mod window;

use std::fmt;

pub use calls::WithHost;
pub use spawn::{Spawning, Summoning};

use crate::ability::Ability;
use crate::attribute::AttributeSet;
use crate::component::Component;
use crate::effect::{EffectRef, Explanation, Spec};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::{ActorId, EffectHandle};
use crate::host::Host;
use crate::id::{Attribute, Tag};
use crate::runtime::{ActorRef, Run, Store, View};
use crate::schema::Schema;

/// All the gameplay state of one match.
///
/// The same schema, seed and calls give the same state on every machine. Calls that can run
/// ability code also exist on [`with`](Self::with), which lends that code the game's engine.
#[derive(Clone)]
pub struct World {
    pub(crate) schema: Schema,
    pub(crate) store: Store,
}

impl World {
    /// An empty world at tick 0, with seed 0.
    pub fn new(schema: Schema) -> Self {
        Self::with_seed(schema, 0)
    }

    /// An empty world at tick 0, whose random rolls follow from `seed`.
    pub fn with_seed(schema: Schema, seed: u64) -> Self {
        let store = Store::new(seed);
        Self { schema, store }
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The current tick.
    pub fn now(&self) -> u64 {
        self.store.now
    }

    /// Whether this world has the last word: anywhere but on a client.
    pub fn is_authority(&self) -> bool {
        self.store.is_authority()
    }

    /// Lends the game's engine to the ability code that the next calls run.
    #[inline]
    pub fn with<'a>(&'a mut self, host: &'a mut dyn Host) -> WithHost<'a> {
        WithHost { world: self, host }
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        let (schema, store) = (&self.schema.0, &self.store);
        View { schema, store }
    }

    #[inline(always)]
    pub(crate) fn call<R>(
        &mut self,
        host: &mut dyn Host,
        work: impl FnOnce(&mut Run<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let run = Run {
            shared: &self.schema,
            schema: &self.schema.0,
            store: &mut self.store,
            host,
        };
        run.call(work)
    }

    /// Everything that can be read about an actor.
    #[inline(always)]
    pub fn actor(&self, actor: ActorId) -> Result<ActorRef<'_>, Error> {
        self.view().actor(actor)
    }

    /// Every actor, in a fixed order.
    pub fn actors(&self) -> impl Iterator<Item = ActorRef<'_>> {
        self.store.living().map(|who| self.view().actor_at(who))
    }

    /// Whether an actor exists here.
    pub fn contains(&self, actor: ActorId) -> bool {
        self.store.find(actor).is_some()
    }

    /// An actor's values of one set.
    ///
    /// ```
    #[doc = include_str!("example_game.txt")]
    /// assert_eq!(world.get::<Vitals>(hero)?.health(), 100.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::StaleActor`] if the actor is gone, and [`Error::Missing`] if it lacks the set.
    #[inline(always)]
    pub fn get<S: AttributeSet>(&self, actor: ActorId) -> Result<S::View<'_>, Error> {
        self.actor(actor)?.get::<S>()
    }

    /// The current value of an attribute.
    #[inline]
    pub fn value(&self, actor: ActorId, attribute: Attribute) -> Result<f32, Error> {
        self.actor(actor)?.value(attribute)
    }

    /// The base value of an attribute.
    #[inline]
    pub fn base(&self, actor: ActorId, attribute: Attribute) -> Result<f32, Error> {
        self.actor(actor)?.base(attribute)
    }

    /// How an attribute's current value came about.
    pub fn explain(&self, actor: ActorId, attribute: Attribute) -> Result<Explanation, Error> {
        self.actor(actor)?.explain(attribute)
    }

    /// Whether an actor holds a tag or one of its descendants.
    #[inline]
    pub fn has_tag(&self, actor: ActorId, tag: Tag) -> Result<bool, Error> {
        let family = self.schema.0.tags.family(tag);
        let family = family.ok_or_else(|| tag.unregistered())?;
        Ok(self.actor(actor)?.state.tags.has_in(family))
    }

    /// An actor's component.
    pub fn component<C: Component>(&self, actor: ActorId) -> Result<&C, Error> {
        self.actor(actor)?.component()
    }

    /// A lasting effect.
    pub fn effect(&self, handle: EffectHandle) -> Result<EffectRef<'_>, Error> {
        self.actor(handle.actor)?.effect(handle)
    }

    /// Makes every check of an activation without activating. The error is the first that fails.
    #[inline]
    pub fn can_activate<A: Ability>(&self, actor: ActorId) -> Result<(), Error> {
        self.view().can_activate(actor, A::ID)
    }

    /// Captures a spec's source now, so that it can be stored and applied after the source is gone.
    pub fn capture(&self, spec: impl Into<Spec>) -> Result<Spec, Error> {
        self.view().capture(spec.into())
    }

    /// A number from 0 up to 1, from the world's seeded generator. A client has none.
    pub fn random(&mut self) -> Result<f32, Error> {
        self.store.require_authority()?;
        Ok(self.store.random())
    }

    /// Takes all that has happened since the last drain, oldest first.
    ///
    /// ```
    #[doc = include_str!("example_game.txt")]
    /// world.apply(STAB, orc)?;
    /// let lost = world.drain_events().find_map(|event| match event {
    ///     Event::AttributeChanged { actor, old, new, .. } if actor == orc => Some(old - new),
    ///     _ => None,
    /// });
    /// assert_eq!(lost, Some(15.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.store.events.drain()
    }

    /// Shows all that has happened since the last drain, oldest first, and then drops it. It is
    /// quicker than [`drain_events`](Self::drain_events), because no event is moved.
    #[inline]
    pub fn read_events(&mut self, each: impl FnMut(&Event)) {
        self.store.events.read(each);
    }

    /// Takes the oldest event. Unlike [`drain_events`](Self::drain_events), it leaves the world
    /// free to be changed between events.
    pub fn next_event(&mut self) -> Option<Event> {
        self.store.events.next()
    }

    /// Chooses which kinds of events are kept for the game. Tasks and triggers hear all kinds regardless.
    pub fn keep_events(&mut self, kinds: EventKinds) {
        self.store.events.kept = kinds;
    }

    /// The kinds that [`keep_events`](Self::keep_events) chose.
    pub fn kept_events(&self) -> EventKinds {
        self.store.events.kept
    }

    /// Sets how many undrained events are kept: 131,072 by default, and at least 16. Past it the
    /// oldest are dropped, and [`Event::Overflowed`] says how many.
    pub fn set_event_limit(&mut self, limit: usize) {
        self.store.events.limit = limit.max(16);
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actors = self.store.living().count();
        f.debug_struct("World")
            .field("now", &self.now())
            .field("actors", &actors)
            .finish_non_exhaustive()
    }
}
