use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(replicat, rep_notify = on_health)]
    health: f32,
    #[gas(min = 2, max = 1)]
    mana: f64,
}

fn on_health(_: &mut NotifyCx<Vitals>, _old: f32) {}

fn read(vitals: VitalsView<'_>) -> (Attribute, f32) {
    (Vitals::HEALTH, vitals.health())
}

fn main() {}
