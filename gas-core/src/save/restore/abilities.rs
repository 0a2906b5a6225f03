//! Restoring grants, activations, tasks and input.

use std::sync::Arc;

use super::{Restoring, require};
use crate::ability::{Activation, Bound, BufferedPress, Granted, HeldInput, Hold};
use crate::handle::ActorIndex;
use crate::name::hash_name;
use crate::runtime::{Dirty, Timer, TimerKind};
use crate::save::adapt::Lost;
use crate::save::model::{
    SavedActivation, SavedBound, SavedGrant, SavedInputs, SavedState, SavedTask,
};
use crate::save::{LoadError, NameKind};
use crate::task::{Listener, Waiting};
use crate::time::LAST_TICK;
use crate::{Error, EventKinds, Instancing, NetPolicy};

fn changed_fields(error: Error) -> LoadError {
    LoadError::incompatible(format!(
        "{error}; if the ability's fields changed, drop its `NameKind::AbilityState` with a `Migration`"
    ))
}

impl Restoring<'_, '_> {
    /// The grant, unless its ability is dropped, and whether its state is kept.
    fn granted(&self, saved: SavedGrant) -> Result<Option<(Granted, bool)>, LoadError> {
        let (schema, hash) = (self.run.schema, saved.ability.hash);
        let Some(ability) =
            self.plan
                .find(NameKind::Ability, hash, schema.abilities.position(hash))?
        else {
            return Ok(None);
        };
        let saved_name = self.plan.saved_name(&schema.abilities[ability as usize].id);
        let keeps_state = !self.migration.drops_state(saved_name);
        let SavedGrant {
            id,
            level,
            input,
            source_object,
            effect,
            activate,
            leaving,
            ..
        } = saved;
        let config = if keeps_state {
            saved.config
        } else {
            Default::default()
        };
        let grant = Granted {
            id,
            ability,
            level,
            input: input.or(schema.abilities[ability as usize].def.input),
            chose_input: input.is_some(),
            source_object,
            config,
            effect,
            activate,
            leaving,
        };
        require(grant.is_valid(schema), "a grant")?;
        if !grant.config.is_none() {
            grant
                .info(schema)
                .code
                .create(&grant.config)
                .map_err(changed_fields)?;
        }
        Ok(Some((grant, keeps_state)))
    }

    pub(super) fn grant(
        &mut self,
        who: ActorIndex,
        saved: SavedGrant,
        state: Option<SavedState>,
    ) -> Result<(), LoadError> {
        let Some((grant, keeps_state)) = self.granted(saved)? else {
            return Ok(());
        };
        let info = grant.info(self.run.schema);
        // A resting ability starts afresh if the values that it is configured with have changed.
        let state = state.filter(|state| *state.values == *grant.values(info).bytes);
        if let Some(state) =
            state.filter(|_| keeps_state && info.def.instancing == Instancing::PerActor)
        {
            let body = (info.code.decode)(&state.fields).map_err(changed_fields)?;
            self.run
                .store
                .local_mut(who)
                .instances
                .push((grant.key(), body));
        }
        self.run
            .store
            .more_mut(who, Dirty::empty())
            .grants
            .push(grant);
        Ok(())
    }

    pub(super) fn activation(
        &mut self,
        who: ActorIndex,
        saved: SavedActivation,
    ) -> Result<(), LoadError> {
        let bound = saved.bound.iter().map(|item| match *item {
            SavedBound::Effect(handle, stacks) => Bound::Effect(handle, stacks),
            SavedBound::Cue(cue) => Bound::Cue(cue),
            SavedBound::Play(play) => Bound::Play(play),
        });
        let (grant, ability) = (saved.grant.id, saved.grant.ability);
        let Some((grant, true)) = self.granted(saved.grant)? else {
            self.lost.push(Lost {
                who,
                activation: saved.id,
                grant,
                ability,
                bound: bound.collect(),
            });
            return Ok(());
        };
        let info = grant.info(self.run.schema);
        require(
            saved.tick <= self.run.store.now && self.run.running(who, saved.id).is_none(),
            "an activation",
        )?;
        let saved_name = self.plan.saved_name(&info.id).to_owned();
        let step = |this: &Self, step: &str| {
            let now = this
                .migration
                .resolve(NameKind::Step, &format!("{saved_name}.{step}"))?;
            Ok(now
                .and_then(|now| {
                    info.code
                        .steps
                        .iter()
                        .position(|step| now.rsplit('.').next() == Some(step))
                })
                .map(|step| step as u16))
        };
        let (mut tasks, mut whole) = (Vec::new(), self.run.granted(who, grant.id).is_some());
        for task in &saved.tasks {
            let waiting = step(self, &task.step)?
                .map(|step| self.task(task, step))
                .transpose()?
                .flatten();
            whole &= waiting.is_some() && !self.plan.drops_any_in(&task.state);
            tasks.extend(waiting);
        }
        if !whole {
            self.doomed.push((who, saved.id, grant.id));
        }
        let hold = Hold {
            activation: saved.id,
            grant: grant.id,
            ability: grant.ability,
            blocking: saved.blocking,
            local: info.def.net == NetPolicy::LocalOnly,
        };
        self.hold_tags(who, &info.def.owned_tags, hold.holding());
        self.run
            .store
            .more_mut(who, Dirty::empty())
            .holds
            .push(hold);
        let activation = Activation {
            id: saved.id,
            body: Some((info.code.decode)(&saved.state).map_err(changed_fields)?),
            grant,
            event: saved.event.map(Arc::new),
            tasks,
            bound: bound.collect(),
            started: saved.started,
            tick: saved.tick,
            steps: saved.steps,
            last_step: saved
                .last_step
                .map(|name| step(self, &name))
                .transpose()?
                .flatten(),
            waits: saved.waits,
            cooled: saved.cooled,
            by_input: saved.by_input,
            cancellable: saved.cancellable,
            stay: saved.stay,
            predicts_others: saved.predicts_others,
            ..Activation::default()
        };
        self.run
            .store
            .local_mut(who)
            .running
            .push(Box::new(activation));
        Ok(())
    }

    /// The task, unless its kind is dropped.
    fn task(&self, saved: &SavedTask, step: u16) -> Result<Option<Waiting>, LoadError> {
        let table = &self.run.schema.tasks;
        let Some(name) = self.migration.resolve(NameKind::Task, &saved.kind)? else {
            return Ok(None);
        };
        let Some(kind) =
            self.plan
                .find(NameKind::Task, 0, table.position(hash_name(&name, false)))?
        else {
            return Ok(None);
        };
        require(
            saved.timer.is_none_or(|tick| tick >= self.run.store.now)
                && saved.seq <= self.run.store.seq,
            "the timer of a task",
        )?;
        let SavedTask {
            id,
            seq,
            timer,
            listens,
            fired,
            repeats,
            racing,
            partner,
            ..
        } = *saved;
        let task =
            Some((table[kind as usize].decode)(&saved.state).map_err(LoadError::incompatible)?);
        let listens = (EventKinds::from_bits_truncate(listens.0), listens.1);
        Ok(Some(Waiting {
            id,
            kind,
            task,
            step,
            seq,
            timer,
            listens,
            fired,
            started: true,
            repeats,
            racing,
            partner,
            over: false,
            awaits_client: false,
            wants_target: false,
        }))
    }

    pub(super) fn inputs(&mut self, who: ActorIndex, saved: SavedInputs) -> Result<(), LoadError> {
        if saved.held.is_empty()
            && saved.buffered.is_empty()
            && saved.blocked.is_empty()
            && !saved.inhibited
        {
            return Ok(());
        }
        require(
            saved.buffered.iter().all(|press| press.1 <= 2 * LAST_TICK),
            "a buffered press",
        )?;
        let inputs = &mut self.run.store.local_mut(who).inputs;
        inputs.held = saved
            .held
            .into_iter()
            .map(|(input, since, remote)| HeldInput {
                input,
                since,
                remote,
            })
            .collect();
        inputs.buffered = saved
            .buffered
            .into_iter()
            .map(|(grant, until, remote)| BufferedPress {
                grant,
                until,
                remote,
            })
            .collect();
        (inputs.blocked, inputs.inhibited) = (saved.blocked, saved.inhibited);
        if inputs.is_eager() {
            self.run.store.eager.push(who);
        }
        Ok(())
    }

    /// Sets every task's timer and listener, oldest first.
    pub(super) fn index_tasks(&mut self) {
        let (store, mut all) = (&*self.run.store, Vec::new());
        for owner in store.living() {
            for running in &store.local(owner).running {
                let listener = |task: &Waiting| Listener {
                    kinds: task.listens.0,
                    owner,
                    activation: running.id,
                    task: task.id,
                    ability: running.grant.ability,
                };
                all.extend(running.tasks.iter().map(|task| {
                    (
                        task.seq,
                        task.timer,
                        store.find(task.listens.1),
                        listener(task),
                    )
                }));
            }
        }
        all.sort_by_key(|task| task.0);
        for (seq, timer, watched, listener) in all {
            if let Some(tick) = timer {
                self.run.store.timers.add(
                    self.run.store.now,
                    Timer::new(tick, TimerKind::Task, seq, listener.owner, 0),
                );
            }
            if let Some(watched) = watched.filter(|_| !listener.kinds.is_empty()) {
                self.run.add_listener(watched, listener);
            }
        }
    }
}
