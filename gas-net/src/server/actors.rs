//! What all connections share about each actor: who sees it, its versions, and their encodings.

use super::{
    peer::{Peer, Peers, Seat},
    relevancy::Rule,
};
use crate::{Relevancy, table::grown};
use gas_core::{
    __private::core_net::{self, Baseline, Dirty, Viewer},
    ActorId, PlayerId, Schema, Team, World,
};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Records of removals are swept once in this many versions, since a sweep visits them all.
const SWEEP_EVERY: u32 = 16;

/// A range of [`Actors::encoded`].
#[derive(Clone, Copy, Default)]
pub(super) struct Encoding {
    start: usize,
    pub(super) length: usize,
}

/// An actor as one audience sees it.
#[derive(Default)]
struct View {
    baseline: Baseline,
    /// The send in which `cache` was filled.
    round: u64,
    /// Updates by the version that they start from.
    cache: SmallVec<[(u32, Encoding); 2]>,
}

#[derive(Default)]
struct Slot {
    actor: Option<ActorId>,
    owner: Option<PlayerId>,
    team: Option<Team>,
    /// Whether its views were made under another schema.
    stale: bool,
    for_others: View,
    /// Those of the other viewers that it has had.
    for_the_rest: Vec<(Viewer, View)>,
    /// The clients to which it is relevant, so that a change costs nothing for the rest.
    viewers: SmallVec<[Seat; 16]>,
    rule: Option<Box<Rule>>,
}

impl Slot {
    #[inline(always)]
    fn view(&mut self, viewer: Viewer) -> &mut View {
        match viewer {
            Viewer::Other => &mut self.for_others,
            _ => self.rarer_view(viewer),
        }
    }

    #[inline(never)]
    fn rarer_view(&mut self, viewer: Viewer) -> &mut View {
        let rest = &mut self.for_the_rest;
        let position = rest
            .iter()
            .position(|view| view.0 == viewer)
            .unwrap_or_else(|| {
                rest.reserve_exact(1);
                rest.push((viewer, View::default()));
                rest.len() - 1
            });
        &mut rest[position].1
    }

    fn rule_for(&self, actor: ActorId) -> Option<&Rule> {
        self.rule.as_deref().filter(|rule| rule.actor == actor)
    }

    /// Tells `peer` how it now sees the actor, and says whether that needs a view which is not yet
    /// filled. A `fresh` actor is sent whole even if it is seen as before.
    fn review(&mut self, index: u32, peer: &mut Peer, sight: Sight<'_>, fresh: bool) -> bool {
        let viewer = self
            .actor
            .and_then(|actor| sight.viewer(peer.player, actor, self.rule_for(actor)));
        match (peer.mirror.viewer(index), viewer) {
            (None, None) => return false,
            (None, Some(_)) => self.viewers.push(peer.seat),
            (Some(_), None) => self.viewers.retain(|seat| *seat != peer.seat),
            (before, _) if before == viewer && !fresh => return false,
            _ => {}
        }
        peer.mirror.restart(index, viewer);
        viewer.is_some_and(|viewer| self.view(viewer).baseline.version() == 0)
    }

    fn refresh(
        &mut self,
        world: &World,
        index: u32,
        viewer: Viewer,
        dirty: Dirty,
        peers: &mut Peers,
    ) {
        let Some(actor) = self.actor else { return };
        let baseline = &mut self.view(viewer).baseline;
        if !baseline.refresh(world, actor, viewer, dirty) {
            return;
        }
        let version = baseline.version();
        let mut oldest_needed = version;
        for &seat in &self.viewers {
            let needed = peers.at(seat).mirror.changed(index, viewer);
            oldest_needed = needed.map_or(oldest_needed, |needed| needed.min(oldest_needed));
        }
        if version.is_multiple_of(SWEEP_EVERY) {
            self.view(viewer).baseline.forget(oldest_needed);
        }
    }
}

/// All that decides how a player sees an actor, apart from that actor's rule.
#[derive(Clone, Copy)]
struct Sight<'a> {
    world: &'a World,
    default: Relevancy,
    spectators: &'a Spectators,
}

/// Each with the player whose view they have, or `None` for everyone's.
type Spectators = BTreeMap<PlayerId, Option<PlayerId>>;

impl Sight<'_> {
    /// The player through whose eyes a client looks.
    fn eyes(self, player: PlayerId) -> PlayerId {
        self.spectators
            .get(&player)
            .copied()
            .flatten()
            .unwrap_or(player)
    }

    fn viewer(self, player: PlayerId, actor: ActorId, rule: Option<&Rule>) -> Option<Viewer> {
        let relevant = || {
            rule.map_or(self.default == Relevancy::Everyone, |rule| {
                rule.admits(self.eyes(player))
            })
        };
        core_net::viewer(self.world, player, actor)
            .filter(|viewer| viewer.sees_as_owner() || relevant())
    }
}

pub(super) struct Actors {
    default: Relevancy,
    pub(super) spectators: Spectators,
    slots: Vec<Slot>,
    dirty: Vec<(u32, Dirty)>,
    round: u64,
    /// Every update encoded in this send.
    encoded: Vec<u8>,
}

impl Actors {
    pub(super) fn new(default: Relevancy) -> Self {
        Self {
            default,
            slots: Vec::new(),
            spectators: Spectators::new(),
            dirty: Vec::new(),
            round: 0,
            encoded: Vec::new(),
        }
    }

    /// Begins a send: takes the world's changes and queues them for the clients that see them.
    pub(super) fn sync(&mut self, world: &mut World, peers: &mut Peers) {
        self.round += 1;
        self.encoded.clear();
        for peer in peers.iter_mut() {
            if peer.team != world.team(self.sight(world).eyes(peer.player)) {
                self.review_all(world, peer);
            }
        }
        core_net::take_dirty(world, &mut self.dirty);
        // Queues then fill in the order that packets need.
        self.dirty.sort_unstable_by_key(|&(index, _)| index);
        let sight = Sight {
            world,
            default: self.default,
            spectators: &self.spectators,
        };
        for (index, mut dirty) in self.dirty.drain(..) {
            let slot = grown(&mut self.slots, index);
            let actor = core_net::actor_at(world, index);
            let found = actor.and_then(|actor| world.actor(actor).ok());
            let (owner, team) = found.map_or((None, None), |actor| (actor.owner(), actor.team()));
            let fresh =
                std::mem::take(&mut slot.stale) || (slot.actor, slot.owner) != (actor, owner);
            if fresh {
                (slot.actor, slot.owner) = (actor, owner);
                (slot.for_others, slot.for_the_rest) = Default::default();
                dirty = Dirty::all();
            }
            if std::mem::replace(&mut slot.team, team) != team || fresh {
                peers
                    .iter_mut()
                    .for_each(|peer| _ = slot.review(index, peer, sight, fresh));
            }
            slot.refresh(world, index, Viewer::Other, dirty, peers);
            for position in 0..slot.for_the_rest.len() {
                slot.refresh(world, index, slot.for_the_rest[position].0, dirty, peers);
            }
        }
    }

    fn sight<'a>(&'a self, world: &'a World) -> Sight<'a> {
        Sight {
            world,
            default: self.default,
            spectators: &self.spectators,
        }
    }

    /// Makes the next sync send every dirty actor whole to those who see it.
    pub(super) fn renew_baselines(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.stale = true);
    }

    /// Makes the next sync start every dirty actor afresh. There must be no peers.
    pub(super) fn forget_baselines(&mut self) {
        for slot in &mut self.slots {
            *slot = Slot {
                rule: slot.rule.take(),
                ..Slot::default()
            };
        }
    }

    /// Works out afresh how a client sees every actor.
    pub(super) fn review_all(&mut self, world: &World, peer: &mut Peer) {
        peer.team = world.team(self.sight(world).eyes(peer.player));
        (0..self.slots.len() as u32).for_each(|index| self.review_place(world, index, peer));
    }

    fn review_place(&mut self, world: &World, index: u32, peer: &mut Peer) {
        let sight = Sight {
            world,
            default: self.default,
            spectators: &self.spectators,
        };
        let slot = grown(&mut self.slots, index);
        // One that has gone is left for the sync, so that its last cues still find who saw it.
        if slot.actor.is_some_and(|actor| world.contains(actor))
            && slot.review(index, peer, sight, false)
        {
            self.dirty.push((index, Dirty::empty()));
        }
    }

    pub(super) fn dismiss(&mut self, seat: Seat) {
        for slot in &mut self.slots {
            slot.viewers.retain(|viewer| *viewer != seat);
        }
    }

    /// Who saw the actor as of the last sync.
    pub(super) fn viewers(&self, actor: ActorId) -> &[Seat] {
        let slot = self.slots.get(core_net::index_of(actor) as usize);
        slot.filter(|slot| slot.actor == Some(actor))
            .map_or(&[], |slot| &slot.viewers)
    }

    /// How `player` may see a live actor now, synced or not.
    pub(super) fn viewer(&self, world: &World, player: PlayerId, actor: ActorId) -> Option<Viewer> {
        let rule = self
            .slots
            .get(core_net::index_of(actor) as usize)
            .and_then(|slot| slot.rule_for(actor));
        self.sight(world).viewer(player, actor, rule)
    }

    pub(super) fn rule_mut(&mut self, actor: ActorId) -> &mut Rule {
        let slot = grown(&mut self.slots, core_net::index_of(actor));
        slot.rule.take_if(|rule| rule.actor != actor);
        slot.rule
            .get_or_insert_with(|| Box::new(Rule::new(actor, self.default)))
    }

    /// Applies a change of rule. An actor that is not synced yet is reviewed when it is.
    pub(super) fn review(&mut self, world: &World, actor: ActorId, peer: &mut Peer) {
        self.review_place(world, core_net::index_of(actor), peer);
    }

    pub(super) fn priority(&self, index: u32) -> u8 {
        let slot = &self.slots[index as usize];
        slot.actor
            .and_then(|actor| slot.rule_for(actor))
            .map_or(1, |rule| rule.priority)
    }

    #[inline]
    pub(super) fn baseline(&mut self, index: u32, viewer: Viewer) -> &Baseline {
        &self.slots[index as usize].view(viewer).baseline
    }

    /// The update from version `since` to the latest, and whether it had to be encoded.
    #[inline]
    pub(super) fn encode(
        &mut self,
        schema: &Schema,
        index: u32,
        viewer: Viewer,
        since: u32,
    ) -> (Encoding, bool) {
        let view = self.slots[index as usize].view(viewer);
        if view.round != self.round {
            view.round = self.round;
            view.cache.clear();
        }
        if let Some(&(_, encoding)) = view.cache.iter().find(|(from, _)| *from == since) {
            return (encoding, false);
        }
        let start = self.encoded.len();
        view.baseline.write(schema, since, &mut self.encoded);
        let encoding = Encoding {
            start,
            length: self.encoded.len() - start,
        };
        view.cache.push((since, encoding));
        (encoding, true)
    }

    #[inline]
    pub(super) fn bytes(&self, encoding: Encoding) -> &[u8] {
        &self.encoded[encoding.start..][..encoding.length]
    }
}
