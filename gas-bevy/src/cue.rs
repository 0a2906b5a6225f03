//! Hands each cue to the systems that observe its tag.

use bevy_ecs::{prelude::*, system::SystemId};
use gas_core::{Cue, CuePhase, Event as Happened, Tag};

use crate::{GasEvent, GasWorld};

/// What a system given to [`observe_cue`](crate::GasSetupExt::observe_cue) takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CueEvent {
    /// The entity that it plays on.
    pub entity: Entity,
    /// Whether it begins, ends or plays once.
    pub phase: CuePhase,
    /// Its tag, magnitude, location and the rest.
    pub cue: Cue,
}

#[derive(Resource, Default)]
pub(crate) struct CueObservers(pub(crate) Vec<(Tag, SystemId<In<CueEvent>>)>);

pub(crate) fn play(ecs: &mut World, heard: &GasEvent) {
    if let Happened::Cue { phase, cue, .. } = &heard.event {
        for system in nearest(ecs, cue.tag()).unwrap_or_default() {
            let event = CueEvent {
                entity: heard.entity,
                phase: *phase,
                cue: cue.clone(),
            };
            if let Err(error) = ecs.run_system_with(system, event) {
                tracing::warn!(cue = %cue.tag(), %error, "the system that observes a cue failed");
            }
        }
    }
}

/// The observers of a tag, or else of its nearest ancestor that has any.
fn nearest(ecs: &World, tag: Tag) -> Option<Vec<SystemId<In<CueEvent>>>> {
    let (observers, gas) = (
        &ecs.get_resource::<CueObservers>()?.0,
        ecs.get_resource::<GasWorld>()?,
    );
    let of = |tag: Tag| {
        observers
            .iter()
            .filter(move |observer| observer.0 == tag)
            .map(|observer| observer.1)
    };
    let mut lineage = std::iter::successors(Some(tag), |&tag| gas.schema().parent(tag));
    lineage
        .find(|&tag| of(tag).next().is_some())
        .map(|tag| of(tag).collect())
}
