//! A client hearing that the server started or ended an ability, or sent an event.

use smallvec::SmallVec;

use super::reconcile::BEHIND;
use crate::ability::{AbilityDef, Attempt, END_STEP, Ending, NetPolicy, Side, Trigger};
use crate::event::{Event, EventKinds, emit};
use crate::handle::{ActorIndex, Id};
use crate::montage::MontageOp;
use crate::net::client::replica::Doubt;
use crate::net::shared::message::{News, Notice};
use crate::runtime::{Op, Run};

/// How many ticks ahead of the client a notice may be, and still wait for its tick.
const MAX_LEAD: u64 = 2;

impl Run<'_> {
    /// Acts on the ends among the waiting notices ahead of their turn, so that an end and the
    /// rejection or update that comes with it make one correction.
    pub(super) fn roll_back_unreached(&mut self) {
        let notices = self
            .store
            .replica()
            .into_iter()
            .flat_map(|replica| &replica.notices);
        let ends: SmallVec<[_; 4]> = notices
            .filter_map(|notice| match notice.news {
                News::Ended {
                    activation, steps, ..
                } => Some((activation, steps, notice.tick)),
                _ => None,
            })
            .collect();
        for (activation, steps, tick) in ends {
            self.unlog_unreached(activation, steps, tick);
        }
    }

    /// Drops what an activation did here that it did not on the server, where it ended at `tick`
    /// after so many `steps`. What only cleans up after it stays.
    fn unlog_unreached(&mut self, activation: Id, steps: u32, tick: u64) {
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
                logged.window.step > steps
            };
            logged.window.activation == activation && unreached && !cleans_up
        });
        let log = self
            .store
            .replica_mut()
            .into_iter()
            .flat_map(|replica| &mut replica.log);
        log.filter(|logged| logged.window.activation == activation)
            .for_each(|logged| logged.doubt = Doubt::None);
    }

    /// A notice never comes before its actor's state, so an actor that is missing is gone for good.
    pub(super) fn hear_notices(&mut self) {
        // Between turns the server is ahead, and what it did waits until the client has ticked too.
        let soon = self.store.now + 1..=self.store.now + MAX_LEAD;
        while let Some(notice) = self.store.replica_mut().and_then(|replica| {
            replica
                .notices
                .pop_front_if(|notice| !soon.contains(&notice.tick))
        }) {
            let Some(who) = self.store.find(notice.actor) else {
                self.hear_of_absent(notice);
                continue;
            };
            let oldest = self
                .store
                .now
                .saturating_sub(2 * u64::from(self.schema.tick_rate));
            (self.store.effective_tick, self.store.window) =
                (notice.tick.clamp(oldest, self.store.now), BEHIND);
            self.hear(who, notice);
            self.run_reactions(who);
        }
    }

    /// An event that was sent to an actor just before it went still reaches the game.
    fn hear_of_absent(&mut self, Notice { actor, news, .. }: Notice) {
        if let News::Event { id, event } = news
            && event.to_owner
            && !self.store.has_seen(id)
            && event.check(self.schema).is_ok()
        {
            self.store.mark_seen(id);
            let event = self.store.share_event(event);
            self.tell_game(EventKinds::GAMEPLAY, || Event::Gameplay { actor, event });
        }
    }

    /// Asks the engine for a target, or else the game, as a task that ran here would.
    fn aim_for_server(&mut self, who: ActorIndex, activation: Id, ability: u32) {
        let Some(ability) = self
            .schema
            .abilities
            .get(ability as usize)
            .map(|info| info.id.id)
        else {
            return;
        };
        let (owner, activation) = (self.store.id(who), self.activation_handle(who, activation));
        self.store.effective_tick = self.store.now;
        match crate::host::ask(self.host, crate::task::PickTarget { owner, ability }) {
            Ok(Some(target)) => _ = self.forward_target(who, &target),
            _ => emit!(self, who => TargetRequested { ability, activation }),
        }
    }

    /// Whether an ability runs only while a tag is held, and none of those is held any more.
    fn has_lost_its_tag(&self, who: ActorIndex, def: &AbilityDef) -> bool {
        let lost = |trigger: &Trigger| matches!(trigger, Trigger::TagPresent(tag) if !self.view().actor_at(who).has_tag(*tag));
        !def.triggers.is_empty() && def.triggers.iter().all(lost)
    }

    fn hear(&mut self, who: ActorIndex, Notice { tick, news, .. }: Notice) {
        match news {
            News::Start { activation, .. } if self.store.has_seen(activation) => {
                self.running(who, activation)
                    .into_iter()
                    .for_each(|position| self.activation_mut(who, position).link.commanded = true);
            }
            News::Start {
                activation,
                grant,
                event,
                by_input,
                by_rule,
            } => {
                if self.store.actor(who).owner.is_none()
                    || !grant.is_valid(self.schema)
                    || event
                        .as_ref()
                        .is_some_and(|event| event.check(self.schema).is_err())
                {
                    return;
                }
                let ability = grant.ability;
                let event = event.map(|event| self.store.share_event(event));
                let attempt = Attempt {
                    id: activation,
                    event,
                    by_input,
                    ..Attempt::by_game(grant.id)
                };
                let def = &grant.info(self.schema).def;
                let started = match def.net {
                    NetPolicy::LocalOnly
                        if by_rule
                            && attempt.event.is_none()
                            && !grant.activate
                            && self.has_lost_its_tag(who, def) =>
                    {
                        Ok(())
                    }
                    // The server revoked it as it passed it on.
                    NetPolicy::LocalOnly if grant.leaving => {
                        self.start(who, grant, Side::Solo, false, &attempt)
                    }
                    NetPolicy::LocalOnly => {
                        self.activate_or_report(who, attempt);
                        Ok(())
                    }
                    _ => self.start(who, grant, Side::Driver, true, &attempt),
                };
                if let Err(error) = started {
                    self.report_step(who, ability, error);
                }
            }
            News::Woke {
                activation,
                task,
                fired,
                cause,
            } => self.catch_up_task(who, activation, (task, fired), cause),
            News::Ended {
                activation,
                steps,
                cancelled,
            } => {
                self.unlog_unreached(activation, steps, tick);
                if let Some(position) = self.running(who, activation) {
                    self.activation_mut(who, position).tick = self.store.effective_tick;
                    self.finish(
                        who,
                        position,
                        Ending {
                            cancelled,
                            ..Ending::FORCED
                        },
                    );
                }
            }
            News::Event { id, event }
                if !self.store.has_seen(id) && event.check(self.schema).is_ok() =>
            {
                self.store.mark_seen(id);
                let event = self.store.share_event(event);
                emit!(self, who => Gameplay { event });
            }
            News::Event { .. } => {}
            News::WantsTarget {
                activation,
                ability,
            } => self.aim_for_server(who, activation, ability),
            // It holds any only if the actor is its own again.
            News::Disowned => {
                for input in self.held_inputs(who) {
                    self.store.effective_tick = self.store.now;
                    _ = self.signal_from_game(
                        self.store.id(who),
                        crate::ability::Signal::Release(input),
                    );
                }
            }
        }
    }
}
