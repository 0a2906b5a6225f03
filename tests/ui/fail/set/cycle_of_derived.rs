use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(derived(from(speed), with = f32::sqrt))]
    health: f32,
    #[gas(derived(from(Self::HEALTH), with = f32::sqrt))]
    speed: f32,
}

fn main() {}
