//! Having the engine spawn something, under an id that a client and the server share.

use serde::{Deserialize, Serialize};

use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::handle::SpawnHandle;
use crate::host::Request;
use crate::payload::{AnyPayload, Payload};
use crate::runtime::{Mode, Op};

/// Tells the engine to spawn something, such as a projectile. A predicting client and the server
/// each get one, with the same handle. If the prediction fails, the client gets
/// [`Event::SpawnCancelled`](crate::Event::SpawnCancelled).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spawn {
    /// Its id, and the actor whose ability spawns it.
    pub handle: SpawnHandle,
    /// What to spawn.
    pub what: AnyPayload,
    /// The tick at which it counts as spawned, which on a server can be a little in the past.
    pub tick: u64,
    /// Whether this is a client's own prediction, which may yet be cancelled.
    pub predicted: bool,
}

impl Request for Spawn {
    const NAME: &str = "Spawn";
    type Answer = ();
}

/// Spawning.
impl<A> AbilityCx<'_, A> {
    /// Has the engine spawn something, through a [`Spawn`] request.
    pub fn spawn(&mut self, what: &impl Payload) -> Result<SpawnHandle, Error> {
        self.spawn_any(AnyPayload::new(what))
    }

    /// [`spawn`](Self::spawn) for a payload that is already encoded.
    pub fn spawn_any(&mut self, what: AnyPayload) -> Result<SpawnHandle, Error> {
        self.spawn_for(what, false)
    }

    /// [`spawn`](Self::spawn), and every other client that sees the owner gets the [`Spawn`] request too.
    pub fn spawn_shared(&mut self, what: &impl Payload) -> Result<SpawnHandle, Error> {
        self.spawn_for(AnyPayload::new(what), true)
    }

    fn spawn_for(&mut self, what: AnyPayload, shared: bool) -> Result<SpawnHandle, Error> {
        what.check()?;
        let (who, predicted) = (self.raw.who, self.raw.run.store.logs_changes());
        let handle = SpawnHandle {
            actor: self.owner_id(),
            id: self.raw.run.fresh_id(who, 0x5a),
        };
        if !predicted || self.raw.run.store.window.mode != Mode::Discard {
            // A client that is behind may have heard of the server's already.
            if shared && !self.raw.run.store.see_first(handle.id) {
                return Ok(handle);
            }
            self.ask(Spawn {
                handle,
                what: what.clone(),
                tick: self.now(),
                predicted,
            })?;
            if shared {
                self.raw.run.share_spawn(who, handle.id, &what);
            }
            // A local ability has no prediction to cancel.
            _ = self.raw.run.submit_at(who, Op::Spawned(handle.id));
        }
        Ok(handle)
    }
}

/// The task of [`AbilityCx::wait_spawn`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitSpawn(pub(crate) AnyPayload);

impl Task for WaitSpawn {
    const NAME: &str = "gas.spawn";
    type Output = SpawnHandle;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<SpawnHandle>, Error> {
        if matches!(wake, Wake::Start) {
            cx.spawn_any(self.0.clone()).map(Poll::Last)
        } else {
            Ok(Poll::Pending)
        }
    }
}

/// Waiting for a spawn.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Has the engine spawn something after this step, and gives its handle.
    pub fn wait_spawn(&mut self, what: &impl Payload) -> Wait<'_, 'a, A, WaitSpawn> {
        self.wait(WaitSpawn(AnyPayload::new(what)))
    }
}
