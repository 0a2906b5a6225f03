//! The damage meter. Only the server knows what caused each wound, so it counts for everyone.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::Vitals;

/// A hero's damage by ability. Its owner is sent it, a row at a time.
pub(crate) type Meter = FastArray<Tally>;

/// The health and shield that one ability has taken from others.
#[derive(Replicate, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) ability: AbilityId,
    pub(crate) damage: f32,
}

impl ArrayItem for Tally {
    const NAME: &str = "Meter";
}

fn add(meter: &mut Meter, ability: AbilityId, damage: f32) {
    let found = meter.iter_mut().find(|(_, row)| row.ability == ability);
    match found {
        Some((_, row)) => row.damage += damage,
        None => _ = meter.push(Tally { ability, damage }),
    }
}

/// A burn counts for the fireball that lit it.
pub(super) fn count(world: &mut World, event: &Event) -> Result<(), Error> {
    if let Event::AttributeChanged {
        attribute,
        old,
        new,
        cause,
        ..
    } = *event
        && [Vitals::HEALTH, Vitals::SHIELD].contains(&attribute)
        && let Some((hero, ability)) = cause.credit().actor().zip(cause.credit().ability())
        && new < old
        && world.component::<Meter>(hero).is_ok()
    {
        world.update_component(hero, |meter| add(meter, ability, old - new))?;
    }
    Ok(())
}
