//! Tags and gameplay events starting and cancelling abilities.

use smallvec::SmallVec;

use super::{AbilityResult, Ending, GameplayEvent, Granted, Group, Selection, Trigger};
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex, Id};
use crate::id::Tag;

use crate::runtime::{Label, Run};

impl Run<'_> {
    pub(crate) fn tag_reaches_abilities(&mut self, who: ActorIndex, tag: Tag, gained: bool) {
        // A spectator has the grants of actors that it does not drive.
        if self.store.require_control(who).is_err() {
            return;
        }
        let (tree, label) = (&self.schema.tags, Label::Tag(tag));
        let same = |other: Tag| tree.find(other) == tree.find(tag);
        if !gained {
            // By grant, to catch an activation that is still in the queue.
            let needs_it = |it: &Trigger| matches!(*it, Trigger::TagPresent(held) if same(held));
            for id in self.triggered(who, needs_it) {
                self.end_later(who, label, Selection::Grant(id), Ending::RULED);
            }
            return;
        }
        for i in 0..self.local(who).running.len() {
            let running = self.activation(who, i);
            let def = &running.grant.info(self.schema).def;
            if def.cancelled_by.iter().copied().any(same) {
                self.end_later(who, label, Selection::Only(running.id), Ending::RULED);
            }
        }
        for id in self.triggered(who, |it| it.owner_tag().is_some_and(same)) {
            self.trigger(who, id, None);
        }
    }

    fn triggered(&self, who: ActorIndex, fires: impl Fn(&Trigger) -> bool) -> SmallVec<[Id; 16]> {
        let wanted = |grant: &Granted| grant.info(self.schema).def.triggers.iter().any(&fires);
        self.grants_in(who, Group::Triggered, wanted)
    }

    pub(crate) fn send_event_for_game(
        &mut self,
        who: ActorIndex,
        mut event: GameplayEvent,
    ) -> Result<(), Error> {
        self.forward_event(who, &mut event)?;
        self.send_event(who, event)
    }

    /// An actor that is gone is skipped.
    pub(super) fn send_event_to(&mut self, actor: ActorId, event: GameplayEvent) -> AbilityResult {
        (self.store.find(actor)).map_or(Ok(()), |who| self.send_event(who, event))
    }

    pub(crate) fn send_event(
        &mut self,
        who: ActorIndex,
        mut event: GameplayEvent,
    ) -> Result<(), Error> {
        event.check(self.schema)?;
        let tree = &self.schema.tags;
        let tag = event.tag.ok_or_else(|| {
            Error::invalid("an event that is sent needs a tag: make it with `GameplayEvent::new`")
        })?;
        event.tag = Some(tree.info(tree.id(tag)?).tag.id);
        event.id = self.fresh_id(who, tag.hash).0;
        if self.store.require_control(who).is_err() || self.leaves_to_server(who) {
            return Ok(());
        }
        self.store.mark_seen(Id(event.id));
        let event = self.store.share_event(event);
        if event.is_replicated() {
            self.share_with_audience(who, &event);
        }
        emit!(self, who => Gameplay { event: event.clone() });
        let fires = |wanted| tree.satisfies(tag, wanted);
        for id in self.triggered(who, |it| it.event_tag().is_some_and(fires)) {
            self.trigger(who, id, Some(event.clone()));
        }
        Ok(())
    }
}
