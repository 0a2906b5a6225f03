use gas_core::tags;

tags! {
    mod tag {
        State.Stunned,
    }
}

const USED: gas_core::Tag = tag::STATE_STUNED;

fn main() {}
