//! Small programs, one topic each. Run one with `cargo run -p gas-examples --bin NAME`.
