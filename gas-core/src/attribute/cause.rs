//! Why an attribute is changing.

use crate::effect::Acting;
use crate::event::Cause;

/// Why a value is changing, for its event and its hooks.
#[derive(Clone, Copy)]
pub(crate) struct WriteCause<'a> {
    pub(crate) cause: Cause,
    /// The effect that is being executed, if one is.
    pub(crate) acting: Option<&'a Acting<'a>>,
}

impl From<Cause> for WriteCause<'_> {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self {
            cause,
            acting: None,
        }
    }
}
