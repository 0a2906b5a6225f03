//! What an ability is aimed at.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::delta::Replicate;
use crate::error::{Error, InvalidKind};
use crate::handle::ActorId;
use crate::hit::{Hit, check_point};
use crate::payload::{AnyPayload, Payload};

/// The most entries in one [`TargetData`].
const MAX_TARGETS: usize = 65_536;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Replicate)]
pub(crate) enum Entry {
    Actor(ActorId),
    Point([f32; 3]),
    Hit(Hit),
    Custom(AnyPayload),
}

impl Entry {
    fn actor(&self) -> Option<ActorId> {
        match self {
            Self::Actor(actor) => Some(*actor),
            Self::Hit(hit) => hit.actor,
            _ => None,
        }
    }

    fn hit(&self) -> Option<Hit> {
        match self {
            Self::Hit(hit) => Some(*hit),
            _ => None,
        }
    }
}

/// Actors, points, hits and the game's own data, in any mix. An actor, a point or a [`Hit`]
/// converts into one, and actors can be collected into one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Replicate)]
#[must_use]
pub struct TargetData {
    pub(crate) entries: SmallVec<[Entry; 2]>,
}

impl Payload for TargetData {
    const NAME: &str = "gas.target";
}

impl TargetData {
    /// No targets.
    pub fn new() -> Self {
        Self::default()
    }

    fn with(mut self, entry: Entry) -> Self {
        self.entries.push(entry);
        self
    }

    /// Adds an actor.
    pub fn with_actor(self, actor: ActorId) -> Self {
        self.with(Entry::Actor(actor))
    }

    /// Adds a point.
    pub fn with_point(self, point: impl Into<[f32; 3]>) -> Self {
        self.with(Entry::Point(point.into()))
    }

    /// Adds a hit. Effects applied to its actor carry it.
    pub fn with_hit(self, hit: Hit) -> Self {
        self.with(Entry::Hit(hit))
    }

    /// Adds the game's own data.
    pub fn with_custom(self, custom: &impl Payload) -> Self {
        self.with(Entry::Custom(AnyPayload::new(custom)))
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The actors, those of hits included.
    pub fn actors(&self) -> impl Iterator<Item = ActorId> {
        self.entries.iter().filter_map(Entry::actor)
    }

    /// The first actor.
    pub fn actor(&self) -> Option<ActorId> {
        self.actors().next()
    }

    /// The points, those of hits included.
    pub fn points(&self) -> impl Iterator<Item = [f32; 3]> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Point(point) | Entry::Hit(Hit { point, .. }) => Some(*point),
            _ => None,
        })
    }

    /// The first point.
    pub fn point(&self) -> Option<[f32; 3]> {
        self.points().next()
    }

    /// The hits.
    pub fn hits(&self) -> impl Iterator<Item = Hit> {
        self.entries.iter().filter_map(Entry::hit)
    }

    /// The first of the game's own data that is a `T`.
    pub fn custom<T: Payload>(&self) -> Option<T> {
        self.entries.iter().find_map(|entry| match entry {
            Entry::Custom(custom) => custom.get(),
            _ => None,
        })
    }

    /// Drops the actors, and the hits on actors, that `keep` refuses.
    pub fn retain_actors(&mut self, mut keep: impl FnMut(ActorId) -> bool) {
        self.entries
            .retain(|entry| entry.actor().is_none_or(&mut keep));
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.entries.len() > MAX_TARGETS {
            let limit = format!("target data holds at most {MAX_TARGETS} entries");
            return Err(InvalidKind::OverLimit.because(limit));
        }
        self.entries.iter().try_for_each(|entry| match entry {
            Entry::Actor(_) => Ok(()),
            Entry::Point(point) => check_point(*point),
            Entry::Hit(hit) => hit.check(),
            Entry::Custom(custom) => custom.check(),
        })
    }

    /// Drops each actor after its first mention, so that a client cannot hit one many times over.
    pub(crate) fn dedup_actors(&mut self) {
        let (mut few, mut rest) = (SmallVec::<[ActorId; 16]>::new(), HashSet::new());
        self.retain_actors(|actor| match few.contains(&actor) {
            false if few.len() < few.inline_size() => {
                few.push(actor);
                true
            }
            seen => !seen && rest.insert(actor),
        });
    }
}

impl From<ActorId> for TargetData {
    fn from(actor: ActorId) -> Self {
        Self::new().with_actor(actor)
    }
}

impl From<[f32; 3]> for TargetData {
    fn from(point: [f32; 3]) -> Self {
        Self::new().with_point(point)
    }
}

impl From<Hit> for TargetData {
    fn from(hit: Hit) -> Self {
        Self::new().with_hit(hit)
    }
}

impl FromIterator<ActorId> for TargetData {
    fn from_iter<I: IntoIterator<Item = ActorId>>(actors: I) -> Self {
        Self {
            entries: actors.into_iter().map(Entry::Actor).collect(),
        }
    }
}

/// Whom an ability applies an effect to: an actor, an `Option`, array, slice or `Vec` of actors,
/// or [`TargetData`].
#[diagnostic::on_unimplemented(
    message = "an effect cannot be applied to a `{Self}`",
    note = "give an `ActorId`, several of them, or `TargetData`"
)]
pub trait Targets {
    /// Each actor, with where it was hit.
    fn targets(&self) -> impl Iterator<Item = (ActorId, Option<Hit>)>;
}

impl Targets for ActorId {
    fn targets(&self) -> impl Iterator<Item = (ActorId, Option<Hit>)> {
        std::iter::once((*self, None))
    }
}

impl Targets for TargetData {
    fn targets(&self) -> impl Iterator<Item = (ActorId, Option<Hit>)> {
        (self.entries.iter()).filter_map(|entry| Some((entry.actor()?, entry.hit())))
    }
}

impl<T: Targets + ?Sized> Targets for &T {
    fn targets(&self) -> impl Iterator<Item = (ActorId, Option<Hit>)> {
        (**self).targets()
    }
}

macro_rules! actor_lists {
    ($($list:ty $(, $n:ident)?;)*) => {$(
        impl$(<const $n: usize>)? Targets for $list {
            fn targets(&self) -> impl Iterator<Item = (ActorId, Option<Hit>)> {
                self.iter().map(|&actor| (actor, None))
            }
        }
    )*};
}

actor_lists! { Option<ActorId>; [ActorId]; Vec<ActorId>; [ActorId; N], N; }
