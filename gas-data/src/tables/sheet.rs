//! Tables with a row for each ability or item and a column for each number, which formulas read by `cell`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use gas_core::__private::nearest;

use crate::report::quote;
use crate::source::Span;

/// Nothing if it is empty, and otherwise a number or why it is none.
type Cell = Option<Result<f32, String>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    /// What its file is called, and in a workbook its tab too.
    pub(crate) names: Vec<String>,
    pub(crate) layer: usize,
    /// The position of each column in a row.
    pub(crate) columns: BTreeMap<String, usize>,
    /// Each row's place, and its cells.
    pub(crate) rows: HashMap<String, (Span, Vec<Cell>)>,
}

/// Which of the three names is wrong, why, and what to do.
type Lack = (usize, String, Option<String>);

/// The number that a sheet's, a row's and a column's names lead to. A mod's sheet may have only the cells that it changes.
pub(crate) fn cell(sheets: &[Arc<Sheet>], [name, row, column]: [&str; 3]) -> Result<f32, Lack> {
    let unknown = |which, kind, typed, known: &mut dyn Iterator<Item = &String>| {
        let help = nearest(typed, known.map(String::as_str))
            .map(|near| format!("did you mean {}?", quote(near)));
        let help = help.or_else(|| {
            (which == 0).then(|| {
                "a sheet is a table with `Name` in its corner, and is called what its file is"
                    .into()
            })
        });
        Err((which, format!("unknown {kind} {}", quote(typed)), help))
    };
    let named: Vec<_> = sheets
        .iter()
        .filter(|sheet| sheet.names.iter().any(|own| own == name))
        .collect();
    if named.is_empty() {
        return unknown(
            0,
            "sheet",
            name,
            &mut sheets.iter().flat_map(|sheet| &sheet.names),
        );
    }
    let with_row: Vec<_> = named
        .iter()
        .filter_map(|sheet| Some((sheet, sheet.rows.get(row)?)))
        .collect();
    let Some((_, (first_place, _))) = with_row.first() else {
        return unknown(
            1,
            "row",
            row,
            &mut named.iter().flat_map(|sheet| sheet.rows.keys()),
        );
    };
    if !with_row
        .iter()
        .any(|(sheet, _)| sheet.columns.contains_key(column))
    {
        return unknown(
            2,
            "column",
            column,
            &mut with_row.iter().flat_map(|(sheet, _)| sheet.columns.keys()),
        );
    }
    let mut filled = with_row.iter().rev().filter_map(|(sheet, (place, cells))| {
        Some((
            sheet.layer,
            place,
            cells.get(*sheet.columns.get(column)?)?.as_ref()?,
        ))
    });
    match (filled.next(), filled.next()) {
        (None, _) => Err((2, format!("the cell at {first_place} is empty"), None)),
        (Some((layer, second, _)), Some((same, first, _))) if layer == same => Err((
            0,
            format!("the cell could be at {first} or at {second}"),
            Some("give one of the two sheets another name".into()),
        )),
        (Some((_, place, cell)), _) => cell
            .clone()
            .map_err(|why| (2, format!("at {place}, {why}"), None)),
    }
}
