//! Input: pressing, holding, buffering, confirming, and supplying targets.

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::{Attempt, Granted, Group, Hold, Instancing, TargetData, Trigger};
use crate::delta::Replicate;
use crate::error::{Error, InvalidKind};
use crate::handle::{ActorId, ActorIndex, Id};
use crate::runtime::Run;
use crate::task::{Stir, Stirred};
use crate::time::{due_tick, ticks_since};

/// The most inputs that an actor can hold down at once.
const MAX_HELD: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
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
    pub(super) remote: bool,
}

impl HeldInput {
    pub(super) fn new((input, since, remote): (u32, u64, bool)) -> Self {
        Self {
            input,
            since,
            remote,
        }
    }
}

/// A press that nothing could use yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferedPress {
    pub(crate) grant: Id,
    /// The last tick on which it counts.
    pub(crate) until: u64,
    pub(super) remote: bool,
}

impl BufferedPress {
    pub(super) fn new((grant, until, remote): (Id, u64, bool)) -> Self {
        Self {
            grant,
            until,
            remote,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub(crate) held: ThinVec<HeldInput>,
    pub(crate) buffered: ThinVec<BufferedPress>,
    pub(super) blocked: ThinVec<u32>,

    /// Whether the actor is in the store's `eager`.
    listed: bool,
}

impl Inputs {
    pub(super) fn is_held(&self, input: u32) -> bool {
        self.held.iter().any(|held| held.input == input)
    }

    #[inline]
    pub(super) fn unbuffer(&mut self, grant: Id) {
        if !self.buffered.is_empty() {
            self.buffered.retain(|press| press.grant != grant);
        }
    }

    pub(crate) fn block(&mut self, input: u32, blocked: bool) {
        self.blocked.retain(|&other| other != input);
        self.blocked.extend(blocked.then_some(input));
    }

    /// Whether there is anything for this machine to try each tick.
    pub(super) fn is_eager(&self) -> bool {
        self.held.iter().any(|held| !held.remote) || !self.buffered.is_empty()
    }
}

impl Run<'_> {
    pub(crate) fn signal_from_game(&mut self, actor: ActorId, signal: Signal) -> Result<(), Error> {
        let who = self.store.index(actor)?;
        self.store.require_control(who)?;
        let is_held = |input| self.local(who).inputs.is_held(input);
        match signal {
            Signal::Press(input) if is_held(input) => return Ok(()),
            Signal::Release(input) if !is_held(input) => return Ok(()),
            _ => {}
        }
        self.forward_signal(who, signal)?;
        let key = self.store.window.key;
        self.signal(who, signal, false)?;
        self.claim_resumed(key);
        Ok(())
    }

    pub(crate) fn signal(
        &mut self,
        who: ActorIndex,
        signal: Signal,
        remote: bool,
    ) -> Result<(), Error> {
        let (schema, tick) = (self.schema, self.store.effective_tick);
        let held = &mut self.store.local_mut(who).inputs.held;
        match signal {
            Signal::Press(input) => {
                if self.hold_input(who, input, remote)? {
                    self.press(who, input, remote);
                }
            }
            Signal::Release(input) => {
                if let Some(position) = held.iter().position(|held| held.input == input) {
                    let held = ticks_since(held.remove(position).since, tick);
                    let bound = |grant: &Granted| grant.input(schema) == Some(input);
                    self.stir_all(who, &Stir::Released(held), bound);
                }
            }
            Signal::Confirm => _ = self.stir_all(who, &Stir::Confirmed, |_| true),
            Signal::Decline => _ = self.stir_all(who, &Stir::Declined, |_| true),
        }
        Ok(())
    }

    /// Notes that an input is down, and says whether that is new.
    pub(crate) fn hold_input(
        &mut self,
        who: ActorIndex,
        input: u32,
        remote: bool,
    ) -> Result<bool, Error> {
        let since = self.store.effective_tick;
        let inputs = &mut self.store.local_mut(who).inputs;
        if inputs.is_held(input) {
            return Ok(false);
        }
        if inputs.held.len() >= MAX_HELD {
            let limit = format!("at most {MAX_HELD} inputs can be held at once");
            return Err(InvalidKind::OverLimit.because(limit));
        }
        inputs.held.push(HeldInput::new((input, since, remote)));
        Ok(true)
    }

    /// The inputs that are down, oldest first.
    pub(crate) fn held_inputs(&self, who: ActorIndex) -> SmallVec<[u32; 8]> {
        let held = self.local(who).inputs.held.iter();
        held.map(|held| held.input).collect()
    }

    fn press(&mut self, who: ActorIndex, input: u32, remote: bool) {
        let bound = self.state(who).grants.group(Group::Bound);
        let bound = bound.filter(|grant| grant.input(self.schema) == Some(input));
        let bound: SmallVec<[_; 4]> = bound.map(|it| (it.id, it.info(self.schema))).collect();
        for (id, info) in bound {
            if self.stir_all(who, &Stir::Pressed, |grant| grant.id == id) != Stirred::Ignored {
                continue;
            }
            // A client cannot tell whether a copy that runs on the server alone has used the press.
            let mut holds = self.state(who).holds.iter();
            let unseen =
                holds.any(|hold| hold.grant == id && self.running(who, hold.activation).is_none());
            let buffer = info.def.input_buffer.filter(|_| !unseen);
            if let Some(length) = buffer.and_then(|span| span.fine(self.schema.tick_rate)) {
                // It is buffered first, so that an ability that starts and then fails has used it up.
                let until = self.store.effective_tick + due_tick(length);
                let press = BufferedPress::new((id, until, remote));
                let inputs = &mut self.store.local_mut(who).inputs;
                inputs.unbuffer(id);
                inputs.buffered.push(press);
            }
            if !remote && self.activate_or_report(who, Attempt::by_input(id, false)) {
                self.store.local_mut(who).inputs.unbuffer(id);
            }
        }
        self.mind_inputs(who);
    }

    /// Has the actor's inputs tried each tick, if any need that.
    pub(super) fn mind_inputs(&mut self, who: ActorIndex) {
        let inputs = &mut self.store.local_mut(who).inputs;
        if inputs.is_eager() && !std::mem::replace(&mut inputs.listed, true) {
            self.store.eager.push(who);
        }
    }

    /// Tries again the abilities whose input is held or was pressed a moment ago.
    pub(crate) fn retry_inputs(&mut self) {
        // No ability can press an input, so the list gains nothing while it is out.
        let mut eager = std::mem::take(&mut self.store.eager);
        eager.sort_unstable();
        eager.dedup();
        eager.retain(|&who| self.retry_inputs_of(who));
        self.store.eager = eager;
    }

    /// Says whether the actor, which may be gone, had anything to try.
    fn retry_inputs_of(&mut self, who: ActorIndex) -> bool {
        let (now, grace) = (self.store.now, self.store.grace());
        let actor = self.store.actors.get_mut(who.get());
        let Some(inputs) = actor.and_then(|it| Some(&mut it.local.as_mut()?.inputs)) else {
            return false;
        };
        // A server keeps a remote press a little longer, for a late command to use.
        let counts = |it: &BufferedPress| it.until + if it.remote { grace } else { 0 } >= now;
        inputs.buffered.retain(counts);
        inputs.listed = inputs.is_eager();
        if !inputs.listed {
            return false;
        }
        for id in self.grants_in(who, Group::Bound, |_| true) {
            if (self.granted(who, id)).is_some_and(|grant| self.input_wants(who, grant)) {
                self.activate_or_report(who, Attempt::by_input(id, true));
                self.settle();
                self.report_cascade(who);
            }
        }
        true
    }

    fn input_wants(&self, who: ActorIndex, grant: &Granted) -> bool {
        let (inputs, info) = (&self.local(who).inputs, grant.info(self.schema));
        let held = || {
            let input = grant.input(self.schema);
            let pressed = |held: &HeldInput| !held.remote && Some(held.input) == input;
            // Holding starts runs side by side only where a cooldown spaces them.
            let overlaps =
                info.def.instancing != Instancing::PerActor && !info.cooldowns.is_empty();
            let is_spaced = |hold: &Hold| {
                let position = self.running(who, hold.activation);
                overlaps && position.is_some_and(|position| self.activation(who, position).cooled)
            };
            let mut holds = self.state(who).holds.iter();
            info.def.triggers.contains(&Trigger::InputHeld)
                && inputs.held.iter().any(pressed)
                && holds.all(|hold| hold.grant != grant.id || is_spaced(hold))
        };
        let buffered = |press: &BufferedPress| press.grant == grant.id && !press.remote;
        (inputs.buffered.iter().any(buffered) || held()) && !self.store.awaits_start(grant.id)
    }

    pub(crate) fn supply_target(
        &mut self,
        who: ActorIndex,
        target: &TargetData,
    ) -> Result<bool, Error> {
        target.check()?;
        self.forward_target(who, target)?;
        Ok(self.stir_all(who, &Stir::Target(target.clone()), |_| true) == Stirred::Resumed)
    }
}
