//! Ability code that needs a roll or a hidden value, which only the server has.

use crate::{fight::*, game::*};
use gas_core::{Ability, Event};

/// The hero's shots on each side, once an activation by Ann has run its course without a correction.
fn shots<A: Ability>(secret: f32) -> [f32; 2] {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let mut server = fight.on(SERVER);
    server.set_base(hero, Vitals::SECRET, secret).unwrap();
    fight.on(ANN).activate::<A>(hero).unwrap();
    assert_eq!(fight.value(ANN, Vitals::SHOTS), 0.0);
    fight.run(90);
    fight.converge();
    assert_eq!(count!(fight.events(ANN), Event::Corrected { .. }), 0);
    [SERVER, ANN.into()].map(|side| fight.value(side, Vitals::SHOTS))
}

#[test]
fn a_step_that_cannot_read_a_value_does_not_cancel_the_servers_copy() {
    assert_eq!(shots::<Peek>(20.0), [1.0; 2]);
}

#[test]
fn what_follows_a_hidden_read_is_not_predicted() {
    assert_eq!(shots::<Boast>(20.0), [20.0; 2]);
}

#[test]
fn a_check_of_a_hidden_value_is_made_by_the_server() {
    assert_eq!(shots::<Gate>(1.0), [1.0; 2]);
    assert_eq!(shots::<Gate>(0.0), [0.0; 2]);
}

#[test]
fn a_roll_can_prolong_an_ability_that_the_client_has_finished() {
    assert_eq!(shots::<Echo>(0.0), [1.0; 2]);
}
