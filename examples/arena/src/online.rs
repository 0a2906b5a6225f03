//! The game over encrypted UDP: both ends, and the `server` and `client` commands.

mod guest;
mod hosting;
mod tokens;

use std::io::{Write, stdout};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use gas_core::prelude::*;
use gas_net::ServerEvent;
use gas_net::udp::{PrivateKey, UdpServer};

use crate::game::{Bot, Profile, Script, failure, own_hero};
use crate::tuning::Tuning;
use crate::{Outcome, cli};

pub(crate) use guest::Guest;
pub(crate) use hosting::Hosting;
pub(crate) use tokens::take_token;

/// How long a client waits for its hero, and at the end for the server's last answers.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);

/// Leaves the processor to others between two turns of a loop.
pub(crate) fn rest() {
    std::thread::sleep(Duration::from_millis(2));
}

/// `arena server`.
pub(crate) fn serve(options: &cli::Server) -> Outcome {
    let public = options.public.unwrap_or(options.bind);
    if public.is_unspecified() {
        return Err(format!(
            "clients cannot reach {public}: give their address for this machine with --public"
        )
        .into());
    }
    let key = PrivateKey::generate();
    let [local, public] = [options.bind, public].map(|ip| SocketAddr::new(ip, options.port));
    let udp = UdpServer::bind(local, public, &key)
        .map_err(|error| format!("cannot listen on {local}: {error}"))?;
    let address = udp.address();
    let (mut tuning, schema) = Tuning::open(options.files.data.as_deref())?;
    let mut hosting = Hosting::new(udp, schema, options.cast)?;
    let mut tokens = tokens::Dispenser::open(&options.tokens, key, address)?;
    writeln!(
        stdout(),
        "listening on {address}; connect tokens are in {}",
        options.tokens.display()
    )?;

    let start = Instant::now();
    while options
        .seconds
        .is_none_or(|seconds| start.elapsed().as_secs() < seconds.into())
    {
        tokens.restock()?;
        tuning.follow(|schema| hosting.reload(schema));
        for event in hosting.turn(start.elapsed())? {
            match event {
                ServerEvent::Connected { player, .. } => writeln!(stdout(), "{player} joined")?,
                ServerEvent::Disconnected { player, reason, .. } => {
                    writeln!(stdout(), "{player} is gone: {reason}")?
                }
                _ => {}
            }
        }
        rest();
    }
    hosting.close();
    let stats = hosting.server().stats();
    Ok(writeln!(
        stdout(),
        "{} activations accepted, {} predictions rejected",
        stats.activations,
        stats.rejected
    )?)
}

/// `arena client`.
pub(crate) fn join(options: &cli::Client) -> Outcome {
    let (mut tuning, schema) = Tuning::open(options.files.data.as_deref())?;
    let mut guest = Guest::connect(
        schema,
        take_token(&options.token)?,
        options.link,
        options.seed,
    )?;
    let start = Instant::now();
    let hero = loop {
        guest.turn(start.elapsed(), |_, _| Ok(()))?;
        match own_hero(guest.client.world()) {
            Some(hero) => break hero,
            None if start.elapsed() > PATIENCE => return Err("the server did not answer".into()),
            None => rest(),
        }
    };
    let profile = *guest.client.world().component::<Profile>(hero)?;
    writeln!(stdout(), "joined as {profile}")?;

    let mut bot = Bot::new(Script::Brawl, options.seed, profile.seat.into());
    let end = start.elapsed() + Duration::from_secs(options.seconds.into());
    let (mut confirmed, mut rejected) = (0, 0);
    while start.elapsed() < end || guest.client.pending() > 0 {
        let now = start.elapsed();
        if now > end + PATIENCE {
            return Err("the server left predictions unanswered".into());
        }
        tuning.follow(|schema| guest.reload(schema));
        guest.turn(now, |world, field| bot.play(world, field, hero, now < end))?;
        for event in guest.client.world_mut().drain_events() {
            failure(&event)?;
            confirmed += u64::from(matches!(event, Event::PredictionCaughtUp { .. }));
            rejected += u64::from(matches!(event, Event::PredictionRejected { .. }));
        }
        rest();
    }
    let kills = guest.client.world().component::<Profile>(hero)?.kills;
    Ok(writeln!(
        stdout(),
        "{confirmed} predictions confirmed, {rejected} rejected, {kills} kills"
    )?)
}
