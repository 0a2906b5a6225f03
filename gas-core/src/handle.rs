//! Handles. They mean the same on every machine of a match and in a loaded save, and a stale one
//! is an error, never another object.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize};

use crate::codec::Translation;
use crate::delta::{DecodeError, Reader, Replicate, Writer};

/// An actor's place in its world. Unlike an [`ActorId`] it is not checked, and a later actor may reuse it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub(crate) struct ActorIndex(pub(crate) u32);

impl ActorIndex {
    #[inline]
    pub(crate) fn get(self) -> usize {
        self.0 as usize
    }

    /// The first `count` places.
    pub(crate) fn below(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count as u32).map(Self)
    }
}

impl<T> std::ops::Index<ActorIndex> for Vec<T> {
    type Output = T;

    #[inline]
    fn index(&self, who: ActorIndex) -> &T {
        &self[who.get()]
    }
}

impl<T> std::ops::IndexMut<ActorIndex> for Vec<T> {
    #[inline]
    fn index_mut(&mut self, who: ActorIndex) -> &mut T {
        &mut self[who.get()]
    }
}

/// An actor: anything that has attributes, tags, effects or abilities.
#[derive(Clone, Copy, Serialize)]
pub struct ActorId {
    pub(crate) index: ActorIndex,
    pub(crate) generation: NonZeroU32,
    /// The stamp of the world that issued it, to catch mix-ups. It is no part of the identity or
    /// of the state: a decoded handle has 0, which any world accepts.
    #[serde(skip)]
    pub(crate) world: u32,
}

impl<'de> Deserialize<'de> for ActorId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct ActorId {
            index: ActorIndex,
            generation: NonZeroU32,
        }
        let ActorId { index, generation } = ActorId::deserialize(deserializer)?;
        Ok(Translation::actor(Self {
            index,
            generation,
            world: 0,
        }))
    }
}

impl ActorId {
    #[inline]
    pub(crate) fn bits(self) -> u64 {
        u64::from(self.index.0) << 32 | u64::from(self.generation.get())
    }
}

impl PartialEq for ActorId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for ActorId {}

impl PartialOrd for ActorId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ActorId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bits().cmp(&other.bits())
    }
}

impl Hash for ActorId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.bits());
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "actor {}v{}", self.index.0, self.generation)
    }
}

impl fmt::Debug for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Replicate for ActorId {
    fn write(&self, w: &mut Writer<'_>) {
        self.index.0.write(w);
        self.generation.get().write(w);
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let index = ActorIndex(u32::read(r)?);
        let generation =
            NonZeroU32::new(u32::read(r)?).ok_or(DecodeError::invalid("actor generation"))?;
        Ok(Self {
            index,
            generation,
            world: 0,
        })
    }
}

/// An id made by hashing its origin, so that a client and the server make the same one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Id(pub(crate) u64);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Id(u64);
        Ok(Translation::id(Self(Id::deserialize(deserializer)?.0)))
    }
}

impl Id {
    pub(crate) const NONE: Self = Self(0);

    /// The id of the `n`th thing that belongs to this one.
    pub(crate) fn child(self, n: u64) -> Self {
        Self(crate::name::mix(self.0, n))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0 >> 32)
    }
}

impl Replicate for Id {
    fn write(&self, w: &mut Writer<'_>) {
        w.bit(self.0 != 0);
        if self.0 != 0 {
            w.bits(self.0, 64);
        }
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self(if r.bit()? { r.bits(64)? } else { 0 }))
    }
}

/// Where an effect was last found. It speeds up the lookup and is no part of the identity.
#[derive(Clone, Copy, Default, Eq)]
pub(crate) struct Hint(pub(crate) u32);

impl PartialEq for Hint {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Hint {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

macro_rules! actor_handle {
    ($(#[$doc:meta])* $name:ident, $noun:literal $(, $hint:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name {
            pub(crate) actor: ActorId,
            pub(crate) id: Id,
            $(#[serde(skip)] pub(crate) $hint: Hint,)?
        }

        impl $name {
            /// The actor that it belongs to.
            pub fn actor(self) -> ActorId {
                self.actor
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($noun, " {:?} of {}"), self.id, self.actor)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl Replicate for $name {
            fn write(&self, w: &mut Writer<'_>) {
                self.actor.write(w);
                self.id.write(w);
            }

            fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(Self { actor: ActorId::read(r)?, id: Id::read(r)?, $($hint: Hint(0),)? })
            }
        }
    };
}

actor_handle! {
    /// A lasting effect on an actor. A handle to a predicted effect stays good when the server's
    /// copy takes over.
    EffectHandle, "effect", hint
}
actor_handle! {
    /// An ability granted to an actor.
    GrantHandle, "grant"
}
actor_handle! {
    /// One run of an ability.
    ActivationHandle, "activation"
}
actor_handle! {
    /// One playing of a montage.
    PlayHandle, "play"
}
actor_handle! {
    /// A lasting cue on an actor.
    CueHandle, "cue"
}
actor_handle! {
    /// Something that an ability had the engine spawn. A predicting client and the server make the
    /// same one, so the game can match its predicted copy to the real thing.
    SpawnHandle, "spawn"
}

/// A remote player who may own actors. The game or its transport chooses the number.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Replicate,
)]
pub struct PlayerId(u64);

impl PlayerId {
    /// The player with this number.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The player's number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// Names one prediction of a client. It means something only to the connection that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PredictionKey(pub(crate) u64);

impl fmt::Display for PredictionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "key {}", self.0)
    }
}
