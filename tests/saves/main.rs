//! Saving, loading, hashing and determinism.

mod damage;
mod determinism;
mod exports;
mod fixtures;
mod game;
mod migrations;
mod patches;
mod resuming;
mod shapes;
mod stored;
mod updates;
