use gas_core::Replicate;

#[derive(Clone, PartialEq)]
struct Icon;

#[derive(Replicate, Clone, PartialEq)]
struct Item {
    #[gas(skip)]
    icon: Icon,
}

fn main() {}
