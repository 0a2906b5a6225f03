use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    health: f32,
    health_base: f32,
}

fn main() {}
