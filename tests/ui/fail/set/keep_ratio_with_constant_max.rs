use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(max = 100.0, keep_ratio)]
    health: f32,
}

fn main() {}
