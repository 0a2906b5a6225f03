//! Reading an actor's abilities.

use std::any::Any;
use std::fmt;

use super::check::Reason;
use super::{Ability, AbilityInfo, Activation, CheckCx, Granted, Group, Initiator};
use crate::error::{Error, Refusal};
use crate::handle::{ActivationHandle, ActorId, ActorIndex, EffectHandle, GrantHandle};
use crate::host::Host;
use crate::id::{AbilityId, BundleId};
use crate::name::Named;
use crate::runtime::{ActorRef, View};
use crate::time::{Interval, fine};

/// The state of an ability's cooldown and charges.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cooldown {
    /// The time until the cooldown ends, or until the next charge returns. Zero if nothing is running.
    pub remaining: Interval,
    /// The whole length of what is running. Zero if nothing is.
    pub total: Interval,
    /// How many uses are left: 1 or 0 without charges.
    pub charges: u32,
    /// How many uses it holds when full.
    pub max_charges: u32,
    /// The effect that is running, to shorten or remove.
    pub effect: Option<EffectHandle>,
}

/// An ability that an actor has. On a client only that client's own actors have any.
#[derive(Clone, Copy)]
pub struct GrantRef<'w> {
    pub(super) actor: ActorRef<'w>,
    pub(crate) granted: &'w Granted,
}

impl<'w> GrantRef<'w> {
    pub(super) fn info(self) -> &'w AbilityInfo {
        self.granted.info(self.actor.view.schema)
    }

    /// Its handle.
    pub fn handle(self) -> GrantHandle {
        let (actor, id) = (self.actor.id(), self.granted.id);
        GrantHandle { actor, id }
    }

    /// The ability's id and name.
    pub fn id(self) -> &'w Named<AbilityId> {
        &self.info().id
    }

    /// Its level.
    pub fn level(self) -> f32 {
        self.granted.level
    }

    /// The input that it is bound to.
    pub fn input(self) -> Option<u32> {
        self.granted.input(self.actor.view.schema)
    }

    /// The game's id for what granted it.
    pub fn source_object(self) -> Option<u64> {
        self.granted.details().source_object
    }

    /// Whether it is running, here or on the server.
    pub fn is_active(self) -> bool {
        self.actor.state.holds.runs(self.granted.id)
    }

    /// Its activations, here or on the server, oldest first.
    pub fn activations(self) -> impl Iterator<Item = ActivationHandle> {
        let (actor, holds) = (self.actor.id(), self.actor.state.holds.iter());
        let own = holds.filter(move |hold| hold.grant == self.granted.id);
        (own.map(|hold| hold.activation)).map(move |id| ActivationHandle { actor, id })
    }

    /// Makes every check of an activation without activating. Checks that ask the engine need
    /// [`can_activate_with_host`](Self::can_activate_with_host).
    #[inline]
    pub fn can_activate(self) -> Result<(), Refusal> {
        self.can_activate_with_host(&mut ())
    }

    /// Makes every check of an activation, those that ask the engine included.
    pub fn can_activate_with_host(self, host: &mut dyn Host) -> Result<(), Refusal> {
        self.check(host)
    }

    /// Whether [`can_activate`](Self::can_activate) would pass. It is quicker, since it works out no reason.
    pub fn is_ready(self) -> bool {
        self.check::<()>(&mut ()).is_ok()
    }

    #[inline(always)]
    fn check<R: Reason>(self, host: &mut dyn Host) -> Result<(), R> {
        let info = self.info();
        // The authority turns down only what a client asks of it.
        if !self.actor.view.store.is_authority() {
            (self.actor.route(info, Initiator::Game)).or_else(|why| R::refuse(|| why))?;
        }
        CheckCx::new(self.actor, self.granted, host).check(info)
    }

    /// A copy of its fields, if it is an `A` and is between steps: those of its oldest run, or else
    /// those that the next will start with.
    pub fn state<A: Ability>(self) -> Option<A> {
        self.actor.reveal();
        let copy = |body: &dyn super::Body| (body as &dyn Any).downcast_ref().cloned();
        match self.actor.local().fields(self.granted) {
            Some(body) => copy(body),
            None => copy(
                &*self
                    .info()
                    .code
                    .create(self.granted.values(self.info()))
                    .ok()?,
            ),
        }
    }

    /// Its cooldown and charges. Of several cooldowns, the one that ends last.
    pub fn cooldown(self) -> Cooldown {
        self.cooldown_of(usize::MAX)
    }

    /// The same for its own cooldown or charges alone, without a global cooldown that it shares.
    pub fn own_cooldown(self) -> Cooldown {
        self.cooldown_of(self.info().def.cooldown.is_some().into())
    }

    /// Of its first so many cooldowns.
    fn cooldown_of(self, count: usize) -> Cooldown {
        let (actor, info, View { schema, store }) = (self.actor, self.info(), self.actor.view);
        let mut cooling = info.plan.cooling.iter().take(count);
        // Of the charges that are spent, only the next to return counts.
        let (spent, next) = match info.def.charges.and_then(|_| cooling.next()) {
            Some(pool) => actor.charges_spent(pool),
            None => (cooling.clone().any(|tags| tags.any_on(actor)).into(), None),
        };
        let effects = cooling.flat_map(|tags| actor.cooling(tags)).chain(next);
        let last = effects.max_by_key(|effect| (effect.end, effect.seq));
        let left = |tick| Some(last?.end_from(fine(tick))? - fine(tick));
        let total = || Some(last?.duration?.max(left(store.now)?));
        let max_charges = self.granted.max_charges(info).unwrap_or(1);
        Cooldown {
            remaining: schema.interval(left(store.effective_tick).unwrap_or(0)),
            total: schema.interval(total().unwrap_or(0)),
            charges: max_charges.saturating_sub(spent),
            max_charges,
            effect: last.map(|effect| EffectHandle {
                actor: actor.id(),
                id: effect.id,
                hint: Default::default(),
            }),
        }
    }
}

impl fmt::Display for GrantRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id())?;
        let cooldown = self.cooldown();
        if cooldown.max_charges > 1 {
            write!(f, " ({}/{})", cooldown.charges, cooldown.max_charges)?;
        }
        let own = |running: &ActivationRef<'_>| running.activation.grant.id == self.granted.id;
        match (self.actor.running().find(own), self.can_activate()) {
            (Some(running), _) => {
                write!(f, ": running, after `{}`", running.step())?;
                running.waiting().try_for_each(|(task, step)| {
                    write!(f, ", {} -> `{step}`", task.trim_start_matches("gas."))
                })?;
                running
                    .places()
                    .try_for_each(|place| write!(f, ", at {place}"))?;
                running
                    .numbers()
                    .iter()
                    .try_for_each(|(name, value)| write!(f, ", {name} = {value}"))?;
                running
                    .locals()
                    .try_for_each(|(name, value)| write!(f, ", {name} = {value}"))
            }
            _ if self.is_active() => f.write_str(": running on the server"),
            (None, Ok(())) => f.write_str(": ready"),
            (None, Err(reason)) => write!(f, ": {reason}"),
        }
    }
}

impl fmt::Debug for GrantRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A wait with no name is known by its method and its number, then `@` and a hash of the method.
fn without_hash(step: &str) -> &str {
    step.split_once('@')
        .filter(|(place, _)| place.contains('#'))
        .map_or(step, |(place, _)| place)
}

/// An ability that is running on this machine.
#[derive(Clone, Copy)]
pub struct ActivationRef<'w> {
    actor: ActorRef<'w>,
    activation: &'w Activation,
}

impl<'w> ActivationRef<'w> {
    fn info(self) -> &'w AbilityInfo {
        self.activation.grant.info(self.actor.view.schema)
    }

    /// Its handle.
    pub fn handle(self) -> ActivationHandle {
        let (actor, id) = (self.actor.id(), self.activation.id);
        ActivationHandle { actor, id }
    }

    /// The ability's id and name.
    pub fn id(self) -> &'w Named<AbilityId> {
        &self.info().id
    }

    /// The tick at which it started.
    pub fn started_at(self) -> u64 {
        self.activation.started
    }

    /// The name of the step that ran last.
    pub fn step(self) -> &'static str {
        let step = self.activation.last_step.map(usize::from);
        step.and_then(|step| self.info().code.steps.get(step))
            .map_or("activate", |step| without_hash(step))
    }

    /// The name of each task that it waits for, and of the step which that resumes.
    pub fn waiting(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let (kinds, steps) = (&self.actor.view.schema.tasks, self.info().code.steps);
        let tasks = self.activation.tasks.iter();
        tasks.map(move |task| {
            (
                kinds[task.kind as usize].name,
                without_hash(steps[usize::from(task.step)]),
            )
        })
    }

    /// The name and the value of each variable that its `async` body keeps across the wait that it is at.
    pub fn locals(self) -> impl Iterator<Item = (&'static str, String)> {
        self.actor.reveal();
        self.activation
            .locals(self.info())
            .map(|(name, value)| (name, crate::codec::show(name, value)))
    }

    /// For a data ability, the file and the line of each action that it waits in, as `spells.toml:12`.
    fn places(self) -> impl Iterator<Item = &'w str> {
        let places = self
            .info()
            .program
            .as_ref()
            .map_or(&[][..], |program| program.places());
        let mut waiting: Vec<_> = self
            .activation
            .tasks
            .iter()
            .filter_map(|task| places.get(usize::from(task.step)))
            .collect();
        waiting.dedup();
        waiting.into_iter().map(String::as_str)
    }

    /// The numbers that a data ability has set.
    fn numbers(self) -> Vec<(String, f32)> {
        let running = self
            .info()
            .program
            .as_ref()
            .zip(self.activation.body.as_deref());
        running
            .map(|(program, state)| program.locals(state))
            .unwrap_or_default()
    }

    /// How far along its first task that can tell is, from 0 to 1: a cast bar.
    pub fn progress(self) -> Option<f32> {
        let now = self.actor.view.store.effective_tick;
        self.activation.tasks.iter().find_map(|it| it.progress(now))
    }

    /// Its state, if it is an `A` and is between steps.
    pub fn state<A: Ability>(self) -> Option<&'w A> {
        self.actor.reveal();
        (self.activation.body.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl<'w> ActorRef<'w> {
    /// Its abilities, in the order they were granted.
    pub fn grants(self) -> impl Iterator<Item = GrantRef<'w>> {
        let actor = self;
        (self.state.grants.iter()).map(move |granted| GrantRef { actor, granted })
    }

    /// Its first grant of an ability.
    pub fn ability<A: Ability>(self) -> Result<GrantRef<'w>, Error> {
        self.grant_of(A::ID)
    }

    /// Its first grant of an ability, by name.
    #[inline]
    pub fn grant_of(self, ability: AbilityId) -> Result<GrantRef<'w>, Error> {
        let missing = || self.view.lacks_ability(self.who, ability);
        self.first_grant(ability).ok_or_else(missing)
    }

    /// The same without the error, so that what it finds can stay in registers.
    #[inline(always)]
    pub(crate) fn first_grant(self, ability: AbilityId) -> Option<GrantRef<'w>> {
        let index = self.view.schema.abilities.position(ability.hash)?;
        let (_, granted) = self.state.grants.next_in(Group::Ability(index), 0)?;
        Some(GrantRef {
            actor: self,
            granted,
        })
    }

    /// One of its grants.
    pub fn grant(self, handle: GrantHandle) -> Result<GrantRef<'w>, Error> {
        let (actor, found) = (self, self.state.grants.get(handle.id.0));
        let found = found.map(|granted| GrantRef { actor, granted });
        (found.filter(|grant| grant.handle() == handle)).ok_or(Error::StaleGrant { handle })
    }

    /// Whether it has a bundle.
    pub fn has_bundle(self, bundle: BundleId) -> bool {
        self.state.bundles.iter().any(|worn| worn.bundle == bundle)
    }

    /// Its bundles in the order they came, each with its slot if it was [equipped](crate::World::equip).
    pub fn bundles(self) -> impl Iterator<Item = (&'w Named<BundleId>, Option<u64>)> {
        let known = &self.view.schema.bundles;
        self.state
            .bundles
            .iter()
            .filter_map(|worn| Some((&known.find(worn.bundle.hash)?.0, worn.slot)))
    }

    /// Its abilities that are running on this machine, oldest first.
    pub fn running(self) -> impl Iterator<Item = ActivationRef<'w>> {
        let (actor, running) = (self, self.local().running.iter());
        running.map(move |activation| ActivationRef { actor, activation })
    }

    /// One of its running abilities.
    pub fn activation(self, handle: ActivationHandle) -> Result<ActivationRef<'w>, Error> {
        self.running()
            .find(|running| running.handle() == handle)
            .ok_or(Error::StaleActivation { handle })
    }

    /// Whether an input is held down.
    pub fn is_held(self, input: u32) -> bool {
        self.local().inputs.is_held(input)
    }
}

impl View<'_> {
    /// It is not generic, so that a game compiles it once.
    pub(crate) fn can_activate(self, actor: ActorId, ability: AbilityId) -> Result<(), Error> {
        let who = self.store.index(actor)?;
        match self.actor_at(who).first_grant(ability) {
            Some(grant) => Ok(grant.check::<Refusal>(&mut ())?),
            None => Err(self.lacks_ability(who, ability)),
        }
    }

    #[cold]
    pub(crate) fn lacks_ability(self, who: ActorIndex, ability: AbilityId) -> Error {
        match self.schema.abilities.find(ability.hash) {
            Some(info) => Error::missing(self.store.id(who), "ability", info.id.name()),
            None => ability.unregistered(),
        }
    }
}
