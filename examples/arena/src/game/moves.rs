//! Jumping, sprinting and dashing.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::body::position;
use super::pilot::input;
use super::{Body, Energy, Heading, ground, tag};

/// It is written in `moves.toml`.
pub(crate) const JUMP: AbilityId = AbilityId::new("Jump");

const SPRINTING: EffectId = EffectId::new("Sprinting");
const SPRINT_DRAIN: EffectId = EffectId::new("SprintDrain");

/// Runs while its input is held and stamina lasts.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = input::SPRINT, trigger(input_held))]
pub(crate) struct Sprint {
    /// The stamina that it takes to start.
    needs: f32,
}

#[ability_steps]
impl Sprint {
    fn can_activate(&self, cx: &mut CheckCx) -> Result<(), Refusal> {
        if cx.owner().value(Energy::STAMINA)? < self.needs {
            return Err(Refusal::custom("out of breath"));
        }
        Ok(())
    }

    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.apply_self(SPRINTING)?;
        cx.apply_self(SPRINT_DRAIN)?;
        race! {
            _ = cx.wait_release() => cx.end(),
            _ = cx.wait_at_most(Energy::STAMINA, 0.0) => cx.end(),
        }
    }
}

/// Leaps along the owner's heading, or from a standstill towards the target point.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(instancing = per_activation)]
pub(crate) struct Dash {
    distance: f32,
    seconds: f32,
}

#[ability_steps]
impl Dash {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        let from = position(cx)?;
        let direction = match cx.owner().component::<Body>()?.heading() {
            Heading::STILL => (cx.target().point().map_or(from, ground) - from).normalize_or_zero(),
            heading => heading.unit(),
        };
        let velocity = (direction * self.distance / self.seconds).extend(0.0);
        cx.fire_cue(Cue::new(tag::CUE_DASH).with_location(from.extend(0.0)))?;
        cx.wait_motion(Motion::force(velocity, secs(self.seconds.into())))
            .await;
        Ok(())
    }
}
