//! The plugin in headless apps.

mod actors;
mod assets;
mod beside;
mod calls;
mod events;
mod game;
mod mirrors;
mod movement;
mod network;
mod reach;
mod requests;
mod resource;
mod ticks;
