//! A client steering one of its montages: asking on one side, and allowing on the other.

use super::message::Order;
use crate::ability::{Activation, Bound, Side};
use crate::error::{Error, Refusal};
use crate::handle::{ActorId, ActorIndex, Id};
use crate::montage::{MontageControl, MontageOp, Steerer, check_rate};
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
        if self.store.is_authority() || self.store.window.mode != Mode::Closed {
            return self.steer_montage(actor, op);
        }
        let playing = self.state(who).montages.with_id(op.play());
        if playing.is_none_or(|playing| playing.local) {
            return self.change_montage(who, &op, Steerer::Trusted);
        }
        self.store.require_control(who)?;
        let player = self.player_of(who, op.play());
        let policy = player.map(|running| running.grant.info(self.schema).def.montage_control);
        let policy = policy.unwrap_or_default();
        if policy == MontageControl::Forbidden {
            return Err(Refusal::Policy.into());
        }
        self.command(who, Order::Montage(op.clone()), 0, None)?;
        self.steer_montage_as(actor, op, Steerer::Client(policy))
    }

    /// The activation that plays a montage, if one does.
    fn player_of(&self, who: ActorIndex, play: Id) -> Option<&Activation> {
        let plays_it = |item: &Bound| matches!(item, Bound::Play(bound) if bound.id == play);
        let mut running = self.store.all_running(who);
        running.find(|running| running.bound.iter().any(plays_it))
    }

    /// A client steers only what an ability of its own plays, and only if it could end that
    /// ability. Stopping is cancelling by another name, so it is held to the same rules.
    pub(in crate::net) fn steer_for_client(
        &mut self,
        who: ActorIndex,
        op: &MontageOp,
    ) -> Result<(), Error> {
        let running = self.player_of(who, op.play()).ok_or(Refusal::Policy)?;
        let info = running.grant.info(self.schema);
        let stops = matches!(op, MontageOp::Stop(_));
        if running.link.side != Side::Follower
            || !info.security.client_ends()
            || info.def.montage_control == MontageControl::Forbidden
            || matches!(op, MontageOp::Play(_) | MontageOp::Unsteer(_))
            || (stops && info.def.ignore_client_cancel)
        {
            return Err(Refusal::Policy.into());
        }
        if stops && !running.cancellable {
            return Err(Refusal::Uncancellable.into());
        }
        self.change_montage(who, op, Steerer::Client(info.def.montage_control))
    }
}
