//! Numbers as spreadsheets write them: `1234.5`, `1234,5`, `1,234.5`, `1.234,5`, `1 234,5`, `7.5%`.

use crate::report::quote;

const SPACES: [char; 4] = [' ', '\u{A0}', '\u{202F}', '\u{2009}'];

/// What a cell means if the decimal mark is a point, and if it is a comma.
fn readings(text: &str) -> [Option<f32>; 2] {
    [reading(text, '.', ','), reading(text, ',', '.')]
}

fn reading(text: &str, decimal: char, thousands: char) -> Option<f32> {
    // As an exponent, so that 7.5% is the same number as 0.075.
    let (text, exponent) = text
        .strip_suffix('%')
        .map_or((text, ""), |share| (share.trim_end(), "e-2"));
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, tail) = digits.split_at(digits.find([decimal, 'e', 'E']).unwrap_or(digits.len()));
    let groups: Vec<_> = whole
        .split(|c| c == thousands || SPACES.contains(&c))
        .collect();
    let well_grouped = match groups.as_slice() {
        [first, rest @ ..] if !rest.is_empty() => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(|group| group.len() == 3)
                && !tail.contains(['e', 'E'])
        }
        _ => true,
    };
    if !well_grouped || tail.contains(thousands) {
        return None;
    }
    format!(
        "{sign}{}{}{exponent}",
        groups.concat(),
        tail.replace(decimal, ".")
    )
    .parse()
    .ok()
}

pub(super) fn is_number(text: &str) -> bool {
    readings(text) != [None, None]
}

/// What the plain cells of a file say about those, like `1,250`, that can be read in two ways.
pub(super) struct Notation {
    /// Whether some cell needs a decimal point, and whether some cell needs a decimal comma.
    seen: [bool; 2],
    /// Whether some cell can only be read as having a thousands mark.
    grouped: bool,
    separator: char,
}

impl Notation {
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>, separator: char) -> Self {
        let mut notation = Self {
            seen: [false; 2],
            grouped: false,
            separator,
        };
        for cell in cells {
            let (mark, thousands) = match readings(cell) {
                [Some(_), None] => (0, ','),
                [None, Some(_)] => (1, '.'),
                _ => continue,
            };
            notation.seen[mark] = true;
            notation.grouped |= cell.contains(thousands);
        }
        notation
    }

    /// Whether a mark is taken for a decimal one only because that is usual, in a file where it may well not be.
    pub(super) fn guesses(&self, text: &str) -> bool {
        let is_ambiguous = matches!(readings(text), [Some(point), Some(comma)] if point != comma);
        is_ambiguous
            && self.separator != ','
            && self.seen == [false; 2]
            && !text.ends_with('%')
            && self.read(text).is_ok()
    }

    /// The number, or why there is none.
    pub(super) fn read(&self, text: &str) -> Result<f32, String> {
        let number = match readings(text) {
            [None, None] if text.is_empty() => return Err("the cell is empty".into()),
            [None, None] => return Err(format!("{} is not a number", quote(text))),
            [Some(point), Some(comma)] if point != comma => {
                let (own, other) = if text.contains('.') { (0, 1) } else { (1, 0) };
                let (decimal, thousands) = if own == 0 {
                    (point, comma)
                } else {
                    (comma, point)
                };
                // Spreadsheets turn to semicolons where the comma is the decimal mark.
                let usual = usize::from(self.separator == ';');
                match (self.seen[own], self.seen[other]) {
                    (true, false) => decimal,
                    (false, false) if own == usual => decimal,
                    (false, true) if self.grouped => thousands,
                    _ => {
                        return Err(format!(
                            "{} is ambiguous: write `{text}0` if it is a fraction, or `{thousands}` if it is whole",
                            quote(text)
                        ));
                    }
                }
            }
            [Some(number), _] | [_, Some(number)] => number,
        };
        if number.is_finite() {
            Ok(number)
        } else {
            Err(format!("{} is too large for 32 bits", quote(text)))
        }
    }
}
