//! A server, its clients and a bad network in one process, in virtual time.
//!
//! The same seed gives the same run, and a minute of play takes a fraction of a second.
//!
//! ```
//! use gas_core::{Schema, World};
//! use gas_net::sim::{Conditions, Harness, Side};
//! use std::time::Duration;
//!
//! let link = Conditions::new().round_trip(Duration::from_millis(200)).loss(0.2);
//! let mut net = Harness::new(World::new(Schema::builder().build()?), link, 7);
//! let player = net.join();
//! let hero = net.world_mut(Side::Server).spawn().id()?;
//! net.world_mut(Side::Server).set_owner(hero, Some(player))?;
//! net.settle()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod harness;
mod link;

pub use compare::{Divergence, compare};
pub use harness::{Harness, Route, Side};
pub use link::{Conditions, Link};
