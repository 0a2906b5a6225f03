//! Tasks with their types erased, and a task's place in its activation.

use std::any::Any;

use super::{Poll, Task, TaskCx, Wake};
use crate::error::Error;
use crate::event::EventKinds;
use crate::handle::ActorId;
use crate::payload::{decode, encode};

pub(crate) trait AnyTask: Send + Sync {
    /// Leaves any output in [`output`](Self::output).
    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<()>, Error>;
    /// An `Option` of the task's output.
    fn output(&mut self) -> &mut dyn Any;
    /// The task itself.
    fn task(&mut self) -> &mut dyn Any;
    fn progress(&self, now: u64) -> Option<f32>;
    fn stop(&mut self, cx: &mut TaskCx<'_>);
    fn encode(&self) -> Result<Vec<u8>, Error>;
    fn boxed_clone(&self) -> Box<dyn AnyTask>;
}

impl Clone for Box<dyn AnyTask> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

struct Holder<T: Task> {
    task: T,
    output: Option<T::Output>,
}

pub(super) fn boxed<T: Task>(task: T) -> Box<dyn AnyTask> {
    Box::new(Holder { task, output: None })
}

impl<T: Task> AnyTask for Holder<T> {
    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<()>, Error> {
        let (poll, output) = match self.task.poll(cx, wake)? {
            Poll::Pending => (Poll::Pending, None),
            Poll::Yield(output) => (Poll::Yield(()), Some(output)),
            Poll::Ready(output) => (Poll::Ready(()), Some(output)),
            Poll::Last(output) => (Poll::Last(()), Some(output)),
        };
        self.output = output;
        Ok(poll)
    }

    fn output(&mut self) -> &mut dyn Any {
        &mut self.output
    }

    fn task(&mut self) -> &mut dyn Any {
        &mut self.task
    }

    fn progress(&self, now: u64) -> Option<f32> {
        self.task.progress(now)
    }

    fn stop(&mut self, cx: &mut TaskCx<'_>) {
        self.output = None;
        self.task.stop(cx);
    }

    fn encode(&self) -> Result<Vec<u8>, Error> {
        encode(T::NAME, &self.task)
    }

    fn boxed_clone(&self) -> Box<dyn AnyTask> {
        boxed(self.task.clone())
    }
}

type Decode = fn(&[u8]) -> Result<Box<dyn AnyTask>, Error>;

#[derive(Clone)]
pub(crate) struct TaskInfo {
    pub(crate) name: &'static str,
    pub(crate) decode: Decode,
}

impl TaskInfo {
    pub(crate) fn of<T: Task>() -> Self {
        Self {
            name: T::NAME,
            decode: |bytes| decode::<T>(T::NAME, bytes).map(boxed),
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
    pub(crate) task: Option<Box<dyn AnyTask>>,
    pub(crate) step: u16,
    pub(crate) seq: u64,
    /// The tick for which it asked to be woken.
    pub(crate) timer: Option<u64>,
    pub(crate) listens: (EventKinds, ActorId),
    /// How many times it has resumed its step, or made ids in a poll.
    pub(crate) fired: u32,
    pub(crate) started: bool,
    pub(crate) repeats: bool,
    pub(crate) racing: bool,
    /// Its timeout, or the task that it is the timeout of.
    pub(crate) partner: Option<u64>,
    /// Set when it is over. It stays until the current step returns, so that the step can read its progress.
    pub(crate) over: bool,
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
