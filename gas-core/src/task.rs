//! Tasks: what an ability waits for between its steps.
//!
//! An ability waits through its context, as in `cx.wait_delay(secs(1.0)).await` or `.then(Self::FIRE)`. The
//! types here are the tasks behind those methods and what they give, and the parts for writing a
//! [`Task`] of the game's own. The built-in tasks are written the same way.

pub(crate) mod body;
mod context;
mod copies;
mod erased;
mod input;
mod listen;
mod montage;
mod motion;
mod relay;
mod run;
mod spawn;
mod state;
mod target;
mod time;
mod wait;
mod watch;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use context::{TaskCx, Tasking};
pub(crate) use erased::{AnyTask, TaskInfo, Waiting};
pub use input::{WaitConfirm, WaitPress, WaitRecast, WaitRelease, WaitSync};
pub(crate) use listen::Listeners;
pub use montage::PlayMontage;
pub(crate) use motion::Path;
pub(crate) use motion::Push;
pub use motion::{Displace, Displaced, Locate, Motion, MotionEnd};
pub(crate) use run::{Stir, Stirred};
pub use spawn::{Spawn, WaitSpawn};
pub(crate) use state::SavedTask;
pub use target::{PickTarget, WaitTarget};
pub(crate) use time::Clock;
pub use time::{Delay, Repeat};
pub use wait::{TaskId, Wait};
pub use watch::{
    AbilityNews, AttributeChange, EffectNews, WaitAbility, WaitAttribute, WaitEffect, WaitEvent,
    WaitTags, WaitThreshold,
};
pub(crate) use watch::{EffectCondition, TagCondition};

use crate::ability::TargetData;
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::ActorId;
use crate::payload::AnyPayload;

/// Something that an ability can wait for. It is plain data, so an ability in mid-cast can be
/// saved. Register a game's own with [`SchemaBuilder::task`](crate::SchemaBuilder::task).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a task",
    note = "write `impl Task for {Self}` with `NAME`, `Output` and `poll`"
)]
pub trait Task: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that saves know it by.
    const NAME: &'static str;
    /// What it gives the step that it resumes.
    type Output: Send + Sync + 'static;

    /// Hears of something, and says whether to resume the step. An error cancels the ability.
    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<Self::Output>, Error>;

    /// The kinds of events that it is woken for, and on which actor: `None` for the owner. It is
    /// asked once. If that actor despawns, the task is dropped.
    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::empty(), None)
    }

    /// How far along it is at a tick, from 0 to 1, if it can tell.
    fn progress(&self, now: u64) -> Option<f32> {
        _ = now;
        None
    }

    /// Falls behind by so many ticks, for [`postpone`](crate::AbilityCx::postpone), and says whether it
    /// can. If so, its timer is moved by as much.
    fn postpone(&mut self, ticks: u64) -> bool {
        _ = ticks;
        false
    }

    /// Runs once when it ends, whether it finished or not.
    fn stop(&mut self, cx: &mut TaskCx<'_>) {
        _ = cx;
    }

    /// Moves the ticks that a built-in task keeps to the clock of the world that imports it.
    #[doc(hidden)]
    fn __shift(&mut self, _: &crate::save::Shift) {}
}

/// Why a task is being polled.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Wake<'a> {
    /// It has just been made: the step that made it has returned.
    Start,
    /// The time given to [`TaskCx::wake_at`] has come.
    Timer,
    /// An event that it listens for.
    Event(&'a Event),
    /// The ability's input was pressed.
    Pressed,
    /// The ability's input was released, after so many ticks.
    Released(u64),
    /// The game called [`confirm`](crate::World::confirm).
    Confirmed,
    /// The game called [`decline`](crate::World::decline).
    Declined,
    /// The game called [`supply_target`](crate::World::supply_target).
    Target(&'a TargetData),
    /// On the server: the client's copy of the task called [`TaskCx::send_to_server`]. It may be a lie.
    Message(&'a AnyPayload),
    /// On the authority: the actor has another owner, or its owner has connected or gone. The
    /// ability now runs on this machine alone, and the inputs that were down have been released.
    HandedOver,
}

/// A task's answer to being polled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Poll<T> {
    /// Keep waiting.
    Pending,
    /// Resume the step, and keep waiting too.
    Yield(T),
    /// Resume the step. The task is over, unless it [repeats](Wait::repeat).
    Ready(T),
    /// Resume the step. Nothing more can come, so the task is over even if it repeats.
    Last(T),
}

impl<T> From<Option<T>> for Poll<T> {
    fn from(output: Option<T>) -> Self {
        output.map_or(Self::Pending, Self::Ready)
    }
}

pub(crate) fn built_in() -> Vec<TaskInfo> {
    macro_rules! infos {
        ($($task:ty),*) => { vec![$(TaskInfo::of::<$task>()),*] };
    }
    infos![
        Delay,
        Repeat,
        WaitPress,
        WaitRelease,
        WaitConfirm,
        WaitSync,
        WaitEvent,
        WaitTags,
        WaitAttribute,
        WaitThreshold,
        WaitEffect,
        WaitAbility,
        WaitTarget,
        PlayMontage,
        WaitSpawn,
        Motion,
        WaitRecast
    ]
}
