//! Starting, pausing and resuming a body.

use std::marker::PhantomData;

use super::frame::{Decode, Frame, Kept, Local};
use crate::ability::{Ability, AbilityCx, AbilityResult, Arg, Step};
use crate::error::Error;
use crate::name::hash_name;
use crate::task::{Task, Wait};
use crate::time::Span;

/// A place where a body waits.
#[derive(Clone, Copy)]
pub struct Site {
    name: &'static str,
    hash: u64,
}

impl Site {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            hash: hash_name(name, false),
        }
    }

    fn step<A>(self) -> Step<A, fn()> {
        Step::hashed(self.name, self.hash)
    }
}

#[diagnostic::on_unimplemented(
    message = "an ability cannot wait for a `{Self}`",
    label = "this is not a task",
    note = "await a task such as `cx.wait_delay(..)` or `cx.wait(MyTask)`, or an `async` method of this block; there is no executor for futures"
)]
pub trait Awaitable {
    type Task: Task;

    fn start(self, site: Site, timeout: Option<(Span, Site)>);
}

#[diagnostic::do_not_recommend]
impl<A: Ability, T: Task> Awaitable for Wait<'_, '_, A, T> {
    type Task = T;

    #[inline]
    fn start(self, site: Site, timeout: Option<(Span, Site)>) {
        match timeout {
            Some((after, lapse)) => self.timeout(after, lapse.step()).then(site.step()),
            None => self.then(site.step()),
        };
    }
}

/// Starts a task. The marker tells the code that resumes there which kind it is.
#[inline]
pub fn wait<W: Awaitable>(
    task: W,
    _: PhantomData<W::Task>,
    site: Site,
    timeout: Option<(Span, Site)>,
) {
    task.start(site, timeout);
}

/// A result for a method to return when it pauses.
#[diagnostic::on_unimplemented(
    message = "a method that waits cannot return a `{Self}`",
    note = "return a `Result<_, Error>`, or a type that has a `Default`"
)]
pub trait Paused {
    fn paused() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Error>> Paused for Result<T, E> {
    #[inline]
    fn paused() -> Self {
        Err(Error::TimedOut.into())
    }
}

#[diagnostic::on_unimplemented(
    message = "a method that waits cannot return a `{Self}`",
    note = "return a `Result<{Self}, Error>`, or a type that has a `Default`"
)]
pub trait Blank: Default {}

#[diagnostic::do_not_recommend]
impl<T: Default> Blank for T {}

#[inline]
pub fn paused<T: Paused>() -> T {
    T::paused()
}

#[inline]
pub fn blank<T: Blank>() -> T {
    T::default()
}

/// Only a body knows the types of its locals. So a load runs it as far as its wait, and it decodes
/// them instead of going on.
pub(crate) struct Loading<'l> {
    /// The name of the kind of task that was saved.
    pub(crate) task: &'l str,
    pub(crate) read: &'l Read<'l>,
}

/// Decodes the saved local of a name.
type Read<'l> = dyn Fn(&str, Decode) -> Result<Box<dyn Kept>, Error> + 'l;

/// One run of a body, from its start or a wait to its end or the next wait.
pub struct Flow<'f> {
    frame: &'f mut Frame,
    site: usize,
    output: Option<Arg<'f>>,
    loading: Option<Loading<'f>>,
    /// Whether the task that resumed it has more to give.
    more: bool,
    /// Whether it has paused at that same task.
    stays: bool,
    paused: bool,
    fault: Option<Error>,
}

impl<'f> Flow<'f> {
    #[inline]
    fn new(frame: &'f mut Frame, site: usize) -> Self {
        Self {
            frame,
            site,
            output: None,
            loading: None,
            more: false,
            stays: false,
            paused: false,
            fault: None,
        }
    }

    /// Where the method that asks was paused: at a helper, or else at the wait itself.
    #[inline]
    pub fn site(&mut self) -> usize {
        self.frame.calls.pop().map_or(self.site, usize::from)
    }

    #[cold]
    pub fn lost(&mut self) -> usize {
        self.fail(Error::invalid("that wait is now in another method"));
        0
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(error);
    }

    /// The context, unless the method is to return at once.
    #[inline]
    pub fn go_on<C>(&mut self, cx: Option<C>) -> Option<C> {
        self.paused |= self.fault.is_some() || cx.is_none();
        cx.filter(|_| !self.paused)
    }

    #[inline]
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Pauses at the task that resumed the body, if that has more to give.
    #[inline]
    pub fn waits_for_more(&mut self) -> bool {
        (self.stays, self.paused) = (self.more, self.more);
        self.more
    }

    /// Whether the helper that was just called has paused. If so, the call is remembered.
    #[inline]
    pub fn paused_in(&mut self, site: usize) -> bool {
        if self.paused {
            self.frame.calls.push(site as u16);
        }
        self.paused
    }

    #[inline]
    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    #[inline]
    pub fn output<T: Task>(&mut self, _: PhantomData<T>) -> Option<T::Output> {
        if let Some(Loading { task, .. }) = self.loading
            && task != T::NAME
        {
            self.fail(Error::invalid(format!(
                "it waited for `{task}`, and now waits for `{}`",
                T::NAME
            )));
        }
        self.output
            .take()?
            .take()
            .map_err(|error| self.fail(error))
            .ok()
    }

    /// Keeps a local across a wait. The slot only ties its type to that in the other states.
    #[inline]
    pub fn keep<T: Local>(&mut self, _: &mut Option<T>, cell: usize, name: &'static str, value: T) {
        self.frame.put(cell, name, value);
    }

    #[inline]
    pub fn restore<T: Local>(&mut self, slot: &mut Option<T>, cell: usize, name: &'static str) {
        let result = match &self.loading {
            Some(loading) => (loading.read)(name, |saved| T::decode(saved.by_name, &saved.bytes))
                .map(|value| self.frame.fill(cell, name, value)),
            None => self.frame.take(cell, name).map(|value| *slot = Some(value)),
        };
        if let Err(error) = result {
            self.fail(error);
        }
    }
}

/// Runs a body from its start, or with `resumed` from a wait.
#[inline]
fn run<A: Ability>(
    this: &mut A,
    cx: &mut AbilityCx<'_, A>,
    resumed: Option<(usize, Arg<'_>)>,
) -> AbilityResult {
    let (ability, earlier) = (cx.this().grant.ability, cx.this().tasks.len());
    let held = cx.this_mut().frame.take();
    let mut frame = held.unwrap_or_else(|| Frame::from_pool(&mut cx.raw.run.store.pools, ability));
    let (start, mut flow) = (resumed.is_none().then_some(()), Flow::new(&mut frame, 0));
    if let Some((site, output)) = resumed {
        flow.more = cx
            .this()
            .tasks
            .iter()
            .any(|task| usize::from(task.step) == site && !task.over);
        (flow.site, flow.output) = (site, Some(Arg(&mut *output.0)));
    }
    let result = A::__body(this, start, &mut flow, Some(cx));
    let (paused, stays, fault) = (flow.paused, flow.stays, flow.fault);

    // A body is in one place, so whatever it waited for before is over.
    for task in cx.this_mut().tasks[..earlier].iter_mut().filter(|_| !stays) {
        task.over |= usize::from(task.step) < A::__SITES;
    }
    cx.this_mut().frame = Some(frame);
    match fault {
        Some(error) => Err(error),
        None if paused => Ok(()),
        None => result,
    }
}

#[inline]
pub fn start<A: Ability>(this: &mut A, cx: &mut AbilityCx<'_, A>) -> AbilityResult {
    run(this, cx, None)
}

#[inline]
pub(crate) fn resume<A: Ability>(
    this: &mut A,
    cx: &mut AbilityCx<'_, A>,
    site: usize,
    output: Arg<'_>,
) -> AbilityResult {
    run(this, cx, Some((site, output)))
}

/// Fills a frame with the locals that a body needs at a wait.
pub(crate) fn load<'l, A: Ability>(
    this: &mut A,
    frame: &'l mut Frame,
    site: usize,
    loading: Loading<'l>,
) -> AbilityResult {
    let mut flow = Flow::new(frame, site);
    flow.loading = Some(loading);
    _ = A::__body(this, None, &mut flow, None);
    flow.fault.map_or(Ok(()), Err)
}
