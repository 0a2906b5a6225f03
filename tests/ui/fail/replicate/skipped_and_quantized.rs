use gas_core::Replicate;

#[derive(Replicate, Clone, PartialEq)]
struct Item {
    #[gas(skip, quantize(0.0..=1.0, bits = 8))]
    wear: f32,
}

fn main() {}
