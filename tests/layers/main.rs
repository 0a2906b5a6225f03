//! gas-core's modules depend on one another in the order that `docs/architecture.md` gives.
//!
//! It reads the source as text, and so sees paths that start with `crate::`, and methods that are
//! called on `self` or `run`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Lowest first. A module may use its own layer and those before it.
const LAYERS: [&[&str]; 12] = [
    &["delta"],
    &["name", "id", "time", "handle", "error"],
    &["payload", "host", "hit", "curve"],
    &["tag"],
    &["attribute"],
    &["component", "cue"],
    &["effect"],
    &["montage"],
    &["ability", "task"],
    &["world"],
    &["seam"],
    &["stored", "save"],
];
/// These hold every concept's definitions and state, and lend them to its rules.
const HUB: [&str; 4] = ["schema", "runtime", "role", "event"];

fn layer(module: &str) -> usize {
    let found = LAYERS.iter().position(|layer| layer.contains(&module));
    found.unwrap_or_else(|| panic!("give the module `{module}` a layer"))
}

fn may_use(from: &str, to: &str) -> bool {
    match (HUB.contains(&from), HUB.contains(&to)) {
        (true, true) => true,
        (true, false) => layer(to) < layer("world"),
        (false, true) => layer(from) >= layer("tag"),
        (false, false) => layer(to) <= layer(from),
    }
}

/// Each file's path under `src`, with its code.
type Sources = BTreeMap<String, String>;

fn sources() -> Sources {
    fn read(folder: &Path, prefix: &str, sources: &mut Sources) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                read(&entry.path(), &format!("{name}/"), sources);
            } else if name.ends_with(".rs") {
                let text = fs::read_to_string(entry.path()).unwrap();
                let code = text.lines().filter_map(|line| line.split("//").next());
                sources.insert(name, code.map(str::trim).collect());
            }
        }
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gas-core/src");
    let mut sources = Sources::new();
    read(&root, "", &mut sources);
    sources
}

fn first_word(text: &str) -> &str {
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap_or_default()
}

/// The name that `text` starts with, or each name in the braces that it starts with.
fn names(text: &str) -> Vec<&str> {
    match text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((list, _)) => list.split(',').map(str::trim).map(first_word).collect(),
        None => vec![first_word(text)],
    }
}

fn after<'a>(code: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(marker).skip(1)
}

fn breaches(sources: &Sources) -> BTreeSet<String> {
    let mut items: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for module in LAYERS.into_iter().flatten().chain(&HUB) {
        items.insert(module, vec![module]);
    }
    let exports = after(&sources["lib.rs"], "pub use ").filter_map(|text| text.split_once("::"));
    for (module, list) in exports.filter(|export| !["crate", "gas_macros"].contains(&export.0)) {
        items.extend(names(list).into_iter().map(|name| (name, vec![module])));
    }
    let files = || sources.iter().filter(|file| file.0 != "lib.rs");
    let mut methods: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (file, code) in files() {
        for name in after(code, "fn ").map(first_word) {
            methods.entry(name).or_default().push(first_word(file));
        }
    }

    let mut found = BTreeSet::new();
    for (file, code) in files() {
        let paths = after(code, "crate::").flat_map(names);
        let calls = after(code, "self.").chain(after(code, "run."));
        let calls = calls.filter(|call| call[first_word(call).len()..].starts_with('('));
        let uses = (paths.map(|name| (name, items.get(name))))
            .chain(calls.map(first_word).map(|name| (name, methods.get(name))));
        for (name, homes) in uses {
            if homes.is_some_and(|homes| !homes.iter().any(|to| may_use(first_word(file), to))) {
                found.insert(format!("{file} uses {name}"));
            }
        }
    }
    found
}

#[test]
fn no_module_uses_one_above_it() {
    assert_eq!(breaches(&sources()), BTreeSet::new());
}

#[test]
fn a_path_an_export_and_a_call_that_point_upward_are_all_seen() {
    let mut sources = sources();
    let code = "use crate::effect::Prepared; use crate::{Tag, World}; self.review_effects(at);";
    sources.insert("tag/new.rs".into(), code.into());
    assert_eq!(
        Vec::from_iter(breaches(&sources)),
        ["World", "effect", "review_effects"].map(|name| format!("tag/new.rs uses {name}"))
    );
}
