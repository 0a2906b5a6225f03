//! Ending an ability. Whatever the way out, it releases all that it holds.

use smallvec::SmallVec;

use super::activation::{Bound, END_STEP};
use super::{Activation, Side};
use crate::handle::ActorIndex;
use crate::handle::Id;
use crate::montage::MontageOp;
use crate::net::{News, Order};
use crate::runtime::{Mode, Op, Run};
use crate::schema::SchemaData;
use crate::{
    ActivationHandle, Error, Event, EventKinds, Exclusive, Instancing, NetPolicy, Refusal, Removal,
    RemovalReason, Tag,
};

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
    pub(crate) const ASKED: Self = Self {
        cancelled: true,
        by: Ender::Game,
    };
    pub(crate) const RULED: Self = Self {
        cancelled: true,
        by: Ender::Rules,
    };
    pub(crate) const FORCED: Self = Self {
        cancelled: true,
        by: Ender::Force,
    };

    pub(crate) fn own(cancelled: bool) -> Self {
        Self {
            cancelled,
            by: Ender::Itself,
        }
    }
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
        tags.iter()
            .chain(except)
            .try_for_each(|&tag| schema.tags.id(tag).map(drop))?;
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
        let (who, ending) = (
            self.store.index(handle.actor)?,
            Ending {
                cancelled,
                by: Ender::Game,
            },
        );
        match self.running(who, handle.id) {
            Some(position) => self.try_to_end(who, position, ending),
            None if self.store.is_client() => self.end_on_server(who, handle.id, cancelled),
            // Ending twice does nothing.
            None => Ok(()),
        }
    }

    /// Asks the server to end an ability that runs only there.
    fn end_on_server(
        &mut self,
        who: ActorIndex,
        activation: Id,
        cancelled: bool,
    ) -> Result<(), Error> {
        let Some(hold) = self
            .store
            .more(who)
            .holds
            .iter()
            .find(|hold| hold.activation == activation)
        else {
            return Ok(());
        };
        if !self.schema.abilities[hold.ability as usize]
            .security
            .client_ends()
        {
            return Err(Refusal::Policy.into());
        }
        self.command(
            who,
            Order::End {
                activation,
                cancelled,
                steps: 0,
            },
            0,
            None,
        )
        .map(drop)
    }

    pub(crate) fn end_activation(&mut self, who: ActorIndex, id: Id, ending: Ending) {
        self.end_selected(who, &Selection::Only(id), ending);
    }

    /// Says how many ended, or on a client were asked of the server.
    pub(crate) fn cancel_for_game(&mut self, who: ActorIndex, selection: &Selection) -> usize {
        let holds = self.store.more(who).holds.iter().filter(|hold| {
            self.running(who, hold.activation).is_none()
                && selection.includes(self.schema, hold.activation, hold.grant, hold.ability)
        });
        let remote: SmallVec<[Id; 4]> = holds.map(|hold| hold.activation).collect();
        let (outer, ended) = (
            self.store.window,
            self.end_selected(who, selection, Ending::ASKED),
        );
        let asked = remote
            .into_iter()
            .filter(|&id| self.end_on_server(who, id, true).is_ok())
            .count();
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
        let running = self.store.local(who).running.iter().filter(|running| {
            selection.includes(
                self.schema,
                running.id,
                running.grant.id,
                running.grant.ability,
            )
        });
        let ids: SmallVec<[Id; 8]> = running.map(|running| running.id).collect();
        ids.into_iter()
            .filter(|&id| {
                self.running(who, id)
                    .is_some_and(|position| self.try_to_end(who, position, ending).is_ok())
            })
            .count()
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
        if asked && activation.side == Side::Driver {
            if !activation.grant.info(self.schema).security.client_ends() {
                return Err(Refusal::Policy.into());
            }
            let order = Order::End {
                activation: activation.id,
                cancelled: ending.cancelled,
                steps: activation.steps,
            };
            self.command(who, order, activation.root_key, None)?;
        }
        self.finish(who, position, ending);
        self.store.window = outer;
        Ok(())
    }

    pub(crate) fn finish(&mut self, who: ActorIndex, position: usize, ending: Ending) {
        let activation = self.activation_mut(who, position);
        activation.ending = Some(ending);
        let (id, ability, grant) = (activation.id, activation.grant.ability, activation.grant.id);
        let info = &self.schema.abilities[ability as usize];
        let outer = self.enter(who, position, END_STEP, u64::from(END_STEP));
        if let Err(error) =
            self.with_body(who, position, |body, cx| body.on_end(cx, ending.cancelled))
        {
            self.report_step(who, ability, error);
        }
        while !self.activation(who, position).tasks.is_empty() {
            self.drop_task(who, position, 0);
        }
        let mut activation = self.store.local_mut(who).running.remove(position);
        self.note_ended(who, ability);
        if info.def.net == NetPolicy::LocalOnly {
            self.locally(who, |run| run.release(who, id));
        } else {
            _ = self.submit_as(
                who,
                || Op::Release(id),
                |run| {
                    run.release(who, id);
                    Ok(())
                },
            );
        }
        if !activation.bound.is_empty() {
            self.unbind(who, &mut activation.bound);
        }
        let handle = self.activation_handle(who, id);
        self.emit(who, EventKinds::ABILITIES, |actor| Event::AbilityEnded {
            actor,
            ability: info.id.id,
            activation: handle,
            cancelled: ending.cancelled,
        });
        self.revoke_if_leaving(who, grant);
        if activation.side != Side::Solo {
            self.tell_other_side(who, &activation, ending);
        }
        self.close_window(outer);
        self.retire(who, activation);
    }

    /// Ends the effects, then the cues, then the montages that an activation holds. Any may be gone already.
    pub(crate) fn unbind(&mut self, who: ActorIndex, bound: &mut Vec<Bound>) {
        let by = Some(self.store.id(who));
        for &item in bound.iter() {
            if let Bound::Effect(handle, stacks) = item {
                _ = self.submit(
                    handle.actor,
                    Op::Remove(
                        handle,
                        Removal {
                            reason: RemovalReason::AbilityEnded,
                            by,
                            stacks: Some(stacks),
                        },
                    ),
                );
            }
        }
        for &item in bound.iter() {
            if let Bound::Cue(cue) = item {
                _ = self.request_cue_removal(cue);
            }
        }
        for item in bound.drain(..) {
            if let Bound::Play(play) = item {
                _ = self.steer_montage(play.actor, MontageOp::Stop(play.id));
            }
        }
    }

    fn tell_other_side(&mut self, who: ActorIndex, activation: &Activation, ending: Ending) {
        let Activation {
            id,
            steps,
            side,
            commanded,
            root_key,
            ..
        } = *activation;
        // One that the client asked for, and that ran its course in its first step, did so on both sides.
        if commanded
            && steps <= 1
            && ending == Ending::own(false)
            && activation.waits.is_empty()
            && !activation.unpredictable
            && !activation.stay
        {
            return;
        }
        if side == Side::Follower {
            return self.tell_owner(
                who,
                News::Ended {
                    activation: id,
                    steps,
                    cancelled: ending.cancelled,
                },
            );
        }
        let window = self.store.window;
        if ending.by == Ender::Itself
            && (activation.unpredictable || (!window.behind && window.mode == Mode::Open))
            && activation.grant.info(self.schema).security.client_ends()
        {
            // The server's copy usually ends by itself; this is for when it took another path.
            if activation.unpredictable || activation.ran_out {
                return self.report_done(who, id, steps, root_key);
            }
            let order = Order::End {
                activation: id,
                cancelled: ending.cancelled,
                steps,
            };
            _ = self.command(who, order, root_key, None);
        }
    }

    /// Tells the server, once, that this client's copy of an activation is over.
    pub(crate) fn report_done(&mut self, who: ActorIndex, activation: Id, steps: u32, base: u64) {
        let reported = activation.child(u64::MAX);
        if !self.store.has_seen(reported) {
            self.store.mark_seen(reported);
            _ = self.command(who, Order::Done { activation, steps }, base, None);
        }
    }

    /// Keeps a finished activation's state for its grant, and its buffers for the next activation.
    #[inline]
    #[allow(clippy::boxed_local, reason = "the box itself is what is pooled")]
    fn retire(&mut self, who: ActorIndex, mut activation: Box<Activation>) {
        let (grant, info) = (&activation.grant, activation.grant.info(self.schema));
        if let Some(mut body) = activation.body.take()
            && self.granted(who, grant.id).is_some()
            && self
                .store
                .local(who)
                .instances
                .iter()
                .all(|instance| instance.0 != grant.key())
            && (info.def.instancing == Instancing::PerActor
                || body.reset(grant.values(info)).is_ok())
        {
            self.store
                .local_mut(who)
                .instances
                .push((grant.key(), body));
        }
        activation.event = None;
        self.store.pools.activations.push(activation);
    }
}
