//! A running ability, and running one step of it.

use std::sync::Arc;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::context::RawCx;
use super::end::ability_ended;
use super::{
    AbilityInfo, AbilityResult, Body, Ending, GameplayEvent, Granted, Holds, NetPolicy, Outcome,
    Trail,
};
use crate::delta::Replicate;
use crate::effect::Applied;
use crate::error::{Error, passed_on};
use crate::event::{EventKinds, emit};
use crate::handle::{
    ActivationHandle, ActorId, ActorIndex, CueHandle, EffectHandle, Id, PlayHandle,
};
use crate::name::mix;
use crate::runtime::{Mode, Op, Run, View, Window};
use crate::tag::Holding;
use crate::task::Waiting;
use crate::task::body::Frame;

/// This machine's part in an activation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Side {
    /// It runs nowhere else.
    #[default]
    Solo,
    /// The client's copy, which has the player.
    Driver,
    /// The server's copy, which waits for the client's.
    Follower,
}

/// What is in replayable state for each running ability: its owned tags, its blocks, and the fact that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
pub(crate) struct Hold {
    pub(crate) activation: Id,
    pub(crate) grant: Id,
    pub(crate) ability: u32,
    pub(super) blocking: bool,
    /// Whether it is known to this machine alone.
    pub(super) local: bool,
}

impl Hold {
    #[inline]
    pub(super) fn new(activation: Id, grant: &Granted, info: &AbilityInfo, blocking: bool) -> Self {
        Self {
            activation,
            grant: grant.id,
            ability: grant.ability,
            blocking,
            local: info.def.net == NetPolicy::LocalOnly,
        }
    }

    /// What stands for an ability in a summary, and for all whose numbers are 16 apart.
    #[inline]
    pub(super) fn bit(ability: u32) -> u16 {
        1 << (ability % 16)
    }

    pub(super) fn holding(&self) -> Holding {
        if self.local {
            Holding::Local
        } else {
            Holding::Granted
        }
    }
}

/// Something that ends with an activation. Saves hold it, so new kinds go last.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Bound {
    /// An effect, and how many of its stacks.
    Effect(EffectHandle, u32),
    Cue(CueHandle),
    Play(PlayHandle),
    Pet(ActorId),
}

impl Bound {
    pub(super) fn is_live(self, view: View<'_>) -> bool {
        let on = |actor| view.actor(actor).ok();
        match self {
            Bound::Effect(effect, _) => {
                on(effect.actor).is_some_and(|it| it.effect(effect).is_ok())
            }
            Bound::Cue(cue) => {
                on(cue.actor).is_some_and(|it| it.state.cues.get(cue.id.0).is_some())
            }
            Bound::Play(play) => view.playing(play).is_some(),
            Bound::Pet(pet) => on(pet).is_some(),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Activation {
    pub(crate) id: Id,
    /// A copy, which outlasts a revoke in mid-step.
    pub(crate) grant: Granted,
    /// Absent only while its code runs.
    pub(super) body: Option<Box<dyn Body>>,
    pub(super) event: Option<Arc<GameplayEvent>>,
    pub(crate) tasks: SmallVec<[Waiting; 1]>,
    /// The locals of its `async` body.
    pub(crate) frame: Option<Box<Frame>>,
    pub(crate) bound: ThinVec<Bound>,
    pub(super) started: u64,
    /// The effective tick of its last step.
    pub(crate) tick: u64,
    /// How many steps have begun, and which was last: `None` for `activate`.
    pub(crate) steps: u32,
    pub(crate) last_step: Option<u16>,
    /// For each step that it has waited for, by the hash of its name: how many times since the first.
    pub(crate) waits: SmallVec<[(u64, u64); 1]>,
    /// Whether it has committed its cooldown.
    pub(super) cooled: bool,
    pub(crate) by_input: bool,
    pub(crate) cancellable: bool,
    pub(crate) stay: bool,
    pub(super) predicts_others: bool,
    /// Set once it has been asked to end.
    pub(crate) ending: Option<Ending>,
    /// On a client: the step or the poll that is running has needed a roll or a hidden value.
    pub(super) step_unpredictable: bool,
    /// Whether it is ending only because it has nothing left to wait for.
    pub(crate) ran_out: bool,
    pub(crate) link: Link,
}

/// What ties an activation to its copy on the other machine. A save holds none of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub(crate) side: Side,
    /// Whether the client asked for it.
    pub(crate) commanded: bool,
    /// On a client: its code needed a roll or a hidden value, so the server's copy may take another path.
    pub(crate) unpredictable: bool,
    /// On a server: whether the client's copy started late, on the server's word, and whether it is over.
    pub(crate) announced: bool,
    pub(crate) client_done: bool,
    /// The prediction key that it began under, and the newest that a step of it ran under.
    pub(crate) root_key: u64,
    pub(crate) key: u64,
    pub(crate) trail: Trail,
    /// On a server: its fields may hold what the client could not have worked out.
    pub(crate) secret: bool,
    /// On a server: how the client's copy came out, if that ran its course at once.
    pub(crate) expected: Option<Outcome>,
    /// On a client: its last step looked at another actor or tripped over something hidden, or it
    /// failed. Either way the server's copy may well go on.
    pub(crate) guessed: bool,
    pub(crate) failed: bool,
}

impl Activation {
    /// Makes a pooled one as new, apart from what [`Run::start`] gives it. It keeps its buffers.
    #[inline(always)]
    pub(super) fn reset(&mut self) {
        #[rustfmt::skip]
 let Self {
            id: _, grant: _, body: _, event: _, started: _, by_input: _, cancellable: _, link: _,
            tasks: _, frame: _, bound: _, waits, tick, steps, last_step, cooled, stay, predicts_others, ending,
            step_unpredictable, ran_out,
        } = self;
        waits.clear();
        (*tick, *steps, *last_step, *ending) = Default::default();
        (
            *cooled,
            *stay,
            *predicts_others,
            *step_unpredictable,
            *ran_out,
        ) = Default::default();
    }

    /// Whether its client can have it cancelled now.
    pub(crate) fn yields_to_client(&self, schema: &crate::schema::SchemaData) -> bool {
        let info = self.grant.info(schema);
        self.cancellable && info.security.client_ends() && !info.def.ignore_client_cancel
    }
}

impl crate::runtime::Store {
    pub(crate) fn activations_mut(
        &mut self,
        who: ActorIndex,
    ) -> impl Iterator<Item = &mut Activation> {
        let local = self.actors[who].local.iter_mut();
        local.flat_map(|local| local.running.0.iter_mut().map(Box::as_mut))
    }

    /// Makes the window an activation's.
    fn enter(&mut self, who: ActorIndex, position: usize, step: u32, part: u64) {
        let logs_changes = self.logs_changes();
        let (actor, window) = (&mut self.actors[who], &mut self.window);
        let owner = actor.owner();
        let local = actor.local.as_mut().expect("an activation is local state");
        let activation = &mut *local.running.0[position];
        activation.link.key = activation.link.key.max(window.key);
        activation.tick = activation.tick.max(self.effective_tick);
        let Link { key, side, .. } = activation.link;
        self.effective_tick = activation.tick;
        *window = Window {
            origin: mix(activation.id.0, part),
            made_from: self.made.len(),
            mode: match (side, window.mode) {
                (Side::Solo, _) => Mode::Closed,
                (_, Mode::Discard) => Mode::Discard,
                _ => Mode::Open,
            },
            key,
            player: owner.filter(|_| side == Side::Follower),
            activation: activation.id,
            step,
            others: activation.predicts_others,
            behind: window.behind,
            local: side == Side::Solo && logs_changes,
        };
    }
}

/// The step number of an end hook, the same however many steps came before.
pub(crate) const END_STEP: u32 = u32::MAX;

impl Run<'_> {
    #[inline]
    pub(crate) fn running(&self, who: ActorIndex, id: Id) -> Option<usize> {
        self.local(who).running.iter().rposition(|it| it.id == id)
    }

    #[inline(always)]
    pub(crate) fn activation(&self, who: ActorIndex, position: usize) -> &Activation {
        let local = self.store.actors[who].local.as_ref();
        &local.expect("an activation is local state").running[position]
    }

    #[inline(always)]
    pub(crate) fn activation_mut(&mut self, who: ActorIndex, position: usize) -> &mut Activation {
        let local = self.store.actors[who].local.as_mut();
        &mut local.expect("an activation is local state").running.0[position]
    }

    /// Has something end with an activation.
    pub(crate) fn bind(&mut self, who: ActorIndex, position: usize, item: Bound) {
        let mut bound = std::mem::take(&mut self.activation_mut(who, position).bound);
        // What has ended in the meantime is dropped, so that a long activation does not grow.
        if bound.len() == bound.capacity() {
            bound.retain(|item| item.is_live(self.view()));
            bound.reserve(bound.len());
        }
        bound.push(item);
        self.activation_mut(who, position).bound = bound;
    }

    /// Ties an effect that came through a link, a hook or a stored spec to the activation behind it:
    /// the one in whose step this is, or the newest of the spec's `ability`. With none left it ends at once.
    pub(crate) fn bind_to_step(
        &mut self,
        source: Option<ActorId>,
        ability: u64,
        applied: &Applied,
    ) {
        let Some((handle, stacks)) = applied.lent().filter(|_| !self.store.replaying) else {
            return;
        };
        let activation = |who| {
            let running = &self.local(who).running;
            let fits = |&i: &usize| running[i].grant.info(self.schema).id.hash == ability;
            let current = self.running(who, self.store.window.activation);
            let current = current.filter(|i| ability == 0 || fits(i));
            Some((who, current.or_else(|| (0..running.len()).rfind(fits))?))
        };
        match source.and_then(|source| activation(self.store.find(source)?)) {
            Some((who, position)) => self.bind(who, position, Bound::Effect(handle, stacks)),
            None if ability != 0 && self.store.is_authority() => {
                let removal = ability_ended(source, stacks);
                _ = self.remove_by_handle(handle.actor.index, handle, &removal);
            }
            None => {}
        }
    }

    /// Whether an ability can start or end on an actor with nothing answering to that, so that its
    /// hold and its event need no window.
    #[inline(always)]
    pub(super) fn passes_unnoticed(&self, who: ActorIndex, info: &AbilityInfo) -> bool {
        let heard = self
            .store
            .actor(who)
            .listening
            .intersects(EventKinds::ABILITIES);
        info.def.owned_tags.is_empty() && !heard && !self.store.logs_changes()
    }

    /// Makes a change to what an activation holds, on this machine alone if it runs nowhere else.
    #[inline(always)]
    pub(super) fn change_holds(
        &mut self,
        who: ActorIndex,
        info: &AbilityInfo,
        op: impl FnOnce() -> Op,
        change: impl FnOnce(&mut Self),
    ) {
        if info.def.net == NetPolicy::LocalOnly {
            return self.locally(who, change);
        }
        _ = self.submit_as(who, op, |run| {
            change(run);
            Ok(())
        });
    }

    #[inline(always)]
    fn count_owned_tags(&mut self, who: ActorIndex, hold: Hold, by: i64) {
        let tags = &self.schema.abilities[hold.ability as usize].def.owned_tags;
        if !tags.is_empty() {
            self.change_tags(who, tags, hold.holding(), by);
        }
    }

    pub(crate) fn hold(&mut self, who: ActorIndex, hold: Hold) {
        if self.state(who).holds.position(hold.activation).is_none() {
            self.store.push_hold(who, hold);
            self.count_owned_tags(who, hold, 1);
        }
    }

    pub(crate) fn set_blocking(&mut self, who: ActorIndex, activation: Id, blocking: bool) {
        if let Some(position) = self.state(who).holds.position(activation) {
            self.store.change::<Holds>(who).0[position].blocking = blocking;
        }
    }

    pub(crate) fn release(&mut self, who: ActorIndex, activation: Id) {
        if let Some(position) = self.state(who).holds.position(activation) {
            let holds = self.store.change::<Holds>(who);
            let hold = holds[position];
            if position + 1 == holds.len() {
                holds.0.pop();
            } else {
                holds.0.remove(position);
            }
            self.store.actors[who].held = holds.summary();
            self.count_owned_tags(who, hold, -1);
        }
    }

    /// Opens a window for an activation's code, and returns the one to restore. `part` tells the
    /// window's ids from those of the activation's other windows.
    #[inline(always)]
    pub(crate) fn enter(
        &mut self,
        who: ActorIndex,
        position: usize,
        step: u32,
        part: u64,
    ) -> Window {
        let outer = self.store.window;
        self.store.enter(who, position, step, part);
        outer
    }

    #[inline]
    pub(crate) fn raw_cx<'c>(
        &'c mut self,
        who: ActorIndex,
        position: usize,
        task: usize,
        mistake: &'c mut Option<Error>,
    ) -> RawCx<'c> {
        RawCx {
            run: self.reborrow(),
            who,
            position,
            task,
            mistake,
        }
    }

    /// Runs an activation's code with its state taken out of the world. Ability code only queues
    /// what could start or end abilities, so `position` holds throughout.
    #[inline]
    pub(super) fn with_body(
        &mut self,
        who: ActorIndex,
        position: usize,
        code: impl FnOnce(&mut dyn Body, RawCx<'_>) -> AbilityResult,
    ) -> AbilityResult {
        let activation = self.activation_mut(who, position);
        let Some(mut body) = activation.body.take() else {
            return Ok(());
        };
        activation.step_unpredictable = false;
        self.store.unpredictable.take();
        let before = self
            .store
            .is_networked()
            .then(|| self.before_code(who, position, &*body));
        let mut mistake = None;
        let cx = self.raw_cx(who, position, usize::MAX, &mut mistake);
        let result = code(&mut *body, cx);
        self.activation_mut(who, position).body = Some(body);
        if let Some(before) = before {
            self.after_code(who, position, &before);
        }
        if result.is_ok() && mistake.is_none() {
            self.note_unpredictable();
            return Ok(());
        }
        self.excuse_unpredictable(who, position, mistake.map_or(result, Err))
            .unwrap_or(Ok(()))
    }

    /// Brings an activation's copy of its grant up to date.
    #[inline]
    pub(super) fn follow_grant(&mut self, who: ActorIndex, position: usize) {
        let id = self.activation(who, position).grant.id;
        let now = self
            .granted(who, id)
            .map(|grant| (grant.level, grant.details().extra_charges));
        if let Some((level, extra_charges)) = now {
            let grant = &mut self.activation_mut(who, position).grant;
            grant.level = level;
            grant.set_extra_charges(extra_charges);
        }
    }

    /// `cause` is the same on both sides however their steps are ordered, and the step's ids follow from it.
    #[inline]
    pub(crate) fn step(
        &mut self,
        who: ActorIndex,
        position: usize,
        cause: u64,
        code: impl FnOnce(&mut dyn Body, RawCx<'_>) -> AbilityResult,
    ) -> AbilityResult {
        self.follow_grant(who, position);
        self.step_as_granted(who, position, cause, code)
    }

    /// The same, where the grant cannot have changed since it was copied.
    #[inline]
    pub(super) fn step_as_granted(
        &mut self,
        who: ActorIndex,
        position: usize,
        cause: u64,
        code: impl FnOnce(&mut dyn Body, RawCx<'_>) -> AbilityResult,
    ) -> AbilityResult {
        let activation = self.activation_mut(who, position);
        activation.steps = activation.steps.wrapping_add(1) % END_STEP;
        let step = activation.steps;
        let outer = self.enter(who, position, step, cause);
        let result = self.with_body(who, position, code);
        self.leave(who, position, outer);
        passed_on(result)
    }

    #[inline]
    pub(crate) fn leave(&mut self, who: ActorIndex, position: usize, outer: Window) {
        // A message to the server in the window made a newer key.
        self.activation_mut(who, position).link.key = self.store.window.key;
        self.close_window(outer);
    }

    /// Ends an activation after a step if it failed, asked to, or has nothing left to wait for.
    #[inline]
    pub(crate) fn conclude(&mut self, who: ActorIndex, position: usize, failed: bool) {
        let activation = self.activation_mut(who, position);
        let idle = activation.tasks.is_empty() && !activation.stay;
        let asked = failed.then_some(Ending::own(true)).or(activation.ending);
        if asked.is_some() || idle {
            activation.ran_out = asked.is_none();
            activation.link.failed = failed;
            self.finish(who, position, asked.unwrap_or(Ending::own(false)));
        }
    }

    /// Reports the error of an activation that has no caller.
    pub(crate) fn report_step(&mut self, who: ActorIndex, ability: u32, error: Error) {
        let ability = self.schema.abilities[ability as usize].id.id;
        match error {
            Error::Refused(reason) => emit!(self, who => AbilityRefused { ability, reason }),
            error => self.report(who, error),
        }
    }

    #[inline]
    pub(crate) fn activation_handle(&self, who: ActorIndex, id: Id) -> ActivationHandle {
        let actor = self.store.id(who);
        ActivationHandle { actor, id }
    }
}
