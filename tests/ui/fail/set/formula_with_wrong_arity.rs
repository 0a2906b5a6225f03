use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(derived(from(level, vigour), with = scale))]
    health: f32,
    level: f32,
    vigour: f32,
}

fn scale(level: f32) -> f32 {
    level * 10.0
}

fn main() {}
