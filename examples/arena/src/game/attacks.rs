//! The gun and its sights, the two spells, and a minion's bite.

use gas_core::Span;
use gas_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::body::position;
use super::field::Overlap;
use super::pilot::input;
use super::walls::is_clear;
use super::{Body, ground, tag};

pub(super) const BULLET: EffectId = EffectId::new("Bullet");
const AIMING: EffectId = EffectId::new("Aiming");
const SCORCH: EffectId = EffectId::new("Scorch");
const IMPACT: EffectId = EffectId::new("Impact");
const BITTEN: EffectId = EffectId::new("Bitten");

/// The shooter's machine traces a shot and activates this with the hit. The server checks it.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Gun {
    /// How far a claimed hit may be from where the shooter saw the victim.
    pub(super) slack: f32,
}

#[ability_steps]
impl Gun {
    /// An unlikely hit becomes a miss, so the shot itself is not rolled back.
    fn validate_target(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        let point = target
            .point()
            .ok_or(Refusal::custom("a shot needs a point"))?;
        let (me, point) = (cx.owner(), ground(point));
        let is_open = is_clear(me.component::<Body>()?.at(), point);
        let near = |actor: ActorRef| {
            let seen = actor.as_seen::<Body>();
            is_open
                && actor.team() != me.team()
                && seen.is_ok_and(|body| body.at().distance(point) <= self.slack)
        };
        let victim = target
            .actor()
            .filter(|&victim| cx.actor(victim).is_ok_and(near));
        *target = Hit::new(victim, point.extend(0.0), [0.0; 3]).into();
        Ok(())
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        let target = cx.target();
        cx.fire_cue(Cue::new(tag::CUE_SHOT).with_location(target.point().unwrap_or_default()))?;
        cx.apply(BULLET, target).map(drop)
    }
}

/// Aims down the sights while its input is held.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = input::SIGHTS, trigger(input_held))]
pub(crate) struct Sights;

#[ability_steps]
impl Sights {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply_self(AIMING)?;
        cx.wait_release().await;
        cx.end()
    }
}

/// A spell that lands on a circle of the ground after a delay.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Blast {
    pub(super) range: f32,
    pub(crate) radius: f32,
    delay: Span,
    centre: [f32; 2],
}

impl Default for Blast {
    fn default() -> Self {
        Self {
            range: 0.0,
            radius: 0.0,
            delay: secs(0.0),
            centre: [0.0; 2],
        }
    }
}

impl Blast {
    /// Where it lands when thrown from one point at another.
    pub(crate) fn landing(&self, from: Vec2, aim: Vec2) -> Vec2 {
        from + (aim - from).clamp_length_max(self.range)
    }

    /// Pays, and warns everyone with a cue whose magnitude is the radius and whose level is the
    /// delay in seconds. It is a lasting cue, so that a rejection takes it back. From here on a stun
    /// cannot stop the spell.
    fn throw<A>(&mut self, cx: &mut AbilityCx<A>, target: &TargetData, cue: Tag) -> AbilityResult {
        let aim = target
            .point()
            .ok_or(Refusal::custom("a spell needs a point"))?;
        cx.commit()?;
        cx.set_cancellable(false);
        self.centre = self.landing(position(cx)?, ground(aim)).into();
        let delay = cx.interval(self.delay)?.secs();
        cx.add_cue(self.cue(cue).with_level(delay)).map(drop)
    }

    fn land<A>(&self, cx: &mut AbilityCx<A>, effect: EffectId) -> AbilityResult {
        let (centre, except) = (self.centre.into(), cx.owner_id());
        let victims = cx.ask(Overlap {
            centre,
            radius: self.radius,
            except,
        })?;
        cx.fire_cue(self.cue(tag::CUE_EXPLOSION))?;
        cx.apply(effect, victims).map(drop)
    }

    fn cue(&self, tag: Tag) -> Cue {
        let [x, y] = self.centre;
        Cue::new(tag)
            .with_location([x, y, 0.0])
            .with_magnitude(self.radius)
    }
}

/// Thrown at the point that it is activated with, and burns.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fireball {
    pub(super) blast: Blast,
}

#[ability_steps]
impl Fireball {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.blast.throw(cx, &cx.target(), tag::CUE_FIREBALL)?;
        cx.wait_delay(self.blast.delay).await;
        self.blast.land(cx, SCORCH)
    }
}

/// Waits for the player to pick a spot on the ground, and stuns whoever is there when it lands.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Meteor {
    pub(super) blast: Blast,
}

#[ability_steps]
impl Meteor {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.wait_target().await;
        self.blast.throw(cx, &target, tag::CUE_METEOR)?;
        cx.wait_delay(self.blast.delay).await;
        self.blast.land(cx, IMPACT)
    }
}

impl Meteor {
    /// The meteor that a hero is picking a spot for, if there is one.
    pub(crate) fn targeting(hero: ActorRef<'_>) -> Option<&Blast> {
        let mut picking = hero
            .running()
            .filter(|running| running.step() == "activate");
        picking
            .find_map(|running| running.state::<Self>())
            .map(|meteor| &meteor.blast)
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(net = server_only)]
pub(super) struct Bite {
    range: f32,
}

#[ability_steps]
impl Bite {
    fn validate_target(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        let prey = cx.actor(
            target
                .actor()
                .ok_or(Refusal::custom("a bite needs a victim"))?,
        )?;
        let place = |actor: ActorRef| actor.component::<Body>().map(Body::at);
        if place(cx.owner())?.distance(place(prey)?) > self.range {
            return Err(Refusal::custom("too far"));
        }
        Ok(())
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.apply(BITTEN, cx.target()).map(drop)
    }
}
