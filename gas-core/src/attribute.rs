//! Attributes: numbers with a base and a current value, declared in sets.

mod aggregate;

mod cause;
mod def;
mod depend;
mod history;
mod hook;
mod inspect;
mod membership;
mod notify;
mod op;
mod revalue;
mod set;
mod state;
mod store;
mod table;
mod values;
mod write;

pub(crate) use aggregate::{Mod, aggregate, mods_of, strongest};
pub(crate) use cause::WriteCause;
pub use def::{AttributeDef, Audience, Bound, Notify, SetDef};
pub(crate) use depend::{Search, Watcher, rescaled};
pub(crate) use history::History;
pub use hook::HookCx;
pub(crate) use hook::RawHookCx;
pub use notify::NotifyCx;
pub use op::ModifierOp;
pub use set::{AttributeSet, SetRef, SetValues};
pub(crate) use state::SavedAttributes;
pub(crate) use store::{AttributeStore, Place, Slot};
pub(crate) use table::{AttributeInfo, Attributes, Limit};
pub(crate) use values::skip_values;
pub(crate) use write::Undo;
