//! `arena sim`: a match of bots in virtual time, on the in-memory link.

use std::io::Write;
use std::ops::Range;

use gas_core::prelude::*;
use gas_net::sim::{Divergence, Harness, Side};
use gas_net::{Server, ServerConfig};
use serde::Serialize;

use crate::game::{self, Bot, Field, Gun, Kind, Referee, Script, TICK_RATE, failure, own_hero};
use crate::{Outcome, cli};

const MINIONS: u8 = 4;

/// Ticks between everyone being in and the first shot. Clients run ahead of the server, and none
/// may be past the start already.
const COUNTDOWN: u64 = 2 * TICK_RATE as u64;

#[derive(Debug, Serialize)]
struct Summary {
    converged: bool,
    activations: u64,
    rejected: u64,
    corrections: u64,
    shots: u64,
    hits: u64,
    down_bytes_per_client_second: f64,
    up_bytes_per_client_second: f64,
    state_hash: String,
}

pub(crate) fn run(options: &cli::Sim) -> Outcome {
    let (mut net, mut cast) = set_up(options)?;
    let joined = net.settle_with(|side, world, field| cast.after_tick(side, world, field));

    // The match is the same span of ticks on every machine, so that lag cannot lengthen it.
    let start = net.world(Side::Server).now() + COUNTDOWN;
    let end = start + u64::from(options.seconds) * u64::from(TICK_RATE);
    cast.playing = start..end;
    let mut stats_at = |tick: u64| {
        while net.world(Side::Server).now() < tick && cast.fault.is_none() {
            net.step_with(|side, world, field| cast.after_tick(side, world, field));
        }
        let up = net
            .players()
            .into_iter()
            .map(|player| net.client(player).stats().bytes_sent);
        (net.server().stats().bytes_sent, up.sum::<u64>())
    };
    let (before, after) = (stats_at(start), stats_at(end));
    let settled = net.settle_with(|side, world, field| cast.after_tick(side, world, field));
    if let Some(fault) = cast.fault {
        return Err(fault.into());
    }

    let verdict: Result<(), Divergence> = joined.and(settled);
    let (stats, players) = (net.server().stats(), net.players());
    let client_seconds = f64::from(options.clients) * f64::from(options.seconds);
    let rate = |bytes: u64| (bytes as f64 / client_seconds * 10.0).round() / 10.0;
    let summary = Summary {
        converged: verdict.is_ok(),
        activations: stats.activations,
        rejected: stats.rejected,
        corrections: players
            .iter()
            .map(|&player| net.client(player).stats().corrections)
            .sum(),
        shots: cast.shots,
        hits: cast.referee.hits,
        down_bytes_per_client_second: rate(after.0 - before.0),
        up_bytes_per_client_second: rate(after.1 - before.1),
        state_hash: format!("{:016x}", net.world(Side::Server).state_hash()),
    };
    print(&summary, options.json)?;
    verdict.map_err(|divergence| format!("the match did not converge: {divergence}").into())
}

fn set_up(options: &cli::Sim) -> Outcome<(Harness<Field>, Cast)> {
    let mut world = World::with_seed(game::schema()?, options.seed);
    let minions = match options.script {
        Script::Brawl => MINIONS,
        Script::Strafe => 0,
        Script::HoldFire => Referee::spawn(&mut world, Kind::Dummy, None).map(|_| 0)?,
    };
    let referee = Referee::new(&mut world, 0, minions, options.seed)?;
    let server = Server::new(
        world,
        ServerConfig::new().max_clients(options.clients.into()),
    );
    let mut net = Harness::with_host(
        server,
        Field::default(),
        options.link.conditions(),
        options.seed,
    );
    let mut bots = Vec::new();
    for _ in 0..options.clients {
        let client = game::client(net.world(Side::Server).schema().clone());
        let player = net.join_with_host(client, Field::default());
        let world = net.world_mut(Side::Server);
        let hero = Referee::spawn(world, Kind::Hero, Some(player))?;
        if options.script == Script::Strafe {
            Referee::drill(world, hero)?;
        }
        bots.push((player, Bot::new(options.script, options.seed, player.get())));
    }
    Ok((
        net,
        Cast {
            referee,
            bots,
            playing: 0..0,
            shots: 0,
            fault: None,
        },
    ))
}

/// Everyone who acts in the match.
struct Cast {
    referee: Referee,
    bots: Vec<(PlayerId, Bot)>,
    playing: Range<u64>,
    /// The shots that clients have fired.
    shots: u64,
    /// The first error in the game's own rules.
    fault: Option<Error>,
}

impl Cast {
    fn after_tick(&mut self, side: Side, world: &mut World, field: &mut Field) {
        let playing = self.playing.contains(&world.now());
        let bot = self
            .bots
            .iter_mut()
            .find(|(player, _)| side == Side::Client(*player));
        let result = match bot {
            None => self.referee.after_tick(world, field, playing),
            Some((_, bot)) => {
                field.survey(world);
                let played =
                    own_hero(world).map_or(Ok(()), |hero| bot.play(world, field, hero, playing));
                played.and_then(|()| self.hear(world))
            }
        };
        self.fault = self.fault.take().or(result.err());
    }

    /// Takes a client's events.
    fn hear(&mut self, world: &mut World) -> Result<(), Error> {
        world.drain_events().try_for_each(|event| {
            let is_shot =
                matches!(event, Event::AbilityActivated { ability, .. } if ability == Gun::ID);
            self.shots += u64::from(is_shot);
            failure(&event)
        })
    }
}

fn print(summary: &Summary, json: bool) -> Outcome {
    let mut out = std::io::stdout().lock();
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string(summary)?)?);
    }
    writeln!(
        out,
        "converged    {}",
        if summary.converged { "yes" } else { "no" }
    )?;
    writeln!(out, "activations  {}", summary.activations)?;
    writeln!(out, "rejected     {}", summary.rejected)?;
    writeln!(out, "corrections  {}", summary.corrections)?;
    writeln!(
        out,
        "hits         {} of {} shots",
        summary.hits, summary.shots
    )?;
    writeln!(
        out,
        "up           {} bytes a client a second",
        summary.up_bytes_per_client_second
    )?;
    writeln!(
        out,
        "down         {} bytes a client a second",
        summary.down_bytes_per_client_second
    )?;
    Ok(writeln!(out, "state hash   {}", summary.state_hash)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Vitals;

    /// One brawling bot and no minions, settled and ready to play for so many ticks.
    fn alone(seed: u64, rtt_ms: u32, ticks: u64) -> (Harness<Field>, Cast) {
        let link = cli::Link {
            rtt_ms,
            jitter_ms: 0,
            loss: 0.0,
        };
        let options = cli::Sim {
            json: false,
            seed,
            clients: 1,
            seconds: 0,
            link,
            script: Script::HoldFire,
        };
        let (mut net, mut cast) = set_up(&options).unwrap();
        net.settle_with(|side, world, field| cast.after_tick(side, world, field))
            .unwrap();
        let start = net.world(Side::Server).now() + COUNTDOWN;
        cast.bots[0].1 = Bot::new(Script::Brawl, seed, 0);
        cast.playing = start..start + ticks;
        (net, cast)
    }

    #[test]
    fn a_hero_whom_no_one_attacks_is_never_corrected() {
        for (seed, rtt_ms) in [(1, 0), (2, 100), (3, 200), (4, 400)] {
            let (mut net, mut cast) = alone(seed, rtt_ms, 1800);
            while net.world(Side::Server).now() < cast.playing.end {
                net.step_with(|side, world, field| cast.after_tick(side, world, field));
            }
            net.settle_with(|side, world, field| cast.after_tick(side, world, field))
                .unwrap();
            assert!(cast.fault.is_none(), "{:?}", cast.fault);
            let stats = net.client(cast.bots[0].0).stats();
            assert!(net.server().stats().activations > 50);
            assert_eq!(
                (stats.corrections, stats.rejected),
                (0, 0),
                "at {rtt_ms} ms"
            );
        }
    }

    #[test]
    fn a_brawl_has_no_more_corrections_than_stuns_deaths_and_rejections() {
        let link = cli::Link {
            rtt_ms: 100,
            jitter_ms: 0,
            loss: 0.0,
        };
        let options = cli::Sim {
            json: false,
            seed: 1,
            clients: 4,
            seconds: 0,
            link,
            script: Script::Brawl,
        };
        let (mut net, mut cast) = set_up(&options).unwrap();
        cast.playing = COUNTDOWN..COUNTDOWN + 1800;
        let mut blows = 0;
        for _ in 0..cast.playing.end {
            net.step_with(|side, world, field| {
                let is_blow = |event: &Event| match event {
                    Event::EffectApplied { actor, effect, .. } => {
                        ["Stunned", "Dead"].map(EffectId::new).contains(effect)
                            && world
                                .actor(*actor)
                                .is_ok_and(|actor| actor.owner().is_some())
                    }
                    _ => false,
                };
                if side == Side::Server {
                    blows += world.clone().drain_events().filter(is_blow).count() as u64;
                }
                cast.after_tick(side, world, field);
            });
        }
        let corrections: u64 = net
            .players()
            .iter()
            .map(|&player| net.client(player).stats().corrections)
            .sum();
        let rejected = net.server().stats().rejected;
        assert!(
            (1..=blows + rejected).contains(&corrections),
            "{corrections} corrections, {blows} stuns and deaths, {rejected} rejections"
        );
    }

    #[test]
    fn the_convergence_check_notices_a_change_that_never_arrives() {
        let (mut net, cast) = alone(1, 100, 0);
        let hero = own_hero(net.world(cast.bots[0].0)).unwrap();
        net.filter(|_, _| false);
        net.world_mut(Side::Server)
            .set_base(hero, Vitals::HEALTH, 1.0)
            .unwrap();
        net.run(30);
        let complaint = net.check().unwrap_err().to_string();
        assert!(complaint.contains("Vitals.health"), "{complaint}");
    }
}
