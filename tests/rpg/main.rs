//! Previews, trials, credit and pets, and the rules of an RPG through saves and exports.

mod game;

mod credit;
mod keeping;
mod mistakes;
mod pets;
mod previews;
mod what_if;
