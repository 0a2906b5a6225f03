use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(max = max_health)]
    health: f32,
    #[gas(min = health)]
    max_health: f32,
}

fn main() {}
