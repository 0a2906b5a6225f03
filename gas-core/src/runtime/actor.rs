//! What is stored for one actor.

use std::num::NonZeroU32;
use std::sync::LazyLock;

use crate::event::EventKinds;
use crate::handle::PlayerId;
use crate::state::{ActorState, Dirty, Local};

#[derive(Clone)]

pub(crate) struct Actor {
    /// On a client, it is set on that client's own actors only.
    pub(crate) owner: Option<PlayerId>,
    pub(crate) local: Option<Box<Local>>,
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
            state: ActorState::default(),
            local: None,
        }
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
