//! Which files of a folder are read, and in what order.

use std::fs;
use std::path::Path;

use gas_data::{Loader, limits};

/// Writes a file with one mistake, so that the report shows that it was read.
fn write_faulty(file: &Path) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, "= 1").unwrap();
}

fn report(loader: &Loader) -> String {
    match loader.tables() {
        Ok((_, report)) | Err(report) => report.to_string(),
    }
}

#[test]
fn files_come_once_each_in_the_order_of_paths_then_names() {
    let home = tempfile::tempdir().unwrap();
    let data = home.path().join(".data");
    let names = ["z", "B", "a/c", "a/d/e", "a", "b"];
    for name in names {
        let file = data.join(name).with_extension("toml");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let old = name.replace('/', "_").replace('B', "upper");
        fs::write(file, format!("tags = [\"T\"]\n[redirects]\n{old} = \"T\"")).unwrap();
    }
    write_faulty(&data.join(".hidden/f.toml"));
    write_faulty(&data.join("notes.txt"));
    let loader = Loader::new().path(data.join("z.toml")).path(&data);
    let (tables, _) = loader.tables().unwrap();
    let order: Vec<_> = tables.redirects().map(|(old, _)| old).collect();
    assert_eq!(order, ["z", "upper", "a_c", "a_d_e", "a", "b"]);
}

#[test]
fn folders_nest_up_to_the_limit() {
    let home = tempfile::tempdir().unwrap();
    let loader = Loader::new().path(home.path());
    let deepest = home.path().join("d/".repeat(limits::NESTING));
    fs::create_dir_all(&deepest).unwrap();
    fs::write(deepest.join("c.csv"), "x,1\nA,1").unwrap();
    assert_eq!(loader.tables().unwrap().0.curves().count(), 1);

    write_faulty(&deepest.join("d/t.toml"));
    let report = loader.tables().unwrap_err();
    assert_eq!(report.errors(), 1);
    assert!(report.to_string().contains("limit of 32 levels"));
}

#[test]
fn a_folder_with_nothing_to_read_gets_a_warning() {
    let home = tempfile::tempdir().unwrap();
    write_faulty(&home.path().join("notes.txt"));
    let loader = Loader::new().path(home.path());
    assert!(report(&loader).contains("no data files"));
    fs::write(home.path().join("c.csv"), "x,1\nA,1").unwrap();
    assert!(!report(&loader.path(home.path())).contains("no data files"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_broken_one_is_reported_if_it_names_data() {
    use std::os::unix::fs::symlink;

    let home = tempfile::tempdir().unwrap();
    let data = home.path().join("data");
    write_faulty(&home.path().join("mod/t.toml"));
    fs::create_dir(&data).unwrap();
    for (link, target) in [
        ("first", "../mod"),
        ("second", "../mod"),
        ("lost.csv", "nowhere"),
        ("lost", "nowhere"),
        (".#lock.csv", "nowhere"),
    ] {
        symlink(target, data.join(link)).unwrap();
    }
    let report = Loader::new().path(data).tables().unwrap_err();
    let text = report.to_string();
    assert_eq!(report.errors(), 2, "{text}");
    assert!(text.contains("first/t.toml") && text.contains("lost.csv"));
}
