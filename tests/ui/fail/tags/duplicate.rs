use gas_core::tags;

tags! {
    mod tag {
        State.Stunned,
        State.Stunned,
    }
}

fn main() {}
