//! Taking back work on one actor that a checkpoint alone cannot.

use smallvec::SmallVec;

use super::{ActorState, Dirty, Run};
use crate::ability::Body;
use crate::handle::ActorIndex;
use crate::handle::Id;

/// An actor before work that may add, stack or displace effects and then fail.
pub(crate) struct Snapshot {
    state: ActorState,
    instances: Vec<((Id, u32), Box<dyn Body>)>,
}

impl Run<'_> {
    pub(crate) fn snapshot(&self, who: ActorIndex) -> Snapshot {
        Snapshot {
            state: self.store.state(who).clone(),
            instances: self.store.local(who).instances.clone(),
        }
    }

    /// Puts an actor back. Roll back to the checkpoint afterwards, for the rest of the world.
    #[cold]
    pub(crate) fn restore_snapshot(&mut self, who: ActorIndex, snapshot: Snapshot) {
        *self.store.state_mut(who, Dirty::all()) = snapshot.state;
        self.store.local_mut(who).instances = snapshot.instances;
        let effects = self.store.more(who).effects.iter();
        let effects: SmallVec<[_; 8]> = effects
            .map(|(slot, effect)| (slot, effect.def_ref(self.schema), effect.spec.source))
            .collect();
        // One that was displaced has lost its watchers on its source, and perhaps its timers.
        for (slot, def, source) in effects {
            self.unindex_effect(who, slot, &def, source);
            self.index_effect(who, slot, &def);
            self.set_timers(who, slot);
        }
    }
}
