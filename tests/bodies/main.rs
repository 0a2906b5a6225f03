//! Abilities written as `async` bodies, and what becomes of an ability's own state on a network.

#[macro_use]
#[allow(dead_code, unused_macros, reason = "this suite needs only part of it")]
#[path = "../abilities/support.rs"]
mod support;

mod both_ways;
mod disagreeing;
mod fields;
mod link;
mod saving;
mod twins;
mod waits;
