//! gas-data as its users meet it: through the loader and the `gas` command.

mod curve_tables;
mod export;
mod fuzz;
mod limits;
mod support;
mod tag_files;
