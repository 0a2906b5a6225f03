//! Turns what a player or a bot wants into calls on a world.

use gas_core::prelude::*;
use glam::Vec2;

use super::{Dash, Drink, Field, Fireball, Gun, Heading, JUMP, Meteor};

/// The inputs of the abilities that run while something is held.
pub(super) mod input {
    pub(in crate::game) const SPRINT: u32 = 1;
    pub(in crate::game) const SIGHTS: u32 = 2;
}

/// Something that is done once for each press.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tap {
    Jump,
    Dash,
    Fireball,
    /// Starts picking a spot for a meteor.
    Meteor,
    /// Calls that meteor down on the aim.
    Confirm,
    /// Backs out of it.
    Decline,
    Drink,
}

/// What a hero is told to do on one tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Controls {
    pub(crate) heading: Heading,
    pub(crate) aim: Vec2,
    pub(crate) fire: bool,
    pub(crate) sights: bool,
    pub(crate) sprint: bool,
    pub(crate) taps: Vec<Tap>,
}

/// The hero of a client's player, once it has arrived.
pub(crate) fn own_hero(world: &World) -> Option<ActorId> {
    world
        .actors()
        .find(|actor| actor.is_local())
        .map(ActorRef::id)
}

/// Carries out one tick's controls. A refusal is not an error: it comes out as an event.
pub(crate) fn drive(
    world: &mut World,
    field: &mut Field,
    hero: ActorId,
    controls: &Controls,
) -> Result<(), Error> {
    let shot = field.figure(hero).map(|me| field.trace(me, controls.aim));
    let aim = TargetData::new().with_point(controls.aim.extend(0.0));
    let mut lent = world.with(field);
    for (input, held) in [
        (input::SIGHTS, controls.sights),
        (input::SPRINT, controls.sprint),
    ] {
        unless_refused(if held {
            lent.press(hero, input)
        } else {
            lent.release(hero, input)
        })?;
    }
    for tap in &controls.taps {
        unless_refused(match tap {
            Tap::Jump => lent.activate_id(hero, JUMP).map(drop),
            Tap::Dash => lent.activate_with::<Dash>(hero, aim.clone()).map(drop),
            Tap::Fireball => lent.activate_with::<Fireball>(hero, aim.clone()).map(drop),
            Tap::Meteor => lent.activate::<Meteor>(hero).map(drop),
            Tap::Confirm => lent.supply_target(hero, aim.clone()).map(drop),
            Tap::Decline => lent.decline(hero),
            Tap::Drink => lent.activate::<Drink>(hero).map(drop),
        })?;
    }
    if let Some(shot) = shot.filter(|_| controls.fire && lent.can_activate::<Gun>(hero).is_ok()) {
        unless_refused(lent.activate_with::<Gun>(hero, TargetData::from(shot)))?;
    }
    lent.steer(hero, controls.heading)
}

pub(super) fn unless_refused<T>(result: Result<T, Error>) -> Result<(), Error> {
    match result {
        Ok(_) | Err(Error::Refused(_)) => Ok(()),
        Err(error) => Err(error),
    }
}
