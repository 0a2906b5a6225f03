//! The events that the game has yet to take.

use std::collections::VecDeque;
use std::num::NonZeroU32;

use super::Run;
use crate::event::{Event, EventKinds};
use crate::handle::{ActorId, ActorIndex};

#[derive(Clone)]
pub(crate) struct Events {
    pub(crate) fresh: Fresh,
    /// Those before them, moved here when the game takes events one at a time.
    older: VecDeque<Event>,
    /// How many of the fresh ones `tracing` has been offered.
    traced: usize,
    pub(crate) kept: EventKinds,
    pub(crate) limit: usize,
}

/// New events. It writes over old ones, because `Vec::push` builds an event and then copies it, and
/// events are much of what an application costs.
#[derive(Default)]
pub(crate) struct Fresh {
    places: Vec<Event>,
    len: usize,
    /// Whether any of the first `len` may have something to drop.
    owning: bool,
}

const BLANK: Event = Event::Overflowed { lost: 0 };

impl Fresh {
    #[inline(always)]
    pub(crate) fn push(&mut self, make: impl FnOnce() -> Event) {
        let nobody = ActorId {
            index: ActorIndex(0),
            generation: NonZeroU32::MIN,
            world: 0,
        };
        self.push_on(nobody, |_| make());
    }

    #[inline(always)]
    pub(crate) fn push_on<F: FnOnce(ActorId) -> Event>(&mut self, actor: ActorId, make: F) {
        let len = self.len;
        let place = if len < self.places.len() {
            &mut self.places[len]
        } else {
            self.grow()
        };
        // Called through a pointer, it is optimised before it is inlined, while the compiler still
        // knows that `place` overlaps nothing. The fields are then written straight there.
        // The actor goes in parts, which fit registers.
        let write: fn(&mut Event, _, _, F) = overwrite;
        write(place, (actor.index, actor.generation), actor.world, make);
        if !owns_nothing(place) {
            self.owning = true;
        }
        self.len = len + 1;
    }

    #[cold]
    fn grow(&mut self) -> &mut Event {
        self.places.push_mut(BLANK)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        if self.owning {
            self.release_from(len);
        }
        self.len = self.len.min(len);
    }

    #[inline(never)]
    fn release_from(&mut self, first: usize) {
        let gone = self.places[..self.len].iter_mut().skip(first);
        gone.filter(|event| !owns_nothing(event))
            .for_each(|event| *event = BLANK);
        self.owning = first > 0;
    }

    fn drain(&mut self) -> Drain<'_> {
        self.owning = false;
        Drain(self.places[..std::mem::take(&mut self.len)].iter_mut())
    }
}

/// Writes over an event that owns nothing, as all do that lie past `len`.
#[inline]
fn overwrite(
    place: &mut Event,
    (index, generation): (ActorIndex, NonZeroU32),
    world: u32,
    make: impl FnOnce(ActorId) -> Event,
) {
    std::mem::forget(std::mem::replace(
        place,
        make(ActorId {
            index,
            generation,
            world,
        }),
    ));
}

/// Whether it is of a common kind that needs no dropping.
#[inline(always)]
fn owns_nothing(event: &Event) -> bool {
    match event {
        Event::Cue { cue, .. } => !cue.payload.bytes.spilled(),
        Event::AttributeChanged { .. }
        | Event::EffectApplied { .. }
        | Event::EffectExecuted { .. }
        | Event::EffectStacked { .. }
        | Event::EffectRemoved { .. }
        | Event::TagAdded { .. }
        | Event::TagRemoved { .. }
        | Event::AbilityActivated { .. }
        | Event::AbilityCommitted { .. }
        | Event::AbilityEnded { .. } => true,
        _ => false,
    }
}

/// Takes events and leaves blanks. Those that are not asked for are dropped with it.
struct Drain<'a>(std::slice::IterMut<'a, Event>);

impl Iterator for Drain<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        Some(std::mem::replace(self.0.next()?, BLANK))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl Drop for Drain<'_> {
    fn drop(&mut self) {
        self.for_each(drop);
    }
}

impl Clone for Fresh {
    fn clone(&self) -> Self {
        Self {
            places: self.to_vec(),
            len: self.len,
            owning: self.owning,
        }
    }
}

impl std::ops::Deref for Fresh {
    type Target = [Event];

    #[inline]
    fn deref(&self) -> &[Event] {
        &self.places[..self.len]
    }
}

impl Default for Events {
    fn default() -> Self {
        Self {
            fresh: Fresh::default(),
            older: VecDeque::new(),
            traced: 0,
            kept: EventKinds::default(),
            limit: 1 << 17,
        }
    }
}

impl Events {
    /// None, under the same settings.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            kept: self.kept,
            limit: self.limit,
            ..Self::default()
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Event> {
        self.older.iter().chain(self.fresh.iter())
    }

    #[inline]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Event> {
        self.traced = 0;
        self.older.drain(..).chain(self.fresh.drain())
    }

    #[inline]
    pub(crate) fn read(&mut self, mut each: impl FnMut(&Event)) {
        while let Some(event) = self.older.pop_front() {
            each(&event);
        }
        self.fresh.iter().for_each(each);
        self.fresh.truncate(0);
        self.traced = 0;
    }

    pub(crate) fn next(&mut self) -> Option<Event> {
        self.age();
        self.older.pop_front()
    }

    fn age(&mut self) {
        self.older.extend(self.fresh.drain());
        self.traced = 0;
    }

    #[cold]
    fn drop_oldest(&mut self) {
        self.age();
        let count = |event| {
            if let Event::Overflowed { lost } = event {
                lost
            } else {
                1
            }
        };
        let lost = self
            .older
            .drain(..self.older.len() - self.limit / 2)
            .map(count)
            .sum();
        self.older.push_front(Event::Overflowed { lost });
    }
}

impl Run<'_> {
    /// At the end of a call, when its events can no longer be taken back.
    #[inline(always)]
    pub(super) fn publish_events(&mut self) {
        if tracing::level_enabled!(tracing::Level::DEBUG) {
            self.trace_events();
        }
        let events = &mut self.store.events;
        events.traced = events.fresh.len();
        if events.fresh.len() + events.older.len() > events.limit {
            events.drop_oldest();
        }
    }

    #[cold]
    fn trace_events(&self) {
        for event in self
            .store
            .events
            .fresh
            .iter()
            .skip(self.store.events.traced)
        {
            tracing::debug!(target: "gas", tick = self.store.now, client = !self.store.is_authority(), "{}", event.describe(self.shared));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::error::Error;
    use crate::{Schema, World};

    #[test]
    fn an_event_is_dropped_however_it_leaves() {
        let mut world = World::new(Schema::builder().build().unwrap());
        let (actor, error) = (world.spawn().id().unwrap(), Arc::new(Error::NotAuthority));
        let ways: [fn(&mut Events); 4] = [
            |events| events.read(|_| {}),
            |events| drop(events.drain()),
            |events| while events.next().is_some() {},
            |events| {
                [1, 0]
                    .into_iter()
                    .for_each(|len| events.fresh.truncate(len))
            },
        ];
        for leave in ways {
            let mut events = Events::default();
            for error in [error.clone(), error.clone()] {
                events.fresh.push(|| Event::Failed { actor, error });
            }
            leave(&mut events.clone());
            leave(&mut events);
            assert_eq!(Arc::strong_count(&error), 1);
        }
    }
}
