//! The tick at which the server counts a command.

use crate::{fight::*, game::*};
use gas_core::{Ability, Tag};
use gas_net::sim::Route;

const GRACE: u64 = 6;

/// Holds Ann's commands back so that they reach the server `late` ticks after their stamp.
/// On time they arrive a tick before it.
fn delay(fight: &mut Fight, late: u64) {
    fight.withhold(Route::ToServer(ANN), late + 2);
}

#[test]
fn a_command_never_runs_before_its_tick() {
    let mut fight = Fight::new();
    let (hero, stamp) = (fight.hero, fight.world(ANN).now());
    fight.set_conditions(ANN, lag(0));
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.until(|fight| fight.value(SERVER, Vitals::SHOTS) == 1.0);
    assert_eq!(fight.world(SERVER).now(), stamp);
}

#[test]
fn a_late_command_counts_from_its_stamp_within_the_grace() {
    for (late, shift) in [(0, 0), (3, 0), (GRACE, 0), (GRACE + 4, 4)] {
        let mut fight = Fight::new();
        let (hero, stamp) = (fight.hero, fight.world(ANN).now());
        fight
            .on(ANN)
            .activate_with::<Use>(hero, using(HASTE))
            .unwrap();
        delay(&mut fight, late);
        fight.until(|fight| fight.value(SERVER, Vitals::SPEED) == 150.0);
        fight.until(|fight| fight.value(SERVER, Vitals::SPEED) == 100.0);
        assert_eq!(fight.world(SERVER).now(), stamp + shift + 60, "{late} late");
        assert_eq!(values(&fight.events(ANN), Vitals::SPEED), [150.0, 100.0]);
    }
}

#[test]
fn timers_that_are_already_due_fire_at_once_and_in_order() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Combo>(hero).unwrap();
    fight.on(ANN).supply_target(hero, foe).unwrap();
    delay(&mut fight, 5);
    fight.until(|fight| !fight.host(SERVER).steps.is_empty());
    assert_eq!(fight.host(SERVER).steps, COMBO_STEPS[..3]);
    fight.converge();
    assert_eq!(fight.corrections(), 0);
}

#[test]
fn no_stamp_dodges_a_stun() {
    let mut fight = Fight::new();
    let (hero, stamp) = (fight.hero, fight.world(ANN).now());
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    delay(&mut fight, 4);
    fight.until(|fight| fight.world(SERVER).now() == stamp + 2);
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight.converge();
    assert!(
        rejections(&fight.events(ANN))[0]
            .to_string()
            .contains("State.Stunned")
    );
}

/// Ann uses `A`, and her command comes 5 ticks late. Until 3 ticks after its stamp the server has a
/// tag that she does not, or lacks one that she has. It says how long after the stamp `A` is ready again.
fn ready_again<A: Ability>(tag: Tag, needed: bool) -> u64 {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let hold = |fight: &mut Fight, held| match held {
        true => fight.on(SERVER).add_tag(hero, tag).unwrap(),
        false => fight.on(SERVER).remove_tag(hero, tag).unwrap(),
    };
    if needed {
        hold(&mut fight, true);
        fight.converge();
    }
    let stamp = fight.world(ANN).now();
    fight.on(ANN).activate::<A>(hero).unwrap();
    hold(&mut fight, !needed);
    delay(&mut fight, 5);
    fight.until(|fight| fight.world(SERVER).now() == stamp + 3);
    hold(&mut fight, needed);
    fight.until(|fight| fight.value(SERVER, Vitals::SHOTS) == 1.0);
    fight.until(|fight| fight.world(SERVER).can_activate::<A>(hero).is_ok());
    fight.world(SERVER).now() - stamp
}

#[test]
fn a_late_command_does_not_count_from_before_its_tags_allowed_it() {
    assert_eq!(
        ready_again::<Gun>(tag::STATE_STUNNED, false),
        3 + GUN_COOLDOWN
    );
    assert_eq!(
        ready_again::<WardShot>(tag::STATE_WARDED, true),
        3 + GUN_COOLDOWN
    );
}

#[test]
fn a_command_short_only_of_cooldown_waits_out_the_grace() {
    for (shift, shots) in [(3, 2.0), (GRACE, 2.0), (GRACE + 1, 1.0)] {
        let mut fight = Fight::new();
        let (hero, first) = (fight.hero, fight.world(ANN).now());
        fight.on(ANN).activate::<Gun>(hero).unwrap();
        // The first shot counts `shift` ticks after its stamp, so the second is that much too soon.
        let lost = fight.withhold(Route::ToServer(ANN), GUN_COOLDOWN);
        fight.on(ANN).activate::<Gun>(hero).unwrap();
        fight.filter(|route, _| route != Route::ToServer(ANN));
        fight.until(|fight| fight.world(SERVER).now() == first + GRACE + shift);
        let now = fight.now();
        fight.server_mut().receive(now, ANN, &lost[0]).unwrap();
        fight.filter(|_, _| true);
        fight.converge();
        assert_eq!(
            fight.value(SERVER, Vitals::SHOTS),
            shots,
            "shifted by {shift}"
        );
        let expected = if shots == 2.0 {
            vec![1.0, 2.0]
        } else {
            vec![1.0, 2.0, 1.0]
        };
        assert_eq!(values(&fight.events(ANN), Vitals::SHOTS), expected);
    }
}

#[test]
fn a_replay_holds_a_command_back_as_long_as_the_server_will() {
    let mut fight = Fight::new();
    let (hero, first) = (fight.hero, fight.world(SERVER).now());
    fight.on(SERVER).activate::<Gun>(hero).unwrap();
    // Ann has not heard of that shot, and fires 3 ticks before its cooldown is over.
    fight.until(|fight| fight.world(ANN).now() == first + GUN_COOLDOWN - 3);
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.until(|fight| fight.value(ANN, Vitals::SHOTS) == 2.0);
    assert_eq!(fight.value(SERVER, Vitals::SHOTS), 1.0, "it has yet to run");
    let client = fight.world(ANN);
    let gun = client.actor(hero).unwrap().ability::<Gun>().unwrap();
    assert_eq!(
        client.now() + gun.cooldown().remaining.ticks(),
        first + 2 * GUN_COOLDOWN
    );
}

#[test]
fn a_command_short_only_of_cost_waits_and_holds_back_the_next() {
    for (wait, accepted) in [(4, 2), (GRACE + 2, 1)] {
        let mut fight = Fight::new();
        let (hero, stamp) = (fight.hero, fight.world(ANN).now());
        fight.on(SERVER).set_base(hero, Vitals::MANA, 0.0).unwrap();
        fight.on(ANN).activate::<Fireball>(hero).unwrap();
        fight.on(ANN).activate::<Gun>(hero).unwrap();
        fight.until(|fight| fight.world(SERVER).now() == stamp + 3);
        assert_eq!(fight.server().stats().commands, 0);
        fight.until(|fight| fight.world(SERVER).now() == stamp + wait);
        fight.on(SERVER).set_base(hero, Vitals::MANA, 20.0).unwrap();
        fight.converge();
        assert_eq!(fight.server().stats().activations, accepted);
    }
}

#[test]
fn a_ticks_periods_run_before_its_commands_on_both_sides() {
    let mut fight = Fight::configured(gas_net::ServerConfig::new().grace(ms(0)), lag(200), 1);
    let hero = fight.hero;
    fight.on(SERVER).set_base(hero, Vitals::MANA, 17.0).unwrap();
    fight.on(SERVER).apply(REGEN, hero).unwrap();
    fight.until(|fight| fight.value(ANN, Vitals::MANA) == 20.0);
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.run(60);
    assert_eq!(
        (fight.server().stats().activations, fight.corrections()),
        (1, 0)
    );
    assert_eq!(fight.value(SERVER, Vitals::MANA), 1.0);
}
