use gas_core::tags;

tags! {
    mod tag {
        PowerUp.Speed,
        Powerup.Shield,
    }
}

fn main() {}
