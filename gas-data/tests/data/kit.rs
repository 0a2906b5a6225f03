//! The example kit, and the tutorial.

use gas_data::Loader;

use crate::support::file;

pub(crate) fn kit(path: &str) -> String {
    format!("{}/examples/kit/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn tutorial() -> String {
    include_str!("../../../docs/designers.md")
        .split("```toml")
        .skip(1)
        .filter_map(|block| block.split("```").next())
        .collect()
}

#[track_caller]
fn assert_holds(loader: Loader) {
    let (scenario, warnings) = loader.scenario(None).unwrap();
    let outcome = scenario.run();
    assert!(
        warnings.is_empty() && outcome.passed() && outcome.expectations() > 0,
        "{warnings}\n{}{:?}",
        outcome.log(),
        outcome.error()
    );
}

#[test]
fn the_kits_scenarios_hold() {
    for scenario in ["archery", "melee", "spells"] {
        assert_holds(
            Loader::new()
                .path(kit(&format!("scenarios/{scenario}.toml")))
                .path(kit("data")),
        );
    }
    assert_holds(
        Loader::new()
            .path(kit("data"))
            .layer()
            .path(kit("mods/hailstorm")),
    );
    let report = Loader::new()
        .path(kit(""))
        .layer()
        .path(kit("mods/hailstorm"))
        .check(None);
    assert!(report.is_empty(), "{report}");
}

#[test]
fn the_tutorial_holds() {
    assert_holds(file("first.toml", tutorial()));
    let healed = "[[steps]]\nat = '1s'\nactor = 'hero'\nexpect_values = { 'Stats.life' = 54, 'Stats.mana' = 85 }";
    assert_holds(file(
        "first.toml",
        tutorial().replace(
            r#"abilities = ["Volley"]"#,
            r#"abilities = ["Volley", "Thirst"]"#,
        ) + healed,
    ));
}

#[test]
fn a_scenario_sends_aims_confirms_and_says_what_it_cannot_answer() {
    let text = format!(
        "actors = {{ hero = {{ sets = ['Stats'], abilities = ['A'] }}, orc = ['Stats'] }}
        steps = [
            {{ at = '0s', actor = 'hero', send = 'Event.Go', magnitude = 4, source = 'orc' }},
            {{ at = '1s', actor = 'hero', aim = ['hero', 'orc'] }},
            {{ at = '2s', actor = 'hero', confirm = true, expect_values = {{ 'Stats.life' = 104 }} }},
            {{ at = '4s', actor = 'orc', expect_values = {{ 'Stats.life' = 105 }} }},
        ]
        [abilities.A]
        triggers = [{{ event = 'Event.Go' }}]
        actions = [{{ do = 'wait', for = 'confirmed_target' }}, {}, {}, {{ do = 'wait', time = '1s' }}, {{ do = 'find', query = 'Near', name = 'x' }}]",
        crate::support::change("target", "event.magnitude"),
        crate::support::change("instigator", "1"),
    );
    let outcome = crate::support::with_stats(&text)
        .scenario(None)
        .unwrap()
        .0
        .run();
    assert!(
        outcome
            .error()
            .unwrap()
            .message()
            .contains("nothing answers the query `Near`"),
        "{:?}",
        outcome.error()
    );
    assert_holds(crate::support::with_stats(
        &(text + "\n[scenario]\nfinds.Near = []"),
    ));
}
