use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(before_change = round_health)]
    health: f32,
}

fn main() {}
