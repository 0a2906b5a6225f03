use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(min = 100.0, max = 0.0)]
    health: f32,
}

fn main() {}
