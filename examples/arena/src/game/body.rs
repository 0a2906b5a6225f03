//! Where an actor is. A body holds a course and not a position, so it changes, and travels, only
//! when its owner turns or changes speed.

use gas_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::TICK_RATE;

/// The field reaches this far from its centre, in metres.
pub(crate) const HALF_FIELD: Vec2 = Vec2::new(15.5, 7.5);

/// The point of the field nearest to one of gas's points.
pub(crate) fn ground([x, y, _]: [f32; 3]) -> Vec2 {
    inside(Vec2::new(x, y))
}

fn inside(point: Vec2) -> Vec2 {
    point.clamp(-HALF_FIELD, HALF_FIELD)
}

/// One of eight directions, or none.
#[derive(Replicate, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heading {
    pub(crate) x: i8,
    pub(crate) y: i8,
}

impl Payload for Heading {
    const NAME: &str = "Heading";
}

impl Heading {
    pub(crate) const STILL: Self = Self { x: 0, y: 0 };

    /// The heading nearest to a direction.
    pub(crate) fn along(direction: Vec2) -> Self {
        /// The sine of 22.5 degrees, half way between two headings.
        const HALF_WAY: f32 = 0.383;
        let sign = |part: f32| i8::from(part > HALF_WAY) - i8::from(part < -HALF_WAY);
        let unit = direction.normalize_or_zero();
        Self {
            x: sign(unit.x),
            y: sign(unit.y),
        }
    }

    /// Of length 1 or 0, whatever numbers a client sent.
    pub(crate) fn unit(self) -> Vec2 {
        Vec2::new(self.x.into(), self.y.into()).normalize_or_zero()
    }
}

#[derive(Replicate, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    from: [f32; 2],
    since: u64,
    heading: Heading,
    speed: f32,
}

impl Component for Body {
    const NAME: &str = "Body";
    const AUDIENCE: Audience = Audience::All;
}

impl Body {
    pub(crate) fn standing(at: Vec2) -> Self {
        Self {
            from: inside(at).into(),
            ..Self::default()
        }
    }

    pub(crate) fn heading(&self) -> Heading {
        self.heading
    }

    /// Its position at a tick. It slides along the walls.
    pub(crate) fn at(&self, tick: u64) -> Vec2 {
        let seconds = tick.saturating_sub(self.since) as f32 / TICK_RATE as f32;
        inside(Vec2::from(self.from) + self.heading.unit() * self.speed * seconds)
    }

    /// Whether steering would change nothing.
    pub(crate) fn follows(&self, heading: Heading, speed: f32) -> bool {
        self.heading == heading && (heading == Heading::STILL || self.speed == speed)
    }

    /// Takes a new course from wherever it is at `tick`.
    pub(crate) fn steer(&mut self, tick: u64, heading: Heading, speed: f32) {
        self.place(tick, self.at(tick));
        (self.heading, self.speed) = (heading, speed);
    }

    /// Moves it at once, keeping its course.
    pub(crate) fn place(&mut self, tick: u64, at: Vec2) {
        // A late command counts from a tick in the past, but cannot walk the same ticks twice.
        (self.from, self.since) = (inside(at).into(), self.since.max(tick));
    }
}

/// Where an ability's owner is.
pub(super) fn position<A>(cx: &AbilityCx<A>) -> Result<Vec2, Error> {
    Ok(cx.owner().component::<Body>()?.at(cx.now()))
}
