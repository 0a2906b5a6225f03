//! Playing a montage and hearing how it goes.

use serde::{Deserialize, Serialize};

use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::{ActorId, PlayHandle};
use crate::montage::{MontageSignal, Play};

/// The task of [`AbilityCx::wait_montage`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlayMontage {
    pub(crate) play: Play,
    pub(crate) playing: Option<PlayHandle>,
}

impl Task for PlayMontage {
    const NAME: &str = "gas.montage";
    type Output = MontageSignal;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::MONTAGES, None)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<MontageSignal>, Error> {
        if let Wake::Start = wake {
            self.playing = Some(cx.play_montage(self.play.clone())?.handle());
        }
        let Wake::Event(&Event::Montage { play, signal, .. }) = wake else {
            return Ok(Poll::Pending);
        };
        Ok(match signal {
            _ if Some(play) != self.playing || signal == MontageSignal::Started => Poll::Pending,
            _ if signal.is_end() => Poll::Last(signal),
            _ => Poll::Yield(signal),
        })
    }
}

/// Waiting for a montage.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Plays a montage after this step, and fires for each of its notifies, windows and its blending
    /// out, and a last time when it completes, is interrupted or is cancelled.
    pub fn wait_montage(&mut self, play: impl Into<Play>) -> Wait<'_, 'a, A, PlayMontage> {
        let (play, playing) = (play.into(), None);
        self.wait(PlayMontage { play, playing })
    }
}
