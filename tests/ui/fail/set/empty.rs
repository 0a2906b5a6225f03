use gas_core::prelude::*;

#[derive(AttributeSet)]
struct Vitals;

fn main() {}
