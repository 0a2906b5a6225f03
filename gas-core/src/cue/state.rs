//! How an actor's lasting cues are sent, announced and saved.

use super::{Cue, CuePhase, LiveCue};
use crate::delta::{DecodeError, Replicate};
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex, Id};
use crate::net::Viewer;
use crate::net::{Meter, TrackedList};
use crate::payload::AnyPayload;
use crate::runtime::{ActorRef, Run};
use crate::save::{Arrival, LoadError, NameKind, Names, Restoring, record, require_distinct};
use crate::schema::SchemaData;
use crate::state::{Diff, Part, Received, Roster, Row, walled};

walled! {
/// Oldest first.
Cues(pub(super) Roster<LiveCue>) }

impl Row for LiveCue {
    type Group = ();

    #[inline]
    fn key(&self) -> u64 {
        self.id.0
    }
}

record! {
    SavedCue {
        id: Id,
        since: u64,
        cue: Cue,
    }
}

impl<'w> ActorRef<'w> {
    fn shared_cues(self, viewer: Option<Viewer>) -> impl Iterator<Item = &'w LiveCue> {
        let shown = move |cue: &Cue| {
            viewer.is_none_or(|viewer| self.view.schema.shows_tag(cue.tag, viewer))
        };
        self.state
            .cues
            .iter()
            .filter(move |live| !live.cue.local && shown(&live.cue))
    }
}

impl Part for Cues {
    type Sent = TrackedList<(Id, CueImage)>;
    type Saved = Vec<SavedCue>;

    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
        let shared = actor.shared_cues(Some(viewer));
        let images =
            shared.map(|live| (live.id, CueImage::of(actor.view.schema, &live.cue, viewer)));
        sent.follow(version, images, |cue| cue.0)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        let mut cues = received.values();
        cues.try_for_each(|(_, cue)| cue.restore(schema).map(drop))
    }

    fn install(
        run: &mut Run<'_>,
        who: ActorIndex,
        received: &Received<Self>,
        since: u64,
        before: &Self,
    ) {
        run.store.change::<Self>(who).0.clear();
        for &(id, ref image) in received.values() {
            if let Ok(cue) = image.restore(run.schema)
                && !run.store.has_shown_whole(id)
            {
                let live = LiveCue { id, since, cue };
                run.store.change::<Self>(who).0.push(live);
            }
        }
        let local = before.iter().filter(|live| live.cue.local);
        local.for_each(|live| run.store.change::<Self>(who).0.push(live.clone()));
    }

    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>) {
        for LiveCue { id, cue, .. } in actor.shared_cues(viewer) {
            let magnitude = viewer.map_or(cue.magnitude, |viewer| cue.magnitude_for(viewer));
            let tag = actor.view.schema.tags.named(cue.tag);
            lines.push(format!("{tag} {id:?} of {magnitude}"));
        }
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        let (who, before) = (diff.who, &diff.before.cues);
        for old in before.iter() {
            if !run
                .state(who)
                .cues
                .get(old.id.0)
                .is_some_and(|new| new.is(old))
            {
                diff.differs(old.id.0);
                run.announce_cue(who, CuePhase::Removed, &old.cue);
            }
        }
        for i in 0..run.state(who).cues.places().len() {
            let Some(new) = &run.state(who).cues.places()[i] else {
                continue;
            };
            if let Some(old) = before.get(new.id.0).filter(|old| old.is(new)) {
                if old.cue != new.cue {
                    run.announce_revised_cue(who, &new.cue.clone());
                }
                continue;
            }
            let LiveCue { id, cue, .. } = new.clone();
            diff.differs(id.0);
            let was_in_sight = diff.before.head.sight() == run.state(who).head.sight();
            if run.store.see_first(id) && !diff.is_first() && was_in_sight {
                run.announce_cue(who, CuePhase::OnActive, &cue);
            }
            run.announce_cue(who, CuePhase::WhileActive, &cue);
        }
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let save = |LiveCue { id, since, cue }| {
            names.add_tag(cue.tag);
            SavedCue { id, since, cue }
        };
        Ok(actor.state.cues.iter().cloned().map(save).collect())
    }

    fn carry(saved: &mut Self::Saved, to: &mut Arrival<'_>) {
        saved
            .iter_mut()
            .for_each(|cue| cue.since = to.shift.tick(cue.since));
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        require_distinct(saved.iter().map(|cue| cue.id))?;
        for SavedCue { id, since, cue } in saved {
            let found = to.run.schema.tags.find(cue.tag);
            let tag = to.find(NameKind::Tag, cue.tag.hash, found)?;
            if tag.is_some() && !to.dropped.contains(&id) {
                cue.check(to.run.schema).map_err(LoadError::damaged)?;
                let cues = &mut to.run.store.change::<Self>(who).0;
                cues.push(LiveCue { id, since, cue });
            }
        }
        Ok(())
    }

    fn measure(sent: &Self::Sent, meter: &mut Meter<'_>) {
        sent.measure(meter, "cue", |schema, cue| schema.name_of_code(cue.1.tag));
    }
}

/// A cue as it travels.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct CueImage {
    tag: u32,
    instigator: Option<ActorId>,
    magnitude: f32,
    level: Option<f32>,
    location: Option<[f32; 3]>,
    payload: Option<AnyPayload>,
}

impl CueImage {
    pub(crate) fn of(schema: &SchemaData, cue: &Cue, viewer: Viewer) -> Self {
        let tag = schema.tags.find(cue.tag);
        Self {
            tag: tag.map_or(u32::MAX, |id| schema.tag_code(id)),
            instigator: cue.instigator,
            magnitude: cue.magnitude_for(viewer),
            level: cue.level,
            location: cue.location,
            payload: (!cue.payload.is_none()).then(|| cue.payload.clone()),
        }
    }

    pub(crate) fn restore(&self, schema: &SchemaData) -> Result<Cue, DecodeError> {
        let tag = schema.tags.info(schema.tag_of_code(self.tag)?).tag.id;
        let cue = Cue {
            instigator: self.instigator,
            magnitude: self.magnitude,
            level: self.level,
            location: self.location,
            payload: self.payload.clone().unwrap_or_default(),
            ..Cue::new(tag)
        };
        cue.check(schema).map_err(|_| DecodeError::invalid("cue"))?;
        Ok(cue)
    }
}
