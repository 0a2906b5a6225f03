use gas_core::prelude::*;

#[derive(AttributeSet)]
enum Vitals {
    Health,
}

fn main() {}
