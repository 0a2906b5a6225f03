//! Misuse of the macros fails to compile, and unusual but valid use compiles.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and read the changed `.stderr` files.
//! `renamed/` is a crate of its own, for what a module cannot show: another edition, another name
//! for gas-core, and the lints on a public API.

#![deny(clippy::pedantic)]
#![allow(clippy::float_cmp, reason = "the expected values are exact")]

mod lints;
mod options;
mod surroundings;

#[test]
fn each_mistake_gets_its_message() {
    trybuild::TestCases::new().compile_fail("ui/fail/*/*.rs");
}
