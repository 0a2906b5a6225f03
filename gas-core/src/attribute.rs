//! Attributes: numbers with a base and a current value, declared in sets.

mod aggregate;

mod cause;
mod column;
mod crowd;
mod def;
mod depend;
mod history;
mod hook;
mod inspect;
mod membership;
mod mods;
mod notify;
mod op;
mod revalue;
mod set;
mod state;
mod store;
mod table;
mod threshold;
mod values;
mod watchers;
mod write;

pub(crate) use aggregate::{Mod, aggregate, strongest};
pub(crate) use cause::WriteCause;
pub use column::AttributeValues;
pub use def::{AttributeDef, Audience, Bound, Notify, SetDef};
pub(crate) use depend::{Search, rescaled};
pub(crate) use history::History;
pub use hook::HookCx;
pub(crate) use hook::RawHookCx;
pub(crate) use mods::Mods;
pub use notify::NotifyCx;
pub use op::ModifierOp;
pub use set::{AttributeSet, SetRef, SetValues};
pub(crate) use state::SavedAttributes;
pub(crate) use store::{Arena, AttributeStore, Place, Slot, Slots};
pub(crate) use table::{AttributeInfo, Attributes, Limit};
pub use threshold::Threshold;
pub(crate) use values::skip_values;
pub(crate) use watchers::{Watcher, Watchers};
pub(crate) use write::Undo;
