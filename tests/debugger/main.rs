//! What a game can see while debugging: an actor's report, and the `tracing` events.

mod game;
mod report;
mod trace;
