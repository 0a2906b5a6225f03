//! The scenery, which stops bodies and shots.

use gas_core::prelude::*;
use glam::Vec2;

use super::{HALF_FIELD, Kind};

/// Each wall's centre, and how far it reaches from there.
pub(crate) const WALLS: [(Vec2, Vec2); 4] = [
    (Vec2::new(-3.0, -3.8), Vec2::new(0.4, 1.2)),
    (Vec2::new(3.0, 3.8), Vec2::new(0.4, 1.2)),
    (Vec2::new(-10.5, 3.0), Vec2::new(1.6, 0.4)),
    (Vec2::new(10.5, -3.0), Vec2::new(1.6, 0.4)),
];

/// A body stops this far short of a wall, so that rounding its position cannot put it inside.
pub(super) const GAP: f32 = 0.0005;

/// Asks where a body ends up that tries to move `by` so much.
pub(super) struct Slide {
    pub(super) from: Vec2,
    pub(super) by: Vec2,
}

impl Request for Slide {
    const NAME: &str = "Slide";
    type Answer = Vec2;
}

impl Slide {
    /// It goes along one axis and then the other, so it slides along what it meets.
    pub(super) fn answer(self) -> Vec2 {
        let mut at = self.from;
        for (axis, across) in [(0, 1), (1, 0)] {
            let (mut low, mut high) = (-HALF_FIELD[axis], HALF_FIELD[axis]);
            for (centre, half) in WALLS {
                let (min, max) = (
                    centre - half - Kind::Hero.radius(),
                    centre + half + Kind::Hero.radius(),
                );
                if min[across] < at[across] && at[across] < max[across] {
                    if at[axis] <= min[axis] {
                        high = high.min(min[axis] - GAP);
                    } else if at[axis] >= max[axis] {
                        low = low.max(max[axis] + GAP);
                    }
                }
            }
            at[axis] = (at[axis] + self.by[axis]).min(high).max(low);
        }
        at
    }
}

/// How far a shot goes, in a direction of length 1, before it meets a wall or leaves the field.
pub(super) fn reach(from: Vec2, direction: Vec2) -> f32 {
    let to_edge = ((HALF_FIELD * direction.signum() - from) / direction)
        .abs()
        .min_element();
    let to_wall = |(centre, half): (Vec2, Vec2)| {
        let (a, b) = (
            (centre - half - from) / direction,
            (centre + half - from) / direction,
        );
        let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
        (0.0 <= enters && enters <= leaves).then_some(enters)
    };
    WALLS
        .into_iter()
        .filter_map(to_wall)
        .fold(to_edge, f32::min)
}

/// Whether no wall is between two points of the field.
pub(super) fn is_clear(from: Vec2, to: Vec2) -> bool {
    (to - from)
        .try_normalize()
        .is_none_or(|direction| from.distance(to) <= reach(from, direction) + 0.01)
}
