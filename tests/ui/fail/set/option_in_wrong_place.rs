use gas_core::prelude::*;

#[derive(AttributeSet)]
#[gas(replicate)]
struct Vitals {
    health: f32,
}

fn main() {}
