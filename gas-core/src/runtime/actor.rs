//! What is stored for one actor.

use std::num::NonZeroU32;
use std::sync::LazyLock;

use crate::event::EventKinds;
use crate::handle::PlayerId;
use crate::state::{ActorState, Dirty, Local};

/// Its fields stay in this order, so that those which every change reads are side by side. A size
/// of 256 bytes would put that field of all actors in a quarter of the processor's cache.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Actor {
    pub(crate) local: Option<Box<Local>>,
    /// As bytes, which need no padding.
    owner: Option<[u8; 8]>,
    /// Whether the game has switched its abilities off. It is local, but here a check need not leave the actor.
    pub(crate) inhibited: bool,
    /// A summary of its holds, in room that would be padding.
    pub(crate) held: u16,
    pub(crate) dirty: Dirty,
    /// The kinds of events that tasks are listening for on it.
    pub(crate) listening: EventKinds,
    pub(crate) generation: NonZeroU32,
    pub(crate) state: ActorState,
}

impl Actor {
    pub(crate) fn vacant(generation: NonZeroU32) -> Self {
        Self {
            generation,
            listening: EventKinds::empty(),
            dirty: Dirty::empty(),
            owner: None,
            held: 0,
            inhibited: false,
            state: ActorState::default(),
            local: None,
        }
    }

    /// On a client, it is set on that client's own actors only.
    #[inline]
    pub(crate) fn owner(&self) -> Option<PlayerId> {
        self.owner
            .map(|bytes| PlayerId::new(u64::from_ne_bytes(bytes)))
    }

    pub(crate) fn set_owner(&mut self, owner: Option<PlayerId>) {
        self.owner = owner.map(|player| player.get().to_ne_bytes());
    }

    #[inline]
    pub(crate) fn local(&self) -> &Local {
        #[inline(never)]
        fn none() -> &'static Local {
            static NONE: LazyLock<Local> = LazyLock::new(Local::default);
            &NONE
        }
        self.local.as_deref().unwrap_or_else(|| none())
    }
}
