//! Where an actor is, and its step. gas sends the input, and predicts and replays the body.

use gas_core::task::Displaced;
use gas_core::{Interpolate, MoveCx, Movement, prelude::*};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Combat;
use super::walls::{GAP, Slide};

/// The field reaches this far from its centre, in metres.
pub(crate) const HALF_FIELD: Vec2 = Vec2::new(15.5, 7.5);

/// The point of the field nearest to one of gas's points.
pub(crate) fn ground([x, y, _]: [f32; 3]) -> Vec2 {
    Vec2::new(x, y).clamp(-HALF_FIELD, HALF_FIELD)
}

/// One of eight directions, or none.
#[derive(Replicate, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heading {
    pub(crate) x: i8,
    pub(crate) y: i8,
}

impl Component for Heading {
    const NAME: &str = "Heading";
    const AUDIENCE: Audience = Audience::Nobody;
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
    /// To 0.03 mm, since each step is rounded to it. Only an axis that changes is sent.
    #[gas(quantize(-16.0..=16.0, bits = 20))]
    x: f32,
    #[gas(quantize(-8.0..=8.0, bits = 19))]
    y: f32,
    /// Which way it last walked.
    heading: Heading,
}

impl Component for Body {
    const NAME: &str = "Body";
    const AUDIENCE: Audience = Audience::All;
}

impl Body {
    pub(crate) fn standing(at: Vec2) -> Self {
        Self::default().moved_to(at.clamp(-HALF_FIELD, HALF_FIELD))
    }

    fn moved_to(self, Vec2 { x, y }: Vec2) -> Self {
        Self { x, y, ..self }
    }

    pub(crate) fn heading(&self) -> Heading {
        self.heading
    }

    pub(crate) fn at(&self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

impl Movement for Body {
    type Input = Heading;

    fn step(&mut self, &heading: &Heading, cx: &mut MoveCx) -> Result<(), Error> {
        self.heading = heading;
        if heading == Heading::STILL {
            return Ok(());
        }
        let by = heading.unit() * cx.value(Combat::SPEED)? * cx.secs();
        self.displace(by.extend(0.0).into(), cx).map(drop)
    }

    fn position(&self) -> [f32; 3] {
        self.at().extend(0.0).into()
    }

    fn displace(&mut self, [x, y, _]: [f32; 3], cx: &mut MoveCx) -> Result<Displaced, Error> {
        let (from, by) = (self.at(), Vec2::new(x, y));

        *self = self.moved_to(cx.ask(Slide { from, by })?);
        Ok(if self.at().distance(from) < GAP {
            Displaced::Blocked
        } else {
            Displaced::Moved
        })
    }
}

impl Interpolate for Body {
    fn interpolate(&self, next: &Self, share: f32) -> Self {
        /// Nothing covers so many metres between two updates but the return home.
        const TELEPORT: f32 = 4.0;
        let share = if self.at().distance(next.at()) > TELEPORT {
            0.0
        } else {
            share
        };
        next.moved_to(self.at().lerp(next.at(), share))
    }
}

/// Where an ability's owner is.
pub(super) fn position<A>(cx: &AbilityCx<A>) -> Result<Vec2, Error> {
    Ok(cx.owner().component::<Body>()?.at())
}
