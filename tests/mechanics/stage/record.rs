//! What one machine saw, tick by tick.

use gas_core::prelude::*;

/// A value to the four decimals that tests compare.
pub fn rounded(value: f32) -> f32 {
    ((f64::from(value) * 1e4).round() / 1e4) as f32
}

/// One machine's world and engine at the end of each tick of the script, and its events.
pub struct Record<H = ()> {
    pub(super) name: &'static str,
    pub(super) last: u64,
    frames: Vec<(World, H)>,
    /// These go on a little past the last tick.
    pub(super) events: Vec<(u64, Event)>,
    /// The script's failed calls, and the failures that had no caller.
    pub errors: Vec<(u64, Error)>,
}

impl<H> Record<H> {
    pub(super) fn new(name: &'static str, last: u64) -> Self {
        Self {
            name,
            last,
            frames: Vec::new(),
            events: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub(super) fn keep(&mut self, tick: u64, world: &mut World, engine: &H)
    where
        H: Clone,
    {
        while let Some(event) = world.next_event() {
            // The test harness shows this when a test fails.
            println!(
                "{:>16} {tick:>4}  {}",
                self.name,
                event.describe(world.schema())
            );
            if let Event::Failed { error, .. } = &event {
                self.errors.push((tick, Error::clone(error)));
            }
            self.events.push((tick, event));
        }
        // On a bad link a client can skip ticks.
        while self.frames.len() as u64 <= tick.min(self.last) {
            self.frames.push((world.clone(), engine.clone()));
        }
    }

    /// The world at the end of a tick.
    pub fn at(&self, tick: u64) -> &World {
        &self.frames[tick as usize].0
    }

    /// The engine at the end of a tick.
    pub fn engine(&self, tick: u64) -> &H {
        &self.frames[tick as usize].1
    }

    /// An actor at the end of a tick.
    #[track_caller]
    pub fn actor(&self, tick: u64, actor: ActorId) -> ActorRef<'_> {
        self.at(tick).actor(actor).unwrap()
    }

    /// An attribute at the end of a tick.
    #[track_caller]
    pub fn value(&self, tick: u64, actor: ActorId, attribute: Attribute) -> f32 {
        rounded(self.actor(tick, actor).value(attribute).unwrap())
    }

    /// What `read` gives for an actor on tick 0, and on each tick on which that changes.
    #[track_caller]
    pub fn trace<T: PartialEq>(
        &self,
        actor: ActorId,
        read: impl Fn(ActorRef) -> Result<T, Error>,
    ) -> Vec<(u64, T)> {
        let mut trace = Vec::new();
        for tick in 0..=self.last {
            trace.push((tick, read(self.actor(tick, actor)).unwrap()));
        }
        trace.dedup_by(|later, earlier| later.1 == earlier.1);
        trace
    }

    /// The [`trace`](Self::trace) of an attribute.
    pub fn values(&self, actor: ActorId, attribute: Attribute) -> Vec<(u64, f32)> {
        self.trace(actor, |actor| actor.value(attribute).map(rounded))
    }

    /// The [`trace`](Self::trace) of whether an actor has a tag.
    pub fn holds(&self, actor: ActorId, tag: Tag) -> Vec<(u64, bool)> {
        self.trace(actor, |actor| Ok(actor.has_tag(tag)))
    }

    /// The [`trace`](Self::trace) of an effect's stacks.
    pub fn stacks(&self, actor: ActorId, effect: EffectId) -> Vec<(u64, u32)> {
        self.trace(actor, |actor| Ok(actor.stacks(effect)))
    }

    /// The [`trace`](Self::trace) of whether an ability could activate.
    pub fn ready<A: Ability>(&self, actor: ActorId) -> Vec<(u64, bool)> {
        self.trace(actor, |actor| {
            Ok(actor.ability::<A>()?.can_activate().is_ok())
        })
    }

    /// What `pick` takes from an actor's events, each with its tick.
    pub fn events<T>(&self, actor: ActorId, pick: impl Fn(&Event) -> Option<T>) -> Vec<(u64, T)> {
        let own =
            |(tick, event): &&(u64, Event)| *tick <= self.last && event.actor() == Some(actor);
        self.events
            .iter()
            .filter(own)
            .filter_map(|(tick, event)| Some((*tick, pick(event)?)))
            .collect()
    }

    /// The ticks of an actor's events that pass a test.
    pub fn ticks(&self, actor: ActorId, test: impl Fn(&Event) -> bool) -> Vec<u64> {
        let found = self.events(actor, |event| test(event).then_some(()));
        found.into_iter().map(|(tick, ())| tick).collect()
    }

    /// The ticks on which an ability started.
    pub fn starts<A: Ability>(&self, actor: ActorId) -> Vec<u64> {
        self.ticks(
            actor,
            |event| matches!(event, Event::AbilityActivated { ability, .. } if *ability == A::ID),
        )
    }

    /// When an ability ended, and whether it was cancelled.
    pub fn ends<A: Ability>(&self, actor: ActorId) -> Vec<(u64, bool)> {
        self.events(actor, |event| match *event {
            Event::AbilityEnded {
                ability, cancelled, ..
            } if ability == A::ID => Some(cancelled),
            _ => None,
        })
    }

    /// Why an actor's abilities did not start, and why effects did not apply to it.
    pub fn refusals(&self, actor: ActorId) -> Vec<(u64, Refusal)> {
        self.events(actor, |event| match event {
            Event::AbilityRefused { reason, .. } | Event::EffectRefused { reason, .. } => {
                Some(reason.clone())
            }
            _ => None,
        })
    }

    /// The ticks on which an effect was executed.
    pub fn executions(&self, actor: ActorId, id: EffectId) -> Vec<u64> {
        self.ticks(
            actor,
            |event| matches!(event, Event::EffectExecuted { effect, .. } if *effect == id),
        )
    }

    /// Which effects ended, and why.
    pub fn removals(&self, actor: ActorId) -> Vec<(u64, (EffectId, RemovalReason))> {
        self.events(actor, |event| match *event {
            Event::EffectRemoved { effect, reason, .. } => Some((effect, reason)),
            _ => None,
        })
    }

    /// The cues on an actor in one phase.
    pub fn cues(&self, actor: ActorId, wanted: CuePhase) -> Vec<(u64, Cue)> {
        self.events(actor, |event| match event {
            Event::Cue { phase, cue, .. } if *phase == wanted => Some(cue.clone()),
            _ => None,
        })
    }

    /// What `pick` takes from the gameplay events with a tag that an actor was sent.
    pub fn heard<T>(
        &self,
        actor: ActorId,
        tag: Tag,
        pick: impl Fn(&GameplayEvent) -> T,
    ) -> Vec<(u64, T)> {
        self.events(actor, |event| match event {
            Event::Gameplay { event, .. } if event.tag() == Some(tag) => Some(pick(event)),
            _ => None,
        })
    }
}
