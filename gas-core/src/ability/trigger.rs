//! Tags and gameplay events starting and cancelling abilities.

use super::{Ending, GameplayEvent, Selection, Trigger};
use crate::error::Error;
use crate::event::emit;
use crate::handle::ActorIndex;
use crate::id::Tag;
use crate::net::News;
use crate::runtime::{AbilityJob, Label, Run};

impl Run<'_> {
    pub(crate) fn tag_reaches_abilities(&mut self, who: ActorIndex, tag: Tag, gained: bool) {
        let same = |other: &Tag| self.schema.tags.find(*other) == self.schema.tags.find(tag);
        if !gained {
            // By grant, to catch an activation that is still in the queue.
            for i in 0..self.state(who).grants.len() {
                let grant = &self.state(who).grants[i];
                let mut triggers = grant.info(self.schema).def.triggers.iter();
                if triggers
                    .any(|trigger| matches!(trigger, Trigger::TagPresent(held) if same(held)))
                {
                    let job = AbilityJob::End(Selection::Grant(grant.id), Ending::RULED);
                    self.queue_ability(who, Label::Tag(tag), job);
                }
            }
            return;
        }
        for i in 0..self.local(who).running.len() {
            let running = self.activation(who, i);
            let def = &running.grant.info(self.schema).def;
            if def.cancelled_by.iter().any(same) {
                let job = AbilityJob::End(Selection::Only(running.id), Ending::RULED);
                self.queue_ability(who, Label::Tag(tag), job);
            }
        }
        self.trigger_where(who, None, |trigger| match trigger {
            Trigger::TagAdded(held) | Trigger::TagPresent(held) => same(held),
            _ => false,
        });
    }

    fn trigger_where(
        &mut self,
        who: ActorIndex,
        event: Option<&std::sync::Arc<GameplayEvent>>,
        fires: impl Fn(&Trigger) -> bool,
    ) {
        for i in 0..self.state(who).grants.len() {
            let grant = &self.state(who).grants[i];
            if grant.info(self.schema).def.triggers.iter().any(&fires) {
                self.trigger(who, grant.id, grant.ability, event.cloned());
            }
        }
    }

    pub(crate) fn send_event_for_game(
        &mut self,
        who: ActorIndex,
        mut event: GameplayEvent,
    ) -> Result<(), Error> {
        self.forward_event(who, &mut event)?;
        self.send_event(who, event)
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
        self.store.mark_seen(crate::handle::Id(event.id));
        let event = self.store.share_event(event);
        if event.to_owner {
            self.tell_owner(who, News::event(&event));
        }
        emit!(self, who => Gameplay { event: event.clone() });
        self.trigger_where(
            who,
            Some(&event),
            |trigger| matches!(trigger, Trigger::Event(wanted) if tree.satisfies(tag, *wanted)),
        );
        Ok(())
    }
}
