//! How an actor's attributes are sent, announced and saved.

use smallvec::SmallVec;

use super::history::Past;
use super::values::SentValues;
use super::{AttributeInfo, AttributeStore, Notify, NotifyCx, Slot};
use crate::delta::DecodeError;
use crate::error::Error;
use crate::event::{Cause, emit, tell_game};
use crate::handle::ActorIndex;
use crate::id::{Attribute, SetId};
use crate::net::Viewer;
use crate::net::{Meter, expect};
use crate::runtime::{ActorRef, Run};
use crate::save::{Arrival, LoadError, NameKind, Names, Restoring, record, require};
use crate::schema::SchemaData;
use crate::state::{Diff, Part, Received};
use crate::time::LAST_TICK;

record! {
    #[derive(Default)]
    SavedAttributes {
        sets: Vec<SetId>,
        /// Base and current values.
        values: Vec<(Attribute, f32, f32)>,
        history: Vec<(Attribute, u64, f32)>,
    }
}

impl Part for AttributeStore {
    type Sent = SentValues;
    type Saved = SavedAttributes;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        sent.follow(actor, viewer, version)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        let known = |&set: &u16| usize::from(set) < schema.attributes.sets.len();
        expect(
            received.sets.is_sorted_by(|a, b| a < b) && received.sets.iter().all(known),
            "attribute set",
        )
    }

    fn install(
        run: &mut Run<'_>,
        who: ActorIndex,
        received: &Received<Self>,
        tick: u64,
        before: &Self,
    ) {
        let (table, arena) = (&run.schema.attributes, run.store.change_values(who));
        let sets: SmallVec<[_; 16]> = received
            .sets
            .iter()
            .map(|&set| (set, table.of_set(set).len() as u16))
            .collect();
        let infos = received.sets.iter().flat_map(|&set| table.of_set(set));
        for (slot, info) in arena.lay_out(who, &sets).iter_mut().zip(infos) {
            *slot = Slot::of(if info.def.meta { 0.0 } else { f32::NAN });
        }
        for &(attribute, slot) in &received.values {
            if let Some(position) = arena.of(who).position(table.info(attribute).place) {
                *arena.slot_mut(position) = slot;
            }
        }
        if table.any_history {
            run.rewrite_history(who, tick, before.slots());
        }
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        for (info, Slot { base, current }) in actor.slots() {
            if viewer.map_or(!base.is_nan(), |viewer| info.def.audience.includes(viewer)) {
                lines.push(format!("{} = {current} from {base}", info.attribute));
            }
        }
        let sets = actor.values().sets();
        lines.extend(sets.map(|set| {
            format!(
                "the set {}",
                actor.view.schema.attributes.sets[usize::from(set)].set
            )
        }));
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let (who, table, old_table) = (diff.who, &run.schema.attributes, &diff.schema.attributes);
        let cause = if diff.is_reload() {
            Cause::Direct
        } else {
            Cause::Replicated
        };
        // A set whose attributes are not those it had goes, and comes again.
        let is_same = |old: u16, new: u16| {
            let (was, is) = (old_table.of_set(old), table.of_set(new));
            let has = |info: &AttributeInfo| {
                table
                    .find(info.attribute.id)
                    .is_some_and(|place| place.set == new)
            };
            if std::ptr::eq(old_table, table) {
                old == new
            } else {
                was.len() == is.len() && was.iter().all(has)
            }
        };
        let before = diff.before.attributes.slots();
        let after: SmallVec<[_; 16]> = run.values(who).sets().collect();
        for old in before.sets() {
            if !after.iter().any(|&new| is_same(old, new)) {
                tell_game!(run, who => SetRemoved { set: old_table.sets[usize::from(old)].set.id });
            }
        }
        for set in after {
            let had_set = before.sets().any(|old| is_same(old, set));
            if !had_set && !diff.is_first() {
                run.announce_set(who, set, cause);
            }
            for info in table.of_set(set) {
                let old = old_table
                    .find(info.attribute.id)
                    .and_then(|place| before.get(place));
                let values = (
                    old.map_or(f32::NAN, |slot| slot.current),
                    run.values(who)
                        .get(info.place)
                        .map_or(f32::NAN, |slot| slot.current),
                );
                if had_set && (diff.is_reload() || values.0.is_nan() != values.1.is_nan()) {
                    run.announce_sight(who, info, values, cause);
                }
                if !diff.is_reload() && !values.1.is_nan() {
                    run.announce_replicated(diff, info, values);
                }
            }
        }
        if let Some(received) = run.store.received_mut(who) {
            received.attributes.fresh.clear();
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let table = &actor.view.schema.attributes;
        let sets = actor
            .values()
            .sets()
            .map(|set| &table.sets[usize::from(set)].set);
        sets.clone()
            .for_each(|set| names.add(NameKind::Set, set.name()));
        let mut values = Vec::with_capacity(actor.values().all().len());
        for (info, slot) in actor.slots().filter(|(info, _)| !info.def.meta) {
            names.add(NameKind::Attribute, info.attribute.name());
            values.push((info.attribute.id, slot.base, slot.current));
        }
        let past = |past: &Past| {
            (
                table.info(past.attribute).attribute.id,
                past.tick,
                past.before,
            )
        };
        Ok(SavedAttributes {
            sets: sets.map(|set| set.id).collect(),
            values,
            history: actor.local().history.iter().map(past).collect(),
        })
    }

    fn carry(saved: &mut Self::Saved, to: &mut Arrival<'_>) {
        saved
            .history
            .iter_mut()
            .for_each(|past| past.1 = to.shift.tick(past.1));
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        let table = &to.run.schema.attributes;
        let add = |run: &mut Run<'_>, set: u16| {
            if run.values(who).start(set).is_none() {
                run.store.change_values(who).insert(
                    who,
                    set,
                    table
                        .of_set(set)
                        .iter()
                        .map(|info| Slot::of(info.def.default)),
                );
            }
        };
        for set in saved.sets {
            if let Some(set) = to.find(NameKind::Set, set.hash, table.set_id(set).ok())? {
                add(to.run, set);
            }
        }
        for (attribute, base, current) in saved.values {
            require(base.is_finite() && current.is_finite(), "an attribute")?;
            if let Some(place) =
                to.find(NameKind::Attribute, attribute.hash, table.find(attribute))?
            {
                // A rename may have moved it into a set that the actor lacked.
                add(to.run, place.set);
                if let Some(position) = to
                    .run
                    .values(who)
                    .position(place)
                    .filter(|_| !table.info(place.id).def.meta)
                {
                    *to.run.store.change_values(who).slot_mut(position) = Slot { base, current };
                }
            }
        }

        to.run.restore_thresholds(who);
        for (attribute, tick, before) in saved.history {
            require(
                tick <= LAST_TICK && before.is_finite(),
                "the history of an attribute",
            )?;
            let past = table.find(attribute).map(|place| Past {
                tick,
                attribute: place.id,
                before,
            });
            to.run.store.local_mut(who).history.0.extend(past);
        }
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        sent.measure(meter);
    }
}

impl Run<'_> {
    /// Announces a set that the actor has gained, and each value of it that is not its default.
    pub(super) fn announce_set(&mut self, who: ActorIndex, set: u16, cause: Cause) {
        if !self
            .store
            .events
            .kept
            .contains(crate::event::kind_of::SetAdded)
        {
            return;
        }
        let table = &self.schema.attributes;
        tell_game!(self, who => SetAdded { set: table.sets[usize::from(set)].set.id });
        for info in table.of_set(set).iter().filter(|info| !info.def.meta) {
            let new = self.values(who).get(info.place).unwrap_or_default();
            self.announce_sight(who, info, (f32::NAN, new.current), cause);
        }
    }

    /// Tells the game alone of a value that reads otherwise though nothing happened to it. NaN is a
    /// value that cannot be read, which counts as its default.
    fn announce_sight(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        values: (f32, f32),
        cause: Cause,
    ) {
        let [old, new] = [values.0, values.1].map(|value| {
            if value.is_nan() {
                info.def.default
            } else {
                value
            }
        });
        if old != new {
            tell_game!(self, who => AttributeChanged { attribute: info.attribute.id, old, new, cause });
        }
    }

    fn announce_replicated(
        &mut self,
        diff: &mut Diff<'_>,
        info: &AttributeInfo,
        (old, new): (f32, f32),
    ) {
        let changed = !old.is_nan() && old != new;
        let correction = changed && diff.differs(info.attribute.hash);
        if changed {
            let cause = if correction {
                Cause::Correction
            } else {
                Cause::Replicated
            };
            emit!(self, diff.who => AttributeChanged { attribute: info.attribute.id, old, new, cause });
        }
        let Some((_, when)) = &info.def.hooks.rep_notify else {
            return;
        };
        let old = if old.is_nan() { info.def.default } else { old };
        let fresh = self
            .store
            .received_mut(diff.who)
            .is_some_and(|received| received.attributes.fresh.contains(&info.place.id));
        if old != new || (*when == Notify::Always && fresh) {
            diff.notifies.push((info.place.id, old, correction));
        }
    }

    /// Runs the `rep_notify` hooks that announcing has left for last.
    pub(crate) fn notify_attributes(&mut self, diff: &Diff<'_>) {
        for &(attribute, old, correction) in &diff.notifies {
            let info = self.schema.attributes.info(attribute);
            if let Some((hook, _)) = &info.def.hooks.rep_notify {
                hook(
                    NotifyCx::new(self.reborrow(), diff.who, info.place.set, correction),
                    old,
                );
            }
        }
    }
}
