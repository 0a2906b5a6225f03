use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    health: f32,
}

fn heal(mut vitals: VitalsView<'_>) {
    vitals.health = 100.0;
}

fn main() {}
