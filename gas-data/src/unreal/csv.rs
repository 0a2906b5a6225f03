//! Tables in CSV: finding the separator and the header, and reading tags. `numbers` reads the other kinds.

mod numbers;

use std::sync::Arc;

use super::cells::{Cell, Fault, Row, Rows};
use super::number::is_number;
use crate::document::{Contents, TagEntry};
use crate::limits;
use crate::name::Name;
use crate::report::{Sink, count, quote};
use crate::source::Source;

/// Of separators that fit equally well, the last is taken: a comma may be a decimal mark.
const SEPARATORS: [char; 4] = ['|', ',', ';', '\t'];
/// How many rows are looked at to find the separator and the header.
const SAMPLE: usize = 50;

pub(crate) fn read(source: &Arc<Source>, sink: &Sink) -> Contents {
    match declared_separator(&source.text) {
        Some((separator, rest)) => read_with(source, rest, &[separator], sink),
        None => read_with(source, &source.text, &SEPARATORS, sink),
    }
}

/// Reads a part of a source with the separator that fits it best.
pub(crate) fn read_with(
    source: &Arc<Source>,
    text: &str,
    separators: &[char],
    sink: &Sink,
) -> Contents {
    let best = separators.iter().copied().max_by_key(|&separator| {
        let sample: Vec<_> = Rows::new(text, separator).take(SAMPLE).flatten().collect();
        let tag_header = tag_header(&sample).map(|(row, _)| sample[row].len());
        let numbers = sample
            .iter()
            .flat_map(|row| &row[1..])
            .filter(|cell| is_number(&cell.text))
            .count();
        (
            tag_header,
            numbers,
            sample.iter().filter(|row| row.len() > 1).count(),
            separator != '|',
        )
    });
    let separator = best.unwrap_or(',');

    let reader = Reader {
        source,
        sink,
        separator,
    };
    let rows = Rows::new(text, separator).filter_map(|row| {
        row.map_err(|fault| match fault {
            Fault::Quote(at) => sink
                .error(
                    &source.span_of(at),
                    "this quote does not close at the end of its cell",
                )
                .help("a quote inside a quoted cell is written twice"),
            Fault::TooWide(at) => sink.error(
                &source.span_of(at),
                format!("the row is over the limit of {} columns", limits::COLUMNS),
            ),
        })
        .ok()
    });
    let rows: Vec<_> = rows.collect();
    match tag_header(&rows[..rows.len().min(SAMPLE)]) {
        Some((header, column)) => Contents {
            tags: reader.tags(&rows[header], column, &rows[header + 1..]),
            ..Contents::default()
        },
        None => reader.numbers(&rows),
    }
}

/// Excel's `sep=;` line.
fn declared_separator(text: &str) -> Option<(char, &str)> {
    let (line, rest) = text.split_once('\n')?;
    let mut declared = line.trim_matches('"').strip_prefix("sep=")?.chars();
    declared
        .next()
        .filter(|&c| c != '"')
        .map(|separator| (separator, rest))
}

fn is_titled(cell: &Cell<'_>, title: &str) -> bool {
    cell.text
        .replace([' ', '_'], "")
        .eq_ignore_ascii_case(title)
}

/// The row and column of the `Tag` heading. The first column names rows, so it is the last resort,
/// and a curve table may have that word in its corner.
fn tag_header(rows: &[Row<'_>]) -> Option<(usize, usize)> {
    let later_column = rows.iter().enumerate().find_map(|(index, row)| {
        Some((
            index,
            1 + row[1..].iter().position(|cell| is_titled(cell, "Tag"))?,
        ))
    });
    later_column.or_else(|| {
        let index = rows.iter().position(|row| is_titled(&row[0], "Tag"))?;
        let is_table = match rows[index].len() {
            1 => rows.iter().all(|row| row.len() == 1),
            _ => !rows[index][1..].iter().any(|cell| is_number(&cell.text)),
        };
        is_table.then_some((index, 0))
    })
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    sink: &'a Sink,
    separator: char,
}

impl Reader<'_> {
    fn name(&self, cell: &Cell<'_>) -> Name {
        Name::new(&*cell.text, self.source.span_of(cell.raw))
    }

    fn tags(&self, header: &Row<'_>, column: usize, rows: &[Row<'_>]) -> Vec<TagEntry> {
        if let Some(second) = header[column + 1..]
            .iter()
            .find(|cell| is_titled(cell, "Tag"))
        {
            self.sink.duplicate(
                "column",
                &self.name(second),
                &self.name(&header[column]).span,
            );
        }
        let comments = header.iter().position(|cell| is_titled(cell, "DevComment"));
        let mut tags = Vec::with_capacity(rows.len());
        for row in rows.iter().filter(|row| !same_cells(row, header)) {
            let has = |title| row.iter().any(|cell| is_titled(cell, title));
            if has("Tag") && (has("DevComment") || starts_like(row, header)) {
                self.report_second_header(row, header);
                continue;
            }
            self.warn_of_swallowed_rows(row, column);
            let Some(tag) = row.get(column).filter(|cell| !cell.text.is_empty()) else {
                self.sink.error(
                    &self.name(&row[0]).span,
                    "this row has nothing in the `Tag` column",
                );
                continue;
            };
            // An unquoted separator further left would have pushed something else into the column.
            if column > 1 && !self.fits(row, header) {
                continue;
            }
            if let Some(extra) = row.get(header.len()) {
                let message = format!(
                    "this row is wider than the header; its tag is read as {}",
                    quote(&tag.text)
                );
                self.sink.warning(&self.name(extra).span, message);
            }
            let comment = comments
                .and_then(|column| row.get(column))
                .map(|cell| cell.text.to_string());
            tags.push(TagEntry {
                name: self.name(tag),
                comment: comment.unwrap_or_default(),
            });
        }
        if rows.is_empty() {
            self.sink.warning(
                &self.name(&header[column]).span,
                "the table has a header but no tags",
            );
        }
        tags
    }

    /// The rows from the header on. A title has no numbers and is narrower than the table. Any
    /// other row is taken for the header, so that a typo in the real one cannot promote a curve.
    fn skip_title<'r, 'c>(&self, rows: &'r [Row<'c>]) -> Option<&'r [Row<'c>]> {
        let Some(numeric) = rows
            .iter()
            .position(|row| row[1..].iter().any(|cell| is_number(&cell.text)))
        else {
            let message = "found no header: neither a `Tag` column nor a row of levels";
            match rows.iter().find(|row| row.len() > 1).or(rows.first()) {
                Some(row) => self.sink.error(&self.name(&row[0]).span, message),
                None => self.sink.file_error(&self.source.name, message),
            }
            .help("a tag table starts like `---,Tag`, and a curve table like `Name,1,2,3`");
            return None;
        };
        let header = rows[..numeric]
            .iter()
            .position(|row| row.len() >= rows[numeric].len())
            .unwrap_or(numeric);
        if let Some(bare) = rows[..header].iter().find(|row| is_corner(&row[0]))
            && !is_corner(&rows[header][0])
        {
            self.sink
                .error(&self.name(&bare[0]).span, "this header has no levels");
            return None;
        }
        for title in rows[..header].iter().filter(|row| row.len() > 1) {
            self.sink.warning(
                &self.name(&title[0]).span,
                "this row is above the header, and is skipped",
            );
        }
        Some(&rows[header..])
    }

    fn report_second_header(&self, row: &Row<'_>, header: &Row<'_>) {
        let line = self.name(&header[0]).span.line();
        let message =
            format!("this row looks like another header, and differs from the one on line {line}");
        self.sink
            .error(&self.name(&row[0]).span, message)
            .help("give each table its own file, and keep numbers out of a title's row");
    }

    /// Two stray quotes make one cell of all the rows between them.
    fn warn_of_swallowed_rows(&self, row: &Row<'_>, column: usize) {
        let is_tag = |text: &&str| text.trim_matches('.').contains('.') && !text.contains(' ');
        for cell in row {
            let mut later_lines = cell.text.lines().skip(1);
            if let Some(tag) =
                later_lines.find_map(|line| line.split(self.separator).nth(column).filter(is_tag))
            {
                let message = format!(
                    "this quoted cell runs on over what looks like a row for {}",
                    quote(tag)
                );
                self.sink.warning(&self.name(cell).span, message);
            }
        }
    }

    fn fits(&self, row: &Row<'_>, header: &Row<'_>) -> bool {
        let Some(extra) = row.get(header.len()) else {
            return true;
        };
        let line = self.name(&header[0]).span.line();
        let message = format!(
            "this row has {}, but the header on line {line} has {}",
            count(row.len(), "cell"),
            header.len()
        );
        self.sink.error(&self.name(extra).span, message).help(
            "put quotes around a cell that holds the separator, and remove notes above the header",
        );
        false
    }
}

/// Tables joined end to end repeat their header.
fn same_cells(a: &Row<'_>, b: &Row<'_>) -> bool {
    a.iter()
        .map(|cell| &cell.text)
        .eq(b.iter().map(|cell| &cell.text))
}

/// What the editor writes in a header's first cell.
fn is_corner(cell: &Cell<'_>) -> bool {
    cell.text == "---" || is_titled(cell, "Name")
}

fn starts_like(row: &Row<'_>, header: &Row<'_>) -> bool {
    is_corner(&row[0]) || (!row[0].text.is_empty() && row[0].text == header[0].text)
}
