//! What travels between a client and the server, apart from state.

use std::fmt;

use crate::ability::{Activation, GameplayEvent, Granted, Outcome, Signal, TargetData, Trail};
use crate::codec::Encoded;
use crate::cue::{Cue, CueImage};
use crate::delta::{DecodeError, Reader, Replicate, Writer};
use crate::error::{Error, Refusal};
use crate::handle::{ActorId, Id, PlayerId};
use crate::id::{EffectId, Tag};
use crate::montage::MontageOp;
use crate::name::mix;
use crate::net::Viewer;
use crate::payload::AnyPayload;
use crate::schema::{Schema, SchemaData};

/// The most bytes that a command encodes to.
pub const MAX_COMMAND_BYTES: usize = 1000;
/// How much of that is kept for what a client adds to a command once it has predicted it.
pub(in crate::net) const AFTERWORD_BYTES: usize = 12;
const MAX_REASON_BYTES: usize = 160;
/// A view time is a whole number of these parts of a tick.
pub(in crate::net) const VIEW_STEPS: f64 = 64.0;

/// Which task of an activation a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
pub(crate) struct TaskName {
    pub(crate) id: u64,
    pub(crate) kind: u32,
    pub(crate) step: u16,
}

/// A step that an activation ran, after so many `steps`.
#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
pub(crate) struct Resumed {
    pub(crate) activation: Id,
    pub(crate) steps: u32,
    pub(crate) step: u16,
}

/// What a command asks for.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) enum Order {
    Activate(Request),
    /// Input, and the step that it resumed on the client, if any.
    Signal(Signal, Option<Resumed>),
    Message {
        activation: Id,
        task: TaskName,
        payload: AnyPayload,
    },
    /// The client's copy is over without knowing that the server's should be. `steps` is how many it had run.
    Done {
        activation: Id,
        steps: u32,
        /// Whether it stopped at something that the client cannot see.
        blind: bool,
    },
    End {
        activation: Id,
        cancelled: bool,
        steps: u32,
    },
    Event(GameplayEvent),
    Montage(MontageOp),
    Window(GameplayEvent),
    /// A target for an ability that runs on the server alone, since it began before this player had it.
    Target(TargetData),
}

/// A client's request to activate a grant.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Request {
    pub(in crate::net) grant: Id,
    pub(in crate::net) event: Option<GameplayEvent>,
    pub(in crate::net) by_input: bool,
    pub(in crate::net) predicted: bool,
    /// How the client's copy came out, if it ran its course at once.
    pub(in crate::net) outcome: Option<Outcome>,
}

impl Order {
    pub(in crate::net) fn end(activation: Id, cancelled: bool, steps: u32) -> Self {
        Self::End {
            activation,
            cancelled,
            steps,
        }
    }

    /// Whether it releases, ends or cancels something. Dropping one would leave an ability running.
    pub(in crate::net) fn lets_go(&self) -> bool {
        match self {
            Self::Signal(signal, _) => matches!(signal, Signal::Release(_) | Signal::Decline),
            other => matches!(other, Self::End { .. } | Self::Done { .. }),
        }
    }
}

/// A client's intention for one of its actors.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub struct Command {
    pub(in crate::net) actor: ActorId,
    pub(in crate::net) base: Option<u64>,
    pub(in crate::net) order: Order,
    /// With a view delay, how far before its stamp the player saw others, in [`VIEW_STEPS`].
    pub(in crate::net) view: Option<u32>,
}

impl Command {
    /// The key whose rejection it falls with. One that lets go of something runs regardless.
    pub fn base(&self) -> Option<u64> {
        self.base.filter(|_| !self.order.lets_go())
    }

    /// Whether it is input, an answer or an end, which a running ability may be waiting for.
    pub fn is_awaited(&self) -> bool {
        match &self.order {
            Order::Signal(..) | Order::Message { .. } | Order::Target(_) => true,
            other => other.lets_go(),
        }
    }

    /// Whether it asks for an activation.
    pub fn is_activation(&self) -> bool {
        matches!(self.order, Order::Activate(_))
    }
}

/// Why the server rejected a prediction. Its `Display` is the server's own reason.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub struct Rejection {
    /// `None` for a dependent one, of which there can be many at once.
    reason: Option<String>,
}

impl Rejection {
    pub(in crate::net) fn new(reason: impl fmt::Display) -> Self {
        let mut reason = reason.to_string();
        reason.truncate(reason.floor_char_boundary(MAX_REASON_BYTES));
        let reason = Some(reason);
        Self { reason }
    }

    #[doc(hidden)]
    pub fn __too_early() -> Self {
        Self::new("it was stamped more than a second ahead")
    }

    #[doc(hidden)]
    pub fn __base_rejected() -> Self {
        Self { reason: None }
    }

    /// Whether it fell only because a prediction that it depended on did.
    pub fn is_dependent(&self) -> bool {
        self.reason.is_none()
    }

    /// The reason for an error, without what the client may not see.
    pub(in crate::net) fn of(error: &Error, schema: &SchemaData) -> Self {
        if let Error::Refused(Refusal::CannotAfford { attribute, .. }) = error {
            let info = schema.attributes.lookup(**attribute);
            if !info.is_ok_and(|info| info.def.audience.includes(Viewer::Owner)) {
                return Self::new(format!("there is too little `{attribute}`"));
            }
        }
        if let Error::Refused(
            Refusal::BlockedByTag { party, tag } | Refusal::MissingTag { party, tag },
        ) = error
            && *party == crate::Party::Target
            && !schema.shows_tag(**tag, Viewer::Other)
        {
            return Self::new("it cannot be used on that target");
        }
        Self::new(error)
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dependent = "a prediction that it depended on was rejected";
        f.write_str(self.reason.as_deref().unwrap_or(dependent))
    }
}

/// An activation that the server began, or that it passes on for the client alone to run.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Start {
    pub(in crate::net) activation: Id,
    /// The grant comes along, because it may have been revoked since.
    pub(in crate::net) grant: Granted,
    pub(in crate::net) event: Option<GameplayEvent>,
    pub(in crate::net) by_input: bool,
    pub(in crate::net) by_rule: bool,
}

/// The server's copy of an activation has ended, after so many `steps`.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Ended {
    pub(in crate::net) activation: Id,
    pub(in crate::net) steps: u32,
    pub(in crate::net) cancelled: bool,
    pub(in crate::net) trail: Trail,
    /// Its grant and the fields that it left, unless the client could not have worked them out.
    pub(in crate::net) fields: Option<(Id, Encoded)>,
}

/// What a notice says.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) enum News {
    Start(Start),
    /// A task has fired for the `fired`th time, on something that the client's copy may have missed.
    Woke {
        activation: Id,
        task: u64,
        fired: u32,
        cause: Waking,
    },
    Ended(Ended),
    Event {
        id: Id,
        event: GameplayEvent,
    },
    /// An ability that this client is not running waits for its target.
    WantsTarget {
        activation: Id,
        ability: u32,
    },
    /// The actor was taken from this player, and the server has let go of its inputs.
    Disowned,
    /// An ability has had the engine spawn something that everyone sees.
    Spawn(Id, AnyPayload),
}

/// What woke a task on the server.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) enum Waking {
    Pressed,
    Released(u64),
    Confirmed,
    Declined,
    /// An instant effect, and its source.
    Applied(EffectId, Option<ActorId>),
    /// An effect, its source, and the effect that gave immunity to it.
    Blocked(EffectId, Option<ActorId>, EffectId),
}

impl News {
    pub(crate) fn event(event: &GameplayEvent) -> Self {
        let (id, mut event) = (Id(event.id), event.clone());
        event.to_owner = event.is_replicated();
        Self::Event { id, event }
    }

    pub(in crate::net) fn ended(
        running: &Activation,
        cancelled: bool,
        fields: Option<Encoded>,
    ) -> Self {
        Self::Ended(Ended {
            activation: running.id,
            steps: running.steps,
            cancelled,
            trail: running.link.trail,
            fields: fields.map(|fields| (running.grant.id, fields)),
        })
    }
}

/// Something for one player to hear, once and in order.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub struct Notice {
    pub(in crate::net) actor: ActorId,
    pub(in crate::net) tick: u64,
    pub(in crate::net) news: News,
    #[gas(skip)]
    pub(in crate::net) overheard: bool,
}

impl Notice {
    /// Whether it is about another actor than the player's own, which the player may not see.
    pub fn is_overheard(&self) -> bool {
        self.overheard
    }

    /// Whether it means the same under a schema that has other names.
    pub fn is_portable(&self) -> bool {
        matches!(self.news, News::Event { .. } | News::Spawn(..))
    }

    /// The actor that it is about.
    pub fn actor(&self) -> ActorId {
        self.actor
    }
}

/// A cue that is shown once: an executed one, or a lasting one that a client may have missed.
#[derive(Clone, Debug)]
pub struct OneShot {
    pub(in crate::net) actor: ActorId,
    /// None if the receiver cannot have seen it before.
    pub(in crate::net) id: Id,
    pub(in crate::net) cue: Cue,
    /// The tick at which a lasting cue began.
    pub(in crate::net) since: Option<u64>,
    /// The actor's owner, and the player whose window made it.
    pub(in crate::net) predictors: [Option<PlayerId>; 2],
    /// On a client, the server's tick when it was sent.
    pub(in crate::net) sent: u64,
}

impl OneShot {
    /// The actor that it is on.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// Its tag.
    pub fn tag(&self) -> Tag {
        self.cue.tag
    }

    /// For a lasting cue that ended, the tick from which an update of the actor would have shown it.
    pub fn unless_seen_since(&self) -> Option<u64> {
        self.since
    }

    /// Whether a player's client may have shown it already.
    pub fn may_be_predicted_by(&self, player: PlayerId) -> bool {
        self.predictors.contains(&Some(player))
    }

    /// Whether a player owned its actor when it was shown.
    pub fn is_owned_by(&self, player: PlayerId) -> bool {
        self.predictors[0] == Some(player)
    }

    /// Whether its tag's audience includes a viewer.
    pub fn reaches(&self, schema: &Schema, viewer: Viewer) -> bool {
        schema.0.shows_tag(self.cue.tag, viewer)
    }

    /// Appends it in whole bytes. A lasting cue always carries its id.
    pub fn write(&self, schema: &Schema, with_id: bool, viewer: Viewer, out: &mut Vec<u8>) {
        let mut w = Writer::new(out);
        self.actor.write(&mut w);
        w.bit(self.since.is_some());
        let with_id = with_id || self.since.is_some();
        let id = if with_id { self.id } else { Id::NONE };
        id.write(&mut w);
        CueImage::of(&schema.0, &self.cue, viewer).write(&mut w);
        w.finish();
    }

    /// Reads one from the front of some bytes, and says how many it took.
    pub fn read(schema: &Schema, bytes: &[u8]) -> Result<(Self, usize), DecodeError> {
        let mut r = Reader::new(bytes);
        let one_shot = Self {
            actor: ActorId::read(&mut r)?,
            since: r.bit()?.then_some(0),
            id: Id::read(&mut r)?,
            cue: CueImage::read(&mut r)?.restore(&schema.0)?,
            predictors: [None; 2],
            sent: 0,
        };
        Ok((one_shot, r.finish()))
    }
}

/// The origin of the ids made under a key, and the id of the activation that it asks for.
pub(crate) fn key_origin(salt: u64, key: u64) -> u64 {
    mix(salt, key)
}
