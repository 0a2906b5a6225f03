//! The driver of the replication workloads.

use std::collections::VecDeque;

use crate::{Sample, Side, scatter, time};

/// Actors on the server. Every client sees them all.
pub const ACTORS: usize = 1_000;
/// Connected clients.
pub const CLIENTS: usize = 16;
/// Each actor changes once in this many ticks, which is also the length of a pass.
const CYCLE: usize = 10;
/// On a lossy link, each client misses one tick in this many.
const LOSS_CYCLE: usize = 20;
/// Ticks given to the first full state and to clock synchronisation.
const WARM_UP: usize = 120;

/// A server and its clients in one process.
pub trait Session: 'static {
    /// Everything that the clients sent on one tick.
    type Acks;

    /// Actors start with [`initial`](crate::attributes::initial), and all eight values replicate.
    fn new(actors: usize, clients: usize) -> Self;
    /// The timed part: takes in `acks`, sets each actor's health, ticks and writes the packets.
    fn serve(&mut self, acks: Option<Self::Acks>, changes: &[(usize, f32)]);
    /// Hands each client its packets, unless they are `lost`, and ticks it. Returns the bytes
    /// that were sent, and the answers.
    fn deliver(&mut self, lost: &[bool]) -> (usize, Self::Acks);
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
    let mut link = Link::<S>::new(clients, lag, report);
    Box::new(move || {
        let cost = link.run(CYCLE, Traffic::Steady);
        link.checked(cost)
    })
}

/// The same, but each client loses what it is sent on one tick in twenty.
pub fn lossy<S: Session>(clients: usize, lag: usize, report: Report) -> Side {
    let mut link = Link::<S>::new(clients, lag, report);
    Box::new(move || {
        // The ticks that count must have earlier losses to repair.
        link.run(LOSS_CYCLE, Traffic::Lossy);
        let cost = link.run(LOSS_CYCLE, Traffic::Lossy);
        // New values would hide a loss that was never repaired.
        link.run(LOSS_CYCLE, Traffic::Quiet);
        link.checked(cost)
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Traffic {
    Steady,
    Lossy,
    /// Nothing changes and nothing is lost.
    Quiet,
}

struct Link<S: Session> {
    session: S,
    clients: usize,
    lag: usize,
    report: Report,
    tick: usize,
    in_flight: VecDeque<S::Acks>,
    /// What the server was last told of each actor.
    health: Vec<f32>,
}

impl<S: Session> Link<S> {
    fn new(clients: usize, lag: usize, report: Report) -> Self {
        let mut link = Self {
            session: S::new(ACTORS, clients),
            clients,
            lag,
            report,
            tick: 0,
            in_flight: VecDeque::new(),
            health: vec![0.0; ACTORS],
        };
        link.run(WARM_UP, Traffic::Steady);
        link
    }

    /// The mean cost of a tick.
    fn run(&mut self, ticks: usize, traffic: Traffic) -> f64 {
        (0..ticks).map(|_| self.step(traffic)).sum::<f64>() / ticks as f64
    }

    fn step(&mut self, traffic: Traffic) -> f64 {
        let mut changes = Vec::new();
        if traffic != Traffic::Quiet {
            for actor in (self.tick % CYCLE..ACTORS).step_by(CYCLE) {
                self.health[actor] = health(self.tick, actor);
                changes.push((actor, self.health[actor]));
            }
        }
        let lost: Vec<_> = (0..self.clients)
            .map(|client| traffic == Traffic::Lossy && is_lost(self.tick, client))
            .collect();
        self.tick += 1;
        let acks = (self.in_flight.len() > self.lag)
            .then(|| self.in_flight.pop_front())
            .flatten();
        let nanos = time(|| self.session.serve(acks, &changes));
        let (bytes, acks) = self.session.deliver(&lost);
        self.in_flight.push_back(acks);
        match self.report {
            Report::Time => nanos,
            Report::Bytes => bytes as f64 / self.clients as f64,
        }
    }

    fn checked(&self, cost: f64) -> Sample {
        for client in 0..self.clients {
            for (actor, &health) in self.health.iter().enumerate() {
                let seen = self.session.health(client, actor);
                assert_eq!(seen, health, "client {client} is wrong about actor {actor}");
            }
        }
        Sample::new(cost).leaving(self.health.iter().copied())
    }
}

/// Never a whole number, which gas would send in fewer bits.
fn health(tick: usize, actor: usize) -> f32 {
    ((tick * 7 + actor) % 1_000) as f32 + 0.37
}

/// Exactly one tick of each cycle is lost, so a short pass has the same loss as a long one.
fn is_lost(tick: usize, client: usize) -> bool {
    let chosen = scatter(tick / LOSS_CYCLE * CLIENTS + client) as usize;
    tick % LOSS_CYCLE == chosen % LOSS_CYCLE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_loses_five_ticks_in_a_hundred() {
        for client in 0..CLIENTS {
            assert_eq!((0..100).filter(|&tick| is_lost(tick, client)).count(), 5);
        }
    }
}
