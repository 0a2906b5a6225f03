//! A client that lies gains nothing and disturbs no one.

use crate::{fight::*, game::*};
use gas_core::{Event, PlayerId, TargetData};
use gas_net::{
    __private::{Acks, Upstream, WireCommand},
    DisconnectReason, Limit, PacketError, ServerEvent, limits,
    sim::{Route, compare},
};

/// Speaks for a player in packets of its own making, with commands copied from honest clients.
struct Cheat {
    player: PlayerId,
    token: u32,
    seq: u64,
    next_key: u64,
}

impl Cheat {
    /// Cuts Ann's real client off, and gives the commands that `act` had it make.
    fn as_ann(fight: &mut Fight, act: impl FnOnce(&mut Fight)) -> (Self, Vec<Vec<u8>>) {
        act(fight);
        let packets = fight.withhold(Route::ToServer(ANN), 1);
        fight.filter(|route, _| route != Route::ToServer(ANN) && route != Route::ToClient(ANN));
        fight.run(10);
        let packet = Upstream::parse(&packets[0]).unwrap();
        let cheat = Self {
            player: ANN,
            token: packet.token,
            seq: packet.seq,
            next_key: packet.first_key,
        };
        (
            cheat,
            packet
                .commands
                .iter()
                .map(|command| command.bytes.to_vec())
                .collect(),
        )
    }

    fn packet<'a>(&mut self, commands: impl IntoIterator<Item = WireCommand<'a>>) -> Upstream<'a> {
        self.seq += 1;
        let commands = commands.into_iter().collect();
        let (token, seq, first_key) = (self.token, self.seq, self.next_key);
        let packet = Upstream {
            token,
            seq,
            tick: 0,
            acks: Acks::default(),
            watched: None,
            first_key,
            commands,
        };
        self.next_key += packet.commands.len() as u64;
        packet
    }

    fn deliver(&self, fight: &mut Fight, packet: &Upstream<'_>) -> Result<(), PacketError> {
        let (mut bytes, now) = (Vec::new(), fight.now());
        packet.write(&mut bytes);
        fight.server_mut().receive(now, self.player, &bytes)
    }

    /// Acknowledges everything, so that unread rejections do not hold its commands back.
    fn send(
        &mut self,
        fight: &mut Fight,
        stamp: u64,
        bytes: &[u8],
        copies: usize,
    ) -> Result<(), PacketError> {
        let mut packet = self.packet(vec![
            WireCommand {
                stamp,
                view_tick: 0,
                bytes
            };
            copies
        ]);
        packet.acks.newest = fight
            .server()
            .client_stats(self.player)
            .map_or(0, |stats| stats.packets_sent);
        self.deliver(fight, &packet)
    }
}

fn shooter(fight: &mut Fight) -> (Cheat, Vec<u8>) {
    let hero = fight.hero;
    let (cheat, mut commands) = Cheat::as_ann(fight, |fight| {
        _ = fight.on(ANN).activate::<Gun>(hero).unwrap()
    });
    (cheat, commands.remove(0))
}

/// Bob's own shot is accepted on time, and his view ends right.
fn assert_bob_is_undisturbed(fight: &mut Fight) {
    let (foe, before) = (fight.foe, fight.server().client_stats(BOB).unwrap());
    fight.on(BOB).activate::<Gun>(foe).unwrap();
    assert_eq!(fight.until(|fight| fight.client(BOB).pending() == 0), 13);
    fight.run(120);
    let after = fight.server().client_stats(BOB).unwrap();
    assert_eq!(
        (after.activations - before.activations, after.rejected),
        (1, 0)
    );
    compare(fight.server(), BOB, fight.client(BOB)).unwrap();
}

#[test]
fn no_choice_of_stamps_beats_the_cooldown() {
    const SPAN: u64 = 240;
    let lies: [fn(u64, &mut Dice) -> u64; 5] = [
        |_, _| 0,
        |now, _| now - 6,
        |now, _| now,
        |now, _| now + 5,
        |now, dice| now + dice.below(30) as u64 - 20,
    ];
    for lie in lies {
        let (mut fight, mut dice) = (Fight::new(), Dice(1));
        let (mut cheat, shot) = shooter(&mut fight);
        for _ in 0..SPAN {
            let stamp = lie(fight.world(SERVER).now(), &mut dice);
            cheat.send(&mut fight, stamp, &shot, 2).unwrap();
            fight.step();
        }
        let shots = fight.value(SERVER, Vitals::SHOTS) as u64;
        assert!(
            (15..=(SPAN + 6) / GUN_COOLDOWN + 1).contains(&shots),
            "{shots}"
        );
        assert_bob_is_undisturbed(&mut fight);
    }
}

#[test]
fn backdating_gains_the_grace_once_however_an_ability_is_started_or_spaced() {
    const SPAN: u64 = 240;
    let acts: [fn(&mut Fight, gas_core::ActorId); 3] = [
        |fight, hero| _ = fight.on(ANN).activate::<Jab>(hero).unwrap(),
        |fight, hero| fight.on(ANN).send_event(hero, tag::EVENT_PARRY).unwrap(),
        |fight, hero| {
            fight.on(ANN).activate::<Turret>(hero).unwrap();
            fight.converge();
            fight.on(ANN).confirm(hero).unwrap();
        },
    ];
    for (way, act) in acts.into_iter().enumerate() {
        let mut fight = Fight::new();
        let hero = fight.hero;
        let (mut cheat, commands) = Cheat::as_ann(&mut fight, |fight| act(fight, hero));
        for _ in 0..SPAN {
            cheat.send(&mut fight, 0, &commands[0], 1).unwrap();
            fight.step();
        }
        let shots = fight.value(SERVER, Vitals::SHOTS) as u64;
        let most = (SPAN + 6) / GUN_COOLDOWN + 1;
        assert!((most - 3..=most).contains(&shots), "way {way}: {shots}");
    }
}

#[test]
fn calling_a_cancel_an_end_does_not_escape_an_ability_that_ignores_it() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let run = fight.on(ANN).activate::<Stubborn>(hero).unwrap();
    fight.on(ANN).end(run).unwrap();
    fight.run(80);
    fight.converge();
    assert_eq!(fight.value(SERVER, Vitals::SHOTS), 1.0);
}

#[test]
fn a_stamp_over_a_second_ahead_is_refused_at_once() {
    let mut fight = Fight::new();
    let (mut cheat, shot) = shooter(&mut fight);
    let now = fight.world(SERVER).now();
    cheat.send(&mut fight, now + 61, &shot, 1).unwrap();
    cheat.send(&mut fight, now + 60, &shot, 1).unwrap();
    fight.step();
    assert_eq!(
        (
            fight.server().stats().rejected,
            fight.server().stats().activations
        ),
        (1, 0)
    );
    assert_eq!(
        fight.until(|fight| fight.server().stats().activations == 1),
        59
    );
}

#[test]
fn commands_for_anothers_actor_are_rejected() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    let bobs = fight.withhold(Route::ToServer(BOB), 1);
    let (mut cheat, commands) = Cheat::as_ann(&mut fight, |fight| {
        fight.on(ANN).press(hero, TRIGGER).unwrap();
        fight.on(ANN).activate::<Fireball>(hero).unwrap();
        fight.on(ANN).supply_target(hero, foe).unwrap();
        fight.on(ANN).send_event(hero, tag::EVENT_TAUNT).unwrap();
    });
    (cheat.player, cheat.token, cheat.seq) = (BOB, Upstream::parse(&bobs[0]).unwrap().token, 0);
    fight.forget_events();
    for command in &commands {
        cheat.send(&mut fight, 0, command, 1).unwrap();
    }
    fight.step();
    assert_eq!(
        fight.server().client_stats(BOB).unwrap().rejected,
        commands.len() as u64
    );
    assert_eq!(fight.events(SERVER), []);
}

#[test]
fn a_repeated_packet_runs_once() {
    let mut fight = Fight::new();
    let (mut cheat, shot) = shooter(&mut fight);
    let packet = cheat.packet([WireCommand {
        stamp: 0,
        view_tick: 0,
        bytes: &shot,
    }]);
    for _ in 0..100 {
        cheat.deliver(&mut fight, &packet).unwrap();
        fight.step();
    }
    assert_eq!(
        (
            fight.server().stats().commands,
            fight.value(SERVER, Vitals::SHOTS)
        ),
        (1, 1.0)
    );
}

#[test]
fn a_flood_of_packets_is_refused_until_the_next_send() {
    let mut fight = Fight::new();
    let (mut cheat, _) = shooter(&mut fight);
    let refused = (0..1000).filter(|_| {
        cheat.send(&mut fight, 0, &[], 0) == Err(PacketError::OverLimit(Limit::Packets))
    });
    assert_eq!(refused.count(), 1000 - limits::PACKETS_PER_SEND as usize);
    assert_bob_is_undisturbed(&mut fight);
    assert_eq!(cheat.send(&mut fight, 0, &[], 0), Ok(()));
}

#[test]
fn a_flood_of_commands_is_rationed_and_then_disconnected() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let (mut cheat, taunt) = Cheat::as_ann(&mut fight, |fight| {
        fight.on(ANN).send_event(hero, tag::EVENT_TAUNT).unwrap()
    });
    (0..10).for_each(|_| cheat.send(&mut fight, 0, &taunt[0], 40).unwrap());
    fight.step();
    assert_eq!(
        fight.server().stats().commands,
        limits::COMMANDS_PER_TICK as u64
    );
    let refusal = (0..30).find_map(|_| cheat.send(&mut fight, 0, &taunt[0], 40).err());
    assert_eq!(refusal, Some(PacketError::OverLimit(Limit::Commands)));
    let last = std::iter::from_fn(|| fight.server_mut().next_event()).last();
    let expected = DisconnectReason::OverLimit(Limit::Commands);
    assert!(
        matches!(last, Some(ServerEvent::Disconnected { player: ANN, reason, .. }) if reason == expected)
    );
    assert_bob_is_undisturbed(&mut fight);
}

#[test]
fn rejections_that_are_never_acknowledged_still_fit_a_packet() {
    let mut fight = Fight::new();
    let (mut cheat, shot) = shooter(&mut fight);
    for _ in 0..20 {
        let packet = cheat.packet(
            [WireCommand {
                stamp: 0,
                view_tick: 0,
                bytes: &shot,
            }; 40],
        );
        cheat.deliver(&mut fight, &packet).unwrap();
    }
    let packets = fight.tap(Route::ToClient(ANN), false);
    fight.run(60);
    assert!(
        packets
            .borrow()
            .iter()
            .all(|packet| packet.len() <= limits::PACKET_BYTES)
    );
    assert!((2..200).contains(&fight.server().stats().rejected));
}

#[test]
fn impossible_counts_and_claims_are_errors_and_nothing_of_the_packet_is_used() {
    let mut fight = Fight::new();
    let (mut cheat, shot) = shooter(&mut fight);
    let good = WireCommand {
        stamp: 0,
        view_tick: 0,
        bytes: &shot,
    };
    let honest = cheat.packet([good]);
    let lies = [
        Upstream {
            watched: Some((0..65).collect()),
            ..honest.clone()
        },
        Upstream {
            watched: Some([u32::MAX].into_iter().collect()),
            ..honest.clone()
        },
        Upstream {
            acks: Acks {
                newest: 1 << 30,
                missing: 0,
            },
            ..honest.clone()
        },
        Upstream {
            tick: u64::MAX,
            ..honest.clone()
        },
        Upstream {
            commands: [
                good,
                WireCommand {
                    bytes: &[0xff; 40],
                    ..good
                },
            ]
            .into_iter()
            .collect(),
            ..honest.clone()
        },
    ];
    for lie in &lies {
        assert!(
            matches!(
                cheat.deliver(&mut fight, lie),
                Err(PacketError::Malformed(_))
            ),
            "{lie:?}"
        );
    }
    assert!(matches!(
        cheat.send(&mut fight, 0, &shot, 500),
        Err(PacketError::TooLong { .. })
    ));
    fight.step();
    assert_eq!(fight.server().stats().commands, 0);
    assert_bob_is_undisturbed(&mut fight);
}

#[test]
fn watching_a_hidden_actor_reveals_nothing() {
    let mut fight = Fight::new();
    let foe = fight.foe;
    fight.server_mut().set_relevant(ANN, foe, false).unwrap();
    fight.run(40);
    let (mut cheat, _) = shooter(&mut fight);
    let before = fight.withhold(Route::ToClient(ANN), 1)[0].len();
    let packet = Upstream {
        watched: Some((1..64).collect()),
        ..cheat.packet([])
    };
    cheat.deliver(&mut fight, &packet).unwrap();
    assert_eq!(fight.withhold(Route::ToClient(ANN), 1)[0].len(), before);
}

#[test]
fn the_validator_sees_the_tick_that_the_client_was_looking_at() {
    let mut fight = Fight::new();
    let (hero, foe, seen) = (
        fight.hero,
        fight.foe,
        fight.client(ANN).server_tick().unwrap(),
    );
    assert_eq!(seen, fight.world(SERVER).now() - 6);
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.on(ANN).supply_target(hero, foe).unwrap();
    fight.converge();
    assert_eq!(fight.host(SERVER).rewinds, [(seen, seen + 13)]);
}

#[test]
fn a_false_view_tick_is_clamped() {
    for (view_tick, rewind) in [(0, 60), (1 << 40, 0)] {
        let mut fight = Fight::new();
        let (hero, foe) = (fight.hero, fight.foe);
        let (mut cheat, commands) = Cheat::as_ann(&mut fight, |fight| {
            fight.on(ANN).activate::<Fireball>(hero).unwrap();
            fight.on(ANN).supply_target(hero, foe).unwrap();
        });
        let packet = cheat.packet(commands.iter().map(|bytes| WireCommand {
            stamp: 0,
            view_tick,
            bytes,
        }));
        cheat.deliver(&mut fight, &packet).unwrap();
        fight.step();
        let [(seen, now)] = fight.host(SERVER).rewinds[..] else {
            panic!()
        };
        assert_eq!(now - seen, rewind);
    }
}

#[test]
fn a_target_that_the_validator_refuses_is_rejected_and_one_named_twice_is_hit_once() {
    for (hit_self, burns) in [(true, 0), (false, 1)] {
        let mut fight = Fight::new();
        let (hero, victim) = (fight.hero, if hit_self { fight.hero } else { fight.foe });
        fight.on(ANN).activate::<Fireball>(hero).unwrap();
        fight
            .on(ANN)
            .supply_target(hero, TargetData::from_iter([victim; 3]))
            .unwrap();
        fight.converge();
        assert_eq!(
            count!(fight.events(SERVER), Event::EffectApplied { effect, .. } if *effect == BURNING),
            burns
        );
        assert_eq!(rejections(&fight.events(ANN)).is_empty(), !hit_self);
        assert_eq!(fight.running(SERVER), 0);
    }
}
