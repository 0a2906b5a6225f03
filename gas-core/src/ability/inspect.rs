//! Reading an actor's abilities.

use std::fmt;

use super::{Ability, Activation, CheckCx, Granted, Initiator};
use crate::error::{Error, Refusal};
use crate::handle::{ActivationHandle, EffectHandle, GrantHandle};
use crate::host::Host;
use crate::id::{AbilityId, BundleId};
use crate::name::Named;
use crate::runtime::ActorRef;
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
    actor: ActorRef<'w>,
    pub(crate) granted: &'w Granted,
}

impl<'w> GrantRef<'w> {
    /// Its handle.
    pub fn handle(self) -> GrantHandle {
        GrantHandle {
            actor: self.actor.id(),
            id: self.granted.id,
        }
    }

    /// The ability's id and name.
    pub fn id(self) -> &'w Named<AbilityId> {
        &self.granted.info(self.actor.view.schema).id
    }

    /// Its level.
    pub fn level(self) -> f32 {
        self.granted.level
    }

    /// The input that it is bound to.
    pub fn input(self) -> Option<u32> {
        self.granted.input
    }

    /// The game's id for what granted it.
    pub fn source_object(self) -> Option<u64> {
        self.granted.source_object
    }

    /// Whether it is running, here or on the server.
    pub fn is_active(self) -> bool {
        self.activations().next().is_some()
    }

    /// Its activations, here or on the server, oldest first.
    pub fn activations(self) -> impl Iterator<Item = ActivationHandle> {
        let holds = self
            .actor
            .state
            .holds
            .iter()
            .filter(move |hold| hold.grant == self.granted.id);
        holds.map(move |hold| ActivationHandle {
            actor: self.actor.id(),
            id: hold.activation,
        })
    }

    /// Makes every check of an activation without activating. Checks that ask the engine need
    /// [`can_activate_with_host`](Self::can_activate_with_host).
    pub fn can_activate(self) -> Result<(), Refusal> {
        self.can_activate_with_host(&mut ())
    }

    /// Makes every check of an activation, those that ask the engine included.
    pub fn can_activate_with_host(self, host: &mut dyn Host) -> Result<(), Refusal> {
        self.actor
            .route(self.granted.info(self.actor.view.schema), Initiator::Game)?;
        CheckCx {
            owner: self.actor,
            grant: self.granted,
            event: None,
            host,
        }
        .check()
    }

    /// Its cooldown and charges. Of several cooldowns, the one that ends last.
    pub fn cooldown(self) -> Cooldown {
        let schema = self.actor.view.schema;
        let now = fine(self.actor.view.store.effective_tick);
        let info = self.granted.info(schema);
        let defs = || {
            info.cooldowns
                .iter()
                .map(|&effect| &schema.effects[effect as usize])
        };
        // Of the charges that are spent, only the next to return counts.
        let pool = info.def.charges.and(defs().next());
        let next = pool.and_then(|own| {
            let spent = self.actor.cooling(own);
            spent.min_by_key(|effect| (effect.end.unwrap_or(i64::MAX), effect.seq))
        });
        let last = defs()
            .skip(pool.is_some().into())
            .flat_map(|def| self.actor.cooling(def))
            .chain(next)
            .max_by_key(|effect| (effect.end, effect.seq));
        let max_charges = info.def.charges.unwrap_or(1);
        let spent = match pool {
            Some(own) => self.actor.charges_spent(own),
            None => u32::from(defs().any(|def| self.actor.has_any_tag(&def.grants))),
        };
        Cooldown {
            remaining: schema.interval(
                last.and_then(|effect| effect.end)
                    .map_or(0, |end| end - now),
            ),
            total: schema.interval(
                last.and_then(|effect| {
                    Some(
                        effect
                            .duration?
                            .max(effect.end? - fine(self.actor.view.store.now)),
                    )
                })
                .unwrap_or(0),
            ),
            charges: max_charges.saturating_sub(spent),
            max_charges,
            effect: last.map(|effect| EffectHandle {
                actor: self.actor.id(),
                id: effect.id,
                hint: Default::default(),
            }),
        }
    }
}

impl fmt::Display for GrantRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id())?;
        let Cooldown {
            charges,
            max_charges,
            ..
        } = self.cooldown();
        if max_charges > 1 {
            write!(f, " ({charges}/{max_charges})")?;
        }
        match (
            self.actor
                .running()
                .find(|running| running.activation.grant.id == self.granted.id),
            self.can_activate(),
        ) {
            (Some(running), _) => {
                write!(f, ": running, after `{}`", running.step())?;
                running.waiting().try_for_each(|(task, step)| {
                    write!(f, ", {} -> `{step}`", task.trim_start_matches("gas."))
                })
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

/// An ability that is running on this machine.
#[derive(Clone, Copy)]
pub struct ActivationRef<'w> {
    actor: ActorRef<'w>,
    activation: &'w Activation,
}

impl<'w> ActivationRef<'w> {
    fn steps(self) -> &'static [&'static str] {
        self.activation
            .grant
            .info(self.actor.view.schema)
            .code
            .steps
    }

    /// Its handle.
    pub fn handle(self) -> ActivationHandle {
        ActivationHandle {
            actor: self.actor.id(),
            id: self.activation.id,
        }
    }

    /// The ability's id and name.
    pub fn id(self) -> &'w Named<AbilityId> {
        &self.activation.grant.info(self.actor.view.schema).id
    }

    /// The tick at which it started.
    pub fn started_at(self) -> u64 {
        self.activation.started
    }

    /// The name of the step that ran last.
    pub fn step(self) -> &'static str {
        self.activation
            .last_step
            .and_then(|step| self.steps().get(usize::from(step)))
            .unwrap_or(&"activate")
    }

    /// The name of each task that it waits for, and of the step which that resumes.
    pub fn waiting(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let tasks = &self.actor.view.schema.tasks;
        self.activation.tasks.iter().map(move |task| {
            (
                tasks[task.kind as usize].name,
                self.steps()[usize::from(task.step)],
            )
        })
    }

    /// How far along its first task that can tell is, from 0 to 1: a cast bar.
    pub fn progress(self) -> Option<f32> {
        self.activation
            .tasks
            .iter()
            .find_map(|task| task.progress(self.actor.view.store.effective_tick))
    }

    /// Its state, if it is an `A` and is between steps.
    pub fn state<A: Ability>(self) -> Option<&'w A> {
        self.activation.body.as_ref()?.as_any().downcast_ref()
    }
}

impl<'w> ActorRef<'w> {
    /// Its abilities, in the order they were granted.
    pub fn grants(self) -> impl Iterator<Item = GrantRef<'w>> {
        self.state.grants.iter().map(move |granted| GrantRef {
            actor: self,
            granted,
        })
    }

    /// Its first grant of an ability.
    pub fn ability<A: Ability>(self) -> Result<GrantRef<'w>, Error> {
        self.grant_of(A::ID)
    }

    /// Its first grant of an ability, by name.
    #[inline]
    pub fn grant_of(self, ability: AbilityId) -> Result<GrantRef<'w>, Error> {
        let abilities = &self.view.schema.abilities;
        let index = abilities
            .position(ability.hash)
            .ok_or_else(|| ability.unregistered())?;
        let found = self.grants().find(|grant| grant.granted.ability == index);
        found.ok_or_else(|| {
            Error::missing(self.id(), "ability", abilities[index as usize].id.name())
        })
    }

    /// One of its grants.
    pub fn grant(self, handle: GrantHandle) -> Result<GrantRef<'w>, Error> {
        self.grants()
            .find(|grant| grant.handle() == handle)
            .ok_or(Error::StaleGrant { handle })
    }

    /// Whether it has a bundle.
    pub fn has_bundle(self, bundle: BundleId) -> bool {
        self.state.bundles.iter().any(|worn| worn.bundle == bundle)
    }

    /// Its abilities that are running on this machine, oldest first.
    pub fn running(self) -> impl Iterator<Item = ActivationRef<'w>> {
        self.local()
            .running
            .iter()
            .map(move |activation| ActivationRef {
                actor: self,
                activation,
            })
    }

    /// One of its running abilities.
    pub fn activation(self, handle: ActivationHandle) -> Result<ActivationRef<'w>, Error> {
        self.running()
            .find(|running| running.handle() == handle)
            .ok_or(Error::StaleActivation { handle })
    }

    /// Whether an input is held down.
    pub fn is_held(self, input: u32) -> bool {
        self.local()
            .inputs
            .held
            .iter()
            .any(|held| held.input == input)
    }
}
