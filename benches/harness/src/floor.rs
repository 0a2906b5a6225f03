//! The plainest hand-written Rust for each job, with no checks beyond what the job needs.

mod skirmish;

pub use skirmish::Skirmish;

use std::hint::black_box;

use crate::attributes::{
    BLOCK, COST, DAMAGE, HASTE, HEALTH, MANA, MAX_HEALTH, SPEED, VITALITY, initial, link,
};
use crate::timers::{SHORT, SLOTS};
use crate::{ACTORS, Side, each_actor, heap, replication, tags, timers};

struct Actor {
    base: [f32; 8],
    current: [f32; 8],
    modifiers: Vec<(usize, f32)>,
}

impl Actor {
    fn recompute(&mut self, attribute: usize) {
        let on_it = self.modifiers.iter().filter(|(on, _)| *on == attribute);
        self.current[attribute] = on_it.fold(self.base[attribute], |sum, (_, add)| sum + add);
    }
}

fn spawn() -> Vec<Actor> {
    let actor = |index| Actor {
        base: initial(index),
        current: initial(index),
        modifiers: Vec::new(),
    };
    (0..ACTORS).map(actor).collect()
}

/// Reaches each actor by an index that the compiler cannot see through, then checks `attribute`.
fn on_actors(attribute: usize, work: impl Fn(&mut Actor, f32) -> f32 + 'static) -> Side {
    let mut actors = spawn();
    let handles: Vec<usize> = (0..ACTORS).collect();
    let mut pass = 0.0;
    Box::new(move || {
        pass += 1.0;
        each_actor(&handles, |&actor| work(&mut actors[actor], pass))
            .leaving(actors.iter().map(|actor| actor.current[attribute]))
    })
}

/// Indexes a vector.
pub fn read() -> Side {
    on_actors(SPEED, |actor, _| actor.current[SPEED])
}

/// Pushes to and pops from the actor's list, and sums the list each time.
pub fn modifier() -> Side {
    on_actors(SPEED, |actor, _| {
        actor.modifiers.push((SPEED, HASTE));
        actor.recompute(SPEED);
        let speed = black_box(&mut *actor).current[SPEED];
        actor.modifiers.pop();
        actor.recompute(SPEED);
        speed
    })
}

/// Subtracts and clamps.
pub fn damage() -> Side {
    on_actors(HEALTH, |Actor { current, .. }, _| {
        current[HEALTH] = (current[HEALTH] - DAMAGE).clamp(0.0, current[MAX_HEALTH]);
        0.0
    })
}

/// Computes the three links in a row.
pub fn derived() -> Side {
    on_actors(BLOCK, |Actor { current, .. }, pass| {
        current[VITALITY] = pass;
        for attribute in VITALITY..BLOCK {
            current[attribute + 1] = link(current[attribute]);
        }
        current[BLOCK]
    })
}

/// Tests three bits of a set that holds the parents too.
pub fn tags(count: usize) -> Side {
    let set = |actor| {
        let mut bits = [0_u64; tags::TAGS.div_ceil(64)];
        for leaf in tags::held(actor, count, tags::TAGS) {
            for tag in std::iter::successors(Some(leaf), |&tag| tags::parent(tag)) {
                bits[tag / 64] |= 1 << (tag % 64);
            }
        }
        bits
    };
    let sets: Vec<_> = (0..ACTORS).map(set).collect();
    let handles: Vec<usize> = (0..ACTORS).collect();
    Box::new(move || {
        each_actor(&handles, |&actor| {
            let bits = tags::WANTED.map(|tag| sets[actor][tag / 64] >> (tag % 64));
            f32::from((bits[0] | bits[1] | bits[2]) & 1 == 1)
        })
    })
}

/// Compares and writes two numbers: the mana, and the tick on which the ability is ready.
pub fn activate() -> Side {
    let mut casters: Vec<_> = (0..ACTORS).map(|actor| (initial(actor)[MANA], 0)).collect();
    let handles: Vec<usize> = (0..ACTORS).collect();
    let mut now = 0;
    Box::new(move || {
        now += SHORT;
        each_actor(&handles, |&actor| {
            let (mana, ready_at) = &mut casters[actor];
            let ready = *ready_at <= now && *mana >= COST;
            if ready {
                *mana -= COST;
                *ready_at = now + SHORT;
            }
            f32::from(ready)
        })
        .leaving(
            casters
                .iter()
                .flat_map(|&(mana, at)| [mana, (at - now) as f32]),
        )
    })
}

/// Base values, current values and an empty list of modifiers.
pub fn memory() -> Side {
    Box::new(|| {
        let mut actors = Vec::new();
        heap(ACTORS, || actors = spawn()).leaving(actors.iter().flat_map(|actor| actor.current))
    })
}

/// A timer wheel with one bucket a tick.
#[derive(Debug)]
pub struct Wheel {
    now: u32,
    length: u32,
    ends: Vec<Option<u32>>,
    buckets: Vec<Vec<usize>>,
}

impl timers::Timers for Wheel {
    fn new(actors: usize, length: u32) -> Self {
        Self {
            now: 0,
            length,
            ends: vec![None; actors * SLOTS],
            buckets: vec![Vec::new(); length as usize],
        }
    }

    fn start(&mut self, actor: usize, slot: usize) {
        let timer = actor * SLOTS + slot;
        assert_eq!(self.ends[timer].replace(self.now + self.length), None);
        self.buckets[(self.now % self.length) as usize].push(timer);
    }

    fn tick(&mut self) {
        self.now += 1;
        for timer in self.buckets[(self.now % self.length) as usize].drain(..) {
            self.ends[timer] = None;
        }
    }

    fn remaining(&self, actor: usize, slot: usize) -> u32 {
        self.ends[actor * SLOTS + slot].map_or(0, |end| end - self.now)
    }
}

/// Sends each change once, as a 2-byte index and a float after a 4-byte tick, and ignores acks.
#[derive(Debug)]
pub struct Broadcast {
    tick: u32,
    health: Vec<f32>,
    message: Vec<u8>,
    packets: Vec<Vec<u8>>,
    clients: Vec<Vec<f32>>,
}

impl replication::Session for Broadcast {
    type Acks = ();

    fn new(actors: usize, clients: usize) -> Self {
        let health: Vec<_> = (0..actors).map(|actor| initial(actor)[HEALTH]).collect();
        Self {
            tick: 0,
            message: Vec::new(),
            packets: vec![Vec::new(); clients],
            clients: vec![health.clone(); clients],
            health,
        }
    }

    fn serve(&mut self, _: Option<()>, changes: &[(usize, f32)]) {
        self.tick += 1;
        self.message.clear();
        self.message.extend(self.tick.to_le_bytes());
        for &(actor, health) in changes {
            self.health[actor] = health;
            self.message.extend((actor as u16).to_le_bytes());
            self.message.extend(health.to_le_bytes());
        }
        for packet in &mut self.packets {
            packet.clone_from(&self.message);
        }
    }

    fn deliver(&mut self, lost: &[bool]) -> (usize, ()) {
        assert!(!lost.contains(&true), "the floor cannot recover from loss");
        for (packet, client) in self.packets.iter().zip(&mut self.clients) {
            for &[low, high, health @ ..] in packet[4..].as_chunks::<6>().0 {
                client[usize::from(u16::from_le_bytes([low, high]))] = f32::from_le_bytes(health);
            }
        }
        (self.packets.iter().map(Vec::len).sum(), ())
    }

    fn health(&self, client: usize, actor: usize) -> f32 {
        self.clients[client][actor]
    }
}
