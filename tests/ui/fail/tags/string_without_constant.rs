use gas_core::tags;

tags! {
    mod tag {
        "Weapon.Long Bow",
    }
}

fn main() {}
