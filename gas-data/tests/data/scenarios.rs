use gas_data::{Outcome, Report};

use crate::game::{game, loader};
use crate::support::{assert_says, file};

pub(crate) const BURNING: &str = include_str!("../../examples/burning.toml");

const CAST: &str = "actors = { hero = ['Vitals'], orc = ['Vitals'] }
effects.Slow = { duration = '1s', modifiers = [{ attribute = 'Vitals.mana', value = -10 }] }
effects.Hit.modifiers = [{ attribute = 'Vitals.health', value = { set_by_caller = 'Data.Damage' } }]";

/// Plays the steps, of which the first is on line 5.
fn try_steps(steps: &[&str]) -> Result<Outcome, Report> {
    let steps: Vec<_> = steps
        .iter()
        .map(|step| format!("{{ {step} }},\n"))
        .collect();
    Ok(loader(&format!("{CAST}\nsteps = [\n{}]", steps.concat()))
        .scenario(Some(&game()))?
        .0
        .run())
}

#[track_caller]
fn assert_passes(outcome: &Outcome, expectations: usize) {
    assert!(
        outcome.passed(),
        "{}\n{:?}\n{:?}",
        outcome.log(),
        outcome.failures(),
        outcome.error()
    );
    assert_eq!(outcome.expectations(), expectations);
}

#[test]
fn the_example_holds_and_logs_its_refusal() {
    let outcome = file("burning.toml", BURNING)
        .scenario(None)
        .unwrap()
        .0
        .run();
    assert_passes(&outcome, 6);
    for (tick, text) in [
        (0, "Burning applied by hero"),
        (60, "Vitals.health 100 -> 96"),
        (150, "Burning refused"),
        (210, "Burning inhibited"),
    ] {
        let found = outcome
            .log()
            .lines()
            .any(|line| line.contains(&format!("tick {tick} ")) && line.contains(text));
        assert!(found, "no {text} at {tick} in\n{}", outcome.log());
    }
}

#[test]
fn steps_run_by_time_then_in_file_order_after_the_ticks_expiries() {
    let outcome = try_steps(&[
        "at = '1s', actor = 'orc', expect_stacks.Slow = 0",
        "at = '59 ticks', actor = 'orc', expect_stacks.Slow = 1",
        "at = '0s', actor = 'orc', expect_stacks.Slow = 0",
        "at = '0s', actor = 'orc', apply = 'Slow', expect_values.Vitals.mana = 40",
        "at = '59.5 ticks', actor = 'orc', expect_stacks.Slow = 0",
    ]);
    assert_passes(&outcome.unwrap(), 5);
}

#[test]
fn steps_remove_effects_and_change_tags_and_values() {
    let outcome = try_steps(&[
        "at = '0s', actor = 'orc', apply = 'Slow'",
        "at = '0s', actor = 'orc', apply = 'Slow'",
        "at = '0s', actor = 'orc', apply = 'Slow', source = 'hero'",
        "at = '0s', actor = 'orc', apply = 'Slow', source = 'hero', expect_stacks.Slow = 4",
        "at = '0s', actor = 'orc', remove = 'Slow', stacks = 1, expect_stacks.Slow = 3",
        "at = '0s', actor = 'orc', remove = 'Slow', source = 'hero', expect_stacks.Slow = 1",
        "at = '0s', actor = 'orc', add_tag = 'State.Wet', expect_tags.State = 1",
        "at = '0s', actor = 'orc', remove_tag = 'State.Wet', expect_tags.State = 0",
        "at = '0s', actor = 'orc', set_base.Vitals.mana = 30, expect_values.Vitals.mana = 20",
    ]);
    assert_passes(&outcome.unwrap(), 6);
}

#[test]
fn with_the_games_builder_a_scenario_activates_abilities() {
    let toml = "actors.hero = { sets = [{ set = 'Vitals', values.mana = 30 }], tags = ['Cue'], abilities = ['Fireball'] }
        steps = [{ at = '0s', actor = 'hero', activate = 'Fireball', expect_values.Vitals.mana = 10, expect_tags.Cue = 1 },
                 { at = '1s', actor = 'hero', activate = 'Fireball', expect_values.Vitals.mana = 10 }]";
    assert_passes(&loader(toml).scenario(Some(&game())).unwrap().0.run(), 3);
}

#[test]
fn every_failed_expectation_is_reported_and_the_tolerance_is_relative() {
    let outcome = try_steps(&[
        "at = '0s', actor = 'orc', expect_values.Vitals.health = 100.009",
        "at = '0s', actor = 'orc', expect_values.Vitals.health = 100.011",
        "at = '0s', actor = 'orc', set_base.Vitals.mana = 0.001, expect_values.Vitals.mana = 0.00105",
        "at = '1s', actor = 'orc', expect_tags.State = 1",
        "at = '1s', actor = 'orc', expect_stacks.Slow = 1",
    ]);
    let outcome = outcome.unwrap();
    assert!(!outcome.passed());
    assert_says(
        outcome.failures(),
        &[
            (6, "is 100, expected 100.011"),
            (7, "is 0.001"),
            (8, "tick 60"),
            (9, "Slow is 0"),
        ],
    );
}

#[test]
fn a_step_that_cannot_be_done_stops_the_run_at_its_line() {
    let outcome = try_steps(&[
        "at = '0s', actor = 'orc', apply = 'Slow'",
        "at = '1s', actor = 'orc', apply = 'Hit'",
    ])
    .unwrap();
    let error = outcome.error().unwrap();
    assert_eq!(
        (error.line(), error.message()),
        (
            Some(6),
            "`Hit` needs a value for `Data.Damage` in `set_by_caller`"
        )
    );
    assert!(!outcome.passed());
}

#[test]
fn mistakes_in_steps_are_found_before_it_runs() {
    let report = try_steps(&[
        "at = '0s', actor = 'ork', apply = 'Slow'",
        "at = '0s', actor = 'orc', aply = 'Slow'",
        "at = '0s', actor = 'orc', apply = 'Slow', remove = 'Slow'",
        "at = '0s', actor = 'orc', add_tag = 'Cue', level = 2",
        "actor = 'orc', expect_values = { 'Vitals.helth' = 1 }",
        "at = '86401s', actor = 'orc', apply = 'Slow'",
    ]);
    let expected = [
        (5, "did you mean `orc`?"),
        (6, "did you mean `apply`?"),
        (7, "cannot stand beside"),
        (8, "only with `apply`"),
        (9, "did you mean `Vitals.health`?"),
        (9, "`at` is missing"),
        (10, "over the limit"),
    ];
    assert_says(&report.unwrap_err(), &expected);
    assert_says(
        &file("a.toml", "tags = []").scenario(None).unwrap_err(),
        &[(0, "not a scenario")],
    );
}

#[test]
fn the_plot_is_xml_in_which_names_stay_text() {
    let toml = BURNING
        .replace("Two fires", "</title><script>&amp;\\u0000")
        .replace("\norc =", "\n'<b \"x\">' =")
        .replace("\"orc\"", "'<b \"x\">'");
    let svg = file("a.toml", toml)
        .scenario(None)
        .unwrap()
        .0
        .run()
        .to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let elements = || document.descendants().filter(|node| node.is_element());
    assert!(elements().all(|node| {
        ["svg", "title", "rect", "path", "text", "circle"].contains(&node.tag_name().name())
    }));
    let texts: Vec<_> = elements().filter_map(|node| node.text()).collect();
    for text in ["Vitals.health", "<b \"x\">: Burning", "×2", "68", "10s"] {
        assert!(texts.contains(&text), "no {text} in {texts:?}");
    }
    // Burning is one stack, two, inhibited, and two again. Soaked is one bar.
    assert_eq!(
        elements()
            .filter(|node| node.has_attribute("fill-opacity"))
            .count(),
        5
    );
}

#[test]
fn the_manuals_toml_is_one_scenario_that_holds() {
    let blocks = include_str!("../../../docs/data-files.md")
        .split("```toml")
        .skip(1);
    let toml: String = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    assert_passes(
        &file("manual.toml", toml).scenario(None).unwrap().0.run(),
        2,
    );
}

#[test]
fn other_scenarios_among_the_files_are_left_aside() {
    let scenario = |health| {
        format!("actors.a = ['V']\n[[steps]]\nat = '0s'\nactor = 'a'\nexpect_values.V.h = {health}")
    };
    let loader = crate::support::file("first.toml", scenario(100))
        .text("defs.toml", "attributes.V.h = 100")
        .text("second.toml", scenario(5));
    let outcome = loader.scenario(None).unwrap().0.run();
    assert_eq!((outcome.passed(), outcome.expectations()), (true, 1));
}

#[test]
fn a_name_given_twice_in_two_spellings_is_a_duplicate() {
    let start = "tags = ['D.X']\nattributes.V.h = 1\neffects.E = {}\nactors.a = ['V']\n[[steps]]\nat = '0s'\nactor = 'a'";
    for step in [
        "set_base = { 'V.h' = 1, V.h = 2 }",
        "apply = 'E'\nset_by_caller = { 'D.X' = 1, 'd.x' = 2 }",
    ] {
        let report = crate::support::file("a.toml", format!("{start}\n{step}")).check(None);
        crate::support::assert_says(&report, &[(7 + step.lines().count(), "duplicate")]);
    }
}

#[test]
fn settings_without_a_scenario_are_reported() {
    let report = crate::support::file("a.toml", "[scenario]\ntitel = 3").check(None);
    crate::support::assert_says(&report, &[(1, "no `[actors]`")]);
}
