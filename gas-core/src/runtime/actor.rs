//! What is stored for one actor.

use std::collections::VecDeque;
use std::num::NonZeroU32;

use crate::ability::{Activation, Body, Granted, Hold, Inputs, Worn};
use crate::attribute::{AttributeStore, Mod, Past, Watcher};
use crate::component::AnyComponent;
use crate::cue::LiveCue;
use crate::effect::Effects;
use crate::handle::Id;
use crate::montage::{Cursor, Playing};
use crate::tag::TagCounts;
use crate::task::Listener;
use crate::{EventKinds, PlayerId, ReplicationMode};

/// Implements `Clone` with a `clone_from` that keeps each field's buffers, which the derive does not.
macro_rules! reusing_clone {
    ($name:ident { $($field:ident),* }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, other: &Self) {
                $(self.$field.clone_from(&other.$field);)*
            }
        }
    };
}
pub(crate) use reusing_clone;

bitflags::bitflags! {
    /// The parts of an actor that may have changed since replication last looked.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Dirty: u8 {
        /// Attribute values.
        const ATTRIBUTES = 1;
        /// Tag counts.
        const TAGS = 1 << 1;
        /// Lasting effects.
        const EFFECTS = 1 << 2;
        /// Grants, bundles and running abilities.
        const ABILITIES = 1 << 3;
        /// Lasting cues.
        const CUES = 1 << 4;
        /// Montages.
        const MONTAGES = 1 << 5;
        /// Components.
        const COMPONENTS = 1 << 6;
        /// Existence, owner, mode, avatar and which sets it has.
        const HEAD = 1 << 7;
    }
}

/// The fields are in a fixed order, so that what a read or a tag query needs is on as few cache lines as can be.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Actor {
    /// On a client, it is set on that client's own actors only.
    pub(crate) owner: Option<PlayerId>,
    pub(crate) local: Option<Box<Local>>,
    pub(crate) dirty: Dirty,
    pub(crate) mode: ReplicationMode,
    /// The kinds of events that tasks are listening for on it.
    pub(crate) listening: EventKinds,
    /// The generation while it lives, and 0 after, so that one comparison checks a handle.
    pub(crate) live: u32,
    pub(crate) generation: NonZeroU32,
    pub(crate) state: ActorState,
}

impl Actor {
    pub(crate) fn vacant(generation: NonZeroU32) -> Self {
        Self {
            live: 0,
            generation,
            listening: EventKinds::empty(),
            dirty: Dirty::empty(),
            mode: ReplicationMode::default(),
            owner: None,
            state: ActorState::default(),
            local: None,
        }
    }

    #[inline]
    pub(crate) fn local(&self) -> &Local {
        static NONE: Local = Local::NONE;
        self.local.as_deref().unwrap_or(&NONE)
    }
}

/// The part of an actor that is replicated, and that a client rebuilds by replaying.
#[derive(Default)]
#[repr(C)]
pub(crate) struct ActorState {
    pub(crate) attributes: AttributeStore,
    pub(crate) tags: TagCounts,
    /// Boxed, so that an actor with only attributes and tags stays small.
    pub(crate) more: Option<Box<More>>,
}

reusing_clone!(ActorState {
    attributes,
    tags,
    more
});

impl ActorState {
    #[inline]
    pub(crate) fn more(&self) -> &More {
        static NONE: More = More::NONE;
        self.more.as_deref().unwrap_or(&NONE)
    }

    #[inline]
    pub(crate) fn more_mut(&mut self) -> &mut More {
        self.more.get_or_insert_with(|| Box::new(More::NONE))
    }
}

pub(crate) struct More {
    pub(crate) effects: Effects,
    /// An index of the effects' lasting modifiers, in the order in which they combine.
    pub(crate) mods: Vec<Mod>,
    /// An index of the effects, on any actor, that follow this one.
    pub(crate) watchers: Vec<Watcher>,
    pub(crate) grants: Vec<Granted>,
    pub(crate) holds: Vec<Hold>,
    pub(crate) bundles: Vec<Worn>,
    pub(crate) cues: Vec<LiveCue>,
    pub(crate) montages: Vec<Playing>,
    /// Sorted by kind.
    pub(crate) components: Vec<AnyComponent>,
    pub(crate) avatar: Option<u64>,
}

reusing_clone!(More {
    effects,
    mods,
    watchers,
    grants,
    holds,
    bundles,
    cues,
    montages,
    components,
    avatar
});

impl More {
    const NONE: Self = Self {
        effects: Effects::NONE,
        mods: Vec::new(),
        watchers: Vec::new(),
        grants: Vec::new(),
        holds: Vec::new(),
        bundles: Vec::new(),
        cues: Vec::new(),
        montages: Vec::new(),
        components: Vec::new(),
        avatar: None,
    };
}

/// The part of an actor that runs once on each machine, and is never replicated or replayed.
#[derive(Clone)]
pub(crate) struct Local {
    /// Oldest first. The boxes are pooled with their buffers.
    #[allow(clippy::vec_box)]
    pub(crate) running: Vec<Box<Activation>>,
    /// The state of each grant that is not running.
    pub(crate) instances: Vec<((Id, u32), Box<dyn Body>)>,
    /// An index of the tasks, of any actor, that listen to this one.
    pub(crate) listeners: Vec<Listener>,
    pub(crate) inputs: Inputs,
    pub(crate) cursors: Vec<Cursor>,
    pub(crate) history: VecDeque<Past>,
    /// On a server: what has ended within the grace and may have held an ability back, and when.
    pub(crate) ready: Vec<(crate::net::Obstacle, u64)>,
}

impl Local {
    pub(crate) const NONE: Self = Self {
        running: Vec::new(),
        instances: Vec::new(),
        listeners: Vec::new(),
        inputs: Inputs::NONE,
        cursors: Vec::new(),
        history: VecDeque::new(),
        ready: Vec::new(),
    };
}
