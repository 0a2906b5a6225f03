use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals<const N: usize> {
    health: f32,
}

fn main() {}
