use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(history = true)]
    health: f32,
}

fn main() {}
