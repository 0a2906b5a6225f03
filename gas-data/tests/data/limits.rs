use gas_data::{Loader, limits};

use crate::support::{assert_says, file, refused, tables};

#[test]
fn a_file_over_the_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.csv");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(limits::FILE_BYTES as u64 + 1)
        .unwrap();
    assert_says(
        &Loader::new().path(path).tables().unwrap_err(),
        &[(0, "limit of 64 MiB")],
    );
}

#[test]
fn deep_nesting_is_refused_without_using_up_the_stack() {
    for depth in [limits::NESTING + 2, 50_000] {
        let lists = format!("tags = {}{}", "[".repeat(depth), "]".repeat(depth));
        let keys = format!("curves{} = 1", ".a".repeat(depth));
        for text in [lists, keys] {
            assert_says(&refused("t.toml", text), &[(1, "limit of 32 levels")]);
        }
    }
    assert!(refused("t.json", "[".repeat(50_000)).errors() > 0);
    assert!(
        refused(
            "t.ini",
            format!("GameplayTagList=(A={}", "(".repeat(50_000))
        )
        .errors()
            > 0
    );
}

#[test]
fn tags_are_bounded_in_depth_and_length() {
    let deep = |segments| format!("tags = ['{}']", vec!["A"; segments].join("."));
    assert_eq!(
        tables("t.toml", deep(limits::TAG_DEPTH)).tags().len(),
        limits::TAG_DEPTH
    );
    assert_says(
        &refused("t.toml", deep(limits::TAG_DEPTH + 1)),
        &[(1, "limit of 32 segments")],
    );
    assert_says(
        &refused(
            "t.toml",
            format!("tags = ['{}']", "A".repeat(limits::NAME_BYTES + 1)),
        ),
        &[(1, "limit of 512 bytes")],
    );
}

#[test]
fn mistakes_past_the_limit_are_counted() {
    let report = refused(
        "c.csv",
        format!("x,1\nA,1\n{}", "B\n".repeat(limits::DIAGNOSTICS + 5)),
    );
    assert_eq!(
        (report.errors(), report.diagnostics().len()),
        (limits::DIAGNOSTICS + 5, limits::DIAGNOSTICS)
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_links_to_itself_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("c.csv"), "x,1\nA,1").unwrap();
    std::fs::write(folder.path().join("~$c.csv"), "an office lock file").unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("again")).unwrap();
    assert_eq!(
        Loader::new()
            .path(folder.path())
            .tables()
            .unwrap()
            .0
            .curves()
            .count(),
        1
    );
}

#[test]
fn tables_are_bounded_in_width_and_sets_in_size() {
    assert_says(
        &refused(
            "c.csv",
            format!("x,1\nA,1\nB{}", ",1".repeat(limits::COLUMNS)),
        ),
        &[(3, "limit of 16384 columns")],
    );
    let fields: String = (0..=limits::ATTRIBUTES)
        .map(|index| format!("a{index} = 1\n"))
        .collect();
    assert_says(
        &refused("s.toml", format!("[attributes.S]\n{fields}")),
        &[(limits::ATTRIBUTES + 2, "limit of 4096 attributes")],
    );
}

#[test]
fn a_scenario_that_would_run_for_hours_is_stopped() {
    let silent = "effects.E = { duration = '0.01 ticks', stacking.expiry = 'restart' }";
    let piling = "effects.E = { duration = '1 tick', on_expire = ['E', 'E'] }";
    for (effect, limit) in [(silent, "1000000 events"), (piling, "10000 effects")] {
        let toml = format!(
            "{effect}\nscenario.duration = '60min'\nactors.a = []\nsteps = [{{ at = '0s', actor = 'a', apply = 'E' }}]"
        );
        let outcome = file("s.toml", toml).scenario(None).unwrap().0.run();
        assert!(
            outcome.error().unwrap().message().contains(limit),
            "{:?}",
            outcome.error()
        );
    }
}

#[test]
fn a_scenario_is_bounded_in_actors_and_steps() {
    let actors: String = (0..=limits::SCENARIO_ACTORS)
        .map(|index| format!("a{index} = []\n"))
        .collect();
    assert_says(
        &refused("s.toml", format!("[actors]\n{actors}")),
        &[(limits::SCENARIO_ACTORS + 2, "limit of 1000 actors")],
    );
    assert_says(
        &refused(
            "s.toml",
            format!("steps = [{}]", "{},".repeat(limits::SCENARIO_STEPS + 1)),
        ),
        &[(1, "limit of 100000 steps")],
    );
}
