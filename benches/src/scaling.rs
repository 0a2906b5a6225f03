//! How the cost of one unit of work grows when the world is ten times the size.

use gas_core::delta::{Reader, Stamps, Writer};
use gas_core::prelude::*;
use harness::replication::{self, Report};
use harness::{ACTORS, Sample, Side, compare, time, timers};

use crate::Result;
use crate::ours::{self, Scene, Stats, crowds};
use crate::table::{Table, figure, ratio};

/// What grows, its smaller size, the unit of work, and that work at a given size.
type Case = (&'static str, usize, &'static str, fn(usize) -> Side);

const EFFECTS: &str = "effects on each actor";
const PILE: &str = "effects on one actor";
const GRANTS: &str = "grants on one actor";
const AURA: &str = "targets of one aura";
const WATCHERS: &str = "tasks watching one actor";
const KEYS: &str = "held keys";

const CASES: &[Case] = &[
    ("actors", ACTORS, "`read`", |n| ours::read(actors(n))),
    ("actors", ACTORS, "`modifier`", |n| {
        ours::modifier(actors(n))
    }),
    ("actors", ACTORS, "`damage`", |n| ours::damage(actors(n))),
    ("actors", ACTORS, "`derived`", |n| ours::derived(actors(n))),
    ("actors", ACTORS, "`tags_8`", |n| ours::tags(actors(n), 8)),
    ("actors", ACTORS, "`activate`", ours::activate),
    (
        "actors",
        ACTORS,
        "an idle tick",
        timers::idle::<ours::Cooldowns>,
    ),
    (
        "actors",
        ACTORS,
        "a cooldown that ends and restarts",
        cooldown,
    ),
    #[cfg(feature = "recent")]
    ("loaded actors", 1_000, "exporting one", |n| {
        ours::travel(n, false)
    }),
    #[cfg(feature = "recent")]
    (
        "loaded actors",
        1_000,
        "importing one, and despawning it",
        |n| ours::travel(n, true),
    ),
    (EFFECTS, 10, "`damage`", |n| {
        ours::damage(carrying(n, Stats::ARMOR))
    }),
    (EFFECTS, 10, "`modifier`, on another attribute", |n| {
        ours::modifier(carrying(n, Stats::ARMOR))
    }),
    (EFFECTS, 10, "`modifier`, on the same attribute", |n| {
        ours::modifier(carrying(n, Stats::SPEED))
    }),
    (PILE, 100, "applying one", crowds::pile_apply),
    (PILE, 100, "a hit on that actor", crowds::pile_hit),
    (PILE, 100, "one that expires", crowds::pile_expire),
    (GRANTS, 100, "granting one", crowds::grant),
    (GRANTS, 100, "activating one", crowds::grant_activate),
    (GRANTS, 100, "a tag change on that actor", crowds::grant_tag),
    (GRANTS, 100, "revoking one", crowds::grant_revoke),
    (AURA, 1_000, "applying it to one", crowds::aura_apply),
    (
        AURA,
        1_000,
        "one that follows the source's value",
        crowds::aura_follow,
    ),
    (AURA, 1_000, "a hit on the source", crowds::aura_hit),
    (AURA, 1_000, "removing it from one", crowds::aura_remove),
    (
        AURA,
        1_000,
        "one, when the source despawns",
        crowds::aura_despawn,
    ),
    (WATCHERS, 1_000, "starting one", crowds::watch),
    (WATCHERS, 1_000, "waking one", crowds::watch_wake),
    (
        WATCHERS,
        1_000,
        "despawning its owner",
        crowds::watch_despawn,
    ),
    (KEYS, 1_000, "pressing one", crowds::key_press),
    (KEYS, 1_000, "releasing one", crowds::key_release),
    (KEYS, 1_000, "despawning its holder", crowds::key_despawn),
    ("tags in the schema", 500, "`tags_8`", |tags| {
        ours::tags(
            Scene {
                tags,
                ..Scene::default()
            },
            8,
        )
    }),
    (
        "items in a fast array",
        100,
        "an item, when a tenth change",
        fast_array,
    ),
    (
        "clients",
        replication::CLIENTS,
        "a client's share of `replicate_time`",
        client_share,
    ),
];

pub(crate) fn run(rounds: usize) -> Result<Table> {
    let mut rows = Vec::new();
    for &(grown, size, work, build) in CASES {
        let mut sides = [size, size * 10].map(|size| (work, unchecked(build(size), 1)));
        let costs = compare(&mut sides, rounds)?;
        rows.push([
            format!("{size} to {} {grown}", size * 10),
            work.into(),
            format!("{} ns", figure(costs[0])),
            format!("{} ns", figure(costs[1])),
            ratio(costs[1], costs[0]),
        ]);
    }
    Ok(Table::new(
        ["Size", "Unit of work", "Smaller", "Larger", "Growth"],
        rows,
    ))
}

/// Divides the cost among `units`, and drops the result, which differs from size to size.
fn unchecked(mut side: Side, units: usize) -> Side {
    Box::new(move || Sample::new(side().cost / units as f64))
}

fn actors(actors: usize) -> Scene {
    Scene {
        actors,
        ..Scene::default()
    }
}

/// Few actors, so that the effects and not the size of the caches are what changes.
fn carrying(effects: usize, on: Attribute) -> Scene {
    Scene {
        carried: (effects, on),
        ..actors(100)
    }
}

fn cooldown(actors: usize) -> Side {
    let due = actors * timers::SLOTS / timers::SHORT as usize;
    unchecked(timers::busy::<ours::Cooldowns>(actors), due)
}

fn client_share(clients: usize) -> Side {
    unchecked(
        replication::side::<ours::Replicated>(clients, 0, Report::Time),
        clients,
    )
}

#[derive(Replicate, Clone, Debug, PartialEq)]
struct Item {
    kind: u16,
    count: u32,
}

/// Finds the changes, writes them and reads them back.
fn fast_array(items: usize) -> Side {
    const REPEATS: usize = 50;
    let item = |kind| Item {
        kind: kind as u16,
        count: 0,
    };
    let mut array: FastArray<Item> = (0..items).map(item).collect();
    let changing: Vec<_> = array.iter().map(|(id, _)| id).step_by(10).collect();
    let (mut baseline, mut received) = (array.clone(), array.clone());
    let (mut stamps, mut version, mut bytes) = (Stamps::default(), 0, Vec::new());
    Box::new(move || {
        let nanos = time(|| {
            for _ in 0..REPEATS {
                version += 1;
                for &id in &changing {
                    array.get_mut(id).unwrap().count = version;
                }
                baseline.track(&array, &mut stamps, version);
                bytes.clear();
                let mut writer = Writer::new(&mut bytes);
                baseline.write_delta(&stamps, version - 1, &mut writer);
                writer.finish();
                received.read_delta(&mut Reader::new(&bytes)).unwrap();
            }
        });
        assert_eq!(received, array);
        Sample::new(nanos / (REPEATS * items) as f64)
    })
}
