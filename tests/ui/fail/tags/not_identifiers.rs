use gas_core::tags;

tags! {
    mod tag {
        Weapon.9mm,
    }
}

fn main() {}
