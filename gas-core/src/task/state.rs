//! Saving and restoring the tasks of a running ability.

use super::Waiting;
use crate::ability::AbilityInfo;
use crate::codec::Encoded;
use crate::error::Error;
use crate::event::EventKinds;
use crate::handle::{ActorId, ActorIndex};
use crate::runtime::{Run, Timer, TimerKind};
use crate::save::{LoadError, NameKind, Names, Restoring, Shift, record, require};
use crate::schema::SchemaData;

record! {
    SavedTask {
        id: u64,
        kind: String,
        state: Encoded,
        step: String,
        seq: u64,
        timer: Option<u64>,
        listens: (u32, ActorId),
        fired: u32,
        repeats: bool,
        racing: bool,
        partner: Option<u64>,
    }
}

impl Waiting {
    pub(crate) fn save<'w>(
        &self,
        schema: &'w SchemaData,
        ability: &'w AbilityInfo,
        names: &mut Names<'w>,
    ) -> Result<SavedTask, Error> {
        #[rustfmt::skip]
let Self {
            id, kind, ref task, step, seq, timer, listens, fired, repeats, racing, partner,
            started: _, over: _, awaits_client: _, wants_target: _,
        } = *self;
        let kind = schema.tasks[kind as usize].name;
        let step = ability.code.steps[usize::from(step)];
        let state = task.as_deref().map(|task| names.encode(kind, task));
        let state = state.transpose()?.unwrap_or_default();
        names.add(NameKind::Task, kind);
        names.add_step(ability.id.name(), step);

        Ok(SavedTask {
            id,
            kind: kind.into(),
            state,
            step: step.into(),
            seq,
            timer,
            listens: (listens.0.bits(), listens.1),
            fired,
            repeats,
            racing,
            partner,
        })
    }
}

impl Restoring<'_, '_> {
    /// The task, unless its kind is dropped. In an import it is on the old clock until `shift` moves it.
    pub(crate) fn task(
        &self,
        saved: &SavedTask,
        step: u16,
        shift: Option<&Shift>,
    ) -> Result<Option<Waiting>, LoadError> {
        let (table, store) = (&self.run.schema.tasks, &self.run.store);
        let Some(kind) = self.find_named(NameKind::Task, &saved.kind, table)? else {
            return Ok(None);
        };
        let timer = saved
            .timer
            .map(|tick| shift.map_or(tick, |shift| shift.timer(tick)));
        let in_time = timer.is_none_or(|tick| tick >= store.now);
        require(in_time && saved.seq <= store.seq, "the timer of a task")?;
        let info = &table[kind as usize];
        let mut task = self.read(
            NameKind::Task,
            [&saved.kind, info.name],
            &saved.state,
            info.decode,
        )?;
        if let Some(shift) = shift {
            task.shift(shift);
        }
        let kinds = EventKinds::from_bits_truncate(saved.listens.0);
        Ok(Some(Waiting {
            id: saved.id,
            kind,
            task: Some(task),
            step,
            seq: saved.seq,
            timer,
            listens: (kinds, saved.listens.1),
            fired: saved.fired,
            started: true,
            repeats: saved.repeats,
            racing: saved.racing,
            partner: saved.partner,
            over: false,
            awaits_client: false,
            wants_target: false,
        }))
    }
}

impl Run<'_> {
    /// Sets the timer and the listener of every task of some actors, oldest first.
    pub(crate) fn index_tasks(&mut self, actors: &[ActorIndex]) {
        let mut all = Vec::new();
        for &who in actors {
            for (position, running) in self.local(who).running.iter().enumerate() {
                let tasks = running.tasks.iter().enumerate();
                all.extend(tasks.map(|(index, task)| (task.seq, who, position, index, task.timer)));
            }
        }
        all.sort_unstable();
        for (seq, who, position, index, timer) in all {
            if let Some(tick) = timer {
                let timer = Timer::new(tick, TimerKind::Task, seq, who, 0);
                self.store.timers.add(self.store.now, timer);
            }
            if let (listener, Some(watched)) = self.listener(who, position, index) {
                self.add_listener(watched, listener);
            }
        }
    }
}
