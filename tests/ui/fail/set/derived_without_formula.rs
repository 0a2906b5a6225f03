use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(derived(from(level)))]
    health: f32,
    level: f32,
}

fn main() {}
