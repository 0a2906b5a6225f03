use gas_core::tags;

tags! {
    mod tag {
        State.OnFire,
        State.On.Fire,
    }
}

fn main() {}
