//! A montage's timeline, and a request to play it.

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
    pub(crate) timeline: Timeline,
}

impl Montage {
    /// A montage of one unnamed section, with no blending.
    pub fn new(length: Span) -> Self {
        let (sections, links, notifies, windows, timeline) = Default::default();
        Self {
            length,
            sections,
            links,
            notifies,
            windows,
            blend_in: ticks(0.0),
            blend_out: ticks(0.0),
            timeline,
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
    pub fn blend(self, blend_in: Span, blend_out: Span) -> Self {
        Self {
            blend_in,
            blend_out,
            ..self
        }
    }

    /// Works out the timeline. Whatever is wrong with it is left for [`check`](Self::check) to report.
    pub(crate) fn compile(&mut self, rate: u32) {
        let fine = |span: Span| span.fine(rate).unwrap_or(-1);
        let length = fine(self.length);
        let mut starts: Vec<_> = self
            .sections
            .iter()
            .map(|(name, start)| (fine(*start), name.as_str()))
            .collect();
        starts.sort_unstable();
        if starts.first().is_none_or(|first| first.0 > 0) {
            starts.insert(0, (0, ""));
        }
        let find = |name: &str| {
            starts
                .iter()
                .position(|start| start.1 == name)
                .map(|i| i as u16)
        };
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
        let windows: Vec<_> = self
            .windows
            .iter()
            .map(|&(tag, from, to)| (tag, fine(from), fine(to)))
            .collect();
        let mut points: Vec<_> = self
            .notifies
            .iter()
            .map(|&(tag, at)| (fine(at), Point::Notify(tag)))
            .collect();
        points.extend(
            (0..u16::MAX)
                .zip(&windows)
                .flat_map(|(i, window)| [(window.1, Point::Open(i)), (window.2, Point::Close(i))]),
        );
        points.sort_by_key(|&(at, point)| {
            (
                at,
                !matches!(point, Point::Close(_)),
                matches!(point, Point::Open(_)),
            )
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
        let Timeline {
            length,
            sections,
            points,
            windows,
            blend_in,
            blend_out,
        } = &self.timeline;
        self.notifies
            .iter()
            .map(|notify| notify.0)
            .chain(windows.iter().map(|window| window.0))
            .for_each(|tag| checker.tags(&[tag]));
        if sections.len() + points.len() > MAX_PARTS {
            return checker.fault(format!(
                "has more than {MAX_PARTS} sections, notifies and ends of windows"
            ));
        }
        if *length < TICK || *blend_in < 0 || *blend_out < 0 {
            return checker
                .fault("needs a length of at least a tick, and blend times that are not negative");
        }
        for (i, section) in sections.iter().enumerate() {
            if section.start < 0 || section.end - section.start < TICK {
                checker.fault(format!(
                    "has a section `{}` that lies outside it or is shorter than a tick",
                    section.name
                ));
            }
            if sections[..i]
                .iter()
                .any(|earlier| earlier.hash == section.hash)
            {
                checker.fault(format!("has two sections named `{}`", section.name));
            }
        }
        for name in self
            .links
            .iter()
            .flat_map(|(from, to)| [Some(from), to.as_ref()])
            .flatten()
        {
            if sections.iter().all(|section| section.name != *name) {
                checker.fault(format!(
                    "links the section `{name}`, which it does not have"
                ));
            }
        }
        if points.iter().any(|point| !(0..=*length).contains(&point.0))
            || windows.iter().any(|window| window.1 >= window.2)
        {
            checker.fault("has a notify or a window outside its length, or a window that closes before it opens");
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub(crate) name: String,
    pub(crate) hash: u64,
    pub(crate) start: Fine,
    pub(crate) end: Fine,
    pub(crate) next: Option<u16>,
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
    pub(crate) length: Fine,
    pub(crate) sections: Vec<Section>,
    /// In order. At one position, closing comes first and opening last.
    pub(crate) points: Vec<(Fine, Point)>,
    pub(crate) windows: Vec<(Tag, Fine, Fine)>,
    pub(crate) blend_in: Fine,
    pub(crate) blend_out: Fine,
}

impl Timeline {
    pub(crate) fn section_at(&self, position: Fine) -> u16 {
        self.sections
            .partition_point(|section| section.start <= position)
            .saturating_sub(1) as u16
    }

    pub(crate) fn find_section(&self, name: &str) -> Option<u16> {
        self.sections
            .iter()
            .position(|section| section.name == name)
            .map(|i| i as u16)
    }

    pub(crate) fn window_signal(&self, window: u16, open: bool) -> MontageSignal {
        let tag = self.windows[usize::from(window)].0;
        if open {
            MontageSignal::WindowOpened(tag)
        } else {
            MontageSignal::WindowClosed(tag)
        }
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
    pub fn section(self, name: &str) -> Self {
        Self {
            section: Some(name.into()),
            ..self
        }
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
