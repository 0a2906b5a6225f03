use gas_core::Replicate;

const MOST: f32 = 0.0;

#[derive(Replicate, Clone, PartialEq)]
struct Item {
    #[gas(quantize(0.0..=MOST, bits = 8))]
    wear: f32,
}

fn main() {}
