//! Telling a client's copy of a task what woke the server's, where it could not have seen that.

use super::Stir;
use crate::error::Refusal;
use crate::event::Event;
use crate::handle::{ActorIndex, Id};
use crate::name::Named;
use crate::net::{News, Waking};
use crate::runtime::Run;

impl Run<'_> {
    /// On a server, when a task has fired for the `fired`th time.
    pub(super) fn pass_on(
        &mut self,
        who: ActorIndex,
        position: usize,
        (task, fired): (u64, u32),
        stir: &Stir,
    ) {
        let (activation, own) = (self.activation(who, position), self.store.id(who));
        // Input that came before the client heard of the start found no task there.
        let late = activation.link.announced;
        let cause = match *stir {
            Stir::Event(Event::Gameplay { actor, ref event }) => {
                return self.tell_owner_about(who, actor, News::event(event));
            }
            Stir::Event(Event::EffectApplied {
                actor,
                effect,
                handle: None,
                source,
            }) if actor == own => Waking::Applied(effect, source),
            Stir::Event(Event::EffectRefused {
                actor,
                effect,
                source,
                reason: Refusal::Immune { effect: ref ward },
            }) if actor == own => Waking::Blocked(effect, source, ward.id),
            Stir::Pressed if late => Waking::Pressed,
            Stir::Released(held) if late => Waking::Released(held),
            Stir::Confirmed if late => Waking::Confirmed,
            Stir::Declined if late => Waking::Declined,
            _ => return,
        };
        let activation = activation.id;
        let news = News::Woke {
            activation,
            task,
            fired,
            cause,
        };
        self.tell_owner(who, news);
    }

    /// On a client: wakes the task, unless it has fired as often by itself.
    pub(crate) fn catch_up_task(
        &mut self,
        who: ActorIndex,
        id: Id,
        (task, fired): (u64, u32),
        cause: Waking,
    ) {
        let is_behind = |position| {
            let mut tasks = self.activation(who, position).tasks.iter();
            tasks.any(|waiting| waiting.id == task && waiting.fired < fired)
        };
        if !self.running(who, id).is_some_and(is_behind) {
            return;
        }
        let actor = self.store.id(who);
        let stir = match cause {
            Waking::Pressed => Stir::Pressed,
            Waking::Released(held) => Stir::Released(held),
            Waking::Confirmed => Stir::Confirmed,
            Waking::Declined => Stir::Declined,
            Waking::Applied(effect, source) => Stir::Event(Event::EffectApplied {
                actor,
                effect,
                handle: None,
                source,
            }),
            Waking::Blocked(effect, source, ward) => {
                let known = self.schema.effects.find(ward.hash).map(|it| it.id.clone());
                let ward = known.unwrap_or_else(|| Named::new(ward, &ward.to_string()));
                let reason = Refusal::Immune { effect: ward };
                Stir::Event(Event::EffectRefused {
                    actor,
                    effect,
                    source,
                    reason,
                })
            }
        };
        self.poll_task(who, id, task, &stir);
    }
}
