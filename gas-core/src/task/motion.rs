//! Moving the owner, a step each tick.

use serde::{Deserialize, Serialize};

use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::handle::ActorId;
use crate::host::Request;
use crate::save::Shift;
use crate::time::{Span, ticks_since};

/// Asks the engine to move an actor, as far as it can.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Displace {
    /// Who moves.
    pub actor: ActorId,
    /// How far.
    pub by: [f32; 3],
    /// The tick that this is the movement of.
    pub tick: u64,
}

/// The engine's answer to [`Displace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Displaced {
    /// The actor moved.
    Moved,
    /// Something stopped it, which ends the motion.
    Blocked,
}

impl Request for Displace {
    const NAME: &str = "Displace";
    type Answer = Displaced;
}

/// Asks the engine where an actor is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Locate {
    /// Who.
    pub actor: ActorId,
}

impl Locate {
    #[doc(hidden)]
    pub fn __new(actor: ActorId) -> Self {
        Self { actor }
    }
}

impl Request for Locate {
    const NAME: &str = "Locate";
    type Answer = [f32; 3];
}

/// How a motion ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MotionEnd {
    /// Its time ran out.
    Finished,
    /// The engine said that it was blocked.
    Blocked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Path {
    Force { velocity: [f32; 3] },
    MoveTo { goal: [f32; 3] },
    Jump { across: [f32; 3], peak: [f32; 3] },
    Radial { centre: [f32; 3], speed: f32 },
}

/// One tick of a motion. A replay works it out again, from wherever the actor then is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Push {
    By([f32; 3]),
    /// A share of the way to a point.
    Towards([f32; 3], f32),
    /// A distance towards a point, or away from it if that is negative.
    Pull([f32; 3], f32),
}

impl Push {
    /// The displacement. `locate` is called only if that depends on where the actor is.
    pub(crate) fn resolve(
        self,
        locate: impl FnOnce() -> Result<[f32; 3], Error>,
    ) -> Result<[f32; 3], Error> {
        let towards = |point: [f32; 3]| {
            locate().map(|here| -> [f32; 3] { std::array::from_fn(|i| point[i] - here[i]) })
        };
        let by = match self {
            Self::By(by) => by,
            Self::Towards(goal, share) => towards(goal)?.map(|d| d * share),
            Self::Pull(centre, pull) => {
                let inward = towards(centre)?;
                let distance = libm::sqrtf(inward.iter().map(|d| d * d).sum());
                // A pull stops at the centre, where there is no direction to push in either.
                let pull = if pull.is_nan() {
                    pull
                } else {
                    pull.min(distance)
                };
                inward.map(|d| {
                    if distance == 0.0 {
                        0.0
                    } else {
                        d / distance * pull
                    }
                })
            }
        };
        by.iter()
            .all(|d| d.is_finite())
            .then_some(by)
            .ok_or_else(|| Error::custom("a motion is NaN or infinite"))
    }
}

/// A way to move, for [`AbilityCx::wait_motion`]. Distances are in the game's own units.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Motion {
    pub(crate) path: Path,
    pub(crate) span: Span,
    pub(crate) ticks: f64,
    pub(crate) start: u64,
    /// For how many ticks it has moved. A copy that is catching up takes several at once.
    pub(crate) moved: f64,
}

impl Motion {
    fn new(path: Path, span: Span) -> Self {
        Self {
            path,
            span,
            ticks: 0.0,
            start: 0,
            moved: 0.0,
        }
    }

    /// A constant velocity, in units a second.
    pub fn force(velocity: impl Into<[f32; 3]>, span: Span) -> Self {
        let velocity = velocity.into();
        Self::new(Path::Force { velocity }, span)
    }

    /// Towards a point, to arrive as the time runs out.
    pub fn move_to(goal: impl Into<[f32; 3]>, span: Span) -> Self {
        Self::new(Path::MoveTo { goal: goal.into() }, span)
    }

    /// A parabola that lands `across` from where it starts, and is `peak` off that line half way.
    pub fn jump(across: impl Into<[f32; 3]>, peak: impl Into<[f32; 3]>, span: Span) -> Self {
        let (across, peak) = (across.into(), peak.into());
        Self::new(Path::Jump { across, peak }, span)
    }

    /// Straight away from a point, in units a second, or with a negative speed towards it.
    pub fn radial(centre: impl Into<[f32; 3]>, speed: f32, span: Span) -> Self {
        let centre = centre.into();
        Self::new(Path::Radial { centre, speed }, span)
    }

    /// The push between two times, in ticks since the start.
    fn step(&self, tick_rate: u32, from: f64, to: f64) -> Push {
        let secs = ((to - from) / f64::from(tick_rate)) as f32;
        match self.path {
            Path::Force { velocity } => Push::By(velocity.map(|v| v * secs)),
            Path::MoveTo { goal } => {
                Push::Towards(goal, ((to - from) / (self.ticks - from)) as f32)
            }
            Path::Jump { across, peak } => {
                let (a, b) = (from / self.ticks, to / self.ticks);
                let rise = 4.0 * (b * (1.0 - b) - a * (1.0 - a));
                Push::By(std::array::from_fn(|i| {
                    across[i] * (b - a) as f32 + peak[i] * rise as f32
                }))
            }
            Path::Radial { centre, speed } => Push::Pull(centre, -speed * secs),
        }
    }
}

impl Task for Motion {
    const NAME: &str = "gas.motion";
    type Output = MotionEnd;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<MotionEnd>, Error> {
        let now = cx.now();
        match wake {
            Wake::Start => {
                (self.ticks, self.start) = (cx.interval(self.span)?.exact_ticks().max(1.0), now)
            }
            Wake::Timer => {
                let elapsed = ticks_since(self.start, now) as f64;
                let push = self.step(cx.schema().tick_rate(), self.moved, elapsed.min(self.ticks));
                self.moved = elapsed;
                let outcome = cx
                    .raw
                    .run
                    .request_push(cx.raw.who, push)
                    .unwrap_or_else(|| {
                        let actor = cx.owner_id();
                        let by = push.resolve(|| cx.ask(Locate { actor }))?;
                        cx.ask(Displace {
                            actor,
                            by,
                            tick: now,
                        })
                    });
                if outcome? == Displaced::Blocked {
                    return Ok(Poll::Last(MotionEnd::Blocked));
                }
                if elapsed >= self.ticks {
                    return Ok(Poll::Last(MotionEnd::Finished));
                }
            }
            _ => return Ok(Poll::Pending),
        }
        cx.wake_at((now + 1) as f64);
        Ok(Poll::Pending)
    }

    fn progress(&self, now: u64) -> Option<f32> {
        (self.ticks > 0.0).then(|| (ticks_since(self.start, now) as f64 / self.ticks) as f32)
    }

    fn __shift(&mut self, shift: &Shift) {
        self.start = shift.past(self.start);
        (self.ticks, self.moved) = (shift.ticks(self.ticks), shift.ticks(self.moved));
    }
}

/// Waiting for a motion.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Moves the owner each tick, from the next, until the time is up or it is blocked: through its
    /// [`Movement`](crate::Movement) if it has one, and otherwise with a [`Displace`] request.
    pub fn wait_motion(&mut self, motion: Motion) -> Wait<'_, 'a, A, Motion> {
        self.wait(motion)
    }
}
