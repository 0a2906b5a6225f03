//! What all connections share about each actor: who sees it, its versions, and their encodings.

use super::{
    peer::{Peer, Peers, Seat},
    relevancy::Rule,
};
use crate::{Relevancy, table::grown};
use gas_core::{
    __private::core_net::{self, Baseline, Dirty, Viewer},
    ActorId, PlayerId, Schema, World,
};
use smallvec::SmallVec;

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
    for_others: View,
    for_owner: Option<Box<View>>,
    /// The clients to which it is relevant, so that a change costs nothing for the rest.
    viewers: SmallVec<[Seat; 16]>,
    rule: Option<Box<Rule>>,
}

impl Slot {
    fn view(&mut self, viewer: Viewer) -> &mut View {
        match viewer {
            Viewer::Other => &mut self.for_others,
            Viewer::Owner => self.for_owner.get_or_insert_default(),
        }
    }

    fn rule_for(&self, actor: ActorId) -> Option<&Rule> {
        self.rule.as_deref().filter(|rule| rule.actor == actor)
    }

    /// Tells `peer` how it now sees the actor. A `fresh` one is sent whole even if that is as before.
    fn review(&mut self, index: u32, peer: &mut Peer, default: Relevancy, fresh: bool) {
        let viewer = self
            .actor
            .and_then(|actor| viewer_of(peer.player, self.owner, self.rule_for(actor), default));
        let before = peer.mirror.viewer(index);
        match (before, viewer) {
            (None, None) => return,
            (None, Some(_)) => self.viewers.push(peer.seat),
            (Some(_), None) => self.viewers.retain(|seat| *seat != peer.seat),
            (Some(_), Some(_)) if fresh => {}
            (Some(_), Some(_)) => return,
        }
        peer.mirror.restart(index, viewer);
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

fn viewer_of(
    player: PlayerId,
    owner: Option<PlayerId>,
    rule: Option<&Rule>,
    default: Relevancy,
) -> Option<Viewer> {
    if owner == Some(player) {
        return Some(Viewer::Owner);
    }
    rule.map_or(default == Relevancy::Everyone, |rule| rule.admits(player))
        .then_some(Viewer::Other)
}

pub(super) struct Actors {
    default: Relevancy,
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
            dirty: Vec::new(),
            round: 0,
            encoded: Vec::new(),
        }
    }

    /// Begins a send: takes the world's changes and queues them for the clients that see them.
    pub(super) fn sync(&mut self, world: &mut World, peers: &mut Peers) {
        self.round += 1;
        self.encoded.clear();
        core_net::take_dirty(world, &mut self.dirty);
        // Queues then fill in the order that packets need.
        self.dirty.sort_unstable_by_key(|&(index, _)| index);
        for (index, mut dirty) in self.dirty.drain(..) {
            let slot = grown(&mut self.slots, index);
            let actor = core_net::actor_at(world, index);
            let owner = actor.and_then(|actor| core_net::owner_of(world, actor));
            if (slot.actor, slot.owner) != (actor, owner) {
                (slot.actor, slot.owner) = (actor, owner);
                (slot.for_others, slot.for_owner) = Default::default();
                dirty = Dirty::all();
                peers
                    .iter_mut()
                    .for_each(|peer| slot.review(index, peer, self.default, true));
            }
            slot.refresh(world, index, Viewer::Other, dirty, peers);
            if owner.is_some() {
                slot.refresh(world, index, Viewer::Owner, dirty, peers);
            }
        }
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

    pub(super) fn admit(&mut self, peer: &mut Peer) {
        for (index, slot) in (0..).zip(&mut self.slots) {
            slot.review(index, peer, self.default, true);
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
        viewer_of(player, core_net::owner_of(world, actor), rule, self.default)
    }

    pub(super) fn rule_mut(&mut self, actor: ActorId) -> &mut Rule {
        let slot = grown(&mut self.slots, core_net::index_of(actor));
        slot.rule.take_if(|rule| rule.actor != actor);
        slot.rule
            .get_or_insert_with(|| Box::new(Rule::new(actor, self.default)))
    }

    /// Applies a change of rule. An actor that is not synced yet is reviewed when it is.
    pub(super) fn review(&mut self, actor: ActorId, peer: &mut Peer) {
        let index = core_net::index_of(actor);
        let slot = grown(&mut self.slots, index);
        if slot.actor == Some(actor) {
            slot.review(index, peer, self.default, false);
        }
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
