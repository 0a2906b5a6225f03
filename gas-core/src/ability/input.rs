//! Input: pressing, holding, buffering, confirming, and supplying targets.

use smallvec::SmallVec;

use super::{Attempt, Granted, Hold};
use crate::handle::Id;
use crate::role::Order;
use crate::runtime::Run;
use crate::task::{Stir, Stirred};
use crate::time::due_tick;
use crate::{ActorId, Error, Instancing, Refusal, TargetData, Trigger};

/// The most inputs that an actor can hold down at once.
const MAX_HELD: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, crate::Replicate)]
pub(crate) enum Signal {
    Press(u32),
    Release(u32),
    Confirm,
    Decline,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HeldInput {
    pub(crate) input: u32,
    pub(crate) since: u64,
    /// On a server: the owner's client pressed it, and makes the attempts to activate itself.
    pub(crate) remote: bool,
}

/// A press that nothing could use yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferedPress {
    pub(crate) grant: Id,
    /// The last tick on which it counts.
    pub(crate) until: u64,
    pub(crate) remote: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    pub(crate) held: Vec<HeldInput>,
    pub(crate) buffered: Vec<BufferedPress>,
    pub(crate) blocked: Vec<u32>,
    pub(crate) inhibited: bool,
}

impl Inputs {
    pub(crate) const NONE: Self = Self {
        held: Vec::new(),
        buffered: Vec::new(),
        blocked: Vec::new(),
        inhibited: false,
    };

    pub(crate) fn block(&mut self, input: u32, blocked: bool) {
        self.blocked.retain(|&other| other != input);
        self.blocked.extend(blocked.then_some(input));
    }

    /// Whether there is anything for this machine to try each tick.
    pub(crate) fn is_eager(&self) -> bool {
        self.held.iter().any(|held| !held.remote) || !self.buffered.is_empty()
    }
}

impl Run<'_> {
    pub(crate) fn signal_from_game(&mut self, actor: ActorId, signal: Signal) -> Result<(), Error> {
        let at = self.w.index(actor)?;
        if self.w.is_client() && self.w.actor(at).owner.is_none() {
            return Err(Refusal::NotOwner.into());
        }
        let is_held = |input| {
            self.w
                .local(at)
                .inputs
                .held
                .iter()
                .any(|held| held.input == input)
        };
        match signal {
            Signal::Press(input) if is_held(input) => return Ok(()),
            Signal::Release(input) if !is_held(input) => return Ok(()),
            _ => {}
        }
        if self.w.is_client() {
            let order = Order::Signal(signal);
            if self.w.is_paused() && !order.lets_go() {
                return Err(Refusal::Paused.into());
            }
            // It fails only with no connection, and then the server has let go of everything.
            _ = self.command(at, order, 0, None);
        }
        self.signal(at, signal, false)
    }

    pub(crate) fn signal(&mut self, at: u32, signal: Signal, remote: bool) -> Result<(), Error> {
        let tick = self.w.at;
        let held = &mut self.w.local_mut(at).inputs.held;
        match signal {
            Signal::Press(input) => {
                if self.hold_input(at, input, remote)? {
                    self.press(at, input, remote);
                }
            }
            Signal::Release(input) => {
                if let Some(position) = held.iter().position(|held| held.input == input) {
                    let held = tick.saturating_sub(held.remove(position).since);
                    self.stir_all(at, &Stir::Released(held), |grant| {
                        grant.input == Some(input)
                    });
                }
            }
            Signal::Confirm => _ = self.stir_all(at, &Stir::Confirmed, |_| true),
            Signal::Decline => _ = self.stir_all(at, &Stir::Declined, |_| true),
        }
        Ok(())
    }

    /// Notes that an input is down, and says whether that is new.
    pub(crate) fn hold_input(&mut self, at: u32, input: u32, remote: bool) -> Result<bool, Error> {
        let since = self.w.at;
        let held = &mut self.w.local_mut(at).inputs.held;
        if held.iter().any(|held| held.input == input) {
            return Ok(false);
        }
        if held.len() >= MAX_HELD {
            return Err(Error::invalid(format!(
                "at most {MAX_HELD} inputs can be held at once"
            )));
        }
        held.push(HeldInput {
            input,
            since,
            remote,
        });
        Ok(true)
    }

    /// The inputs that are down, oldest first.
    pub(crate) fn held_inputs(&self, at: u32) -> SmallVec<[u32; 8]> {
        self.w
            .local(at)
            .inputs
            .held
            .iter()
            .map(|held| held.input)
            .collect()
    }

    fn press(&mut self, at: u32, input: u32, remote: bool) {
        let bound = self
            .w
            .more(at)
            .grants
            .iter()
            .filter(|grant| grant.input == Some(input));
        for (id, info) in bound
            .map(|grant| (grant.id, grant.info(self.schema)))
            .collect::<SmallVec<[_; 4]>>()
        {
            if self.stir_all(at, &Stir::Pressed, |grant| grant.id == id) != Stirred::Ignored {
                continue;
            }
            // A client cannot tell whether a copy that runs on the server alone has used the press.
            let mut holds = self.w.more(at).holds.iter();
            let unseen =
                holds.any(|hold| hold.grant == id && self.running(at, hold.activation).is_none());
            let buffer = info.def.input_buffer.filter(|_| !unseen);
            if let Some(length) = buffer.and_then(|span| span.fine(self.schema.tick_rate)) {
                // It is buffered first, so that an ability that starts and then fails has used it up.
                let until = self.w.at + due_tick(length);
                let buffered = &mut self.w.local_mut(at).inputs.buffered;
                buffered.retain(|press| press.grant != id);
                buffered.push(BufferedPress {
                    grant: id,
                    until,
                    remote,
                });
            }
            let attempt = Attempt {
                by_input: true,
                ..Attempt::by_game(id)
            };
            if !remote && self.activate_or_report(at, attempt) {
                let buffered = &mut self.w.local_mut(at).inputs.buffered;
                buffered.retain(|press| press.grant != id);
            }
        }
        if let (true, Err(position)) = (
            self.w.local(at).inputs.is_eager(),
            self.w.eager.binary_search(&at),
        ) {
            self.w.eager.insert(position, at);
        }
    }

    /// Tries again the abilities whose input is held or was pressed a moment ago.
    pub(crate) fn retry_inputs(&mut self) {
        let mut next = 0;
        // Abilities can despawn actors, so the list is searched afresh each time.
        while let Some(&at) = self
            .w
            .eager
            .get(self.w.eager.partition_point(|&at| at < next))
        {
            next = at + 1;
            // A server keeps a remote press a little longer, for a late command to use.
            let (now, grace) = (self.w.now, self.w.grace());
            let inputs = &mut self.w.local_mut(at).inputs;
            inputs
                .buffered
                .retain(|press| press.until + if press.remote { grace } else { 0 } >= now);
            if !inputs.is_eager() {
                self.w.eager.retain(|&eager| eager != at);
                continue;
            }
            let grants = self
                .w
                .more(at)
                .grants
                .iter()
                .filter(|grant| grant.input.is_some());
            for id in grants.map(|grant| grant.id).collect::<SmallVec<[_; 8]>>() {
                if self
                    .granted(at, id)
                    .is_some_and(|grant| self.input_wants(at, grant))
                {
                    self.activate_or_report(
                        at,
                        Attempt {
                            by_input: true,
                            quiet: true,
                            ..Attempt::by_game(id)
                        },
                    );
                    self.settle();
                    self.report_cascade(at);
                }
            }
        }
    }

    fn input_wants(&self, at: u32, grant: &Granted) -> bool {
        let (inputs, info) = (&self.w.local(at).inputs, grant.info(self.schema));
        let held = || {
            let pressed = |held: &HeldInput| !held.remote && Some(held.input) == grant.input;
            // Holding starts runs side by side only where a cooldown spaces them.
            let overlaps =
                info.def.instancing != Instancing::PerActor && !info.cooldowns.is_empty();
            let is_spaced = |hold: &Hold| {
                let position = self.running(at, hold.activation);
                overlaps && position.is_some_and(|position| self.activation(at, position).cooled)
            };
            let mut holds = self.w.more(at).holds.iter();
            info.def.triggers.contains(&Trigger::InputHeld)
                && inputs.held.iter().any(pressed)
                && holds.all(|hold| hold.grant != grant.id || is_spaced(hold))
        };
        let buffered = |press: &BufferedPress| press.grant == grant.id && !press.remote;
        (inputs.buffered.iter().any(buffered) || held()) && !self.w.awaits_start(grant.id)
    }

    pub(crate) fn supply_target(&mut self, at: u32, target: &TargetData) -> Result<bool, Error> {
        target.check()?;
        self.forward_target(at, target)?;
        Ok(self.stir_all(at, &Stir::Target(target.clone()), |_| true) == Stirred::Resumed)
    }
}
