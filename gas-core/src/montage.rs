//! Montages: timelines that run without animation, so a server can run them too. The engine poses
//! the character from [`ActorRef::montage`](crate::ActorRef::montage).

mod cursor;
mod def;
mod playing;
mod state;
mod steering;

pub(crate) use cursor::Cursor;

pub use def::{Montage, Play};
pub(crate) use playing::{MontageOp, Playing, check_rate};
pub use playing::{MontageState, Playback};
pub(crate) use state::{Cursors, Montages, SavedCursor, SavedMontage};
pub use steering::MontageControl;
pub(crate) use steering::Steerer;

use crate::id::Tag;

/// What a playing montage reached. Each playing has exactly one end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum MontageSignal {
    /// It began, or came into this client's view.
    Started,
    /// A notify.
    Notify(Tag),
    /// The start of a window.
    WindowOpened(Tag),
    /// The end of a window. A window that opened always closes.
    WindowClosed(Tag),
    /// It is within its blend-out time of completing.
    BlendingOut,
    /// It ran to its end.
    Completed,
    /// Another took its slot, or its actor went.
    Interrupted,
    /// It was stopped, or its prediction was rejected.
    Cancelled,
}

impl MontageSignal {
    /// Whether it is the last signal of a playing.
    pub fn is_end(self) -> bool {
        matches!(self, Self::Completed | Self::Interrupted | Self::Cancelled)
    }
}
