use crate::support::{assert_says, encodings, file, refused, tables};

pub(crate) const INI: &str = r#"
;METADATA=(Diff=true)
[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\"\',"
+CategoryRemapping=(BaseCategory="A",RemapCategories=("B","C)"))
+CommonlyReplicatedTags=State.Wet
+GameplayTagRedirects=(OldTagName="State.Fire",NewTagName="Other.File")
+GameplayTagList=(Tag="State.Wet",DevComment="Rain, (snow) and \"雨\" in C:\\")
+GameplayTagList=(DevComment="Tag=\"Not.This\"",Extra=(A=("x)",(2))),Tag="state.Burning")
+GameplayTagList=(Tag="State.Wet",DevComment="")
GameplayTagList=( Tag = "Gun.9 mm+P.2" ) ; a note
"#;

pub(crate) const TAG_TABLE: &str =
    "---,Tag,DevComment\n0,State.Wet,\"Rain, \"\"snow\"\"\"\n1,Gun.9 mm,\n";

#[test]
fn an_ini_gives_its_tags_with_parents_in_every_encoding() {
    for bytes in encodings(INI) {
        let tables = tables("Tags.INI", bytes);
        assert_eq!(
            tables.tags(),
            [
                "Gun",
                "Gun.9 mm+P",
                "Gun.9 mm+P.2",
                "State",
                "State.Burning",
                "State.Wet"
            ]
        );
        assert_eq!(
            tables.redirects().collect::<Vec<_>>(),
            [("State.Fire", "Other.File")]
        );
        assert!(
            tables
                .to_toml()
                .contains(r#"# Rain, (snow) and "雨" in C:\"#)
        );
    }
}

#[test]
fn minus_removes_an_earlier_entry_and_bang_clears_the_list() {
    let ini = "+GameplayTagList=(Tag=A)\n!GameplayTagList=ClearArray\n+GameplayTagList=(Tag=B)\n+GameplayTagList=(Tag=C)\n\
               -GameplayTagList=(Tag=B)\n-GameplayTagList=(Tag=D)\n+GameplayTagList=(Tag=D)";
    assert_eq!(tables("t.ini", ini).tags(), ["C", "D"]);
}

#[test]
fn tags_that_would_go_missing_are_warned_about() {
    let ini = "+GameplayTagList=(Tag=A)\n+GameplayTagTableList=/Game/T.T\n+GameplayTagLsit=(Tag=B)";
    let (_, warnings) = file("t.ini", ini).tables().unwrap();
    assert_says(
        &warnings,
        &[
            (2, "tags are missing"),
            (3, "did you mean `GameplayTagList`?"),
        ],
    );
}

#[test]
fn every_broken_line_of_an_ini_is_reported() {
    let ini = r#"+GameplayTagList=(Tag="A
+GameplayTagList=(Tag="A"
+GameplayTagList=(Tga="A")
+GameplayTagList=(Tag="A..B")
+GameplayTagList=(Tag="A")+GameplayTagList=(Tag="B")
+GameplayTagList=(Tag=“A”)
+GameplayTagLi
+GameplayTagList=(Tag="Fine")"#;
    let expected = [
        (1, "not closed"),
        (2, "expected `,` or `)`"),
        (3, "in place of `Tga`"),
        (4, "empty segment"),
        (5, "end of the line"),
        (6, "straight double quotes"),
        (7, "`Key=Value`"),
    ];
    assert_says(&refused("t.ini", ini), &expected);
}

#[test]
fn a_legacy_encoding_is_harmless_in_a_comment_and_an_error_in_a_tag() {
    assert_eq!(
        tables(
            "t.ini",
            b"+GameplayTagList=(Tag=\"A\",DevComment=\"caf\xE9\")"
        )
        .tags(),
        ["A"]
    );
    let report = refused("t.ini", b"\n+GameplayTagList=(Tag=\"Caf\xE9\")");
    assert_says(&report, &[(2, "not UTF-8"), (2, "unknown encoding")]);
}

#[test]
fn tag_tables_are_read_however_they_are_laid_out() {
    let layouts = [
        ",Tag\na,State.Wet\nb,Gun.9 mm\n",
        "Our tags, 2nd draft\n\n---;Notes; tag \n0;a, b;State.Wet\n;;\n1; \"x;y\" ; Gun.9 mm ;\n",
        "---\tTag\n0\tState.Wet\n---\tTag\n1\tGun.9 mm",
        "Tag\nState.Wet\nGun.9 mm\n",
    ];
    for bytes in encodings(TAG_TABLE)
        .into_iter()
        .chain(layouts.map(Vec::from))
    {
        assert_eq!(
            tables("t.csv", bytes).tags(),
            ["Gun", "Gun.9 mm", "State", "State.Wet"]
        );
    }
    assert_eq!(
        tables(
            "t.json",
            r#"[{"Name": "0", "Tag": "A.B", "DevComment": ""}]"#
        )
        .tags(),
        ["A", "A.B"]
    );
}

#[test]
fn a_tag_table_loses_no_row_in_silence() {
    assert_says(
        &refused("t.csv", "---,Tag,Note\n0,A,\"open\n1,B,\n2,,x\n"),
        &[(2, "does not close"), (4, "nothing in the `Tag` column")],
    );
    assert_says(
        &refused("t.csv", "---,Note,Tag\n0,hot, wet,A\n"),
        &[(2, "4 cells")],
    );
}

#[test]
fn redirects_may_chain_but_not_loop_or_disagree() {
    assert_eq!(
        tables("t.toml", "[redirects]\nA.Old = 'B'\nB = 'C'")
            .redirects()
            .collect::<Vec<_>>(),
        [("A.Old", "B"), ("B", "C")]
    );
    assert_says(
        &refused("t.toml", "[redirects]\nZ = 'A'\nA = 'B'\nB = 'a'"),
        &[(3, "`A` -> `B` -> `A`")],
    );
    assert_says(
        &refused("t.toml", "[redirects]\nA = 'B'\na = 'C'"),
        &[(3, "first defined at t.toml:2")],
    );
}

#[test]
fn a_second_header_is_never_read_as_a_tag() {
    for header in ["Name,Tag", "---,DevComment,Tag"] {
        let text = format!("---,Tag,DevComment\n0,A.B,x\n{header}\n0,C.D");
        assert_says(&refused("t.csv", text), &[(3, "looks like another header")]);
    }
}

#[test]
fn a_row_that_two_stray_quotes_swallow_gives_a_warning() {
    let text =
        "---,Tag,DevComment\n0,A.B,\"5 inch\n1,C.D,pipe 3\"\n2,E.F,\"wet,\nor damp, at times\"";
    let (_, warnings) = file("t.csv", text).tables().unwrap();
    assert_says(&warnings, &[(2, "`C.D`")]);
}

#[test]
fn a_broken_line_does_not_lose_its_tag_in_silence() {
    let ini = |line| format!("+GameplayTagList=(Tag=\"A\")\n{line}");
    for line in [
        "+GameplayTagList(Tag=\"C\")",
        "+GameplayTagList:(Tag=\"C\")",
        "(Tag=\"C\")",
    ] {
        assert_says(&refused("t.ini", ini(line)), &[(2, "expected `Key=Value`")]);
    }
    let misspelt = ini("+GameplayTagLst=(DevComment=\"x\",Tag=\"C\")");
    let (_, warnings) = file("t.ini", misspelt).tables().unwrap();
    assert_says(&warnings, &[(2, "did you mean `GameplayTagList`?")]);
    let unparted = ini("+GameplayTagList=(Tag=C DevComment=\"x\")");
    assert_says(&refused("t.ini", unparted), &[(2, "a quote or a comma")]);
}
