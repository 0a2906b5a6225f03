//! Waking tasks, and resuming the steps that wait for them.

use smallvec::SmallVec;

use super::{Poll, Wake};
use crate::ability::{AbilityCx, Activation, Arg, Ending, Granted, Side, TargetData};
use crate::error::Error;
use crate::event::Event;
use crate::handle::{ActorIndex, Id};
use crate::name::mix;
use crate::payload::AnyPayload;
use crate::runtime::Run;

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

/// What came of polling a task.
#[derive(Clone, PartialEq)]
pub(crate) enum Stirred {
    Ignored,
    Resumed,
    /// The task or its step failed, and the ability was cancelled.
    Failed(Error),
}

impl Run<'_> {
    pub(crate) fn run_task_timer(&mut self, who: ActorIndex, seq: u64) {
        if let Some((position, index)) = self.local(who).running.task(seq) {
            let running = self.activation_mut(who, position);
            running.tasks[index].timer = None;
            let (activation, task) = (running.id, running.tasks[index].id);
            self.poll_task(who, activation, task, &Stir::Timer);
        }
    }

    /// Offers something to every task of the chosen activations, and gives the best that came of it.
    pub(crate) fn stir_all(
        &mut self,
        who: ActorIndex,
        stir: &Stir,
        chosen: impl Fn(&Granted) -> bool,
    ) -> Stirred {
        let running = self.local(who).running.iter();
        let running = running.filter(|running| chosen(&running.grant));
        let tasks = running.flat_map(|running| running.tasks.iter().map(|it| (running.id, it.id)));
        let mut best = Stirred::Ignored;
        for (activation, task) in tasks.collect::<SmallVec<[_; 8]>>() {
            let stirred = self.poll_task(who, activation, task, stir);
            if stirred != Stirred::Ignored && best != Stirred::Resumed {
                best = stirred;
            }
        }
        best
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
        let (key, mut copy) = (self.store.window.key, self.copy_before_key(who, position));
        let activation = self.activation_mut(who, position);
        let (ability, steps, last_tick) =
            (activation.grant.ability, activation.steps, activation.tick);
        let Some(index) = activation.tasks.iter().position(|it| it.id == task) else {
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
        let outer = self.enter(who, position, steps, part);
        self.start_predicting(who, position);
        let entered_key = self.store.window.key;
        let mut mistake = None;
        let cx = AbilityCx::new(self.raw_cx(who, position, index, &mut mistake));
        let result = code.poll(cx, stir.wake(), &mut |run, polled, output| {
            let polled = run.excuse_unpredictable(who, position, polled);
            let polled = polled.unwrap_or(Ok(Poll::Pending));
            if run.store.made.len() > run.store.window.made_from {
                // The next poll's window must differ, or it would make these ids again.
                let waiting = &mut run.activation_mut(who, position).tasks[index];
                waiting.fired = waiting.fired.wrapping_add(1);
            }
            run.leave(who, position, outer);

            if matches!((&polled, stir), (Ok(Poll::Pending), Stir::Event(_))) {
                // What it only overhears leaves no trace.
                run.activation_mut(who, position).tick = last_tick;
            }
            let resumes = polled.as_ref().is_ok_and(|poll| *poll != Poll::Pending);
            let stopped = !within_limits && (resumes || run.store.cascade.lengths() != queued);
            if stopped {
                run.activation_mut(who, position).ending = Some(Ending::FORCED);
            }
            let poll = polled?;
            let resumes = resumes && !stopped;
            match run.activation(who, position).link.side {
                Side::Solo => {}
                Side::Follower => run.follow_poll(who, (position, index), stir, resumes),
                Side::Driver => {
                    let copy = copy.take().filter(|_| resumes).map(|copy| (key, copy));
                    run.drive_poll(who, (position, index), stir, copy, entered_key);
                }
            }
            if resumes {
                run.resume(who, (position, index), poll, stir, output)?;
            }
            Ok(resumes)
        });
        let waiting = &mut self.activation_mut(who, position).tasks[index];
        waiting.task = Some(code);
        let orphaned = matches!(stir, Stir::Event(Event::Despawned { actor }) if *actor == watched);
        if orphaned && !waiting.over {
            // Its timeout goes on alone.
            self.retire_task(who, position, index);
        }
        self.drop_finished_tasks(who, position);

        if let Err(error) = &result {
            self.report_step(who, ability, error.clone());
        }
        self.conclude(who, position, result.is_err());
        self.store.effective_tick = tick;
        match result {
            Ok(true) => Stirred::Resumed,
            Ok(false) => Stirred::Ignored,
            Err(error) => Stirred::Failed(error),
        }
    }

    /// Runs the step of a task that has fired.
    fn resume(
        &mut self,
        who: ActorIndex,
        (position, index): (usize, usize),
        poll: Poll<()>,
        stir: &Stir,
        output: Arg<'_>,
    ) -> Result<(), Error> {
        let (step, cause) = {
            let sites = self
                .activation(who, position)
                .grant
                .info(self.schema)
                .code
                .sites;
            self.activation_mut(who, position)
                .decide_race(index, poll, sites)
        };
        let running = self.activation(who, position);
        let (id, side, task) = (running.id, running.link.side, &running.tasks[index]);
        let (task, fired, over) = (task.id, task.fired, task.over);
        if matches!(stir, Stir::Start) && !over {
            // It has answered to the state that those events led to.
            self.store.cascade.forget_events((id, task));
        }
        if side != Side::Solo {
            self.activation_mut(who, position).link.trail.add_step(step);
        }
        if side == Side::Follower {
            self.pass_on(who, position, (task, fired), stir);
        }
        self.step(who, position, cause, |body, cx| {
            body.resume(cx, usize::from(step), output)
        })
    }

    #[inline(always)]
    pub(crate) fn drop_finished_tasks(&mut self, who: ActorIndex, position: usize) {
        if !self.activation(who, position).tasks.is_empty() {
            self.drop_each_finished_task(who, position);
        }
    }

    fn drop_each_finished_task(&mut self, who: ActorIndex, position: usize) {
        let finished = |running: &Activation| running.tasks.iter().position(|task| task.over);
        while let Some(index) = finished(self.activation(who, position)) {
            let id = self.retire_task(who, position, index);
            self.activation_mut(who, position).cancel_task(id);
        }
    }

    /// Drops a task in a window of its own, and gives its id.
    pub(super) fn retire_task(&mut self, who: ActorIndex, position: usize, index: usize) -> u64 {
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
            let mut ignored = None;
            code.stop(&mut AbilityCx::new(self.raw_cx(
                who,
                position,
                index,
                &mut ignored,
            )));
        }
        if let (listener, Some(watched)) = self.listener(who, position, index) {
            self.remove_listener(watched, listener);
        }
        let waiting = self.activation_mut(who, position).tasks.remove(index);
        if waiting.timer.is_some() {
            self.store.timers.abandon();
            self.sweep_timers();
        }

        let pools = &mut self.store.pools.tasks;
        pools.resize_with(pools.len().max(waiting.kind as usize + 1), Vec::new);
        pools[waiting.kind as usize].extend(code);
    }
}

impl Activation {
    /// Marks what is over now that a task fires, and gives the step that it resumes and its cause.
    /// The steps below `sites` are an `async` body's, whose tasks race until one is over.
    fn decide_race(&mut self, index: usize, poll: Poll<()>, sites: usize) -> (u16, u64) {
        let winner = &mut self.tasks[index];
        winner.fired = winner.fired.wrapping_add(1);
        winner.over = poll == Poll::Last(()) || (poll == Poll::Ready(()) && !winner.repeats);
        let (id, step, racing) = (winner.id, winner.step, winner.racing);
        let partner = winner.partner.filter(|_| winner.over);
        let moves_body = winner.over && usize::from(step) < sites;
        // The oldest task in the race stands for it, so both sides agree though different ones won.
        let mut oldest = None;
        for other in &mut self.tasks {
            let rival = (racing && other.racing && other.partner != Some(id))
                || (moves_body && usize::from(other.step) < sites);
            let loses = other.id != id && (rival || Some(other.id) == partner);
            other.over |= loses;
            if loses || other.id == id {
                oldest.get_or_insert(mix(other.id, other.fired.wrapping_add(loses.into()).into()));
            }
        }
        self.last_step = Some(step);
        (step, mix(oldest.unwrap_or(id), step.into()))
    }

    /// Marks a task as over, with its timeout or the task that it is the timeout of.
    pub(super) fn cancel_task(&mut self, id: u64) {
        for task in &mut self.tasks {
            task.over |= task.id == id || task.partner == Some(id);
        }
    }
}
