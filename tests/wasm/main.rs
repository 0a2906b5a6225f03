//! Plays a seeded match over a bad simulated link, and reports the server's state hash each second.
//! `.ci/wasm` runs it natively and under node, and compares the reports.

mod game;

use std::error::Error;
use std::fmt::Write;
use std::time::Duration;

use gas_core::{Event, World};
use gas_net::sim::{Conditions, Harness, Side};

const SEED: u64 = 7;
const SECONDS: u64 = 20;

fn main() {
    std::panic::set_hook(Box::new(|panic| report(&format!("{panic}\n"))));
    report(&play().unwrap());
}

fn play() -> Result<String, Box<dyn Error>> {
    let link = Conditions::new()
        .round_trip(Duration::from_millis(150))
        .jitter(Duration::from_millis(30))
        .loss(0.1)
        .reordering(0.05);
    let schema = game::schema()?;
    let tick_rate = schema.tick_rate();
    let mut net = Harness::new(World::with_seed(schema, SEED), link, SEED);
    let players = [net.join(), net.join()];
    for (player, level) in players.into_iter().zip([2.3, 6.7]) {
        game::spawn_hero(net.world_mut(Side::Server), player, level)?;
    }
    net.settle()?;

    let mut lines = String::new();
    for second in 1..=SECONDS {
        for _ in 0..tick_rate {
            net.step_with(|side, world, ()| {
                if side != Side::Server {
                    game::run_bot(world);
                }
            });
        }
        let server = net.world_mut(Side::Server);
        let failure = server
            .drain_events()
            .find(|event| matches!(event, Event::Failed { .. }));
        assert!(failure.is_none(), "{failure:?}");
        // A world that cannot be saved has the same hash whatever its state.
        server.save()?;
        write!(lines, "{second:2} s: state {:016x}", server.state_hash())?;
        for player in players {
            let health = game::total_health(net.world(player))?;
            write!(lines, ", a client sees {health} health")?;
        }
        lines.push('\n');
    }
    game::assert_eventful(net.world(Side::Server))?;
    net.hold_server(true);
    net.settle()?;
    Ok(lines)
}

/// `wasm32-unknown-unknown` has no output, and to export a function takes `unsafe`. So there the
/// text is left in memory for `run.mjs` to find, between `REPORT:` and a zero byte.
fn report(text: &str) {
    if cfg!(target_family = "wasm") {
        // The mark is made in place, so that no copy of it lies anywhere else.
        let marked = ["report:", text, "\0"].concat().leak();
        marked[.."report:".len()].make_ascii_uppercase();
        std::hint::black_box(marked);
    } else {
        print!("{text}");
    }
}
