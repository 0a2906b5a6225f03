//! Why stored bytes, or a new schema, were refused.

use super::NameKind;
use super::frame::VERSION;

/// Why a save did not load, an export did not import, or a schema did not reload. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum LoadError {
    /// It does not begin as a save does.
    #[error("this is not a gas save")]
    NotASave,
    /// It does not begin as an export does.
    #[error("this is not a gas export")]
    NotAnExport,
    /// It has `actual` bytes of the `expected`.
    #[error("the save is cut short: it has {actual} of {expected} bytes")]
    #[non_exhaustive]
    Truncated { expected: u64, actual: u64 },
    /// `what` in it is wrong.
    #[error("the save is damaged: {what}")]
    #[non_exhaustive]
    Damaged { what: String },
    /// It is of a later format `version`.
    #[error(
        "the save is of format {version}, and this release of gas reads up to {VERSION}: update the game"
    )]
    #[non_exhaustive]
    Newer { version: u32 },
    /// It uses `names` that the schema lacks, and that no [`Migration`](crate::Migration) renames or drops.
    #[error(
        "the world uses names that the schema lacks: {}; rename or drop them with a `Migration`",
        list(names)
    )]
    #[non_exhaustive]
    Gone { names: Vec<(NameKind, String)> },
    /// What it holds does not fit the schema, for the `reason` given.
    #[error("the world does not fit the schema: {reason}")]
    #[non_exhaustive]
    Incompatible { reason: String },
}

fn list(names: &[(NameKind, String)]) -> String {
    let quote = |(kind, name): &(NameKind, String)| format!("{kind} `{name}`");
    names.iter().map(quote).collect::<Vec<_>>().join(", ")
}

impl LoadError {
    pub(super) fn unreadable(error: postcard::Error) -> Self {
        let what = format!("it does not parse ({error}), or is from a later release of gas");
        Self::damaged(what)
    }

    pub(crate) fn damaged(what: impl ToString) -> Self {
        let what = what.to_string();
        Self::Damaged { what }
    }

    pub(crate) fn incompatible(reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self::Incompatible { reason }
    }
}
