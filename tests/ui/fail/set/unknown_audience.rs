use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(replicate = owners)]
    health: f32,
}

fn main() {}
