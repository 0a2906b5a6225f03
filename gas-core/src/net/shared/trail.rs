//! The recent values of an actor's interpolated components. A client draws from its trails and the
//! server rewinds by its own, so both read them in the same way.

use std::collections::VecDeque;

use crate::component::{AnyComponent, Interpolate};
use crate::handle::ActorIndex;
use crate::runtime::Store;
use crate::world::World;

/// A value that was reached on `tick`, by a change that began after `from`.
#[derive(Clone)]
struct Sample {
    from: u64,
    tick: u64,
    value: AnyComponent,
}

#[derive(Clone, Default)]
struct Trail {
    kind: u32,
    /// Oldest first.
    samples: VecDeque<Sample>,
    /// The first tick of its latest run of changes.
    stirred: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Trails(Vec<Trail>);

impl Trails {
    fn of(&self, kind: u32) -> Option<&Trail> {
        self.0.iter().find(|trail| trail.kind == kind)
    }

    pub(in crate::net) fn stirred(&self, kind: u32) -> Option<u64> {
        Some(self.of(kind)?.stirred)
    }

    pub(in crate::net) fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        self.0.retain(|trail| keep(trail.kind));
    }

    /// Notes the value at `tick`, which was at rest until `from` or its last sample, and forgets
    /// what no time in the last `reach` ticks needs.
    pub(in crate::net) fn record(
        &mut self,
        value: &AnyComponent,
        (from, tick): (u64, u64),
        reach: u64,
    ) {
        let position = self
            .0
            .iter()
            .position(|trail| trail.kind == value.kind)
            .unwrap_or_else(|| {
                self.0.push(Trail {
                    kind: value.kind,
                    ..Trail::default()
                });
                self.0.len() - 1
            });
        let Trail {
            samples, stirred, ..
        } = &mut self.0[position];
        let last = match samples.back_mut() {
            Some(last) if last.value.same(value) => return,
            Some(last) if last.tick >= tick => return last.value.clone_from(value),
            last => last.map(|last| last.tick),
        };
        if last.is_none_or(|last| last < from) {
            *stirred = tick;
        }
        let mut spare = None;
        while samples
            .get(1)
            .is_some_and(|second| second.tick + reach <= tick)
        {
            spare = samples.pop_front().map(|sample| sample.value);
        }
        spare.iter_mut().for_each(|spare| spare.clone_from(value));
        let (from, value) = (
            from.max(last.unwrap_or(0)),
            spare.unwrap_or_else(|| value.clone()),
        );
        samples.push_back(Sample { from, tick, value });
    }

    /// Before its first sample and after its last, a trail stands still.
    pub(crate) fn at<C: Interpolate>(&self, kind: u32, time: f64) -> Option<C> {
        let samples = &self.of(kind)?.samples;
        let passed = samples
            .partition_point(|sample| sample.tick as f64 <= time)
            .max(1);
        let before = samples.get(passed - 1)?.value.get::<C>()?;
        Some(
            match samples.get(passed).filter(|next| (next.from as f64) < time) {
                Some(next) => before.interpolate(
                    next.value.get()?,
                    ((time - next.from as f64) / (next.tick - next.from) as f64) as f32,
                ),
                None => before.clone(),
            },
        )
    }
}

impl Store {
    pub(crate) fn view_time(&self) -> f64 {
        let commanded = self.serving().and_then(|serving| Some(serving.view?.1));
        commanded
            .or_else(|| self.replica()?.view)
            .unwrap_or(self.now as f64)
    }

    /// An actor's trails and the time to read them at, unless it is seen as it is now.
    pub(crate) fn past(&self, who: ActorIndex) -> Option<(&Trails, f64)> {
        let owner = self.actor(who).owner();
        if let Some(replica) = self.replica().filter(|_| owner.is_none()) {
            return Some((&replica.confirmed(who)?.screen.trails, replica.view?));
        }
        let serving = self.serving()?;
        let (_, time) = serving.view.filter(|view| Some(view.0) != owner)?;
        Some((serving.rewind.trails(self.id(who))?, time))
    }
}

impl World {
    /// The time at which other actors are [seen](crate::ActorRef::as_seen), in ticks. It is behind
    /// [`now`](Self::now) only on a client that has a view delay.
    pub fn view_time(&self) -> f64 {
        self.store.view_time()
    }
}
