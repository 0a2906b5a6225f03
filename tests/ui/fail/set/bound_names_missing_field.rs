use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(max = max_helth)]
    health: f32,
    max_health: f32,
}

fn main() {}
