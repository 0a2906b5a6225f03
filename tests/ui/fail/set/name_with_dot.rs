use gas_core::prelude::*;

#[derive(AttributeSet)]
#[gas(name = "Hero.Vitals")]
struct Vitals {
    health: f32,
}

fn main() {}
