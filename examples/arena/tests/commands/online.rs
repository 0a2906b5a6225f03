use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::{arena, assert_refuses, printed};

/// Ends the server however the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn two_client_processes_play_on_a_server_process() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Running(
        arena("server --seconds 120")
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut log = BufReader::new(server.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(log.next().unwrap().starts_with("listening on 127.0.0.1:"));

    let clients = [
        "client --seconds 3",
        "client --seconds 3 --rtt-ms 100 --loss 0.05",
    ]
    .map(|arguments| {
        arena(arguments)
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    });
    for client in clients {
        let report = printed(client.wait_with_output().unwrap());
        let confirmed = report
            .lines()
            .last()
            .and_then(|line| line.split_once(" predictions confirmed"));
        assert!(confirmed.is_some_and(|(count, _)| count != "0"), "{report}");
    }
    let log: Vec<_> = log.take(4).collect();
    let count = |words: &str| log.iter().filter(|line| line.contains(words)).count();
    assert_eq!((count("joined"), count("is gone")), (2, 2), "{log:?}");
}

#[test]
fn a_server_that_stops_removes_its_tokens_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.token"), "mine").unwrap();
    printed(
        arena("server --seconds 0 --tokens .")
            .current_dir(&folder)
            .output()
            .unwrap(),
    );
    let left: Vec<_> = folder
        .path()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(left, ["notes.token"]);
}

#[test]
fn a_client_without_a_good_token_says_so() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("broken"), "not a token").unwrap();
    for path in ["missing", "broken", "."] {
        let because = format!("no connect token from {path}");
        assert_refuses(
            arena("client --token").arg(path).current_dir(&folder),
            &because,
        );
    }
}

#[test]
fn a_server_on_every_address_must_be_told_its_public_one() {
    assert_refuses(&mut arena("server --bind 0.0.0.0"), "--public");
}
