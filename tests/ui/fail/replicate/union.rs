use gas_core::Replicate;

#[derive(Replicate)]
union Item {
    count: u32,
    wear: f32,
}

fn main() {}
