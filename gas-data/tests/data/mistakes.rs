use gas_core::{Effect, Tag};
use gas_data::Loader;

use crate::game::{game, loader, mistakes};
use crate::support::assert_says;

#[test]
fn unknown_keys_and_names_wrong_types_and_duplicates_come_in_one_run() {
    let toml = r#"tagz = []
[effects.Burning]
duration = 5
perod = "1s"
grants = ["State.Burnng"]
tags = "State.Wet"
on_resume = "rest"
modifiers = [{ attribute = "health", op = "add", value = "5" },
             { atribute = "Vitals.health", value = { curv = "X" } }]
chance = 1
chance = 2
on_apply = ["burning"]
executions = ["Seven"]
[abilities.Firebal]
cooldown = "1.5sec"
[attributes.Vitals]
health = 1
"#;
    let expected = [
        (1, "did you mean `tags`?"),
        (3, "did you mean `\"5s\"`?"),
        (4, "did you mean `period`?"),
        (5, "did you mean `State.Burning`?"),
        (6, "did you mean `[\"State.Wet\"]`?"),
        (7, "did you mean `reset`?"),
        (8, "did you mean `Vitals.health`?"),
        (8, "did you mean `5`, without quotes?"),
        (9, "did you mean `curve`?"),
        (9, "did you mean `attribute`?"),
        (11, "first defined at game.toml:10"),
        (12, "did you mean `Burning`?"),
        (13, "unknown execution `Seven`"),
        (14, "did you mean `Fireball`?"),
        (15, "unknown unit `sec`"),
        (16, "the game defines it in Rust"),
    ];
    assert_says(&mistakes(toml), &expected);
}

#[test]
fn a_repeated_table_is_a_duplicate() {
    assert_says(
        &mistakes("[effects.A]\nduration = '1s'\n[effects.A]\nperiod = '2s'"),
        &[(3, "first defined at game.toml:1")],
    );
}

#[test]
fn a_message_shows_file_line_and_snippet() {
    let text = mistakes("[effects.Burning]\r\n\tperod = \"1s\" # \u{202E}").to_string();
    for part in [
        "unknown key `perod`",
        "game.toml:2:2",
        "perod = \"1s\"",
        "^^^^^",
        "help: did you mean `period`?",
        "1 error",
    ] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    assert!(!text.contains('\u{202E}'));
}

#[test]
fn a_syntax_error_hides_neither_the_rest_of_its_file_nor_other_files() {
    let report = loader("[effects.A]\nduration = 5s\nperod = '1s'")
        .text("other.toml", "[effects.B]\n[effects.A]")
        .load(&game());
    assert_says(
        &report.unwrap_err(),
        &[
            (2, "invalid TOML"),
            (3, "`period`"),
            (2, "first defined at game.toml:1"),
        ],
    );
}

#[test]
fn broken_rules_are_reported_at_their_definition_beside_unknown_names() {
    let toml = "[effects.A]\nperiod = '1s'\ntags = ['Nope']\n[attributes.S]\na = { max = 'S.b' }\nb = { max = 'S.a' }\nc = { min = 2, max = 1 }";
    assert_says(
        &mistakes(toml),
        &[
            (1, "is instant"),
            (3, "unknown tag"),
            (5, "cycle"),
            (7, "min above its max"),
        ],
    );
}

#[test]
fn what_could_be_read_two_ways_is_refused() {
    for (setting, message) in [
        ("removed_by = ['State.Wet', 'Cue']", "`{ any = [...] }`"),
        (
            "chance = { level = true, constant = 1 }",
            "cannot stand beside",
        ),
        (
            "chance = { level = true, from = 'target' }",
            "need an `attribute`",
        ),
        ("chance = { coefficient = 2 }", "is missing"),
        ("chance = nan", "not a finite number"),
        ("period = '1,5s'", "not a time"),
        ("period = “1s”", "U+201C"),
        ("period = '-1s'", "not a time"),
        ("period = '5'", "no unit"),
        ("stacking.limit = 2.5", "whole number"),
    ] {
        assert_says(
            &mistakes(&format!("[effects.A]\nduration = '1s'\n{setting}")),
            &[(3, message)],
        );
    }
}

#[test]
fn a_name_that_only_rust_uses_is_still_checked() {
    let game = game().effect(
        "Mark",
        Effect::infinite().grants([Tag::new("Not.Anywhere")]),
    );
    assert_says(
        &loader("tags = []").load(&game).unwrap_err(),
        &[(0, "`Not.Anywhere`")],
    );
}

#[test]
fn a_redirect_to_an_undeclared_tag_is_a_warning_until_it_is_used() {
    let ini = Loader::new().text(
        "t.ini",
        "+GameplayTagRedirects=(OldTagName=\"A\",NewTagName=\"Plugin.B\")",
    );
    assert_says(
        &ini.load(&game()).unwrap().warnings,
        &[(1, "`Plugin.B` is not declared")],
    );
    let report = mistakes("redirects.A = 'State.Wt'\neffects.E.tags = ['A']");
    assert_says(
        &report,
        &[(1, "did you mean `State.Wet`?"), (2, "unknown tag `A`")],
    );
}
