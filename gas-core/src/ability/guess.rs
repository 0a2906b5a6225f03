//! Ability code on a client that needs a roll or a hidden value.

use super::{Ending, Side};
use crate::Error;
use crate::handle::Id;
use crate::runtime::{Mode, Role, Run};

impl Run<'_> {
    /// Starts a step or a poll with nothing guessed.
    #[inline]
    pub(crate) fn forget_guess(&mut self, at: u32, position: usize) {
        self.w.guessed.take();
        self.activation_mut(at, position).guessing = false;
    }

    /// If the ability code that is running has needed a roll or a hidden value, a client leaves the
    /// rest of its step to the server.
    #[inline]
    pub(crate) fn note_guess(&mut self) {
        if self.w.guessed.take() && self.w.window.activation != Id::NONE {
            self.give_up_step();
        }
    }

    #[cold]
    fn give_up_step(&mut self) {
        let Role::Client(replica) = &self.w.role else {
            return;
        };
        let id = self.w.window.activation;
        let found = |&at: &u32| Some((at, self.running(at, id)?));
        if let Some((at, position)) = replica.own.iter().find_map(found)
            && self.activation(at, position).side == Side::Driver
        {
            let activation = self.activation_mut(at, position);
            (activation.guessed, activation.guessing) = (true, true);
            self.w.window.mode = Mode::Discard;
        }
    }

    /// What an activation's code returned, unless it failed after a guess. The server's copy may well
    /// not, so this one just ends.
    #[inline]
    pub(crate) fn excuse_guess<T>(
        &mut self,
        at: u32,
        position: usize,
        result: Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        self.note_guess();
        if result.is_err() && self.activation(at, position).guessing {
            let ending = &mut self.activation_mut(at, position).ending;
            ending.get_or_insert(Ending::own(false));
            return None;
        }
        Some(result)
    }
}
