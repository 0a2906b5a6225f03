//! Abilities, tasks, montages and cues in one world, through the public API.

#[macro_use]
mod support;

mod activating;
mod all_or_none;
mod bad_input;
mod cascades;
mod chains;
mod checks;
mod components;
mod cooldowns;
mod costs;
mod crowds;
mod cues;
mod effect_grants;
mod ending;
mod grants;
mod host;
mod inhibited_grants;
mod input;
mod instancing;
mod leftovers;
mod linked;
mod montage_tasks;
mod montages;
mod motion;
mod own_tasks;
mod patches;
mod paying;
mod refitting;
mod relations;
mod reloading;
mod spawning;
mod targets;
mod tasks;
mod watching;
