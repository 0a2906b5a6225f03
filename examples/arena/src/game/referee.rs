//! What only the server does: spawning, minions, its own bots, and the score.

use gas_core::prelude::*;

use super::attacks::{BULLET, Bite};
use super::pilot::unless_refused;
use super::pouch::Potion;
use super::{
    Body, Bot, Combat, Field, Figure, Gun, Heading, Kind, Meter, Pouch, Profile, Script, tag,
};

/// Minions choose a new course this often, in ticks.
const MINION_THOUGHT: u64 = 20;

#[derive(Debug, Default)]
pub(crate) struct Referee {
    bots: Vec<(ActorId, Bot)>,
    /// The shots that have struck someone.
    pub(crate) hits: u64,
}

impl Referee {
    /// Spawns an actor in the first free seat of its kind. Heroes join the two teams in turn.
    pub(crate) fn spawn(
        world: &mut World,
        kind: Kind,
        owner: Option<PlayerId>,
    ) -> Result<ActorId, Error> {
        let taken = |seat: &u16| {
            let mut profiles = world
                .actors()
                .filter_map(|actor| actor.component::<Profile>().ok());
            profiles.any(|other| other.kind == kind && other.seat == *seat)
        };
        let seat = (0..=u16::MAX)
            .find(|seat| !taken(seat))
            .ok_or_else(|| Error::custom("the arena is full"))?;
        let (profile, found) = (
            Profile {
                kind,
                seat,
                kills: 0,
            },
            world.now(),
        );
        let team = gas_core::Team::new(seat % 2);
        if let Some(player) = owner {
            world.set_team(player, team)?;
        }
        let spawning = world
            .spawn()
            .component(profile)
            .component(Body::standing(profile.home()));
        let spawning = match kind {
            Kind::Hero => spawning
                .component(Pouch::from_iter([Potion { found }]))
                .component(Meter::default())
                .replication(ReplicationMode::Mixed)
                .bundle(BundleId::new("Hero")),
            Kind::Minion => spawning
                .replication(ReplicationMode::Minimal)
                .bundle(BundleId::new("Minion")),
            Kind::Dummy => spawning
                .replication(ReplicationMode::Minimal)
                .tag(tag::STATE_UNKILLABLE)
                .bundle(BundleId::new("Dummy")),
        };
        match owner {
            Some(player) => spawning.owner(player).id(),
            None if kind == Kind::Hero => spawning.team(team).id(),
            None => spawning.id(),
        }
    }

    /// Readies a hero for a test of aim: it runs at 6 m/s, cannot die, and hits only within 0.4 m.
    pub(crate) fn drill(world: &mut World, hero: ActorId) -> Result<(), Error> {
        world.set_base(hero, Combat::SPEED, 6.0)?;
        world.add_tag(hero, tag::STATE_UNKILLABLE)?;
        world.revoke(world.actor(hero)?.ability::<Gun>()?.handle())?;
        world
            .grant_with(hero, Grant::configured(Gun { slack: 0.4 }))
            .map(drop)
    }

    /// Spawns minions, and heroes that the server plays itself.
    pub(crate) fn new(world: &mut World, bots: u8, minions: u8, seed: u64) -> Result<Self, Error> {
        for _ in 0..minions {
            Self::spawn(world, Kind::Minion, None)?;
        }
        let bots = (0..bots).map(|number| {
            Ok((
                Self::spawn(world, Kind::Hero, None)?,
                Bot::new(Script::Brawl, seed, number.into()),
            ))
        });
        Ok(Self {
            bots: bots.collect::<Result<_, Error>>()?,
            hits: 0,
        })
    }

    /// Call it after each tick of the server. While the match is not `playing`, bots and minions
    /// stand still. It drains the world's events into the meters, and fails if one of them is a failure.
    pub(crate) fn after_tick(
        &mut self,
        world: &mut World,
        field: &mut Field,
        playing: bool,
    ) -> Result<(), Error> {
        field.survey(world);
        for (hero, bot) in &mut self.bots {
            bot.play(world, field, *hero, playing)?;
        }
        for &minion in field
            .figures()
            .iter()
            .filter(|figure| figure.kind == Kind::Minion)
        {
            hunt(world, field, minion, playing)?;
        }
        while let Some(event) = world.next_event() {
            failure(&event)?;
            self.hits += u64::from(
                matches!(event, Event::EffectExecuted { effect, .. } if effect == BULLET),
            );
            super::meter::count(world, &event)?;
        }
        Ok(())
    }
}

/// Fails on an event that tells of a failure, which in this game is always a fault in its rules.
pub(crate) fn failure(event: &Event) -> Result<(), Error> {
    match event {
        // A player may take as long as they like to aim; the server just stops waiting.
        Event::Failed { error, .. } if !matches!(**error, Error::TimedOut) => {
            Err(Error::clone(error))
        }
        _ => Ok(()),
    }
}

fn hunt(world: &mut World, field: &Field, minion: Figure, playing: bool) -> Result<(), Error> {
    let seat = world.component::<Profile>(minion.id)?.seat;
    if !(world.now() + u64::from(seat)).is_multiple_of(MINION_THOUGHT) {
        return Ok(());
    }
    let prey = field.nearest(minion, |other| playing && other.kind == Kind::Hero);
    let far = prey.filter(|prey| prey.at.distance(minion.at) > 1.2);
    world.steer(
        minion.id,
        far.map_or(Heading::STILL, |prey| Heading::along(prey.at - minion.at)),
    )?;
    prey.map_or(Ok(()), |prey| {
        unless_refused(world.activate_with::<Bite>(minion.id, prey.id))
    })
}
