//! A client hearing that the server started or ended an ability, or sent an event.

use smallvec::SmallVec;

use super::reconcile::BEHIND;
use crate::ability::{Attempt, END_STEP, Ending, Side};
use crate::handle::Id;
use crate::montage::MontageOp;
use crate::role::message::{News, Notice};
use crate::role::replica::Doubt;
use crate::runtime::{Op, Run};
use crate::{AbilityDef, Event, EventKinds, NetPolicy, Trigger};

/// How many ticks ahead of the client a notice may be, and still wait for its tick.
const MAX_LEAD: u64 = 2;

impl Run<'_> {
    /// Acts on the ends among the waiting notices ahead of their turn, so that an end and the
    /// rejection or update that comes with it make one correction.
    pub(super) fn roll_back_unreached(&mut self) {
        let notices = self
            .w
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
            .w
            .replica_mut()
            .into_iter()
            .flat_map(|replica| &mut replica.log);
        log.filter(|logged| logged.window.activation == activation)
            .for_each(|logged| logged.doubt = Doubt::None);
    }

    /// A notice never comes before its actor's state, so an actor that is missing is gone for good.
    pub(super) fn hear_notices(&mut self) {
        // Between turns the server is ahead, and what it did waits until the client has ticked too.
        let soon = self.w.now + 1..=self.w.now + MAX_LEAD;
        while let Some(notice) = self.w.replica_mut().and_then(|replica| {
            replica
                .notices
                .pop_front_if(|notice| !soon.contains(&notice.tick))
        }) {
            let Some(at) = self.w.find(notice.actor) else {
                self.hear_of_absent(notice);
                continue;
            };
            let oldest = self
                .w
                .now
                .saturating_sub(2 * u64::from(self.schema.tick_rate));
            (self.w.at, self.w.window) = (notice.tick.clamp(oldest, self.w.now), BEHIND);
            self.hear(at, notice);
            self.run_reactions(at);
        }
    }

    /// An event that was sent to an actor just before it went still reaches the game.
    fn hear_of_absent(&mut self, Notice { actor, news, .. }: Notice) {
        if let News::Event { id, event } = news
            && event.to_owner
            && !self.w.has_seen(id)
            && event.check(self.schema).is_ok()
            && self.w.events.kept.contains(EventKinds::GAMEPLAY)
        {
            self.w.mark_seen(id);
            let event = self.w.share_event(event);
            self.w.events.fresh.push(Event::Gameplay { actor, event });
        }
    }

    /// Asks the engine for a target, or else the game, as a task that ran here would.
    fn aim_for_server(&mut self, at: u32, activation: Id, ability: u32) {
        let Some(ability) = self
            .schema
            .abilities
            .get(ability as usize)
            .map(|info| info.id.id)
        else {
            return;
        };
        let (owner, activation) = (self.w.id(at), self.activation_handle(at, activation));
        self.w.at = self.w.now;
        match crate::host::ask(self.host, crate::task::PickTarget { owner, ability }) {
            Ok(Some(target)) => _ = self.forward_target(at, &target),
            _ => self.emit(at, EventKinds::ABILITIES, |actor| Event::TargetRequested {
                actor,
                ability,
                activation,
            }),
        }
    }

    /// Whether an ability runs only while a tag is held, and none of those is held any more.
    fn has_lost_its_tag(&self, at: u32, def: &AbilityDef) -> bool {
        let lost = |trigger: &Trigger| matches!(trigger, Trigger::TagPresent(tag) if !self.view().actor_at(at).has_tag(*tag));
        !def.triggers.is_empty() && def.triggers.iter().all(lost)
    }

    fn hear(&mut self, at: u32, Notice { tick, news, .. }: Notice) {
        match news {
            News::Start { activation, .. } if self.w.has_seen(activation) => {
                self.running(at, activation)
                    .into_iter()
                    .for_each(|position| self.activation_mut(at, position).commanded = true);
            }
            News::Start {
                activation,
                grant,
                event,
                by_input,
                by_rule,
            } => {
                if self.w.actor(at).owner.is_none()
                    || !grant.is_valid(self.schema)
                    || event
                        .as_ref()
                        .is_some_and(|event| event.check(self.schema).is_err())
                {
                    return;
                }
                let (ability, event) =
                    (grant.ability, event.map(|event| self.w.share_event(event)));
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
                            && self.has_lost_its_tag(at, def) =>
                    {
                        Ok(())
                    }
                    // The server revoked it as it passed it on.
                    NetPolicy::LocalOnly if grant.leaving => {
                        self.start(at, grant, Side::Solo, false, &attempt)
                    }
                    NetPolicy::LocalOnly => {
                        self.activate_or_report(at, attempt);
                        Ok(())
                    }
                    _ => self.start(at, grant, Side::Driver, true, &attempt),
                };
                if let Err(error) = started {
                    self.report_step(at, ability, error);
                }
            }
            News::Woke {
                activation,
                task,
                fired,
                cause,
            } => self.catch_up_task(at, activation, (task, fired), cause),
            News::Ended {
                activation,
                steps,
                cancelled,
            } => {
                self.unlog_unreached(activation, steps, tick);
                if let Some(position) = self.running(at, activation) {
                    self.activation_mut(at, position).tick = self.w.at;
                    self.finish(
                        at,
                        position,
                        Ending {
                            cancelled,
                            ..Ending::FORCED
                        },
                    );
                }
            }
            News::Event { id, event }
                if !self.w.has_seen(id) && event.check(self.schema).is_ok() =>
            {
                self.w.mark_seen(id);
                let event = self.w.share_event(event);
                self.emit(at, EventKinds::GAMEPLAY, |actor| Event::Gameplay {
                    actor,
                    event,
                });
            }
            News::Event { .. } => {}
            News::WantsTarget {
                activation,
                ability,
            } => self.aim_for_server(at, activation, ability),
            // It holds any only if the actor is its own again.
            News::Disowned => {
                for input in self.held_inputs(at) {
                    self.w.at = self.w.now;
                    _ = self
                        .signal_from_game(self.w.id(at), crate::ability::Signal::Release(input));
                }
            }
        }
    }
}
