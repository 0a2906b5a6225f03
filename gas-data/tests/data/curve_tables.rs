use crate::support::{assert_says, encodings, file, refused, tables};

pub(crate) const CSV: &str = "Name,0,2.5,10\nHero.Health,100,1250.5,30000\nArmor,-5,0.125,1.125\n";
pub(crate) const JSON: &str = r#"[
  {"Name": "Hero.Health", "10": 30000, "2.5": "1250.5", "0": 100},
  {"0": -5, "2.5": 0.125, "10": 1.125, "Name": "Armor"}
]"#;

#[track_caller]
fn assert_is_the_sample(name: &str, bytes: impl AsRef<[u8]>) {
    let health = [(0.0, 100.0), (2.5, 1250.5), (10.0, 30000.0)];
    let armor = [(0.0, -5.0), (2.5, 0.125), (10.0, 1.125)];
    assert_eq!(
        tables(name, bytes).curves().collect::<Vec<_>>(),
        [("Hero.Health", &health[..]), ("Armor", &armor[..])]
    );
}

#[test]
fn curves_are_the_same_in_every_format_and_encoding() {
    let toml = "[curves]\nHero.Health = [[0, 100], [2.5, 1250.5], [10, 30_000]]\nArmor = [[10, 1.125], [0, -5], [2.5, 0.125]]\n";
    for (name, text) in [("c.csv", CSV), ("c.json", JSON), ("c.toml", toml)] {
        encodings(text)
            .into_iter()
            .for_each(|bytes| assert_is_the_sample(name, bytes));
    }
}

#[test]
fn curves_are_the_same_however_a_spreadsheet_saves_them() {
    for text in [
        CSV.replace(',', ";"),
        CSV.replace(',', "\t"),
        CSV.replace(',', " , "),
        CSV.replace(',', ";")
            .replace('.', ",")
            .replace("Hero,", "Hero."),
        CSV.replace(',', "\t")
            .replace('.', ",")
            .replace("Hero,", "Hero."),
        CSV.replace('\n', ",,\n,,,,,\n"),
        CSV.replace("Name", ""),
        CSV.replace("Name", "Tag"),
        format!("Balance sheet,,,\n,,,\n{CSV}"),
        format!("Balance, season two\nBy,Kim\n{CSV}"),
        format!("sep=|\n{}", CSV.replace(',', "|")),
        "x;0;2,5;10\nHero.Health;1e2;1.250,5;30.000\nArmor;−5;,125;1,125".into(),
        "x;10;;0;2,5\nHero.Health;30\u{A0}000;;100;1 250,5\nArmor;1,125;;-5;0,125".into(),
        "x,0,2.5,10\nHero.Health, \"100\", \"1,250.5\", \"30,000\"\nArmor,-5,0.125,1.125".into(),
    ] {
        assert_is_the_sample("c.csv", text);
    }
}

#[test]
fn one_level_is_a_table() {
    for text in ["Info,0\nA,0.5", "Info;0\nA;0,5", "Title\nInfo\t0\nA\t0,5"] {
        assert_eq!(
            tables("c.csv", text).curves().collect::<Vec<_>>(),
            [("A", &[(0.0, 0.5)][..])]
        );
    }
}

#[test]
fn a_cell_that_is_no_number_is_named_with_its_line() {
    for cell in [
        "n/a", "NaN", "inf", "#DIV/0!", "5%%", "(5)", "5-", "1 2", "1.2.3", "--1", "0x10",
    ] {
        assert_says(
            &refused("c.csv", format!("x,1,2\n\nA,{cell},3")),
            &[(3, &format!("`A` at level 1: `{cell}` is not a number"))],
        );
    }
    assert_says(
        &refused("c.csv", "x,1,2\nA,,3\nB\nC,1,1e39"),
        &[(2, "empty"), (3, "`B` has no number"), (4, "too large")],
    );
}

#[test]
fn a_mark_that_could_be_decimal_or_thousands_is_not_guessed() {
    for text in [
        "x,1\nA,\"1,250\"",
        "x\t1\nA\t1,250",
        "x;1\nA;1.250",
        "x;1;2\nA;1.250;2,5",
    ] {
        assert_says(&refused("c.csv", text), &[(2, "ambiguous")]);
    }
}

#[test]
fn a_broken_header_does_not_promote_a_curve() {
    assert_says(
        &refused("c.csv", "x,1,two\nA,1,2\nB,3,4"),
        &[(1, "`two` is not a number")],
    );
    assert_says(
        &refused("c.csv", "x,Low,High\nA,1,2\nB,3,4"),
        &[(1, "`Low`"), (1, "`High`")],
    );
    assert_says(
        &refused("c.csv", "x,1,2\nA,1,5,2,5\nB,3,5,4,5"),
        &[(2, "5 cells"), (3, "5 cells")],
    );
}

#[test]
fn repeated_levels_and_curves_are_errors() {
    assert_says(
        &refused("c.csv", "x,1,1.0\nA,1,2"),
        &[(1, "duplicate level `1`")],
    );
    assert_says(
        &refused("c.json", "[{\"Name\": \"A\", \"1\": 1,\n\"1\": 2}]"),
        &[(2, "duplicate level `1`")],
    );
    let report = file("a.csv", "x,1\nA,1")
        .text("b.toml", "\n\ncurves.A = [[1, 2]]")
        .tables()
        .unwrap_err();
    assert_says(&report, &[(3, "first defined at a.csv:2")]);
}

#[test]
fn every_broken_json_row_is_reported() {
    let json = "[{\"Name\": \"A\", \"1\": null},\n{\"Name\": \"B\", \"one\": 1},\n{\"1\": 1},\n{\"Name\": \"C\"},\n7]";
    let expected = [
        (1, "`null` is not a number"),
        (2, "expected a level"),
        (3, "no `Name`"),
        (4, "no levels"),
        (5, "an object"),
    ];
    assert_says(&refused("c.json", json), &expected);
    assert_says(
        &refused("c.json", "[\n{\"Name\": \"A\",, }]"),
        &[(2, "invalid JSON")],
    );
}

#[test]
fn a_second_header_is_never_read_as_a_curve() {
    for (text, line) in [
        ("Balance patch, 2024\nName,1\nBase,0.5", 2),
        ("---,1,2\nA,10,20\n---,1,5\nB,30,40", 3),
        ("Level,1,2\nA,10,20\nLevel,1,5\nB,30,40", 3),
    ] {
        assert_says(
            &refused("c.csv", text),
            &[(line, "looks like another header")],
        );
    }
}

#[test]
fn a_header_that_has_lost_its_level_is_not_taken_for_a_title() {
    let report = refused("c.csv", "---,\nA,0.5\nB,1250");
    assert_says(&report, &[(1, "has no levels")]);
}
