//! Cues: what to show and play. They are presentation only, and never affect the game.

mod state;

use std::collections::BTreeMap;

use crate::attribute::{Audience, HookCx};
use crate::error::Error;
use crate::event::{emit, tell_game};
use crate::handle::{ActorId, ActorIndex, CueHandle, Id};
use crate::id::Tag;
use crate::net::Viewer;
use crate::payload::{AnyPayload, Payload};
use crate::runtime::{ActorRef, Op, Run};
use crate::schema::{Schema, SchemaData};

pub(crate) use state::{CueImage, Cues, SavedCue};

/// What is happening to a cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CuePhase {
    /// It happens once.
    Executed,
    /// A lasting cue was seen to start. [`WhileActive`](Self::WhileActive) follows.
    OnActive,
    /// A lasting cue is there. A late joiner gets this alone.
    WhileActive,
    /// A lasting cue is over. It comes exactly once for each `WhileActive`.
    Removed,
}

/// Something to show or play on an actor. A [`Tag`] converts into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Cue {
    pub(crate) tag: Tag,
    pub(crate) instigator: Option<ActorId>,
    pub(crate) magnitude: f32,
    pub(crate) shown_to: ShownTo,
    pub(crate) level: Option<f32>,
    pub(crate) location: Option<[f32; 3]>,
    pub(crate) payload: AnyPayload,
    pub(crate) local: bool,
}

/// The clients that are sent a cue's magnitude; the rest get 0. It follows from an effect's
/// definition, so it is neither saved nor compared.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShownTo(pub(crate) Audience);

impl Default for ShownTo {
    fn default() -> Self {
        Self(Audience::All)
    }
}

impl PartialEq for ShownTo {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Cue {
    /// A cue with this tag.
    pub fn new(tag: Tag) -> Self {
        Self {
            tag,
            instigator: None,
            magnitude: 0.0,
            shown_to: ShownTo::default(),
            level: None,
            location: None,
            payload: AnyPayload::NONE,
            local: false,
        }
    }

    /// Sets who caused it. From an ability it defaults to the owner.
    pub fn with_instigator(mut self, instigator: ActorId) -> Self {
        self.instigator = Some(instigator);
        self
    }

    /// Sets its magnitude.
    pub fn with_magnitude(mut self, magnitude: f32) -> Self {
        (self.magnitude, self.shown_to) = (magnitude, ShownTo::default());
        self
    }

    /// Sets its level. From an ability it defaults to the ability's.
    pub fn with_level(mut self, level: f32) -> Self {
        self.level = Some(level);
        self
    }

    /// Sets where it is.
    pub fn with_location(mut self, location: impl Into<[f32; 3]>) -> Self {
        self.location = Some(location.into());
        self
    }

    /// Attaches the game's own data.
    pub fn with_payload(mut self, payload: &impl Payload) -> Self {
        self.payload = AnyPayload::new(payload);
        self
    }

    /// Keeps it on this machine.
    pub fn local(mut self) -> Self {
        self.local = true;
        self
    }

    /// Its tag.
    pub fn tag(&self) -> Tag {
        self.tag
    }

    /// Who caused it.
    pub fn instigator(&self) -> Option<ActorId> {
        self.instigator
    }

    /// Its magnitude. An effect's cue has that of its first modifier, or 0 on a client that is not
    /// sent that attribute, unless it is meta.
    pub fn magnitude(&self) -> f32 {
        self.magnitude
    }

    /// Its level.
    pub fn level(&self) -> f32 {
        self.level.unwrap_or(1.0)
    }

    /// Where it is. An effect's cue is where the effect hit.
    pub fn location(&self) -> Option<[f32; 3]> {
        self.location
    }

    /// The game's own data, if it is a `T`.
    pub fn payload<T: Payload>(&self) -> Option<T> {
        self.payload.get()
    }

    /// A copy whose tag prints by its name, even if it came as a hash.
    #[inline(always)]
    fn declared(&self, schema: &SchemaData) -> Self {
        let declared = schema.tags.find(self.tag);
        let tag = *declared.map_or(&self.tag, |id| &schema.tags.info(id).tag.id);
        Self {
            tag,
            payload: self.payload.clone(),
            ..*self
        }
    }

    /// Its magnitude as a client is told it.
    fn magnitude_for(&self, viewer: Viewer) -> f32 {
        let shown = self.shown_to.0.includes(viewer);
        if shown { self.magnitude } else { 0.0 }
    }

    fn check(&self, schema: &SchemaData) -> Result<(), Error> {
        let tag = schema.tags.id(self.tag)?;
        if !self.magnitude.is_finite() || !self.level().is_finite() {
            let what = format!("the magnitude or level of `{}`", schema.tags.info(tag).tag);
            return Err(Error::not_finite(what));
        }
        self.location.map_or(Ok(()), crate::hit::check_point)?;
        self.payload.check()
    }
}

impl From<Tag> for Cue {
    fn from(tag: Tag) -> Self {
        Self::new(tag)
    }
}

/// The game's handlers for cues, of any type, found by a cue's tag or its nearest parent.
#[derive(Clone, Debug)]
pub struct CueHandlers<H> {
    handlers: BTreeMap<Tag, H>,
}

impl<H> CueHandlers<H> {
    /// No handlers.
    pub fn new() -> Self {
        let handlers = BTreeMap::new();
        Self { handlers }
    }

    /// Sets the handler for a tag, and for its descendants that have none nearer.
    #[must_use]
    pub fn on(mut self, tag: Tag, handler: H) -> Self {
        self.handlers.insert(tag, handler);
        self
    }

    /// The handler for a tag.
    pub fn find(&mut self, schema: &Schema, tag: Tag) -> Option<&mut H> {
        let nearest = std::iter::successors(Some(tag), |&tag| schema.parent(tag))
            .find(|tag| self.handlers.contains_key(tag))?;
        self.handlers.get_mut(&nearest)
    }
}

impl<H> Default for CueHandlers<H> {
    fn default() -> Self {
        Self::new()
    }
}

/// Which machines show something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    Everyone,
    Local,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LiveCue {
    pub(crate) id: Id,
    pub(crate) since: u64,
    pub(crate) cue: Cue,
}

impl LiveCue {
    /// A reload can give an id to a cue with another tag, which is then another cue.
    fn is(&self, other: &Self) -> bool {
        (self.id, self.cue.tag) == (other.id, other.cue.tag)
    }
}

impl<'w> ActorRef<'w> {
    /// Its lasting cues, oldest first.
    pub fn cues(self) -> impl Iterator<Item = &'w Cue> {
        self.state.cues.iter().map(|live| &live.cue)
    }
}

impl<S> HookCx<'_, S> {
    /// Shows a cue on the target once. Its instigator defaults to the effect's.
    pub fn fire_cue(&mut self, cue: impl Into<Cue>) -> Result<(), Error> {
        let mut cue: Cue = cue.into();
        cue.check(self.raw.run.schema)?;
        cue.instigator = cue.instigator.or(self.source_id());
        self.raw.run.fire_cue(self.raw.who, cue, Reach::Everyone);
        Ok(())
    }
}

impl Run<'_> {
    pub(crate) fn request_cue(
        &mut self,
        who: ActorIndex,
        cue: Cue,
        reach: Reach,
    ) -> Result<(), Error> {
        cue.check(self.schema)?;
        if cue.local || reach == Reach::Local {
            self.fire_cue(who, cue, Reach::Local);
            return Ok(());
        }
        self.submit_at(who, Op::FireCue(cue)).map(drop)
    }

    pub(crate) fn request_lasting_cue(
        &mut self,
        who: ActorIndex,
        cue: Cue,
        reach: Reach,
    ) -> Result<CueHandle, Error> {
        cue.check(self.schema)?;
        let (actor, id) = (self.store.id(who), self.fresh_id(who, !cue.tag.hash));
        if cue.local || reach == Reach::Local {
            self.add_cue(who, id, cue, Reach::Local);
        } else {
            self.submit_at(who, Op::AddCue(id, cue))?;
        }
        Ok(CueHandle { actor, id })
    }

    pub(crate) fn request_cue_removal(&mut self, cue: CueHandle) -> Result<(), Error> {
        let who = self.store.index(cue.actor)?;
        let live = self.state(who).cues.get(cue.id.0);
        if live.is_some_and(|live| live.cue.local) {
            self.remove_cue(who, cue.id);
            return Ok(());
        }
        self.submit_at(who, Op::RemoveCue(cue.id)).map(drop)
    }

    pub(crate) fn announce_cue(&mut self, who: ActorIndex, phase: CuePhase, cue: &Cue) {
        let schema = self.schema;
        emit!(self, who => Cue { phase, cue: cue.declared(schema) });
    }

    pub(crate) fn fire_cue(&mut self, who: ActorIndex, cue: Cue, reach: Reach) {
        if reach == Reach::Local || cue.local || self.share_cue(who, &cue) {
            self.announce_cue(who, CuePhase::Executed, &cue);
        }
    }

    pub(crate) fn add_cue(&mut self, who: ActorIndex, id: Id, mut cue: Cue, reach: Reach) {
        if self.state(who).cues.get(id.0).is_some() {
            return;
        }
        cue.local |= reach == Reach::Local;
        self.store.mark_seen(id);
        self.store.touch(id.0);
        self.announce_cue(who, CuePhase::OnActive, &cue);
        self.announce_cue(who, CuePhase::WhileActive, &cue);
        let since = self.store.now;
        self.store
            .change::<Cues>(who)
            .0
            .push(LiveCue { id, since, cue });
    }

    /// Changes a lasting cue, if it is there, without starting it again.
    pub(crate) fn revise_cue(&mut self, who: ActorIndex, id: Id, change: impl FnOnce(&mut Cue)) {
        if let Some(live) = self.store.change::<Cues>(who).0.get_mut(id.0) {
            change(&mut live.cue);
        }
    }

    /// Tells the game what a lasting cue has become.
    pub(crate) fn announce_revised_cue(&mut self, who: ActorIndex, cue: &Cue) {
        let schema = self.schema;
        tell_game!(self, who => CueChanged { cue: cue.declared(schema) });
    }

    /// Makes `wanted` the only lasting cues among those with the `ids`, with no events, as in a load.
    pub(crate) fn restore_cues(&mut self, who: ActorIndex, ids: &[Id], wanted: Vec<LiveCue>) {
        let cues = &mut self.store.change::<Cues>(who).0;
        for id in ids {
            if cues
                .get(id.0)
                .is_some_and(|live| !wanted.iter().any(|new| new.is(live)))
            {
                cues.remove(id.0);
            }
        }
        for new in wanted {
            if cues.get(new.id.0).is_none() {
                cues.push(new);
            }
        }
    }

    pub(crate) fn remove_cue(&mut self, who: ActorIndex, id: Id) {
        if self.state(who).cues.get(id.0).is_some()
            && let Some(live) = self.store.change::<Cues>(who).0.remove(id.0)
        {
            self.store.touch(id.0);
            self.announce_cue(who, CuePhase::Removed, &live.cue);
            self.share_ended_cue(who, live);
        }
    }
}
