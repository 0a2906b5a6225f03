//! Plays a hero, on a client or on the server, with only what a player could see.

use gas_core::prelude::*;
use glam::Vec2;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::{Controls, Energy, Field, Figure, Heading, Kind, Meteor, Tap, Vitals, drive};

/// How bots play.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Script {
    /// Everyone fights everyone, with every ability.
    Brawl,
    /// Everyone stands still and holds the trigger on a dummy.
    HoldFire,
    /// Everyone runs, sprints and dashes about, and fires perfect shots. No one dies.
    Strafe,
}

#[derive(Debug)]
pub(crate) struct Bot {
    script: Script,
    dice: Pcg32,
    /// What it holds down until it next thinks.
    plan: Controls,
    next_thought: u64,
}

impl Bot {
    /// Bots of one seed play differently if their numbers differ.
    pub(crate) fn new(script: Script, seed: u64, number: u64) -> Self {
        Self {
            script,
            dice: Pcg32::new(seed, number),
            plan: Controls::default(),
            next_thought: 0,
        }
    }

    /// Plays one tick. When it is not `playing` it lets go of everything.
    pub(crate) fn play(
        &mut self,
        world: &mut World,
        field: &mut Field,
        hero: ActorId,
        playing: bool,
    ) -> Result<(), Error> {
        let targeting = Meteor::targeting(world.actor(hero)?).is_some();
        let controls = match (field.figure(hero).filter(|_| playing), self.script) {
            (Some(_), Script::HoldFire) => Controls {
                fire: true,
                ..Controls::default()
            },
            (Some(me), Script::Strafe) => self.strafe(world.now(), field, me),
            (Some(me), Script::Brawl) => self.brawl(world, field, me, targeting)?,
            (None, _) => Controls {
                taps: targeting.then_some(Tap::Decline).into_iter().collect(),
                ..Controls::default()
            },
        };
        drive(world, field, hero, &controls)
    }

    fn brawl(
        &mut self,
        world: &World,
        field: &Field,
        me: Figure,
        targeting: bool,
    ) -> Result<Controls, Error> {
        // Minions matter only when they are close.
        let threat = |other: &Figure| other.kind == Kind::Hero || other.at.distance(me.at) < 4.0;
        let foe = field.nearest(me, threat).map(|foe| foe.at);
        let mut taps = Vec::new();
        if world.now() >= self.next_thought {
            self.next_thought = world.now() + 15 + u64::from(self.dice.next_u32() % 30);
            self.plan = self.think(me.at, foe.unwrap_or_default());
            let vitals = world.get::<Vitals>(me.id)?;
            let hurt = vitals.health() < vitals.max_health() / 2.0;
            // Fireballs come out of the mana that the next meteor does not need.
            let energy = world.get::<Energy>(me.id)?;
            let rich = energy.mana() > energy.max_mana() * 0.6;
            let odds = [
                (Tap::Confirm, if targeting { 0.8 } else { 0.0 }),
                (Tap::Decline, if targeting { 0.5 } else { 0.0 }),
                (Tap::Meteor, 0.6),
                (Tap::Fireball, if rich { 0.4 } else { 0.03 }),
                (Tap::Dash, 0.15),
                (Tap::Jump, 0.15),
                (Tap::Drink, if hurt { 0.6 } else { 0.0 }),
            ];
            taps.extend(
                odds.into_iter()
                    .filter(|&(_, odds)| self.roll() < odds)
                    .map(|(tap, _)| tap),
            );
        }
        let wobble = Vec2::new(self.roll() - 0.5, self.roll() - 0.5) * 2.5;
        Ok(Controls {
            aim: foe.unwrap_or_default() + wobble,
            fire: self.plan.fire && foe.is_some(),
            taps,
            ..self.plan.clone()
        })
    }

    /// Turns about twice a second, and fires at the middle of any foe that it has a clear shot at.
    fn strafe(&mut self, now: u64, field: &Field, me: Figure) -> Controls {
        let mut taps = Vec::new();
        if now >= self.next_thought {
            self.next_thought = now + 20 + u64::from(self.dice.next_u32() % 21);
            let whim = Vec2::new(self.roll() - 0.5, self.roll() - 0.5).normalize_or_zero();
            self.plan.heading = Heading::along(whim - me.at * 0.08);
            self.plan.sprint = self.roll() < 0.3;
            taps.extend((self.roll() < 0.2).then_some(Tap::Dash));
        }
        let foe = field.nearest(me, |foe| {
            TargetData::from(field.trace(me, foe.at)).actor() == Some(foe.id)
        });
        Controls {
            aim: foe.map_or(me.at, |foe| foe.at),
            fire: foe.is_some(),
            taps,
            ..self.plan.clone()
        }
    }

    /// Circles its foe at a middling distance.
    fn think(&mut self, me: Vec2, foe: Vec2) -> Controls {
        let (toward, distance) = ((foe - me).normalize_or_zero(), me.distance(foe));
        let sideways = toward.perp() * (self.roll() * 4.0 - 2.0);
        let stance = self.roll();
        Controls {
            heading: Heading::along(toward * (distance - 7.0) * 0.4 + sideways - me * 0.15),
            fire: self.roll() < 0.85,
            sights: stance < 0.2,
            sprint: stance > 0.65,
            ..Controls::default()
        }
    }

    /// A number from 0 up to 1.
    fn roll(&mut self) -> f32 {
        (self.dice.next_u32() >> 8) as f32 / (1 << 24) as f32
    }
}
