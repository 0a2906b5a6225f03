//! What a server's world collects for its clients.

use std::collections::VecDeque;

use crate::cue::{Cue, LiveCue};
use crate::handle::{ActorId, ActorIndex, Id, PlayerId};
use crate::net::role::Kind;
use crate::net::shared::message::{News, Notice, OneShot, Resumed};
use crate::runtime::{Run, Store};

/// How many windows wait for the game to enter them.
const MAX_WINDOWS: usize = 4096;

/// True only in the very world that a server was given, and in no clone of it.
#[derive(Default)]
pub(crate) struct Original(pub(crate) bool);

impl Clone for Original {
    fn clone(&self) -> Self {
        Self(false)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Serving {
    pub(in crate::net) original: Original,
    /// The actors whose `dirty` is not empty.
    pub(in crate::net) dirty: Vec<ActorIndex>,
    pub(in crate::net) one_shots: Vec<OneShot>,
    pub(in crate::net) notices: Vec<(PlayerId, Notice)>,
    /// The players who are connected, sorted.
    pub(in crate::net) players: Vec<PlayerId>,
    /// The activations of players who have gone.
    pub(in crate::net) abandoned: Vec<(ActorId, Id)>,
    /// The actors whose owner has come or gone since commands last ran.
    pub(in crate::net) changing_hands: Vec<ActorId>,
    /// The origins of the windows that clients opened and the game has yet to enter, oldest first.
    pub(in crate::net) windows: VecDeque<u64>,
    /// The steps that the copies of clients' abilities have run lately, with their ticks, oldest first.
    pub(in crate::net) resumed: VecDeque<(Resumed, u64)>,
    pub(in crate::net) grace: u64,
    pub(in crate::net) client_wait: u64,
    /// While a command runs, its player and the time at which they saw others.
    pub(in crate::net) view: Option<(PlayerId, f64)>,
    pub(in crate::net) rewind: super::rewind::Rewind,
    /// The input that clients have sent for their actors, by actor.
    pub(in crate::net) feeds: Vec<super::inputs::Feed>,
    pub(in crate::net) spectators: std::collections::BTreeMap<PlayerId, Option<PlayerId>>,
}

impl Store {
    /// The connected player who drives an actor, on a server.
    #[inline]
    pub(in crate::net) fn remote_owner(&self, who: ActorIndex) -> Option<PlayerId> {
        let players = &self.serving()?.players;
        let owner = self.actor(who).owner()?;
        players.binary_search(&owner).is_ok().then_some(owner)
    }

    /// How many ticks late a command may be and still count from its own tick.
    pub(crate) fn grace(&self) -> u64 {
        match &self.role.0 {
            Kind::Alone => 0,
            Kind::Server(serving) => serving.grace,
            Kind::Client(replica) => replica.grace,
        }
    }

    pub(in crate::net) fn offer_window(&mut self, origin: u64) {
        if let Some(serving) = self.serving_mut() {
            if serving.windows.len() == MAX_WINDOWS {
                serving.windows.pop_front();
            }
            serving.windows.push_back(origin);
        }
    }

    /// Gives a window's origin the first time only, since it would make the same ids again.
    pub(crate) fn claim_window(&mut self, origin: u64) -> Option<u64> {
        let serving = self.serving_mut()?;
        let position = serving.windows.iter().rposition(|&other| other == origin)?;
        serving.windows.remove(position)
    }

    pub(in crate::net) fn has_resumed(&self, step: Resumed) -> bool {
        self.serving()
            .is_some_and(|serving| serving.resumed.iter().rev().any(|it| it.0 == step))
    }

    pub(crate) fn client_wait(&self) -> u64 {
        self.serving().map_or(0, |serving| serving.client_wait)
    }
}

impl Run<'_> {
    pub(crate) fn note_resumed(&mut self, step: Resumed) {
        let (now, oldest) = (self.store.now, self.recent_past());
        self.store.with_serving(|serving| {
            while serving.resumed.pop_front_if(|it| it.1 < oldest).is_some() {}
            serving.resumed.push_back((step, now));
        });
    }

    pub(crate) fn tell_owner(&mut self, who: ActorIndex, news: News) {
        self.tell_owner_about(who, self.store.id(who), news);
    }

    /// Tells the player who drives the actor at `who` something about `actor`.
    pub(crate) fn tell_owner_about(&mut self, who: ActorIndex, actor: ActorId, news: News) {
        if let Some(player) = self.store.remote_owner(who) {
            let notice = Notice {
                actor,
                tick: self.store.effective_tick,
                news,
                overheard: actor.index != who,
            };
            let store = &mut self.store;
            store.with_serving(|serving| serving.notices.push((player, notice)));
        }
    }

    /// Passes an executed cue on to clients, or notes that this client has predicted it. It says
    /// whether to show the cue here.
    pub(crate) fn share_cue(&mut self, who: ActorIndex, cue: &Cue) -> bool {
        // Outside a window nothing is predicted, and making an id would change the state.
        let id = match self.store.window.origin {
            0 => Id::NONE,
            _ => self.fresh_id(who, cue.tag.hash.rotate_left(1)),
        };
        if self.store.serving().is_some() {
            let shot = OneShot {
                actor: self.store.id(who),
                id,
                cue: cue.clone(),
                since: None,
                predictors: [self.store.actor(who).owner(), self.store.window.player],
                sent: 0,
            };
            self.store
                .with_serving(|serving| serving.one_shots.push(shot));
        }
        self.store.see_first(id)
    }

    /// Passes on a lasting cue that was so brief that a client may never have seen it in an update.
    pub(crate) fn share_ended_cue(&mut self, who: ActorIndex, live: LiveCue) {
        let (actor, owner) = (self.store.id(who), self.store.actor(who).owner());
        let shared = live.since >= self.recent_past() && !live.cue.local;
        if shared && let Some(serving) = self.store.serving_mut() {
            serving.one_shots.push(OneShot {
                actor,
                id: live.id,
                cue: live.cue,
                since: Some(live.since),
                predictors: [owner, None],
                sent: 0,
            });
        }
    }
}
