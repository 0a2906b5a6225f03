//! Ending an ability. Whatever the way out, it releases all that it holds.

use smallvec::SmallVec;

use super::activation::{Bound, END_STEP};
use super::grant_state::Rested;
use super::{Activation, Exclusive, Instancing, Side};
use crate::effect::{Removal, RemovalReason};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActivationHandle, ActorId, ActorIndex, Id};
use crate::id::Tag;
use crate::montage::MontageOp;
use crate::runtime::{AbilityJob, Label, Op, Run};
use crate::schema::SchemaData;

/// Who ends an activation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ender {
    /// Its own code, or its running out of tasks.
    Itself,
    /// The game on this machine.
    Game,
    /// A tag, an effect or another ability, which is the same on both sides.
    Rules,
    /// Something that it cannot resist: a revoke, a despawn, the server's word.
    Force,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ending {
    pub(crate) cancelled: bool,
    pub(crate) by: Ender,
}

impl Ending {
    pub(crate) const ASKED: Self = Self::new(true, Ender::Game);
    pub(crate) const RULED: Self = Self::new(true, Ender::Rules);
    pub(crate) const FORCED: Self = Self::new(true, Ender::Force);
    /// By a newer activation of the same grant.
    pub(super) const REPLACED: Self = Self::new(false, Ender::Force);

    const fn new(cancelled: bool, by: Ender) -> Self {
        Self { cancelled, by }
    }

    pub(crate) fn own(cancelled: bool) -> Self {
        Self::new(cancelled, Ender::Itself)
    }
}

/// The removal of the stacks that an ability had lent.
pub(super) fn ability_ended(by: Option<ActorId>, stacks: u32) -> Removal {
    let (reason, stacks) = (RemovalReason::AbilityEnded, Some(stacks));
    Removal { reason, by, stacks }
}

/// Which of an actor's activations to end.
#[derive(Clone)]
pub(crate) enum Selection {
    All,
    Only(Id),
    Except(Id),
    Grant(Id),
    /// Those with any of the first tags and none of the second.
    Tagged(SmallVec<[Tag; 2]>, SmallVec<[Tag; 1]>),
    /// Those that an activation of an ability cancels by starting.
    DisplacedBy(Id, u32),
}

impl Selection {
    pub(crate) fn tagged(schema: &SchemaData, tags: &[Tag], except: &[Tag]) -> Result<Self, Error> {
        (tags.iter().chain(except)).try_for_each(|&tag| schema.tags.id(tag).map(drop))?;
        Ok(Self::Tagged(tags.into(), except.into()))
    }

    fn includes(&self, schema: &SchemaData, activation: Id, grant: Id, ability: u32) -> bool {
        let def = &schema.abilities[ability as usize].def;
        match self {
            Self::All => true,
            Self::Only(id) => activation == *id,
            Self::Except(id) => activation != *id,
            Self::Grant(id) => grant == *id,
            Self::Tagged(tags, except) => {
                schema.tags.overlaps(&def.tags, tags) && !schema.tags.overlaps(&def.tags, except)
            }
            Self::DisplacedBy(id, ability) => {
                let new = &schema.abilities[*ability as usize].def;
                let replaced =
                    new.exclusive.is_some() && def.exclusive == Some(Exclusive::Replaceable);
                activation != *id && (replaced || schema.tags.overlaps(&def.tags, &new.cancels))
            }
        }
    }
}

impl Run<'_> {
    pub(crate) fn end_for_game(
        &mut self,
        handle: ActivationHandle,
        cancelled: bool,
    ) -> Result<(), Error> {
        let who = self.store.index(handle.actor)?;
        let ending = Ending::new(cancelled, Ender::Game);
        match self.running(who, handle.id) {
            Some(position) => self.try_to_end(who, position, ending),
            // Ending twice does nothing, since then there is no hold.
            None => self.end_on_server(who, handle.id, cancelled),
        }
    }

    pub(crate) fn end_activation(&mut self, who: ActorIndex, id: Id, ending: Ending) {
        self.end_selected(who, &Selection::Only(id), ending);
    }

    /// Ends them after the current step.
    pub(super) fn end_later(&mut self, who: ActorIndex, why: Label, which: Selection, how: Ending) {
        self.queue_ability(who, why, AbilityJob::End(which, how));
    }

    /// Says how many ended, or on a client were asked of the server.
    pub(crate) fn cancel_for_game(&mut self, who: ActorIndex, selection: &Selection) -> usize {
        let holds = self.state(who).holds.iter().filter(|hold| {
            self.running(who, hold.activation).is_none()
                && selection.includes(self.schema, hold.activation, hold.grant, hold.ability)
        });
        let remote: SmallVec<[Id; 4]> = holds.map(|hold| hold.activation).collect();
        let outer = self.store.window;
        let ended = self.end_selected(who, selection, Ending::ASKED);
        let asks = |&id: &Id| self.end_on_server(who, id, true).is_ok();
        let asked = remote.into_iter().filter(asks).count();
        self.store.window = outer;
        ended + asked
    }

    /// Says how many ended.
    pub(crate) fn end_selected(
        &mut self,
        who: ActorIndex,
        selection: &Selection,
        ending: Ending,
    ) -> usize {
        let running = self.local(who).running.iter();
        let chosen = running
            .filter(|it| selection.includes(self.schema, it.id, it.grant.id, it.grant.ability));
        let ids: SmallVec<[Id; 8]> = chosen.map(|running| running.id).collect();
        let ends = |id| self.try_to_end(who, self.running(who, id)?, ending).ok();
        ids.into_iter().filter_map(ends).count()
    }

    pub(crate) fn try_to_end(
        &mut self,
        who: ActorIndex,
        position: usize,
        ending: Ending,
    ) -> Result<(), Error> {
        let activation = self.activation(who, position);
        if ending.cancelled && ending.by != Ender::Force && !activation.cancellable {
            return Err(Refusal::Uncancellable.into());
        }
        let outer = self.store.window;
        let asked = ending.by == Ender::Game || (ending.by == Ender::Rules && outer.local);
        if asked && activation.link.side == Side::Driver {
            self.ask_to_end(who, position, ending.cancelled)?;
        }
        self.finish(who, position, ending);
        self.store.window = outer;
        Ok(())
    }

    pub(crate) fn finish(&mut self, who: ActorIndex, position: usize, ending: Ending) {
        let activation = self.activation_mut(who, position);
        activation.ending = Some(ending);
        let (id, ability, grant) = (activation.id, activation.grant.ability, activation.grant.id);
        let holds_nothing = activation.tasks.is_empty()
            && activation.bound.is_empty()
            && activation.link.side == Side::Solo;
        let tick = activation.tick;
        self.store.effective_tick = self.store.effective_tick.max(tick);
        let info = &self.schema.abilities[ability as usize];
        let noticed = info.code.ends || !holds_nothing || !self.passes_unnoticed(who, info);
        let outer = noticed.then(|| self.enter(who, position, END_STEP, u64::from(END_STEP)));
        if info.code.ends
            && let Err(error) =
                self.with_body(who, position, |body, cx| body.on_end(cx, ending.cancelled))
        {
            self.report_step(who, ability, error);
        }
        while !holds_nothing && !self.activation(who, position).tasks.is_empty() {
            self.drop_task(who, position, 0);
        }
        let running = &mut self.store.local_mut(who).running.0;
        let last = (position + 1 == running.len())
            .then(|| running.pop())
            .flatten();
        let mut activation = last.unwrap_or_else(|| running.remove(position));
        self.note_ended(who, ability);
        self.change_holds(who, info, || Op::Release(id), |run| run.release(who, id));
        if !activation.bound.is_empty() {
            self.unbind(who, &activation.bound);
            activation.bound.clear();
        }
        let handle = self.activation_handle(who, id);
        emit!(self, who => AbilityEnded { ability: info.id.id, activation: handle, cancelled: ending.cancelled });
        let mut stays = self.granted(who, grant).map(|grant| !grant.leaving);
        if stays == Some(false) {
            self.revoke_if_leaving(who, grant);
            stays = self.granted(who, grant).map(|_| true);
        }
        if activation.link.side != Side::Solo {
            self.tell_other_side(who, &activation, ending);
        }
        if let Some(outer) = outer {
            self.close_window(outer);
        }
        self.retire(who, activation, stays.is_some());
    }

    /// Ends the effects, then the cues, then the montages and pets that an activation holds. Any may be gone already.
    pub(super) fn unbind(&mut self, who: ActorIndex, bound: &[Bound]) {
        let by = Some(self.store.id(who));
        for &item in bound {
            if let Bound::Effect(handle, stacks) = item {
                _ = self.submit(handle.actor, Op::Remove(handle, ability_ended(by, stacks)));
            }
        }
        for &item in bound {
            if let Bound::Cue(cue) = item {
                _ = self.request_cue_removal(cue);
            }
        }
        for &item in bound {
            if let Bound::Play(play) = item {
                _ = self.steer_montage(play.actor, MontageOp::Stop(play.id));
            } else if let Bound::Pet(pet) = item {
                self.despawn_later(pet);
            }
        }
    }

    /// Keeps a finished activation's state for its grant, and its buffers for the next activation.
    #[inline]
    #[allow(clippy::boxed_local, reason = "the box itself is what is pooled")]
    fn retire(&mut self, who: ActorIndex, mut activation: Box<Activation>, granted: bool) {
        let (grant, info) = (&activation.grant, activation.grant.info(self.schema));
        let (key, keeps) = (
            grant.state_key(),
            info.def.instancing == Instancing::PerActor,
        );
        if let Some(mut body) = activation.body.take()
            && granted
            // One with no fields has nothing to keep.
            && size_of_val(&*body) > 0
            && self.local(who).resting.get(key).is_none()
            && (keeps || body.reset(grant.values(info)).is_ok())
        {
            let secret = activation.link.secret || activation.link.side == Side::Solo;
            self.store
                .local_mut(who)
                .resting
                .0
                .push(Rested::new(key, body, secret));
        }
        activation.event = None;
        if let Some(frame) = activation.frame.take() {
            frame.retire(&mut self.store.pools, activation.grant.ability);
        }
        self.store.pools.activations.push(activation);
    }
}
