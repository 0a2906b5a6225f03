//! An actor as Bevy's reflection sees it.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::{prelude::*, reflect::ReflectComponent};
use bevy_reflect::Reflect;
use gas_core::{ActorRef, EventKinds};

use crate::mirror::{self, Follower};

/// An actor's values, tags, effects and abilities, for inspectors and the remote protocol. Editing
/// it changes nothing in the game.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Debug)]
pub struct ActorReport {
    attributes: BTreeMap<String, f32>,
    tags: BTreeMap<String, u32>,
    effects: Vec<EffectReport>,
    abilities: Vec<AbilityReport>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct EffectReport {
    name: String,
    stacks: u32,
    is_inhibited: bool,
    applied_at: u64,
    duration_secs: Option<f32>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct AbilityReport {
    name: String,
    level: f32,
    is_active: bool,
    charges: u32,
}

pub(crate) fn add(app: &mut App) {
    let follower = Follower::new(
        EventKinds::all(),
        |_| true,
        |actor| Some(report(actor)),
        PartialEq::eq,
    );
    mirror::follow(app.register_type::<ActorReport>(), follower);
}

fn report(actor: ActorRef<'_>) -> ActorReport {
    let effects = actor.effects().map(|effect| EffectReport {
        name: effect.id().to_string(),
        stacks: effect.stacks(),
        is_inhibited: effect.is_inhibited(),
        applied_at: effect.applied_at(),
        duration_secs: effect.duration().map(|duration| duration.secs()),
    });
    let abilities = actor.grants().map(|grant| AbilityReport {
        name: grant.id().to_string(),
        level: grant.level(),
        is_active: grant.is_active(),
        charges: grant.cooldown().charges,
    });
    ActorReport {
        attributes: actor
            .attributes()
            .map(|(name, value)| (name.to_string(), value))
            .collect(),
        tags: actor
            .tags()
            .map(|(name, count)| (name.to_string(), count))
            .collect(),
        effects: effects.collect(),
        abilities: abilities.collect(),
    }
}
