//! A montage's timeline, and a request to play it.

use std::iter::once;

use serde::{Deserialize, Serialize};

use super::MontageSignal;
use crate::id::{MontageId, Tag};
use crate::name::hash_name;
use crate::schema::Checker;
use crate::time::{Fine, Span, TICK, ticks};

const MAX_PARTS: usize = 4096;

/// A timeline with sections, notifies and windows. Register it with
/// [`SchemaBuilder::montage`](crate::SchemaBuilder::montage).
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Montage {
    length: Span,
    sections: Vec<(String, Span)>,
    links: Vec<(String, Option<String>)>,
    notifies: Vec<(Tag, Span)>,
    windows: Vec<(Tag, Span, Span)>,
    blend_in: Span,
    blend_out: Span,
    #[serde(skip)]
    pub(super) timeline: Timeline,
}

impl Montage {
    /// A montage of one unnamed section, with no blending.
    pub fn new(length: Span) -> Self {
        Self {
            length,
            sections: Vec::new(),
            links: Vec::new(),
            notifies: Vec::new(),
            windows: Vec::new(),
            blend_in: ticks(0.0),
            blend_out: ticks(0.0),
            timeline: Timeline::default(),
        }
    }

    /// Starts a section, which lasts until the next one starts, at least a tick later, and runs on into it.
    pub fn section(mut self, name: &str, start: Span) -> Self {
        self.sections.push((name.into(), start));
        self
    }

    /// Sets what follows a section: another, itself for a loop, or with `None` the end.
    pub fn link(mut self, from: &str, to: Option<&str>) -> Self {
        self.links.push((from.into(), to.map(Into::into)));
        self
    }

    /// Adds a notify at a time from the montage's start.
    pub fn notify(mut self, tag: Tag, at: Span) -> Self {
        self.notifies.push((tag, at));
        self
    }

    /// Adds a window that opens at `from` and closes at `to`.
    pub fn window(mut self, tag: Tag, from: Span, to: Span) -> Self {
        self.windows.push((tag, from, to));
        self
    }

    /// Sets the times over which the engine should blend it in and out.
    pub fn blend(mut self, blend_in: Span, blend_out: Span) -> Self {
        (self.blend_in, self.blend_out) = (blend_in, blend_out);
        self
    }

    /// Works out the timeline. Whatever is wrong with it is left for [`check`](Self::check) to report.
    pub(crate) fn compile(&mut self, rate: u32) {
        let fine = |span: Span| span.fine(rate).unwrap_or(-1);
        let length = fine(self.length);
        let sections = self.sections.iter();
        let mut starts: Vec<_> = sections.map(|(name, at)| (fine(*at), &**name)).collect();
        starts.sort_unstable();
        if starts.first().is_none_or(|first| first.0 > 0) {
            starts.insert(0, (0, ""));
        }
        let find = |name: &str| Some(starts.iter().position(|start| start.1 == name)? as u16);
        let section = |(i, &(start, name)): (usize, &(Fine, &str))| {
            let following = starts.get(i + 1);
            let link = self.links.iter().rfind(|link| link.0 == name);
            let next = link.map_or(following.map(|_| (i + 1) as u16), |link| {
                link.1.as_deref().and_then(find)
            });
            Section {
                name: name.into(),
                hash: hash_name(name, false),
                start,
                end: following.map_or(length, |next| next.0),
                next,
            }
        };
        let mut points = Vec::new();
        for &(tag, at) in &self.notifies {
            points.push((fine(at), Point::Notify(tag)));
        }
        let mut windows = Vec::new();
        for (i, &(tag, from, to)) in self.windows.iter().enumerate() {
            let (from, to) = (fine(from), fine(to));
            windows.push(Window { tag, from, to });
            points.extend([(from, Point::Open(i as u16)), (to, Point::Close(i as u16))]);
        }
        points.sort_by_key(|&(at, point)| match point {
            Point::Close(_) => (at, 0),
            Point::Notify(_) => (at, 1),
            Point::Open(_) => (at, 2),
        });
        let sections = starts.iter().enumerate().map(section).collect();
        self.timeline = Timeline {
            length,
            sections,
            points,
            windows,
            blend_in: fine(self.blend_in),
            blend_out: fine(self.blend_out),
        };
    }

    pub(crate) fn check(&self, checker: &mut Checker<'_>) {
        let (timeline, sections) = (&self.timeline, &self.timeline.sections);
        let notified = self.notifies.iter().map(|notify| notify.0);
        for tag in notified.chain(timeline.windows.iter().map(|window| window.tag)) {
            checker.tags(&[tag]);
        }
        if sections.len() + timeline.points.len() > MAX_PARTS {
            let fault = format!("has more than {MAX_PARTS} sections, notifies and ends of windows");
            return checker.fault(fault);
        }
        if timeline.length < TICK || timeline.blend_in < 0 || timeline.blend_out < 0 {
            return checker
                .fault("needs a length of at least a tick, and blend times that are not negative");
        }
        for (i, section) in sections.iter().enumerate() {
            let name = &section.name;
            if section.start < 0 || section.end - section.start < TICK {
                checker.fault(format!(
                    "has a section `{name}` that lies outside it or is shorter than a tick"
                ));
            }
            if sections[..i].iter().any(|other| other.hash == section.hash) {
                checker.fault(format!("has two sections named `{name}`"));
            }
        }
        let links = self.links.iter();
        let linked = links.flat_map(|(from, to)| once(from).chain(to));
        for name in linked.filter(|name| timeline.find_section(name).is_none()) {
            let fault = format!("links the section `{name}`, which it does not have");
            checker.fault(fault);
        }
        let is_outside = |point: &(Fine, Point)| !(0..=timeline.length).contains(&point.0);
        let is_empty = |window: &Window| window.from >= window.to;
        if timeline.points.iter().any(is_outside) || timeline.windows.iter().any(is_empty) {
            checker.fault("has a notify or a window outside its length, or a window that closes before it opens");
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub(super) name: String,
    pub(super) hash: u64,
    pub(super) start: Fine,
    pub(super) end: Fine,
    pub(super) next: Option<u16>,
}

impl Section {
    /// Whether a position is in it, or at either of its ends.
    pub(super) fn contains(&self, position: Fine) -> bool {
        (self.start..=self.end).contains(&position)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub(super) tag: Tag,
    pub(super) from: Fine,
    pub(super) to: Fine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Point {
    Close(u16),
    Notify(Tag),
    Open(u16),
}

/// A montage at one tick rate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub(super) length: Fine,
    pub(super) sections: Vec<Section>,
    /// In order. At one position, closing comes first and opening last.
    pub(super) points: Vec<(Fine, Point)>,
    pub(super) windows: Vec<Window>,
    pub(super) blend_in: Fine,
    pub(super) blend_out: Fine,
}

impl Timeline {
    pub(super) fn section(&self, section: u16) -> &Section {
        &self.sections[usize::from(section)]
    }

    pub(super) fn window(&self, window: u16) -> &Window {
        &self.windows[usize::from(window)]
    }

    pub(super) fn section_at(&self, position: Fine) -> u16 {
        let begun = self.sections.partition_point(|it| it.start <= position);
        begun.saturating_sub(1) as u16
    }

    pub(super) fn find_section(&self, name: &str) -> Option<u16> {
        Some(self.sections.iter().position(|it| it.name == name)? as u16)
    }

    pub(super) fn points_before(&self, position: Fine) -> u32 {
        self.points.partition_point(|point| point.0 < position) as u32
    }

    pub(super) fn closing(&self, window: u16) -> MontageSignal {
        MontageSignal::WindowClosed(self.window(window).tag)
    }
}

/// How to play a montage. A [`MontageId`] converts into one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Play {
    pub(crate) montage: MontageId,
    pub(crate) slot: u8,
    pub(crate) rate: f32,
    pub(crate) section: Option<String>,
    pub(crate) start: Span,
}

impl Play {
    /// From its start, at its own speed, in slot 0.
    pub fn new(montage: MontageId) -> Self {
        Self {
            montage,
            slot: 0,
            rate: 1.0,
            section: None,
            start: ticks(0.0),
        }
    }

    /// Sets the slot. Each slot of an actor plays one montage at a time.
    pub fn slot(self, slot: u8) -> Self {
        Self { slot, ..self }
    }

    /// Sets the rate: from 0, which is paused, to 100.
    pub fn rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// Starts at a section.
    pub fn section(mut self, name: &str) -> Self {
        self.section = Some(name.into());
        self
    }

    /// Starts this far into the montage, or into its [`section`](Self::section).
    pub fn start(self, start: Span) -> Self {
        Self { start, ..self }
    }
}

impl From<MontageId> for Play {
    fn from(montage: MontageId) -> Self {
        Self::new(montage)
    }
}
