//! What is playing in a slot: an anchor from which the position at any tick follows. It changes
//! only when someone steers it, so it replicates and replays cheaply.

use smallvec::SmallVec;

use super::def::Timeline;
use super::steering::{Steered, Steerer};
use super::{Montages, Play};
use crate::cue::Reach;
use crate::delta::Replicate;
use crate::error::{Error, InvalidKind};
use crate::handle::{ActorId, ActorIndex, Id, PlayHandle};
use crate::id::MontageId;
use crate::runtime::{ActorRef, Op, Run, View};
use crate::schema::SchemaData;
use crate::time::{FORGIVEN, Fine, Interval, LAST_TICK, LONGEST, fine, scale};

/// What follows a section, in place of what the montage says: another, or with `None` the end.
pub(crate) type Links = SmallVec<[(u16, Option<u16>); 2]>;

pub(super) fn link(links: &mut Links, from: u16, to: Option<u16>) {
    links.retain(|link| link.0 != from);
    links.push((from, to));
}

/// The section after this one.
pub(super) fn follow(links: &Links, timeline: &Timeline, section: u16) -> Option<u16> {
    let link = links.iter().find(|link| link.0 == section);
    link.map_or(timeline.section(section).next, |link| link.1)
}

#[derive(Clone, Debug, Default, PartialEq, Replicate)]
pub(crate) struct Playing {
    pub(super) id: Id,
    pub(super) montage: u32,
    pub(super) slot: u8,
    pub(super) rate: f32,
    /// It was at `position` on `tick`.
    pub(super) tick: u64,
    pub(super) position: Fine,
    /// How often it has been moved by a jump, to tell one from a change of rate.
    pub(super) jumps: u32,
    pub(super) links: Links,
    pub(super) steered: Option<Steered>,
    pub(super) stopped: bool,
    pub(crate) local: bool,
}

impl Playing {
    /// Its id, and the tick at which it was last started or steered.
    pub(crate) fn anchor(&self) -> (Id, u64) {
        (self.id, self.tick)
    }

    pub(super) fn timeline<'s>(&self, schema: &'s SchemaData) -> &'s Timeline {
        &schema.montages[self.montage as usize].1.timeline
    }

    /// What events call it.
    pub(super) fn name(&self, schema: &SchemaData) -> (MontageId, Id) {
        (schema.montages[self.montage as usize].0.id, self.id)
    }

    /// Whether it fits the schema, for one that came from outside.
    pub(super) fn is_valid(&self, schema: &SchemaData) -> bool {
        let Some((_, montage)) = schema.montages.get(self.montage as usize) else {
            return false;
        };
        let exists = |section: u16| usize::from(section) < montage.timeline.sections.len();
        let joins = |&(from, to): &(u16, Option<u16>)| exists(from) && to.is_none_or(exists);
        let fit = |rate, links: &Links| check_rate(rate).is_ok() && links.iter().all(joins);
        self.tick <= LAST_TICK
            && (0..=montage.timeline.length).contains(&self.position)
            && fit(self.rate, &self.links)
            && self.steered.iter().all(|own| fit(own.rate, &own.links))
    }

    /// The section that follows another, if any does.
    pub(super) fn after(&self, timeline: &Timeline, section: u16) -> Option<u16> {
        follow(&self.links, timeline, section)
    }

    /// Its section and position at a tick, unless it has completed by then.
    pub(super) fn locate(&self, timeline: &Timeline, tick: u64) -> Option<(u16, Fine)> {
        let elapsed = (fine(tick) - fine(self.tick)).clamp(0, LONGEST);
        let rate = if self.stopped { 0.0 } else { self.rate };
        let played = scale(elapsed, f64::from(rate));
        let mut section = timeline.section_at(self.position);
        let mut offset = self.position - timeline.section(section).start + played;
        // After as many hops as there are sections it is in a loop, whose whole turns can be skipped.
        let mut turn: Option<(u16, Fine)> = None;
        for hops in 0.. {
            let current = timeline.section(section);
            match turn {
                Some((first, before)) if first == section => {
                    (offset, turn) = (offset.max(0) % (before - offset), None)
                }
                None if hops == timeline.sections.len() => turn = Some((section, offset)),
                _ => {}
            }
            if offset < current.end - current.start - FORGIVEN {
                return Some((section, current.start + offset.max(0)));
            }
            offset -= current.end - current.start;
            section = self.after(timeline, section)?;
        }
        None
    }

    /// The anchor after a change at `tick`, or `None` if it is over by then.
    fn changed(&self, timeline: &Timeline, op: &MontageOp, by: Steerer, tick: u64) -> Option<Self> {
        // A step that hears of the last notify, on the very last tick, can still jump on from there.
        let ends_now = || tick > self.tick && self.locate(timeline, tick - 1).is_some();
        let position = match self.locate(timeline, tick) {
            _ if self.stopped => return None,
            Some((_, position)) => position,
            None if matches!(op, MontageOp::Jump(..)) && ends_now() => self.position,
            None => return None,
        };
        let mut new = self.clone();
        (new.tick, new.position) = (tick.max(self.tick), position);
        new.note_steering(op, by);
        match *op {
            MontageOp::Jump(_, section) => {
                // A section that does not exist leaves it invalid, for the caller to refuse.
                let section = timeline.sections.get(usize::from(section));
                new.position = section.map_or(-1, |section| section.start);
                new.jumps = new.jumps.wrapping_add(1);
            }
            MontageOp::Link(_, from, to) => link(&mut new.links, from, to),
            MontageOp::Unsteer(_) => {
                if let Some(own) = &new.steered {
                    (new.rate, new.links) = (own.rate, own.links.clone());
                }
            }
            MontageOp::Rate(_, rate) => new.rate = rate,
            MontageOp::Stop(_) | MontageOp::Play(_) => new.stopped = true,
        }
        Some(new)
    }
}

pub(crate) fn check_rate(rate: f32) -> Result<(), Error> {
    let wrong = || Error::invalid(format!("a montage's rate is from 0 to 100, not {rate}"));
    let in_range = (0.0..=100.0).contains(&rate);
    in_range.then_some(()).ok_or_else(wrong)
}

#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) enum MontageOp {
    Play(Playing),
    Stop(Id),
    Jump(Id, u16),
    Link(Id, u16, Option<u16>),
    Rate(Id, f32),
    /// Takes back the rate and the links that a client set.
    Unsteer(Id),
}

impl MontageOp {
    pub(crate) fn play(&self) -> Id {
        match *self {
            Self::Play(Playing { id, .. })
            | Self::Stop(id)
            | Self::Jump(id, _)
            | Self::Link(id, ..)
            | Self::Rate(id, _)
            | Self::Unsteer(id) => id,
        }
    }
}

/// A montage that has just been started.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Playback {
    handle: PlayHandle,
    length: Interval,
}

impl Playback {
    /// This playing of it.
    pub fn handle(&self) -> PlayHandle {
        self.handle
    }

    /// The montage's whole length at this rate, or at rate 1 if it is paused.
    pub fn length(&self) -> Interval {
        self.length
    }
}

/// What an engine needs to pose a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MontageState<'w> {
    /// Which montage.
    pub montage: MontageId,
    /// This playing of it. The same montage played again has another.
    pub play: PlayHandle,
    /// Its rate.
    pub rate: f32,
    /// How far into the montage it is.
    pub position: Interval,
    /// The section that it is in.
    pub section: &'w str,
    /// The time over which to blend it in, or out if it is stopped.
    pub blend: Interval,
    /// Whether it has completed or was stopped.
    pub stopped: bool,
}

impl<'w> ActorRef<'w> {
    /// What plays, or last played, in a slot.
    pub fn montage(self, slot: u8) -> Option<MontageState<'w>> {
        let schema = self.view.schema;
        let playing = self.state.montages.in_slot(slot)?;
        let timeline = playing.timeline(schema);
        let place = playing.locate(timeline, self.view.store.effective_tick);
        let stopped = playing.stopped || place.is_none();
        let (section, position) = place.unwrap_or_else(|| {
            let first = timeline.section_at(playing.position);
            let next = |&section: &u16| playing.after(timeline, section);
            let path = std::iter::successors(Some(first), next);
            let last = path.take(timeline.sections.len()).last().unwrap_or(first);
            (last, timeline.section(last).end)
        });
        let (actor, (montage, id)) = (self.id(), playing.name(schema));
        Some(MontageState {
            montage,
            play: PlayHandle { actor, id },
            rate: playing.rate,
            position: schema.interval(position),
            section: &timeline.section(section).name,
            blend: schema.interval(if stopped {
                timeline.blend_out
            } else {
                timeline.blend_in
            }),
            stopped,
        })
    }
}

impl<'w> View<'w> {
    pub(crate) fn playing(self, play: PlayHandle) -> Option<&'w Playing> {
        let who = self.store.find(play.actor)?;
        self.state(who).montages.with_id(play.id)
    }

    fn section(self, montage: u32, name: &str) -> Result<u16, Error> {
        let (id, montage) = &self.schema.montages[montage as usize];
        let missing = || Error::invalid(format!("the montage `{id}` has no section `{name}`"));
        montage.timeline.find_section(name).ok_or_else(missing)
    }

    fn section_of(self, play: PlayHandle, name: &str) -> Result<u16, Error> {
        self.store.index(play.actor)?;
        let replaced = || InvalidKind::StalePlay.because(format!("{play} has been replaced"));
        self.section(self.playing(play).ok_or_else(replaced)?.montage, name)
    }

    pub(crate) fn jump_op(self, play: PlayHandle, section: &str) -> Result<MontageOp, Error> {
        Ok(MontageOp::Jump(play.id, self.section_of(play, section)?))
    }

    pub(crate) fn link_op(
        self,
        play: PlayHandle,
        from: &str,
        to: Option<&str>,
    ) -> Result<MontageOp, Error> {
        let from = self.section_of(play, from)?;
        let to = to.map(|to| self.section_of(play, to)).transpose()?;
        Ok(MontageOp::Link(play.id, from, to))
    }
}

impl Run<'_> {
    pub(crate) fn play_montage(
        &mut self,
        who: ActorIndex,
        play: &Play,
        reach: Reach,
    ) -> Result<Playback, Error> {
        let montage = self.schema.montages.position(play.montage.hash);
        let montage = montage.ok_or_else(|| play.montage.unregistered())?;
        let (name, def) = &self.schema.montages[montage as usize];
        check_rate(play.rate)?;
        let section = match &play.section {
            Some(section) => self.view().section(montage, section)?,
            None => 0,
        };
        let what = || format!("the start of `{name}`");
        let start = play.start.at_least(0, self.schema.tick_rate, what)?;
        let position = def.timeline.section(section).start + start;
        if position >= def.timeline.length {
            let reason = format!("`{name}` would start after its end");
            return Err(Error::invalid(reason));
        }
        let (actor, id) = (self.store.id(who), self.fresh_id(who, play.montage.hash));
        let op = MontageOp::Play(Playing {
            id,
            montage,
            slot: play.slot,
            rate: play.rate,
            tick: self.store.effective_tick,
            position,
            local: reach == Reach::Local,
            ..Playing::default()
        });
        match reach {
            Reach::Local => self.change_montage(who, &op, Steerer::Trusted)?,
            Reach::Everyone => _ = self.submit_at(who, Op::Montage(op, Steerer::Trusted))?,
        }
        let rate = if play.rate > 0.0 { play.rate } else { 1.0 };
        let length = scale(def.timeline.length, 1.0 / f64::from(rate));
        let (handle, length) = (PlayHandle { actor, id }, self.schema.interval(length));
        Ok(Playback { handle, length })
    }

    pub(crate) fn steer_montage(&mut self, actor: ActorId, op: MontageOp) -> Result<(), Error> {
        self.steer_montage_as(actor, op, Steerer::Trusted)
    }

    pub(crate) fn steer_montage_as(
        &mut self,
        actor: ActorId,
        op: MontageOp,
        by: Steerer,
    ) -> Result<(), Error> {
        let who = self.store.index(actor)?;
        // The anchor still takes a jump on its last tick, but not once the end has been announced.
        if matches!(op, MontageOp::Jump(..)) && self.has_announced_end(who, op.play()) {
            return Ok(());
        }
        let playing = self.state(who).montages.with_id(op.play());
        if playing.is_some_and(|playing| playing.local) {
            return self.change_montage(who, &op, Steerer::Trusted);
        }
        self.submit_at(who, Op::Montage(op, by)).map(drop)
    }

    /// Steering what is over, or has been replaced, does nothing.
    pub(crate) fn change_montage(
        &mut self,
        who: ActorIndex,
        op: &MontageOp,
        by: Steerer,
    ) -> Result<(), Error> {
        let (schema, tick) = (self.schema, self.store.effective_tick);
        let new = match (op, self.state(who).montages.with_id(op.play())) {
            (MontageOp::Play(new), None) => Some(Playing {
                tick,
                ..new.clone()
            }),
            (MontageOp::Play(_), Some(_)) | (_, None) => None,
            (op, Some(old)) => old.changed(old.timeline(schema), op, by, tick),
        };
        let Some(new) = new else { return Ok(()) };
        check_rate(new.rate)?;
        if !new.is_valid(schema) {
            return Err(Error::invalid("the montage has no such section"));
        }
        self.store.touch(!u64::from(new.slot));
        let montages = &mut self.store.change::<Montages>(who).0;
        match montages.binary_search_by_key(&new.slot, |playing| playing.slot) {
            Ok(position) => montages[position] = new,
            Err(position) => montages.insert(position, new),
        }
        if !self.store.replaying {
            self.follow_montages(who, true);
        }
        Ok(())
    }
}
