//! Rewrites the tables of `docs/performance.md`.

use std::fs;

use crate::Result;
use crate::process::repository;
use crate::table::Table;

const PAGE: &str = "docs/performance.md";

/// Puts `table` between the comments that have its `name`.
pub(crate) fn update(name: &str, table: &Table) -> Result<()> {
    let path = repository().join(PAGE);
    let page = fs::read_to_string(&path).map_err(|error| format!("{PAGE}: {error}"))?;
    let page = replace(&page, name, table)?;
    Ok(fs::write(path, page).map_err(|error| format!("{PAGE}: {error}"))?)
}

fn replace(page: &str, name: &str, table: &Table) -> Result<String> {
    let (start, end) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let missing = || format!("{PAGE} needs {start} and then {end}");
    let (before, rest) = page.split_once(&start).ok_or_else(missing)?;
    let (_, after) = rest.split_once(&end).ok_or_else(missing)?;
    Ok(format!("{before}{start}\n\n{table}\n{end}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table {
        Table::new(["Time"], [["12 µs".into()]])
    }

    #[test]
    fn only_the_named_table_changes() {
        let page = "<!-- a -->1<!-- /a --> text <!-- b -->2<!-- /b --> end";
        assert_eq!(
            replace(page, "b", &table()).unwrap(),
            "<!-- a -->1<!-- /a --> text <!-- b -->\n\n\
             | Time  |\n| ----- |\n| 12 µs |\n\n<!-- /b --> end"
        );
    }

    #[test]
    fn a_table_without_its_end_is_an_error() {
        let error = replace("<!-- /a --><!-- a --> text", "a", &table()).unwrap_err();
        assert_eq!(
            error.to_string(),
            "docs/performance.md needs <!-- a --> and then <!-- /a -->"
        );
    }

    #[test]
    fn the_page_has_a_place_for_every_report() {
        let page = fs::read_to_string(repository().join(PAGE)).unwrap();
        for report in crate::REPORTS {
            replace(&page, report.name, &table()).unwrap();
        }
    }
}
