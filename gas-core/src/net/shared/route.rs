//! Which machine runs an ability, and telling the other one that it has started or ended.

use super::message::{News, Order, Request, Start};
use crate::ability::{
    AbilityInfo, Activation, Attempt, Ender, Ending, Granted, Initiator, NetPolicy, Side,
};
use crate::error::{Error, Refusal};
use crate::handle::{ActorIndex, Id};
use crate::net::ReplicationMode;
use crate::runtime::{ActorRef, Mode, Run};

/// What this machine does about an attempt.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Route {
    Run(Side),
    /// Asks the other machine to.
    Forward,
    /// Nothing: the server will do it unasked.
    Skip,
}

impl ActorRef<'_> {
    #[inline(always)]
    pub(crate) fn route(self, info: &AbilityInfo, initiator: Initiator) -> Result<Route, Refusal> {
        let (store, net) = (self.view.store, info.def.net);
        let actor = store.actor(self.who);
        if store.is_authority() {
            let by_client = matches!(initiator, Initiator::Client { .. });
            if by_client && (net == NetPolicy::LocalOnly || !info.security.client_starts()) {
                return Err(Refusal::Policy);
            }
            return Ok(match net {
                _ if store.remote_owner(self.who).is_none() => Route::Run(Side::Solo),
                NetPolicy::ServerOnly => Route::Run(Side::Solo),
                NetPolicy::LocalOnly => Route::Forward,
                _ => Route::Run(Side::Follower),
            });
        }
        let predicted =
            net == NetPolicy::LocalPredicted && self.replication() != ReplicationMode::Minimal;
        match initiator {
            _ if actor.owner().is_none() => Err(Refusal::NotOwner),
            Initiator::Rules if store.window.behind || store.window.mode == Mode::Discard => {
                Ok(Route::Skip)
            }
            _ if net == NetPolicy::LocalOnly => Ok(Route::Run(Side::Solo)),
            Initiator::Rules if predicted && !store.is_paused() => Ok(Route::Run(Side::Driver)),
            Initiator::Rules => Ok(Route::Skip),
            _ if !info.security.client_starts() => Err(Refusal::Policy),
            _ if store.is_paused() => Err(Refusal::Paused),
            _ if predicted && store.window.mode != Mode::Discard => Ok(Route::Run(Side::Driver)),
            _ => Ok(Route::Forward),
        }
    }
}

impl Run<'_> {
    /// Runs an attempt that has passed its checks here, tells the other side of it, or both.
    /// It gives the activation's id.
    #[inline]
    pub(crate) fn dispatch(
        &mut self,
        who: ActorIndex,
        grant: Granted,
        route: Route,
        attempt: &Attempt,
    ) -> Result<Id, Error> {
        let outer = self.store.window;
        let mut id = attempt.id;
        let event = || attempt.event.as_deref().cloned();
        let commanded = self.store.is_client()
            && attempt.initiator == Initiator::Game
            && route != Route::Run(Side::Solo);
        if commanded {
            let order = Order::Activate(Request {
                grant: grant.id,
                event: event(),
                by_input: attempt.by_input,
                predicted: route != Route::Forward,
                outcome: None,
            });
            id = self.command(who, order, self.store.outer_window.key, Some(grant.ability))?;
        } else if id == Id::NONE {
            id = self.fresh_id(who, grant.id.0);
        }
        let predicted = attempt.initiator == Initiator::Client { predicted: true };
        let runs_on_client = matches!(route, Route::Forward | Route::Run(Side::Follower));
        if self.store.is_authority() && runs_on_client && !predicted {
            let start = Start {
                activation: id,
                grant: grant.clone(),
                event: event(),
                by_input: attempt.by_input,
                by_rule: attempt.initiator == Initiator::Rules,
            };
            self.tell_owner(who, News::Start(start));
        }
        if let Route::Run(side) = route {
            let commanded = commanded || matches!(attempt.initiator, Initiator::Client { .. });
            if let Err(error) = self.start(who, grant, side, commanded, id, attempt) {
                self.store.window = outer;
                return Err(error);
            }
        } else if route == Route::Forward && self.store.is_authority() {
            self.revoke_if_leaving(who, grant.id);
        }
        self.store.window = outer;
        Ok(id)
    }

    /// After an activation that has a copy on the other side has ended.
    pub(crate) fn tell_other_side(
        &mut self,
        who: ActorIndex,
        activation: &Activation,
        ending: Ending,
    ) {
        let (id, steps, link) = (activation.id, activation.steps, &activation.link);
        // If one that the client asked for ran its course in its first step, the request says how.
        let at_once = steps <= 1 && activation.waits.is_empty() && !activation.stay;
        let at_once = link.commanded && at_once && ending == Ending::own(false);
        let info = activation.grant.info(self.schema);
        if link.side == Side::Follower {
            if !(at_once && activation.came_out_as_expected(info)) {
                self.tell_owner(
                    who,
                    News::ended(
                        activation,
                        ending.cancelled,
                        activation.fields_to_tell(info),
                    ),
                );
            }
            return;
        }
        self.mark_end(activation);
        if at_once && let Some(Order::Activate(request)) = self.store.unsent(link.root_key) {
            request.outcome = Some(activation.outcome(info));
        }
        if at_once && !link.unpredictable {
            return;
        }
        let predicting = !self.store.window.behind && self.store.window.mode == Mode::Open;
        let may_end = info.security.client_ends();
        if ending.by == Ender::Itself && (link.unpredictable || predicting) && may_end {
            // The server's copy usually ends by itself; this is for when it took another path.
            if link.unpredictable || link.guessed || link.failed || activation.ran_out {
                return self.report_done(
                    who,
                    id,
                    steps,
                    link.root_key,
                    link.unpredictable && link.guessed,
                );
            }
            let order = Order::end(id, ending.cancelled, steps);
            _ = self.command(who, order, link.root_key, None);
        }
    }

    /// Tells the server, once, that this client's copy of an activation is over.
    pub(in crate::net) fn report_done(
        &mut self,
        who: ActorIndex,
        activation: Id,
        steps: u32,
        base: u64,
        blind: bool,
    ) {
        let reported = activation.child(u64::MAX);
        if self.store.see_first(reported) {
            _ = self.command(
                who,
                Order::Done {
                    activation,
                    steps,
                    blind,
                },
                base,
                None,
            );
        }
    }
}
