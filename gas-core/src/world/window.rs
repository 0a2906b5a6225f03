//! Predicting, and declining to predict, from outside an ability.

use super::World;
use crate::ability::GameplayEvent;
use crate::error::{Error, Refusal};
use crate::handle::ActorId;
use crate::net::{Order, PredictionWindow};
use crate::runtime::{Mode, Window};

impl World {
    /// Predicts changes from outside an ability, under one key. The server's game gets `request` in
    /// [`Event::WindowOpened`](crate::Event::WindowOpened), and decides whether to make the same
    /// changes; if it does not, they are rolled back. On the authority, `changes` just runs.
    pub fn predict<R>(
        &mut self,
        actor: ActorId,
        request: impl Into<GameplayEvent>,
        changes: impl FnOnce(&mut Self) -> R,
    ) -> Result<R, Error> {
        let (who, request) = (self.store.index(actor)?, request.into());
        request.check(&self.schema.0)?;
        if self.is_authority() {
            return Ok(changes(self));
        }
        if self.store.actor(who).owner().is_none() {
            return Err(Refusal::NotOwner.into());
        }
        if self.store.is_paused() {
            return Err(Refusal::Paused.into());
        }
        let mut window = self.call(&mut (), |run| {
            let base = run.store.outer_window.key;
            run.command(who, Order::Window(request), base, None)?;
            Ok(run.store.window)
        })?;
        window.others = true;
        Ok(self.within(window, changes))
    }

    /// Makes, on the server, the changes that a client predicted, so that both give them the same handles.
    /// That holds the first time that a window is entered, while it is among the newest 4,096.
    pub fn in_window<R>(
        &mut self,
        window: PredictionWindow,
        changes: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let mut entered = Window::CLOSED;
        entered.origin = self.store.claim_window(window.origin).unwrap_or(0);
        entered.player = Some(window.player);
        self.within(entered, changes)
    }

    /// Runs code whose changes a client silently leaves to the server, instead of refusing or
    /// predicting them. On the authority it just runs.
    pub fn unpredicted<R>(&mut self, changes: impl FnOnce(&mut Self) -> R) -> R {
        let mut window = self.store.outer_window;
        window.mode = Mode::Discard;
        self.within(window, changes)
    }

    fn within<R>(&mut self, mut window: Window, changes: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.store.outer_window;
        if window.origin != outer.origin {
            window.made_from = self.store.made.len();
        }
        (self.store.outer_window, self.store.window) = (window, window);
        let result = changes(self);
        (self.store.outer_window, self.store.window) = (outer, outer);
        result
    }
}
