//! A client hearing that the server started or ended an ability, or sent an event.

use super::reconcile::BEHIND;
use crate::ability::{
    AbilityDef, Attempt, END_STEP, Ender, Ending, GameplayEvent, NetPolicy, Side, Signal, Trigger,
};
use crate::event::{Event, EventKinds, emit};
use crate::handle::{ActorIndex, Id};
use crate::montage::MontageOp;
use crate::net::client::replica::Doubt;
use crate::net::shared::message::{Ended, News, Notice, Start};
use crate::runtime::{Op, Run};

/// How many ticks ahead of the client a notice may be, and still wait for its tick.
const MAX_LEAD: u64 = 2;

impl Run<'_> {
    /// Acts on the ends among the waiting notices ahead of their turn, so that an end and the
    /// rejection or update that comes with it make one correction.
    pub(super) fn roll_back_unreached(&mut self) {
        let mut i = 0;
        while let Some(replica) = self.store.replica()
            && let Some(notice) = replica.notices.get(i)
        {
            if let News::Ended(ended) = &notice.news {
                self.unlog_unreached(
                    &Ended {
                        fields: None,
                        ..*ended
                    },
                    notice.tick,
                );
            }
            i += 1;
        }
    }

    /// Drops what an activation did here that it did not on the server, where it ended at `tick`.
    /// What only cleans up after it stays.
    fn unlog_unreached(&mut self, ended: &Ended, tick: u64) {
        self.judge(ended.activation, ended.steps, ended.trail);
        self.unlog(true, |_, logged| {
            let ending = logged.window.step == END_STEP;
            let cleans_up = match logged.op {
                Op::Release(_) | Op::RemoveCue(_) | Op::Montage(MontageOp::Stop(_), _) => true,
                Op::Remove(..) => ending,
                _ => false,
            };
            let unreached = if ending {
                logged.tick > tick
            } else {
                logged.window.step > ended.steps
            };
            logged.window.activation == ended.activation && unreached && !cleans_up
        });
        self.store.with_replica(|replica| {
            let log = replica.log.iter_mut();
            log.filter(|logged| logged.window.activation == ended.activation)
                .for_each(|logged| logged.doubt = Doubt::None);
        });
    }

    /// A notice never comes before its actor's state, so an actor that is missing is gone for good.
    pub(super) fn hear_notices(&mut self) {
        // Between turns the server is ahead, and what it did waits until the client has ticked too.
        let soon = self.store.now + 1..=self.store.now + MAX_LEAD;
        let is_due = |notice: &mut Notice| !soon.contains(&notice.tick);
        while let Some(replica) = self.store.replica_mut()
            && let Some(notice) = replica.notices.pop_front_if(is_due)
        {
            let Some(who) = self.store.find(notice.actor) else {
                self.hear_of_absent(notice);
                continue;
            };
            self.store.effective_tick = notice.tick.clamp(self.recent_past(), self.store.now);
            self.store.window = BEHIND;
            self.hear(who, notice);
            self.run_reactions(who);
        }
    }

    /// An event that was sent to an actor just before it went still reaches the game.
    fn hear_of_absent(&mut self, Notice { actor, news, .. }: Notice) {
        if let News::Event { id, event } = news
            && event.to_owner
            && self.is_new_event(id, &event)
        {
            let event = self.store.share_event(event);
            self.tell_game(EventKinds::GAMEPLAY, || Event::Gameplay { actor, event });
        }
    }

    /// Whether an event is valid and has not been shown yet. It then counts as shown.
    fn is_new_event(&mut self, id: Id, event: &GameplayEvent) -> bool {
        event.check(self.schema).is_ok() && self.store.see_first(id)
    }

    /// Asks the engine for a target, or else the game, as a task that ran here would.
    fn aim_for_server(&mut self, who: ActorIndex, activation: Id, ability: u32) {
        let Some(info) = self.schema.abilities.get(ability as usize) else {
            return;
        };
        let ability = info.id.id;
        let (owner, activation) = (self.store.id(who), self.activation_handle(who, activation));
        self.store.effective_tick = self.store.now;
        match crate::host::ask(self.host, crate::task::PickTarget { owner, ability }) {
            Ok(Some(target)) => _ = self.forward_target(who, &target),
            _ => emit!(self, who => TargetRequested { ability, activation }),
        }
    }

    /// Whether an ability runs only while a tag is held, and none of those is held any more.
    fn has_lost_its_tag(&self, who: ActorIndex, def: &AbilityDef) -> bool {
        let actor = self.view().actor_at(who);
        let lost =
            |trigger: &Trigger| matches!(trigger, Trigger::TagPresent(tag) if !actor.has_tag(*tag));
        !def.triggers.is_empty() && def.triggers.iter().all(lost)
    }

    fn hear_start(&mut self, who: ActorIndex, start: Start) {
        let (id, grant) = (start.activation, start.grant);
        if self.store.has_seen(id) {
            // It was predicted here, and now the server is known to run it too.
            if let Some(position) = self.running(who, id) {
                self.activation_mut(who, position).link.commanded = true;
            }
            return;
        }
        let is_valid = |event: &GameplayEvent| event.check(self.schema).is_ok();
        let valid = grant.is_valid(self.schema) && start.event.iter().all(is_valid);
        if !valid || self.store.actor(who).owner().is_none() {
            return;
        }
        let attempt = Attempt {
            id,
            event: start.event.map(|event| self.store.share_event(event)),
            by_input: start.by_input,
            ..Attempt::by_game(grant.id)
        };
        let (ability, def) = (grant.ability, &grant.info(self.schema).def);
        let by_tag = start.by_rule && attempt.event.is_none() && !grant.activate;
        let started = match def.net {
            NetPolicy::LocalOnly if by_tag && self.has_lost_its_tag(who, def) => return,
            // The server revoked it as it passed it on.
            NetPolicy::LocalOnly if grant.leaving => {
                self.start(who, grant, Side::Solo, false, attempt.id, &attempt)
            }
            NetPolicy::LocalOnly => {
                self.activate_or_report(who, attempt);
                return;
            }
            _ => self.start(who, grant, Side::Driver, true, attempt.id, &attempt),
        };
        if let Err(error) = started {
            self.report_step(who, ability, error);
        }
    }

    fn hear(&mut self, who: ActorIndex, Notice { tick, news, .. }: Notice) {
        match news {
            News::Start(start) => self.hear_start(who, start),
            News::Woke {
                activation,
                task,
                fired,
                cause,
            } => self.catch_up_task(who, activation, (task, fired), cause),
            News::Ended(ended) => {
                self.unlog_unreached(&ended, tick);
                if let Some(position) = self.running(who, ended.activation) {
                    self.activation_mut(who, position).tick = self.store.effective_tick;
                    let (cancelled, by) = (ended.cancelled, Ender::Force);
                    self.finish(who, position, Ending { cancelled, by });
                }
                if let Some((grant, fields)) = &ended.fields {
                    let last_run = self.store.with_replica(|replica| replica.last_run);
                    self.correct_fields(
                        who,
                        ended.activation,
                        ended.steps,
                        (*grant, fields),
                        last_run,
                    );
                }
            }
            News::Event { id, event } => {
                if self.is_new_event(id, &event) {
                    let event = self.store.share_event(event);
                    emit!(self, who => Gameplay { event });
                }
            }
            News::WantsTarget {
                activation,
                ability,
            } => self.aim_for_server(who, activation, ability),
            News::Spawn(..) => {}
            // The client holds inputs of this actor only if it has been given the actor back since.
            News::Disowned => {
                for input in self.held_inputs(who) {
                    self.store.effective_tick = self.store.now;
                    _ = self.signal_from_game(self.store.id(who), Signal::Release(input));
                }
            }
        }
    }
}
