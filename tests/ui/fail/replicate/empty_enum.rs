use gas_core::Replicate;

#[derive(Replicate, Clone, PartialEq)]
enum Item {}

fn main() {}
