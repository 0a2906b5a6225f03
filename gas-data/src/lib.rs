//! Data files for gas.

mod diagnostic;
mod document;
mod input;
mod item;
pub mod limits;
mod loader;
mod name;
mod report;
mod source;
mod suggest;
mod tables;
mod tree;
mod unreal;

pub use diagnostic::{Diagnostic, Severity};
pub use loader::Loader;
pub use report::Report;
pub use tables::Tables;
