use serde::Deserialize;

use crate::{arena, assert_refuses, printed};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Summary {
    converged: bool,
    activations: u64,
    rejected: u64,
    corrections: u64,
    down_bytes_per_client_second: f64,
    up_bytes_per_client_second: f64,
    shots: u64,
    hits: u64,
    state_hash: String,
}

#[track_caller]
fn converged(flags: &str) -> Summary {
    let json = printed(arena(&format!("sim --json {flags}")).output().unwrap());
    let summary: Summary = serde_json::from_str(&json).unwrap();
    assert!(summary.converged, "{flags}");
    summary
}

/// Four guns, five shots a second, for half a minute.
const SHOTS: u64 = 4 * 5 * 30;

fn hold_fire(seed: u64, link: &str) -> Summary {
    converged(&format!(
        "--script hold-fire --clients 4 --seconds 30 --seed {seed} {link}"
    ))
}

#[test]
fn with_no_lag_every_shot_counts_and_nothing_is_corrected() {
    let summary = hold_fire(1, "");
    assert_eq!(
        (summary.activations, summary.rejected, summary.corrections),
        (SHOTS, 0, 0)
    );
}

#[test]
fn a_poor_link_costs_at_most_one_shot_in_a_hundred() {
    for seed in [1, 2] {
        let summary = hold_fire(seed, "--rtt-ms 150 --jitter-ms 10 --loss 0.05");
        assert!(
            summary.activations * 100 >= SHOTS * 99 && summary.rejected * 1000 <= SHOTS,
            "{summary:?}"
        );
    }
}

#[test]
fn a_bad_link_costs_at_most_two_shots_in_a_hundred() {
    for seed in [1, 2] {
        let summary = hold_fire(seed, "--rtt-ms 300 --jitter-ms 30 --loss 0.2");
        assert!(
            summary.activations * 100 >= SHOTS * 98 && summary.rejected * 200 <= SHOTS,
            "{summary:?}"
        );
    }
}

#[test]
fn a_brawl_has_true_rejections_and_converges() {
    let summary = converged("--clients 4 --seconds 20 --rtt-ms 100 --loss 0.05");
    assert!(
        (1..summary.activations / 4).contains(&summary.rejected),
        "{summary:?}"
    );
    assert!(
        summary.corrections > 0 && summary.down_bytes_per_client_second > 0.0,
        "{summary:?}"
    );
}

#[test]
fn perfect_shots_hit_while_everyone_strafes_on_a_bad_link() {
    for seed in [1, 2] {
        let summary = converged(&format!(
            "--script strafe --seconds 60 --seed {seed} --rtt-ms 250 --jitter-ms 20 --loss 0.1"
        ));
        assert!(
            summary.shots > 600 && summary.hits * 100 >= summary.shots * 99,
            "{summary:?}"
        );
        assert!(
            summary.corrections <= 4 * 2 && summary.up_bytes_per_client_second <= 4000.0,
            "{summary:?}"
        );
    }
}

#[test]
fn sixteen_clients_converge_on_the_worst_link() {
    converged("--clients 16 --seconds 8 --rtt-ms 500 --jitter-ms 40 --loss 0.3");
}

#[test]
fn the_seed_decides_the_match() {
    let play = |seed| {
        converged(&format!(
            "--seed {seed} --clients 2 --seconds 3 --rtt-ms 80 --jitter-ms 10 --loss 0.1"
        ))
    };
    let first = play(7);
    assert_eq!(first, play(7));
    assert_ne!(first.state_hash, play(8).state_hash);
}

#[test]
fn a_link_that_loses_everything_does_not_converge() {
    let output = arena("sim --json --clients 1 --seconds 1 --loss 1")
        .output()
        .unwrap();
    let summary: Summary = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((summary.converged, output.status.code()), (false, Some(1)));
}

#[test]
fn a_bad_value_is_refused_by_the_name_of_its_flag() {
    let bad = [
        "--loss 2",
        "--loss -0.1",
        "--loss NaN",
        "--clients 0",
        "--seconds 0",
        "--rtt-ms -5",
        "--jitter-ms lots",
        "--seed -1",
        "--script dance",
    ];
    for flag in bad {
        let (name, value) = flag.split_once(' ').unwrap();
        assert_refuses(
            &mut arena(&format!("sim {flag}")),
            &format!("invalid value '{value}' for '{name}"),
        );
    }
}
