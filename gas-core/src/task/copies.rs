//! What a poll means for an activation that has a copy on another machine, and taking one back to
//! the tasks that it had.

use super::Stir;
use crate::ability::Activation;
use crate::event::Event;
use crate::handle::ActorIndex;
use crate::runtime::{Run, Timer, TimerKind};

impl Run<'_> {
    /// On a server, after a task has been polled and before its step runs, if it `resumes` one.
    pub(super) fn follow_poll(
        &mut self,
        who: ActorIndex,
        (position, index): (usize, usize),
        stir: &Stir,
        resumes: bool,
    ) {
        let running = self.activation(who, position);
        let (id, steps, task) = (running.id, running.steps, &running.tasks[index]);
        let step = task.step;
        // A built-in task keeps nothing of an event that it does not answer.
        let keeps = resumes
            || !self.schema.tasks[task.kind as usize]
                .name
                .starts_with("gas.");
        if let (Stir::Event(event), true) = (stir, keeps) {
            self.note_heard(who, event);
        }
        self.note_witnessed(who, position);
        if resumes {
            self.note_resumed(crate::net::Resumed {
                activation: id,
                steps,
                step,
            });
        }
    }

    /// The same on a client. `copy` is the activation as it was before the key that the poll ran
    /// under, if a step is to run under that for the first time.
    pub(super) fn drive_poll(
        &mut self,
        who: ActorIndex,
        (position, index): (usize, usize),
        stir: &Stir,
        copy: Option<(u64, Box<Activation>)>,
        entered_key: u64,
    ) {
        let own = self.store.id(who);
        let running = self.activation_mut(who, position);
        // It may only have gone out of sight.
        running.link.unpredictable |=
            matches!(stir, Stir::Event(Event::Despawned { actor }) if *actor != own);
        let (step, key) = (running.tasks[index].step, running.link.key);
        if let Some((key, copy)) = copy {
            self.mark(who, position, key, Some((copy, step)));
        }
        // The task has sent a message, and cannot give its answer again.
        if key > entered_key {
            self.mark(who, position, key, None);
        }
    }

    /// Makes an activation what it was. The tasks that it has gained are dropped, and those that it
    /// had wait again.
    pub(crate) fn wait_again(&mut self, who: ActorIndex, position: usize, mut earlier: Activation) {
        for index in (0..self.activation(who, position).tasks.len()).rev() {
            let id = self.activation(who, position).tasks[index].id;
            if earlier.tasks.iter().all(|task| task.id != id) {
                self.retire_task(who, position, index);
            } else if let (listener, Some(watched)) = self.listener(who, position, index) {
                self.remove_listener(watched, listener);
            }
        }
        let running = self.activation_mut(who, position);
        earlier.link.commanded = running.link.commanded;
        *running = earlier;
        for index in 0..running.tasks.len() {
            let task = &self.activation(who, position).tasks[index];
            let (started, timer) = (
                task.started,
                task.timer
                    .map(|tick| Timer::new(tick, TimerKind::Task, task.seq, who, 0)),
            );
            timer
                .into_iter()
                .for_each(|timer| self.store.timers.add(self.store.now, timer));
            let (listener, watched) = self.listener(who, position, index);
            watched
                .into_iter()
                .for_each(|watched| self.add_listener(watched, listener));
            if !started {
                self.wake_later(listener, Stir::Start);
            }
        }
    }
}
