//! Tags: dotted names that actors hold and count.

mod change;
mod counts;
mod query;
mod set;
mod tree;

pub(crate) use counts::{Holding, TagCounts};
pub use query::TagQuery;
pub use set::TagSet;
pub(crate) use tree::TagTree;

crate::name::name_id! {
    /// A dotted name such as `State.Stunned`, usually declared with [`tags!`](crate::tags).
    ///
    /// Holding `A.B` satisfies `A`, never the reverse. The case of ASCII letters does not matter.
    Tag, "tag", fold_case: true
}
