use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::game::{game, loader};
use crate::scenarios::BURNING;
use crate::{abilities, curve_tables, same_as_rust, tag_files};

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    /// Runs `gas` here, checks its exit status, and returns all that it printed.
    #[track_caller]
    fn gas(&self, arguments: &str, status: i32) -> String {
        let output = Command::new(env!("CARGO_BIN_EXE_gas"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn run_tells_success_a_failed_expectation_and_a_bad_file_apart() {
    let (failing, bad) = (
        BURNING.replace("= 68", "= 67"),
        BURNING.replace("period", "perod"),
    );
    let folder = Folder::with(&[
        ("good.toml", BURNING),
        ("failing.toml", &failing),
        ("bad.toml", &bad),
    ]);
    assert!(
        folder
            .gas("run good.toml", 0)
            .contains("6 of 6 expectations held")
    );
    assert!(
        folder
            .gas("run failing.toml", 1)
            .contains("Vitals.health is 68, expected 67")
    );
    assert!(
        folder
            .gas("run bad.toml", 2)
            .contains("did you mean `period`?")
    );
    assert!(folder.gas("run absent.toml", 2).contains("absent.toml"));
}

#[test]
fn run_plots_beside_the_scenario_or_where_it_is_told_but_never_over_data() {
    let folder = Folder::with(&[("a.toml", BURNING), ("b.toml", "tags = []")]);
    folder.gas("run a.toml --svg", 0);
    folder.gas("run a.toml b.toml --svg plot.svg", 0);
    assert!(
        folder.read("a.svg").starts_with("<svg") && folder.read("a.svg") == folder.read("plot.svg")
    );
    folder.gas("run a.toml --svg b.toml", 2);
    assert_eq!(folder.read("b.toml"), "tags = []");
}

#[test]
fn check_takes_each_scenario_apart_and_reports_a_shared_mistake_once() {
    let folder = Folder::with(&[
        ("a.toml", BURNING),
        ("b.toml", BURNING),
        ("c.ini", tag_files::INI),
    ]);
    folder.gas("check .", 0);
    let folder = Folder::with(&[
        ("a.toml", BURNING),
        ("b.toml", BURNING),
        ("c.toml", "effects.X.tags = ['Nope']"),
    ]);
    assert!(folder.gas("check .", 2).contains("1 error,"));
}

#[test]
fn check_knows_the_game_from_its_exported_schema() {
    let exported = loader("").export_schema(&game());
    let typos = "[abilities.Fireball]\ncost = { 'Vitals.manna' = 1 }\nvalues = { recoyl = 1, mark = 'State.Wte' }\n[effects.A]\nperiod = '1s'";
    let files = [
        ("game.json", &*exported),
        ("a.toml", same_as_rust::EVERYTHING),
        ("b.toml", abilities::SETTINGS),
    ];
    let folder = Folder::with(&files);
    assert!(folder.gas("check .", 2).contains("--schema"));
    folder.gas("check . --schema game.json", 0);
    assert!(
        folder
            .gas("check a.toml --schema b.toml", 2)
            .contains("not an exported schema")
    );

    let text =
        Folder::with(&[files[0], ("c.toml", typos)]).gas("check c.toml --schema game.json", 2);
    for part in [
        "`Vitals.mana`?",
        "`recoil`?",
        "`State.Wet`?",
        "is instant",
        "4 errors",
    ] {
        assert!(text.contains(part), "no {part} in {text}");
    }
}

#[test]
fn inspect_prints_json_without_needing_the_other_files() {
    let folder = Folder::with(&[
        ("a.toml", same_as_rust::EVERYTHING),
        ("b.toml", "effects.A.duration = 5"),
    ]);
    let json: serde_json::Value = serde_json::from_str(&folder.gas("inspect a.toml", 0)).unwrap();
    assert_eq!(json["tags"], serde_json::json!(["Effect", "Effect.Fire"]));
    assert_eq!(json["effects"]["Burning"]["period"], "250ms");
    folder.gas("inspect b.toml", 2);
}

#[test]
fn import_overwrites_only_when_forced() {
    let folder = Folder::with(&[
        ("t.ini", tag_files::INI),
        ("c.csv", curve_tables::CSV),
        ("out.toml", "# mine"),
    ]);
    assert!(
        folder
            .gas("import t.ini c.csv -o out.toml", 2)
            .contains("--force")
    );
    assert_eq!(folder.read("out.toml"), "# mine");
    folder.gas("import t.ini c.csv -o out.toml --force", 0);
    assert_eq!(folder.read("out.toml"), folder.gas("import t.ini c.csv", 0));
    folder.gas("import t.ini -o tags.rs", 0);
    assert!(
        folder
            .read("tags.rs")
            .contains("STATE_WET = \"State.Wet\",")
    );
}

#[test]
fn what_import_writes_passes_check_as_its_input_did() {
    let folder = Folder::with(&[("t.ini", tag_files::INI)]);
    folder.gas("check t.ini", 0);
    folder.gas("import t.ini -o t.toml", 0);
    folder.gas("check t.toml", 0);
}

#[test]
fn import_refuses_to_drop_what_it_cannot_write() {
    let folder = Folder::with(&[("a.toml", BURNING), ("c.csv", curve_tables::CSV)]);
    assert!(folder.gas("import a.toml", 2).contains("would be lost"));
    assert!(folder.gas("import c.csv --to rust", 2).contains("no tags"));
}

#[test]
fn every_command_has_help() {
    let folder = Folder::with(&[]);
    for command in ["run", "check", "inspect", "import"] {
        assert!(folder.gas("--help", 0).contains(command));
        assert!(
            folder
                .gas(&format!("{command} --help"), 0)
                .contains(&format!("Usage: gas {command}"))
        );
    }
}

#[test]
fn mods_simulations_and_the_schema_are_on_the_command_line() {
    let folder = Folder::with(&[
        ("first.toml", &crate::kit::tutorial()),
        ("more.toml", "abilities.Volley.values.shots = 4"),
    ]);
    assert!(
        folder
            .gas("run first.toml --mod more.toml", 1)
            .contains("Stats.life is 36")
    );
    folder.gas("check first.toml --mod more.toml --mod more.toml", 0);
    let printed = folder.gas(
        "sim first.toml --mod more.toml --runs 2 --json --html page.html",
        0,
    );
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&printed).unwrap()["builds"]["Plain"]["per_second"],
        6.4
    );
    assert!(folder.read("page.html").contains("6.40"));
    assert!(
        folder
            .gas("sim first.toml --html more.toml", 2)
            .contains("not an HTML file")
    );
    assert!(folder.gas("schema", 0).contains("\"$schema\""));
}
