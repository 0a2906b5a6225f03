//! Keeping clients through a reload. Each says which schema it has, and is sent state only while
//! that is the server's.

use super::{Server, ServerEvent};
use crate::{config::whole_ticks, manifest::Manifest};
use gas_core::{__private::core_net, PlayerId};

impl Server {
    /// Takes on the world's new schema, under which all is sent again.
    pub(super) fn retune(&mut self) {
        let manifest = Manifest::of(self.world.schema());
        if manifest.marks.shape != self.handshakes.manifest.marks.shape {
            core_net::reshape(&mut self.world);
            let rewind = whole_ticks(self.config.max_rewind, self.world.schema().tick_rate());
            core_net::limit_rewind(&mut self.world, rewind);
            self.peers
                .iter_mut()
                .for_each(|peer| peer.notices.retain(|notice| notice.1.is_portable()));
        }
        self.handshakes.manifest = manifest;
        self.actors.renew_baselines();
        // One that was still waiting for the last schema needs this one too.
        self.peers.iter_mut().for_each(|peer| peer.outdated = false);
        for player in self.players().collect::<Vec<_>>() {
            self.compare_schemas(player);
        }
    }

    /// Notes whether a client has the server's schema, and tells the game when it ceases to.
    pub(super) fn compare_schemas(&mut self, player: PlayerId) {
        let Some(peer) = self.peers.get_mut(player) else {
            return;
        };
        let outdated = peer.schema.0 != self.handshakes.manifest.marks.schema;
        if !std::mem::replace(&mut peer.outdated, outdated) && outdated {
            self.announce(ServerEvent::Outdated { player });
        }
    }
}
