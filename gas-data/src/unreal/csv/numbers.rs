//! Tables of numbers: curves by row or by column, sheets, and Unreal's table of attributes.

use std::collections::HashMap;

use super::{Reader, is_corner, is_titled, same_cells, starts_like};
use crate::document::{Contents, CurveEntry};
use crate::report::quote;
use crate::tables::Sheet;
use crate::unreal::cells::{Cell, Row};
use crate::unreal::number::{Notation, is_number};

/// The number in a heading such as `3` or `Level 3`.
fn level_in<'c>(cell: &'c Cell<'_>) -> &'c str {
    let starts_with = |word: &&str| {
        cell.text
            .get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let rest = ["level", "lvl", "lv", "rank"]
        .into_iter()
        .find(starts_with)
        .map(|word| &cell.text[word.len()..]);
    rest.map(|rest| rest.trim_start_matches(|c: char| c.is_whitespace() || "._".contains(c)))
        .filter(|rest| is_number(rest))
        .unwrap_or(&cell.text)
}

fn filled<'r, 'c>(row: &'r Row<'c>, column: usize) -> Option<&'r Cell<'c>> {
    row.get(column).filter(|cell| !cell.text.is_empty())
}

struct Grid<'r, 'c> {
    reader: &'r Reader<'r>,
    notation: Notation,
    header: &'r Row<'c>,
    rows: Vec<&'r Row<'c>>,
    /// Whether a row did not fit the header, which says more than a doubt of it would.
    has_faults: bool,
}

impl Reader<'_> {
    pub(super) fn numbers(&self, rows: &[Row<'_>]) -> Contents {
        let Some((header, rows)) = self.skip_title(rows).and_then(<[_]>::split_first) else {
            return Contents::default();
        };
        let cells = || rows.iter().chain([header]).flat_map(|row| &row[1..]);
        let notation = Notation::of(cells().map(|cell| &*cell.text), self.separator);
        if let Some(cell) = cells().find(|cell| notation.guesses(&cell.text)) {
            self.sink
                .warning(
                    &self.name(cell).span,
                    format!(
                        "{} is read as a fraction, but its mark could be for thousands",
                        quote(&cell.text)
                    ),
                )
                .help(format!(
                    "write `{}0` if it is a fraction, or leave the mark out",
                    cell.text
                ));
        }
        if rows.is_empty() {
            self.sink.warning(
                &self.name(&header[0]).span,
                "the table has a header but no curves",
            );
        }
        let is_second_header = |row: &&Row<'_>| {
            let is_header = starts_like(row, header);
            if is_header {
                self.report_second_header(row, header);
            }
            is_header
        };
        let rows = rows.iter().filter(|row| {
            !same_cells(row, header) && self.fits(row, header) && !is_second_header(row)
        });
        let (faults, rows) = (self.sink.faults(), rows.collect());
        let grid = Grid {
            reader: self,
            notation,
            header,
            rows,
            has_faults: self.sink.faults() > faults,
        };

        let has_levels = header[1..].iter().any(|cell| is_number(level_in(cell)));
        let bases = header.iter().position(|cell| is_titled(cell, "BaseValue"));
        match (has_levels, bases) {
            (false, Some(column @ 1..)) => Contents {
                curves: grid.starting_values(column),
                ..Contents::default()
            },
            (false, _) if is_titled(&header[0], "Name") => Contents {
                sheets: vec![grid.sheet()],
                ..Contents::default()
            },
            (false, _)
                if ["Level", "Lvl", "Rank"]
                    .iter()
                    .any(|word| is_titled(&header[0], word)) =>
            {
                Contents {
                    curves: grid.curves_by_column(),
                    ..Contents::default()
                }
            }
            _ => Contents {
                curves: grid.curves_by_row(),
                ..Contents::default()
            },
        }
    }
}

impl Grid<'_, '_> {
    fn number(&self, cell: &Cell<'_>, text: &str, what: impl FnOnce() -> String) -> Option<f32> {
        let failed = |why| {
            _ = self
                .reader
                .sink
                .error(&self.reader.name(cell).span, format!("{}: {why}", what()))
        };
        self.notation.read(text).map_err(failed).ok()
    }

    /// The columns that hold numbers. A spacer has nothing at all, and a column of notes has only words.
    fn columns(&self) -> Vec<usize> {
        let (mut used, mut numeric) = (
            vec![false; self.header.len()],
            vec![false; self.header.len()],
        );
        for (column, cell) in self
            .rows
            .iter()
            .chain([&self.header])
            .flat_map(|row| row.iter().enumerate())
        {
            used[column] |= !cell.text.is_empty();
            numeric[column] = numeric[column]
                || is_number(if std::ptr::eq(cell, &self.header[column]) {
                    level_in(cell)
                } else {
                    &cell.text
                });
        }
        for notes in (1..used.len())
            .filter(|&column| used[column] && !numeric[column])
            .map(|column| self.reader.name(&self.header[column]))
        {
            self.reader.sink.warning(
                &notes.span,
                format!(
                    "the column {} has no numbers, and is skipped",
                    quote(&notes.text)
                ),
            );
        }
        (1..used.len()).filter(|&column| numeric[column]).collect()
    }

    /// A curve from its cells, in the order of the file. Empty cells at the end finish it.
    fn curve(
        &self,
        name: &Cell<'_>,
        mut cells: Vec<(f32, Option<&Cell<'_>>)>,
    ) -> Option<CurveEntry> {
        let (name, sink) = (self.reader.name(name), self.reader.sink);
        cells.truncate(
            cells
                .iter()
                .rposition(|(_, cell)| cell.is_some())
                .map_or(0, |last| last + 1),
        );
        if cells.is_empty() {
            sink.error(&name.span, format!("{} has no number", quote(&name.text)))
                .help("a curve needs a value at its first level");
            return None;
        }
        let key = |(level, cell): (f32, Option<&Cell<'_>>)| {
            let what = || format!("{} at level {level}", quote(&name.text));
            let Some(cell) = cell else {
                sink.error(&name.span, format!("{}: the cell is empty", what()))
                    .help("only the last levels of a curve can be left out");
                return None;
            };
            Some((level, self.number(cell, &cell.text, what)?))
        };
        let mut keys: Vec<_> = cells.into_iter().filter_map(key).collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(CurveEntry::new(name, keys))
    }

    /// Each level with its position, in the order of the file.
    fn levels<'a>(
        &self,
        headings: impl Iterator<Item = (usize, &'a Cell<'a>)>,
        place: &str,
    ) -> Vec<(f32, usize)> {
        let level = |(position, cell): (usize, &Cell<'_>)| {
            Some((
                self.number(cell, level_in(cell), || {
                    format!("expected a level in the {place}")
                })?,
                self.reader.name(cell).span,
                position,
            ))
        };
        let mut levels =
            CurveEntry::sort_levels(headings.filter_map(level).collect(), self.reader.sink);
        levels.sort_by_key(|&(_, position)| position);
        levels
    }

    fn curves_by_row(&self) -> Vec<CurveEntry> {
        let (sink, columns) = (self.reader.sink, self.columns());
        let levels = self.levels(
            columns.iter().map(|&column| (column, &self.header[column])),
            "header",
        );
        if levels.is_empty() && !columns.is_empty() {
            return Vec::new();
        }
        let corner = &self.header[0];
        let is_plain = corner.text.is_empty()
            || is_corner(corner)
            || ["Level", "Curve", "Row", "Tag"]
                .iter()
                .any(|word| is_titled(corner, word));
        let is_labelled = columns
            .iter()
            .any(|&column| !is_number(&self.header[column].text));
        if !is_plain
            && !is_labelled
            && !self.has_faults
            && !levels.is_empty()
            && levels.iter().all(|level| level.0 != 0.0 && level.0 != 1.0)
        {
            sink.warning(
                &self.reader.name(corner).span,
                format!(
                    "{} is taken for the header, but looks like a curve",
                    quote(&corner.text)
                ),
            )
            .help("add a row such as `Name,1,2,3` above it, or write `Name` in this corner");
        }
        let curve = |row: &&Row<'_>| {
            // A short row in a wide table is not walked to the table's end.
            let within = levels.iter().take_while(|&&(_, column)| column < row.len());
            self.curve(
                &row[0],
                within
                    .map(|&(level, column)| (level, filled(row, column)))
                    .collect(),
            )
        };
        let curves: Vec<_> = self.rows.iter().filter_map(curve).collect();
        if let [_, .., last] = curves.as_slice()
            && ["total", "totals", "sum"].contains(&last.name.text.to_ascii_lowercase().as_str())
        {
            sink.warning(
                &last.name.span,
                "this looks like a row of totals, but is read as a curve",
            );
        }
        curves
    }

    fn curves_by_column(&self) -> Vec<CurveEntry> {
        let levels = self.levels(
            self.rows.iter().map(|row| &row[0]).enumerate(),
            "first column",
        );
        let mut columns: Vec<Vec<_>> = vec![Vec::new(); self.header.len()];
        for (index, &(level, row)) in levels.iter().enumerate() {
            for (column, cell) in self.rows[row]
                .iter()
                .enumerate()
                .filter(|(_, cell)| !cell.text.is_empty())
            {
                let cells = &mut columns[column];
                // One empty cell is enough to report a gap.
                let is_after_gap =
                    index > 0 && filled(self.rows[levels[index - 1].1], column).is_none();
                cells.extend(is_after_gap.then(|| (levels[index - 1].0, None)));
                cells.push((level, Some(cell)));
            }
        }
        self.columns()
            .into_iter()
            .filter_map(|column| {
                self.curve(&self.header[column], std::mem::take(&mut columns[column]))
            })
            .collect()
    }

    /// Each `BaseValue` as a curve that is the same at every level, for a set's `table`.
    fn starting_values(&self, column: usize) -> Vec<CurveEntry> {
        self.rows
            .iter()
            .filter_map(|row| self.curve(&row[0], vec![(1.0, filled(row, column))]))
            .collect()
    }

    fn sheet(&self) -> Sheet {
        let (mut sheet, sink) = (Sheet::default(), self.reader.sink);
        for (column, heading) in self
            .header
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, cell)| !cell.text.is_empty())
        {
            let name = self.reader.name(heading);
            if name.is_valid("column", sink)
                && let Some(first) = sheet.columns.insert(name.text.clone(), column)
            {
                sink.duplicate("column", &name, &self.reader.name(&self.header[first]).span);
            }
        }
        sheet.rows = HashMap::with_capacity(self.rows.len());
        for (row, name) in self
            .rows
            .iter()
            .map(|row| (row, self.reader.name(&row[0])))
            .filter(|(_, name)| name.is_valid("row", sink))
        {
            let cells = row
                .iter()
                .map(|cell| (!cell.text.is_empty()).then(|| self.notation.read(&cell.text)));
            if let Some((first, _)) = sheet
                .rows
                .insert(name.text.clone(), (name.span.clone(), cells.collect()))
            {
                sink.duplicate("row", &name, &first);
            }
        }
        sheet
    }
}
