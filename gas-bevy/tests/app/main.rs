//! The plugin in headless apps.

mod actors;
mod calls;
mod events;
mod game;
mod network;
mod requests;
mod resource;
mod ticks;
