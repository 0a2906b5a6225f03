//! Starting tasks from a step.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::erased::boxed;
use super::{Delay, Listener, Stir, Task, Waiting};
use crate::ability::{Ability, AbilityCx, Accepts, RawCx, Step};
use crate::error::Error;
use crate::name::{hash_name, mix};
use crate::runtime::{AbilityJob, Label};
use crate::time::Span;

/// A task of one activation, to cancel it or ask its progress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId(u64);

/// A task that has yet to be given a step.
#[must_use = "nothing waits for this task: give it a step with `.then(Self::STEP)`"]
pub struct Wait<'c, 'a, A, T> {
    cx: &'c mut RawCx<'a>,
    pub(super) task: T,
    repeats: bool,
    racing: bool,
    timeout: Option<(Span, &'static str)>,
    marker: PhantomData<fn() -> A>,
}

impl<A: Ability, T: Task> Wait<'_, '_, A, T> {
    /// Resumes the step each time, instead of once.
    pub fn repeat(self) -> Self {
        Self {
            repeats: true,
            ..self
        }
    }

    /// Enters it in the activation's race: the first of those to fire cancels the others. Within a
    /// tick, timers come before input.
    pub fn racing(self) -> Self {
        Self {
            racing: true,
            ..self
        }
    }

    /// Gives up after a time, and resumes another step instead.
    pub fn timeout(self, after: Span, step: Step<A, fn()>) -> Self {
        Self {
            timeout: Some((after, step.name)),
            ..self
        }
    }

    /// Starts the task, to resume `step`. It never fires after the ability has ended.
    pub fn then<F: Accepts<T::Output>>(self, step: Step<A, F>) -> TaskId {
        let Self {
            cx,
            task,
            repeats,
            racing,
            timeout,
            ..
        } = self;
        let id = next_id(cx, step.name);
        let timeout = timeout.map(|timeout| (next_id(cx, timeout.1), timeout));
        add::<A, T>(
            cx,
            id,
            task,
            step.name,
            (repeats, racing),
            timeout.map(|timeout| timeout.0),
        );
        if let Some((own, (after, step))) = timeout {
            add::<A, _>(cx, own, Delay::new(after), step, (false, racing), Some(id));
        }
        TaskId(id)
    }
}

/// Counts the waits for each step apart, so that both sides agree on the id whichever way each came here.
fn next_id(cx: &mut RawCx<'_>, step: &str) -> u64 {
    let activation = cx.run.activation_mut(cx.who, cx.position);
    let step = hash_name(step, false);
    let count = match activation.waits.iter_mut().find(|waits| waits.0 == step) {
        Some((_, count)) => {
            *count = count.wrapping_add(1);
            *count
        }
        None => {
            activation.waits.push((step, 0));
            0
        }
    };
    mix(mix(activation.id.0, step), count)
}

fn add<A: Ability, T: Task>(
    cx: &mut RawCx<'_>,
    id: u64,
    task: T,
    step: &str,
    (repeats, racing): (bool, bool),
    partner: Option<u64>,
) {
    let RawCx {
        run,
        who,
        position,
        mistake,
        ..
    } = cx;
    let (kinds, actor) = task.listens();
    let kind = run
        .schema
        .tasks
        .position(const { hash_name(T::NAME, false) })
        .ok_or_else(|| Error::unregistered("task", T::NAME));
    let (kind, watched) = match kind.and_then(|kind| {
        Ok((
            kind,
            actor.map_or(Ok(*who), |actor| run.store.index(actor))?,
        ))
    }) {
        Ok(found) => found,
        Err(error) => {
            mistake.get_or_insert(error);
            return;
        }
    };
    let mut spare = run
        .store
        .pools
        .tasks
        .get_mut(kind as usize)
        .and_then(Vec::pop);
    let code = match spare.as_mut().and_then(|spare| spare.task().downcast_mut()) {
        Some(place) => {
            *place = task;
            spare
        }
        None => Some(boxed(task)),
    };
    let (seq, listens) = (run.store.next_seq(), (kinds, run.store.id(watched)));
    let step = A::STEPS
        .iter()
        .position(|name| *name == step)
        .unwrap_or_default() as u16;
    let this = run.activation_mut(*who, *position);
    let (activation, ability) = (this.id, this.grant.ability);
    this.tasks.push(Waiting {
        id,
        kind,
        task: code,
        step,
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
    if !kinds.is_empty() {
        run.add_listener(
            watched,
            Listener {
                kinds,
                owner: *who,
                activation,
                task: id,
                ability,
            },
        );
    }
    run.queue_ability(
        *who,
        Label::Ability(ability),
        AbilityJob::Wake {
            activation,
            task: id,
            stir: Stir::Start,
        },
    );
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
            marker: PhantomData,
        }
    }

    /// Drops a task, if it is still waiting.
    pub fn cancel_task(&mut self, task: TaskId) {
        self.this_mut()
            .tasks
            .iter_mut()
            .filter(|waiting| waiting.id == task.0 || waiting.partner == Some(task.0))
            .for_each(|waiting| waiting.over = true);
    }

    /// How far along a task is, from 0 to 1, if it can tell. The loser of a race can still be asked
    /// in the winner's step.
    pub fn progress(&self, task: TaskId) -> Option<f32> {
        self.this()
            .tasks
            .iter()
            .find(|waiting| waiting.id == task.0)?
            .progress(self.now())
    }
}
