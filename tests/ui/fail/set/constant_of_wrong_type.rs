use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = FULL)]
    health: f32,
}

const FULL: u32 = 100;

fn main() {}
