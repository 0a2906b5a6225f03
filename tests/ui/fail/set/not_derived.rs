use gas_core::prelude::*;

#[derive(Default)]
struct Vitals {
    health: f32,
}

fn register() {
    let _ = Schema::builder().set::<Vitals>();
}

fn main() {}
