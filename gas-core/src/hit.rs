//! Where a trace struck.

use serde::{Deserialize, Serialize};

use crate::delta::Replicate;
use crate::error::Error;
use crate::handle::ActorId;

/// Where a trace struck.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Replicate)]
#[non_exhaustive]
pub struct Hit {
    /// The actor that was struck, if one was.
    pub actor: Option<ActorId>,
    /// The point.
    pub point: [f32; 3],
    /// The surface's normal there.
    pub normal: [f32; 3],
}

impl Hit {
    /// A hit at a point, on an actor or on scenery.
    pub fn new(
        actor: Option<ActorId>,
        point: impl Into<[f32; 3]>,
        normal: impl Into<[f32; 3]>,
    ) -> Self {
        Self {
            actor,
            point: point.into(),
            normal: normal.into(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_point(self.point).and(check_point(self.normal))
    }
}

pub(crate) fn check_point(point: [f32; 3]) -> Result<(), Error> {
    if point.iter().all(|x| x.is_finite()) {
        Ok(())
    } else {
        Err(Error::not_finite("a coordinate"))
    }
}
