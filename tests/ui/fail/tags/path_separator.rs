use gas_core::tags;

tags! {
    mod tag {
        State::Stunned,
    }
}

fn main() {}
