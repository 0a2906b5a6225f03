//! Tags: dotted names that actors hold and count.

mod change;
mod counts;
mod query;
mod set;
mod tree;

pub(crate) use counts::{Holding, TagCounts};
pub use query::TagQuery;
pub(crate) use query::Term;
pub use set::TagSet;
pub(crate) use tree::TagTree;
