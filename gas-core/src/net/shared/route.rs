//! Which machine runs an ability, and telling the other one that it has started or ended.

use super::message::{News, Order};
use crate::ability::{
    AbilityInfo, Activation, Attempt, Ender, Ending, Granted, Initiator, Link, NetPolicy, Side,
};
use crate::error::{Error, Refusal};
use crate::handle::{ActivationHandle, ActorIndex, Id};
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
    #[inline]
    pub(crate) fn route(self, info: &AbilityInfo, initiator: Initiator) -> Result<Route, Refusal> {
        let (store, net) = (self.view.store, info.def.net);
        let actor = store.actor(self.who);
        if !store.is_client() {
            return match (initiator, net) {
                (Initiator::Client { .. }, _)
                    if net == NetPolicy::LocalOnly || !info.security.client_starts() =>
                {
                    Err(Refusal::Policy)
                }
                _ if net == NetPolicy::ServerOnly || store.remote_owner(self.who).is_none() => {
                    Ok(Route::Run(Side::Solo))
                }
                (_, NetPolicy::LocalOnly) => Ok(Route::Forward),
                _ => Ok(Route::Run(Side::Follower)),
            };
        }
        let predicted = net == NetPolicy::LocalPredicted && actor.mode != ReplicationMode::Minimal;
        match initiator {
            _ if actor.owner.is_none() => Err(Refusal::NotOwner),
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
    #[inline]
    pub(crate) fn dispatch(
        &mut self,
        who: ActorIndex,
        grant: Granted,
        route: Route,
        attempt: &Attempt,
    ) -> Result<ActivationHandle, Error> {
        let outer = self.store.window;
        let mut id = attempt.id;
        let event = || attempt.event.as_deref().cloned();
        let commanded = self.store.is_client()
            && attempt.initiator == Initiator::Game
            && route != Route::Run(Side::Solo);
        if commanded {
            let order = Order::Activate {
                grant: grant.id,
                event: event(),
                by_input: attempt.by_input,
                predicted: route != Route::Forward,
            };
            id = self.command(who, order, self.store.outer_window.key, Some(grant.ability))?;
        } else if id == Id::NONE {
            id = self.fresh_id(who, grant.id.0);
        }
        let announced = attempt.initiator != Initiator::Client { predicted: true };
        if !self.store.is_client()
            && announced
            && matches!(route, Route::Forward | Route::Run(Side::Follower))
        {
            self.tell_owner(
                who,
                News::Start {
                    activation: id,
                    grant: grant.clone(),
                    event: event(),
                    by_input: attempt.by_input,
                    by_rule: attempt.initiator == Initiator::Rules,
                },
            );
        }
        let result = match route {
            Route::Run(side) => {
                let commanded = commanded || matches!(attempt.initiator, Initiator::Client { .. });
                self.start(
                    who,
                    grant,
                    side,
                    commanded,
                    &Attempt {
                        id,
                        ..attempt.clone()
                    },
                )
            }
            Route::Forward if !self.store.is_client() => {
                self.revoke_if_leaving(who, grant.id);
                Ok(())
            }
            Route::Forward | Route::Skip => Ok(()),
        };
        self.store.window = outer;
        result.map(|()| self.activation_handle(who, id))
    }

    /// After an activation that has a copy on the other side has ended.
    pub(crate) fn tell_other_side(
        &mut self,
        who: ActorIndex,
        activation: &Activation,
        ending: Ending,
    ) {
        let (id, steps) = (activation.id, activation.steps);
        let Link {
            side,
            commanded,
            root_key,
            ..
        } = activation.link;
        // One that the client asked for, and that ran its course in its first step, did so on both sides.
        if commanded
            && steps <= 1
            && ending == Ending::own(false)
            && activation.waits.is_empty()
            && !activation.link.unpredictable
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
            && (activation.link.unpredictable || (!window.behind && window.mode == Mode::Open))
            && activation.grant.info(self.schema).security.client_ends()
        {
            // The server's copy usually ends by itself; this is for when it took another path.
            if activation.link.unpredictable || activation.ran_out {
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
    pub(in crate::net) fn report_done(
        &mut self,
        who: ActorIndex,
        activation: Id,
        steps: u32,
        base: u64,
    ) {
        let reported = activation.child(u64::MAX);
        if !self.store.has_seen(reported) {
            self.store.mark_seen(reported);
            _ = self.command(who, Order::Done { activation, steps }, base, None);
        }
    }
}
