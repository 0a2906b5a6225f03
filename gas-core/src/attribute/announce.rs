//! Telling the game of sets, and of values, that have come into its view or left it.

use crate::handle::ActorIndex;
use crate::runtime::Run;
use crate::{Cause, Event, EventKinds};

impl Run<'_> {
    /// Announces a set that the actor has gained, and each value of it that is not its default.
    pub(crate) fn announce_set(&mut self, who: ActorIndex, set: u16, cause: Cause) {
        let table = &self.schema.attributes;
        let id = table.sets[usize::from(set)].set.id;
        self.tell_game(who, EventKinds::ATTRIBUTES, |actor| Event::SetAdded {
            actor,
            set: id,
        });
        for info in table.of_set(set).iter().filter(|info| !info.def.meta) {
            let new = self
                .store
                .state(who)
                .attributes
                .get(info.place)
                .map_or(f32::NAN, |slot| slot.current);
            self.announce_sight(who, info, (f32::NAN, new), cause);
        }
    }

    /// Announces a value that can be read on one side of a change only. On the other it is NaN,
    /// and counts as its default.
    pub(crate) fn announce_sight(
        &mut self,
        who: ActorIndex,
        info: &super::AttributeInfo,
        (old, new): (f32, f32),
        cause: Cause,
    ) {
        let [old, new] = [old, new].map(|value| {
            if value.is_nan() {
                info.def.default
            } else {
                value
            }
        });
        if old != new {
            let attribute = info.attribute.id;
            self.tell_game(who, EventKinds::ATTRIBUTES, |actor| {
                Event::AttributeChanged {
                    actor,
                    attribute,
                    old,
                    new,
                    cause,
                }
            });
        }
    }
}
