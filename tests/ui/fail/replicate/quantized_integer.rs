use gas_core::Replicate;

#[derive(Replicate, Clone, PartialEq)]
struct Item {
    #[gas(quantize(0..=100, bits = 7))]
    count: u32,
}

fn main() {}
