//! What one change sets off: queued, run in order, and stopped when it has no end.

use std::collections::VecDeque;

use super::reached::{ActorSet, Reached};
use super::{Op, Run, Window};
use crate::ability::{Attempt, Ending, Selection};
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex, Id};
use crate::id::{Attribute, EffectId, Tag};
use crate::schema::SchemaData;
use crate::task::Stir;

/// How many hooks may run inside one another. They use the stack, so a game cannot raise it.
const MAX_NESTING: u32 = 64;
/// A reaction counts once more for each so many effects on its actor, since it may visit them all.
/// Otherwise lasting effects that multiply would take quadratic time to reach the limit.
const EFFECTS_PER_REACTION: usize = 8;

/// Work on replayable state. It runs before the change that queued it returns, and in replays.
#[derive(Clone)]
pub(crate) enum EffectJob {
    Op(Op),
    /// Its tags changed, so its effects may switch or end.
    Review,
    /// An attribute that an effect's duration or period follows has changed.
    Retime {
        slot: u32,
        seq: u64,
    },
}

/// Work that runs ability code. It runs after the current step, and never in replays.
#[derive(Clone)]
pub(crate) enum AbilityJob {
    Activate(Attempt),
    End(Selection, Ending),
    Wake {
        activation: Id,
        task: u64,
        stir: Stir,
    },
    Montage {
        seq: u64,
    },
    Despawn,
    /// Fills the attributes of a new actor that are still as full as they started, after all other jobs.
    TopUp(Vec<(Attribute, f32)>),
}

/// A link of the chain in [`Error::Cascade`].
#[derive(Clone, Copy)]
pub(crate) enum Label {
    Effect(EffectId),
    Ability(u32),
    Tag(Tag),
    Attribute(Attribute),
    Other(&'static str),
}

impl Label {
    fn text(self, schema: &SchemaData, actor: ActorId) -> String {
        let what = match self {
            Self::Effect(id) => schema
                .effects
                .find(id.hash)
                .map_or_else(|| id.to_string(), |def| def.id.to_string()),
            Self::Ability(index) => schema.abilities[index as usize].id.to_string(),
            Self::Tag(tag) => schema.tags.named(tag).to_string(),
            Self::Attribute(id) => schema
                .attributes
                .lookup(id)
                .map_or_else(|_| id.to_string(), |info| info.attribute.to_string()),
            Self::Other(text) => text.into(),
        };
        format!("{what} on {actor}")
    }
}

#[derive(Clone, Copy)]
struct Link {
    parent: Option<u32>,
    /// How many links lead to it, itself included.
    length: u32,
    /// The same, but only since its chain last reached a new actor. Like `reached`, it is set when
    /// the link is followed, because until then its parent may reach more actors.
    depth: u32,
    /// The actors that it and the links before it ran on or changed.
    reached: ActorSet,
    actor: ActorId,
    label: Label,
}

#[derive(Clone, Default)]
pub(crate) struct Cascade {
    effects: VecDeque<(u32, EffectJob)>,
    idle_review: Option<(ActorIndex, Label)>,
    abilities: VecDeque<(u32, AbilityJob, Window, u64)>,
    /// One for each job queued, and each hook entered from a hook, since the cascade began.
    links: Vec<Link>,
    current: Option<u32>,
    reached: Reached,
    /// The actor of the latest change that was no reaction. A chain starts out having reached it.
    origin: Option<ActorIndex>,
    /// How many hooks are running inside one another.
    nesting: u32,
    indirect: usize,
    /// The weight of the effects cut short since timers last ran out. It outlives `finish`, because
    /// each expiry starts a cascade of its own.
    pub(super) hurried: usize,
    /// The actions that data abilities have done in this call.
    pub(super) actions: usize,
    /// How many links there were when the limit was hit.
    tripped_at: usize,
    tripped: Option<Error>,
}

impl Cascade {
    #[inline]
    pub(crate) fn is_busy(&self) -> bool {
        !self.links.is_empty()
    }

    #[inline]
    pub(crate) fn lengths(&self) -> (usize, usize) {
        (self.effects.len(), self.abilities.len())
    }

    pub(crate) fn truncate(&mut self, (effects, abilities): (usize, usize)) {
        self.idle_review = None;
        self.effects.truncate(effects);
        self.abilities.truncate(abilities);
    }

    /// Forgets a cascade whose queues are empty, and gives its error if it hit the limit.
    pub(crate) fn finish(&mut self) -> Option<Error> {
        self.links.clear();
        self.reached.clear();
        (self.current, self.origin, self.indirect) = (None, None, 0);
        self.tripped.take()
    }

    /// Notes that the current link runs on or changes an actor. Its depth starts again if its chain
    /// has not been there before, which can happen only as often as there are actors.
    #[inline(always)]
    fn reach(&mut self, who: ActorIndex) {
        if self.is_busy() {
            self.reach_in_chain(who);
        }
    }

    fn reach_in_chain(&mut self, who: ActorIndex) {
        let Some(current) = self.current else {
            self.origin = Some(who);
            return;
        };
        let link = &mut self.links[current as usize];
        if let Some(reached) = self.reached.adding(link.reached, who.0) {
            (link.reached, link.depth) = (reached, 1);
        }
    }

    /// Drops the events that wait for a task.
    pub(crate) fn forget_events(&mut self, of: (Id, u64)) {
        self.abilities.retain(|(_, job, ..)| {
            !matches!(job, AbilityJob::Wake { activation, task, stir: Stir::Event(_) } if (*activation, *task) == of)
        });
    }

    /// How many reactions the change has set off so far.
    #[inline]
    pub(crate) fn reactions(&self) -> usize {
        self.links.len()
    }

    /// Counts the actions of a data ability's step, and gives those of the whole call. Past a few, a reaction's
    /// count as reactions too.
    #[inline]
    pub(crate) fn spend(&mut self, actions: usize) -> usize {
        const FEW: usize = 32;
        if self.current.is_some() {
            self.indirect += actions.saturating_sub(FEW);
        }
        self.actions += actions;
        self.actions
    }

    /// Puts back the error of a finished cascade, for its caller to collect.
    pub(super) fn restore(&mut self, tripped: Option<Error>) {
        self.tripped = tripped;
    }
}

impl Run<'_> {
    fn reaction_weight(&self, who: ActorIndex) -> usize {
        1 + self.state(who).effects.len() / EFFECTS_PER_REACTION
    }

    fn link(&mut self, who: ActorIndex, label: Label) -> u32 {
        let (actor, weight) = (self.store.id(who), self.reaction_weight(who));
        let cascade = &mut self.store.cascade;
        let length = cascade
            .current
            .map_or(0, |parent| cascade.links[parent as usize].length)
            + 1;
        cascade.indirect += if length > 2 { weight } else { 0 };
        cascade.links.push(Link {
            parent: cascade.current,
            length,
            depth: 1,
            reached: ActorSet::default(),
            actor,
            label,
        });
        cascade.links.len() as u32 - 1
    }

    /// Makes a link the current one, and says whether it is within the limits. Once one is not, none is.
    fn follow(&mut self, link: u32) -> bool {
        let cascade = &mut self.store.cascade;
        let Link { parent, actor, .. } = cascade.links[link as usize];
        if let Some(parent) = parent.map(|parent| cascade.links[parent as usize]) {
            let link = &mut cascade.links[link as usize];
            (link.depth, link.reached) = (parent.depth + 1, parent.reached);
        } else if let Some(origin) = cascade.origin {
            let reached = cascade.reached.adding(ActorSet::default(), origin.0);
            cascade.links[link as usize].reached = reached.unwrap_or_default();
        }
        cascade.reached.share();
        cascade.current = Some(link);
        cascade.reach(actor.index);
        let limits = self.schema.reaction_limits;
        if cascade.tripped.is_none()
            && (cascade.links[link as usize].depth > limits.depth
                || cascade.indirect > limits.total as usize
                || cascade.nesting > MAX_NESTING)
        {
            let links = std::iter::successors(Some(cascade.links[link as usize]), |link| {
                Some(cascade.links[link.parent? as usize])
            });
            let mut chain: Vec<_> = links
                .take(limits.depth as usize + 1)
                .map(|link| link.label.text(self.schema, link.actor))
                .collect();
            chain.reverse();
            cascade.tripped = Some(Error::Cascade { chain });
            cascade.tripped_at = cascade.links.len();
        }
        cascade.tripped.is_none()
    }

    /// Runs a hook's own write at once, as a link of the chain. At the start of one, a write that
    /// `sets_off` no hook or other attribute, and that no task hears, needs no link.
    #[inline]
    pub(crate) fn nested(
        &mut self,
        who: ActorIndex,
        label: Label,
        sets_off: bool,
        work: impl FnOnce(&mut Self),
    ) -> Result<(), Error> {
        let heard = self
            .store
            .actor(who)
            .listening
            .contains(crate::event::EventKinds::ATTRIBUTES);
        let Cascade {
            current, tripped, ..
        } = &self.store.cascade;
        if !sets_off && !heard && current.is_none() && tripped.is_none() {
            work(self);
            return Ok(());
        }
        let (outer, link) = (self.store.cascade.current, self.link(who, label));
        self.store.cascade.nesting += 1;
        if self.follow(link) {
            work(self);
        }
        self.store.cascade.nesting -= 1;
        self.store.cascade.current = outer;
        self.store.cascade.tripped.clone().map_or(Ok(()), Err)
    }

    /// Counts an effect being made to expire at once, and fails when that has no end, as when each
    /// expiry applies another that is cut short in turn.
    pub(crate) fn hurry(&mut self, who: ActorIndex, effect: EffectId) -> Result<(), Error> {
        self.store.cascade.hurried += self.reaction_weight(who);
        if self.store.cascade.hurried <= self.schema.reaction_limits.total as usize {
            return Ok(());
        }
        self.store.cascade.indirect += self.store.cascade.hurried;
        self.nested(who, Label::Effect(effect), true, |_| {})
    }

    pub(crate) fn queue_effect(&mut self, who: ActorIndex, label: Label, job: EffectJob) {
        if let Some((who, label)) = self.store.cascade.idle_review.take() {
            self.queue_effect(who, label, EffectJob::Review);
        }
        let link = self.link(who, label);
        self.store.cascade.effects.push_back((link, job));
    }

    /// Queues a review that has nothing to do so far. It matters only if a later job is queued,
    /// whose work it would then do first, so until then it only keeps its place.
    #[inline]
    pub(crate) fn queue_idle_review(&mut self, who: ActorIndex, label: Label) {
        let cascade = &mut self.store.cascade;
        match cascade.idle_review {
            None if cascade.effects.is_empty() => cascade.idle_review = Some((who, label)),
            Some((waiting, _)) if waiting == who => {}
            _ => self.queue_effect(who, label, EffectJob::Review),
        }
    }

    pub(crate) fn queue_op(&mut self, who: ActorIndex, op: Op) {
        let label = match &op {
            Op::Apply(spec) => Label::Effect(spec.effect),
            _ => Label::Other("a change from a hook"),
        };
        self.queue_effect(who, label, EffectJob::Op(op));
    }

    pub(crate) fn queue_ability(&mut self, who: ActorIndex, label: Label, job: AbilityJob) {
        if !self.store.replaying {
            let link = self.link(who, label);
            self.store.cascade.abilities.push_back((
                link,
                job,
                self.store.window,
                self.store.effective_tick,
            ));
        }
    }

    /// Ends a change to the actor at `who`: reports its fault, and runs the effect jobs that it queued.
    #[inline(always)]
    pub(crate) fn settle_effects(&mut self, who: ActorIndex) {
        self.close_change(who);
        if !self.store.cascade.effects.is_empty() {
            self.run_effect_jobs();
        }
    }

    #[inline(always)]
    fn close_change(&mut self, who: ActorIndex) {
        self.store.checked = Id::NONE;
        self.store.cascade.idle_review = None;
        self.store.cascade.reach(who);
        if self.store.fault.is_some() {
            self.report_fault(who);
        }
        self.store.pools.copies.commit();
        self.commit_attributes();
    }

    #[cold]
    fn report_fault(&mut self, who: ActorIndex) {
        if let Some(error) = self.store.fault.take() {
            self.report(who, *error);
        }
    }

    fn run_effect_jobs(&mut self) {
        let outer = self.store.cascade.current;
        while let Some((link, job)) = self.store.cascade.effects.pop_front() {
            let Some(who) = self
                .store
                .find(self.store.cascade.links[link as usize].actor)
            else {
                continue;
            };
            // Past the limit nothing new starts, but effects answer once to what has already changed.
            let within_limits = self.follow(link);
            let owed =
                !matches!(job, EffectJob::Op(_)) && (link as usize) < self.store.cascade.tripped_at;
            if !within_limits && !owed {
                continue;
            }
            match job {
                EffectJob::Op(mut op) if self.may_follow_up(who) => {
                    match self.perform(who, &mut op) {
                        Ok(applied) if applied.ends_with_ability => {
                            if let Op::Apply(spec) = &op {
                                self.bind_to_step(spec.source, spec.ability, &applied);
                            }
                        }
                        // A refusal has its own event, and what a job was for may have gone while it waited.
                        Ok(_)
                        | Err(
                            Error::Refused(_)
                            | Error::StaleEffect { .. }
                            | Error::StaleGrant { .. }
                            | Error::NotAuthority,
                        ) => {}
                        Err(Error::Cascade { .. }) => {}
                        Err(error) => self.report(who, error),
                    }
                }
                EffectJob::Op(_) => {}
                EffectJob::Review => self.review_effects(who),
                EffectJob::Retime { slot, seq } => self.retime(who, slot, seq),
            }
            self.close_change(who);
        }
        self.store.cascade.current = outer;
    }

    /// Goes to the back of the queue while other kinds of job are in it.
    #[cold]
    fn top_up_last(
        &mut self,
        who: ActorIndex,
        (link, window, tick): (u32, Window, u64),
        mut full: Vec<(Attribute, f32)>,
    ) {
        let queue = &mut self.store.cascade.abilities;
        if queue
            .iter()
            .any(|job| !matches!(job.1, AbilityJob::TopUp(_)))
        {
            return queue.push_back((link, AbilityJob::TopUp(full), window, tick));
        }
        self.top_up(who, &mut full);
        self.settle_effects(who);
    }

    /// Runs ability jobs and the timers that are already due, until there are none.
    pub(crate) fn settle(&mut self) {
        self.run_ability_jobs();
        self.run_due_timers();
    }

    pub(crate) fn run_ability_jobs(&mut self) {
        let outer = (
            self.store.cascade.current,
            self.store.window,
            self.store.effective_tick,
        );
        while let Some((link, job, window, tick)) = self.store.cascade.abilities.pop_front() {
            let Some(who) = self
                .store
                .find(self.store.cascade.links[link as usize].actor)
            else {
                continue;
            };
            (self.store.window, self.store.effective_tick) = (
                Window {
                    origin: 0,
                    ..window
                },
                tick,
            );
            let within_limits = self.follow(link);
            // Past the limit nothing new starts, but whatever was to end still ends.
            match job {
                AbilityJob::Activate(attempt) if within_limits => {
                    self.activate_by_rule(who, attempt)
                }
                AbilityJob::Activate(attempt) => self.revoke_if_leaving(who, attempt.grant),
                AbilityJob::End(selection, ending) => {
                    _ = self.end_selected(who, &selection, ending)
                }
                AbilityJob::Wake {
                    activation,
                    task,
                    stir,
                } => _ = self.poll_task_within(who, activation, task, &stir, within_limits),
                AbilityJob::Montage { seq } if within_limits => self.advance_montage(who, seq),
                AbilityJob::Montage { seq } => self.postpone_montage(who, seq),
                AbilityJob::Despawn => self.despawn(who),
                AbilityJob::TopUp(full) => self.top_up_last(who, (link, window, tick), full),
            }
        }
        (
            self.store.cascade.current,
            self.store.window,
            self.store.effective_tick,
        ) = outer;
    }
}
