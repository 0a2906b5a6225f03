//! Taking a client's abilities back when the server disagrees. Their code is never run again, so
//! the client keeps a copy of their state from before each prediction.

use super::grant_state::Rested;
use super::{Activation, Body, Ending, Granted, Side, Trail};
use crate::codec::{Encoded, Purpose};
use crate::event::tell_game;
use crate::handle::{ActorId, ActorIndex, Id};
use crate::runtime::Run;
use crate::state::Local;

/// An activation as it was before its first step under a prediction key.
#[derive(Clone)]
struct Mark {
    actor: ActorId,
    activation: Id,
    grant: Granted,
    key: u64,
    /// Its fields, if they outlast it and a rejection can still bring them back.
    fields: Option<Box<dyn Body>>,
    /// All of it, if it can go back to waiting. Otherwise a rejection ends it.
    waiting: Option<Box<Activation>>,
    /// The step that it then ran, unless it was just starting.
    step: Option<u16>,
    /// How far the client's copy had come when it ended: its steps and its trail.
    end: Option<(u32, Trail)>,
    /// Whether it has been taken back, and whether the game has been told that it was wrong.
    undone: bool,
    blamed: bool,
    /// The last tick on which it was running or its key was unsettled.
    needed: u64,
}

/// Oldest first.
#[derive(Clone, Default)]
pub(crate) struct Marks(Vec<Mark>);

impl Marks {
    /// The activation, its count of steps and its next step, if that ran under `key` and under no later one.
    pub(crate) fn resumed_by(&self, key: u64) -> Option<(Id, u32, u16)> {
        let recent = || self.0.iter().rev().take_while(|mark| mark.key >= key);
        let is_last = |mark: &&Mark| {
            recent().all(|other| other.activation != mark.activation || other.key == key)
        };
        let mark = recent()
            .filter(|mark| mark.waiting.is_some())
            .filter(is_last)
            .last()?;
        Some((mark.activation, mark.waiting.as_ref()?.steps, mark.step?))
    }

    fn last_of(&mut self, activation: Id) -> Option<&mut Mark> {
        self.0
            .iter_mut()
            .rfind(|mark| mark.activation == activation)
    }
}

impl Local {
    /// The fields of a grant's oldest run, or else those that rest.
    pub(super) fn fields(&self, grant: &Granted) -> Option<&dyn Body> {
        let key = grant.state_key();
        let running = self.running.iter().find(|it| it.grant.state_key() == key);
        running.map_or_else(
            || Some(&*self.resting.get(key)?.body),
            |running| running.body.as_deref(),
        )
    }
}

impl Run<'_> {
    /// The fields of a grant that the actor has, made from its values if it has never run.
    pub(super) fn fields_mut(&mut self, who: ActorIndex, grant: Id) -> Option<&mut dyn Body> {
        let grant = self.granted(who, grant)?.clone();
        let (key, info) = (grant.state_key(), grant.info(self.schema));
        let local = self.store.local_mut(who);
        if let Some(position) = local
            .running
            .iter()
            .position(|it| it.grant.state_key() == key)
        {
            return local.running.0[position].body.as_deref_mut();
        }
        if local.resting.get(key).is_none() {
            let body = info.code.create(grant.values(info)).ok()?;
            local.resting.0.push(Rested::new(key, body, false));
        }
        Some(&mut *local.resting.0.get_mut(key)?.body)
    }

    /// A copy of a client's activation, if one of its tasks is about to be polled under a new key.
    #[inline]
    pub(crate) fn copy_before_key(
        &mut self,
        who: ActorIndex,
        position: usize,
    ) -> Option<Box<Activation>> {
        let (running, key) = (self.activation(who, position), self.store.window.key);
        if running.link.side != Side::Driver || key <= running.link.root_key {
            return None;
        }
        let id = running.id;
        let is_new = self
            .store
            .marks()?
            .last_of(id)
            .is_none_or(|mark| mark.key < key);
        is_new.then(|| Box::new(self.activation(who, position).clone()))
    }

    /// Remembers a client's activation before its first step under a key. `waiting` is a copy of
    /// it, with the step that it is about to run.
    pub(crate) fn mark(
        &mut self,
        who: ActorIndex,
        position: usize,
        key: u64,
        waiting: Option<(Box<Activation>, u16)>,
    ) {
        let grant = self.activation(who, position).grant.clone();
        let spare = self
            .store
            .pools
            .bodies
            .get_mut(grant.ability as usize)
            .and_then(Vec::pop);
        let running = self.activation(who, position);
        let fields = running
            .lasting_fields(grant.info(self.schema))
            .map(|fields| match spare {
                Some(mut spare) => {
                    spare.assign(fields);
                    spare
                }
                None => fields.boxed_clone(),
            });
        let (waiting, step) = waiting.unzip();
        let (actor, activation, needed) = (self.store.id(who), running.id, self.store.now);
        let mark = Mark {
            actor,
            activation,
            grant,
            key,
            fields,
            waiting,
            step,
            end: None,
            undone: false,
            blamed: false,
            needed,
        };
        self.store
            .marks()
            .into_iter()
            .zip([mark])
            .for_each(|(marks, mark)| marks.0.push(mark));
    }

    /// Remembers how far a client's copy came.
    pub(crate) fn mark_end(&mut self, ended: &Activation) {
        if let Some(mark) = self.store.marks().and_then(|marks| marks.last_of(ended.id)) {
            mark.end = Some((ended.steps, ended.link.trail));
        }
    }

    fn with_marks<R>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<Mark>) -> R) -> R {
        let mut marks = self.store.marks().map(std::mem::take).unwrap_or_default();
        let result = work(self, &mut marks.0);
        if let Some(kept) = self.store.marks() {
            // Code that has run in the meantime may have made more.
            marks.0.append(&mut kept.0);
            *kept = marks;
        }
        result
    }

    /// Takes each activation back to before its first step under a key that `falls`, and gives each
    /// of them with that key.
    pub(crate) fn rewind(&mut self, falls: impl Fn(Id, u64) -> bool) -> Vec<(Id, u64)> {
        self.with_marks(|run, marks| {
            let mut rewound = Vec::new();
            while let Some(first) = marks
                .iter()
                .position(|it| !it.undone && falls(it.activation, it.key))
            {
                let mark = &mut marks[first];
                let (actor, id, key, grant) =
                    (mark.actor, mark.activation, mark.key, mark.grant.id);
                let (fields, waiting) = (mark.fields.take(), mark.waiting.take());
                (mark.undone, mark.blamed) = (true, true);
                let mut index = 0..;
                marks.retain(|it| index.next() <= Some(first) || it.activation != id);
                rewound.push((id, key));

                let Some(who) = run.store.find(actor) else {
                    continue;
                };
                match (run.running(who, id), waiting) {
                    (Some(position), Some(mut waiting)) => {
                        if fields.is_some() {
                            // They are put back below, with their hooks.
                            waiting.body = run.activation_mut(who, position).body.take();
                        }
                        run.wait_again(who, position, *waiting);
                        marks.remove(first);
                    }
                    (Some(_), None) => run.end_activation(who, id, Ending::FORCED),
                    (None, _) => {}
                }
                if let Some(fields) = fields {
                    run.put_back(who, grant, fields, &mut marks[first..]);
                }
            }
            rewound
        })
    }

    /// Gives a grant these fields. If a `later` run of it began from wrong ones, they are what that
    /// run's rejection is to bring back instead. It says whether the grant has them now.
    fn put_back(
        &mut self,
        who: ActorIndex,
        grant: Id,
        fields: Box<dyn Body>,
        later: &mut [Mark],
    ) -> bool {
        let actor = self.store.id(who);
        let is_next = |mark: &&mut Mark| {
            (mark.actor, mark.grant.id) == (actor, grant) && mark.fields.is_some()
        };
        if let Some(next) = later.iter_mut().find(is_next) {
            next.fields = Some(fields);
            return false;
        }
        let before = self.replicated_fields(who, grant);
        let done = self
            .fields_mut(who, grant)
            .map(|body| body.assign(&*fields));
        self.fields_changed(who, grant, &before, true);
        done.is_some()
    }

    /// Compares the way that the client's copy went with the server's, which has ended. A difference
    /// is a correction, once.
    pub(crate) fn judge(&mut self, id: Id, steps: u32, trail: Trail) {
        let Some(mark) = self.store.marks().and_then(|marks| marks.last_of(id)) else {
            return;
        };
        let (actor, end, blamed) = (mark.actor, mark.end, mark.blamed);
        let Some(who) = self.store.find(actor).filter(|_| !blamed) else {
            return;
        };
        let running = self
            .running(who, id)
            .map(|position| self.activation(who, position));
        let own = running.map(|it| (it.steps, it.link.trail)).or(end);
        if own.is_some_and(|own| own.0 > steps || own.1.exceeds(trail)) {
            self.store.mispredicted(who);
            self.with_marks(|_, marks| {
                marks
                    .iter_mut()
                    .filter(|it| it.activation == id)
                    .for_each(|it| it.blamed = true)
            });
        }
    }

    /// Takes the fields that the server's copy ended with, after so many `steps`.
    pub(crate) fn correct_fields(
        &mut self,
        who: ActorIndex,
        id: Id,
        steps: u32,
        (grant, told): (Id, &Encoded),
        last_run: u64,
    ) {
        let Some(granted) = self.granted(who, grant).cloned() else {
            return;
        };
        let info = granted.info(self.schema);
        let fields = match (info.code.decode)(told) {
            Ok(fields) => fields,
            Err(error) => return self.report(who, error),
        };
        self.with_marks(|run, marks| {
            let (actor, own) = (
                run.store.id(who),
                marks.iter().rposition(|mark| mark.activation == id),
            );
            let foreseen = own.is_some_and(|own| {
                !marks[own].blamed && marks[own].end.is_some_and(|end| end.0 == steps)
            });
            // No rejection can bring back what came before the server's word.
            for (index, mark) in marks.iter_mut().enumerate() {
                let is_earlier = mark.activation == id
                    || (own.is_none_or(|own| index < own) && mark.key <= last_run);
                if is_earlier && (mark.actor, mark.grant.id) == (actor, grant) {
                    run.recycle(mark);
                }
            }
            let bytes = |body: &dyn Body| body.fields().encode("", Purpose::Hash).ok();
            let differs = run
                .fields_mut(who, grant)
                .is_some_and(|body| bytes(body) != bytes(&*fields));
            let is_later = |mark: &Mark| {
                (mark.actor, mark.grant.id) == (actor, grant) && mark.fields.is_some()
            };
            if (differs || marks.iter().any(is_later)) && run.put_back(who, grant, fields, marks) {
                let grant = run.grant_handle(who, grant);
                tell_game!(run, who => GrantChanged { ability: info.id.id, grant });
                if foreseen {
                    run.store.mispredicted(who);
                }
            }
        });
    }

    fn recycle(&mut self, mark: &mut Mark) {
        if let Some(fields) = mark.fields.take() {
            let (pools, ability) = (&mut self.store.pools.bodies, mark.grant.ability as usize);
            pools.resize_with(pools.len().max(ability + 1), Vec::new);
            pools[ability].push(fields);
        }
    }

    /// Drops the marks that the server can have nothing more to say about. `settled` is the newest
    /// key that can no longer be rejected, nor any before it.
    pub(crate) fn forget_marks(&mut self, settled: u64) {
        self.with_marks(|run, marks| {
            let (now, oldest) = (run.store.now, run.recent_past());
            for index in 0..marks.len() {
                let (mark, later) = marks[index..]
                    .split_first_mut()
                    .expect("the index is in range");
                let runs = || {
                    run.store
                        .find(mark.actor)
                        .is_some_and(|who| run.running(who, mark.activation).is_some())
                };
                if mark.key > settled
                    || (runs()
                        && later
                            .iter()
                            .all(|other| other.activation != mark.activation))
                {
                    mark.needed = now;
                }
                mark.needed = mark.needed.min(now);
            }
            marks.retain_mut(|mark| {
                if mark.needed < oldest {
                    run.recycle(mark);
                }
                mark.needed >= oldest
            });
        });
    }
}
