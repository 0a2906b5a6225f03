//! The one-shot cues of a send, encoded once and shared between clients.

use super::{actors::Actors, peer::Peers};
use gas_core::{
    __private::core_net::{self, OneShot, Viewer},
    Tag, World,
};
use std::ops::Range;

#[derive(Default)]
pub(super) struct OneShots {
    taken: Vec<OneShot>,
    encodings: Vec<(Tag, Range<usize>)>,
    bytes: Vec<u8>,
}

impl OneShots {
    pub(super) fn take(&mut self, world: &mut World) {
        self.taken.clear();
        self.encodings.clear();
        self.bytes.clear();
        core_net::take_one_shots(world, &mut self.taken);
    }

    /// Gives each client its cues on the actors that are `alive`, or on those that are not.
    pub(super) fn route(&mut self, world: &World, actors: &Actors, peers: &mut Peers, alive: bool) {
        for one_shot in &self.taken {
            let index = core_net::index_of(one_shot.actor());
            if alive != world.contains(one_shot.actor()) {
                continue;
            }
            // Only a client that may have played the cue already needs its id.
            let mut places = [[None; Viewer::COUNT]; 2];
            for &seat in actors.viewers(one_shot.actor()) {
                let peer = peers.at(seat);
                if one_shot
                    .unless_seen_since()
                    .is_some_and(|tick| peer.mirror.has_seen(index, tick))
                {
                    continue;
                }
                let with_id = one_shot.may_be_predicted_by(peer.player);
                let owned = one_shot.is_owned_by(peer.player).then_some(Viewer::Owner);
                let viewer = owned.or(peer.mirror.viewer(index)).unwrap_or_default();
                if !one_shot.reaches(world.schema(), viewer) {
                    continue;
                }
                peer.one_shots.push(
                    *places[usize::from(with_id)][viewer as usize].get_or_insert_with(|| {
                        let start = self.bytes.len();
                        one_shot.write(world.schema(), with_id, viewer, &mut self.bytes);
                        self.encodings
                            .push((one_shot.tag(), start..self.bytes.len()));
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
