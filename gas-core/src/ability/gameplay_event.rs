//! Events that the game and abilities send to actors.

use std::sync::Arc;

use super::TargetData;
use crate::attribute::Audience;
use crate::delta::Replicate;
use crate::error::Error;
use crate::handle::ActorId;
use crate::id::Tag;
use crate::payload::{AnyPayload, Payload};
use crate::runtime::Store;
use crate::schema::SchemaData;
use crate::tag::TagSet;

/// A message to an actor, which triggers abilities and resumes tasks; also what an activation
/// starts with. A [`Tag`] converts into one, and so does a target for an activation.
#[derive(Clone, Debug, Default, PartialEq, Replicate)]
#[must_use]
pub struct GameplayEvent {
    pub(crate) tag: Option<Tag>,
    pub(crate) instigator: Option<ActorId>,
    pub(crate) target: TargetData,
    pub(crate) magnitude: f32,
    pub(crate) tags: TagSet,
    pub(crate) payload: AnyPayload,
    pub(crate) to_owner: bool,
    #[gas(skip)]
    pub(crate) audience: Option<Audience>,
    #[gas(skip)]
    pub(crate) to_instigator: bool,
    /// Lets a client tell an event that it predicted from the server's copy.
    #[gas(skip)]
    pub(crate) id: u64,
}

impl GameplayEvent {
    /// An event with this tag.
    pub fn new(tag: Tag) -> Self {
        Self {
            tag: Some(tag),
            ..Self::default()
        }
    }

    /// Sets who caused it. From an ability it defaults to the owner.
    pub fn with_instigator(mut self, instigator: ActorId) -> Self {
        self.instigator = Some(instigator);
        self
    }

    /// Sets what it is aimed at: an actor, a point, a hit or any [`TargetData`].
    pub fn with_target(mut self, target: impl Into<TargetData>) -> Self {
        self.target = target.into();
        self
    }

    /// Sets its magnitude.
    pub fn with_magnitude(self, magnitude: f32) -> Self {
        Self { magnitude, ..self }
    }

    /// Adds a tag that describes it.
    pub fn with_tag(mut self, tag: Tag) -> Self {
        self.tags.insert(tag);
        self
    }

    /// Attaches the game's own data.
    pub fn with_payload(mut self, payload: &impl Payload) -> Self {
        self.payload = AnyPayload::new(payload);
        self
    }

    /// Has the server pass it on to the client that owns the actor, once and in order. Without
    /// this it is passed on only if an ability running on both sides waits for it.
    pub fn replicated(mut self) -> Self {
        self.to_owner = true;
        self
    }

    /// Has the server pass it on, once and in order, to an audience of the actor that it is sent to,
    /// even to those who do not see that actor.
    pub fn replicated_to(self, audience: Audience) -> Self {
        Self {
            audience: Some(audience),
            ..self
        }
    }

    /// Has the server pass it on, once and in order, to the client that owns its instigator.
    pub fn replicated_to_instigator(self) -> Self {
        Self {
            to_instigator: true,
            ..self
        }
    }

    pub(crate) fn is_replicated(&self) -> bool {
        self.to_owner || self.to_instigator || self.audience.is_some()
    }

    /// Its tag. An event that only starts an activation need not have one.
    pub fn tag(&self) -> Option<Tag> {
        self.tag
    }

    /// Who caused it.
    pub fn instigator(&self) -> Option<ActorId> {
        self.instigator
    }

    /// What it is aimed at.
    pub fn target(&self) -> &TargetData {
        &self.target
    }

    /// Its magnitude.
    pub fn magnitude(&self) -> f32 {
        self.magnitude
    }

    /// The tags that describe it.
    pub fn tags(&self) -> &TagSet {
        &self.tags
    }

    /// The game's own data, if it is a `T`.
    pub fn payload<T: Payload>(&self) -> Option<T> {
        self.payload.get()
    }

    pub(crate) fn check(&self, schema: &SchemaData) -> Result<(), Error> {
        for &tag in self.tag.iter().chain(self.tags.as_slice()) {
            schema.tags.id(tag)?;
        }
        if !self.magnitude.is_finite() {
            return Err(Error::not_finite("the magnitude of an event"));
        }
        self.target.check().and(self.payload.check())
    }

    /// With an instigator, unless it has one.
    pub(super) fn or_instigator(mut self, instigator: ActorId) -> Self {
        self.instigator.get_or_insert(instigator);
        self
    }
}

impl From<Tag> for GameplayEvent {
    fn from(tag: Tag) -> Self {
        Self::new(tag)
    }
}

impl From<TargetData> for GameplayEvent {
    fn from(target: TargetData) -> Self {
        Self::default().with_target(target)
    }
}

impl From<ActorId> for GameplayEvent {
    fn from(target: ActorId) -> Self {
        Self::default().with_target(target)
    }
}

impl Store {
    /// Shares an event, in the allocation of an old one that no one holds any more.
    pub(crate) fn share_event(&mut self, event: GameplayEvent) -> Arc<GameplayEvent> {
        const POOLED: usize = 4096;
        let pool = &mut self.pools.events;
        let full = pool.len() >= POOLED;
        let shared = match pool.front_mut().and_then(Arc::get_mut) {
            Some(spare) => {
                *spare = event;
                pool[0].clone()
            }
            None if full => Arc::new(event),
            None => {
                pool.push_front(Arc::new(event));
                pool[0].clone()
            }
        };
        pool.rotate_left(1);
        shared
    }
}
