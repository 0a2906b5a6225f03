use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(min = 0.0, min = -1.0)]
    health: f32,
}

fn main() {}
