use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = "100")]
    health: f32,
}

fn main() {}
