//! Lag does not slow a held trigger.

use crate::{fight::*, game::*};
use gas_net::sim::Conditions;

const TICKS: u64 = 7200;

/// Holds the trigger, and gives the shots that the server accepted and the commands that it rejected.
fn hold_fire(link: Conditions, seeds: u64) -> (u64, u64) {
    let totals = (0..seeds).map(|seed| {
        let mut fight = Fight::over(link, seed);
        let hero = fight.hero;
        fight.leave(BOB);
        fight.on(ANN).press(hero, TRIGGER).unwrap();
        fight.run(TICKS - 1);
        fight.on(ANN).release(hero, TRIGGER).unwrap();
        fight.converge();
        let stats = fight.server().stats();
        assert_eq!(fight.value(SERVER, Vitals::SHOTS), stats.activations as f32);
        (stats.activations, stats.rejected)
    });
    totals.fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
}

#[test]
fn with_no_lag_a_shot_leaves_every_cooldown() {
    assert_eq!(hold_fire(lag(0), 1), (TICKS / GUN_COOLDOWN, 0));
}

#[test]
fn a_poor_link_keeps_99_percent_of_the_shots() {
    let (shots, rejected) = hold_fire(lag(150).jitter(ms(10)).loss(0.05), 2);
    assert!(
        shots * 100 >= 99 * 2 * TICKS / GUN_COOLDOWN,
        "{shots} shots"
    );
    assert!(rejected * 1000 <= shots, "{rejected} rejected");
}

#[test]
fn a_terrible_link_keeps_98_percent_of_the_shots() {
    let (shots, rejected) = hold_fire(lag(300).jitter(ms(30)).loss(0.2), 2);
    assert!(
        shots * 100 >= 98 * 2 * TICKS / GUN_COOLDOWN,
        "{shots} shots"
    );
    assert!(rejected * 200 <= shots, "{rejected} rejected");
}
