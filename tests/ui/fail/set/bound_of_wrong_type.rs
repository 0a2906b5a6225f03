use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(max = LIMIT)]
    health: f32,
}

const LIMIT: u32 = 100;

fn main() {}
