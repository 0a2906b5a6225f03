use serde_json::{Value, json};

use crate::support::{assert_says, file, tables};
use crate::{curve_tables, tag_files};

const AWKWARD: &str = r#"+GameplayTagList=(Tag="A]\\.}{ #",DevComment="x\n[effects.Evil]\r*/ } fn evil() {} ```<b>")
+GameplayTagList=(Tag="All")
+GameplayTagList=(Tag="HUDLayer.AimDown")
+GameplayTagList=(Tag="HUD.Layer")
+GameplayTagList=(Tag="9.雨")
+GameplayTagRedirects=(OldTagName="O]=1.'",NewTagName="All")"#;

#[test]
fn json_has_tags_redirects_and_curves() {
    let loader = file(
        "t.toml",
        "tags = ['B.C', 'A']\nredirects.Old = 'A'\ncurves.K = [[2, 0.05], [1, 3]]",
    );
    let json: Value = serde_json::from_str(&loader.tables().unwrap().0.to_json()).unwrap();
    assert_eq!(json["tags"], json!(["A", "B", "B.C"]));
    assert_eq!(json["redirects"], json!({"Old": "A"}));
    assert_eq!(json["curves"], json!({"K": [[1.0, 3.0], [2.0, 0.05]]}));
}

#[test]
fn imported_toml_reads_back_the_same_whatever_the_text() {
    let loader = file("a.ini", AWKWARD)
        .text("b.ini", tag_files::INI)
        .text("c.csv", curve_tables::CSV);
    let original = loader
        .text("d.csv", "x,1e-30\n\"a\"\" = 1 #\",3e38")
        .tables()
        .unwrap()
        .0;
    let again = tables("t.toml", original.to_toml());
    assert_eq!(again.tags(), original.tags());
    assert!(again.redirects().eq(original.redirects()));
    assert!(again.curves().eq(original.curves()));
    assert!(!again.to_json().contains("Evil"));
}

/// The expected text is also compiled, as `imported::tag`.
#[test]
fn generated_rust_keeps_text_as_text_and_constants_apart() {
    assert_eq!(
        tables("a.ini", AWKWARD).to_rust().unwrap(),
        include_str!("imported.rs")
    );
    assert_eq!(crate::imported::tag::A_2, gas_core::Tag::new("A]\\.}{ #"));
    let quoted = tables("a.ini", r#"+GameplayTagList=(Tag="A' B")"#);
    assert_says(
        &quoted.to_rust().unwrap_err(),
        &[(1, "cannot hold an apostrophe")],
    );
    assert_eq!(tables("a.toml", quoted.to_toml()).tags(), ["A' B"]);
}
