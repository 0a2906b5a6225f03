//! How an actor's montages are sent, announced and saved. A saved one may be restored on a
//! timeline that has changed.

use thin_vec::ThinVec;

use super::cursor::Signals;
use super::def::{Point, Timeline};
use super::playing::Links;
use super::steering::{Heard, Mark, Steered};
use super::{Cursor, MontageSignal, Playing};
use crate::delta::DecodeError;
use crate::error::Error;
use crate::handle::{ActorIndex, Id};
use crate::id::{MontageId, Tag};
use crate::net::Viewer;
use crate::net::{TrackedList, expect};
use crate::runtime::{ActorRef, Run};
use crate::save::{Arrival, Departure, LoadError, NameKind, Names, Restoring, record, require};
use crate::schema::SchemaData;
use crate::state::{Diff, Occasion, Part, Received, walled};
use crate::time::{FORGIVEN, Fine, LONGEST, TICK, fine, scale};

walled! {
    /// By slot.
    Montages(pub(super) ThinVec<Playing>)
}

walled! {
    /// By slot.
    Cursors(pub(super) Vec<Cursor>)
}

impl Montages {
    /// Has a play happen so many ticks later.
    pub(crate) fn delay(&mut self, play: Id, ticks: u64) {
        self.0
            .iter_mut()
            .filter(|playing| playing.id == play)
            .for_each(|playing| playing.tick += ticks);
    }

    pub(crate) fn with_id(&self, id: Id) -> Option<&Playing> {
        self.iter().find(|playing| playing.id == id)
    }

    pub(super) fn in_slot(&self, slot: u8) -> Option<&Playing> {
        self.iter().find(|playing| playing.slot == slot)
    }
}

impl Cursors {
    pub(super) fn of(&self, play: Id) -> Option<&Cursor> {
        self.iter().find(|cursor| cursor.playing.id == play)
    }

    /// After a reload. A save holds what was heard only once a client has steered, but here the
    /// client is still connected, and may steer later.
    pub(crate) fn keep_heard(&mut self, before: &Self, schema: &SchemaData) {
        for cursor in &mut self.0 {
            if let Some(old) = before.of(cursor.playing.id)
                && old.playing.steered.is_none()
            {
                let timeline = cursor.playing.timeline(schema);
                let heard = old.heard.0.iter().copied();
                cursor.heard = Heard(heard.filter(|(mark, _)| mark.is_in(timeline)).collect());
            }
        }
    }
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
        /// That of its timeline, to find the same place at another tick rate.
        length: Fine,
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

    fn send(actor: ActorRef<'_>, _: Viewer, sent: &mut Self::Sent, version: u32) -> bool {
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
        let valid = received.len() <= 256 && received.values().enumerate().all(fits);
        expect(valid, "montage")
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

    fn describe(actor: ActorRef<'_>, _: Option<Viewer>, lines: &mut Vec<String>) {
        let shared = actor.state.montages.iter().filter(|playing| !playing.local);
        lines.extend(shared.map(|playing| format!("{playing:?}")));
    }

    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
        if let Occasion::Reload(_, local) = diff.occasion {
            let unfinished = local.cursors.iter().filter(|old| !old.done);
            return unfinished.for_each(|old| run.announce_reloaded(diff, old));
        }
        if let Occasion::Import = diff.occasion {
            for cursor in run
                .local(diff.who)
                .cursors
                .to_vec()
                .iter()
                .filter(|cursor| !cursor.done)
            {
                let timeline = cursor.playing.timeline(run.schema);
                let open = cursor
                    .open
                    .iter()
                    .map(|&window| MontageSignal::WindowOpened(timeline.window(window).tag));
                let signals = [MontageSignal::Started].into_iter().chain(open).collect();
                run.announce_montage(diff.who, cursor.playing.name(run.schema), signals, false);
            }
            return;
        }
        let key = |playing: &Playing| (playing.jumps, playing.stopped);
        for old in diff.before.montages.iter() {
            let now = run.state(diff.who).montages.with_id(old.id);
            if now.map(key) != Some(key(old)) {
                diff.differs(!u64::from(old.slot));
            }
        }
        run.follow_montages(diff.who, !diff.is_first());
    }

    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error> {
        let montages = actor.state.montages.iter();
        Ok(montages.map(|playing| playing.save(actor, names)).collect())
    }

    fn depart(actor: ActorRef<'_>, saved: &mut Self::Saved, _: &mut Departure) {
        for play in saved
            .iter_mut()
            .filter(|play| play.cursor.is_none() && !play.stopped)
        {
            // One that has finished stays just within the section that it ended in.
            play.position = actor
                .montage(play.slot)
                .map_or(0, |it| (it.position.length - 1).max(0));
        }
    }

    /// A montage goes on from where it was, however much time has passed.
    fn carry<'s>(saved: &'s mut Self::Saved, to: &mut Arrival<'s>) {
        let shift = to.shift.paused();
        for play in saved {
            // Its anchor may lie before the new world began, so it is put down again where the play is now.
            play.tick = shift.now();
            let Some(cursor) = &mut play.cursor else {
                play.stopped = true;
                continue;
            };
            let played = fine(shift.then()).saturating_sub(cursor.time);
            play.position = cursor
                .position
                .saturating_add(scale(played, f64::from(play.rate)))
                .max(0);
            cursor.time = shift.time(cursor.time);
            let found = to.schema.montages.find(play.montage.hash);
            if let Some((_, def)) = found.filter(|_| shift.changes_rate()) {
                // A little further, so that rounding cannot put it before a notify that it has just passed.
                play.position = scale(
                    play.position,
                    def.timeline.length as f64 / play.length as f64,
                ) + FORGIVEN / 2;
                (cursor.position, cursor.time, cursor.passed) =
                    (play.position, fine(shift.now()), 0);
            }
            for heard in play.steered.iter_mut().flat_map(|own| &mut own.heard) {
                heard.1 = shift.time(heard.1);
            }
            to.seqs.push(&mut cursor.seq);
        }
    }

    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError> {
        let by_slot = saved.is_sorted_by(|a, b| a.slot < b.slot);
        require(by_slot, "the slot of a montage")?;
        saved.into_iter().try_for_each(|play| to.montage(who, play))
    }
}

impl Run<'_> {
    /// Closes the windows that a reload has taken from a play, and ends one that it has dropped.
    fn announce_reloaded(&mut self, diff: &Diff<'_>, old: &Cursor) {
        let closings = |schema, cursor: &Cursor| -> Signals {
            let timeline = cursor.playing.timeline(schema);
            cursor.open.iter().map(|&i| timeline.closing(i)).collect()
        };
        let mut signals = closings(diff.schema, old);
        match self.local(diff.who).cursors.of(old.playing.id) {
            Some(new) => signals.retain(|closing| !closings(self.schema, new).contains(closing)),
            None => signals.push(MontageSignal::Cancelled),
        }
        self.announce_montage(
            diff.who,
            old.playing.name(diff.schema),
            signals,
            old.overtime,
        );
        let place = |playing: &Playing, schema| {
            playing
                .locate(playing.timeline(schema), self.store.now)
                .map(|place| place.1)
        };
        let new = self.state(diff.who).montages.with_id(old.playing.id);
        if let Some(new) =
            new.filter(|new| place(new, self.schema) != place(&old.playing, diff.schema))
        {
            self.announce_steered(diff.who, new.name(self.schema));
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
        // No `..`, so that a new field cannot be left out of saves by mistake.
        let Self {
            id,
            montage,
            slot,
            rate,
            tick,
            position,
            jumps,
            ref links,
            ref steered,
            stopped,
            local,
        } = *self;
        let (name, def) = &actor.view.schema.montages[montage as usize];
        names.add(NameKind::Montage, name.name());
        let timeline = &def.timeline;
        let section = |section: u16| timeline.section(section).name.clone();
        let link = |&(from, to): &(u16, Option<u16>)| (section(from), to.map(section));
        let named = |links: &Links| links.iter().map(link).collect();
        let points_before = |cursor: &Cursor| timeline.points_before(cursor.position);
        let window_tag = |&window: &u16| timeline.window(window).tag;
        let cursor = actor
            .local()
            .cursors
            .of(id)
            .filter(|cursor| !cursor.done && !cursor.overtime);
        let save_cursor = |cursor: &Cursor| SavedCursor {
            seq: cursor.seq,
            time: cursor.time,
            position: cursor.position,
            section: section(cursor.section),
            passed: cursor.point.saturating_sub(points_before(cursor)),
            open: cursor.open.iter().map(window_tag).collect(),
            blending: cursor.blending,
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
            length: timeline.length,
        }
    }
}

impl Restoring<'_, '_> {
    fn montage(&mut self, who: ActorIndex, saved: SavedMontage) -> Result<(), LoadError> {
        let (schema, hash) = (self.run.schema, saved.montage.hash);
        let position = schema.montages.position(hash);
        let Some(montage) = self.find(NameKind::Montage, hash, position)? else {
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
        let mut playing = Playing {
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
        let is_new = run.state(who).montages.with_id(playing.id).is_none();
        require(playing.is_valid(schema) && is_new, "a montage")?;
        if changed && saved.cursor.is_none() && playing.locate(timeline, run.store.now).is_some() {
            // What was over stays over, though its timeline is now longer.
            playing.stopped = true;
        }
        run.store.change::<Montages>(who).0.push(playing.clone());
        let times = -LONGEST..=fine(run.store.now) + TICK + LONGEST;
        let heard = saved.steered.into_iter().flat_map(|own| own.heard);
        let heard = heard.filter(|(mark, time)| mark.is_in(timeline) && times.contains(time));
        let mut cursor = Cursor::new(playing);
        cursor.heard = Heard(heard.collect());
        if let Some(saved) = saved.cursor {
            let in_time = saved.seq <= run.store.seq && times.contains(&saved.time);
            require(saved.position >= 0 && in_time, "a montage")?;
            cursor.restore(timeline, saved);
        }
        let cursors = &mut run.store.local_mut(who).cursors.0;
        let index = cursors.len();
        cursors.push(cursor);
        let (cursor, now) = (&run.local(who).cursors[index], run.store.now);
        if !changed && cursor.next_due(timeline) == Some(now) {
            // Only a cascade that ran out of room leaves one due.
            run.postpone_montage(who, cursor.seq);
        } else {
            run.schedule_cursor(who, index);
        }
        // A timeline that has changed can leave a little to catch up on, but no more.
        let earliest = now.saturating_sub(60 * u64::from(schema.tick_rate));
        let due = run.local(who).cursors[index].due;
        let in_time = due.is_none_or(|due| due >= earliest);
        require(in_time, "the time of a montage")
    }
}

impl Cursor {
    /// Goes to where a save was, or as near to it as a timeline that has changed allows.
    fn restore(&mut self, timeline: &Timeline, saved: SavedCursor) {
        let position = saved.position.min(timeline.length);
        (self.seq, self.time, self.position) = (saved.seq, saved.time, position);
        (self.blending, self.done) = (saved.blending, false);
        self.section = match timeline.find_section(&saved.section) {
            Some(section) if timeline.section(section).contains(position) => section,
            _ => timeline.section_at(position),
        };
        let first = timeline.points_before(position);
        let last = timeline.points_before(position + 1);
        self.point = first.saturating_add(saved.passed).min(last);
        let behind = &timeline.points[..self.point as usize];
        let passed = |wanted| behind.iter().any(|point| point.1 == wanted);
        for tag in saved.open {
            // Of the windows with this tag, one that is due to be open here comes first.
            let window = (0..timeline.windows.len() as u16)
                .filter(|i| timeline.window(*i).tag == tag && !self.open.contains(i))
                .min_by_key(|&i| (passed(Point::Close(i)), !passed(Point::Open(i))));
            self.open.extend(window);
        }
    }
}
