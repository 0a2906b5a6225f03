use gas_core::Replicate;

#[derive(Clone, PartialEq)]
struct Icon;

#[derive(Replicate, Clone, PartialEq)]
struct Item {
    icon: Icon,
}

fn main() {}
