//! How an actor's montages are sent, announced and saved. A saved one may be restored on a
//! timeline that has changed.

use thin_vec::ThinVec;

use super::def::{Point, Timeline};
use super::playing::Links;
use super::steering::{Heard, Mark, Steered};
use super::{Cursor, MontageSignal, Playing};
use crate::delta::DecodeError;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorIndex, Id, PlayHandle};
use crate::id::{MontageId, Tag};
use crate::net::{TrackedList, expect};
use crate::runtime::{ActorRef, Run};
use crate::save::{LoadError, NameKind, Names, Restoring, record, require};
use crate::schema::SchemaData;
use crate::state::{Diff, Occasion, Part, Received, walled};
use crate::time::{Fine, LONGEST, TICK, fine};

walled! {
    /// By slot.
    Montages(pub(super) ThinVec<Playing>)
}

walled! {
    /// By slot.
    Cursors(pub(super) Vec<Cursor>)
}

/// Links, by the names of their sections.
type SavedLinks = Vec<(String, Option<String>)>;

record! {
    SavedMontage {
        id: Id,
        montage: MontageId,
        slot: u8,
        rate: f32,
        tick: u64,
        position: Fine,
        jumps: u32,
        links: SavedLinks,
        stopped: bool,
        local: bool,
        /// Absent once it is over.
        cursor: Option<SavedCursor>,
        steered: Option<SavedSteering>,
    }
}

record! {
    SavedCursor {
        seq: u64,
        time: Fine,
        position: Fine,
        section: String,
        /// How many of the points at `position` it has passed.
        passed: u32,
        /// The tags of its open windows.
        open: Vec<Tag>,
        blending: bool,
    }
}

record! {
    SavedSteering {
        rate: f32,
        links: SavedLinks,
        limited: bool,
        jumped: bool,
        heard: Vec<(Mark, Fine)>,
    }
}

impl Part for Montages {
    type Sent = TrackedList<Playing>;
    type Saved = Vec<SavedMontage>;

    fn send(actor: ActorRef<'_>, _: bool, sent: &mut Self::Sent, version: u32) -> bool {
        let shared = actor.state.montages.iter().filter(|playing| !playing.local);
        sent.follow_unordered(version, shared.cloned(), |playing| playing.slot)
    }

    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError> {
        let fits = |(i, playing): (usize, &Playing)| {
            let mut earlier = received.values().take(i);
            playing.is_valid(schema)
                && !playing.local
                && earlier.all(|other| other.slot != playing.slot && other.id != playing.id)
        };
        expect(
            received.len() <= 256 && received.values().enumerate().all(fits),
            "montage",
        )
    }

    fn install(
        run: &mut Run<'_>,
        who: ActorIndex,
        received: &Received<Self>,
        _: u64,
        before: &Self,
    ) {
        let montages = &mut run.store.change::<Self>(who).0;
        montages.clear();
        montages.extend(received.values().cloned());
        for local in before.iter().filter(|playing| playing.local) {
            montages.retain(|other| other.slot != local.slot || other.tick > local.tick);
            if montages.iter().all(|other| other.slot != local.slot) {
                montages.push(local.clone());
            }
        }
        montages.sort_unstable_by_key(|playing| playing.slot);
    }

    fn describe(actor: ActorRef<'_>, _: Option<bool>, lines: &mut Vec<String>) {
        let shared = actor.state.montages.iter().filter(|playing| !playing.local);
        lines.extend(shared.map(|playing| format!("{playing:?}")));
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        if let Occasion::Reload(_, local) = diff.occasion {
            return local
                .cursors
                .iter()
                .filter(|old| !old.done)
                .for_each(|old| run.announce_reloaded(diff, old));
        }
        let key = |playing: &Playing| (playing.id, playing.jumps, playing.stopped);
        for old in diff.before.montages.iter() {
            if run
                .state(diff.who)
                .montages
                .iter()
                .all(|new| key(new) != key(old))
            {
                diff.differs(!u64::from(old.slot));
            }
        }
        run.follow_montages(diff.who, !diff.is_first());
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        Ok(actor
            .state
            .montages
            .iter()
            .map(|playing| playing.save(actor, names))
            .collect())
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        require(
            saved.is_sorted_by(|a, b| a.slot < b.slot),
            "the slot of a montage",
        )?;
        saved
            .into_iter()
            .try_for_each(|montage| to.montage(who, montage))
    }
}

impl Run<'_> {
    /// Closes the windows that a reload has taken from a play, and ends one that it has dropped.
    fn announce_reloaded(&mut self, diff: &Diff<'_>, old: &Cursor) {
        let closings = |schema, cursor: &Cursor| -> Vec<MontageSignal> {
            let timeline = cursor.playing.timeline(schema);
            cursor
                .open
                .iter()
                .map(|&window| timeline.window_signal(window, false))
                .collect()
        };
        let (id, mut signals) = (old.playing.id, closings(diff.schema, old));
        match self
            .local(diff.who)
            .cursors
            .iter()
            .find(|new| new.playing.id == id)
        {
            Some(new) => signals.retain(|closing| !closings(self.schema, new).contains(closing)),
            None => signals.push(MontageSignal::Cancelled),
        }
        let montage = diff.schema.montages[old.playing.montage as usize].0.id;
        let play = PlayHandle {
            actor: self.store.id(diff.who),
            id,
        };
        for signal in signals {
            emit!(self, diff.who => Montage { montage, play, signal });
        }
    }

    /// Interrupts all that plays on an actor that is going.
    pub(crate) fn clear_montages(&mut self, who: ActorIndex) {
        self.store.change::<Montages>(who).0.clear();
        self.follow_montages(who, true);
    }
}

impl Playing {
    fn save<'w>(&self, actor: ActorRef<'w>, names: &mut Names<'w>) -> SavedMontage {
        #[rustfmt::skip]
let Self { id, montage, slot, rate, tick, position, jumps, ref links, ref steered, stopped, local } = *self;
        let (name, def) = &actor.view.schema.montages[montage as usize];
        names.add(NameKind::Montage, name.name());
        let Timeline {
            sections,
            points,
            windows,
            ..
        } = &def.timeline;
        let section = |section: u16| sections[usize::from(section)].name.clone();
        let named = |links: &Links| {
            links
                .iter()
                .map(|&(from, to)| (section(from), to.map(section)))
                .collect()
        };
        let cursor = actor
            .local()
            .cursors
            .iter()
            .find(|cursor| cursor.playing.id == id && !cursor.done);
        let save_cursor = |cursor: &Cursor| {
            let before = points.partition_point(|point| point.0 < cursor.position);
            SavedCursor {
                seq: cursor.seq,
                time: cursor.time,
                position: cursor.position,
                section: section(cursor.section),
                passed: cursor.point.saturating_sub(before as u32),
                open: cursor
                    .open
                    .iter()
                    .map(|&i| windows[usize::from(i)].0)
                    .collect(),
                blending: cursor.blending,
            }
        };
        let save_steering = |own: &Steered| SavedSteering {
            rate: own.rate,
            links: named(&own.links),
            limited: own.limited,
            jumped: own.jumped,
            heard: cursor.map_or(Vec::new(), |cursor| cursor.heard.0.to_vec()),
        };
        SavedMontage {
            id,
            montage: name.id,
            slot,
            rate,
            tick,
            position,
            jumps,
            links: named(links),
            stopped,
            local,
            cursor: cursor.map(save_cursor),
            steered: steered.as_ref().map(save_steering),
        }
    }
}

impl Restoring<'_, '_> {
    fn montage(&mut self, who: ActorIndex, saved: SavedMontage) -> Result<(), LoadError> {
        let (schema, hash) = (self.run.schema, saved.montage.hash);
        let Some(montage) = self.find(NameKind::Montage, hash, schema.montages.position(hash))?
        else {
            return Ok(());
        };
        let (run, changed) = (&mut *self.run, self.changed);
        let timeline = &schema.montages[montage as usize].1.timeline;
        let link = |(from, to): &(String, Option<String>)| {
            let to = to.as_deref().and_then(|to| timeline.find_section(to));
            Some((timeline.find_section(from)?, to))
        };
        let steered = |own: &SavedSteering| Steered {
            rate: own.rate,
            links: own.links.iter().filter_map(link).collect(),
            limited: own.limited,
            jumped: own.jumped,
        };
        let playing = Playing {
            id: saved.id,
            montage,
            slot: saved.slot,
            rate: saved.rate,
            tick: saved.tick,
            position: saved.position.min(timeline.length),
            jumps: saved.jumps,
            links: saved.links.iter().filter_map(link).collect(),
            steered: saved.steered.as_ref().map(steered),
            stopped: saved.stopped,
            local: saved.local,
        };
        let montages = &mut run.store.change::<Montages>(who).0;
        require(
            playing.is_valid(schema) && montages.iter().all(|other| other.id != playing.id),
            "a montage",
        )?;
        montages.push(playing.clone());
        let is_time =
            |time: &Fine| (-LONGEST..=fine(run.store.now) + TICK + LONGEST).contains(time);
        let heard = saved.steered.into_iter().flat_map(|own| own.heard);
        let heard = Heard(
            heard
                .filter(|(mark, time)| mark.is_in(timeline) && is_time(time))
                .collect(),
        );
        let mut cursor = Cursor {
            heard,
            ..Cursor::new(playing)
        };
        if let Some(saved) = saved.cursor {
            require(
                saved.position >= 0 && saved.seq <= run.store.seq && is_time(&saved.time),
                "a montage",
            )?;
            let position = saved.position.min(timeline.length);
            let holds_it = |&section: &u16| {
                timeline
                    .sections
                    .get(usize::from(section))
                    .is_some_and(|section| (section.start..=section.end).contains(&position))
            };
            cursor.section = timeline
                .find_section(&saved.section)
                .filter(holds_it)
                .unwrap_or_else(|| timeline.section_at(position));
            let points = |keep: fn(Fine, Fine) -> bool| {
                timeline
                    .points
                    .partition_point(|point| keep(point.0, position)) as u32
            };
            cursor.point = points(|at, position| at < position)
                .saturating_add(saved.passed)
                .min(points(|at, position| at <= position));
            for tag in saved.open {
                // Of the windows with this tag, one that is due to be open here comes first.
                let windows = (0..u16::MAX).zip(&timeline.windows);
                let passed = |wanted| {
                    timeline.points[..cursor.point as usize]
                        .iter()
                        .any(|point| point.1 == wanted)
                };
                let window = windows
                    .filter(|(i, window)| window.0 == tag && !cursor.open.contains(i))
                    .min_by_key(|&(i, _)| (passed(Point::Close(i)), !passed(Point::Open(i))));
                cursor.open.extend(window.map(|window| window.0));
            }
            (
                cursor.seq,
                cursor.time,
                cursor.position,
                cursor.blending,
                cursor.done,
            ) = (saved.seq, saved.time, position, saved.blending, false);
        }
        let cursors = &mut run.store.local_mut(who).cursors.0;
        cursors.push(cursor);
        let index = cursors.len() - 1;
        let (cursor, now) = (&run.local(who).cursors[index], run.store.now);
        if !changed && cursor.next_due(timeline) == Some(now) {
            // Only a cascade that ran out of room leaves one due.
            run.postpone_montage(who, cursor.seq);
        } else {
            run.schedule_cursor(who, index);
        }
        // A timeline that has changed can leave a little to catch up on, but no more.
        let earliest = run
            .store
            .now
            .saturating_sub(60 * u64::from(schema.tick_rate));
        require(
            run.local(who).cursors[index]
                .due
                .is_none_or(|due| due >= earliest),
            "the time of a montage",
        )?;
        Ok(())
    }
}
