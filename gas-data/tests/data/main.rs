//! gas-data as its users meet it: through the loader and the `gas` command.

mod abilities;
mod actions;
mod changing;
#[cfg(feature = "cli")]
mod command;
mod curve_tables;
mod doubts;
mod export;
mod folders;
mod formulas;
mod fuzz;
mod fuzz_actions;
mod game;
mod imported;
mod json_schema;
mod kit;
mod layers;
mod limits;
mod mistakes;
mod procs;
mod reload;
mod same_as_rust;
mod scenarios;
#[cfg(feature = "sim")]
mod simulations;
mod spreadsheets;
mod support;
mod tag_files;
mod values;
#[cfg(feature = "watch")]
mod watch;
#[cfg(feature = "workbooks")]
mod workbooks;
