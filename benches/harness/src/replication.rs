//! The driver of the replication workloads.

use std::collections::VecDeque;

use crate::{Sample, Side, time};

/// Actors on the server. Every client sees them all.
pub const ACTORS: usize = 1_000;
/// Connected clients.
pub const CLIENTS: usize = 16;
/// Each actor changes once in this many ticks, which is also the length of a pass.
const CYCLE: usize = 10;
/// Ticks given to the first full state and to clock synchronisation.
const WARM_UP: usize = 120;

/// A server and its clients in one process, joined by a link that loses nothing.
pub trait Session: 'static {
    /// Everything that the clients sent on one tick.
    type Acks;

    /// Actors start with [`initial`](crate::attributes::initial), and all eight values replicate.
    fn new(actors: usize, clients: usize) -> Self;
    /// The timed part: takes in `acks`, sets each actor's health, ticks and writes the packets.
    fn serve(&mut self, acks: Option<Self::Acks>, changes: &[(usize, f32)]);
    /// Hands the packets to the clients and ticks them. Returns the bytes, and their answers.
    fn deliver(&mut self) -> (usize, Self::Acks);
    /// An actor's health as a client sees it.
    fn health(&self, client: usize, actor: usize) -> f32;
}

/// What a pass reports.
#[derive(Clone, Copy, Debug)]
pub enum Report {
    /// Nanoseconds for a server tick.
    Time,
    /// Bytes for a client and a tick.
    Bytes,
}

/// A tenth of the actors change on each tick, and acks take `lag` ticks more than they must.
pub fn side<S: Session>(clients: usize, lag: usize, report: Report) -> Side {
    let mut session = S::new(ACTORS, clients);
    let mut in_flight = VecDeque::new();
    let mut tick = 0;
    let mut step = move |session: &mut S| {
        tick += 1;
        let changes: Vec<_> = (tick % CYCLE..ACTORS)
            .step_by(CYCLE)
            .map(|actor| (actor, health(tick, actor)))
            .collect();
        let acks = (in_flight.len() > lag)
            .then(|| in_flight.pop_front())
            .flatten();
        let nanos = time(|| session.serve(acks, &changes));
        let (bytes, acks) = session.deliver();
        in_flight.push_back(acks);
        match report {
            Report::Time => nanos,
            Report::Bytes => bytes as f64 / clients as f64,
        }
    };
    for _ in 0..WARM_UP {
        step(&mut session);
    }
    Box::new(move || {
        let total: f64 = (0..CYCLE).map(|_| step(&mut session)).sum();
        let seen = (0..clients * ACTORS).map(|i| session.health(i / ACTORS, i % ACTORS));
        Sample {
            cost: total / CYCLE as f64,
            result: seen.collect(),
        }
    })
}

/// Never a whole number, which gas would send in fewer bits.
fn health(tick: usize, actor: usize) -> f32 {
    ((tick * 7 + actor) % 1_000) as f32 + 0.37
}
