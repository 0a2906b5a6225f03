use gas_data::{Diagnostic, Loader, Report, Tables};

pub(crate) fn file(name: &str, bytes: impl AsRef<[u8]>) -> Loader {
    Loader::new().bytes(name, bytes.as_ref().to_vec())
}

#[track_caller]
pub(crate) fn tables(name: &str, bytes: impl AsRef<[u8]>) -> Tables {
    file(name, bytes).tables().unwrap().0
}

#[track_caller]
pub(crate) fn refused(name: &str, bytes: impl AsRef<[u8]>) -> Report {
    file(name, bytes).tables().unwrap_err()
}

/// The report has exactly these messages, each given by its line and a part of its message or help.
#[track_caller]
pub(crate) fn assert_says(report: &Report, expected: &[(usize, &str)]) {
    let says = |found: &Diagnostic, &(line, part): &(usize, &str)| {
        found.line().unwrap_or(0) == line
            && format!("{}; {}", found.message(), found.help().unwrap_or("")).contains(part)
    };
    let found = report.diagnostics();
    assert!(
        found.len() == expected.len()
            && found
                .iter()
                .zip(expected)
                .all(|(found, expected)| says(found, expected)),
        "expected {expected:?}, got {report:?}"
    );
}

/// The same text as editors on several systems save it.
pub(crate) fn encodings(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{crlf}");
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\n  \n\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        crlf.into(),
        marked.into(),
    ]
}
