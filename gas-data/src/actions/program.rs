//! An ability's actions, compiled to a flat list with jumps.

use std::any::Any;

use gas_core::__private::script::{self, Formula};
use gas_core::{AbilityId, ActorRef, BundleId, EffectId, EffectQuery, Error, MontageId, Span, Tag};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::numbers::{Numbers, Onlooker};
use super::{DataAbility, RustAction};

/// Whom an action is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Who {
    Owner,
    Target,
    Instigator,
    /// One of the lists that the ability has named.
    Named(usize),
}

#[derive(Serialize)]
pub(crate) enum Time {
    Fixed(Span),
    Seconds(Formula),
    Ticks(Formula),
}

/// A spec whose numbers are still formulas.
#[derive(Serialize)]
pub(crate) struct Application {
    pub(crate) effect: EffectId,
    pub(crate) level: Option<Formula>,
    pub(crate) stacks: Option<Formula>,
    pub(crate) values: Vec<(Tag, Formula)>,
    pub(crate) duration: Option<Time>,
    pub(crate) period: Option<Time>,
    pub(crate) tags: Vec<Tag>,
    pub(crate) source_object: Option<u64>,
}

/// [`Arguments`](super::Arguments) whose numbers are still formulas.
#[derive(Serialize)]
pub(crate) struct Call {
    pub(crate) name: String,
    pub(crate) values: Vec<(String, Formula)>,
    pub(crate) to: Who,
}

#[derive(Serialize)]
pub(crate) struct Playing {
    pub(crate) montage: MontageId,
    pub(crate) rate: Option<Formula>,
    pub(crate) section: Option<String>,
    pub(crate) slot: u8,
}

#[derive(Serialize)]
pub(crate) enum Path {
    Velocity([Formula; 3]),
    /// All the way there, or toward it at a speed.
    To(Who, Option<Formula>),
    Jump {
        across: [Formula; 3],
        peak: [Formula; 3],
    },
}

#[derive(Serialize)]
pub(crate) enum Awaited {
    Time(Time),
    Event(Tag),
    Press,
    Release,
    Target { confirmed: bool },
    Confirm,
    Montage(Playing),
    Motion(Box<Path>, Time),
}

#[derive(Serialize)]
pub(crate) struct Wait {
    pub(crate) what: Awaited,
    /// The site that it resumes, and the one that its timeout does.
    pub(crate) site: usize,
    pub(crate) timeout: Option<(Time, usize)>,
}

/// What a site is given when it resumes.
#[derive(Serialize)]
pub(crate) enum Gift {
    Nothing,
    /// For this value.
    Seconds(usize),
    Target,
    /// With the list that its targets go to.
    Event(Option<usize>),
    /// These three may go wrong, and then go on at the site's `otherwise`.
    Answer,
    MotionEnd,
    /// With where the actions for each notify start.
    Signal(Vec<(Tag, usize)>),
}

/// A place where the ability goes on after a wait. Each is one of its steps.
#[derive(Serialize)]
pub(crate) struct Site {
    pub(crate) gift: Gift,
    pub(crate) next: usize,
    pub(crate) otherwise: usize,
}

/// A `usize` that is no value, list or counter is the position of an instruction.
#[derive(Serialize)]
pub(crate) enum Instruction {
    Commit {
        cost: bool,
        cooldown: bool,
    },
    Apply(Box<Application>, Who),
    Remove {
        query: Box<EffectQuery>,
        to: Who,
        source: Option<Who>,
        stacks: Option<Formula>,
    },
    Set {
        value: usize,
        to: Formula,
    },
    Send {
        event: Tag,
        to: Who,
        target: Option<Who>,
        magnitude: Option<Formula>,
    },
    Cue {
        cue: Tag,
        to: Who,
        magnitude: Option<Formula>,
        lasting: bool,
    },
    Activate(AbilityId),
    Play(Playing),
    JumpToSection(String),
    Spawn {
        call: Call,
        shared: bool,
    },
    Summon {
        bundles: Vec<BundleId>,
        list: Option<usize>,
        ends_with_ability: bool,
    },
    Find {
        call: Call,
        list: usize,
        count: Option<usize>,
    },
    Call(Call, #[serde(skip)] Option<RustAction>),
    /// One wait, or a race of several.
    Wait(Vec<Wait>),
    Stay,
    Goto(usize),
    GotoUnless(Formula, usize),
    StartCount {
        counter: usize,
        times: Formula,
    },
    /// Takes one from a counter, or leaves the loop if it is at zero.
    Count {
        counter: usize,
        done: usize,
    },
    End,
    Cancel,
    /// Does nothing more for now. The ability ends unless it has a wait.
    Stop,
}

/// One of an ability's `values`, or a number that only its actions set.
#[derive(Serialize)]
pub(crate) struct Value {
    pub(crate) name: String,
    /// A hash of the name. State holds this, so that other values can come and go under it.
    pub(crate) key: u64,
    pub(crate) formula: Formula,
    /// Whether it is among the `values`.
    pub(crate) is_listed: bool,
}

pub(crate) fn key_of(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

#[derive(Default, Serialize)]
pub(crate) struct Program {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) sites: Vec<Site>,
    pub(crate) values: Vec<Value>,
    pub(crate) lists: usize,
    pub(crate) counters: usize,
    pub(crate) outline: u64,
    /// The file and the line of each site, and of each instruction. Machines may keep their files in different places.
    #[serde(skip)]
    pub(crate) site_places: Vec<String>,
    #[serde(skip)]
    pub(crate) places: Vec<std::sync::Arc<str>>,
}

impl script::Program for Program {
    fn digest(&self) -> u64 {
        xxh3_64(serde_json::json!(self).to_string().as_bytes())
    }

    fn outline(&self) -> u64 {
        self.outline
    }

    fn continues(&self, state: &dyn Any) -> bool {
        state
            .downcast_ref::<DataAbility>()
            .is_some_and(|state| state.outline == self.outline)
    }

    fn places(&self) -> &[String] {
        &self.site_places
    }

    fn value_names(&self) -> Vec<&str> {
        self.values
            .iter()
            .filter(|value| value.is_listed)
            .map(|value| &*value.name)
            .collect()
    }

    fn value(
        &self,
        name: &str,
        state: &dyn Any,
        owner: ActorRef<'_>,
        level: f32,
    ) -> Result<f32, Error> {
        let found = self
            .values
            .iter()
            .position(|value| value.name == name)
            .zip(state.downcast_ref());
        let (number, state) =
            found.ok_or_else(|| Error::custom(format!("there is no value `{name}`")))?;
        let mut numbers = Numbers {
            program: self,
            state,
            world: Onlooker {
                owner,
                target: None,
                level,
            },
            work: &mut 0,
        };
        Some(numbers.value(number)?)
            .filter(|value| value.is_finite())
            .ok_or_else(|| Error::__not_finite(format!("`{name}`")))
    }

    fn locals(&self, state: &dyn Any) -> Vec<(String, f32)> {
        let set = state
            .downcast_ref::<DataAbility>()
            .into_iter()
            .flat_map(|state| &state.set);
        set.filter_map(|&(key, number)| {
            Some((
                self.values
                    .iter()
                    .find(|value| value.key == key)?
                    .name
                    .clone(),
                number,
            ))
        })
        .collect()
    }
}
