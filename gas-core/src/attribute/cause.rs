//! Why an attribute is changing.

use crate::effect::{Acting, Spec};
use crate::event::Cause;
use crate::id::EffectId;

/// Why a value is changing, for its event and its hooks.
#[derive(Clone, Copy)]
pub(crate) enum WriteCause<'a> {
    Executing(&'a Acting<'a>),
    /// A lasting effect is put on, or has ended. A cause is large, so it is made only where it is needed.
    Starting(&'a Spec),
    Ended(&'a EffectId),
    Other(Cause),
}

impl<'a> WriteCause<'a> {
    #[inline(always)]
    pub(crate) fn cause(&self) -> Cause {
        match self {
            Self::Executing(Acting { spec, .. }) | Self::Starting(spec) => spec.cause(),
            &Self::Ended(&effect) => Cause::EffectEnded { effect },
            Self::Other(cause) => *cause,
        }
    }

    /// The effect that is being executed, if one is.
    #[inline]
    pub(crate) fn acting(&self) -> Option<&'a Acting<'a>> {
        match self {
            Self::Executing(acting) => Some(acting),
            _ => None,
        }
    }
}

impl From<Cause> for WriteCause<'_> {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self::Other(cause)
    }
}
