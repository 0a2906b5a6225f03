use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(max)]
    health: f32,
}

fn main() {}
