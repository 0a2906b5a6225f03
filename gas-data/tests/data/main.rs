//! gas-data as its users meet it: through the loader and the `gas` command.

mod abilities;
#[cfg(feature = "cli")]
mod command;
mod curve_tables;
mod export;
mod folders;
mod fuzz;
mod game;
mod imported;
mod limits;
mod mistakes;
mod reload;
mod same_as_rust;
mod scenarios;
mod support;
mod tag_files;
#[cfg(feature = "watch")]
mod values;
mod watch;
