//! Starting tasks from a step.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::{AnyTask, Delay, Stir, Task, Waiting};
use crate::ability::{Ability, AbilityCx, Accepts, RawCx, Step};
use crate::error::Error;
use crate::name::{hash_name, mix};
use crate::runtime::{Timer, TimerKind};
use crate::time::Span;

/// A task of one activation, to cancel it or ask its progress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId(u64);

type Timeout<A> = (Span, Step<A, fn()>);

/// A task that has yet to be given a step with [`then`](Self::then), or to be awaited in an
/// [`async` body](macro@crate::ability_steps).
#[must_use = "nothing waits for this task: give it a step with `.then(Self::STEP)`, or `.await` it"]
pub struct Wait<'c, 'a, A, T> {
    cx: &'c mut RawCx<'a>,
    pub(super) task: T,
    repeats: bool,
    racing: bool,
    timeout: Option<Timeout<A>>,
}

impl<A: Ability, T: Task> Wait<'_, '_, A, T> {
    /// Resumes the step each time, instead of once.
    pub fn repeat(mut self) -> Self {
        self.repeats = true;
        self
    }

    /// Enters it in the activation's race: the first of those to fire cancels the others. Within a
    /// tick, timers come before input.
    pub fn racing(mut self) -> Self {
        self.racing = true;
        self
    }

    /// Gives up after a time, and resumes another step instead.
    pub fn timeout(mut self, after: Span, step: Step<A, fn()>) -> Self {
        self.timeout = Some((after, step));
        self
    }

    /// Starts the task, to resume `step`. It never fires after the ability has ended.
    pub fn then<F: Accepts<T::Output>>(self, step: Step<A, F>) -> TaskId {
        let (cx, flags) = (self.cx, (self.repeats, self.racing));
        let id = next_id(cx, step.hash);
        let timeout = self.timeout.map(|it| (next_id(cx, it.1.hash), it));
        let partner = timeout.map(|timeout| timeout.0);
        add::<A, T>(cx, id, self.task, step.name, flags, partner);
        if let Some((own, (after, step))) = timeout {
            let flags = (false, self.racing);
            add::<A, _>(cx, own, Delay::new(after), step.name, flags, Some(id));
        }
        TaskId(id)
    }
}

/// Counts the waits for each step apart, so that both sides agree on the id whichever way each came here.
fn next_id(cx: &mut RawCx<'_>, step: u64) -> u64 {
    let activation = cx.run.activation_mut(cx.who, cx.position);

    let Some((_, count)) = activation.waits.iter_mut().find(|waits| waits.0 == step) else {
        activation.waits.push((step, 0));
        return mix(mix(activation.id.0, step), 0);
    };
    *count = count.wrapping_add(1);
    mix(mix(activation.id.0, step), *count)
}

fn add<A: Ability, T: Task>(
    cx: &mut RawCx<'_>,
    id: u64,
    task: T,
    step: &str,
    (repeats, racing): (bool, bool),
    partner: Option<u64>,
) {
    let (who, position, (kinds, actor)) = (cx.who, cx.position, task.listens());
    let name = const { hash_name(T::NAME, false) };
    let Some(kind) = cx.run.schema.tasks.position(name) else {
        return cx.fail(Error::unregistered("task", T::NAME));
    };
    let watched = match actor.map_or(Ok(who), |actor| cx.run.store.index(actor)) {
        Ok(watched) => watched,
        Err(error) => {
            // A client may only be unable to see it.
            cx.run.store.cannot_know();
            return cx.fail(error);
        }
    };
    let run = &mut cx.run;
    let pool = run.store.pools.tasks.get_mut(kind as usize);
    let mut code: Option<Box<dyn AnyTask>> = pool.and_then(Vec::pop);
    let spare = code.as_deref_mut().map(|it| it as &mut dyn Any);
    match spare.and_then(|spare| spare.downcast_mut()) {
        Some(place) => *place = task,
        None => code = Some(Box::new(task)),
    }
    let (seq, listens) = (run.store.next_seq(), (kinds, run.store.id(watched)));
    let step = A::STEPS.iter().position(|name| *name == step);
    let tasks = &mut run.activation_mut(who, position).tasks;
    let index = tasks.len();
    tasks.push(Waiting {
        id,
        kind,
        task: code,
        step: step.unwrap_or_default() as u16,
        seq,
        timer: None,
        listens,
        fired: 0,
        started: false,
        repeats,
        racing,
        partner,
        over: false,
        awaits_client: false,
        wants_target: false,
    });
    let (listener, watched) = run.listener(who, position, index);
    if let Some(watched) = watched {
        run.add_listener(watched, listener);
    }
    run.wake_later(listener, Stir::Start);
}

/// Tasks in general.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for any task, such as one of the game's own.
    pub fn wait<T: Task>(&mut self, task: T) -> Wait<'_, 'a, A, T> {
        Wait {
            cx: &mut self.raw,
            task,
            repeats: false,
            racing: false,
            timeout: None,
        }
    }

    /// Drops a task, if it is still waiting.
    pub fn cancel_task(&mut self, task: TaskId) {
        self.this_mut().cancel_task(task.0);
    }

    /// Sets a delay or a repeat back, as when a hit pushes a cast back: it fires so much later, rounded
    /// up to whole ticks, and its progress falls. One that is over is left alone.
    pub fn postpone(&mut self, task: TaskId, span: Span) -> Result<(), Error> {
        let (by, who, name) = (self.interval(span)?.ticks(), self.raw.who, &self.info().id);
        let Some(waiting) = self
            .this_mut()
            .tasks
            .iter_mut()
            .find(|it| it.id == task.0 && !it.over)
        else {
            return Ok(());
        };
        if !(waiting.started && waiting.task.as_mut().is_some_and(|task| task.postpone(by))) {
            return Err(Error::invalid(format!(
                "`{name}` can postpone only a delay or a repeat that has started, from another task's step"
            )));
        }
        waiting.timer = waiting
            .timer
            .map(|tick| tick.saturating_add(by).min(2 * crate::time::LAST_TICK));
        if let Some(timer) = waiting
            .timer
            .map(|tick| Timer::new(tick, TimerKind::Task, waiting.seq, who, 0))
        {
            let store = &mut self.raw.run.store;
            store.timers.abandon();
            store.timers.add(store.now, timer);
        }
        Ok(())
    }

    /// How far along a task is, from 0 to 1, if it can tell. The loser of a race can still be asked
    /// in the winner's step.
    pub fn progress(&self, task: TaskId) -> Option<f32> {
        let waiting = self.this().tasks.iter().find(|it| it.id == task.0)?;
        waiting.progress(self.now())
    }
}
