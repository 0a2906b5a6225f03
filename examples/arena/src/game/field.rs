//! The game's "engine": who stands where, for traces and overlaps, and what the walls stop.

use gas_core::prelude::*;
use glam::Vec2;

use super::walls::{self, Slide};
use super::{Body, Kind, Profile, tag};

/// An actor on the field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    pub(crate) id: ActorId,
    pub(crate) kind: Kind,
    pub(crate) at: Vec2,
    pub(crate) alive: bool,
    team: Option<gas_core::Team>,
}

#[derive(Debug, Default)]
pub(crate) struct Field {
    figures: Vec<Figure>,
}

/// Asks who, apart from `except` and its allies, is alive and touches a circle.
pub(super) struct Overlap {
    pub(super) centre: Vec2,
    pub(super) radius: f32,
    pub(super) except: ActorId,
}

impl Request for Overlap {
    const NAME: &str = "Overlap";
    type Answer = TargetData;
}

impl Host for Field {
    fn answer(&mut self, ask: &mut Ask<'_>) {
        ask.on(Slide::answer).on(|circle: Overlap| {
            self.others(circle.except)
                .filter(|other| {
                    other.at.distance(circle.centre) <= circle.radius + other.kind.radius()
                })
                .map(|other| other.id)
                .collect()
        });
    }
}

impl Field {
    /// Reads everyone's place, as this machine shows it.
    pub(crate) fn survey(&mut self, world: &World) {
        self.figures.clear();
        self.figures.extend(world.actors().filter_map(|actor| {
            Some(Figure {
                id: actor.id(),
                kind: actor.component::<Profile>().ok()?.kind,
                at: actor.as_seen::<Body>().ok()?.at(),
                team: actor.team(),
                alive: !actor.has_tag(tag::STATE_DEAD),
            })
        }));
    }

    pub(crate) fn figures(&self) -> &[Figure] {
        &self.figures
    }

    pub(crate) fn figure(&self, id: ActorId) -> Option<Figure> {
        self.figures.iter().copied().find(|figure| figure.id == id)
    }

    fn others(&self, me: ActorId) -> impl Iterator<Item = Figure> {
        let team = self.figure(me).and_then(|me| me.team);
        self.figures.iter().copied().filter(move |other| {
            other.alive && other.id != me && (team.is_none() || other.team != team)
        })
    }

    /// The nearest living foe that is `wanted`.
    pub(crate) fn nearest(&self, me: Figure, wanted: impl Fn(&Figure) -> bool) -> Option<Figure> {
        self.others(me.id)
            .filter(wanted)
            .min_by(|a, b| a.at.distance(me.at).total_cmp(&b.at.distance(me.at)))
    }

    /// The first thing on the line from a figure through a point, be it a foe, a wall or the edge of the field.
    pub(super) fn trace(&self, me: Figure, through: Vec2) -> Hit {
        let direction = (through - me.at).try_normalize().unwrap_or(Vec2::X);
        let to_wall = walls::reach(me.at, direction);
        let struck = self.nearest(me, |other| {
            let offset = other.at - me.at;
            (0.0..=to_wall + 0.01).contains(&offset.dot(direction))
                && offset.perp_dot(direction).abs() <= other.kind.radius()
        });
        let reach = struck.map_or(to_wall, |other| (other.at - me.at).dot(direction));
        let point = me.at + direction * reach;
        Hit::new(
            struck.map(|other| other.id),
            point.extend(0.0),
            -direction.extend(0.0),
        )
    }
}
