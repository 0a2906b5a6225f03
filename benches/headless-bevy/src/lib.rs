//! Stands in for the `bevy` 0.18 facade. `bevy_gameplay_tag` asks for Bevy's default features,
//! which build the renderer, audio and windowing, and uses only the ECS. The code that runs is
//! Bevy's own.

pub use bevy_internal::*;
