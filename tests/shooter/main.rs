//! What a shooter needs of the network: movement, fair hits, teams, tuning and messages.

#[path = "../net/damage.rs"]
mod damage;
#[path = "../net/dice.rs"]
mod dice;
mod game;

mod fuzz;
mod messages;
mod movement;
mod seeing;
mod teams;
mod tuning;
