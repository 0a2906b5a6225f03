//! Whether a world is alone, a server's or a client's. The rules never ask which: they ask the
//! narrow questions here, each about one thing that differs.

use super::Viewer;
use super::client::replica::{MISPREDICTED, Replica};
use super::server::serving::Serving;
use crate::ability::{Activation, Marks, Side};
use crate::attribute::Audience;
use crate::error::{Error, Refusal};
use crate::handle::{ActorIndex, PlayerId};
use crate::runtime::{Run, Store};
use crate::state::Dirty;

#[derive(Clone, Default)]
pub(crate) struct Role(pub(super) Kind);

#[derive(Clone, Default)]
pub(super) enum Kind {
    #[default]
    Alone,
    Server(Box<Serving>),
    Client(Box<Replica>),
}

impl Store {
    #[inline]
    pub(super) fn is_client(&self) -> bool {
        self.replica().is_some()
    }

    #[inline]
    pub(super) fn replica(&self) -> Option<&Replica> {
        match &self.role.0 {
            Kind::Client(replica) => Some(replica),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn replica_mut(&mut self) -> Option<&mut Replica> {
        match &mut self.role.0 {
            Kind::Client(replica) => Some(replica),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn serving(&self) -> Option<&Serving> {
        match &self.role.0 {
            Kind::Server(serving) => Some(serving),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn serving_mut(&mut self) -> Option<&mut Serving> {
        match &mut self.role.0 {
            Kind::Server(serving) => Some(serving),
            _ => None,
        }
    }

    /// Changes what a client keeps. Elsewhere it does nothing, and gives the default.
    #[inline]
    pub(super) fn with_replica<R: Default>(&mut self, work: impl FnOnce(&mut Replica) -> R) -> R {
        self.replica_mut().map(work).unwrap_or_default()
    }

    /// Changes what a server keeps. Elsewhere it does nothing, and gives the default.
    #[inline]
    pub(super) fn with_serving<R: Default>(&mut self, work: impl FnOnce(&mut Serving) -> R) -> R {
        self.serving_mut().map(work).unwrap_or_default()
    }

    pub(super) fn all_running(&self, who: ActorIndex) -> impl Iterator<Item = &Activation> {
        self.local(who).running.iter().map(|running| &**running)
    }

    /// The activations of an actor in which this machine is on one side.
    pub(super) fn running_as(
        &self,
        who: ActorIndex,
        side: Side,
    ) -> impl Iterator<Item = &Activation> {
        self.all_running(who)
            .filter(move |running| running.link.side == side)
    }

    /// Whether this world has the last word, and so does what is never predicted.
    #[inline]
    pub(crate) fn is_authority(&self) -> bool {
        !self.is_client()
    }

    /// Whether abilities here may have a copy or an owner on another machine.
    #[inline]
    pub(crate) fn is_networked(&self) -> bool {
        !matches!(self.role.0, Kind::Alone)
    }

    /// What a client remembers of its recent runs.
    pub(crate) fn marks(&mut self) -> Option<&mut Marks> {
        self.replica_mut().map(|replica| &mut replica.marks)
    }

    /// Has a client compare its replicated fields with the server's when it next reconciles.
    pub(crate) fn doubt_fields(&mut self) {
        self.with_replica(|replica| replica.fields_stale = true);
    }

    /// Has a client announce a correction of an actor, whatever its rebuilt view shows.
    pub(crate) fn mispredicted(&mut self, who: ActorIndex) {
        self.with_replica(|replica| {
            replica.staged.push(who);
            replica.suspects.push((who, MISPREDICTED));
        });
    }

    pub(crate) fn require_authority(&self) -> Result<(), Error> {
        self.is_authority().then_some(()).ok_or(Error::NotAuthority)
    }

    /// Whether a change must be made as an [`Op`](crate::runtime::Op), so that it can be replayed.
    #[inline]
    pub(crate) fn logs_changes(&self) -> bool {
        self.is_client()
    }

    /// Whether an actor that is not here is gone, and not just out of sight.
    #[inline]
    pub(crate) fn sees_all_actors(&self) -> bool {
        !self.is_client()
    }

    /// Says that the work in progress needs a roll, or something that is not here. On a client
    /// that makes it unpredictable, and this says whether it did.
    #[inline]
    pub(crate) fn cannot_know(&self) -> bool {
        if self.is_client() {
            self.unpredictable.raise();
        }
        self.is_client()
    }

    /// Whether this machine is not sent what an actor has for an audience.
    pub(crate) fn hides(&self, audience: Audience, who: ActorIndex) -> bool {
        self.is_client() && !audience.includes(self.sight(who))
    }

    /// On a client, how it stands to an actor.
    pub(crate) fn sight(&self, who: ActorIndex) -> Viewer {
        if self.drives(who) {
            Viewer::Owner
        } else {
            self.state(who).head.sight()
        }
    }

    /// Whether an effect on `who` follows its live captures of `source` here. A client follows them
    /// within one actor, and takes the server's word for the rest.
    #[inline]
    pub(crate) fn follows_captures(&self, who: ActorIndex, source: Option<ActorIndex>) -> bool {
        !self.is_client() || source == Some(who)
    }

    /// Whether an effect's timer is set ahead of time. A client sets its own actors' tick by tick
    /// instead, because replays move its effects about.
    #[inline]
    pub(crate) fn sets_effect_timer(&self, who: ActorIndex, tick: u64) -> bool {
        !self.is_client() || (tick <= self.now && !self.replaying && self.drives(who))
    }

    /// Whether a change runs the game's `rep_notify` hooks, which only a client has.
    pub(crate) fn runs_rep_notify(&self) -> bool {
        self.is_client() && !self.replaying
    }

    /// Keeps the ids that a client counts off for itself apart from the server's.
    #[inline]
    pub(crate) fn id_space(&self) -> u64 {
        self.is_client().into()
    }

    /// A client drives its own actors, and the authority those with no owner.
    #[inline]
    pub(crate) fn drives(&self, who: ActorIndex) -> bool {
        self.actor(who).owner().is_some() == self.is_client()
    }

    /// The authority may act for any actor, and a client for its own.
    #[inline]
    pub(crate) fn require_control(&self, who: ActorIndex) -> Result<(), Refusal> {
        let allowed = self.is_authority() || self.drives(who);
        allowed.then_some(()).ok_or(Refusal::NotOwner)
    }

    /// A client is never told who owns an actor.
    pub(crate) fn known_owner(&self, who: ActorIndex) -> Option<PlayerId> {
        self.actor(who).owner().filter(|_| !self.is_client())
    }

    /// Whether an actor belongs to a player of this server, connected or not.
    #[inline]
    pub(crate) fn has_player(&self, who: ActorIndex) -> bool {
        self.serving().is_some() && self.actor(who).owner().is_some()
    }

    #[inline(always)]
    pub(crate) fn mark_dirty(&mut self, who: ActorIndex, parts: Dirty) {
        if let Kind::Server(serving) = &mut self.role.0 {
            let actor = &mut self.actors[who];
            if actor.dirty.is_empty() {
                serving.dirty.push(who);
            }
            actor.dirty |= parts;
        }
    }

    /// For when there are only so many places left.
    pub(crate) fn forget_dirty(&mut self, places: usize) {
        self.with_serving(|serving| serving.dirty.retain(|dirty| dirty.get() < places));
    }

    /// Tells a client's log what the operation in progress changes, to tell corrections from news.
    #[inline(always)]
    pub(crate) fn touch(&mut self, key: u64) {
        if let Some(replica) = self.replica_mut() {
            replica.touch(key);
        }
    }
}

impl Run<'_> {
    /// The oldest tick whose news a client still plays out, instead of just showing how it ended.
    pub(crate) fn recent_past(&self) -> u64 {
        let two_seconds = 2 * u64::from(self.schema.tick_rate);
        self.store.now.saturating_sub(two_seconds)
    }
}
