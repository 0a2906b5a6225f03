use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    health: u32,
}

fn read(vitals: VitalsView<'_>) -> (Attribute, f32) {
    (Vitals::HEALTH, vitals.health())
}

fn main() {}
