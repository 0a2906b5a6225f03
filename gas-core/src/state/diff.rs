//! An actor's state being replaced all at once, and the game being told the difference.

use smallvec::SmallVec;

use super::{ActorState, Local};
use crate::handle::ActorIndex;
use crate::save::Migration;
use crate::schema::SchemaData;

/// Why an actor's state was replaced.
#[derive(Clone, Copy)]
pub(crate) enum Occasion<'a> {
    /// It has come into a client's view.
    FirstSight,
    /// It has come from another world.
    Import,
    /// A client has rebuilt it. The keys are those of what the predictions which have just left
    /// the log had changed.
    Rebuilt(&'a [(ActorIndex, u64)]),
    /// The schema was swapped. This has what was local to the actor before.
    Reload(&'a Migration, &'a Local),
}

pub(crate) struct Diff<'a> {
    pub(crate) who: ActorIndex,
    pub(crate) occasion: Occasion<'a>,
    /// What the game last saw, and the schema that its numbers are in.
    pub(crate) before: &'a ActorState,
    pub(crate) schema: &'a SchemaData,
    /// Whether any difference has put a prediction right.
    pub(crate) corrected: bool,
    /// The `rep_notify` hooks to run once all is announced: each attribute, its old value, and
    /// whether it is a correction.
    pub(crate) notifies: SmallVec<[(u32, f32, bool); 8]>,
}

impl<'a> Diff<'a> {
    pub(crate) fn new(
        who: ActorIndex,
        occasion: Occasion<'a>,
        before: &'a ActorState,
        schema: &'a SchemaData,
    ) -> Self {
        Self {
            who,
            occasion,
            before,
            schema,
            corrected: false,
            notifies: SmallVec::new(),
        }
    }

    pub(crate) fn is_first(&self) -> bool {
        matches!(self.occasion, Occasion::FirstSight | Occasion::Import)
    }

    pub(crate) fn is_reload(&self) -> bool {
        matches!(self.occasion, Occasion::Reload(..))
    }

    /// Notes a difference in the thing with this key, and says whether a prediction had changed
    /// that thing, which makes it a correction and not just news.
    pub(crate) fn differs(&mut self, key: u64) -> bool {
        let predicted =
            matches!(self.occasion, Occasion::Rebuilt(keys) if keys.contains(&(self.who, key)));
        self.corrected |= predicted;
        predicted
    }
}
