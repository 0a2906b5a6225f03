//! Taking back work on one actor that a checkpoint alone cannot.

use smallvec::SmallVec;

use super::{ActorState, Dirty, Run};
use crate::ability::Body;
use crate::handle::Id;

/// An actor before work that may add, stack or displace effects and then fail.
pub(crate) struct Snapshot {
    state: ActorState,
    instances: Vec<((Id, u32), Box<dyn Body>)>,
}

impl Run<'_> {
    pub(crate) fn snapshot(&self, at: u32) -> Snapshot {
        Snapshot {
            state: self.w.state(at).clone(),
            instances: self.w.local(at).instances.clone(),
        }
    }

    /// Puts an actor back. Roll back to the checkpoint afterwards, for the rest of the world.
    #[cold]
    pub(crate) fn restore_snapshot(&mut self, at: u32, snapshot: Snapshot) {
        *self.w.state_mut(at, Dirty::all()) = snapshot.state;
        self.w.local_mut(at).instances = snapshot.instances;
        let effects = self.w.more(at).effects.iter();
        let effects: SmallVec<[_; 8]> = effects
            .map(|(slot, effect)| (slot, effect.def_ref(self.schema), effect.spec.source))
            .collect();
        // One that was displaced has lost its watchers on its source, and perhaps its timers.
        for (slot, def, source) in effects {
            self.unindex_effect(at, slot, &def, source);
            self.index_effect(at, slot, &def);
            self.set_timers(at, slot);
        }
    }
}
