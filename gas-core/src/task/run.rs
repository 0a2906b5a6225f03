//! Waking tasks, and resuming the steps that wait for them.

use smallvec::SmallVec;

use super::{Poll, Wake};
use crate::ability::{AbilityCx, Arg, Ending, Granted, RawCx, Side, TargetData};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::{ActorIndex, Id};
use crate::name::mix;
use crate::payload::AnyPayload;
use crate::runtime::{AbilityJob, Label, Run};

/// A [`Wake`] that can wait in a queue.
#[derive(Clone)]
pub(crate) enum Stir {
    Start,
    Timer,
    Event(Event),
    Pressed,
    Released(u64),
    Confirmed,
    Declined,
    Target(TargetData),
    Message(AnyPayload),
    HandedOver,
}

impl Stir {
    fn wake(&self) -> Wake<'_> {
        match self {
            Self::Start => Wake::Start,
            Self::Timer => Wake::Timer,
            Self::Event(event) => Wake::Event(event),
            Self::Pressed => Wake::Pressed,
            Self::Released(held) => Wake::Released(*held),
            Self::Confirmed => Wake::Confirmed,
            Self::Declined => Wake::Declined,
            Self::Target(target) => Wake::Target(target),
            Self::Message(message) => Wake::Message(message),
            Self::HandedOver => Wake::HandedOver,
        }
    }
}

/// Kept on an actor for each task that listens to it, oldest first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    pub(crate) kinds: EventKinds,
    pub(crate) owner: ActorIndex,
    pub(crate) activation: Id,
    pub(crate) task: u64,
    pub(crate) ability: u32,
}

crate::state::walled! {
    /// An index of the tasks, of any actor, that listen to this one.
    Listeners(Vec<Listener>)
}

/// What came of polling a task.
#[derive(Clone, PartialEq)]
pub(crate) enum Stirred {
    Ignored,
    Resumed,
    /// The task or its step failed, and the ability was cancelled.
    Failed(Error),
}

impl Run<'_> {
    pub(crate) fn add_listener(&mut self, who: ActorIndex, mut listener: Listener) {
        if listener.owner != who {
            // To hear of its despawn.
            listener.kinds |= EventKinds::ACTORS;
        }
        self.store.local_mut(who).listeners.0.push(listener);
        self.store.actors[who].listening |= listener.kinds;
    }

    #[inline(never)]
    pub(crate) fn emit_to_listeners(&mut self, who: ActorIndex, kind: EventKinds, event: Event) {
        for i in 0..self.local(who).listeners.len() {
            let Listener {
                kinds,
                owner,
                activation,
                task,
                ability,
            } = self.local(who).listeners[i];
            if kinds.intersects(kind) {
                self.queue_ability(
                    owner,
                    Label::Ability(ability),
                    AbilityJob::Wake {
                        activation,
                        task,
                        stir: Stir::Event(event.clone()),
                    },
                );
            }
        }
        if self.store.events.kept.intersects(kind) {
            self.store.events.fresh.push(event);
        }
    }

    pub(crate) fn run_task_timer(&mut self, who: ActorIndex, seq: u64) {
        let mut tasks = self.store.activations_mut(who).flat_map(|running| {
            let id = running.id;
            running.tasks.iter_mut().map(move |task| (id, task))
        });
        let Some((activation, task)) = tasks.find(|(_, task)| task.seq == seq) else {
            return;
        };
        task.timer = None;
        let task = task.id;
        drop(tasks);
        self.poll_task(who, activation, task, &Stir::Timer);
    }

    /// Offers something to every task of the chosen activations, and gives the best that came of it.
    pub(crate) fn stir_all(
        &mut self,
        who: ActorIndex,
        stir: &Stir,
        chosen: impl Fn(&Granted) -> bool,
    ) -> Stirred {
        let running = self
            .local(who)
            .running
            .iter()
            .filter(|running| chosen(&running.grant));
        let tasks: SmallVec<[_; 8]> = running
            .flat_map(|running| running.tasks.iter().map(|task| (running.id, task.id)))
            .collect();
        tasks
            .into_iter()
            .fold(Stirred::Ignored, |best, (activation, task)| {
                match (self.poll_task(who, activation, task, stir), best) {
                    (Stirred::Ignored, best) | (_, best @ Stirred::Resumed) => best,
                    (stirred, _) => stirred,
                }
            })
    }

    pub(crate) fn poll_task(&mut self, who: ActorIndex, id: Id, task: u64, stir: &Stir) -> Stirred {
        self.poll_task_within(who, id, task, stir, true)
    }

    /// Past a cascade's limit, a task that would go on with it has its ability cancelled instead,
    /// so that none is left waiting for what it missed. One that only overhears it is spared.
    pub(crate) fn poll_task_within(
        &mut self,
        who: ActorIndex,
        id: Id,
        task: u64,
        stir: &Stir,
        within_limits: bool,
    ) -> Stirred {
        if !within_limits && !matches!(stir, Stir::Event(_)) {
            self.end_activation(who, id, Ending::FORCED);
        }
        let Some(position) = self.running(who, id) else {
            return Stirred::Ignored;
        };
        let activation = self.activation_mut(who, position);
        let ability = activation.grant.ability;
        let side = activation.link.side;
        let steps = activation.steps;
        let Some(index) = activation
            .tasks
            .iter()
            .position(|waiting| waiting.id == task)
        else {
            return Stirred::Ignored;
        };
        let waiting = &mut activation.tasks[index];
        waiting.started |= matches!(stir, Stir::Start);
        let started = waiting.started;
        let Some(mut code) = waiting.task.take_if(|_| started) else {
            return Stirred::Ignored;
        };
        let (part, watched) = (mix(task, !u64::from(waiting.fired)), waiting.listens.1);

        let tick = self.store.effective_tick;
        let queued = self.store.cascade.lengths();
        let mut mistake = None;
        let last_tick = self.activation(who, position).tick;
        let outer = self.enter(who, position, steps, part);
        self.start_predicting(who, position);
        let cx = RawCx {
            run: self.reborrow(),
            who,
            position,
            task: index,
            mistake: &mut mistake,
        };
        let polled = code.poll(&mut AbilityCx::new(cx), stir.wake());
        let polled = self
            .excuse_unpredictable(who, position, mistake.map_or(polled, Err))
            .unwrap_or(Ok(Poll::Pending));
        if self.store.made.len() > self.store.window.made_from {
            // The next poll's window must differ, or it would make these ids again.
            let waiting = &mut self.activation_mut(who, position).tasks[index];
            waiting.fired = waiting.fired.wrapping_add(1);
        }
        self.leave(who, position, outer);

        if matches!((&polled, stir), (Ok(Poll::Pending), Stir::Event(_))) {
            // What it only overhears leaves no trace.
            self.activation_mut(who, position).tick = last_tick;
        }
        let resumes = polled.as_ref().is_ok_and(|poll| *poll != Poll::Pending);
        let stopped = !within_limits && (resumes || self.store.cascade.lengths() != queued);
        if stopped {
            self.activation_mut(who, position).ending = Some(Ending::FORCED);
        }
        let resumes = resumes && !stopped;
        let result = polled.and_then(|poll| {
            if !resumes {
                return Ok(());
            }
            if matches!(stir, Stir::Start) {
                // It has answered to the state that those events led to.
                self.store.cascade.forget_events((id, task));
            }
            let (step, cause) = self.decide_race(who, position, index, poll);
            let fired = self.activation(who, position).tasks[index].fired;
            if side == Side::Follower {
                self.pass_on(who, position, (task, fired), stir);
            }
            self.step(who, position, cause, |body, cx| {
                body.resume(cx, usize::from(step), Arg(code.output()))
            })
        });
        let waiting = &mut self.activation_mut(who, position).tasks[index];
        waiting.task = Some(code);
        if matches!(stir, Stir::Event(Event::Despawned { actor }) if *actor == watched) {
            // Its timeout goes on alone, unless it was over anyway.
            if !waiting.over {
                self.retire_task(who, position, index);
            }
        }
        self.drop_finished_tasks(who, position);

        if let Err(error) = &result {
            self.report_step(who, ability, error.clone());
        }
        self.conclude(who, position, result.is_err());
        self.store.effective_tick = tick;
        result.map_or_else(Stirred::Failed, |()| {
            if resumes {
                Stirred::Resumed
            } else {
                Stirred::Ignored
            }
        })
    }

    /// Marks what is over now that a task fires, and gives the step that it resumes and its cause.
    fn decide_race(
        &mut self,
        who: ActorIndex,
        position: usize,
        index: usize,
        poll: Poll<()>,
    ) -> (u16, u64) {
        let activation = self.activation_mut(who, position);
        let winner = &mut activation.tasks[index];
        winner.fired = winner.fired.wrapping_add(1);
        winner.over = poll == Poll::Last(()) || (poll == Poll::Ready(()) && !winner.repeats);
        let id = winner.id;
        let step = winner.step;
        let racing = winner.racing;
        let partner = winner.partner.filter(|_| winner.over);
        // The oldest task in the race stands for it, so both sides agree though different ones won.
        let mut oldest = None;
        for other in &mut activation.tasks {
            let loses = other.id != id
                && (Some(other.id) == partner
                    || (racing && other.racing && other.partner != Some(id)));
            other.over |= loses;
            if loses || other.id == id {
                oldest.get_or_insert(mix(other.id, other.fired.wrapping_add(loses.into()).into()));
            }
        }
        activation.last_step = Some(step);
        (step, mix(oldest.unwrap_or(id), step.into()))
    }

    #[inline]
    pub(crate) fn drop_finished_tasks(&mut self, who: ActorIndex, position: usize) {
        while let Some(index) = self
            .activation(who, position)
            .tasks
            .iter()
            .position(|task| task.over)
        {
            let id = self.retire_task(who, position, index);
            let tasks = &mut self.activation_mut(who, position).tasks;
            tasks
                .iter_mut()
                .filter(|task| task.partner == Some(id))
                .for_each(|timeout| timeout.over = true);
        }
    }

    /// Drops a task in a window of its own, and gives its id.
    fn retire_task(&mut self, who: ActorIndex, position: usize, index: usize) -> u64 {
        let activation = self.activation(who, position);
        let (steps, id) = (activation.steps, activation.tasks[index].id);
        let outer = self.enter(who, position, steps, id);
        self.drop_task(who, position, index);
        self.leave(who, position, outer);
        id
    }

    pub(crate) fn drop_task(&mut self, who: ActorIndex, position: usize, index: usize) {
        let waiting = &mut self.activation_mut(who, position).tasks[index];
        let (mut code, started) = (waiting.task.take(), waiting.started);
        if let Some(code) = code.as_mut().filter(|_| started) {
            code.stop(&mut AbilityCx::new(RawCx {
                run: self.reborrow(),
                who,
                position,
                task: index,
                mistake: &mut None,
            }));
        }
        let activation = self.activation_mut(who, position);
        let (id, waiting) = (activation.id, activation.tasks.remove(index));
        if waiting.timer.is_some() {
            self.store.timers.abandon();
            self.sweep_timers();
        }
        if let Some(watched) = self
            .store
            .find(waiting.listens.1)
            .filter(|_| !waiting.listens.0.is_empty())
        {
            let listeners = &mut self.store.local_mut(watched).listeners.0;
            listeners.retain(|listener| (listener.activation, listener.task) != (id, waiting.id));
            self.store.actors[watched].listening =
                listeners.iter().map(|listener| listener.kinds).collect();
        }
        let pools = &mut self.store.pools.tasks;
        pools.resize_with(pools.len().max(waiting.kind as usize + 1), Vec::new);
        pools[waiting.kind as usize].extend(code);
    }
}
