//! `inherits`, and mods.

use gas_core::prelude::*;
use gas_data::Loader;

use crate::support::*;

const BASE: &str = "tick_rate = 30
    curves.Up = [[1, 1]]
    [effects.F]
    duration = { curve = 'Up', coefficient = 2 }
    grants = ['State.Wet']
    requires = { none = ['Event.Go'] }
    stacking = { limit = 2, by = 'source' }
    [abilities.A]
    cost = { 'Stats.mana' = 1 }
    values = { a = 1, b = 2 }
    actions = [{ do = 'commit' }]";
const OVER_F: &str = "duration = { constant = 3 }\ngrants = ['Cue.Glow']\nrequires = { any = ['Event.Hit'] }\nstacking.limit = 5";
const WHOLE_F: &str = "duration = { constant = 3 }\ngrants = ['Cue.Glow']\nrequires = { any = ['Event.Hit'] }\nstacking = { limit = 5, by = 'source' }";
const OVER_A: &str = "cost = { 'Stats.life' = 2 }\nvalues.b = 3";
const WHOLE_A: &str =
    "cost = { 'Stats.life' = 2 }\nvalues = { a = 1, b = 3 }\nactions = [{ do = 'commit' }]";

fn hash(loader: Loader) -> u64 {
    schema(loader).hash()
}

#[test]
fn an_heir_is_the_same_as_its_keys_written_out() {
    let heirs = format!(
        "{BASE}\n[effects.H]\ninherits = 'G'\n[effects.G]\ninherits = 'F'\n{OVER_F}\n[abilities.B]\ninherits = 'A'\n{OVER_A}"
    );
    let whole =
        format!("{BASE}\n[effects.H]\n{WHOLE_F}\n[effects.G]\n{WHOLE_F}\n[abilities.B]\n{WHOLE_A}");
    assert_eq!(hash(with_stats(&heirs)), hash(with_stats(&whole)));
    let bundles = |second| {
        hash(with_stats(&format!(
            "{BASE}\n[bundles]\nX = {{ sets = ['Stats'], effects = ['F'] }}\nY = {{ {second}, effects = [] }}"
        )))
    };
    assert_eq!(bundles("inherits = 'X'"), bundles("sets = ['Stats']"));
}

#[test]
fn a_mod_is_the_same_as_its_keys_written_out_and_reaches_heirs() {
    let heir = "\n[abilities.B]\ninherits = 'A'";
    let modded = with_stats(&(BASE.to_owned() + heir))
        .layer()
        .text("one.toml", format!("tick_rate = 10\ncurves.Up = [[1, 9]]\nattributes.Stats.life = 50\n[effects.F]\n{OVER_F}"))
        .layer()
        .text("two.toml", format!("tick_rate = 20\n[abilities.A]\n{OVER_A}"));
    let whole = format!(
        "tick_rate = 20\ncurves.Up = [[1, 9]]\n[effects.F]\n{WHOLE_F}\n[abilities.A]\n{WHOLE_A}{heir}"
    );
    assert_eq!(
        hash(modded),
        hash(
            file(
                "stats.toml",
                STATS.replacen("default = 100", "default = 50", 1)
            )
            .text("a.toml", whole)
        )
    );
}

#[test]
fn a_duplicate_within_a_layer_is_an_error() {
    for text in ["effects.F.paused = true", "curves.Up = [[1, 2]]"] {
        let report = with_stats(BASE)
            .layer()
            .text("one.toml", text)
            .text("two.toml", text)
            .load(&Schema::builder())
            .unwrap_err();
        assert_says(&report, &[(1, "duplicate")]);
    }
}

#[test]
fn a_mod_inside_the_games_folder_is_read_only_as_a_mod() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("mods");
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(folder.path().join("a.toml"), "tick_rate = 30").unwrap();
    std::fs::write(inner.join("a.toml"), "tick_rate = 20").unwrap();
    assert_eq!(
        schema(Loader::new().path(folder.path()).layer().path(inner)).tick_rate(),
        20
    );
}

#[test]
fn bad_inheritance_is_named() {
    assert_says(
        &mistakes("effects.F.inherits = 'Chang'"),
        &[(1, "did you mean `Change`?")],
    );
    assert_says(&mistakes("abilities.A.inherits = 'A'"), &[(1, "loop")]);
    assert_says(
        &mistakes("effects.F.perod = '1s'\neffects.G.inherits = 'F'"),
        &[(1, "unknown key")],
    );
    let chain: String = (0..33)
        .map(|n| format!("effects.F{n}.inherits = 'F{}'\n", n + 1))
        .collect();
    assert_says(
        &mistakes(&(chain + "effects.F33 = {}")),
        &[(1, "32 in a chain")],
    );
    let in_rust = file("a.toml", "effects.F.inherits = 'R'")
        .load(&Schema::builder().effect("R", Effect::instant()));
    assert_says(&in_rust.unwrap_err(), &[(1, "defined in Rust")]);
}
