//! A client steering one of its montages: asking on one side, and allowing on the other.

use super::message::Order;
use crate::ability::Bound;
use crate::error::{Error, Refusal};
use crate::handle::{ActorId, ActorIndex, Id, PlayHandle};
use crate::montage::{MontageOp, Steerer, Steering, check_rate};
use crate::runtime::{Mode, Run};

impl Run<'_> {
    /// On a client, the owner's steering goes to the server as a command.
    pub(crate) fn steer_montage_for_game(
        &mut self,
        actor: ActorId,
        op: MontageOp,
    ) -> Result<(), Error> {
        let who = self.store.index(actor)?;
        if let MontageOp::Rate(_, rate) = op {
            check_rate(rate)?;
        }
        let shared = self
            .view()
            .playing(PlayHandle {
                actor,
                id: op.play(),
            })
            .is_some_and(|playing| !playing.local);
        if self.store.is_client() && self.store.window.mode == Mode::Closed {
            if !shared {
                return self.change_montage(who, &op, Steerer::Trusted);
            }
            self.store.require_control(who)?;
            let policy = self.steering_of(who, op.play()).unwrap_or_default();
            if policy == Steering::Forbidden {
                return Err(Refusal::Policy.into());
            }
            self.command(who, Order::Montage(op.clone()), 0, None)?;
            return self.steer_montage_as(actor, op, Steerer::Client(policy));
        }
        self.steer_montage(actor, op)
    }

    /// The steering policy of the running ability that plays a montage, if one does.
    fn steering_of(&self, who: ActorIndex, play: Id) -> Option<Steering> {
        let running = self.activation(who, self.player_of(who, play)?);
        Some(running.grant.info(self.schema).def.steering)
    }

    /// The position of the activation that plays a montage.
    fn player_of(&self, who: ActorIndex, play: Id) -> Option<usize> {
        let plays_it = |item: &Bound| matches!(item, Bound::Play(bound) if bound.id == play);
        let mut running = self.local(who).running.iter();
        running.position(|running| running.bound.iter().any(plays_it))
    }

    /// A client steers only what an ability of its own plays, and only if it could end that
    /// ability. Stopping is cancelling by another name, so it is held to the same rules.
    pub(crate) fn steer_for_client(
        &mut self,
        who: ActorIndex,
        op: &MontageOp,
    ) -> Result<(), Error> {
        let running = self.activation(who, self.player_of(who, op.play()).ok_or(Refusal::Policy)?);
        let info = running.grant.info(self.schema);
        let stops = matches!(op, MontageOp::Stop(_));
        if running.link.side != crate::ability::Side::Follower
            || !info.security.client_ends()
            || info.def.steering == Steering::Forbidden
            || matches!(op, MontageOp::Play(_) | MontageOp::Unsteer(_))
            || (stops && info.def.ignore_client_cancel)
        {
            return Err(Refusal::Policy.into());
        }
        if stops && !running.cancellable {
            return Err(Refusal::Uncancellable.into());
        }
        self.change_montage(who, op, Steerer::Client(info.def.steering))
    }
}
