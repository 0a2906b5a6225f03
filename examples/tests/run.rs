//! Runs each example. They assert their own results.

use std::process::Command;

#[track_caller]
fn assert_prints(program: &str, expected: &str) {
    let output = Command::new(program).output().unwrap();
    let [printed, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{errors}");
    assert!(printed.contains(expected), "{printed}");
}

#[test]
fn the_attributes_example_explains_a_derived_value() {
    assert_prints(
        env!("CARGO_BIN_EXE_attributes"),
        "base 120, from Stats.stamina = 12",
    );
}

#[test]
fn the_effects_example_ends_in_immunity() {
    assert_prints(
        env!("CARGO_BIN_EXE_effects"),
        "Burning refused: immune through `Ward`",
    );
}

#[test]
fn the_damage_example_ends_in_death() {
    assert_prints(env!("CARGO_BIN_EXE_damage"), "the knight is dead");
}

#[test]
fn the_campaign_example_keeps_its_gold() {
    assert_prints(env!("CARGO_BIN_EXE_campaign"), "100 coins, 0 potions");
}
