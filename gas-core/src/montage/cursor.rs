//! This machine's progress through a playing montage, which fires each notify once.

use smallvec::SmallVec;

use super::def::{Point, Timeline};
use super::steering::{Heard, Mark};
use super::{MontageSignal, Playing};
use crate::event::{emit, tell_game};
use crate::handle::{ActorIndex, Id, PlayHandle};
use crate::id::MontageId;
use crate::runtime::{AbilityJob, Label, Run, Timer, TimerKind};
use crate::time::{Fine, due_tick, fine, scale};

#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    /// The anchor that it is following.
    pub(super) playing: Playing,
    pub(crate) seq: u64,
    /// It was at `position`, in `section`, at `time`.
    pub(super) time: Fine,
    pub(super) position: Fine,
    pub(super) section: u16,
    /// The first of the timeline's points that it has not passed.
    pub(super) point: u32,
    pub(super) open: SmallVec<[u16; 4]>,
    pub(super) heard: Heard,
    pub(super) blending: bool,
    pub(super) done: bool,
    /// On a client: it had ended here when word came that the server had steered it on. A play ends
    /// once, so it gives no more signals, and the game hears only that it changed.
    pub(super) overtime: bool,
    /// The tick of the next thing that it reaches.
    pub(crate) due: Option<u64>,
}

enum Next {
    Point(Point),
    Blend,
    SectionEnd,
}

pub(super) type Signals = SmallVec<[MontageSignal; 4]>;

impl Cursor {
    /// One that is over, until it is told where it is.
    pub(super) fn new(playing: Playing) -> Self {
        Self {
            playing,
            done: true,
            ..Self::default()
        }
    }

    /// What it reaches next, and where.
    fn next(&self, timeline: &Timeline) -> (Fine, Next) {
        let end = timeline.section(self.section).end;
        // A point on the border belongs to the later section, unless it closes a window or nothing is later.
        let keeps_border = |point| end == timeline.length || matches!(point, Point::Close(_));
        let next = match timeline.points.get(self.point as usize) {
            Some(&(at, point)) if at < end || (at == end && keeps_border(point)) => {
                (at, Next::Point(point))
            }
            _ => (end, Next::SectionEnd),
        };
        if !self.blending && self.playing.after(timeline, self.section).is_none() {
            let blend_length = scale(timeline.blend_out, f64::from(self.playing.rate));
            let blend = (end - blend_length).max(self.position);
            if blend < next.0 || (blend == next.0 && matches!(next.1, Next::SectionEnd)) {
                return (blend, Next::Blend);
            }
        }
        next
    }

    fn time_at(&self, position: Fine) -> Option<Fine> {
        let rate = f64::from(self.playing.rate);
        if position <= self.position {
            Some(self.time)
        } else {
            (rate > 0.0).then(|| self.time + scale(position - self.position, 1.0 / rate))
        }
    }

    pub(super) fn next_due(&self, timeline: &Timeline) -> Option<u64> {
        let time = self.time_at(self.next(timeline).0)?;
        (!self.done).then(|| due_tick(time))
    }

    fn hears(&mut self, timeline: &Timeline, mark: Mark) -> bool {
        self.heard.admits(&self.playing, timeline, mark, self.time)
    }

    fn open_window(&mut self, timeline: &Timeline, window: u16, signals: &mut Signals) {
        if !self.open.contains(&window) && self.hears(timeline, Mark::Window(window)) {
            self.open.push(window);
            signals.push(MontageSignal::WindowOpened(timeline.window(window).tag));
        }
    }

    /// Moves to a position without passing what lies between: windows close and open to match.
    fn seek(&mut self, timeline: &Timeline, position: Fine, signals: &mut Signals) {
        let inside = |i| timeline.window(i).from < position && position < timeline.window(i).to;
        let left = self.open.iter().filter(|&&window| !inside(window));
        signals.extend(left.map(|&window| timeline.closing(window)));
        self.open.retain(|window| inside(*window));
        for window in (0..timeline.windows.len() as u16).filter(|&window| inside(window)) {
            self.open_window(timeline, window, signals);
        }
        (self.position, self.blending) = (position, false);
        self.section = timeline.section_at(position);
        self.point = timeline.points_before(position);
    }

    fn end(&mut self, timeline: &Timeline, how: MontageSignal, signals: &mut Signals) {
        if !std::mem::replace(&mut self.done, true) {
            signals.extend(self.open.drain(..).map(|window| timeline.closing(window)));
            signals.push(how);
        }
    }

    /// Passes the next thing.
    fn advance(&mut self, timeline: &Timeline, signals: &mut Signals) {
        let (position, next) = self.next(timeline);
        self.time = self.time_at(position).unwrap_or(self.time);
        self.position = position.max(self.position);
        match next {
            Next::Point(point) => {
                let mark = Mark::Notify(self.point);
                self.point += 1;
                match point {
                    Point::Notify(tag) if self.hears(timeline, mark) => {
                        signals.push(MontageSignal::Notify(tag))
                    }
                    Point::Open(window) => self.open_window(timeline, window, signals),
                    Point::Close(window) if self.open.contains(&window) => {
                        self.open.retain(|open| *open != window);
                        signals.push(timeline.closing(window));
                    }
                    _ => {}
                }
            }
            Next::Blend => {
                self.blending = true;
                if self.hears(timeline, Mark::Blend(self.section)) {
                    signals.push(MontageSignal::BlendingOut);
                }
            }
            Next::SectionEnd => match self.playing.after(timeline, self.section) {
                Some(next) => self.seek(timeline, timeline.section(next).start, signals),
                None => self.end(timeline, MontageSignal::Completed, signals),
            },
        }
    }

    /// Follows a new anchor after its end.
    fn resume(&mut self, timeline: &Timeline, playing: &Playing, now: u64) {
        self.playing = playing.clone();
        if let Some((_, position)) = playing.locate(timeline, now).filter(|_| !playing.stopped) {
            (self.time, self.done, self.overtime) = (fine(now), false, true);
            self.seek(timeline, position, &mut Signals::new());
        }
    }

    /// Follows a new anchor of the same playing.
    fn reseat(&mut self, timeline: &Timeline, playing: &Playing, now: u64, signals: &mut Signals) {
        let jumped = playing.jumps != self.playing.jumps;
        // The new anchor lies at the end of its tick on the old links. A step that steers earlier
        // in that tick must not send the cursor another way than the anchor went.
        let is_past = |due| due <= playing.tick.min(now);
        while !jumped && !playing.stopped && self.next_due(timeline).is_some_and(is_past) {
            self.advance(timeline, signals);
        }
        self.playing = playing.clone();
        if playing.stopped {
            return self.end(timeline, MontageSignal::Cancelled, signals);
        }
        let section = timeline.section(self.section);
        let ahead = playing.position - self.position;
        if jumped {
            self.time = fine(playing.tick);
            self.heard.follow_jump(playing, timeline);
            self.seek(timeline, playing.position, signals);
        } else if playing.rate == 0.0 || !section.contains(playing.position) {
            // It is about to cross into the anchor's section, or has crossed out of it: it keeps its place.
            self.time = self.time.max(fine(playing.tick));
            if playing.rate == 0.0 && (0..=section.end - self.position).contains(&ahead) {
                self.position = playing.position;
            }
        } else {
            // What it has passed stays passed, and what it has not still fires.
            self.time = fine(playing.tick) - scale(ahead, 1.0 / f64::from(playing.rate));
        }
    }
}

impl Run<'_> {
    pub(super) fn announce_montage(
        &mut self,
        who: ActorIndex,
        (montage, id): (MontageId, Id),
        signals: Signals,
        overtime: bool,
    ) {
        if overtime {
            if signals.iter().any(|signal| signal.is_end()) {
                self.announce_steered(who, (montage, id));
            }
            return;
        }
        let actor = self.store.id(who);
        for signal in signals {
            emit!(self, who => Montage { montage, play: PlayHandle { actor, id }, signal });
        }
    }

    pub(super) fn has_announced_end(&self, who: ActorIndex, play: Id) -> bool {
        let cursor = self.local(who).cursors.of(play);
        let has_passed = |time| due_tick(time) <= self.store.effective_tick;
        cursor.is_some_and(|cursor| cursor.overtime || (cursor.done && has_passed(cursor.time)))
    }

    /// Brings the cursors into line with what is playing. A new one starts from its anchor if it
    /// was `seen_to_start`, and otherwise from where it is now.
    pub(super) fn follow_montages(&mut self, who: ActorIndex, seen_to_start: bool) {
        let mut i = 0;
        while let Some(mut cursor) = self.local(who).cursors.get(i).cloned() {
            let (timeline, mut signals) = (cursor.playing.timeline(self.schema), Signals::new());
            let (name, overtime) = (cursor.playing.name(self.schema), cursor.overtime);
            match self.state(who).montages.in_slot(cursor.playing.slot) {
                Some(playing) if *playing == cursor.playing => i += 1,

                Some(playing) if playing.name(self.schema) == name => {
                    if cursor.done {
                        cursor.resume(timeline, playing, self.store.now);
                    } else {
                        cursor.reseat(timeline, playing, self.store.now, &mut signals);
                    }
                    let goes_on = !cursor.done;
                    self.store.local_mut(who).cursors.0[i] = cursor;
                    self.schedule_cursor(who, i);
                    if goes_on {
                        self.announce_steered(who, name);
                    }
                    i += 1;
                }
                other => {
                    // On a client, a slot that is empty or back to an older play means a rejection.
                    let is_older = |other: &Playing| {
                        other.tick < cursor.playing.tick && self.store.has_seen(other.id)
                    };
                    let how = if self.store.logs_changes() && other.is_none_or(is_older) {
                        MontageSignal::Cancelled
                    } else {
                        MontageSignal::Interrupted
                    };
                    cursor.end(timeline, how, &mut signals);
                    self.store.local_mut(who).cursors.0.remove(i);
                }
            }
            self.announce_montage(who, name, signals, overtime);
        }
        for i in 0..self.state(who).montages.len() {
            let playing = &self.state(who).montages[i];
            if self.local(who).cursors.of(playing.id).is_none() {
                self.start_cursor(who, playing.clone(), seen_to_start);
            }
        }
    }

    pub(super) fn announce_steered(&mut self, who: ActorIndex, (montage, id): (MontageId, Id)) {
        let actor = self.store.id(who);
        tell_game!(self, who => MontageChanged { montage, play: PlayHandle { actor, id } });
    }

    pub(super) fn start_cursor(&mut self, who: ActorIndex, playing: Playing, seen_to_start: bool) {
        let (timeline, name) = (playing.timeline(self.schema), playing.name(self.schema));
        // One that comes back after a rejection, or that began long ago, is not run through again.
        let unseen = self.store.see_first(playing.id);
        let mut tick = playing.tick;
        if !seen_to_start || !unseen || tick < self.recent_past() {
            tick = tick.max(self.store.now);
        }
        let place = playing.locate(timeline, tick).filter(|_| !playing.stopped);
        let mut cursor = Cursor::new(playing);
        cursor.seq = self.store.next_seq();
        (cursor.time, cursor.done) = (fine(tick), place.is_none());
        let mut signals = Signals::new();
        if let Some((_, position)) = place {
            signals.push(MontageSignal::Started);
            cursor.seek(timeline, position, &mut signals);
        }
        let cursors = &mut self.store.local_mut(who).cursors.0;
        // By slot, as in a loaded world.
        let index = cursors.partition_point(|other| other.playing.slot <= cursor.playing.slot);
        cursors.insert(index, cursor);
        self.announce_montage(who, name, signals, false);
        self.schedule_cursor(who, index);
    }

    pub(super) fn schedule_cursor(&mut self, who: ActorIndex, index: usize) {
        let (schema, effective, now) = (self.schema, self.store.effective_tick, self.store.now);
        let cursor = &mut self.store.local_mut(who).cursors.0[index];
        cursor.due = cursor.next_due(cursor.playing.timeline(schema));
        let (Some(due), seq) = (cursor.due, cursor.seq) else {
            return;
        };
        if due <= cursor.playing.tick && cursor.playing.tick == effective {
            // As part of the cascade, so that a step that jumps back to its own notify cannot go on for ever.
            self.queue_ability(who, Label::Other("a montage"), AbilityJob::Montage { seq });
        } else {
            let timer = Timer::new(due, TimerKind::Montage, seq, who, 0);
            self.store.timers.add(now, timer);
        }
    }

    /// Passes one thing, if it is due, so that steps can answer it before the next.
    pub(crate) fn advance_montage(&mut self, who: ActorIndex, seq: u64) {
        let (schema, tick) = (self.schema, self.store.effective_tick);
        let cursors = &mut self.store.local_mut(who).cursors.0;
        let is_due = |it: &Cursor| it.seq == seq && it.due.is_some_and(|due| due <= tick);
        let Some(index) = cursors.iter().position(is_due) else {
            return;
        };
        let (cursor, mut signals) = (&mut cursors[index], Signals::new());
        cursor.advance(cursor.playing.timeline(schema), &mut signals);
        let (name, overtime) = (cursor.playing.name(schema), cursor.overtime);
        self.announce_montage(who, name, signals, overtime);
        self.schedule_cursor(who, index);
    }

    /// Leaves to the next tick what a cascade had no room for.
    pub(crate) fn postpone_montage(&mut self, who: ActorIndex, seq: u64) {
        let now = self.store.now;
        let cursors = self.store.local_mut(who).cursors.0.iter_mut();
        for cursor in cursors.filter(|cursor| cursor.seq == seq && !cursor.done) {
            cursor.due = Some(now + 1);
        }
        let timer = Timer::new(now + 1, TimerKind::Montage, seq, who, 0);
        self.store.timers.add(now, timer);
    }
}
