//! Starting an ability: where it runs, its checks, and its first step.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    AbilityInfo, Ending, GameplayEvent, Granted, Hold, Instancing, Link, NetPolicy, Outcome,
    Selection, Side,
};
use crate::error::{Error, Refusal, passed_on};
use crate::event::emit;
use crate::handle::{ActivationHandle, ActorId, ActorIndex, GrantHandle, Id};
use crate::id::{AbilityId, Tag};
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
    /// On a server: how the client's copy came out, if that ran its course at once.
    pub(crate) expected: Option<Outcome>,
    /// Whether `validate_target` has changed the event.
    pub(crate) amended: bool,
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
            expected: None,
            amended: false,
        }
    }

    pub(super) fn by_input(grant: Id, quiet: bool) -> Self {
        let mut attempt = Self::by_game(grant);
        (attempt.by_input, attempt.quiet) = (true, quiet);
        attempt
    }

    pub(super) fn by_rule(grant: Id, id: Id, event: Option<Arc<GameplayEvent>>) -> Self {
        Self {
            id,
            event,
            initiator: Initiator::Rules,
            ..Self::by_game(grant)
        }
    }
}

impl Run<'_> {
    /// An actor's first grant of an ability. It also fetches what starting that will touch.
    #[inline(always)]
    pub(crate) fn grant_to_activate(
        &self,
        actor: ActorId,
        ability: AbilityId,
    ) -> Result<(ActorIndex, Id), Error> {
        let (who, view) = (self.store.index(actor)?, self.view());
        self.store.prefetch_for_ability(who);
        match view.actor_at(who).first_grant(ability) {
            Some(grant) => Ok((who, grant.granted.id)),
            None => Err(view.lacks_ability(who, ability)),
        }
    }

    pub(crate) fn activate_for_game(
        &mut self,
        grant: GrantHandle,
        event: Option<GameplayEvent>,
    ) -> Result<ActivationHandle, Error> {
        let who = self.store.index(grant.actor)?;
        let mut attempt = Attempt::by_game(grant.id);
        attempt.event = self.accept_event(event, grant.actor)?;
        self.activate(who, attempt)
    }

    /// Checks the event that an actor's ability is to start with.
    #[inline]
    pub(crate) fn accept_event(
        &mut self,
        event: Option<GameplayEvent>,
        owner: ActorId,
    ) -> Result<Option<Arc<GameplayEvent>>, Error> {
        let Some(event) = event else { return Ok(None) };
        event.check(self.schema)?;
        Ok(Some(self.store.share_event(event.or_instigator(owner))))
    }

    pub(crate) fn activate_tagged(
        &mut self,
        who: ActorIndex,
        tags: &[Tag],
    ) -> Result<usize, Error> {
        let tree = &self.schema.tags;
        tags.iter().try_for_each(|&tag| tree.id(tag).map(drop))?;
        let has_all = |grant: &&Granted| {
            let own = &grant.info(self.schema).def.tags;
            tags.iter().all(|&tag| tree.overlaps(own, &[tag]))
        };
        let grants = self.state(who).grants.iter().filter(has_all);
        let ids: SmallVec<[Id; 8]> = grants.map(|grant| grant.id).collect();
        let starts = |&id: &Id| self.activate_or_report(who, Attempt::by_game(id));
        Ok(ids.into_iter().filter(starts).count())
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
        let grant = self.live_grant(who, attempt.grant)?.clone();
        let info = grant.info(self.schema);
        if self.store.window.local && info.def.net != NetPolicy::LocalOnly {
            attempt.initiator = Initiator::Game;
        }
        if let Some(event) = &attempt.event
            && attempt.initiator == Initiator::Game
            && info.def.net != NetPolicy::LocalOnly
            && !self.store.is_authority()
        {
            let event = self.vetted(who, event)?;
            attempt.event = Some(self.store.share_event(event));
        }
        self.not_before_ready(who, info);
        let error = match self.admit(who, &grant, info, &mut attempt) {
            Ok(route) => {
                if !info.plan.needs_undo && self.store.is_authority() {
                    self.store.checked = grant.id;
                }
                let result = self.dispatch(who, grant, route, &attempt);
                self.store.checked = Id::NONE;
                match result {
                    Ok(id) => return Ok(self.activation_handle(who, id)),
                    Err(error) => error,
                }
            }
            Err(refusal) => refusal.into(),
        };
        if let (Error::Refused(reason), false) = (&error, attempt.quiet) {
            emit!(self, who => AbilityRefused { ability: info.id.id, reason: reason.clone() });
        }
        Err(error)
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
        let mut cx = self.checker(who, grant, attempt.event.as_deref());
        let checked = cx.check::<Refusal>(info);
        // A client cannot judge by what is hidden from it.
        let unsure = self.store.unpredictable.take() && route != Route::Run(Side::Solo);
        if let Err(refusal) = checked {
            return match attempt.initiator {
                _ if !unsure => Err(refusal),
                Initiator::Rules => Ok(Route::Skip),
                _ => Ok(Route::Forward),
            };
        }
        let validates = info.code.checks && self.store.is_authority();
        if let Some(event) = &attempt.event
            && validates
            && !event.target.is_empty()
        {
            let mut target = event.target.clone();
            let mut cx = self.checker(who, grant, Some(event));
            cx.with_state(|body, cx| body.validate_target(cx, &mut target))?;
            if target != event.target {
                let event = GameplayEvent::clone(event).with_target(target);
                attempt.event = Some(self.store.share_event(event));
                attempt.amended = true;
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
        id: Id,
        attempt: &Attempt,
    ) -> Result<(), Error> {
        let info = grant.info(self.schema);
        let def = &info.def;
        let replaces =
            def.instancing == Instancing::PerActor && self.local(who).running.has(grant.id);
        if replaces {
            self.end_selected(who, &Selection::Grant(grant.id), Ending::REPLACED);
        }
        let local = self.store.local_mut(who);
        local.inputs.unbuffer(grant.id);
        let (secret, body) = match local.resting.0.remove(grant.state_key()) {
            Some(rested) => (rested.is_secret(), rested.body),
            None => (false, info.code.create(grant.values(info))?),
        };
        let hold = Hold::new(id, &grant, info, true);
        let announced = attempt.initiator != Initiator::Client { predicted: true };
        let mut activation = self.store.pools.activations.pop().unwrap_or_default();
        activation.reset();
        (activation.id, activation.grant, activation.body) = (id, grant, Some(body));
        activation.event.clone_from(&attempt.event);
        (activation.started, activation.by_input) = (self.store.effective_tick, attempt.by_input);
        activation.cancellable = !def.uncancellable;
        activation.link = Link {
            side,
            commanded,
            announced: announced && side == Side::Follower,
            root_key: self.store.window.key,
            secret: secret || attempt.amended,
            expected: attempt.expected,
            ..Link::default()
        };
        let running = &mut self.store.local_mut(who).running.0;
        let mut position = running.len();
        running.push(activation);
        if side == Side::Driver {
            self.mark(who, position, self.store.window.key, None);
        }
        let displaces = position > 0 && (def.exclusive.is_some() || !def.cancels.is_empty());
        let noticed = displaces || !self.passes_unnoticed(who, info);
        let outer = noticed.then(|| self.enter(who, position, 0, 0));
        let checked = if noticed {
            Id::NONE
        } else {
            self.store.checked
        };
        self.change_holds(who, info, || Op::Hold(hold), |run| run.hold(who, hold));
        self.store.checked = checked;
        self.store.mark_seen(id);
        let activation = self.activation_handle(who, id);
        emit!(self, who => AbilityActivated { ability: info.id.id, activation });
        if let Some(outer) = outer {
            if displaces {
                let displaced = Selection::DisplacedBy(id, hold.ability);
                self.end_selected(who, &displaced, Ending::RULED);
            }
            self.close_window(outer);
            let Some(moved) = self.running(who, id) else {
                return Ok(());
            };
            position = moved;
        }
        if noticed || replaces {
            self.follow_grant(who, position);
        }
        let result = self.step_as_granted(who, position, 1, |body, cx| body.activate(cx));
        self.drop_finished_tasks(who, position);
        self.conclude(who, position, result.is_err());
        passed_on(result)
    }
}
