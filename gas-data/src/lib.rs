//! Data files for gas: tags, attribute sets, curves, effects, formulas and whole abilities in TOML,
//! spreadsheets and Unreal's files as they are, mods, hot reload, scenarios and simulations.
//!
//! ```
//! use gas_core::prelude::*;
//! use gas_data::Loader;
//!
//! #[derive(AttributeSet)]
//! struct Vitals {
//!     #[gas(default = 100.0, min = 0.0)]
//!     health: f32,
//! }
//!
//! const STAB: EffectId = EffectId::new("Stab");
//! const WEAPONS: &str = r#"
//!     [effects.Stab]
//!     modifiers = [{ attribute = "Vitals.health", op = "add", value = -15 }]
//! "#;
//!
//! let game = Schema::builder().set::<Vitals>();
//! let loaded = Loader::new().text("weapons.toml", WEAPONS).load(&game)?;
//! let mut world = World::new(loaded.schema);
//! let orc = world.spawn().with(Vitals::default()).id()?;
//! world.apply(STAB, orc)?;
//! assert_eq!(world.get::<Vitals>(orc)?.health(), 85.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Loader::path`] reads from disk instead. `docs/data-files.md` in the repository lists every key.
//!
//! # Features
//! All are on by default. `cli` builds the `gas` command and turns on the next two. `sim` adds `Simulation`,
//! `workbooks` reads `.xlsx` and `.ods`, and `watch` adds `Watcher`.

mod actions;
#[cfg(feature = "cli")]
mod command;
mod define;
mod diagnostic;
mod document;
mod input;
mod item;
pub mod limits;
mod loader;
mod name;
mod overlay;
mod report;
mod scenario;
mod source;

mod tables;
mod tree;
mod unreal;
#[cfg(feature = "watch")]
mod watch;
#[cfg(feature = "workbooks")]
mod workbook;

pub use actions::{ActionCx, Arguments, DataAbility, Find};
#[cfg(feature = "cli")]
pub use command::command;
pub use diagnostic::{Diagnostic, Severity};
pub use loader::{Loaded, Loader};
pub use report::Report;
#[cfg(feature = "sim")]
pub use scenario::sim::{BuildFigures, Estimate, Figures, Simulation};
pub use scenario::{Outcome, Scenario};
pub use tables::Tables;
#[cfg(feature = "watch")]
pub use watch::Watcher;
