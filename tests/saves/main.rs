//! Saving, loading, hashing and determinism.

mod damage;
mod determinism;
mod fixtures;
mod game;
mod migrations;
mod resuming;
mod stored;
mod updates;
