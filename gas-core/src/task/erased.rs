//! Tasks with their types erased, and a task's place in its activation.

use std::any::Any;

use super::{Poll, Task, TaskCx, Wake};
use crate::ability::Arg;
use crate::codec::{Encode, Encoded};
use crate::error::Error;
use crate::event::EventKinds;
use crate::handle::ActorId;
use crate::runtime::Run;
use crate::save::Shift;

/// What is done with a task's answer and its output. It says whether a step was resumed.
type Then<'t> =
    dyn FnMut(&mut Run<'_>, Result<Poll<()>, Error>, Arg<'_>) -> Result<bool, Error> + 't;

pub(crate) trait AnyTask: Any + Encode + Send + Sync {
    /// The output is lent to `then`, so that a waiting task needs no room for one.
    fn poll(&mut self, cx: TaskCx<'_>, wake: Wake<'_>, then: &mut Then<'_>) -> Result<bool, Error>;
    fn progress(&self, now: u64) -> Option<f32>;
    fn stop(&mut self, cx: &mut TaskCx<'_>);
    fn shift(&mut self, shift: &Shift);
    fn postpone(&mut self, ticks: u64) -> bool;
    fn boxed_clone(&self) -> Box<dyn AnyTask>;
}

impl Clone for Box<dyn AnyTask> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

impl<T: Task> AnyTask for T {
    fn poll(
        &mut self,
        mut cx: TaskCx<'_>,
        wake: Wake<'_>,
        then: &mut Then<'_>,
    ) -> Result<bool, Error> {
        let (poll, mut output) = match Task::poll(self, &mut cx, wake) {
            Ok(Poll::Pending) => (Ok(Poll::Pending), None),
            Ok(Poll::Yield(output)) => (Ok(Poll::Yield(())), Some(output)),
            Ok(Poll::Ready(output)) => (Ok(Poll::Ready(())), Some(output)),
            Ok(Poll::Last(output)) => (Ok(Poll::Last(())), Some(output)),
            Err(error) => (Err(error), None),
        };
        let poll = cx.raw.mistake.take().map_or(poll, Err);
        then(&mut cx.raw.run, poll, Arg(&mut output))
    }

    fn progress(&self, now: u64) -> Option<f32> {
        Task::progress(self, now)
    }

    fn stop(&mut self, cx: &mut TaskCx<'_>) {
        Task::stop(self, cx);
    }

    fn postpone(&mut self, ticks: u64) -> bool {
        Task::postpone(self, ticks)
    }

    fn shift(&mut self, shift: &Shift) {
        self.__shift(shift);
    }

    fn boxed_clone(&self) -> Box<dyn AnyTask> {
        Box::new(self.clone())
    }
}

type Decode = fn(&Encoded) -> Result<Box<dyn AnyTask>, Error>;

#[derive(Clone)]
pub(crate) struct TaskInfo {
    pub(crate) name: &'static str,
    pub(super) decode: Decode,
}

impl TaskInfo {
    pub(crate) fn of<T: Task>() -> Self {
        Self {
            name: T::NAME,
            decode: |saved| Ok(Box::new(saved.decode::<T>(T::NAME)?)),
        }
    }
}

/// A task of an activation.
#[derive(Clone)]
pub(crate) struct Waiting {
    /// The same on a client and the server.
    pub(crate) id: u64,
    pub(crate) kind: u32,
    /// Absent only while it is polled or its step runs.
    pub(super) task: Option<Box<dyn AnyTask>>,
    pub(crate) step: u16,
    pub(crate) seq: u64,
    /// The tick for which it asked to be woken.
    pub(crate) timer: Option<u64>,
    pub(super) listens: (EventKinds, ActorId),
    /// How many times it has resumed its step, or made ids in a poll.
    pub(super) fired: u32,
    pub(super) started: bool,
    pub(super) repeats: bool,
    pub(super) racing: bool,
    /// Its timeout, or the task that it is the timeout of.
    pub(super) partner: Option<u64>,
    /// Set when it is over. It stays until the current step returns, so that the step can read its progress.
    pub(super) over: bool,
    /// On a server: it cannot fire without the client.
    pub(crate) awaits_client: bool,
    /// It has asked this machine for a target.
    pub(crate) wants_target: bool,
}

impl Waiting {
    pub(crate) fn progress(&self, now: u64) -> Option<f32> {
        Some(self.task.as_ref()?.progress(now)?.clamp(0.0, 1.0))
    }
}
