//! What happened, for the game to drain.

use std::sync::Arc;

use crate::ability::GameplayEvent;
use crate::cue::{Cue, CuePhase};
use crate::effect::{Credit, RemovalReason};
use crate::error::{Error, Refusal};
use crate::handle::{
    ActivationHandle, ActorId, EffectHandle, GrantHandle, PlayHandle, PredictionKey, SpawnHandle,
};
use crate::id::{AbilityId, Attribute, BundleId, EffectId, MontageId, SetId, Tag};
use crate::montage::MontageSignal;
use crate::net::{PredictionWindow, Rejection, ReplicationMode};
use crate::payload::AnyPayload;

/// Why an attribute's current value changed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
// With its fields in this order it has no padding inside, whose copying stalls the processor.
#[repr(u32)]
pub enum Cause {
    /// The game set its base, or added or removed a set.
    Direct,
    /// An `effect` from `source` was executed, applied, stacked, edited or switched on or off.
    /// The `credit` says who that counts for.
    #[non_exhaustive]
    Effect {
        source: Option<ActorId>,
        effect: EffectId,
        credit: Credit,
    },
    /// A lasting `effect` expired or was removed.
    #[non_exhaustive]
    EffectEnded { effect: EffectId },
    /// It followed another `attribute`: a bound, an input, or a live capture.
    #[non_exhaustive]
    Followed { attribute: Attribute },
    /// The server reported it.
    Replicated,
    /// The server reported otherwise than this client predicted.
    Correction,
}

impl Cause {
    /// Who the change counts for. It is empty unless an effect caused it.
    pub fn credit(self) -> Credit {
        match self {
            Self::Effect { credit, .. } => credit,
            _ => Credit::default(),
        }
    }
}

/// Something that happened. Get them from [`World::drain_events`](crate::World::drain_events).
///
/// On a client, a prediction gives its events at once, and gives none again when it is confirmed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
// With a tag of one byte, fields are packed so that copying them in stalls the processor.
#[repr(u32)]
pub enum Event {
    /// An actor was spawned, or came into this client's view.
    #[non_exhaustive]
    Spawned { actor: ActorId },
    /// An actor was despawned, or left this client's view.
    #[non_exhaustive]
    Despawned { actor: ActorId },
    /// An actor has another `avatar`, or none.
    #[non_exhaustive]
    AvatarChanged { actor: ActorId, avatar: Option<u64> },
    /// An actor has another owner, or none. A client hears only of gaining and losing its own,
    /// and the events after this one tell what it can now read.
    #[non_exhaustive]
    OwnerChanged { actor: ActorId, is_local: bool },
    /// An actor has another replication `mode`. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    ReplicationChanged {
        actor: ActorId,
        mode: ReplicationMode,
    },
    /// An actor that was already here gained a `set`. The events after this one give each value
    /// that is not its default. Off by default, and they with it: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    SetAdded { actor: ActorId, set: SetId },
    /// An actor lost a `set`. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    SetRemoved { actor: ActorId, set: SetId },
    /// A current value changed, and already reads `new`. One that this client cannot read counts as its default.
    #[non_exhaustive]
    AttributeChanged {
        actor: ActorId,
        attribute: Attribute,
        old: f32,
        new: f32,
        cause: Cause,
    },
    /// The count of a tag, with its descendants, rose from 0.
    #[non_exhaustive]
    TagAdded { actor: ActorId, tag: Tag },
    /// The count of a tag, with its descendants, fell to 0.
    #[non_exhaustive]
    TagRemoved { actor: ActorId, tag: Tag },
    /// The count of a tag, with its descendants, changed. Off by default: see [`EventKinds::TAG_COUNTS`].
    #[non_exhaustive]
    TagCountChanged {
        actor: ActorId,
        tag: Tag,
        old: u32,
        new: u32,
    },
    /// An effect was applied, or applied again to its stack. An instant one has no `handle`.
    #[non_exhaustive]
    EffectApplied {
        actor: ActorId,
        effect: EffectId,
        source: Option<ActorId>,
        handle: Option<EffectHandle>,
    },
    /// An instant effect, or one period of a lasting one, was executed on this machine.
    #[non_exhaustive]
    EffectExecuted {
        actor: ActorId,
        effect: EffectId,
        source: Option<ActorId>,
        credit: Credit,
        handle: Option<EffectHandle>,
    },
    /// The size of a stack changed.
    #[non_exhaustive]
    EffectStacked {
        actor: ActorId,
        effect: EffectId,
        handle: EffectHandle,
        old: u32,
        new: u32,
    },
    /// An effect's level, end, period, values or state changed. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    EffectChanged {
        actor: ActorId,
        effect: EffectId,
        handle: EffectHandle,
    },
    /// An effect's ongoing requirement failed.
    #[non_exhaustive]
    EffectInhibited {
        actor: ActorId,
        effect: EffectId,
        handle: EffectHandle,
    },
    /// An effect's ongoing requirement passes again.
    #[non_exhaustive]
    EffectResumed {
        actor: ActorId,
        effect: EffectId,
        handle: EffectHandle,
    },
    /// A lasting effect ended, for a `reason`, and `by` an actor if one removed it.
    #[non_exhaustive]
    EffectRemoved {
        actor: ActorId,
        effect: EffectId,
        handle: EffectHandle,
        reason: RemovalReason,
        by: Option<ActorId>,
    },
    /// An effect did not apply.
    #[non_exhaustive]
    EffectRefused {
        actor: ActorId,
        effect: EffectId,
        source: Option<ActorId>,
        reason: Refusal,
    },
    /// An ability was granted.
    #[non_exhaustive]
    AbilityGranted {
        actor: ActorId,
        ability: AbilityId,
        grant: GrantHandle,
    },
    /// An ability was revoked.
    #[non_exhaustive]
    AbilityRevoked {
        actor: ActorId,
        ability: AbilityId,
        grant: GrantHandle,
    },
    /// A grant's level changed, it went off or on with its effect, or a client heard that it has
    /// started or stopped running on the server. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    GrantChanged {
        actor: ActorId,
        ability: AbilityId,
        grant: GrantHandle,
    },
    /// An actor has a `bundle` that it lacked. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    BundleGranted { actor: ActorId, bundle: BundleId },
    /// An actor no longer has a `bundle`. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    BundleRevoked { actor: ActorId, bundle: BundleId },
    /// An ability started on this machine.
    #[non_exhaustive]
    AbilityActivated {
        actor: ActorId,
        ability: AbilityId,
        activation: ActivationHandle,
    },
    /// An ability paid its cost, its cooldown or both.
    #[non_exhaustive]
    AbilityCommitted {
        actor: ActorId,
        ability: AbilityId,
        activation: ActivationHandle,
    },
    /// An ability ended, and has released all that it held.
    #[non_exhaustive]
    AbilityEnded {
        actor: ActorId,
        ability: AbilityId,
        activation: ActivationHandle,
        cancelled: bool,
    },
    /// An ability did not activate, or a step of it was refused. Retries of held or buffered input give none.
    #[non_exhaustive]
    AbilityRefused {
        actor: ActorId,
        ability: AbilityId,
        reason: Refusal,
    },
    /// An ability waits for [`World::supply_target`](crate::World::supply_target) on this machine.
    #[non_exhaustive]
    TargetRequested {
        actor: ActorId,
        ability: AbilityId,
        activation: ActivationHandle,
    },
    /// A gameplay event reached an actor.
    #[non_exhaustive]
    Gameplay {
        actor: ActorId,
        event: Arc<GameplayEvent>,
    },
    /// Something to show or play.
    #[non_exhaustive]
    Cue {
        actor: ActorId,
        phase: CuePhase,
        cue: Cue,
    },
    /// A lasting cue goes on with other details, as when its effect is edited, and is now `cue`.
    /// Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    CueChanged { actor: ActorId, cue: Cue },
    /// A montage has jumped, or has another rate or other links. Off by default: see [`EventKinds::DETAILS`].
    #[non_exhaustive]
    MontageChanged {
        actor: ActorId,
        montage: MontageId,
        play: PlayHandle,
    },
    /// A montage started, reached a point or ended.
    #[non_exhaustive]
    Montage {
        actor: ActorId,
        montage: MontageId,
        play: PlayHandle,
        signal: MontageSignal,
    },
    /// The `component` of this name was inserted, changed or removed.
    #[non_exhaustive]
    ComponentChanged {
        actor: ActorId,
        component: &'static str,
    },
    /// A `rep_notify` hook called [`NotifyCx::emit`](crate::NotifyCx::emit).
    #[non_exhaustive]
    Notified { actor: ActorId, payload: AnyPayload },
    /// This client began a prediction, of an `ability` if it is an activation.
    #[non_exhaustive]
    Predicted {
        actor: ActorId,
        key: PredictionKey,
        ability: Option<AbilityId>,
    },
    /// The server accepted a prediction, and its results have arrived.
    #[non_exhaustive]
    PredictionCaughtUp {
        actor: ActorId,
        key: PredictionKey,
        ability: Option<AbilityId>,
    },
    /// The server rejected a prediction, and it was rolled back.
    #[non_exhaustive]
    PredictionRejected {
        actor: ActorId,
        key: PredictionKey,
        ability: Option<AbilityId>,
        reason: Rejection,
    },
    /// What this client showed of an actor was mispredicted, and the events before this one put it right.
    #[non_exhaustive]
    Corrected { actor: ActorId },
    /// A predicted spawn will not happen on the server: the game should remove its copy.
    #[non_exhaustive]
    SpawnCancelled { actor: ActorId, spawn: SpawnHandle },
    /// A client called [`World::predict`](crate::World::predict). Do the same in
    /// [`World::in_window`](crate::World::in_window) before the next send, or leave it to be rolled back.
    #[non_exhaustive]
    WindowOpened {
        actor: ActorId,
        window: PredictionWindow,
        event: Arc<GameplayEvent>,
    },
    /// Something failed where there was no caller to tell: in a timer, a queued effect or a later step.
    #[non_exhaustive]
    Failed { actor: ActorId, error: Arc<Error> },
    /// The game left more events undrained than the limit, and the oldest were `lost`.
    #[non_exhaustive]
    Overflowed { lost: u64 },
    /// An actor is on another `team`, or on none. On a client, what it may now read of the actor follows.
    #[non_exhaustive]
    TeamChanged {
        actor: ActorId,
        team: Option<crate::Team>,
    },
    /// The server's word has moved one of this client's actors `by` so much from where it was shown.
    /// To hide the jump, take that off where it is drawn, and let it fade.
    #[non_exhaustive]
    MovementCorrected { actor: ActorId, by: [f32; 3] },
}

bitflags::bitflags! {
    /// Families of [`Event`]s, to choose which the world keeps and which a task hears.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct EventKinds: u32 {
        /// Spawning, despawning, owners and avatars.
        const ACTORS = 1;
        /// Changes of current values.
        const ATTRIBUTES = 1 << 1;
        /// Tags added and removed.
        const TAGS = 1 << 2;
        /// Every change of a tag's count. It is off by default.
        const TAG_COUNTS = 1 << 3;
        /// The life of effects.
        const EFFECTS = 1 << 4;
        /// Grants, activations and requests for targets.
        const ABILITIES = 1 << 5;
        /// Gameplay events.
        const GAMEPLAY = 1 << 6;
        /// Cues.
        const CUES = 1 << 7;
        /// Montages.
        const MONTAGES = 1 << 8;
        /// Changes of components.
        const COMPONENTS = 1 << 9;
        /// Predictions, corrections, windows and what `rep_notify` hooks emit.
        const NETWORK = 1 << 10;
        /// Failures with no caller to tell.
        const FAILURES = 1 << 11;
        /// Changes within an effect, a grant, a cue or a montage, changes of replication mode, and
        /// sets and bundles coming and going. It is off by default.
        const DETAILS = 1 << 12;
    }
}

impl Default for EventKinds {
    fn default() -> Self {
        Self::all().difference(Self::TAG_COUNTS | Self::DETAILS)
    }
}

/// Says which kind each event is of.
macro_rules! kinds {
    ($($kind:ident: $($variant:ident)*;)*) => {
        #[allow(non_upper_case_globals, dead_code, reason = "they are named as the events are")]
        pub(crate) mod kind_of {
            $($(pub(crate) const $variant: super::EventKinds = super::EventKinds::$kind;)*)*
        }

        impl Event {
            /// The actor that it happened to.
            pub fn actor(&self) -> Option<ActorId> {
                match self {
                    $($(Self::$variant { actor, .. })|*)|* => Some(*actor),
                    Self::Overflowed { .. } => None,
                }
            }
        }
    };
}

kinds! {
    ACTORS: Spawned Despawned AvatarChanged OwnerChanged TeamChanged;
    ATTRIBUTES: AttributeChanged;
    TAGS: TagAdded TagRemoved;
    TAG_COUNTS: TagCountChanged;
    EFFECTS: EffectApplied EffectExecuted EffectStacked EffectInhibited EffectResumed EffectRemoved EffectRefused;
    ABILITIES: AbilityGranted AbilityRevoked AbilityActivated AbilityCommitted AbilityEnded AbilityRefused TargetRequested;
    GAMEPLAY: Gameplay;
    CUES: Cue;
    MONTAGES: Montage;
    COMPONENTS: ComponentChanged;
    NETWORK: Notified Predicted PredictionCaughtUp PredictionRejected Corrected MovementCorrected SpawnCancelled WindowOpened;
    FAILURES: Failed;
    DETAILS: SetAdded SetRemoved EffectChanged GrantChanged BundleGranted BundleRevoked CueChanged MontageChanged ReplicationChanged;
}

/// Tells the game of an event on an actor, and the tasks that listen to that actor. The fields are
/// worked out only if anyone will hear it.
macro_rules! emit {
    ($run:expr, $who:expr => $variant:ident { $($fields:tt)* }) => {
        $run.emit($who, $crate::event::kind_of::$variant, |actor| {
            $crate::event::Event::$variant { actor, $($fields)* }
        })
    };
}
pub(crate) use emit;

/// Tells the game alone, of something that changes what it shows and nothing that is played.
macro_rules! tell_game {
    ($run:expr, $who:expr => $variant:ident { $($fields:tt)* }) => {{
        let actor = $run.store.id($who);
        $run.tell_game($crate::event::kind_of::$variant, || $crate::event::Event::$variant { actor, $($fields)* })
    }};
}
pub(crate) use tell_game;
