//! Ability code on a client that needs a roll or a hidden value.

use super::{Ending, Side};
use crate::error::Error;
use crate::handle::{ActorIndex, Id};
use crate::runtime::{Mode, Run};

impl Run<'_> {
    /// Starts a step or a poll as predictable.
    #[inline]
    pub(crate) fn start_predicting(&mut self, who: ActorIndex, position: usize) {
        self.store.unpredictable.take();
        self.activation_mut(who, position).step_unpredictable = false;
    }

    /// If the ability code that is running has needed a roll or a hidden value, a client leaves the
    /// rest of its step to the server.
    #[inline(always)]
    pub(crate) fn note_unpredictable(&mut self) {
        if self.store.unpredictable.is_raised() {
            self.stop_predicting();
        }
    }

    #[cold]
    fn stop_predicting(&mut self) {
        let error = self.unknowable();
        self.store.fail_trial(&error);
        if self.store.window.activation != Id::NONE {
            let id = self.store.window.activation;
            let found = |&who: &ActorIndex| Some((who, self.running(who, id)?));
            if let Some((who, position)) = self.store.own_actors().iter().find_map(found)
                && self.activation(who, position).link.side == Side::Driver
            {
                let activation = self.activation_mut(who, position);
                (activation.link.unpredictable, activation.step_unpredictable) = (true, true);
                self.store.window.mode = Mode::Discard;
            }
        }
    }

    /// What an activation's code returned, unless it failed after needing what a client cannot know. The server's copy may well
    /// not, so this one just ends.
    #[inline(always)]
    pub(crate) fn excuse_unpredictable<T>(
        &mut self,
        who: ActorIndex,
        position: usize,
        result: Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        self.note_unpredictable();
        if result.is_err() && self.activation(who, position).step_unpredictable {
            let activation = self.activation_mut(who, position);
            activation.ending.get_or_insert(Ending::own(false));
            activation.link.guessed |= !matches!(result, Err(Error::Refused(_)));
            return None;
        }
        Some(result)
    }
}
