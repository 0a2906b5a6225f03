//! A script gives the same result alone, with and without lag, and in turns.

mod game;

use crate::fight::{SERVER, lag};
use game::*;
use gas_core::{CuePhase, prelude::*};
use gas_net::{
    Server, ServerConfig,
    sim::{Harness, Side},
};

const LENGTH: u64 = 150;
const SPOT: [f32; 3] = [1.0, 2.0, 3.0];

/// What happens on a tick: given the tick, the world, the hero and a dead foe.
type Script = fn(u64, &mut World, ActorId, ActorId);

/// A script of calls by tick. Their results do not matter.
macro_rules! script {
    (|$world:ident, $hero:ident $(, $foe:ident)?| $($tick:pat => $call:expr),*) => {
        |tick: u64, $world: &mut World, $hero: ActorId, _foe: ActorId| {
            $(let $foe = _foe;)?
            match tick { $($tick => _ = $call,)* _ => {} }
        }
    };
}

const IDLE: Script = |_, _, _, _| {};

/// The hero's marks and running abilities on the authority, and what its player saw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Outcome {
    marks: f32,
    running: usize,
    cues: usize,
    rejections: usize,
}

impl Outcome {
    /// So many marks, each shown once, and nothing left running or rejected.
    fn of(marks: u8) -> Self {
        Self {
            marks: marks.into(),
            cues: marks.into(),
            ..Self::default()
        }
    }

    fn watch(&mut self, world: &mut World) {
        world.read_events(|event| match event {
            Event::Cue {
                phase: CuePhase::Executed,
                ..
            } => self.cues += 1,
            Event::PredictionRejected { .. } => self.rejections += 1,
            Event::Failed { error, .. } => panic!("{error}"),
            _ => {}
        });
    }

    fn finish(self, world: &World, hero: ActorId) -> Self {
        let hero = world.actor(hero).unwrap();
        Self {
            marks: hero.value(Score::MARKS).unwrap(),
            running: hero.running().count(),
            ..self
        }
    }
}

fn scene(grants: &[AbilityId]) -> (World, ActorId, ActorId) {
    let mut world = World::new(schema());
    let hero = world.spawn().with(Score::default());
    let hero = grants
        .iter()
        .fold(hero, |hero, &grant| hero.grant_with(grant))
        .id()
        .unwrap();
    let foe = world.spawn().tag(tag::STATE_DEAD).id().unwrap();
    (world, hero, foe)
}

fn alone(grants: &[AbilityId], player: Script, server: Script) -> Outcome {
    let ((mut world, hero, foe), mut outcome) = (scene(grants), Outcome::default());
    for tick in 0..LENGTH {
        world.tick();
        server(tick, &mut world, hero, foe);
        player(tick, &mut world, hero, foe);
        outcome.watch(&mut world);
    }
    outcome.finish(&world, hero)
}

/// With no round trip given, each tick is a turn.
fn linked(
    grants: &[AbilityId],
    player: Script,
    server: Script,
    round_trip: Option<u64>,
) -> Outcome {
    let ((world, hero, foe), mut outcome) = (scene(grants), Outcome::default());
    let config = round_trip.map_or(ServerConfig::new().turn_based(), |_| ServerConfig::new());
    let mut net = Harness::with_host(
        Server::new(world, config),
        (),
        lag(round_trip.unwrap_or(50)),
        1,
    );
    let ann = net.join();
    net.world_mut(SERVER).set_owner(hero, Some(ann)).unwrap();
    net.run(120);
    let start = net.world(ann).now() + 1;
    let mut act = |side: Side, world: &mut World, (): &mut ()| {
        if let Some(tick) = world.now().checked_sub(start) {
            (if side == SERVER { server } else { player })(tick, world, hero, foe);
        }
        if side != SERVER {
            outcome.watch(world);
        }
    };
    for _ in 0..LENGTH {
        if round_trip.is_none() {
            net.server_mut().tick();
            act(SERVER, net.world_mut(SERVER), &mut ());
        }
        (0..round_trip.map_or(9, |_| 1)).for_each(|_| net.step_with(&mut act));
    }
    net.check().unwrap();
    assert_eq!(net.world(ann).actor(hero).unwrap().cues().count(), 0);
    assert_eq!(
        net.world(ann).actor(hero).unwrap().grants().count(),
        grants.len()
    );
    outcome.finish(net.world(SERVER), hero)
}

#[track_caller]
fn everywhere(expected: Outcome, grants: &[AbilityId], player: Script, server: Script) {
    assert_eq!(alone(grants, player, server), expected, "alone");
    for round_trip in [Some(200), Some(0), None] {
        assert_eq!(
            linked(grants, player, server, round_trip),
            expected,
            "at {round_trip:?}"
        );
    }
}

fn tap(world: &mut World, hero: ActorId) -> Result<(), Error> {
    world.press(hero, 0).and(world.release(hero, 0))
}

#[test]
fn a_client_that_runs_out_of_tasks_does_not_end_the_servers_copy() {
    let player =
        script!(|w, hero, foe| 0 => w.activate::<Tether>(hero), 4 => w.supply_target(hero, foe));
    everywhere(Outcome::of(1), &[Tether::ID], player, IDLE);
}

#[test]
fn a_target_that_is_refused_after_a_roll_cancels_both_copies() {
    let player =
        script!(|w, hero, foe| 0 => w.activate::<Gamble>(hero), 30 => w.supply_target(hero, foe));
    everywhere(Outcome::of(0), &[Gamble::ID], player, IDLE);
}

#[test]
fn the_server_does_not_begin_to_wait_for_a_copy_that_is_over() {
    let player = script!(|w, hero| 0 => w.activate::<Whim>(hero));
    assert_eq!(linked(&[Whim::ID], player, IDLE, Some(200)), Outcome::of(0));
}

#[test]
fn nor_for_one_that_rolled_in_its_first_step_or_while_it_caught_up() {
    let player = script!(|w, hero| 0 => w.activate::<Hunch>(hero));
    let server = script!(|w, hero| 0 => w.activate::<Omen>(hero));
    assert_eq!(
        linked(&[Hunch::ID, Omen::ID], player, server, Some(200)),
        Outcome::of(0)
    );
}

#[test]
fn a_copy_that_is_over_does_not_cut_short_an_uncancellable_ability() {
    let player = script!(|w, hero| 0 => w.activate::<Doom>(hero));
    everywhere(Outcome::of(1), &[Doom::ID], player, IDLE);
}

#[test]
fn a_target_arrives_though_an_event_won_on_one_side_and_its_timeout_on_the_other() {
    let player =
        script!(|w, hero| 0 => w.activate::<Ambush>(hero), 70 => w.supply_target(hero, SPOT));
    let server = script!(|w, hero| 25 => w.send_event(hero, tag::EVENT_PING));
    everywhere(Outcome::of(1), &[Ambush::ID], player, server);
}

#[test]
fn nor_does_such_a_step_show_its_cue_twice() {
    let player = script!(|w, hero| 0 => w.activate::<Brace>(hero));
    let server = script!(|w, hero| 25 => w.send_event(hero, tag::EVENT_PING));
    everywhere(Outcome::of(1), &[Brace::ID], player, server);
}

#[test]
fn a_local_tag_starts_a_shared_ability_on_both_sides() {
    let player = script!(|w, hero| 10 => w.add_local_tag(hero, tag::STATE_MENU));
    everywhere(Outcome::of(1), &[Browse::ID], player, IDLE);
}

#[test]
fn a_target_arrives_though_the_server_has_waited_for_one_more_often() {
    let player =
        script!(|w, hero| 0 => w.activate::<Fury>(hero), 78 => w.supply_target(hero, SPOT));
    let server = script!(|w, hero|
        20 => (w.add_base(hero, Score::RAGE, 1.0), w.add_base(hero, Score::RAGE, 1.0)),
        62 => w.add_base(hero, Score::RAGE, 1.0));
    let expected = Outcome {
        cues: 0,
        ..Outcome::of(1)
    };
    assert_eq!(linked(&[Fury::ID], player, server, Some(100)), expected);
}

#[test]
fn a_check_that_passes_without_a_hidden_value_is_predicted_whole() {
    let player = script!(|w, hero| 0 | 4 => w.activate::<Glance>(hero));
    everywhere(Outcome::of(1), &[Glance::ID], player, IDLE);
}

#[test]
fn what_a_rejected_ability_displaced_does_not_wait_at_the_server() {
    let player = script!(|w, hero| 0 => w.activate::<Aim>(hero), 42 => w.activate::<Dodge>(hero));
    let server = script!(|w, hero| 40 => w.apply(STUN, hero));
    let expected = Outcome {
        cues: 1,
        rejections: 1,
        ..Outcome::of(0)
    };
    assert_eq!(
        linked(&[Aim::ID, Dodge::ID], player, server, Some(200)),
        expected
    );
}

#[test]
fn a_task_hears_an_instant_effect_from_the_server_landing_or_being_blocked() {
    let grants = [Riposte::ID, Parry::ID];
    let player = script!(|w, hero| 0 => w.activate::<Riposte>(hero), 1 => w.activate::<Parry>(hero), 50 | 110 => w.supply_target(hero, SPOT));
    let server = script!(|w, hero| 16 | 70 => w.apply(HIT, hero), 60 => w.apply(WARD, hero));
    everywhere(Outcome::of(2), &grants, player, server);
}

#[test]
fn a_step_that_comes_late_on_the_client_doubles_no_cue() {
    let player = script!(|w, hero| 0 => w.activate::<Listen>(hero));
    let server = script!(|w, hero| 16 => w.send_event(hero, tag::EVENT_PING));
    everywhere(Outcome::of(12), &[Listen::ID], player, server);
}

#[test]
fn an_ability_that_an_expiry_triggers_keeps_time() {
    let player = script!(|w, hero| 0 => w.activate::<Sprint>(hero));
    everywhere(Outcome::of(2), &[Sprint::ID, Pant::ID], player, IDLE);
}

#[test]
fn a_copy_that_starts_late_hears_its_montages_early_notify() {
    let player =
        script!(|w, hero| 0 => w.activate::<Throw>(hero), 35 => w.supply_target(hero, SPOT));
    everywhere(Outcome::of(1), &[Throw::ID], player, IDLE);
}

#[test]
fn a_copy_that_starts_late_hears_a_press_from_before_it() {
    let player = script!(|w, hero| 0 | 6 => tap(w, hero), 40 => w.supply_target(hero, SPOT));
    // The second press also asked for a second activation.
    let expected = Outcome {
        rejections: 1,
        ..Outcome::of(1)
    };
    assert_eq!(linked(&[Twice::ID], player, IDLE, Some(200)), expected);
}

#[test]
fn holding_an_ability_that_the_server_starts_asks_once_for_each_use() {
    let player = script!(|w, hero| 0 => w.press(hero, 0), 100 => w.release(hero, 0));
    everywhere(Outcome::of(4), &[Pulse::ID], player, IDLE);
}

#[test]
fn a_press_that_the_servers_copy_used_is_not_buffered() {
    let player = script!(|w, hero| 0 | 50 => tap(w, hero));
    everywhere(Outcome::of(1), &[Toggle::ID], player, IDLE);
}

#[test]
fn cancelling_by_tag_reaches_what_runs_on_the_server_alone() {
    let player =
        script!(|w, hero| 0 => tap(w, hero), 50 => w.cancel_tagged(hero, &[tag::ABILITY_AIM], &[]));
    everywhere(Outcome::of(0), &[Toggle::ID], player, IDLE);
}

#[test]
fn a_local_ability_starts_and_cancels_shared_ones_on_both_sides() {
    let player = script!(|w, hero| 0 => w.activate::<Aim>(hero), 40 => w.activate::<Menu>(hero));
    everywhere(
        Outcome::of(3),
        &[Aim::ID, Menu::ID, Volley::ID],
        player,
        IDLE,
    );
}

#[test]
fn a_local_tag_cancels_a_shared_ability_on_both_sides() {
    let player = script!(|w, hero| 0 => w.activate::<Aim>(hero), 40 => w.add_local_tag(hero, tag::STATE_MENU));
    everywhere(Outcome::of(0), &[Aim::ID], player, IDLE);
}

#[test]
fn a_local_ability_outlives_neither_its_tag_nor_its_one_run() {
    let server = script!(|w, hero| 5 => w.apply(BLESSING, hero), 50 => w.grant_with(hero, Grant::new::<Hint>().once()));
    everywhere(
        Outcome {
            cues: 1,
            ..Outcome::of(0)
        },
        &[Halo::ID],
        IDLE,
        server,
    );
}
