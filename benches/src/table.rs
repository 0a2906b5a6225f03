//! Markdown tables, aligned so that they also read well in a terminal.

use std::fmt;

/// Lines of cells, of which the first is the header.
pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub(crate) fn new<const N: usize>(
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let lines = [header.map(String::from)].into_iter().chain(rows);
        Self(lines.map(Vec::from).collect())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.0.iter().map(|line| line[column].chars().count());
            cells.max().unwrap_or(0)
        };
        let (header, rows) = (&self.0[0], &self.0[1..]);
        let rule: Vec<_> = (0..header.len()).map(|n| "-".repeat(width(n))).collect();
        for line in [header, &rule].into_iter().chain(rows) {
            for (cell, dashes) in line.iter().zip(&rule) {
                write!(f, "| {cell:0$} ", dashes.len())?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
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

/// How many times `b` goes into `a`.
pub(crate) fn ratio(a: f64, b: f64) -> String {
    format!("{}×", figure(a / b))
}
