use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 150.0, max = 100.0)]
    health: f32,
}

fn main() {}
