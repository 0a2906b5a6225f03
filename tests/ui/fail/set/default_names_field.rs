use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = max_health)]
    health: f32,
    max_health: f32,
}

fn main() {}
