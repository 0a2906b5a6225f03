//! How an actor's running abilities are sent and saved. Only what they hold is sent; a save also has
//! their state, their tasks and the actor's input.

use std::sync::Arc;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::grant_state::SavedGrant;
use super::input::{BufferedPress, HeldInput};
use super::{Activation, Bound, Ending, GameplayEvent, Hold, SavedState};
use crate::delta::DecodeError;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorIndex, Id};
use crate::id::AbilityId;
use crate::net::Viewer;
use crate::net::{TrackedList, expect};
use crate::runtime::{ActorRef, Run, Store};
use crate::save::{
    Arrival, LoadError, NameKind, Names, Restoring, record, require, require_distinct,
};
use crate::schema::SchemaData;
use crate::state::{Diff, Occasion, Part, Received, walled};
use crate::task::SavedTask;
use crate::task::body::SavedFrame;
use crate::time::LAST_TICK;

walled! {
    /// Oldest first.
    Holds(pub(super) ThinVec<Hold>)
}

impl Holds {
    /// Whether a grant is running, here or on the server.
    #[inline]
    pub(super) fn runs(&self, grant: Id) -> bool {
        self.iter().any(|hold| hold.grant == grant)
    }

    #[inline]
    pub(super) fn position(&self, activation: Id) -> Option<usize> {
        self.iter().rposition(|hold| hold.activation == activation)
    }

    /// A bit for each ability that is held: see [`Hold::bit`].
    #[inline]
    pub(crate) fn summary(&self) -> u16 {
        self.iter()
            .fold(0, |all, hold| all | Hold::bit(hold.ability))
    }
}

impl Store {
    #[inline]
    pub(super) fn push_hold(&mut self, who: ActorIndex, hold: Hold) {
        let holds = &mut self.change::<Holds>(who).0;
        if holds.is_empty() {
            // Few actors run more at once.
            holds.reserve_exact(2);
        }
        holds.push(hold);
        self.actors[who].held |= Hold::bit(hold.ability);
    }
}

walled! {
    /// Oldest first. The boxes are pooled with their buffers.
    Running(pub(super) SmallVec<[Box<Activation>; 2]>)
}

record! {
    #[derive(Default)]
    SavedRunning {
        activations: Vec<SavedActivation>,
        /// Each input with the tick of its press, and whether a client pressed it.
        held: Vec<(u32, u64, bool)>,
        /// Each grant with the press's last tick, and whether a client pressed it.
        buffered: Vec<(Id, u64, bool)>,
        blocked: Vec<u32>,
        inhibited: bool,
    }
}

record! {
    SavedActivation {
        id: Id,
        grant: SavedGrant,
        state: SavedState,
        event: Option<GameplayEvent>,
        tasks: Vec<SavedTask>,
        bound: Vec<Bound>,
        started: u64,
        tick: u64,
        steps: u32,
        last_step: Option<String>,
        waits: Vec<(u64, u64)>,
        cooled: bool,
        by_input: bool,
        cancellable: bool,
        blocking: bool,
        stay: bool,
        predicts_others: bool,
        frame: Option<SavedFrame> = None,
    }
}

/// An activation that a migration has dropped something from, to be ended once the world is whole.
pub(crate) struct Broken {
    who: ActorIndex,
    activation: Id,
    grant: Id,
    /// If its ability or its state is dropped, it was not restored, and this is all that is left.
    remains: Option<(AbilityId, Vec<Bound>)>,
}

impl Part for Holds {
    type Sent = TrackedList<Hold>;
    type Saved = SavedRunning;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let shared = actor.state.holds.iter().copied().filter(|hold| !hold.local);
        viewer.sees_as_owner() && sent.follow(version, shared, |hold| hold.activation)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        let fits = |hold: &Hold| (hold.ability as usize) < schema.abilities.len() && !hold.local;
        expect(received.values().all(fits), "running ability")
    }

    fn install(run: &mut Run<'_>, who: ActorIndex, new: &Received<Self>, _: u64, before: &Self) {
        let holds = &mut run.store.change::<Self>(who).0;
        holds.clear();
        holds.extend(new.values().copied());
        holds.extend(before.iter().copied().filter(|hold| hold.local));
        run.store.actors[who].held = run.state(who).holds.summary();
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        let holds = actor.state.holds.iter();
        let shared = holds.filter(|hold| !hold.local && viewer.is_none_or(Viewer::sees_as_owner));
        let name = |hold: &Hold| &actor.view.schema.abilities[hold.ability as usize].id;
        lines.extend(shared.map(|hold| format!("{} {:?}", name(hold), hold.activation)));
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        // Otherwise each machine announces the activations that it runs, and the grant tells of the rest.
        if matches!(diff.occasion, Occasion::Import) {
            for position in 0..run.state(diff.who).holds.len() {
                let hold = run.state(diff.who).holds[position];
                let (ability, activation) = (
                    run.schema.abilities[hold.ability as usize].id.id,
                    run.activation_handle(diff.who, hold.activation),
                );
                emit!(run, diff.who => AbilityActivated { ability, activation });
            }
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let (running, inputs) = (actor.local().running.iter(), &actor.local().inputs);
        let activations = running.map(|running| running.save(actor, names));
        let held = |it: &HeldInput| (it.input, it.since, it.remote);
        let buffered = |it: &BufferedPress| (it.grant, it.until, it.remote);
        Ok(SavedRunning {
            activations: activations.collect::<Result<_, _>>()?,
            held: inputs.held.iter().map(held).collect(),
            buffered: inputs.buffered.iter().map(buffered).collect(),
            blocked: inputs.blocked.to_vec(),
            inhibited: actor.view.store.actor(actor.who).inhibited,
        })
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        require_distinct(saved.activations.iter().map(|running| running.id))?;
        for running in saved.activations {
            to.activation(who, running)?;
        }
        let in_time = saved.buffered.iter().all(|press| press.1 <= 2 * LAST_TICK);
        require(in_time, "a buffered press")?;
        to.run.store.actors[who].inhibited = saved.inhibited;
        if saved.held.len() + saved.buffered.len() + saved.blocked.len() > 0 {
            let inputs = &mut to.run.store.local_mut(who).inputs;
            inputs.held = saved.held.into_iter().map(HeldInput::new).collect();
            inputs.buffered = saved.buffered.into_iter().map(BufferedPress::new).collect();
            inputs.blocked = saved.blocked.into();
            to.run.mind_inputs(who);
        }
        Ok(())
    }

    fn carry<'s>(saved: &'s mut Self::Saved, to: &mut Arrival<'s>) {
        let shift = to.shift.paused();
        saved
            .held
            .iter_mut()
            .for_each(|held| held.1 = shift.past(held.1));
        saved
            .buffered
            .iter_mut()
            .for_each(|press| press.1 = to.shift.tick(press.1));
        for running in &mut saved.activations {
            (running.started, running.tick) =
                (shift.tick(running.started), shift.tick(running.tick));
            to.seqs
                .extend(running.tasks.iter_mut().map(|task| &mut task.seq));
        }
    }

    fn after_restore(to: &mut Restoring<'_, '_>) -> Result<(), LoadError> {
        to.run.index_tasks(&to.actors);
        Ok(())
    }
}

impl Activation {
    fn save<'w>(
        &self,
        actor: ActorRef<'w>,
        names: &mut Names<'w>,
    ) -> Result<SavedActivation, Error> {
        // A save is made between steps, and says nothing of who drives an ability.
        #[rustfmt::skip]
let Self {
            id, ref grant, ref body, ref event, ref tasks, ref bound, started, tick, steps, last_step, ref waits, cooled,
            by_input, cancellable, stay, predicts_others, ending: _, ran_out: _, step_unpredictable: _, link: _, frame: _,
        } = *self;
        let (schema, info) = (actor.view.schema, grant.info(actor.view.schema));
        let state = body
            .as_deref()
            .map(|body| SavedState::of(body, grant, info, names));
        let state = state.transpose()?.unwrap_or_default();
        let tasks = tasks.iter().map(|task| task.save(schema, info, names));
        let mut holds = actor.state.holds.iter();
        // What has already ended is dropped from the list at no fixed time, so it is no part of the state.
        let bound = bound.iter().filter(|item| item.is_live(actor.view));
        Ok(SavedActivation {
            id,
            tasks: tasks.collect::<Result<_, _>>()?,
            grant: grant.save(schema, names)?,
            frame: self.save_frame(info, names)?,
            state,
            event: event.as_deref().cloned(),
            bound: bound.copied().collect(),
            started,
            tick,
            steps,
            last_step: last_step.map(|step| info.code.steps[usize::from(step)].into()),
            waits: waits.to_vec(),
            cooled,
            by_input,
            cancellable,
            blocking: holds.any(|hold| hold.activation == id && hold.blocking),
            stay,
            predicts_others,
        })
    }
}

impl Restoring<'_, '_> {
    fn activation(&mut self, who: ActorIndex, saved: SavedActivation) -> Result<(), LoadError> {
        let (id, ability) = (saved.id, saved.grant.ability);
        let mut broken = Broken {
            who,
            activation: id,
            grant: saved.grant.id,
            remains: None,
        };
        let Some((grant, true)) = self.granted(saved.grant)? else {
            broken.remains = Some((ability, saved.bound));
            self.broken.push(broken);
            return Ok(());
        };
        let info = grant.info(self.run.schema);
        require(saved.tick <= self.run.store.now, "an activation")?;
        let find_step = |step: &str| {
            let name = format!("{}.{step}", self.saved_name(&info.id));
            let now = self.migration.resolve(NameKind::Step, &name)?;
            let now = now.as_ref().and_then(|now| now.rsplit('.').next());
            let position = info.code.steps.iter().position(|&step| now == Some(step));
            Ok(position.map(|step| step as u16))
        };
        let (mut tasks, mut whole) = (
            SmallVec::<[crate::task::Waiting; 1]>::new(),
            self.run.granted(who, grant.id).is_some(),
        );
        // Time that has passed brings a run as far as its first timer, unless it keeps step with a montage.
        let plays = saved
            .bound
            .iter()
            .any(|bound| matches!(bound, Bound::Play(_)));
        let first = saved.tasks.iter().filter_map(|task| task.timer).min();
        let shift = self.shift.map(|shift| {
            if plays {
                shift.paused()
            } else {
                shift.until(first)
            }
        });
        for task in &saved.tasks {
            // What it watches has stayed behind.
            whole &= shift.is_none() || self.run.store.find(task.listens.1).is_some();
            let waiting = find_step(&task.step)?
                .map_or(Ok(None), |step| self.task(task, step, shift.as_ref()))?;
            whole &= waiting.is_some() && !self.drops_any_in(&task.state.bytes);
            tasks.extend(waiting);
        }
        let last_step = saved.last_step.map_or(Ok(None), |name| find_step(&name))?;
        let mut body = self.retuned(&grant, &saved.state)?;
        whole &= info
            .program
            .as_ref()
            .is_none_or(|program| program.continues(&*body));
        let mut frame = None;
        if let Some(saved) = &saved.frame {
            let calls = saved.calls.iter().map(|call| find_step(call));
            let calls = calls.collect::<Result<Option<_>, _>>()?;
            whole &= calls.is_some()
                && !saved
                    .locals
                    .iter()
                    .any(|local| self.drops_any_in(&local.1.bytes));
            let calls = calls.filter(|_| whole);
            frame = calls
                .map(|calls| self.frame(info, &mut *body, &tasks, calls, saved))
                .transpose()?;
        } else if whole
            && let Some(task) = tasks
                .iter()
                .find(|task| usize::from(task.step) < info.code.sites)
        {
            let (ability, step) = (&info.id, info.code.steps[usize::from(task.step)]);
            return Err(LoadError::incompatible(format!(
                "`{ability}.{step}` was a step, and is now a wait; have a `Migration` drop this `NameKind::Step` to cancel it"
            )));
        }
        self.broken.extend((!whole).then_some(broken));
        let hold = Hold::new(id, &grant, info, saved.blocking);
        let owned = &info.def.owned_tags;
        self.run.restore_tags(who, owned, hold.holding());
        self.run.store.push_hold(who, hold);
        let activation = Activation {
            id,
            body: Some(body),
            frame,
            grant,
            event: saved.event.map(Arc::new),
            tasks,
            bound: saved.bound.into(),
            started: saved.started,
            tick: saved.tick,
            steps: saved.steps,
            last_step,
            waits: saved.waits.into(),
            cooled: saved.cooled,
            by_input: saved.by_input,
            cancellable: saved.cancellable,
            stay: saved.stay,
            predicts_others: saved.predicts_others,
            ..Activation::default()
        };
        let running = &mut self.run.store.local_mut(who).running.0;
        running.push(Box::new(activation));
        Ok(())
    }
}

impl Run<'_> {
    /// How many stacks of an effect end with the activations of some actors.
    pub(crate) fn stacks_lent_by(&self, actors: &[ActorIndex], effect: Id) -> u32 {
        let running = actors
            .iter()
            .flat_map(|&who| self.local(who).running.iter());
        running
            .flat_map(|running| &running.bound)
            .fold(0, |sum: u32, bound| match bound {
                Bound::Effect(handle, stacks) if handle.id == effect => sum.saturating_add(*stacks),
                _ => sum,
            })
    }

    /// Ends the activations that a load has broken, and starts again those that are passives.
    pub(crate) fn end_broken(&mut self, mut all: Vec<Broken>) {
        all.sort_by_key(|broken| broken.remains.is_some());
        for broken in &all {
            let who = broken.who;
            let Some((ability, ref bound)) = broken.remains else {
                self.end_activation(who, broken.activation, Ending::FORCED);
                continue;
            };
            self.unbind(who, bound);
            let activation = self.activation_handle(who, broken.activation);
            emit!(self, who => AbilityEnded { ability, activation, cancelled: true });
            self.revoke_if_leaving(who, broken.grant);
        }
        for broken in all {
            self.restart_passive(broken.who, broken.grant);
        }
    }
}

impl Running {
    #[inline]
    pub(super) fn has(&self, grant: Id) -> bool {
        self.iter().any(|running| running.grant.id == grant)
    }

    /// The position of the activation whose task was made as `seq`, and the index of that task.
    #[inline]
    pub(crate) fn task(&self, seq: u64) -> Option<(usize, usize)> {
        let index = |it: &Activation| it.tasks.iter().position(|task| task.seq == seq);
        (self.iter().enumerate()).find_map(|(position, it)| Some((position, index(it)?)))
    }

    /// Takes from the same activations before a reload what a save does not hold.
    pub(crate) fn keep_links(&mut self, before: &Self) {
        for running in &mut self.0 {
            let Some(before) = before.iter().find(|before| before.id == running.id) else {
                continue;
            };
            running.link = before.link;
            running.link.secret = true;
            for task in &mut running.tasks {
                if let Some(old) = before.tasks.iter().find(|old| old.id == task.id) {
                    (task.awaits_client, task.wants_target) = (old.awaits_client, old.wants_target);
                }
            }
        }
    }
}
