use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals(f32, f32);

fn main() {}
