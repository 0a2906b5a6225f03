//! Starting an ability: where it runs, its checks, and its first step.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    AbilityInfo, Activation, Ending, GameplayEvent, Granted, Hold, Instancing, Link, NetPolicy,
    Selection, Side,
};
use crate::error::{Error, Refusal};
use crate::event::emit;
use crate::handle::{ActivationHandle, ActorIndex, GrantHandle, Id};
use crate::id::Tag;
use crate::net::Route;
use crate::runtime::{Op, Run};

/// Who asks for an activation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Initiator {
    /// The game on this machine, or its input.
    Game,
    /// A trigger, a grant or another ability. It happens on both sides without a command.
    Rules,
    /// On a server, the owner's client, which may already be running it.
    Client { predicted: bool },
}

#[derive(Clone)]
pub(crate) struct Attempt {
    pub(crate) grant: Id,
    /// The activation's id, or none to make one.
    pub(crate) id: Id,
    pub(crate) event: Option<Arc<GameplayEvent>>,
    pub(crate) initiator: Initiator,
    pub(crate) by_input: bool,
    /// Whether a refusal goes unannounced.
    pub(crate) quiet: bool,
}

impl Attempt {
    #[inline]
    pub(crate) fn by_game(grant: Id) -> Self {
        Self {
            grant,
            id: Id::NONE,
            event: None,
            initiator: Initiator::Game,
            by_input: false,
            quiet: false,
        }
    }

    pub(crate) fn by_rule(grant: Id, id: Id, event: Option<Arc<GameplayEvent>>) -> Self {
        Self {
            id,
            event,
            initiator: Initiator::Rules,
            ..Self::by_game(grant)
        }
    }
}

impl Run<'_> {
    pub(crate) fn activate_for_game(
        &mut self,
        grant: GrantHandle,
        event: Option<GameplayEvent>,
    ) -> Result<ActivationHandle, Error> {
        let who = self.store.index(grant.actor)?;
        event
            .as_ref()
            .map_or(Ok(()), |event| event.check(self.schema))?;
        let event = event.map(|event| {
            self.store.share_event(GameplayEvent {
                instigator: event.instigator.or(Some(grant.actor)),
                ..event
            })
        });
        self.activate(
            who,
            Attempt {
                event,
                ..Attempt::by_game(grant.id)
            },
        )
    }

    pub(crate) fn activate_tagged(
        &mut self,
        who: ActorIndex,
        tags: &[Tag],
    ) -> Result<usize, Error> {
        tags.iter()
            .try_for_each(|&tag| self.schema.tags.id(tag).map(drop))?;
        let has_all = |grant: &&Granted| {
            tags.iter().all(|&tag| {
                self.schema
                    .tags
                    .overlaps(&grant.info(self.schema).def.tags, &[tag])
            })
        };
        let grants: SmallVec<[Id; 8]> = self
            .state(who)
            .grants
            .iter()
            .filter(has_all)
            .map(|grant| grant.id)
            .collect();
        Ok(grants
            .into_iter()
            .filter(|&grant| self.activate_or_report(who, Attempt::by_game(grant)))
            .count())
    }

    pub(crate) fn activate_by_rule(&mut self, who: ActorIndex, attempt: Attempt) {
        let grant = attempt.grant;
        if !self.activate_or_report(who, attempt) && self.store.is_authority() {
            self.revoke_if_leaving(who, grant);
        }
    }

    /// Says whether it started. A refusal has already been announced.
    pub(crate) fn activate_or_report(&mut self, who: ActorIndex, attempt: Attempt) -> bool {
        match self.activate(who, attempt) {
            Ok(_) => return true,
            Err(Error::Refused(_) | Error::StaleGrant { .. }) => {}
            Err(error) => self.report(who, error),
        }
        false
    }

    pub(crate) fn activate(
        &mut self,
        who: ActorIndex,
        mut attempt: Attempt,
    ) -> Result<ActivationHandle, Error> {
        let grant = self
            .granted(who, attempt.grant)
            .ok_or_else(|| self.stale_grant(who, attempt.grant))?
            .clone();
        let info = grant.info(self.schema);
        if self.store.window.local && info.def.net != NetPolicy::LocalOnly {
            attempt.initiator = Initiator::Game;
        }
        self.not_before_ready(who, info);
        let result = match self.admit(who, &grant, info, &mut attempt) {
            Ok(route) => self.dispatch(who, grant, route, &attempt),
            Err(refusal) => Err(refusal.into()),
        };
        if let (Err(Error::Refused(reason)), false) = (&result, attempt.quiet) {
            emit!(self, who => AbilityRefused { ability: info.id.id, reason: reason.clone() });
        }
        result
    }

    #[inline]
    fn admit(
        &mut self,
        who: ActorIndex,
        grant: &Granted,
        info: &AbilityInfo,
        attempt: &mut Attempt,
    ) -> Result<Route, Refusal> {
        let route = self.view().actor_at(who).route(info, attempt.initiator)?;
        if route == Route::Skip {
            return Ok(route);
        }
        self.store.unpredictable.take();
        let checked = self.checker(who, grant, attempt.event.as_deref()).check();
        // A client cannot judge by what is hidden from it.
        let unsure = self.store.unpredictable.take() && route != Route::Run(Side::Solo);
        if let Err(refusal) = checked {
            return match attempt.initiator {
                _ if !unsure => Err(refusal),
                Initiator::Rules => Ok(Route::Skip),
                _ => Ok(Route::Forward),
            };
        }
        if let Some(event) = attempt
            .event
            .as_ref()
            .filter(|event| !event.target.is_empty() && self.store.is_authority())
        {
            let mut target = event.target.clone();
            self.checker(who, grant, Some(event))
                .validate(&mut target)?;
            if target != event.target {
                attempt.event = Some(self.store.share_event(GameplayEvent {
                    target,
                    ..GameplayEvent::clone(event)
                }));
            }
        }
        Ok(route)
    }

    /// Starts an activation that has passed its checks.
    #[inline]
    pub(crate) fn start(
        &mut self,
        who: ActorIndex,
        grant: Granted,
        side: Side,
        commanded: bool,
        attempt: &Attempt,
    ) -> Result<(), Error> {
        let (info, id) = (grant.info(self.schema), attempt.id);
        let def = &info.def;
        if def.instancing == Instancing::PerActor && !self.local(who).running.is_empty() {
            self.end_selected(
                who,
                &Selection::Grant(grant.id),
                Ending {
                    cancelled: false,
                    ..Ending::FORCED
                },
            );
        }
        let local = self.store.local_mut(who);
        local
            .inputs
            .buffered
            .retain(|press| press.grant != grant.id);
        let body = match local
            .resting
            .iter()
            .position(|instance| instance.0 == grant.key())
        {
            Some(position) => local.resting.0.swap_remove(position).1,
            None => info.code.create(grant.values(info))?,
        };
        let hold = Hold {
            activation: id,
            grant: grant.id,
            ability: grant.ability,
            blocking: true,
            local: def.net == NetPolicy::LocalOnly,
        };
        let mut activation = self.store.pools.activations.pop().unwrap_or_default();
        activation.waits.clear();
        *activation = Activation {
            id,
            grant,
            body: Some(body),
            event: attempt.event.clone(),
            tasks: std::mem::take(&mut activation.tasks),
            bound: std::mem::take(&mut activation.bound),
            waits: std::mem::take(&mut activation.waits),
            started: self.store.effective_tick,
            by_input: attempt.by_input,
            cancellable: !def.uncancellable,
            link: Link {
                side,
                commanded,
                announced: side == Side::Follower
                    && attempt.initiator != Initiator::Client { predicted: true },
                root_key: self.store.window.key,
                ..Link::default()
            },
            ..Activation::default()
        };
        let running = &mut self.store.local_mut(who).running.0;
        running.push(activation);
        let position = running.len() - 1;

        let outer = self.enter(who, position, 0, 0);
        if hold.local {
            self.locally(who, |run| run.hold(who, hold));
        } else {
            _ = self.submit_as(
                who,
                || Op::Hold(hold),
                |run| {
                    run.hold(who, hold);
                    Ok(())
                },
            );
        }
        self.store.mark_seen(id);
        let activation = self.activation_handle(who, id);
        emit!(self, who => AbilityActivated { ability: info.id.id, activation });
        if position > 0 && (def.exclusive.is_some() || !def.cancels.is_empty()) {
            self.end_selected(
                who,
                &Selection::DisplacedBy(id, hold.ability),
                Ending::RULED,
            );
        }
        self.close_window(outer);

        let Some(position) = self.running(who, id) else {
            return Ok(());
        };
        let result = self.step(who, position, 1, |body, cx| body.activate(cx));
        self.drop_finished_tasks(who, position);
        self.conclude(who, position, result.is_err());
        result
    }
}
