//! A step showing cues and playing montages.

use super::AbilityCx;
use crate::ability::{AbilityResult, Bound, Side};
use crate::cue::Cue;
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex, CueHandle, PlayHandle};
use crate::montage::{MontageOp, Play, Playback};

/// Cues and montages.
impl<A> AbilityCx<'_, A> {
    fn own_cue(&self, mut cue: Cue) -> Cue {
        cue.instigator.get_or_insert(self.owner_id());
        cue.level.get_or_insert(self.level());
        cue
    }

    /// Adds a cue to the activation's trail, unless a client leaves it to the server.
    #[inline]
    fn note_cue(&mut self, who: ActorIndex, cue: &Cue) {
        if self.this().link.side != Side::Solo {
            self.raw.run.note_unpredictable();
            if !cue.local && !self.raw.run.leaves_to_server(who) {
                self.this_mut().link.trail.add_cue(cue.tag);
            }
        }
    }

    /// Shows a cue on the owner once.
    pub fn fire_cue(&mut self, cue: impl Into<Cue>) -> AbilityResult {
        self.fire_cue_on(self.owner_id(), cue)
    }

    /// Shows a cue on an actor once. An actor that is gone is skipped.
    pub fn fire_cue_on(&mut self, actor: ActorId, cue: impl Into<Cue>) -> AbilityResult {
        let (cue, reach) = (self.own_cue(cue.into()), self.reach());
        let who = self.raw.run.store.find(actor);
        who.map_or(Ok(()), |who| {
            self.note_cue(who, &cue);
            self.raw.run.request_cue(who, cue, reach)
        })
    }

    /// Shows a cue on the owner until it is removed or the ability ends.
    pub fn add_cue(&mut self, cue: impl Into<Cue>) -> Result<CueHandle, Error> {
        let (cue, reach) = (self.own_cue(cue.into()), self.reach());
        self.note_cue(self.raw.who, &cue);
        let added = self.raw.run.request_lasting_cue(self.raw.who, cue, reach);
        added.inspect(|&cue| self.bind(Bound::Cue(cue)))
    }

    /// Removes a lasting cue, if it is still there.
    pub fn remove_cue(&mut self, cue: CueHandle) -> AbilityResult {
        match self.raw.run.request_cue_removal(cue) {
            Err(Error::StaleActor { .. }) => Ok(()),
            other => other,
        }
    }

    /// Plays a montage on the owner, until it ends or the ability does.
    pub fn play_montage(&mut self, play: impl Into<Play>) -> Result<Playback, Error> {
        let reach = self.reach();
        let played = self.raw.run.play_montage(self.raw.who, &play.into(), reach);
        played.inspect(|playback| self.bind(Bound::Play(playback.handle())))
    }

    /// The last montage that this activation played, of those that have not been replaced.
    pub fn montage(&self) -> Option<PlayHandle> {
        self.this().bound.iter().rev().find_map(|&item| match item {
            Bound::Play(play) if item.is_live(self.raw.run.view()) => Some(play),
            _ => None,
        })
    }

    fn steer(
        &mut self,
        op: impl FnOnce(&Self, PlayHandle) -> Result<MontageOp, Error>,
    ) -> AbilityResult {
        let Some(play) = self.montage() else {
            return Ok(());
        };
        let op = op(self, play)?;
        self.raw.run.steer_montage(play.actor, op)
    }

    /// Stops its [`montage`](Self::montage), if it has one.
    pub fn stop_montage(&mut self) -> AbilityResult {
        self.steer(|_, play| Ok(MontageOp::Stop(play.id)))
    }

    /// Moves its [`montage`](Self::montage) to the start of a section.
    pub fn jump_to_section(&mut self, section: &str) -> AbilityResult {
        self.steer(|cx, play| cx.raw.run.view().jump_op(play, section))
    }

    /// Changes what follows a section of its [`montage`](Self::montage): another section, or with `None` the end.
    pub fn link_sections(&mut self, from: &str, to: Option<&str>) -> AbilityResult {
        self.steer(|cx, play| cx.raw.run.view().link_op(play, from, to))
    }

    /// Changes the rate of its [`montage`](Self::montage).
    pub fn set_montage_rate(&mut self, rate: f32) -> AbilityResult {
        self.steer(|_, play| Ok(MontageOp::Rate(play.id, rate)))
    }
}
