use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(replicate, notify = always)]
    health: f32,
}

fn main() {}
