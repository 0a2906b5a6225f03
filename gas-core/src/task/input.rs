//! Waiting for the player, and for the client.

use serde::{Deserialize, Serialize};

use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::payload::Payload;
use crate::save::Shift;
use crate::time::{Interval, ticks, ticks_since};

/// The task of [`AbilityCx::wait_press`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitPress {
    pub(crate) since: u64,
}

impl Task for WaitPress {
    const NAME: &str = "gas.press";
    type Output = Interval;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<Interval>, Error> {
        match wake {
            Wake::Start => {
                self.since = cx.now();
                if !cx.take_buffered_press() {
                    return Ok(Poll::Pending);
                }
            }
            Wake::Pressed => {}
            _ => return Ok(Poll::Pending),
        }
        let waited = ticks_since(self.since, cx.now());
        self.since = cx.now();
        cx.interval(ticks(waited as f64)).map(Poll::Ready)
    }

    fn __shift(&mut self, shift: &Shift) {
        self.since = shift.past(self.since);
    }
}

/// The task of [`AbilityCx::wait_recast`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitRecast {
    press: WaitPress,
}

impl Task for WaitRecast {
    const NAME: &str = "gas.recast";
    type Output = Interval;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<Interval>, Error> {
        if matches!(wake, Wake::Start) {
            self.press.since = cx.now();
        }
        if cx.raw.run.blocks_recast(cx.raw.who, cx.raw.position) {
            return Ok(Poll::Pending);
        }
        self.press.poll(cx, wake)
    }

    fn __shift(&mut self, shift: &Shift) {
        self.press.__shift(shift);
    }
}

/// The task of [`AbilityCx::wait_release`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaitRelease;

impl Task for WaitRelease {
    const NAME: &str = "gas.release";
    type Output = Interval;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<Interval>, Error> {
        let held = match wake {
            Wake::Start if cx.started_by_input() && cx.input_held().is_none() => 0,
            Wake::Released(held) => held,
            _ => return Ok(Poll::Pending),
        };
        cx.interval(ticks(held as f64)).map(Poll::Ready)
    }
}

/// Starts the server's wait for a client, and fails when that has run out.
pub(super) fn mind_timeout(cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<(), Error> {
    let again = cx.follows_client() && cx.repeats();
    match wake {
        Wake::Timer => return Err(Error::TimedOut),
        Wake::Start if cx.follows_client() || cx.misses_client() => cx.wait_for_client(),
        Wake::HandedOver if cx.misses_client() && !cx.has_timer() => cx.wait_for_client(),
        Wake::Message(_) | Wake::Confirmed | Wake::Declined if again => cx.wait_for_client(),
        _ => {}
    }
    Ok(())
}

/// The task of [`AbilityCx::wait_confirm`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaitConfirm;

impl Task for WaitConfirm {
    const NAME: &str = "gas.confirm";
    type Output = bool;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<bool>, Error> {
        mind_timeout(cx, wake)?;
        Ok(match wake {
            Wake::Confirmed => Poll::Ready(true),
            Wake::Declined => Poll::Ready(false),
            _ => Poll::Pending,
        })
    }
}

/// The task of [`AbilityCx::wait_sync`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaitSync;

impl Payload for WaitSync {
    const NAME: &str = "gas.sync";
}

impl Task for WaitSync {
    const NAME: &str = "gas.sync";
    type Output = ();

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<()>, Error> {
        mind_timeout(cx, wake)?;
        match wake {
            Wake::Start if !cx.follows_client() => cx.send_to_server(self).map(Poll::Last),
            Wake::Message(_) | Wake::HandedOver => Ok(Poll::Last(())),
            _ => Ok(Poll::Pending),
        }
    }
}

/// Waiting for the player.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for the ability's input to be pressed, and gives the time waited. A buffered press counts at once.
    pub fn wait_press(&mut self) -> Wait<'_, 'a, A, WaitPress> {
        self.wait(WaitPress { since: 0 })
    }

    /// Like [`wait_press`](Self::wait_press), but a press does not count while a tag, an effect or
    /// another ability would block this one from starting. Its own tags do not block it.
    pub fn wait_recast(&mut self) -> Wait<'_, 'a, A, WaitRecast> {
        self.wait(WaitRecast {
            press: WaitPress { since: 0 },
        })
    }

    /// Waits for the ability's input to be released, and gives the time that it was held. If the
    /// press that started the ability is already over, it fires at once with no time.
    pub fn wait_release(&mut self) -> Wait<'_, 'a, A, WaitRelease> {
        self.wait(WaitRelease)
    }

    /// Waits for the player to confirm, which gives `true`, or to decline, which gives `false`.
    pub fn wait_confirm(&mut self) -> Wait<'_, 'a, A, WaitConfirm> {
        self.wait(WaitConfirm)
    }

    /// Has the server wait until the client has come this far. The client goes on at once.
    pub fn wait_sync(&mut self) -> Wait<'_, 'a, A, WaitSync> {
        self.wait(WaitSync)
    }
}
