//! Tags: dotted names that actors hold and count.

mod change;
mod counts;
mod inspect;
mod query;
mod set;
mod span;
mod state;
mod tree;

pub(crate) use counts::{Holding, TagCounts, tag_bit};
pub use query::TagQuery;
pub(crate) use query::Term;
pub use set::TagSet;
pub(crate) use state::SavedTag;
pub(crate) use tree::TagTree;
