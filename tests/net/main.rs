//! The rules of replication and prediction, in virtual time.

#[macro_use]
mod fight;
mod damage;
mod dice;
mod game;

mod audit;
mod budget;
mod chaos;
mod connection;
mod convergence;
mod cues;
mod events;
mod fuzz;
mod handover;
mod held_off;
mod hold_fire;
mod hud;
mod inventory;
mod keys;
mod montages;
mod parity;
mod policies;
mod prediction;
mod relevancy;
mod replication;
mod secrecy;
mod steering;
mod steps;
mod timeline;
mod timing;
mod trust;
mod udp;
mod unpredictable;
