use gas_core::prelude::*;

#[ability_steps]
struct Fireball;

fn main() {}
