//! This machine's progress through a playing montage, which fires each notify once.

use smallvec::SmallVec;

use super::def::{Point, Timeline};
use super::steering::{Heard, Mark};
use super::{MontageSignal, Playing};
use crate::event::emit;
use crate::handle::{ActorIndex, Id, PlayHandle};
use crate::runtime::{AbilityJob, Label, Run, Timer, TimerKind};
use crate::time::{Fine, due_tick, fine, scale};

#[derive(Clone, Debug)]
pub(crate) struct Cursor {
    /// The anchor that it is following.
    pub(crate) playing: Playing,
    pub(crate) seq: u64,
    /// It was at `position`, in `section`, at `time`.
    pub(crate) time: Fine,
    pub(crate) position: Fine,
    pub(crate) section: u16,
    /// The first of the timeline's points that it has not passed.
    pub(crate) point: u32,
    pub(crate) open: SmallVec<[u16; 4]>,
    pub(crate) heard: Heard,
    pub(crate) blending: bool,
    pub(crate) done: bool,
    /// The tick of the next thing that it reaches.
    pub(crate) due: Option<u64>,
}

enum Next {
    Point(Point),
    Blend,
    SectionEnd,
}

type Signals = SmallVec<[MontageSignal; 4]>;

impl Cursor {
    /// One that is over, until it is told where it is.
    pub(super) fn new(playing: Playing) -> Self {
        Self {
            playing,
            seq: 0,
            time: 0,
            position: 0,
            section: 0,
            point: 0,
            open: SmallVec::new(),
            heard: Heard::default(),
            blending: false,
            done: true,
            due: None,
        }
    }

    /// What it reaches next, and where.
    fn next(&self, timeline: &Timeline) -> (Fine, Next) {
        let section = &timeline.sections[usize::from(self.section)];
        // A point on the border belongs to the later section, unless it closes a window or nothing is later.
        let within = |&&(at, point): &&(Fine, Point)| {
            at < section.end
                || (at == section.end
                    && (at == timeline.length || matches!(point, Point::Close(_))))
        };
        let mut next = timeline
            .points
            .get(self.point as usize)
            .filter(within)
            .map_or((section.end, Next::SectionEnd), |&(at, point)| {
                (at, Next::Point(point))
            });
        if !self.blending && self.playing.after(timeline, self.section).is_none() {
            let blend = (section.end - scale(timeline.blend_out, f64::from(self.playing.rate)))
                .max(self.position);
            if blend < next.0 || (blend == next.0 && matches!(next.1, Next::SectionEnd)) {
                next = (blend, Next::Blend);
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

    pub(crate) fn next_due(&self, timeline: &Timeline) -> Option<u64> {
        self.time_at(self.next(timeline).0)
            .filter(|_| !self.done)
            .map(due_tick)
    }

    fn hears(&mut self, timeline: &Timeline, mark: Mark) -> bool {
        self.heard.admits(&self.playing, timeline, mark, self.time)
    }

    /// Moves to a position without passing what lies between: windows close and open to match.
    fn seek(&mut self, timeline: &Timeline, position: Fine, signals: &mut Signals) {
        let inside = |window: u16| {
            timeline
                .windows
                .get(usize::from(window))
                .is_some_and(|window| window.1 < position && position < window.2)
        };
        signals.extend(
            self.open
                .iter()
                .filter(|&&window| !inside(window))
                .map(|&window| timeline.window_signal(window, false)),
        );
        self.open.retain(|window| inside(*window));
        for window in (0..timeline.windows.len() as u16).filter(|&window| inside(window)) {
            if !self.open.contains(&window) && self.hears(timeline, Mark::Window(window)) {
                self.open.push(window);
                signals.push(timeline.window_signal(window, true));
            }
        }
        (self.position, self.section, self.blending) =
            (position, timeline.section_at(position), false);
        self.point = timeline.points.partition_point(|point| point.0 < position) as u32;
    }

    fn end(&mut self, timeline: &Timeline, how: MontageSignal, signals: &mut Signals) {
        if !std::mem::replace(&mut self.done, true) {
            signals.extend(
                self.open
                    .drain(..)
                    .map(|window| timeline.window_signal(window, false)),
            );
            signals.push(how);
        }
    }

    /// Passes the next thing.
    fn advance(&mut self, timeline: &Timeline, signals: &mut Signals) {
        let (position, next) = self.next(timeline);
        (self.time, self.position) = (
            self.time_at(position).unwrap_or(self.time),
            position.max(self.position),
        );
        match next {
            Next::Point(point) => {
                let mark = Mark::of(self.point, point);
                self.point += 1;
                match point {
                    Point::Notify(tag) if self.hears(timeline, mark) => {
                        signals.push(MontageSignal::Notify(tag))
                    }
                    Point::Open(window)
                        if !self.open.contains(&window) && self.hears(timeline, mark) =>
                    {
                        self.open.push(window);
                        signals.push(timeline.window_signal(window, true));
                    }
                    Point::Close(window) if self.open.contains(&window) => {
                        self.open.retain(|open| *open != window);
                        signals.push(timeline.window_signal(window, false));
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
                Some(next) => self.seek(
                    timeline,
                    timeline.sections[usize::from(next)].start,
                    signals,
                ),
                None => self.end(timeline, MontageSignal::Completed, signals),
            },
        }
    }

    /// Follows a new anchor of the same playing.
    fn reseat(&mut self, timeline: &Timeline, playing: &Playing, now: u64, signals: &mut Signals) {
        let jumped = playing.jumps != self.playing.jumps;
        // The new anchor lies at the end of its tick on the old links. A step that steers earlier
        // in that tick must not send the cursor another way than the anchor went.
        while !(jumped || playing.stopped)
            && self
                .next_due(timeline)
                .is_some_and(|due| due <= playing.tick.min(now))
        {
            self.advance(timeline, signals);
        }
        self.playing = playing.clone();
        if playing.stopped {
            return self.end(timeline, MontageSignal::Cancelled, signals);
        }
        let section = &timeline.sections[usize::from(self.section)];
        let ahead = playing.position - self.position;
        if jumped {
            self.time = fine(playing.tick);
            self.heard.follow_jump(playing, timeline);
            self.seek(timeline, playing.position, signals);
        } else if playing.rate == 0.0 || !(section.start..=section.end).contains(&playing.position)
        {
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
    fn announce_montage(&mut self, who: ActorIndex, playing: (u32, Id), signals: Signals) {
        let montage = self.schema.montages[playing.0 as usize].0.id;
        for signal in signals {
            let play = PlayHandle {
                actor: self.store.id(who),
                id: playing.1,
            };
            emit!(self, who => Montage { montage, play, signal });
        }
    }

    pub(super) fn has_announced_end(&self, who: ActorIndex, play: Id) -> bool {
        let mut cursors = self.local(who).cursors.iter();
        cursors.any(|cursor| {
            cursor.playing.id == play
                && cursor.done
                && due_tick(cursor.time) <= self.store.effective_tick
        })
    }

    /// Brings the cursors into line with what is playing. A new one starts from its anchor if it
    /// was `seen_to_start`, and otherwise from where it is now.
    pub(crate) fn follow_montages(&mut self, who: ActorIndex, seen_to_start: bool) {
        let mut i = 0;
        while let Some(mut cursor) = self.local(who).cursors.get(i).cloned() {
            let (timeline, mut signals) = (cursor.playing.timeline(self.schema), Signals::new());
            let key = (cursor.playing.montage, cursor.playing.id);
            let in_slot = self
                .state(who)
                .montages
                .iter()
                .find(|playing| playing.slot == cursor.playing.slot);
            match in_slot {
                Some(playing) if *playing == cursor.playing => i += 1,
                Some(playing) if (playing.montage, playing.id) == key => {
                    if cursor.done {
                        cursor.playing = playing.clone();
                    } else {
                        cursor.reseat(timeline, playing, self.store.now, &mut signals);
                    }
                    self.store.local_mut(who).cursors.0[i] = cursor;
                    self.schedule_cursor(who, i);
                    i += 1;
                }
                other => {
                    let rejected = self.store.logs_changes()
                        && other.is_none_or(|other| {
                            other.tick < cursor.playing.tick && self.store.has_seen(other.id)
                        });
                    cursor.end(
                        timeline,
                        if rejected {
                            MontageSignal::Cancelled
                        } else {
                            MontageSignal::Interrupted
                        },
                        &mut signals,
                    );
                    self.store.local_mut(who).cursors.0.remove(i);
                }
            }
            self.announce_montage(who, key, signals);
        }
        for i in 0..self.state(who).montages.len() {
            let playing = &self.state(who).montages[i];
            if self
                .local(who)
                .cursors
                .iter()
                .all(|cursor| cursor.playing.id != playing.id)
            {
                self.start_cursor(who, playing.clone(), seen_to_start);
            }
        }
    }

    pub(crate) fn start_cursor(&mut self, who: ActorIndex, playing: Playing, seen_to_start: bool) {
        let (timeline, key) = (playing.timeline(self.schema), (playing.montage, playing.id));
        // One that comes back after a rejection, or that began long ago, is not run through again.
        let recent =
            self.store.now.saturating_sub(playing.tick) <= 2 * u64::from(self.schema.tick_rate);
        let fresh = seen_to_start && recent && !self.store.has_seen(playing.id);
        let tick = if fresh {
            playing.tick
        } else {
            self.store.now.max(playing.tick)
        };
        let place = playing.locate(timeline, tick).filter(|_| !playing.stopped);
        self.store.mark_seen(playing.id);
        let mut cursor = Cursor::new(playing);
        (cursor.seq, cursor.time, cursor.done) =
            (self.store.next_seq(), fine(tick), place.is_none());
        let mut signals = Signals::new();
        if let Some((_, position)) = place {
            signals.push(MontageSignal::Started);
            cursor.seek(timeline, position, &mut signals);
        }
        let cursors = &mut self.store.local_mut(who).cursors.0;
        // By slot, as in a loaded world.
        let index = cursors.partition_point(|other| other.playing.slot <= cursor.playing.slot);
        cursors.insert(index, cursor);
        self.announce_montage(who, key, signals);
        self.schedule_cursor(who, index);
    }

    pub(crate) fn schedule_cursor(&mut self, who: ActorIndex, index: usize) {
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
            self.store
                .timers
                .add(now, Timer::new(due, TimerKind::Montage, seq, who, 0));
        }
    }

    /// Passes one thing, if it is due, so that steps can answer it before the next.
    pub(crate) fn advance_montage(&mut self, who: ActorIndex, seq: u64) {
        let (schema, tick) = (self.schema, self.store.effective_tick);
        let cursors = &mut self.store.local_mut(who).cursors.0;
        let Some(index) = cursors
            .iter()
            .position(|cursor| cursor.seq == seq && cursor.due.is_some_and(|due| due <= tick))
        else {
            return;
        };
        let (cursor, mut signals) = (&mut cursors[index], Signals::new());
        cursor.advance(cursor.playing.timeline(schema), &mut signals);
        let key = (cursor.playing.montage, cursor.playing.id);
        self.announce_montage(who, key, signals);
        self.schedule_cursor(who, index);
    }

    /// Leaves to the next tick what a cascade had no room for.
    pub(crate) fn postpone_montage(&mut self, who: ActorIndex, seq: u64) {
        let now = self.store.now;
        for cursor in self
            .store
            .local_mut(who)
            .cursors
            .0
            .iter_mut()
            .filter(|cursor| cursor.seq == seq && !cursor.done)
        {
            cursor.due = Some(now + 1);
        }
        self.store
            .timers
            .add(now, Timer::new(now + 1, TimerKind::Montage, seq, who, 0));
    }
}
