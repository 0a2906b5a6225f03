//! Everything at once: play, relevancy, modes, owners, reconnects, deaths, outages and stalls.

use crate::{fight::*, game::*};
use gas_core::{ActorId, CuePhase, EffectId, Event, PlayerId, ReplicationMode};
use gas_net::ServerConfig;
use std::collections::BTreeMap;

const PLAYERS: [PlayerId; 2] = [ANN, BOB];
const POOL: [EffectId; 9] = [
    HASTE, REGEN, RAGE, CLEANSE, FRENZY, BURNING, STUN, HARDEN, BLEED,
];

/// A player tries something with an actor, which may not be theirs.
fn play(fight: &mut Fight, dice: &mut Dice, me: ActorId, other: ActorId) {
    let effect = using(POOL[dice.below(POOL.len())]);
    let mut world = fight.on(PLAYERS[dice.below(2)]);
    _ = match dice.below(30) {
        0 => world.press(me, TRIGGER),
        1 => world.release(me, TRIGGER),
        2 => world.activate::<Fireball>(me).map(drop),
        3..=4 => world.supply_target(me, other).map(drop),
        5 => world.activate::<Combo>(me).map(drop),
        6 => world.activate::<Swing>(me).map(drop),
        7 => world.activate::<Opener>(me).map(drop),
        8 => world.activate::<Rally>(me).map(drop),
        9 => world.activate::<Lob>(me).map(drop),
        10 => world.activate::<Echo>(me).map(drop),
        11 => world.activate::<Dash>(me).map(drop),
        12 => world.cancel_all(me).map(drop),
        13..=16 => world.activate_with::<Use>(me, effect).map(drop),
        17..=18 => world
            .activate_with::<Strike>(me, effect.with_target(other))
            .map(drop),
        _ => Ok(()),
    };
}

/// Now and then the server or the link does something to an actor or a player.
fn disturb(fight: &mut Fight, dice: &mut Dice, actor: &mut ActorId) {
    use ReplicationMode::{Full, Minimal, Mixed};
    let (me, player) = (*actor, PLAYERS[dice.below(2)]);
    match dice.below(300) {
        0..=5 => _ = fight.on(SERVER).apply(POOL[dice.below(POOL.len())], me),
        6..=8 => fight
            .server_mut()
            .set_relevant(player, me, dice.below(2) == 0)
            .unwrap(),
        9..=10 => {
            let mode = [Full, Mixed, Minimal][dice.below(3)];
            fight.on(SERVER).set_replication(me, mode).unwrap();
        }
        11 => fight
            .on(SERVER)
            .insert_component(me, hoard(dice.below(200)))
            .unwrap(),
        12..=14 => fight.on(SERVER).set_base(me, Vitals::MANA, 100.0).unwrap(),
        15 => fight.on(SERVER).set_owner(me, Some(player)).unwrap(),
        16 => fight.client_mut(player).reconnect(),
        17 => {
            fight.on(SERVER).despawn(me).unwrap();
            *actor = spawn_hero(fight.world_mut(SERVER), Some(player));
        }
        18 => fight.outage(player, ms(dice.below(2500) as u64)),
        19 => {
            fight.hold_server(true);
            fight.run(dice.below(60) as u64);
            fight.hold_server(false);
        }
        _ => {}
    }
}

/// The keys, activations and lasting cues that began and did not end. None may end unbegun.
fn left_open(events: &[Event]) -> Vec<String> {
    let mut open: BTreeMap<String, u32> = BTreeMap::new();
    for event in events {
        let (what, begins) = match event {
            Event::Predicted { key, .. } => (key.to_string(), true),
            Event::PredictionCaughtUp { key, .. } | Event::PredictionRejected { key, .. } => {
                (key.to_string(), false)
            }
            Event::AbilityActivated { activation, .. } => (activation.to_string(), true),
            Event::AbilityEnded { activation, .. } => (activation.to_string(), false),
            Event::Cue {
                actor,
                phase: phase @ (CuePhase::WhileActive | CuePhase::Removed),
                cue,
                ..
            } => (
                format!("{} on {actor}", cue.tag()),
                *phase == CuePhase::WhileActive,
            ),
            _ => continue,
        };
        let count = open.entry(what).or_default();
        assert!(begins || *count > 0, "{event:?} ends what never began");
        *count = if begins { *count + 1 } else { *count - 1 };
    }
    open.retain(|_, count| *count > 0);
    open.into_keys().collect()
}

#[test]
fn whatever_happens_clients_converge_and_all_that_began_ends() {
    let factor: u64 = std::env::var("GAS_FUZZ").map_or(1, |factor| factor.parse().unwrap());
    for seed in 0..6 * factor {
        let link = [lag(0), lag(200).loss(0.1), awful()][seed as usize % 3];
        let config = ServerConfig::new().budget([4800, 400][seed as usize % 2]);
        let mut fight = Fight::configured(config, link, seed);
        let (mut dice, mut actors) = (Dice(seed), [fight.hero, fight.foe]);
        for _ in 0..600 {
            let i = dice.below(2);
            play(&mut fight, &mut dice, actors[i], actors[1 - i]);
            disturb(&mut fight, &mut dice, &mut actors[i]);
            fight.step();
        }
        fight.run(240);
        for (player, actor) in PLAYERS.into_iter().flat_map(|p| actors.map(|a| (p, a))) {
            _ = fight.on(player).release(actor, TRIGGER);
        }
        fight.run(120);
        for actor in actors {
            fight.on(SERVER).cancel_all(actor).unwrap();
        }
        fight.run(400);
        assert_eq!(fight.settle(), Ok(()), "seed {seed}");
        for player in PLAYERS {
            assert_eq!(left_open(&fight.events(player)), [""; 0], "seed {seed}");
        }
    }
}
