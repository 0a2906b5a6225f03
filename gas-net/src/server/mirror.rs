//! What one client has of each actor, and which actors it is owed.

use super::{actors::Actors, flight::Update};
use crate::table::grown;
use gas_core::__private::core_net::Viewer;
use std::cmp::Reverse;

/// How much more an actor counts when the client owns it or predicts on it.
const URGENCY: u64 = 16;

#[derive(Clone, Copy, Default)]
struct Track {
    /// `None` while the client should not have the actor.
    viewer: Option<Viewer>,
    /// Goes up whenever the client needs the whole actor again, or its removal. Versions and
    /// acknowledgements mean something only within one epoch.
    epoch: u32,
    /// The newest version acknowledged. Before that, the first sent, which may yet be.
    base: u32,
    sent: u32,
    /// The round in which it joined the queue.
    queued_in: u32,
    /// The first packet of the send that first carried version `sent`.
    sent_seq: u64,
    acked_tick: u64,
    /// Some version of this epoch is acknowledged.
    known: bool,
    /// The client may have an actor at this index, of any epoch.
    held: bool,
    queued: bool,
    watched: bool,
    /// Its last update did not fit a packet.
    large: bool,
    /// That update is not acknowledged. Another would only queue behind it.
    in_bulk: bool,
}

impl Track {
    fn is_urgent(&self) -> bool {
        self.watched || self.viewer == Some(Viewer::Owner)
    }
}

/// A point in an actor's history, as one client sees it.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    epoch: u32,
    version: u32,
}

/// What to tell the client of an actor.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Update {
        viewer: Viewer,
        since: u32,
        version: u32,
        was_large: bool,
    },
    Unchanged,
    Removal,
}

#[derive(Default)]
pub(super) struct Mirror {
    tracks: Vec<Track>,
    /// The actors that may be owed. Each is here once.
    queue: Vec<u32>,
    watched: Vec<u32>,
    round: u32,
}

impl Mirror {
    pub(super) fn viewer(&self, index: u32) -> Option<Viewer> {
        self.tracks.get(index as usize)?.viewer
    }

    #[inline]
    fn enqueue(&mut self, index: u32) {
        let track = &mut self.tracks[index as usize];
        if !track.queued {
            (track.queued, track.queued_in) = (true, self.round);
            self.queue.push(index);
        }
    }

    /// Starts a new epoch, in which the client gets the whole actor or loses it.
    pub(super) fn restart(&mut self, index: u32, viewer: Option<Viewer>) {
        let track = grown(&mut self.tracks, index);
        let Track {
            epoch,
            held,
            queued,
            queued_in,
            watched,
            ..
        } = *track;
        let epoch = epoch.wrapping_add(1);
        *track = Track {
            viewer,
            epoch,
            held,
            queued,
            queued_in,
            watched,
            ..Track::default()
        };
        self.enqueue(index);
    }

    /// The same for every actor that the client should have.
    pub(super) fn restart_all(&mut self) {
        for index in 0..self.tracks.len() as u32 {
            if let Some(viewer) = self.viewer(index) {
                self.restart(index, Some(viewer));
            }
        }
    }

    /// Queues the actor if this client is in that audience, and gives the oldest version that an
    /// update for it may start from.
    #[inline]
    pub(super) fn changed(&mut self, index: u32, viewer: Viewer) -> Option<u32> {
        let track = self.tracks[index as usize];
        if track.viewer != Some(viewer) {
            return None;
        }
        self.enqueue(index);
        (track.base > 0).then_some(track.base)
    }

    pub(super) fn watch(&mut self, indexes: &[u32]) {
        for index in self.watched.drain(..) {
            self.tracks[index as usize].watched = false;
        }
        for &index in indexes {
            if let Some(track) = self.tracks.get_mut(index as usize) {
                track.watched = true;
                self.watched.push(index);
            }
        }
    }

    /// Lists what the client is owed in this send. It stays owed until it is reported sent.
    pub(super) fn owed(&mut self, actors: &mut Actors, out: &mut Vec<(u32, Need)>) {
        for at in 0..self.watched.len() {
            let index = self.watched[at];
            if self.viewer(index).is_some() {
                self.enqueue(index);
            }
        }
        out.clear();
        for index in self.queue.drain(..) {
            let track = &mut self.tracks[index as usize];
            let need = match track.viewer {
                None => track.held.then_some(Need::Removal),
                Some(_) if track.in_bulk => None,
                Some(viewer) => {
                    let version = actors.baseline(index, viewer).version();
                    let since = if track.known { track.base } else { 0 };
                    if since == version {
                        track.watched.then_some(Need::Unchanged)
                    } else {
                        Some(Need::Update {
                            viewer,
                            since,
                            version,
                            was_large: track.large,
                        })
                    }
                }
            };
            track.queued = need.is_some();
            out.extend(need.map(|need| (index, need)));
        }
        self.round = self.round.wrapping_add(1);
    }

    /// Sorts the `count` most pressing to the front.
    pub(super) fn rank(&self, actors: &Actors, owed: &mut [(u32, Need)], count: usize) {
        let key = |&(index, _): &(u32, Need)| {
            let track = &self.tracks[index as usize];
            let waited = u64::from(self.round.wrapping_sub(track.queued_in));
            let urgency = if track.is_urgent() { URGENCY } else { 1 };
            (
                Reverse(waited * urgency * u64::from(actors.priority(index))),
                index,
            )
        };
        let count = count.min(owed.len());
        if count < owed.len() {
            owed.select_nth_unstable_by_key(count, key);
        }
        owed[..count].sort_unstable_by_key(key);
    }

    /// It did not fit this send, and keeps its place in time.
    pub(super) fn postpone(&mut self, index: u32) {
        self.queue.push(index);
    }

    /// Spares encoding it again while the bulk stream is busy.
    pub(super) fn mark_large(&mut self, index: u32) {
        self.tracks[index as usize].large = true;
    }

    /// A removal or a declaration of no change went out.
    pub(super) fn sent_mark(&mut self, index: u32) -> Update {
        let track = &mut self.tracks[index as usize];
        track.queued = false;
        Update {
            index,
            epoch: track.epoch,
            version: track.sent,
        }
    }

    #[inline]
    pub(super) fn sent_update(
        &mut self,
        index: u32,
        version: u32,
        seq: u64,
        large: bool,
    ) -> Update {
        let track = &mut self.tracks[index as usize];
        if track.sent != version {
            (track.sent, track.sent_seq) = (version, seq);
        }
        if track.base == 0 {
            track.base = version;
        }
        (track.held, track.queued, track.large, track.in_bulk) = (true, false, large, large);
        let update = Update {
            index,
            epoch: track.epoch,
            version,
        };
        // Prediction cannot wait a round trip to learn of a loss. The rest can, at a fraction of the bytes.
        if track.is_urgent() {
            self.enqueue(index);
        }
        update
    }

    fn track_of(&mut self, update: Update) -> Option<&mut Track> {
        Some(&mut self.tracks[update.index as usize]).filter(|track| track.epoch == update.epoch)
    }

    #[inline]
    pub(super) fn acked(&mut self, update: Update, tick: u64) {
        let Some(track) = self.track_of(update) else {
            return;
        };
        track.held = track.viewer.is_some();
        track.known = true;
        track.base = track.base.max(update.version);
        track.acked_tick = track.acked_tick.max(tick);
    }

    pub(super) fn acked_large(&mut self, update: Update, tick: u64) {
        self.acked(update, tick);
        if let Some(track) = self.track_of(update) {
            track.in_bulk = false;
            self.enqueue(update.index);
        }
    }

    pub(super) fn lost(&mut self, update: Update) {
        // A later version holds all that this one did, and has its own packet to be lost.
        if self
            .track_of(update)
            .is_some_and(|track| track.sent == update.version)
        {
            self.enqueue(update.index);
        }
    }

    /// Whether the client has acknowledged the actor as of a later tick. An update of `tick`
    /// itself may have left before all of that tick had happened.
    pub(super) fn has_seen(&self, index: u32, tick: u64) -> bool {
        let track = &self.tracks[index as usize];
        track.known && track.acked_tick > tick
    }

    /// The actor's state as it is now.
    pub(super) fn mark(&self, actors: &mut Actors, index: u32) -> Mark {
        let track = self.tracks.get(index as usize).copied().unwrap_or_default();
        Mark {
            epoch: track.epoch,
            version: track
                .viewer
                .map_or(0, |viewer| actors.baseline(index, viewer).version()),
        }
    }

    /// The packet from which the client can have the actor as of `mark` or later, if that has been
    /// sent. For an actor that it is not to have, there is nothing to wait for.
    pub(super) fn sent_since(&self, index: u32, mark: Mark) -> Option<u64> {
        if self.viewer(index).is_none() {
            return Some(0);
        }
        let track = &self.tracks[index as usize];
        let needed = if track.epoch == mark.epoch {
            mark.version
        } else {
            1
        };
        (track.sent >= needed).then_some(track.sent_seq)
    }
}
