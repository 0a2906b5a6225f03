//! Who an actor is, and the passives that the server runs for it: armour, loot and death.

use std::fmt;

use gas_core::Span;
use gas_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::body::position;
use super::pouch::Potion;
use super::{Body, HALF_FIELD, Pouch, tag};

pub(super) const PLATING: EffectId = EffectId::new("Plating");

#[derive(Replicate, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Hero,
    Minion,
    /// A target that never dies.
    Dummy,
}

impl Kind {
    pub(crate) fn radius(self) -> f32 {
        match self {
            Self::Hero | Self::Dummy => 0.55,
            Self::Minion => 0.4,
        }
    }
}

#[derive(Replicate, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) kind: Kind,
    /// Its number among those of its kind, from 0.
    pub(crate) seat: u16,
    pub(crate) kills: u32,
}

impl Component for Profile {
    const NAME: &str = "Profile";
    const AUDIENCE: Audience = Audience::All;
}

impl Profile {
    /// Where it starts, and comes back to life.
    pub(super) fn home(&self) -> Vec2 {
        const SPOTS: [(f32, f32); 8] = [
            (-0.4, 0.0),
            (0.4, 0.0),
            (0.0, -0.7),
            (0.0, 0.7),
            (-0.5, -0.6),
            (0.5, 0.6),
            (0.5, -0.6),
            (-0.5, 0.6),
        ];
        let seat = usize::from(self.seat);
        let spot = Vec2::from(SPOTS[seat % 8]);
        HALF_FIELD
            * match self.kind {
                Kind::Hero => spot * (1.0 + 0.15 * (seat / 8 % 4) as f32),
                Kind::Minion => Vec2::from(SPOTS[4 + seat % 4]) * Vec2::new(1.9, 1.5),
                Kind::Dummy => Vec2::ZERO,
            }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [&str; 8] = ["Ada", "Bo", "Cleo", "Dax", "Eve", "Finn", "Gus", "Hana"];
        let seat = usize::from(self.seat);
        match self.kind {
            Kind::Hero if seat < NAMES.len() => f.write_str(NAMES[seat]),
            kind => write!(f, "{kind:?} {}", seat + 1),
        }
    }
}

/// Grows a plate of armour every so often.
#[derive(Ability, Clone, Serialize, Deserialize)]
#[gas(trigger(granted), net = server_only)]
pub(super) struct Harden {
    every: Span,
}

impl Default for Harden {
    fn default() -> Self {
        Self { every: secs(1.0) }
    }
}

#[ability_steps]
impl Harden {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        loop {
            cx.wait_delay(self.every).await;
            cx.apply_self(PLATING)?;
        }
    }
}

/// A kill scores, and gives a potion.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(event = tag::EVENT_KILL), net = server_only)]
pub(super) struct Loot {
    /// The most potions that a pouch holds.
    limit: usize,
}

#[ability_steps]
impl Loot {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.update_component(|profile: &mut Profile| profile.kills += 1)?;
        if cx.owner().component::<Pouch>()?.len() < self.limit {
            let found = cx.now();
            cx.update_component(move |pouch: &mut Pouch| pouch.push(Potion { found }))?;
        }
        Ok(())
    }
}

/// The dead wait at home until the `Dead` effect runs out and revives them.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(trigger(tag_added = tag::STATE_DEAD), net = server_only)]
pub(super) struct Fall;

#[ability_steps]
impl Fall {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.fire_cue(Cue::new(tag::CUE_DEATH).with_location(position(cx)?.extend(0.0)))?;
        let home = cx.owner().component::<Profile>()?.home();
        cx.update_component(move |body: &mut Body| *body = Body::standing(home))
    }
}
