use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 150.0, max = max_health)]
    health: f32,
    #[gas(default = 100.0)]
    max_health: f32,
}

fn main() {}
