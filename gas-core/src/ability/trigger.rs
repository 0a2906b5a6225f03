//! Tags and gameplay events starting and cancelling abilities.

use super::{Ending, Selection};
use crate::role::{News, Order};
use crate::runtime::{AbilityJob, Label, Run};
use crate::{Error, Event, EventKinds, GameplayEvent, Refusal, Tag, Trigger};

impl Run<'_> {
    pub(crate) fn tag_reaches_abilities(&mut self, at: u32, tag: Tag, gained: bool) {
        let same = |other: &Tag| self.schema.tags.find(*other) == self.schema.tags.find(tag);
        if !gained {
            // By grant, to catch an activation that is still in the queue.
            for i in 0..self.w.more(at).grants.len() {
                let grant = &self.w.more(at).grants[i];
                let mut triggers = grant.info(self.schema).def.triggers.iter();
                if triggers
                    .any(|trigger| matches!(trigger, Trigger::TagPresent(held) if same(held)))
                {
                    let job = AbilityJob::End(Selection::Grant(grant.id), Ending::RULED);
                    self.queue_ability(at, Label::Tag(tag), job);
                }
            }
            return;
        }
        for i in 0..self.w.local(at).running.len() {
            let running = self.activation(at, i);
            let def = &running.grant.info(self.schema).def;
            if def.cancelled_by.iter().any(same) {
                let job = AbilityJob::End(Selection::Only(running.id), Ending::RULED);
                self.queue_ability(at, Label::Tag(tag), job);
            }
        }
        self.trigger_where(at, None, |trigger| match trigger {
            Trigger::TagAdded(held) | Trigger::TagPresent(held) => same(held),
            _ => false,
        });
    }

    fn trigger_where(
        &mut self,
        at: u32,
        event: Option<&std::sync::Arc<GameplayEvent>>,
        fires: impl Fn(&Trigger) -> bool,
    ) {
        for i in 0..self.w.more(at).grants.len() {
            let grant = &self.w.more(at).grants[i];
            if grant.info(self.schema).def.triggers.iter().any(&fires) {
                self.trigger(at, grant.id, grant.ability, event.cloned());
            }
        }
    }

    pub(crate) fn send_event_for_game(
        &mut self,
        at: u32,
        mut event: GameplayEvent,
    ) -> Result<(), Error> {
        if self.w.is_client() {
            event.check(self.schema)?;
            if self.w.actor(at).owner.is_none() {
                return Err(Refusal::NotOwner.into());
            }
            if !self.schema.takes_from_client(&event) {
                return Err(Error::NotAuthority);
            }
            event.instigator = Some(self.w.id(at));
            self.command(
                at,
                Order::Event(event.clone()),
                self.w.outer_window.key,
                None,
            )?;
        }
        self.send_event(at, event)
    }

    pub(crate) fn send_event(&mut self, at: u32, mut event: GameplayEvent) -> Result<(), Error> {
        event.check(self.schema)?;
        let tree = &self.schema.tags;
        let tag = event.tag.ok_or_else(|| {
            Error::invalid("an event that is sent needs a tag: make it with `GameplayEvent::new`")
        })?;
        event.tag = Some(tree.info(tree.id(tag)?).tag.id);
        event.id = self.fresh_id(at, tag.hash).0;
        if self.w.is_client() && (self.w.actor(at).owner.is_none() || self.leaves_to_server(at)) {
            return Ok(());
        }
        self.w.mark_seen(crate::handle::Id(event.id));
        let event = self.w.share_event(event);
        if event.to_owner {
            self.tell_owner(at, News::event(&event));
        }
        self.emit(at, EventKinds::GAMEPLAY, |actor| Event::Gameplay {
            actor,
            event: event.clone(),
        });
        self.trigger_where(
            at,
            Some(&event),
            |trigger| matches!(trigger, Trigger::Event(wanted) if tree.satisfies(tag, *wanted)),
        );
        Ok(())
    }
}

impl crate::schema::SchemaData {
    pub(crate) fn takes_from_client(&self, event: &GameplayEvent) -> bool {
        self.tags
            .overlaps(event.tag.as_slice(), &self.client_events)
    }
}
