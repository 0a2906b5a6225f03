use gas_core::tags;

tags! {
    mod tag {
        All.Players,
    }
}

fn main() {}
