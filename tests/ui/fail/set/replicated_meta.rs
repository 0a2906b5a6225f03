use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(meta, replicate)]
    damage: f32,
}

fn main() {}
