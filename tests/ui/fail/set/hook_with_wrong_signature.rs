use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(before_change = round)]
    health: f32,
}

fn round(new: f32) -> f32 {
    new.round()
}

fn main() {}
