//! The one-shot cues of a send, encoded once and shared between clients.

use super::{actors::Actors, peer::Peers};
use gas_core::{
    __private::seam::{self, Flash},
    Tag, World,
};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Flashes {
    taken: Vec<Flash>,
    encodings: Vec<(Tag, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Flashes {
    pub(super) fn take(&mut self, world: &mut World) {
        self.taken.clear();
        self.encodings.clear();
        self.bytes.clear();
        seam::take_flashes(world, &mut self.taken);
    }

    /// Gives each client its cues on the actors that are `alive`, or on those that are not.
    pub(super) fn route(&mut self, world: &World, actors: &Actors, peers: &mut Peers, alive: bool) {
        for flash in &self.taken {
            let index = seam::index_of(flash.actor());
            if alive != world.contains(flash.actor()) {
                continue;
            }
            // Only a client that may have played the cue already needs its id.
            let mut places = [[None; 2]; 2];
            for &seat in actors.viewers(flash.actor()) {
                let peer = peers.at(seat);
                if flash
                    .unless_seen_since()
                    .is_some_and(|tick| peer.mirror.has_seen(index, tick))
                {
                    continue;
                }
                let with_id = flash.may_be_predicted_by(peer.player);
                let own = flash.is_owned_by(peer.player);
                peer.flashes.push(
                    *places[usize::from(with_id)][usize::from(own)].get_or_insert_with(|| {
                        let start = self.bytes.len();
                        flash.write(world.schema(), with_id, own, &mut self.bytes);
                        self.encodings.push((flash.tag(), start..self.bytes.len()));
                        self.encodings.len() - 1
                    }),
                );
            }
        }
    }

    pub(super) fn get(&self, place: usize) -> (Tag, &[u8]) {
        let (tag, range) = &self.encodings[place];
        (*tag, &self.bytes[range.clone()])
    }
}
