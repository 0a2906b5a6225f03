//! The rules of the game. Nothing here draws, reads a clock or opens a socket, and the same code
//! runs on the server and on a predicting client.

mod attacks;
mod body;
mod bot;
mod field;
mod life;
mod meter;
mod moves;
mod pilot;
mod pouch;
mod referee;
#[cfg(test)]
mod tests;
mod tooltip;
mod vitals;
mod walls;

use gas_core::prelude::*;
use gas_data::{Loader, Report};
use serde::{Deserialize, Serialize};

pub(crate) use attacks::{Fireball, Gun, Meteor, Sights};
pub(crate) use body::{Body, HALF_FIELD, Heading, ground};
pub(crate) use bot::{Bot, Script};
pub(crate) use field::{Field, Figure};
pub(crate) use life::{Kind, Profile};
pub(crate) use meter::Meter;
pub(crate) use moves::{Dash, JUMP, Sprint};
pub(crate) use pilot::{Controls, Tap, drive, own_hero};
pub(crate) use pouch::{Drink, Pouch};
pub(crate) use referee::{Referee, failure};
pub(crate) use tooltip::tooltip;
pub(crate) use vitals::{Combat, Energy, Vitals};
pub(crate) use walls::WALLS;

/// Ticks a second.
pub(crate) const TICK_RATE: u32 = 60;

tags! {
    pub(crate) mod tag {
        Ability.Bite, Ability.Dash, Ability.Drink, Ability.Fireball, Ability.Gun, Ability.Jump,
        Ability.Meteor, Ability.Sights, Ability.Sprint,
        Cue.Burning, Cue.Damage.Crit, Cue.Damage.Plain, Cue.Dash, Cue.Death, Cue.Explosion,
        Cue.Fireball, Cue.Heal, Cue.Meteor, Cue.Shot, Cue.Stunned,
        /// Can crit, and knocks a plate off.
        Damage.Direct,
        /// Misses whoever is in the air.
        Damage.Ground,
        Event.Kill,
        State.Aiming, State.Airborne, State.Burning, State.Dead, State.Sprinting, State.Stunned,
        State.Unkillable, State.Winded,
    }
}

/// What the rep-notifies and the pouch's callbacks tell a client's game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Notice {
    Health { old: f32, new: f32 },
    PotionAdded,
    PotionRemoved,
}

impl Payload for Notice {
    const NAME: &str = "Notice";
}

/// A client that shows others 100 ms behind the server's updates.
pub(crate) fn client(schema: Schema) -> gas_net::Client {
    gas_net::Client::new(
        schema,
        gas_net::ClientConfig::new().view_delay(std::time::Duration::from_millis(100)),
    )
}

/// The game's types, with its data files. Those are embedded, so that the program runs from any directory.
pub(crate) fn schema() -> Result<Schema, Report> {
    let files = Loader::new()
        .text("heroes.toml", include_str!("../data/heroes.toml"))
        .text("moves.toml", include_str!("../data/moves.toml"))
        .text("attacks.toml", include_str!("../data/attacks.toml"));
    schema_from(files)
}

/// The game's types, with these files.
pub(crate) fn schema_from(files: Loader) -> Result<Schema, Report> {
    let types = Schema::builder()
        .tick_rate(TICK_RATE)
        .tags(tag::ALL)
        .common_tags(&[tag::CUE_SHOT, tag::CUE_DAMAGE_PLAIN, tag::CUE_BURNING])
        .set::<Vitals>()
        .set::<Energy>()
        .set::<Combat>()
        .movement::<Body>()
        .component::<Profile>()
        .component::<Pouch>()
        .component::<Meter>()
        .ability::<Sprint>()
        .ability::<Dash>()
        .ability::<Gun>()
        .ability::<Sights>()
        .ability::<Fireball>()
        .ability::<Meteor>()
        .ability::<attacks::Bite>()
        .ability::<Drink>()
        .ability::<life::Harden>()
        .ability::<life::Loot>()
        .ability::<life::Fall>();
    let loaded = files
        .configurable::<Sprint>()
        .configurable::<Dash>()
        .configurable::<Gun>()
        .configurable::<Fireball>()
        .configurable::<Meteor>()
        .configurable::<attacks::Bite>()
        .configurable::<life::Harden>()
        .configurable::<life::Loot>()
        .load(&types)?;
    Ok(loaded.schema)
}
