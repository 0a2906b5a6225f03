//! A client showing the server's one-shot cues, apart from those that it predicted.

use crate::cue::CuePhase;
use crate::handle::Id;
use crate::net::shared::message::OneShot;
use crate::runtime::Run;

impl Run<'_> {
    /// Shows all the waiting cues, or with `early` those that must come before their actor's update.
    pub(super) fn show_one_shots(&mut self, early: bool) {
        let Some(replica) = self.store.replica_mut() else {
            return;
        };
        let mut one_shots = std::mem::take(&mut replica.one_shots);
        one_shots.retain(|one_shot| {
            let waits =
                self.is_ahead_of_view(one_shot) || (early && !self.precedes_update(one_shot));
            if !waits {
                self.show_one_shot(one_shot);
            }
            waits
        });
        self.store
            .with_replica(|replica| replica.one_shots = one_shots);
    }

    /// Whether the update may take away the cue's actor, or the lasting cue that it is a period of.
    fn precedes_update(&self, one_shot: &OneShot) -> bool {
        let Some(who) = self.store.find(one_shot.actor) else {
            return false;
        };
        let (generation, tag) = (one_shot.actor.generation.get(), one_shot.cue.tag);
        let confirmed = self.store.confirmed(who);
        let goes = confirmed.is_none_or(|confirmed| confirmed.image.generation != generation);
        let lasts = self.state(who).cues.iter().any(|live| live.cue.tag == tag);
        goes || (one_shot.since.is_none() && lasts)
    }

    fn show_one_shot(&mut self, one_shot: &OneShot) {
        let found = self.store.find(one_shot.actor);
        let Some(who) = found.filter(|_| self.store.see_first(one_shot.id)) else {
            return;
        };
        if one_shot.since.is_none() {
            return self.announce_cue(who, CuePhase::Executed, &one_shot.cue);
        }
        // An older update that still has it may be on its way.
        self.store.mark_seen(shown_whole(one_shot.id));
        for phase in [CuePhase::OnActive, CuePhase::WhileActive, CuePhase::Removed] {
            self.announce_cue(who, phase, &one_shot.cue);
        }
    }
}

/// Stands, among the ids seen, for a lasting cue that was shown whole from a one-shot.
pub(super) fn shown_whole(cue: Id) -> Id {
    cue.child(u64::MAX)
}
