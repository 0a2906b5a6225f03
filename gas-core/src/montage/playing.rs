//! What is playing in a slot: an anchor from which the position at any tick follows. It changes
//! only when someone steers it, so it replicates and replays cheaply.

use smallvec::SmallVec;

use super::def::Timeline;
use super::steering::{Steered, Steerer};
use super::{Montages, Play};
use crate::cue::Reach;
use crate::delta::Replicate;
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex, Id, PlayHandle};
use crate::id::MontageId;
use crate::runtime::{ActorRef, Op, Run, View};
use crate::schema::SchemaData;
use crate::time::{FORGIVEN, Fine, Interval, LONGEST, fine, scale};

/// What follows a section, in place of what the montage says: another, or with `None` the end.
pub(crate) type Links = SmallVec<[(u16, Option<u16>); 2]>;

pub(super) fn link(links: &mut Links, from: u16, to: Option<u16>) {
    links.retain(|link| link.0 != from);
    links.push((from, to));
}

/// The section after this one.
pub(super) fn follow(links: &Links, timeline: &Timeline, section: u16) -> Option<u16> {
    let link = links.iter().find(|link| link.0 == section);
    link.map_or(timeline.sections[usize::from(section)].next, |link| link.1)
}

#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Playing {
    pub(crate) id: Id,
    pub(crate) montage: u32,
    pub(crate) slot: u8,
    pub(crate) rate: f32,
    /// It was at `position` on `tick`.
    pub(crate) tick: u64,
    pub(crate) position: Fine,
    /// How often it has been moved by a jump, to tell one from a change of rate.
    pub(crate) jumps: u32,
    pub(crate) links: Links,
    pub(crate) steered: Option<Steered>,
    pub(crate) stopped: bool,
    pub(crate) local: bool,
}

impl Playing {
    pub(crate) fn timeline<'s>(&self, schema: &'s SchemaData) -> &'s Timeline {
        &schema.montages[self.montage as usize].1.timeline
    }

    /// Whether it fits the schema, for one that came from outside.
    pub(crate) fn is_valid(&self, schema: &SchemaData) -> bool {
        schema
            .montages
            .get(self.montage as usize)
            .is_some_and(|(_, montage)| {
                let exists = |section: u16| usize::from(section) < montage.timeline.sections.len();
                let fit = |links: &Links| {
                    links
                        .iter()
                        .all(|&(from, to)| exists(from) && to.is_none_or(exists))
                };
                check_rate(self.rate).is_ok()
                    && self.tick <= crate::time::LAST_TICK
                    && (0..=montage.timeline.length).contains(&self.position)
                    && fit(&self.links)
                    && self
                        .steered
                        .as_ref()
                        .is_none_or(|own| check_rate(own.rate).is_ok() && fit(&own.links))
            })
    }

    pub(crate) fn after(&self, timeline: &Timeline, section: u16) -> Option<u16> {
        follow(&self.links, timeline, section)
    }

    /// Its section and position at a tick, unless it has completed by then.
    pub(crate) fn locate(&self, timeline: &Timeline, tick: u64) -> Option<(u16, Fine)> {
        let played = if self.stopped {
            0
        } else {
            scale(
                (fine(tick) - fine(self.tick)).clamp(0, LONGEST),
                f64::from(self.rate),
            )
        };
        let mut section = timeline.section_at(self.position);
        let mut offset = self.position - timeline.sections[usize::from(section)].start + played;
        // After as many hops as there are sections it is in a loop, whose whole turns can be skipped.
        let mut turn: Option<(u16, Fine)> = None;
        for hops in 0.. {
            let current = &timeline.sections[usize::from(section)];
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
}

pub(crate) fn check_rate(rate: f32) -> Result<(), Error> {
    if (0.0..=100.0).contains(&rate) {
        Ok(())
    } else {
        Err(Error::invalid(format!(
            "a montage's rate is from 0 to 100, not {rate}"
        )))
    }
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
#[derive(Clone, Copy, Debug)]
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
        let playing = self
            .state
            .montages
            .iter()
            .find(|playing| playing.slot == slot)?;
        let timeline = playing.timeline(schema);
        let place = playing.locate(timeline, self.view.store.effective_tick);
        let stopped = playing.stopped || place.is_none();
        let (section, position) = place.unwrap_or_else(|| {
            let first = timeline.section_at(playing.position);
            let path =
                std::iter::successors(Some(first), |&section| playing.after(timeline, section));
            let last = path.take(timeline.sections.len()).last().unwrap_or(first);
            (last, timeline.sections[usize::from(last)].end)
        });
        Some(MontageState {
            montage: schema.montages[playing.montage as usize].0.id,
            play: PlayHandle {
                actor: self.id(),
                id: playing.id,
            },
            rate: playing.rate,
            position: schema.interval(position),
            section: &timeline.sections[usize::from(section)].name,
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
        self.state(self.store.find(play.actor)?)
            .montages
            .iter()
            .find(|playing| playing.id == play.id)
    }

    fn section(self, montage: u32, name: &str) -> Result<u16, Error> {
        let (id, montage) = &self.schema.montages[montage as usize];
        montage
            .timeline
            .find_section(name)
            .ok_or_else(|| Error::invalid(format!("the montage `{id}` has no section `{name}`")))
    }

    fn section_of(self, play: PlayHandle, name: &str) -> Result<u16, Error> {
        self.store.index(play.actor)?;
        self.section(
            self.playing(play)
                .ok_or_else(|| Error::invalid(format!("{play} has been replaced")))?
                .montage,
            name,
        )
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
        Ok(MontageOp::Link(
            play.id,
            self.section_of(play, from)?,
            to.map(|to| self.section_of(play, to)).transpose()?,
        ))
    }
}

impl Run<'_> {
    pub(crate) fn play_montage(
        &mut self,
        who: ActorIndex,
        play: &Play,
        reach: Reach,
    ) -> Result<Playback, Error> {
        let montage = self
            .schema
            .montages
            .position(play.montage.hash)
            .ok_or_else(|| play.montage.unregistered())?;
        let (name, def) = &self.schema.montages[montage as usize];
        check_rate(play.rate)?;
        let section = play
            .section
            .as_deref()
            .map_or(Ok(0), |section| self.view().section(montage, section))?;
        let start = play.start.at_least(0, self.schema.tick_rate, || {
            format!("the start of `{name}`")
        })?;
        let position = def.timeline.sections[usize::from(section)].start + start;
        if position >= def.timeline.length {
            return Err(Error::invalid(format!(
                "`{name}` would start after its end"
            )));
        }
        let handle = PlayHandle {
            actor: self.store.id(who),
            id: self.fresh_id(who, play.montage.hash),
        };
        let (slot, rate, local) = (play.slot, play.rate, reach == Reach::Local);
        let op = MontageOp::Play(Playing {
            id: handle.id,
            montage,
            slot,
            rate,
            tick: self.store.effective_tick,
            position,
            jumps: 0,
            links: SmallVec::new(),
            steered: None,
            stopped: false,
            local,
        });
        if local {
            self.change_montage(who, &op, Steerer::Trusted)?
        } else {
            drop(self.submit_at(who, Op::Montage(op, Steerer::Trusted))?)
        }
        let length = scale(
            def.timeline.length,
            if rate > 0.0 {
                1.0 / f64::from(rate)
            } else {
                1.0
            },
        );
        Ok(Playback {
            handle,
            length: self.schema.interval(length),
        })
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
        if self
            .view()
            .playing(PlayHandle {
                actor,
                id: op.play(),
            })
            .is_some_and(|playing| playing.local)
        {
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
        let known = self
            .state(who)
            .montages
            .iter()
            .find(|playing| playing.id == op.play());
        let new = match (op, known) {
            (MontageOp::Play(playing), None) => Playing {
                tick,
                ..playing.clone()
            },
            (MontageOp::Play(_), Some(_)) | (_, None) => return Ok(()),
            (op, Some(old)) => {
                let timeline = old.timeline(schema);
                // A step that hears of the last notify, on the very last tick, can still jump on from there.
                let at_end = || {
                    let ends_now = tick > old.tick && old.locate(timeline, tick - 1).is_some();
                    (ends_now && matches!(op, MontageOp::Jump(..))).then_some(old.position)
                };
                let Some(position) = old
                    .locate(timeline, tick)
                    .map(|place| place.1)
                    .or_else(at_end)
                    .filter(|_| !old.stopped)
                else {
                    return Ok(());
                };
                let mut new = Playing {
                    tick: tick.max(old.tick),
                    position,
                    ..old.clone()
                };
                new.note_steering(op, by);
                match *op {
                    MontageOp::Jump(_, section) => {
                        new.position = timeline
                            .sections
                            .get(usize::from(section))
                            .map_or(-1, |section| section.start);
                        new.jumps = new.jumps.wrapping_add(1);
                    }
                    MontageOp::Link(_, from, to) => link(&mut new.links, from, to),
                    MontageOp::Unsteer(_) => {
                        if let Some(own) = &new.steered {
                            (new.rate, new.links) = (own.rate, own.links.clone());
                        }
                    }
                    MontageOp::Rate(_, rate) => new.rate = check_rate(rate).map(|()| rate)?,
                    MontageOp::Stop(_) | MontageOp::Play(_) => new.stopped = true,
                }
                new
            }
        };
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
