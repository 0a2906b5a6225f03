//! Tables as designers keep them.

use gas_core::prelude::*;
use gas_data::Loader;

use crate::support::*;

fn at(schema: &Schema, curve: &str, level: f32) -> f32 {
    schema.curve(CurveId::named(curve)).unwrap().at(level)
}

#[test]
fn each_layout_gives_its_curve_however_it_is_saved() {
    for (text, level, value, warning) in [
        ("Level,A,B\n1,40,25\n2,48,30\n3,,36\n", 3.0, 48.0, None),
        ("Name,Level 1,Level 2,Lv.3\nA,40,48,57\n", 2.0, 48.0, None),
        ("Name,1,2,3\nA,5%,7.5 %,10%\n", 2.0, 0.075, None),
        ("Name,1,2,3,4\nB,1,2,3,4\nA,100,200,,\n", 4.0, 200.0, None),
        (
            "Name,1,2,3,Notes\nA,40,48,,nerfed in 2025\n",
            3.0,
            48.0,
            Some("`Notes` has no numbers"),
        ),
        (
            "Level,Why,A\n1,first,40\n2,,48\n",
            2.0,
            48.0,
            Some("`Why` has no numbers"),
        ),
        (
            "B,40,48,57\nA,25,30,36\n",
            48.0,
            30.0,
            Some("`B` is taken for the header"),
        ),
    ] {
        let german = text.replace(',', ";").replace("7.5", "7,5");
        for bytes in [text, &german, &text.replace(',', "\t")]
            .into_iter()
            .flat_map(encodings)
        {
            let loaded = file("t.csv", bytes).load(&Schema::builder()).unwrap();
            assert_eq!(at(&loaded.schema, "A", level), value, "{text}");
            let said: Vec<_> = loaded
                .warnings
                .diagnostics()
                .iter()
                .map(|it| it.message())
                .collect();
            assert!(
                said.len() == warning.iter().len()
                    && warning.is_none_or(|part| said[0].contains(part)),
                "{said:?}"
            );
        }
    }
}

#[test]
fn a_mark_that_is_guessed_gives_a_warning() {
    for text in ["Name;1;2\nA;500;1,250", "Name\t1\t2\nA\t500\t1.250"] {
        let loaded = file("t.csv", text).load(&Schema::builder()).unwrap();
        assert_eq!(at(&loaded.schema, "A", 2.0), 1.25);
        assert_says(&loaded.warnings, &[(2, "could be for thousands")]);
    }
    for text in ["Name,1,2\nA,500,1.250", "Name;1;2\nA;0,5;1,250"] {
        assert!(file("t.csv", text).tables().unwrap().1.is_empty());
    }
}

#[test]
fn a_gap_is_an_error() {
    assert_says(
        &refused("t.csv", "Level,A,B\n1,1,1\n2,,1\n3,1,1"),
        &[(1, "`A` at level 2: the cell is empty")],
    );
    assert_says(
        &refused("t.csv", "Name,1,2,Typo\nA,1,2,3"),
        &[(1, "`Typo` is not a number")],
    );
}

fn heroes() -> Loader {
    file("CT_Knight.csv", "---,1,10\npower,4,22\nGuard,1,1")
        .text("CT_Witch.json", r#"[{"Name": "power", "1": 2, "10": 11}]"#)
        .text("s.toml", STATS)
}

#[test]
fn a_row_can_always_be_named_with_its_file() {
    let schema = schema(heroes().text("a.toml", "bundles.Witch.sets = [{ set = 'Stats', table = 'CT_Witch', level = 4 }]\neffects.F.chance = { curve = 'CT_Knight.Guard' }"));
    assert_eq!(
        [
            "CT_Knight.power",
            "CT_Witch.power",
            "Guard",
            "CT_Knight.Guard"
        ]
        .map(|name| at(&schema, name, 10.0)),
        [22.0, 11.0, 1.0, 1.0]
    );
    let mut world = World::new(schema);
    let witch = world.spawn().bundle(BundleId::new("Witch")).id().unwrap();
    assert_eq!(world.value(witch, POWER), Ok(5.0));

    let report = heroes()
        .text("a.toml", "effects.F.chance = 'curve(power, 1)'")
        .load(&Schema::builder())
        .unwrap_err();
    assert_says(
        &report,
        &[(1, "could be `CT_Knight.power` or `CT_Witch.power`")],
    );
    let imported = tables("all.toml", heroes().tables().unwrap().0.to_toml());
    assert_eq!(
        Vec::from_iter(imported.curves().map(|curve| curve.0)),
        ["CT_Knight.power", "Guard", "CT_Witch.power"]
    );
    let modded =
        crate::support::schema(heroes().layer().text("mod/CT_Witch.csv", "---,1\npower,7"));
    assert_eq!(
        ["CT_Knight.power", "CT_Witch.power"].map(|name| at(&modded, name, 1.0)),
        [4.0, 7.0]
    );
}

#[test]
fn an_attribute_table_gives_starting_values() {
    let csv = "---,BaseValue,MinValue,MaxValue,DerivedAttributeInfo,bCanStack\nStats.Life,\"80.000000\",\"0.000000\",\"1.000000\",\"\",\"False\"\n";
    let json = r#"[{"Name": "Stats.life", "BaseValue": 80, "MinValue": 0, "DerivedAttributeInfo": "", "bCanStack": false}]"#;
    for (name, text) in [("DT_Orc.csv", csv), ("DT_Orc.json", json)] {
        let mut world = World::new(schema(
            with_stats("bundles.Orc.sets = [{ set = 'Stats', table = 'DT_Orc' }]").text(name, text),
        ));
        let orc = world.spawn().bundle(BundleId::new("Orc")).id().unwrap();
        assert_eq!(
            [LIFE, MANA].map(|it| world.value(orc, it).unwrap()),
            [80.0, 100.0]
        );
    }
}

#[test]
fn formulas_read_a_sheet_and_follow_it_through_a_reload() {
    const SHEET: &str = "Name,Damage,School,Crit\nIce Lance,40,frost,5%\nNova,,fire,\n";
    let loader = |cell: &str, sheet: &str| {
        with_stats(&format!(
            "abilities.A.actions = [{}]",
            change("target", &format!("-cell({cell})"))
        ))
        .text("skills.csv", sheet.to_owned())
    };
    let lance = "skills, `Ice Lance`, Damage";
    let mut duel = Duel::under(schema(loader(lance, SHEET)));
    duel.cast().unwrap();
    loader(lance, &SHEET.replace("40", "15"))
        .reload(&Schema::builder(), &mut duel.world)
        .unwrap();
    duel.cast().unwrap();
    assert_eq!(duel.values(LIFE)[1], 45.0);
    for (cell, message) in [
        ("skils, Nova, Crit", "did you mean `skills`?"),
        ("skills, Nva, Crit", "did you mean `Nova`?"),
        ("skills, Nova, Damag", "did you mean `Damage`?"),
        ("skills, Nova, Damage", "the cell at skills.csv:3 is empty"),
        (
            "skills, Nova, School",
            "at skills.csv:3, `fire` is not a number",
        ),
    ] {
        assert_says(
            &loader(cell, SHEET).load(&Schema::builder()).unwrap_err(),
            &[(1, message)],
        );
    }
    assert_says(
        &refused("s.csv", "Name,A,A\nx,1,2\nx,1,2"),
        &[(1, "duplicate column"), (3, "duplicate row")],
    );
}

#[test]
fn a_config_folder_follows_unreals_rules() {
    let folder = tempfile::tempdir().unwrap();
    let tags = "+GameplayTagList=(Tag=\"A\",DevComment=\"\")\n+GameplayTagList=(Tag=\"B\")\n-GameplayTagList=(Tag=\"A\",DevComment=\"other\")
        -GameplayTagList=(Tag=\"B\")\n+GameplayTagRedirects=(OldTagName=\"Old\",NewTagName=\"\")";
    for (name, text) in [
        ("DefaultGameplayTags.ini", tags),
        ("DefaultEditor.ini", "\n"),
        ("DefaultInput.ini", "odd line\n[Input]\nKey=W"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let (tables, warnings) = Loader::new().path(folder.path()).tables().unwrap();
    assert_eq!(tables.tags(), ["A"]);
    assert_says(&warnings, &[(5, "redirected to nothing")]);
}
