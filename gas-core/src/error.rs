//! Why a call failed, and why the rules said no.

use std::borrow::Cow;

use crate::handle::{ActivationHandle, ActorId, EffectHandle, GrantHandle};
use crate::id::{AbilityId, Attribute, EffectId, Tag};
use crate::name::Named;
use crate::time::{Interval, Span};

/// Why a call failed. Except for [`Cascade`](Self::Cascade) and a failed ability step, it changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Error {
    /// The rules of the game said no. This is the one error that a correct program expects.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The actor was despawned, or this client does not see it.
    #[error("{actor} is gone, or is not known here")]
    #[non_exhaustive]
    StaleActor { actor: ActorId },
    /// The handle came from another world. Clones, loaded saves and clients count as the same world.
    #[error("{actor} belongs to another world")]
    #[non_exhaustive]
    ForeignHandle { actor: ActorId },
    /// The effect has ended.
    #[error("{handle} has ended")]
    #[non_exhaustive]
    StaleEffect { handle: EffectHandle },
    /// The grant was revoked.
    #[error("{handle} was revoked")]
    #[non_exhaustive]
    StaleGrant { handle: GrantHandle },
    /// The activation has ended.
    #[error("{handle} has ended")]
    #[non_exhaustive]
    StaleActivation { handle: ActivationHandle },
    /// The schema has no `kind` of that `name`.
    #[error("the {kind} `{name}` is not in the schema: register it on `Schema::builder()`")]
    #[non_exhaustive]
    Unregistered { kind: &'static str, name: String },
    /// The actor lacks the `kind` of thing (a set, a component, an ability) of that `name`.
    #[error("{actor} does not have the {kind} `{name}`")]
    #[non_exhaustive]
    Missing {
        actor: ActorId,
        kind: &'static str,
        name: String,
    },
    /// The attribute is not replicated to this client.
    #[error("`{attribute}` is not replicated to this client")]
    #[non_exhaustive]
    Hidden { attribute: Named<Attribute> },
    /// `what` would be NaN or infinite.
    #[error("{what} is NaN or infinite")]
    #[non_exhaustive]
    NotFinite { what: String },
    /// `what` was `given` a length that is zero, negative or absurdly long.
    #[error("{what} is {given}: it must be positive (at least 0.01 tick) and under 2^32 ticks")]
    #[non_exhaustive]
    BadTime { what: String, given: Span },
    /// The `effect` reads a caller-set value that its spec lacks.
    #[error("`{effect}` needs a value for `{tag}`: give it with `Spec::with_value`")]
    #[non_exhaustive]
    MissingValue { effect: String, tag: String },
    /// Attributes would depend on themselves, along `path`.
    #[error("attributes would depend on themselves: {}", path.join(" -> "))]
    #[non_exhaustive]
    Cycle { path: Vec<String> },
    /// Reactions set one another off past the limit; `chain` lists the last of them in order. What had already
    /// happened stands, the rest was dropped, and the world is consistent.
    #[error("reactions set one another off without end: {}", summary(chain))]
    #[non_exhaustive]
    Cascade { chain: Vec<String> },
    /// A client tried a change that only the server may make.
    #[error(
        "only the server may do this; a client can only predict changes to actors, in an ability or in `World::predict`"
    )]
    NotAuthority,
    /// No host answered the `request`.
    #[error(
        "nothing answered the request `{request}`: lend a `Host` that does with `world.with(&mut host)`"
    )]
    #[non_exhaustive]
    Unanswered { request: &'static str },
    /// The server gave up waiting for a client.
    #[error("the client did not answer in time")]
    TimedOut,
    /// An argument makes no sense, for the `reason` given. Where a game might act on it, `kind` says which.
    #[error("{reason}")]
    #[non_exhaustive]
    Invalid {
        reason: String,
        kind: Option<InvalidKind>,
    },
    /// The game's own error, from [`Error::custom`].
    #[error("{message}")]
    #[non_exhaustive]
    Custom { message: String },
}

/// The kinds of [`Error::Invalid`] that a correct game can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InvalidKind {
    /// There are too many actors, targets or held inputs, or a payload, an input or a command is too large.
    OverLimit,
    /// The actor has that attribute set already.
    DuplicateSet,
    /// The tick is further back than history is kept, or is still to come.
    OutsideHistory,
    /// The montage has ended, or another has taken its place.
    StalePlay,
}

impl InvalidKind {
    #[cold]
    pub(crate) fn because(self, reason: String) -> Error {
        Error::Invalid {
            reason,
            kind: Some(self),
        }
    }
}

impl Error {
    /// An error of the game's own, for an ability step, hook or calculation to return.
    pub fn custom(message: impl std::fmt::Display) -> Self {
        Self::Custom {
            message: message.to_string(),
        }
    }

    /// The refusal, if the rules said no.
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    #[cold]
    pub(crate) fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid {
            reason: reason.into(),
            kind: None,
        }
    }

    #[cold]
    pub(crate) fn not_finite(what: impl Into<String>) -> Self {
        Self::NotFinite { what: what.into() }
    }

    #[cold]
    pub(crate) fn unregistered(kind: &'static str, name: &str) -> Self {
        Self::Unregistered {
            kind,
            name: name.into(),
        }
    }

    #[cold]
    pub(crate) fn missing(actor: ActorId, kind: &'static str, name: &str) -> Self {
        Self::Missing {
            actor,
            kind,
            name: name.into(),
        }
    }
}

/// The start of a chain shows its loop; the rest only repeats it.
fn summary(chain: &[String]) -> String {
    const SHOWN: usize = 8;
    match chain.split_at_checked(SHOWN) {
        Some((start, rest)) if !rest.is_empty() => {
            format!("{} -> ({} more)", start.join(" -> "), rest.len())
        }
        _ => chain.join(" -> "),
    }
}

/// Whose tags a requirement is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Party {
    /// The actor that has the ability.
    Owner,
    /// The instigator of the event or effect.
    Source,
    /// The target of the event or effect.
    Target,
}

impl std::fmt::Display for Party {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Owner => "owner",
            Self::Source => "source",
            Self::Target => "target",
        })
    }
}

/// Why an ability did not activate, or an effect did not apply.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Refusal {
    /// The actor belongs to another player.
    #[error("the actor belongs to someone else")]
    NotOwner,
    /// The ability's net or security policy does not let this machine do it.
    #[error("the ability's policy does not allow it from here")]
    Policy,
    /// The client is not connected, has heard nothing for a second, or has too much pending.
    #[error("prediction is paused until the server answers")]
    Paused,
    /// The game has switched the actor's abilities off.
    #[error("abilities are inhibited")]
    Inhibited,
    /// The `effect` that grants the ability is inhibited.
    #[error("the effect `{effect}` that grants it is inhibited")]
    #[non_exhaustive]
    GrantInhibited { effect: Named<EffectId> },
    /// The cooldown has `remaining` time to run, or `None` if it has no end.
    #[error("on cooldown{}", remaining.map_or(String::new(), |left| format!(" for {left}")))]
    #[non_exhaustive]
    OnCooldown { remaining: Option<Interval> },
    /// All charges are spent; one returns after `next`.
    #[error("no charges; the next is in {next}")]
    #[non_exhaustive]
    NoCharges { next: Interval },
    /// The cost takes `needed` of the `attribute`, and only `available` can be spent.
    #[error("it costs {needed} of `{attribute}`, and there is {available}")]
    #[non_exhaustive]
    CannotAfford {
        attribute: Named<Attribute>,
        needed: f32,
        available: f32,
    },
    /// The `party` lacks a required `tag`.
    #[error("the {party} needs the tag `{tag}`")]
    #[non_exhaustive]
    MissingTag { party: Party, tag: Named<Tag> },
    /// The `party` has a `tag` that forbids it.
    #[error("the {party} has the tag `{tag}`")]
    #[non_exhaustive]
    BlockedByTag { party: Party, tag: Named<Tag> },
    /// A running `ability` blocks it, by tag or by exclusive group.
    #[error("blocked by the running ability `{ability}`")]
    #[non_exhaustive]
    BlockedByAbility { ability: Named<AbilityId> },
    /// An active `effect` blocks it.
    #[error("blocked by the effect `{effect}`")]
    #[non_exhaustive]
    BlockedByEffect { effect: Named<EffectId> },
    /// It is running and cannot run twice at once.
    #[error("it is already running")]
    AlreadyActive,
    /// The game has blocked its `input`.
    #[error("input {input} is blocked")]
    #[non_exhaustive]
    InputBlocked { input: u32 },
    /// The running ability cannot be cancelled now.
    #[error("it cannot be cancelled now")]
    Uncancellable,
    /// The target is immune through the `effect`.
    #[error("immune through `{effect}`")]
    #[non_exhaustive]
    Immune { effect: Named<EffectId> },
    /// The roll for the effect's chance failed. The world's generator has moved on.
    #[error("the chance roll failed")]
    Chance,
    /// The target's tags do not meet the effect's requirement.
    #[error("the target's tags do not meet the requirement")]
    TagRequirement,
    /// The target has tags that would remove the effect at once.
    #[error("the target has tags that remove it")]
    RemovalTags,
    /// The effect ends with its source, which is gone already.
    #[error("it ends with its source, which is gone")]
    SourceGone,
    /// The target's interceptors shortened the effect to nothing.
    #[error("it was shortened to nothing")]
    Resisted,
    /// The stack is at its `limit` and denies more. Its overflow effects have fired.
    #[error("the stack is at its limit of {limit}")]
    #[non_exhaustive]
    StackLimit { limit: u32 },
    /// The game's own `reason`, from [`Refusal::custom`].
    #[error("{reason}")]
    #[non_exhaustive]
    Custom { reason: Cow<'static, str> },
}

impl Refusal {
    /// A refusal of the game's own, such as "no ammo".
    pub fn custom(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::Custom {
            reason: reason.into(),
        }
    }
}

/// Lets a check use `?` on reads: what it cannot read, it refuses, with the error as the reason.
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(refusal) => refusal,
            other => Self::custom(other.to_string()),
        }
    }
}

/// Returns a result that was kept while other work was done. Moving it whole would copy all the
/// room for an error, and wait for the one byte that says there is none.
#[inline(always)]
pub(crate) fn passed_on(result: Result<(), Error>) -> Result<(), Error> {
    result?;
    Ok(())
}
