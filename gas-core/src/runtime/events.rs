//! The events that the game has yet to take.

use std::collections::VecDeque;

use super::Run;
use crate::event::{Event, EventKinds};

#[derive(Clone)]
pub(crate) struct Events {
    /// New events go here, because a `Vec` is the quickest to add to.
    pub(crate) fresh: Vec<Event>,
    /// Those before them, moved here when the game takes events one at a time.
    older: VecDeque<Event>,
    /// How many of the fresh ones `tracing` has been offered.
    traced: usize,
    pub(crate) kept: EventKinds,
    pub(crate) limit: usize,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            fresh: Vec::new(),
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
        self.older.iter().chain(&self.fresh)
    }

    #[inline]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Event> {
        self.traced = 0;
        self.older.drain(..).chain(self.fresh.drain(..))
    }

    #[inline]
    pub(crate) fn read(&mut self, mut each: impl FnMut(&Event)) {
        while let Some(event) = self.older.pop_front() {
            each(&event);
        }
        self.fresh.iter().for_each(each);
        self.fresh.clear();
        self.traced = 0;
    }

    pub(crate) fn next(&mut self) -> Option<Event> {
        self.age();
        self.older.pop_front()
    }

    fn age(&mut self) {
        self.older.extend(self.fresh.drain(..));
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
