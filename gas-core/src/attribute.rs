//! Attributes: numbers with a base and a current value, declared in sets.

mod aggregate;
mod def;
mod depend;
mod explain;
mod history;
mod hook;
mod membership;
mod notify;
mod set;
mod store;
mod table;
mod write;

pub(crate) use aggregate::{Mod, aggregate, mods_of};
pub use def::{AttributeDef, Audience, Bound, Notify, SetDef};
pub(crate) use depend::{Search, Watcher};
pub use explain::{Contribution, Explanation, Silence};
pub(crate) use history::Past;
pub use hook::HookCx;
pub(crate) use hook::RawHookCx;
pub use notify::NotifyCx;
pub use set::{AttributeSet, SetRef, SetValues};
pub(crate) use store::{AttributeStore, Slot};
pub(crate) use table::{AttributeInfo, Attributes};
pub(crate) use write::{Because, Undo};

crate::name::name_id! {
    /// One attribute of a set, named `Set.field`. `#[derive(AttributeSet)]` makes a constant for
    /// each field, such as `Vitals::HEALTH`.
    Attribute, "attribute", fold_case: false
}

crate::name::name_id! {
    /// An attribute set, by name.
    SetId, "attribute set", fold_case: false
}
