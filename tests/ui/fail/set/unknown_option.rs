use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(defualt = 100.0, min = 1.0)]
    health: f32,
}

fn read(vitals: VitalsView<'_>) -> (Attribute, f32) {
    (Vitals::HEALTH, vitals.health())
}

fn main() {}
