//! Time, tags, attributes and effects, through the public API.

mod attributes;
mod bounds;
mod cascades;
mod crowds;
mod derived;
mod errors;
mod events;
mod explain;
mod gates;
mod histories;
mod hooks;
mod lifecycle;
mod magnitudes;
mod periods;
mod reloading;
mod removals;
mod schema;

mod sources;
mod specs;
mod stacking;
mod support;
mod tags;
mod time;
