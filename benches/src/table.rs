//! Markdown tables, aligned so that they also read well in a terminal.

/// Prints `rows` under `header`.
pub(crate) fn print<const N: usize>(header: [&str; N], rows: &[[String; N]]) {
    let header = header.map(String::from);
    let widths: [usize; N] = std::array::from_fn(|column| {
        let cells = rows.iter().chain([&header]).map(|row| &row[column]);
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    });
    let rule = widths.map(|width| "-".repeat(width));
    for row in [&header, &rule].into_iter().chain(rows) {
        for (cell, width) in row.iter().zip(widths) {
            print!("| {cell:width$} ");
        }
        println!("|");
    }
}

/// Three significant digits, or all the digits of a larger whole part.
pub(crate) fn figure(value: f64) -> String {
    let decimals = match value {
        100.0.. => 0,
        10.0.. => 1,
        1.0.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}
