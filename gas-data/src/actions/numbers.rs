//! What the formulas of a data ability read.

use gas_core::__private::script::{Read, Surroundings};
use gas_core::{ActorId, ActorRef, CurveId, Error};

use super::{ActionCx, DataAbility, Program};

/// An ability's values, in front of the rest of the world.
pub(super) struct Numbers<'x, W> {
    pub(super) program: &'x Program,
    pub(super) state: &'x DataAbility,
    pub(super) world: W,
    /// The operations that values have taken.
    pub(super) work: &'x mut usize,
}

impl<W: Surroundings> Numbers<'_, W> {
    pub(super) fn value(&mut self, number: usize) -> Result<f32, Error> {
        let (value, state) = (&self.program.values[number], self.state);
        if let Some(kept) = state
            .set
            .iter()
            .chain(&state.given)
            .find(|kept| kept.0 == value.key)
        {
            return Ok(kept.1);
        }
        *self.work += value.formula.size();
        value.formula.evaluate(self)
    }
}

impl<W: Surroundings> Surroundings for Numbers<'_, W> {
    #[inline]
    fn read(&mut self, what: Read) -> Result<f32, Error> {
        match what {
            Read::Value(number) => self.value(number.into()),
            _ => self.world.read(what),
        }
    }

    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error> {
        self.world.curve(curve, at)
    }
}

/// An attribute or a tag of an actor. As in a capture, an attribute that it lacks is 0.
fn read_of(actor: ActorRef<'_>, what: Read) -> Result<f32, Error> {
    let found = match what {
        Read::Attribute {
            attribute,
            base: true,
            ..
        } => actor.base(attribute),
        Read::Attribute { attribute, .. } => actor.value(attribute),
        Read::Has { tag, .. } => Ok(actor.has_tag(tag).into()),
        _ => Ok(0.0),
    };
    found.or_else(|error| {
        if matches!(error, Error::Missing { .. }) {
            Ok(0.0)
        } else {
            Err(error)
        }
    })
}

fn is_of_target(what: Read) -> bool {
    matches!(
        what,
        Read::Attribute {
            of_target: true,
            ..
        } | Read::Has {
            of_target: true,
            ..
        }
    )
}

/// The world as a running ability sees it.
pub(super) struct InStep<'x, 'a> {
    pub(super) cx: &'x mut ActionCx<'a>,
    pub(super) target: Option<ActorId>,
    pub(super) magnitude: Option<f32>,
}

impl Surroundings for InStep<'_, '_> {
    #[inline]
    fn read(&mut self, what: Read) -> Result<f32, Error> {
        let found = match (what, self.target) {
            (Read::Level, _) => Ok(self.cx.level()),
            (Read::Roll(_), _) => Ok(self.cx.random()),
            (Read::EventMagnitude, _) => self
                .magnitude
                .ok_or_else(|| Error::custom("it reads `event`, but was started without one")),
            _ if !is_of_target(what) => read_of(self.cx.owner(), what),
            (_, Some(target)) => self
                .cx
                .actor(target)
                .and_then(|target| read_of(target, what)),
            (Read::Has { .. }, None) => Ok(0.0),
            (_, None) => Err(Error::custom("it reads `target`, but has none")),
        };
        // A client that cannot see a value leaves the rest of the step to the server, and goes on to its next wait.
        found.or_else(|error| {
            if matches!(error, Error::Hidden { .. } | Error::StaleActor { .. }) {
                Ok(0.0)
            } else {
                Err(error)
            }
        })
    }

    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error> {
        self.cx.owner().__curve(curve, at)
    }
}

/// The world as one sees it who changes nothing: a preview, or a simulation that chooses what to cast.
pub(crate) struct Onlooker<'w> {
    pub(crate) owner: ActorRef<'w>,
    pub(crate) target: Option<ActorRef<'w>>,
    pub(crate) level: f32,
}

impl Surroundings for Onlooker<'_> {
    fn read(&mut self, what: Read) -> Result<f32, Error> {
        match what {
            Read::Level => Ok(self.level),
            Read::Roll(_) => Ok(0.5),
            _ if is_of_target(what) => self.target.map_or(Ok(0.0), |target| read_of(target, what)),
            _ => read_of(self.owner, what),
        }
    }

    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error> {
        self.owner.__curve(curve, at)
    }
}
