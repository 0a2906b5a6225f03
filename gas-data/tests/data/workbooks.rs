use std::io::{Cursor, Write};

use gas_core::prelude::*;
use gas_data::Loader;
use rust_xlsxwriter::{Format, Formula, Workbook, XlsxError};

use crate::support::*;

fn xlsx() -> Result<Workbook, XlsxError> {
    let mut book = Workbook::new();
    book.add_worksheet()
        .set_name("Read me")?
        .write(0, 0, "Ask before changing anything")?;
    let curves = book.add_worksheet().set_name("Spells")?;
    curves
        .write_row(2, 1, ["Name", "Level 1", "Level 2"])?
        .write(3, 1, "Crit")?
        .write(3, 2, 1.125)?;
    curves.write_with_format(3, 3, 0.075, &Format::new().set_num_format("0.0%"))?;
    let skills = book.add_worksheet().set_name("skills")?;
    skills
        .write_row(0, 0, ["Name", "Damage", "Notes"])?
        .write(1, 0, "Nova")?
        .write(1, 1, Formula::new("=5*5").set_result("25"))?
        .write(1, 2, "a \"cold\",\none")?;
    Ok(book)
}

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(tables: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    );
    zipped(&[
        (
            "mimetype",
            b"application/vnd.oasis.opendocument.spreadsheet",
        ),
        ("META-INF/manifest.xml", b"<manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn ods_table(name: &str, rows: &[&[&str]]) -> String {
    let cell = |text: &&str| match text.parse::<f64>() {
        Ok(_) => format!(r#"<table:table-cell office:value-type="float" office:value="{text}"/>"#),
        Err(_) => format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        ),
    };
    let rows: String = rows
        .iter()
        .map(|row| {
            format!(
                "<table:table-row>{}</table:table-row>",
                String::from_iter(row.iter().map(cell))
            )
        })
        .collect();
    // Programs write out the empty rest of a formatted sheet like this.
    let rest = r#"<table:table-row table:number-rows-repeated="1048570"><table:table-cell table:number-columns-repeated="1024"/></table:table-row>"#;
    format!(r#"<table:table table:name="{name}">{rows}{rest}</table:table>"#)
}

#[test]
fn both_formats_read_as_their_exports_do() {
    let tables = ods_table("Read me", &[&["Ask"]])
        + &ods_table(
            "Spells",
            &[&["Name", "1", "2"], &["Crit", "1.125", "0.075"]],
        )
        + &ods_table("skills", &[&["Name", "Damage"], &["Nova", "25"]]);
    for (name, bytes) in [
        ("book.xlsx", xlsx().unwrap().save_to_buffer().unwrap()),
        ("book.ODS", ods(&tables)),
    ] {
        let uses = "attributes.S.x.default.formula = 'cell(skills, Nova, Damage) + cell(book, Nova, Damage) + curve(book.Crit, 1)'";
        let loaded = file(name, bytes)
            .text("a.toml", uses)
            .load(&Schema::builder())
            .unwrap();
        assert_eq!(
            loaded
                .schema
                .curve(CurveId::new("Spells.Crit"))
                .unwrap()
                .keys(),
            [(1.0, 1.125), (2.0, 0.075)]
        );
        assert_says(&loaded.warnings, &[(0, "the tab has no numbers")]);
        let mut world = World::new(loaded.schema);
        let actor = world
            .spawn()
            .with(gas_core::SetValues::new(gas_core::SetId::new("S")))
            .id()
            .unwrap();
        assert_eq!(world.value(actor, Attribute::new("S.x")), Ok(51.125));
    }
}

#[test]
fn a_bad_cell_is_named_with_its_tab_and_row() {
    let mut book = xlsx().unwrap();
    book.worksheet_from_name("Spells")
        .unwrap()
        .write_with_format(3, 2, 45000, &Format::new().set_num_format("d-mmm"))
        .unwrap();
    let report = refused("book.xlsx", book.save_to_buffer().unwrap());
    assert!(
        report
            .to_string()
            .contains("`a date` is not a number\n --> book.xlsx[Spells]:4"),
        "{report}"
    );
}

#[test]
fn a_workbook_is_read_only_when_it_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Spells.csv"), "Name,1\nCrit,2").unwrap();
    xlsx()
        .unwrap()
        .save(folder.path().join("book.xlsx"))
        .unwrap();
    assert_eq!(
        Vec::from_iter(
            Loader::new()
                .path(folder.path())
                .tables()
                .unwrap()
                .0
                .curves()
        ),
        [("Crit", &[(1.0, 2.0)][..])]
    );
}

#[test]
fn a_damaged_or_vast_workbook_is_refused() {
    let mut far = xlsx().unwrap();
    far.worksheet_from_name("skills")
        .unwrap()
        .write(1_000_000, 16_000, 1)
        .unwrap();
    let repeated = ods_table("T", &[&["1"]]).replacen(
        "<table:table-row>",
        r#"<table:table-row table:number-rows-repeated="1000000">"#,
        1,
    );
    let whole = xlsx().unwrap().save_to_buffer().unwrap();
    for (bytes, message) in [
        (far.save_to_buffer().unwrap(), "4000000 cells"),
        (
            ods(&repeated.replacen(
                "<table:table-cell ",
                r#"<table:table-cell table:number-columns-repeated="99" "#,
                1,
            )),
            "4000000 cells",
        ),
        (
            ods(&ods_table(
                "T",
                &[&[&r#"<text:s text:c="32000"/>"#.repeat(3000)]],
            )),
            "64 MiB",
        ),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (b"Name,1\nA,1".to_vec(), "another format"),
        (zipped(&[("other.txt", b"")]), "cannot read the workbook"),
    ] {
        assert_says(&refused("book.xlsx", bytes), &[(0, message)]);
    }
}
