//! A client steering a montage, and the rule that keeps it from hearing a notify more often than
//! the montage and its ability would have it.

use smallvec::SmallVec;

use super::def::Timeline;
use super::playing::{Links, follow};
use super::{MontageOp, Playing};
use crate::delta::Replicate;
use crate::handle::ActorIndex;
use crate::runtime::Run;
use crate::time::{FORGIVEN, Fine, scale};

/// Who changes a playing montage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Steerer {
    /// An ability's code, or the authority's game.
    Trusted,
    /// The owner's client, under its ability's policy.
    Client(MontageControl),
}

/// Kept from the first time that a client steers a play.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Steered {
    /// The rate and the links that the play would have without the client.
    pub(super) rate: f32,
    pub(super) links: Links,
    /// Whether the client has done anything that could repeat a signal or hurry a loop.
    pub(super) limited: bool,
    /// Whether the newest jump was the client's.
    pub(super) jumped: bool,
}

impl Playing {
    /// Records who makes a change, before it is made.
    pub(super) fn note_steering(&mut self, op: &MontageOp, by: Steerer) {
        match (by, &mut self.steered) {
            (Steerer::Client(policy), steered) => {
                let steered = steered.get_or_insert_with(|| Steered {
                    rate: self.rate,
                    links: self.links.clone(),
                    limited: false,
                    jumped: false,
                });
                let harmless = matches!(*op, MontageOp::Rate(_, rate) if rate <= steered.rate);
                steered.limited |= policy == MontageControl::Limited && !harmless;
                steered.jumped |= matches!(op, MontageOp::Jump(..));
            }
            (Steerer::Trusted, Some(steered)) => match *op {
                MontageOp::Jump(..) => steered.jumped = false,
                MontageOp::Link(_, from, to) => super::playing::link(&mut steered.links, from, to),
                MontageOp::Rate(_, rate) => steered.rate = rate,
                _ => {}
            },
            (Steerer::Trusted, None) => {}
        }
    }

    /// The sections that follow one another from `first` without the client, each at least once.
    fn own_path(&self, timeline: &Timeline, first: u16) -> impl Iterator<Item = u16> {
        let links = self.steered.as_ref().map_or(&self.links, |own| &own.links);
        let next = move |&section: &u16| follow(links, timeline, section);
        std::iter::successors(Some(first), next).take(timeline.sections.len() + 1)
    }

    /// The length of the loop that a section is in without the client, if it is in one.
    fn lap(&self, timeline: &Timeline, section: u16) -> Option<Fine> {
        let mut length = 0;
        for next in self.own_path(timeline, section).skip(1) {
            let part = timeline.section(next);
            length += part.end - part.start;
            if next == section {
                return Some(length);
            }
        }
        None
    }
}

/// Something in a timeline that gives a signal when it is passed.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Mark {
    /// A notify, by its place among the timeline's points.
    Notify(u32),
    Window(u16),
    /// Blending out at the end of a section.
    Blend(u16),
}

impl Mark {
    pub(super) fn is_in(self, timeline: &Timeline) -> bool {
        match self {
            Self::Notify(point) => (point as usize) < timeline.points.len(),
            Self::Window(window) => usize::from(window) < timeline.windows.len(),
            Self::Blend(section) => usize::from(section) < timeline.sections.len(),
        }
    }

    fn section(self, timeline: &Timeline) -> u16 {
        match self {
            Self::Notify(point) => timeline.section_at(timeline.points[point as usize].0),
            Self::Window(window) => timeline.section_at(timeline.window(window).from),
            Self::Blend(section) => section,
        }
    }
}

/// The marks that one play has given a signal for, each with the last time that it did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heard(pub(crate) SmallVec<[(Mark, Fine); 6]>);

impl Heard {
    /// Says whether a mark that is passed at `time` gives its signal. Once a client has steered,
    /// one that was heard before does so only in a loop of the play's own, and a whole lap later.
    pub(super) fn admits(
        &mut self,
        playing: &Playing,
        timeline: &Timeline,
        mark: Mark,
        time: Fine,
    ) -> bool {
        let Some((_, last)) = self.0.iter_mut().find(|heard| heard.0 == mark) else {
            self.0.push((mark, time));
            return true;
        };
        let limits = playing.steered.as_ref().filter(|own| own.limited);
        let admitted = limits.is_none_or(|own| {
            let played = scale(time - *last + FORGIVEN, f64::from(own.rate));
            let lap = playing.lap(timeline, mark.section(timeline));
            lap.is_some_and(|lap| played >= lap)
        });
        if admitted {
            *last = time;
        }
        admitted
    }

    /// After a jump. One that is not the client's may repeat whatever it leads to.
    pub(super) fn follow_jump(&mut self, playing: &Playing, timeline: &Timeline) {
        if !playing.steered.as_ref().is_some_and(|own| own.jumped) {
            for section in playing.own_path(timeline, timeline.section_at(playing.position)) {
                self.0.retain(|heard| heard.0.section(timeline) != section);
            }
        }
    }
}

impl Run<'_> {
    /// Gives each play that a client has steered its own rate and links back, so that none stays
    /// paused or looping for a client that has gone.
    pub(crate) fn unsteer_montages(&mut self, who: ActorIndex) {
        for i in 0..self.state(who).montages.len() {
            let playing = &self.state(who).montages[i];
            if playing.steered.is_some() {
                _ = self.change_montage(who, &MontageOp::Unsteer(playing.id), Steerer::Trusted);
            }
        }
    }
}

/// How far the owner's client may steer the montages that an ability plays, with calls such as
/// [`World::jump_to_section`](crate::World::jump_to_section). The ability's own code always may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub enum MontageControl {
    /// It may, but that repeats no notify or window, and makes no loop of links give them faster.
    /// It can still hurry a loop that the ability's own code makes by jumping or playing again.
    #[default]
    Limited,
    /// It may, and is trusted with whatever that repeats.
    Free,
    /// It may not. Whether it may end the ability is still up to [`Security`](crate::Security).
    Forbidden,
}

impl MontageControl {
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
