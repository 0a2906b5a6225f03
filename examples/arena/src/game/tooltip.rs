//! What an ability would take and do, in words. No number here is written by hand.

use gas_core::GrantRef;
use gas_core::prelude::*;

use super::{Fireball, Meteor};

/// The lines of a tooltip, on a server or on the hero's own client.
pub(crate) fn tooltip(
    world: &mut World,
    hero: ActorId,
    ability: AbilityId,
) -> Result<Vec<String>, Error> {
    let grant = world.actor(hero)?.grant_of(ability)?;
    let (preview, input) = (grant.preview()?, grant.input());
    let mut lines = vec![grant.id().name().to_owned()];
    lines.extend(
        preview
            .costs
            .iter()
            .map(|(attribute, cost)| format!("Costs {cost} {}", field(attribute.name()))),
    );
    lines.extend(preview.cooldown.map(|time| match preview.charges {
        1 => format!("Cools for {} s", time.secs()),
        charges => format!("{charges} charges, one each {} s", time.secs()),
    }));
    lines.extend(reach(grant));
    lines.extend(
        grant
            .can_activate()
            .err()
            .map(|why| format!("Not now: {why}")),
    );

    // One that needs a target or the engine fails its trial, and has no more to say.
    let before: Vec<_> = world
        .actor(hero)?
        .attributes()
        .map(|(id, value)| (id.clone(), value))
        .collect();
    let changes = world.what_if(hero).run(|world| {
        match input {
            Some(input) => world.press(hero, input)?,
            None => _ = world.activate_id(hero, ability)?,
        }
        let changes = before.iter().filter_map(|(attribute, old)| {
            let new = world
                .value(hero, **attribute)
                .ok()
                .filter(|new| new != old)?;
            Some(format!(
                "{} {} -> {}",
                field(attribute.name()),
                tidy(*old),
                tidy(new)
            ))
        });
        Ok(changes.collect::<Vec<_>>())
    });
    lines.extend(changes.unwrap_or_default());
    Ok(lines)
}

fn reach(grant: GrantRef) -> Option<String> {
    let fireball = grant.configured::<Fireball>().map(|spell| spell.blast);
    let blast = fireball.or_else(|| Some(grant.configured::<Meteor>()?.blast))?;
    Some(format!(
        "Range {} m, radius {} m",
        blast.range, blast.radius
    ))
}

/// `Combat.crit_chance` as `crit chance`.
fn field(attribute: &str) -> String {
    attribute
        .rsplit('.')
        .next()
        .unwrap_or(attribute)
        .replace('_', " ")
}

fn tidy(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}
