use gas_core::tags;

tags! { State.Stunned }

fn main() {}
