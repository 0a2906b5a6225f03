//! `arena` with no command: a short fight over real UDP on this machine, told as it happens.

mod account;

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use gas_core::prelude::*;
use gas_net::sim::compare;
use gas_net::udp::{ConnectToken, PrivateKey, UdpServer};

use crate::game::{Controls, Field, Meteor, Profile, Tap, Vitals, drive, failure, own_hero, tag};
use crate::online::{Guest, Hosting, rest};
use crate::{Outcome, cli};
use account::Account;

/// The round trip is longer than the gun's cooldown, so a stun always finds a shot on its way.
const LINK: cli::Link = cli::Link {
    rtt_ms: 220,
    jitter_ms: 10,
    loss: 0.05,
};

/// The longest that any part of the fight may take.
const PATIENCE: Duration = Duration::from_secs(40);

/// Server and clients share this thread. If it is kept waiting they all were, and no more than
/// this counts as time passing.
const LONGEST_TURN: Duration = Duration::from_millis(20);

struct Duel {
    hosting: Hosting,
    guests: Vec<(PlayerId, Guest)>,
    account: Account,
    now: Duration,
}

pub(crate) fn run() -> Outcome {
    let key = PrivateKey::generate();
    let udp = UdpServer::loopback(0, &key)?;
    let address = udp.address();
    let hosting = Hosting::new(
        udp,
        crate::game::schema()?,
        cli::Cast {
            bots: 0,
            minions: 0,
            seed: 1,
        },
    )?;
    let mut guests = Vec::new();
    for player in [1, 2].map(PlayerId::new) {
        let (schema, token) = (
            hosting.server().world().schema(),
            ConnectToken::new(&key, address, player)?,
        );
        guests.push((
            player,
            Guest::connect(schema.clone(), token, LINK, player.get())?,
        ));
    }
    writeln!(
        stdout(),
        "A server on {address} and two clients, over encrypted UDP.\nAdded to each link: a round trip of {} ms, {} ms of jitter and {}% loss.\n",
        LINK.rtt_ms,
        LINK.jitter_ms,
        LINK.loss * 100.0,
    )?;

    let mut duel = Duel {
        hosting,
        guests,
        account: Account::default(),
        now: Duration::ZERO,
    };
    duel.run_until(false, Duel::converged)?;
    duel.account.begin(duel.now);
    duel.run_until(true, |duel| duel.account.complete())?;
    duel.account.end();
    writeln!(
        stdout(),
        "\nThe bots stop, and the match settles on the same links."
    )?;
    duel.run_until(false, Duel::converged)?;

    let stats = duel.hosting.server().stats();
    writeln!(
        stdout(),
        "The server accepted {} activations and rejected {}.",
        stats.activations,
        stats.rejected
    )?;
    Ok(writeln!(
        stdout(),
        "Converged: each client equals the server in all that it may see, with no prediction pending."
    )?)
}

impl Duel {
    /// Runs everyone until `goal` has nothing to complain of.
    fn run_until(&mut self, fighting: bool, goal: impl Fn(&Self) -> Outcome) -> Outcome {
        let (deadline, mut last) = (self.now + PATIENCE, Instant::now());
        loop {
            rest();
            self.now += std::mem::replace(&mut last, Instant::now())
                .elapsed()
                .min(LONGEST_TURN);
            self.hosting.turn(self.now)?;
            for (_, guest) in &mut self.guests {
                guest.turn(self.now, |world, field| act(world, field, fighting))?;
                while let Some(event) = guest.client.world_mut().next_event() {
                    failure(&event)?;
                    self.account.hear(self.now, guest.client.world(), &event)?;
                }
            }
            let outcome = goal(self);
            if outcome.is_ok() || self.now > deadline {
                return outcome;
            }
        }
    }

    fn converged(&self) -> Outcome {
        let mut guests = self.guests.iter();
        Ok(guests.try_for_each(|(player, guest)| {
            compare(self.hosting.server(), *player, &guest.client)
        })?)
    }
}

/// The first hero holds the trigger. The second answers with spells, and drinks when hurt.
fn act(world: &mut World, field: &mut Field, fighting: bool) -> Result<(), Error> {
    let Some(me) = own_hero(world)
        .and_then(|hero| field.figure(hero))
        .filter(|_| fighting)
    else {
        return Ok(());
    };
    let Some(foe) = field.nearest(me, |_| true) else {
        return Ok(());
    };
    let mut controls = Controls {
        aim: foe.at,
        ..Controls::default()
    };
    let vitals = world.get::<Vitals>(me.id)?;
    if world.component::<Profile>(me.id)?.seat == 0 {
        controls.fire = true;
    } else if vitals.health() < vitals.max_health() / 2.0 {
        controls.taps = vec![Tap::Drink];
    } else if world.can_activate::<Meteor>(me.id).is_ok() {
        controls.taps = vec![Tap::Meteor, Tap::Confirm];
    } else if world.has_tag(foe.id, tag::STATE_STUNNED)?
        && !world.has_tag(foe.id, tag::STATE_BURNING)?
    {
        controls.taps = vec![Tap::Fireball];
    }
    drive(world, field, me.id, &controls)
}
