use gas_core::tags;

tags! {
    mod tag {
        State.Stunned
        State.Burning,
    }
}

const USED: gas_core::Tag = tag::STATE_BURNING;

fn main() {}
