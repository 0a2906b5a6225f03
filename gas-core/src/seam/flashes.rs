//! A client showing the server's one-shot cues, apart from those that it predicted.

use crate::CuePhase;
use crate::handle::Id;
use crate::role::message::Flash;
use crate::runtime::Run;

impl Run<'_> {
    /// Shows all the waiting cues, or with `early` those that must come before their actor's update.
    pub(super) fn show_flashes(&mut self, early: bool) {
        let Some(replica) = self.w.replica_mut() else {
            return;
        };
        let mut flashes = std::mem::take(&mut replica.flashes);
        flashes.retain(|flash| {
            let waits = early && !self.precedes_update(flash);
            if !waits {
                self.show_flash(flash);
            }
            waits
        });
        if let Some(replica) = self.w.replica_mut() {
            replica.flashes = flashes;
        }
    }

    /// Whether the update may take away the cue's actor, or the lasting cue that it is a period of.
    fn precedes_update(&self, flash: &Flash) -> bool {
        let Some(at) = self.w.find(flash.actor) else {
            return false;
        };
        let confirmed = self.w.replica().and_then(|replica| replica.confirmed(at));
        let lasts = self
            .w
            .more(at)
            .cues
            .iter()
            .any(|live| live.cue.tag == flash.cue.tag);
        confirmed.is_none_or(|confirmed| confirmed.image.generation != flash.actor.generation.get())
            || (flash.since.is_none() && lasts)
    }

    fn show_flash(&mut self, flash: &Flash) {
        let Some(at) = self
            .w
            .find(flash.actor)
            .filter(|_| !self.w.has_seen(flash.id))
        else {
            return;
        };
        self.w.mark_seen(flash.id);
        if flash.since.is_none() {
            return self.announce_cue(at, CuePhase::Executed, &flash.cue);
        }
        // An older update that still has it may be on its way.
        self.w.mark_seen(flashed(flash.id));
        for phase in [CuePhase::OnActive, CuePhase::WhileActive, CuePhase::Removed] {
            self.announce_cue(at, phase, &flash.cue);
        }
    }
}

/// Stands, among the ids seen, for a lasting cue that was shown whole from a flash.
pub(super) fn flashed(cue: Id) -> Id {
    cue.child(u64::MAX)
}
