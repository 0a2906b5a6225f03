use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals {
    #[gas(rep_notify = on_health)]
    health: f32,
}

fn on_health(_: &mut NotifyCx<Vitals>, _old: f32) {}

fn main() {}
