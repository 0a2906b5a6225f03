//! Splits CSV into cells.
//!
//! The `csv` crate gives no place for a cell, takes a quote after a space for text, and lets an
//! unclosed quote swallow the rest of the file in silence. All three matter here.

use std::borrow::Cow;

use crate::limits;

/// A cell without its quotes and outer spaces, and the slice of the file that it came from.
pub(super) struct Cell<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) raw: &'a str,
}

/// A row that is not empty, without the empty cells at its end.
pub(super) type Row<'a> = Vec<Cell<'a>>;

/// Why a line was skipped, with the place.
pub(super) enum Fault<'a> {
    /// A quote does not end where its cell ends.
    Quote(&'a str),
    TooWide(&'a str),
}

pub(super) struct Rows<'a> {
    rest: &'a str,
    separator: char,
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, separator: char) -> Self {
        Self {
            rest: text,
            separator,
        }
    }

    /// Reads up to the next separator or line end, and leaves that in place.
    fn cell(&mut self) -> Result<Cell<'a>, Fault<'a>> {
        let ends = [self.separator, '\n'];
        let is_padding = |c: char| c.is_whitespace() && !ends.contains(&c);
        let start = self.rest.trim_start_matches(is_padding);
        let Some(mut inside) = start.strip_prefix('"') else {
            let (raw, rest) = start.split_at(start.find(ends).unwrap_or(start.len()));
            self.rest = rest;
            let raw = raw.trim_end();
            return Ok(Cell {
                text: raw.into(),
                raw,
            });
        };
        while let Some((_, after)) = inside.split_once('"') {
            if let Some(more) = after.strip_prefix('"') {
                inside = more;
                continue;
            }
            self.rest = after.trim_start_matches(is_padding);
            if !self.rest.is_empty() && !self.rest.starts_with(ends) {
                break;
            }
            let raw = &start[..start.len() - after.len()];
            return Ok(Cell {
                text: raw[1..raw.len() - 1].trim().replace("\"\"", "\"").into(),
                raw,
            });
        }
        self.skip_line(start);
        Err(Fault::Quote(&start[..1]))
    }

    fn skip_line(&mut self, from: &'a str) {
        self.rest = from.split_once('\n').map_or("", |(_, next_line)| next_line);
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Result<Row<'a>, Fault<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = Row::new();
        while !self.rest.is_empty() {
            match self.cell() {
                Ok(cell) if row.len() == limits::COLUMNS => {
                    self.skip_line(self.rest);
                    return Some(Err(Fault::TooWide(cell.raw)));
                }
                Ok(cell) => row.push(cell),
                Err(bad) => return Some(Err(bad)),
            }
            let mut after = self.rest.chars();
            let row_ends = after.next() != Some(self.separator) || after.as_str().is_empty();
            self.rest = after.as_str();
            if row_ends {
                row.truncate(
                    row.iter()
                        .rposition(|cell| !cell.text.is_empty())
                        .map_or(0, |last| last + 1),
                );
                if !row.is_empty() {
                    return Some(Ok(row));
                }
            }
        }
        None
    }
}
