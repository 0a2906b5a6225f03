//! Prediction keys: how they end, what depends on them, and the commands that carry them.

use crate::{fight::*, game::*};
use gas_core::{CuePhase::*, Event, Rejection};
use gas_net::{__private::Upstream, ServerConfig, sim::Route};

/// Ann's client has not heard of the stun, and predicts.
fn stunned() -> Fight {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight
}

#[test]
fn an_accepted_key_catches_up_once_after_a_round_trip() {
    let mut fight = Fight::over(lag(200).duplication(1.0), 1);
    let hero = fight.hero;
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    assert_eq!(
        count!(
            fight.events(ANN),
            Event::Predicted {
                ability: Some(_),
                ..
            }
        ),
        1
    );
    assert_eq!(fight.until(|fight| fight.client(ANN).pending() == 0), 13);
    fight.run(60);
    let events = fight.events(ANN);
    assert_eq!(
        (
            count!(events, Event::PredictionCaughtUp { .. }),
            rejections(&events).len()
        ),
        (1, 0)
    );
    assert_eq!(
        (
            fight.server().stats().activations,
            fight.value(SERVER, Vitals::SHOTS)
        ),
        (1, 1.0)
    );
}

#[test]
fn a_rejection_says_why_and_takes_everything_back() {
    let mut fight = stunned();
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    assert_eq!(fight.value(ANN, Vitals::MANA), 80.0);
    fight.run(30);
    let events = fight.events(ANN);
    let reasons = rejections(&events);
    assert!(
        matches!(&reasons[..], [reason] if reason.to_string().contains("State.Stunned")),
        "{reasons:?}"
    );
    assert_eq!(values(&events, Vitals::MANA), [80.0, 100.0]);
    assert_eq!(
        phases(&events, tag::CUE_CHARGE),
        [OnActive, WhileActive, Removed]
    );
    assert_eq!(
        count!(
            events,
            Event::AbilityEnded {
                cancelled: true,
                ..
            }
        ),
        1
    );
    assert_eq!(
        (count!(events, Event::Corrected { .. }), fight.corrections()),
        (1, 1)
    );
    assert_eq!(count!(events, Event::PredictionCaughtUp { .. }), 0);
    assert_eq!(
        (
            fight.client(ANN).stats().rejected,
            fight.server().stats().rejected
        ),
        (1, 1)
    );
    fight.run(30);
    assert_eq!(fight.world(ANN).can_activate::<Fireball>(hero), Ok(()));
}

#[test]
fn a_rejection_repeats_until_it_is_acknowledged() {
    let mut fight = stunned();
    let hero = fight.hero;
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    let lost = fight.withhold(Route::ToClient(ANN), 40);
    fight.run(80);
    assert_eq!(rejections(&fight.events(ANN)).len(), 1);
    assert!(fight.withhold(Route::ToClient(ANN), 1)[0].len() <= lost[0].len());
}

#[test]
fn keys_are_settled_one_by_one() {
    let mut fight = stunned();
    let hero = fight.hero;
    fight
        .on(ANN)
        .activate_with::<Use>(hero, using(HASTE))
        .unwrap();
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight
        .on(ANN)
        .activate_with::<Use>(hero, using(RAGE))
        .unwrap();
    fight.converge();
    let events = fight.events(ANN);
    assert_eq!(
        (
            count!(events, Event::PredictionCaughtUp { .. }),
            rejections(&events).len()
        ),
        (2, 1)
    );
    assert_eq!(values(&events, Vitals::SHOTS), [1.0, 0.0]);
    assert_eq!(values(&events, Vitals::SPEED), [150.0]);
}

#[test]
fn keys_of_two_connections_do_not_mix() {
    let mut fight = stunned();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.on(BOB).activate::<Gun>(foe).unwrap();
    fight.run(30);
    let (ann, bob) = (fight.events(ANN), fight.events(BOB));
    assert_eq!((rejections(&ann).len(), rejections(&bob).len()), (1, 0));
    assert_eq!(
        phases(&ann, tag::CUE_SHOT),
        [Executed, Executed],
        "her own and Bob's"
    );
}

#[test]
fn keys_work_across_every_power_of_two() {
    for bits in [7, 8, 15, 16, 31, 32, 40] {
        let config = ServerConfig::new().__first_key((1 << bits) - 3);
        let mut fight = Fight::configured(config, lag(100).duplication(0.3), bits);
        let hero = fight.hero;
        for shot in 0..6 {
            if shot == 5 {
                fight.on(SERVER).apply(STUN, hero).unwrap();
            }
            fight.on(ANN).activate::<Gun>(hero).unwrap();
            fight.run(GUN_COOLDOWN);
        }
        fight.converge();
        let events = fight.events(ANN);
        assert_eq!(
            values(&events, Vitals::SHOTS),
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 5.0]
        );
        assert_eq!(
            (
                count!(events, Event::PredictionCaughtUp { .. }),
                rejections(&events).len()
            ),
            (5, 1)
        );
    }
}

#[test]
fn rejecting_a_base_rejects_its_whole_chain_on_both_sides() {
    let mut fight = stunned();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Opener>(hero).unwrap();
    fight.run(2);
    assert!(fight.on(ANN).supply_target(hero, foe).unwrap());
    assert_eq!(
        (
            fight.value(ANN, Vitals::SPEED),
            fight.value(ANN, Vitals::SHOTS)
        ),
        (150.0, 1.0)
    );
    fight.run(30);
    let events = fight.events(ANN);
    let reasons = rejections(&events);
    assert!(
        !reasons[0].is_dependent() && reasons[1].is_dependent(),
        "{reasons:?}"
    );
    assert!(reasons[1..].iter().all(Rejection::is_dependent));
    assert_eq!(count!(events, Event::PredictionCaughtUp { .. }), 0);
    assert_eq!(
        (
            fight.value(ANN, Vitals::SPEED),
            fight.value(ANN, Vitals::SHOTS),
            fight.running(ANN)
        ),
        (100.0, 0.0, 0)
    );
    assert_eq!(
        count!(fight.events(SERVER), Event::AbilityActivated { .. }),
        0
    );
    assert_eq!(fight.corrections(), 1);
}

#[test]
fn an_ability_started_by_another_is_predicted_with_it() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Opener>(hero).unwrap();
    fight.run(2);
    fight.on(ANN).supply_target(hero, foe).unwrap();
    fight.run(30);
    let events = fight.events(ANN);
    assert_eq!(count!(events, Event::AbilityActivated { .. }), 2);
    assert_eq!(
        (values(&events, Vitals::SHOTS), fight.corrections()),
        (vec![1.0], 0)
    );
    assert_eq!(fight.value(SERVER, Vitals::SHOTS), 1.0);
}

/// Plays all five steps of the combo, each of which adds one shot, faster than the server can answer.
fn play_combo(fight: &mut Fight) {
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Combo>(hero).unwrap();
    fight.run(1);
    fight.on(ANN).supply_target(hero, foe).unwrap();
    fight.run(3);
    fight.on(ANN).press(hero, COMBO).unwrap();
    fight.run(3);
    assert_eq!(
        (fight.value(ANN, Vitals::SHOTS), fight.running(ANN)),
        (5.0, 0)
    );
    fight.run(60);
    fight.converge();
}

#[test]
fn every_step_of_an_ability_is_predicted() {
    let mut fight = Fight::new();
    play_combo(&mut fight);
    let events = fight.events(ANN);
    assert_eq!(values(&events, Vitals::SHOTS), [1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(phases(&events, tag::CUE_SHOT), [Executed; 5]);
    assert_eq!((fight.corrections(), rejections(&events)), (0, vec![]));
}

#[test]
fn the_server_can_refuse_any_step_and_later_ones_go_with_it() {
    for (done, step) in COMBO_STEPS.into_iter().enumerate() {
        let mut fight = Fight::new();
        fight.host_mut(SERVER).veto = Some(step);
        play_combo(&mut fight);
        let events = fight.events(ANN);
        assert_eq!(
            values(&events, Vitals::SHOTS),
            [1.0, 2.0, 3.0, 4.0, 5.0, done as f32],
            "{step}"
        );
        assert_eq!(fight.host(SERVER).steps, COMBO_STEPS[..=done]);
        assert_eq!(
            (fight.corrections(), fight.running(SERVER)),
            (1, 0),
            "{step}"
        );
        assert!(!fight.has(ANN, tag::STATE_CASTING));
    }
}

#[test]
fn activate_target_and_end_in_one_tick_cost_one_packet() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.on(ANN).supply_target(hero, foe).unwrap();
    let packets = fight.tap(Route::ToServer(ANN), true);
    fight.step();
    assert_eq!(packets.borrow().len(), 1);
    fight.withhold(Route::ToServer(ANN), 20);
    assert_eq!((fight.client(ANN).pending(), fight.running(SERVER)), (0, 0));
    assert_eq!(fight.world(SERVER).actor(foe).unwrap().stacks(BURNING), 1);
}

#[test]
fn commands_repeat_oldest_first_until_received_which_is_before_they_run() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let packets = fight.tap(Route::ToServer(ANN), true);
    fight.hold_server(true);
    for _ in 0..2 {
        fight
            .on(ANN)
            .activate_with::<Use>(hero, using(RAGE))
            .unwrap();
        fight.step();
    }
    fight.run(13);
    let carried = |packet: &Vec<u8>| {
        Upstream::parse(packet)
            .map(|sent| (sent.first_key, sent.commands.len()))
            .unwrap()
    };
    let carried: Vec<_> = packets.borrow().iter().map(carried).collect();
    assert_eq!(
        carried,
        [
            vec![(1, 1)],
            vec![(1, 2); 11],
            vec![(2, 1)],
            vec![(3, 0); 2]
        ]
        .concat()
    );
    assert_eq!(fight.server().stats().commands, 0);
    assert!(fight.client(ANN).pending() >= 2);
}

#[test]
fn a_backlog_of_commands_larger_than_a_packet_runs_once_in_order() {
    let mut fight = Fight::over(awful(), 1);
    let hero = fight.hero;
    for number in 0..30 {
        let note = Note(format!("{number:0>400}"));
        fight
            .on(ANN)
            .send_event(
                hero,
                gas_core::GameplayEvent::new(tag::EVENT_TAUNT).with_payload(&note),
            )
            .unwrap();
    }
    fight.converge();
    let number = |event| {
        if let Event::Gameplay { event, .. } = event {
            event.payload::<Note>()?.0.parse().ok()
        } else {
            None
        }
    };
    assert_eq!(
        fight
            .events(SERVER)
            .into_iter()
            .filter_map(number)
            .collect::<Vec<u32>>(),
        Vec::from_iter(0..30)
    );
}

#[test]
fn too_many_unsettled_keys_pause_prediction_until_the_server_catches_up() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let made = (0..1000)
        .take_while(|_| fight.on(ANN).activate::<Audit>(hero).is_ok())
        .count();
    assert_eq!(made, 512);
    assert_eq!(
        fight.on(ANN).activate::<Gun>(hero),
        Err(gas_core::Refusal::Paused.into())
    );
    fight.converge();
    assert_eq!(fight.value(ANN, Vitals::SHOTS), 512.0);
    fight.on(ANN).activate::<Gun>(hero).unwrap();
}

#[test]
fn a_burst_of_rejections_larger_than_a_packet_all_arrive() {
    let mut fight = stunned();
    let hero = fight.hero;
    fight
        .on(SERVER)
        .apply(
            gas_core::Spec::new(STUN).with_duration(gas_core::secs(20.0)),
            hero,
        )
        .unwrap();
    for _ in 0..100 {
        fight.on(ANN).activate::<Flare>(hero).unwrap();
    }
    fight.converge();
    assert_eq!(
        (
            rejections(&fight.events(ANN)).len(),
            fight.host(ANN).fuel_spent
        ),
        (100, 0)
    );
}
