//! `.xlsx` and `.ods`. Each tab is written out as CSV and read as that, so both follow the same rules.

use std::io::{Cursor, Read};

use calamine::{Data, Ods, Reader, Xlsx};
use quick_xml::events::{BytesStart, Event};

use crate::document::Contents;
use crate::report::Sink;
use crate::source::Source;
use crate::{limits, unreal};

type Failure = Box<dyn std::error::Error>;

/// A tab's cells that are not empty, each with its row and column.
type Cells = Vec<((u32, u32), Data)>;

pub(crate) fn read(name: &str, stem: &str, bytes: &[u8], sink: &Sink) -> Contents {
    let mut all = Contents::default();
    let tabs = tabs(bytes).unwrap_or_else(|why| {
        sink.file_error(name, format!("cannot read the workbook: {why}"));
        Vec::new()
    });
    for (tab, cells) in tabs {
        let place = format!("{name}[{tab}]");
        let is_data = |cell: &Data| {
            cell.to_string()
                .starts_with(|c: char| c.is_ascii_digit() || c == '-')
                || cell.to_string().trim().eq_ignore_ascii_case("tag")
        };
        if !cells.iter().any(|(_, cell)| is_data(cell)) {
            sink.file_warning(
                &place,
                "the tab has no numbers and no `Tag` column, and is skipped",
            );
        } else if let Some(source) = Source::decode(&place, csv(cells).as_bytes(), sink) {
            let mut tables = vec![stem.to_owned(), tab.clone(), format!("{stem}.{tab}")];
            tables.dedup();
            all.add(unreal::csv::read_with(&source, &source.text, &[','], sink).named(&tables));
        }
    }
    all
}

fn too_many_cells() -> Failure {
    format!("it is over the limit of {} cells", limits::WORKBOOK_CELLS).into()
}

fn too_large() -> Failure {
    format!(
        "unpacked, it is over the limit of {} MiB",
        limits::FILE_BYTES >> 20
    )
    .into()
}

/// The tabs that have anything in them.
fn tabs(bytes: &[u8]) -> Result<Vec<(String, Cells)>, Failure> {
    let not_zip = |why| format!("it is damaged, has a password, or is of another format ({why})");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(not_zip)?;
    // An archive can lie about its sizes, so each part is unpacked once to measure it.
    let (mut left, mut is_ods) = (limits::FILE_BYTES as u64, false);
    for index in 0..archive.len() {
        let (mut part, mut unpacked) = (archive.by_index(index)?, Vec::new());
        (&mut part).take(left + 1).read_to_end(&mut unpacked)?;
        left = left
            .checked_sub(unpacked.len() as u64)
            .ok_or_else(too_large)?;
        if part.name_raw() == b"content.xml" {
            is_ods = true;
            measure_ods(&unpacked)?;
        }
    }
    let mut tabs = if is_ods { ods(bytes)? } else { xlsx(bytes)? };
    tabs.retain(|(_, cells)| !cells.is_empty());
    let extent = |cells: &Cells| {
        cells
            .iter()
            .fold((0, 0), |(rows, columns), ((row, column), _)| {
                (
                    rows.max(u64::from(*row) + 1),
                    columns.max(u64::from(*column) + 1),
                )
            })
    };
    if tabs
        .iter()
        .map(|(_, cells)| extent(cells))
        .map(|(rows, columns)| rows.saturating_mul(columns))
        .fold(0, u64::saturating_add)
        > limits::WORKBOOK_CELLS as u64
    {
        return Err(too_many_cells());
    }
    if tabs.is_empty() {
        Err("it is empty".into())
    } else {
        Ok(tabs)
    }
}

/// Reads cell by cell, since calamine's ranges make room for every empty cell between two that are far apart.
fn xlsx(bytes: &[u8]) -> Result<Vec<(String, Cells)>, Failure> {
    let (mut book, mut tabs, mut size) = (Xlsx::new(Cursor::new(bytes))?, Vec::new(), 0);
    let worksheets = book
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    for tab in worksheets
        .map(|sheet| sheet.name.clone())
        .collect::<Vec<_>>()
    {
        let (mut reader, mut cells) = (book.worksheet_cells_reader(&tab)?, Cells::new());
        while let Some(cell) = reader.next_cell_with_formula()? {
            let value = match (Data::from(cell.value), cell.formula) {
                // The program that wrote it worked nothing out. As text it is reported where a number belongs.
                (Data::Empty, Some(formula)) => Data::String(format!("={formula}")),
                (value, _) => value,
            };
            // Many cells can share one long text, and many tabs one part.
            size += 8 + if let Data::String(text) = &value {
                text.len()
            } else {
                0
            };
            if size > limits::FILE_BYTES {
                return Err(too_large());
            }
            cells.extend((value != Data::Empty).then_some((cell.pos, value)));
        }
        tabs.push((tab, cells));
    }
    Ok(tabs)
}

fn ods(bytes: &[u8]) -> Result<Vec<(String, Cells)>, Failure> {
    let tab = |(name, range): (String, calamine::Range<Data>)| {
        let (top, left) = range.start().unwrap_or_default();
        (
            name,
            range
                .used_cells()
                .map(|(row, column, value)| {
                    ((top + row as u32, left + column as u32), value.clone())
                })
                .collect(),
        )
    };
    Ok(Ods::new(Cursor::new(bytes))?
        .worksheets()
        .into_iter()
        .map(tab)
        .collect())
}

/// calamine writes out each repeated row, cell and space as it opens the file, so they are counted first.
fn measure_ods(content: &[u8]) -> Result<(), Failure> {
    let repeats = |element: &BytesStart<'_>, key: &str| {
        let found = element.try_get_attribute(key).ok().flatten();
        found.map_or(1.0, |count| {
            count.value.parse::<u32>().map_or(f64::MAX, f64::from)
        })
    };
    let mut reader = quick_xml::Reader::from_reader(content);
    // For the tab so far: the rows and the columns passed, how often the last of each repeats, and how far cells in use reach.
    let (mut row, mut column, mut height, mut width, mut reach) =
        (0.0, 0.0, 1.0, 1.0, (0.0, 0.0_f64));
    let (mut earlier_cells, mut text) = (0.0, 0.0);
    loop {
        let used = match reader.read_event()? {
            Event::Eof => return Ok(()),
            Event::Text(words) => words.trim_ascii().len() as f64,
            Event::CData(words) => words.len() as f64,
            Event::Start(element) | Event::Empty(element) => match element.name().as_ref() {
                "table:table" => {
                    (earlier_cells, row, column, reach) =
                        (earlier_cells + reach.0 * reach.1, 0.0, 0.0, (0.0, 0.0));
                    0.0
                }
                "table:table-row" => {
                    height = repeats(&element, "table:number-rows-repeated");
                    (row, column) = (row + height, 0.0);
                    0.0
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    width = repeats(&element, "table:number-columns-repeated");
                    column += width;
                    let is_value = |key: &str| key.starts_with("office:") || key == "table:formula";
                    element
                        .attributes()
                        .flatten()
                        .filter(|it| is_value(it.key.as_ref()))
                        .map(|it| 1.0 + it.value.len() as f64)
                        .sum()
                }
                "text:s" => repeats(&element, "text:c"),
                _ => 0.0,
            },
            Event::End(element) if element.name().as_ref() == "table:table-row" => {
                (height, width, column) = (1.0, 1.0, 0.0);
                0.0
            }
            _ => 0.0,
        };
        if used > 0.0 && column > 0.0 {
            (reach, text) = ((row, reach.1.max(column)), text + used * height * width);
        }
        if earlier_cells + reach.0 * reach.1 > limits::WORKBOOK_CELLS as f64 {
            return Err(too_many_cells());
        }
        if text > limits::FILE_BYTES as f64 {
            return Err(too_large());
        }
    }
}

/// A line for each row, so that messages give the row's number. Empty columns on the left are dropped.
fn csv(mut cells: Cells) -> String {
    cells.sort_by_key(|cell| cell.0);
    cells.dedup_by_key(|cell| cell.0);
    let left = cells
        .iter()
        .map(|((_, column), _)| *column)
        .min()
        .unwrap_or(0);
    let (mut text, mut at) = (String::new(), (0, left));
    for ((row, column), value) in cells {
        if row > at.0 {
            text.extend(std::iter::repeat_n('\n', (row - at.0) as usize));
            at.1 = left;
        }
        text.extend(std::iter::repeat_n(',', (column - at.1) as usize));
        at = (row, column);
        text += &match value {
            Data::Float(_) | Data::Int(_) => value.to_string(),
            // A spreadsheet may have made a date of what was meant as a number.
            Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => "a date".into(),
            _ => format!(
                "\"{}\"",
                value
                    .to_string()
                    .replace('"', "\"\"")
                    .replace(['\r', '\n'], " ")
            ),
        };
    }
    text
}
