//! Seeded mutation of good files. `PROPTEST_CASES` makes a longer run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{encodings, file, tables};
use crate::{abilities, curve_tables, game, same_as_rust, scenarios, tag_files};

const PIECES: &[&str] = &[
    "\"",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    " ",
    "=",
    ".",
    "-",
    "+",
    "!",
    "0",
    "9",
    "e",
    "#",
    "\0",
    "雨",
    "\u{FEFF}",
    "\u{A0}",
    "\\u12",
    "Tag",
    "sep=",
    "1e38",
    "nan",
    "99999999999",
    "true",
    "[]",
    "{}",
    "\"\"",
];

#[derive(Clone, Debug)]
enum Edit {
    Insert(Index, &'static str),
    Overwrite(Index, u8),
    Delete(Index, usize),
    Copy {
        from: Index,
        length: usize,
        to: Index,
    },
}

fn mutated(originals: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let edit = prop_oneof![
        (any::<Index>(), select(PIECES)).prop_map(|(at, piece)| Edit::Insert(at, piece)),
        any::<(Index, u8)>().prop_map(|(at, byte)| Edit::Overwrite(at, byte)),
        (any::<Index>(), 1..30_usize).prop_map(|(at, length)| Edit::Delete(at, length)),
        (any::<(Index, Index)>(), 1..60_usize).prop_map(|((from, to), length)| Edit::Copy {
            from,
            length,
            to
        }),
    ];
    (select(originals), prop::collection::vec(edit, 1..6)).prop_map(|(mut bytes, edits)| {
        for edit in edits {
            let end = bytes.len();
            let range =
                |at: Index, length: usize| at.index(end + 1)..(at.index(end + 1) + length).min(end);
            let (place, new) = match edit {
                Edit::Insert(at, piece) => (range(at, 0), piece.into()),
                Edit::Overwrite(at, byte) => (range(at, 1), vec![byte]),
                Edit::Delete(at, length) => (range(at, length), Vec::new()),
                Edit::Copy { from, length, to } => {
                    (range(to, 0), bytes[range(from, length)].to_vec())
                }
            };
            bytes.splice(place, new);
        }
        bytes
    })
}

/// A file is refused with a message that prints, or is read as something that survives import.
fn refused_or_importable(name: &str, bytes: &[u8]) {
    match file(name, bytes).tables() {
        Err(report) => assert!(report.errors() > 0 && report.to_string().contains(name)),
        Ok((read, _)) => {
            let again = tables("again.toml", read.to_toml());
            assert_eq!(again.tags(), read.tags());
            assert!(again.curves().eq(read.curves()) && again.redirects().eq(read.redirects()));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_ini(bytes in mutated(encodings(tag_files::INI))) {
        refused_or_importable("f.ini", &bytes);
    }

    #[test]
    fn damaged_csv(bytes in mutated([curve_tables::CSV, tag_files::TAG_TABLE].into_iter().flat_map(encodings).collect())) {
        refused_or_importable("f.csv", &bytes);
    }

    #[test]
    fn damaged_json(bytes in mutated(encodings(curve_tables::JSON))) {
        refused_or_importable("f.json", &bytes);
    }

    #[test]
    fn damaged_definitions(bytes in mutated([same_as_rust::EVERYTHING, abilities::SETTINGS].map(Vec::from).into())) {
        if let Err(report) = game::loader("").bytes("f.toml", bytes).load(&game::game()) {
            assert!(report.errors() > 0 && report.to_string().contains("f.toml"), "{report}");
        }
    }

    #[test]
    fn damaged_scenario(bytes in mutated(vec![scenarios::BURNING.into()])) {
        match file("f.toml", bytes).scenario(None) {
            Err(report) => assert!(report.errors() > 0 && report.to_string().contains("f.toml"), "{report}"),
            Ok((scenario, _)) => drop(roxmltree::Document::parse(&scenario.run().to_svg()).unwrap()),
        }
    }

    #[test]
    fn punctuation_in_any_format(pieces in prop::collection::vec(select(PIECES), 0..24)) {
        for name in ["f.ini", "f.csv", "f.json", "f.toml"] {
            refused_or_importable(name, pieces.concat().as_bytes());
        }
    }
}
