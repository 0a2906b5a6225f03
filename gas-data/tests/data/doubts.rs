//! What can never work.

use gas_core::Schema;

use crate::support::*;

#[test]
fn in_actions_and_formulas_it_is_an_error() {
    let passive = |action: &str| {
        format!(
            "abilities.A = {{ triggers = ['granted'], values.far = 'target.Stats.life', actions = [{action}] }}"
        )
    };
    for (text, message) in [
        ("abilities.A.actions = [{ do = 'apply', effect = 'Change', to = 'self' }]".into(), "`Change` needs a value for `Data.Amount`"),
        ("effects.F.on_apply = ['Change']\nabilities.A.actions = [{ do = 'apply', effect = 'F', to = 'self' }]".into(), "`Change` needs a value"),
        (passive(&change("target", "1")), "has no `target`"),
        (passive(&change("self", "far")), "has no `target`"),
        (passive(&change("self", "event.magnitude")), "has no `event`"),
        (passive("{ do = 'repeat', actions = [{ do = 'cue', cue = 'Cue.Glow' }] }"), "never waits"),
        (passive("{ do = 'repeat', while = 'level > 0', actions = [{ do = 'set', name = 'n', value = 1 }] }"), "never waits"),
        ("abilities.A = { owned_tags = ['State.Wet'], cancelled_by = ['State'], actions = [] }".into(), "cancels itself"),
        ("abilities.A = { requires = ['State.Wet'], blocked_by = ['State'], actions = [] }".into(), "never activate"),
        ("attributes.B.x.meta = true\neffects.F.modifiers = [{ attribute = 'B.x', value = 5 }, { attribute = 'Stats.life', value = '-target.B.x' }]".into(), "scratch"),
    ] {
        assert_says(&mistakes(&text), &[(text.lines().count(), message)]);
    }
    schema(with_stats(&passive(&format!(
        "{{ do = 'wait', for = 'target' }}, {}",
        change("target", "far")
    ))));
    schema(with_stats(&passive(&format!(
        "{{ do = 'repeat', while = 'source.Stats.life > 0', actions = [{}] }}",
        change("self", "-1")
    ))));
}

#[test]
fn elsewhere_it_is_a_warning_of_the_check_alone() {
    const HEAD: &str = "tags = ['A.B', 'C']\nattributes.S = { life = 1, damage.meta = true }\n";
    let reads = |value| {
        format!(
            "effects.F.modifiers = [{{ attribute = 'S.damage', value = 5 }}, {{ attribute = 'S.life', value = {value} }}]"
        )
    };
    for (text, message) in [
        (
            reads("{ attribute = 'S.damage', from = 'target' }"),
            "scratch",
        ),
        (
            reads("{ set_by_caller = 'C' }"),
            "nothing in these files sets the caller value `C`",
        ),
        (
            reads("{ set_by_caller = 'C' }")
                + "\nbundles.B.effects = [{ effect = 'F', set_by_caller.C = 1 }, 'F']",
            "`F` needs a value for `C`",
        ),
        (
            "effects.F.requires = { all = ['A.B'], none = ['A'] }".into(),
            "both needs and forbids `A`",
        ),
        (
            "effects.F = { requires = 'C', removed_by = { any = ['A', 'C'] } }".into(),
            "can never apply",
        ),
        (
            "effects.F = { duration = '1s', grants = ['A.B'], removed_by = 'A' }".into(),
            "ends as it starts",
        ),
        (
            "effects.F = { duration = '1s', grants = ['C'], ongoing.none = ['C'] }".into(),
            "switches itself off",
        ),
    ] {
        let loader = file("a.toml", format!("{HEAD}{text}"));
        assert!(loader.load(&Schema::builder()).unwrap().warnings.is_empty());
        let report = loader.check(None);
        assert_says(&report, &[(2 + text.lines().count(), message)]);
        assert_eq!(report.errors(), 0);
    }
}

#[test]
fn a_cost_with_no_commit_is_a_warning() {
    let loaded =
        with_stats("abilities.A = { cooldown = '1s', actions = [] }").load(&Schema::builder());
    assert_says(&loaded.unwrap().warnings, &[(1, "never paid")]);
}
