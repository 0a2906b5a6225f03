use gas_core::tags;

tags! {
    mod tag {
        State.Stunned,
        State.stunned,
    }
}

fn main() {}
