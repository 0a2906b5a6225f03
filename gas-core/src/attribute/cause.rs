//! Why an attribute is changing.

use crate::effect::Acting;
use crate::event::Cause;

/// Why a value is changing, for its event and its hooks.
#[derive(Clone, Copy)]
pub(crate) enum WriteCause<'a> {
    Executing(&'a Acting<'a>),
    Other(Cause),
}

impl<'a> WriteCause<'a> {
    #[inline(always)]
    pub(crate) fn cause(&self) -> Cause {
        match self {
            Self::Executing(acting) => acting.cause(),
            Self::Other(cause) => *cause,
        }
    }

    /// The effect that is being executed, if one is.
    #[inline]
    pub(crate) fn acting(&self) -> Option<&'a Acting<'a>> {
        match self {
            Self::Executing(acting) => Some(acting),
            Self::Other(_) => None,
        }
    }
}

impl From<Cause> for WriteCause<'_> {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self::Other(cause)
    }
}
