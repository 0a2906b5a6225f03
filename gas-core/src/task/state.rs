//! Saving and restoring the tasks of a running ability.

use super::Waiting;
use crate::ability::AbilityInfo;
use crate::error::Error;
use crate::event::EventKinds;
use crate::handle::ActorId;
use crate::runtime::{Run, Timer, TimerKind};
use crate::save::{LoadError, NameKind, Names, Restoring, record, require};
use crate::schema::SchemaData;

record! {
    SavedTask {
        id: u64,
        kind: String,
        state: Vec<u8>,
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
        let state = task.as_ref().map_or(Ok(Vec::new()), |task| task.encode())?;
        names.add(NameKind::Task, kind);
        names.add_step(ability.id.name(), step);
        names.add_ids_in(&state);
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
    /// The task, unless its kind is dropped.
    pub(crate) fn task(&self, saved: &SavedTask, step: u16) -> Result<Option<Waiting>, LoadError> {
        let (table, store) = (&self.run.schema.tasks, &self.run.store);
        let Some(kind) = self.find_named(NameKind::Task, &saved.kind, table)? else {
            return Ok(None);
        };
        let in_time = saved.timer.is_none_or(|tick| tick >= store.now);
        require(in_time && saved.seq <= store.seq, "the timer of a task")?;
        let task = (table[kind as usize].decode)(&saved.state).map_err(LoadError::incompatible)?;
        let kinds = EventKinds::from_bits_truncate(saved.listens.0);
        Ok(Some(Waiting {
            id: saved.id,
            kind,
            task: Some(task),
            step,
            seq: saved.seq,
            timer: saved.timer,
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
    /// Sets every task's timer and listener, oldest first.
    pub(crate) fn index_tasks(&mut self) {
        let mut all = Vec::new();
        for who in self.store.living() {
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
