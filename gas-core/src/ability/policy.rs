//! The choices in an ability's definition.

use serde::Serialize;

use crate::id::Tag;

/// How much state an ability keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Instancing {
    /// None. It can run several times at once.
    Stateless,
    /// One state for each grant, kept between activations. It runs once at a time.
    #[default]
    PerActor,
    /// A fresh state for each activation. It can run several times at once.
    PerActivation,
}

/// Where an ability runs when its actor belongs to a remote player. With no remote player, all
/// four just run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum NetPolicy {
    /// On the owner's client at once, and on the server, which has the last word.
    #[default]
    LocalPredicted,
    /// On the owner's client alone. There it can change only local tags, cues and montages.
    LocalOnly,
    /// On the server first, and then on the owner's client too.
    ServerInitiated,
    /// On the server alone.
    ServerOnly,
}

/// What the owner's client may ask the server to do with an ability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Security {
    /// Start it and end it. The default, unless it has a trigger other than input.
    ClientOrServer,
    /// End it, but not start it. The default if it is triggered by an event or a tag.
    ServerStarts,
    /// Start it, but not end or cancel it.
    ServerEnds,
    /// Neither. The default if it starts when granted.
    ServerOnly,
}

impl Security {
    pub(crate) fn client_starts(self) -> bool {
        matches!(self, Self::ClientOrServer | Self::ServerEnds)
    }

    pub(crate) fn client_ends(self) -> bool {
        matches!(self, Self::ClientOrServer | Self::ServerStarts)
    }
}

/// An ability's place in the actor's exclusive group, of which only one runs at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Exclusive {
    /// Another exclusive ability cancels it. While it cannot be cancelled, none can start.
    Replaceable,
    /// No other exclusive ability can start while it runs.
    Blocking,
}

/// What starts an ability by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Trigger {
    /// A gameplay event with this tag, or a descendant of it.
    Event(Tag),
    /// The owner gaining this tag.
    TagAdded(Tag),
    /// The owner gaining this tag. Losing it cancels the ability.
    TagPresent(Tag),
    /// Being granted, and the owner getting a new avatar: a passive.
    Granted,
    /// Its input being held: it is tried again each tick.
    InputHeld,
}

impl Trigger {
    /// The tag of the owner that it waits for.
    pub(super) fn owner_tag(&self) -> Option<Tag> {
        match *self {
            Self::TagAdded(tag) | Self::TagPresent(tag) => Some(tag),
            _ => None,
        }
    }

    pub(super) fn event_tag(&self) -> Option<Tag> {
        match *self {
            Self::Event(tag) => Some(tag),
            _ => None,
        }
    }
}
