//! The damage meter. Only the server knows what caused each wound, so it counts for everyone.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::Vitals;

/// The health and shield that a hero has taken from others, by the name of the ability. Its owner is sent it.
#[derive(Replicate, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Meter(pub(crate) Vec<(String, f32)>);

impl Component for Meter {
    const NAME: &str = "Meter";
}

impl Meter {
    fn add(&mut self, ability: &str, damage: f32) {
        match self.0.iter_mut().find(|row| row.0 == ability) {
            Some(row) => row.1 += damage,
            None => self.0.push((ability.to_owned(), damage)),
        }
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
        let name = world.schema().name(ability).unwrap_or_default().to_owned();
        world.update_component(hero, |meter: &mut Meter| meter.add(&name, old - new))?;
    }
    Ok(())
}
