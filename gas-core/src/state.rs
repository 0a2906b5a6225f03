//! The kinds of state that an actor has. Each is a [`Part`], and one list of them drives the
//! store, the dirty flags, replication, replay, saving and the audit.

mod diff;
mod roster;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use diff::{Diff, Occasion};
pub(crate) use roster::{FEW, Roster, Row};

use crate::ability::{Bundles, Grants, Holds, Inputs, Resting, Running};
use crate::attribute::{AttributeStore, History};
use crate::component::Components;
use crate::cue::Cues;
use crate::delta::{DecodeError, Reader, Writer};
use crate::effect::Effects;
use crate::error::Error;
use crate::handle::ActorIndex;
use crate::montage::{Cursors, Montages};
use crate::net::Viewer;
use crate::net::{Meter, Obstacles, Tracker};
use crate::runtime::{ActorRef, Head, Run};
use crate::save::{Arrival, Departure, LoadError, Names, Restoring};
use crate::schema::SchemaData;
use crate::tag::TagCounts;
use crate::task::Listeners;

/// A client's copy of what the server has sent of a part.
pub(crate) type Received<P> = <<P as Part>::Sent as Tracker>::Received;

/// One kind of state. Its fields are private to its concept, which says here how it travels and is saved.
pub(crate) trait Part: Default + Clone {
    /// The server's record of what one viewer has been told.
    type Sent: Tracker;
    /// What a save holds: see [`record!`](crate::save::record).
    type Saved: Default + Serialize + DeserializeOwned;

    /// Stamps what a viewer may see of it, and has not been told, with `version`. It says whether
    /// there was any.
    fn send(actor: ActorRef<'_>, viewer: Viewer, sent: &mut Self::Sent, version: u32) -> bool;

    /// Whether what arrived fits the schema, so that nothing later has to doubt it.
    fn validate(received: &Received<Self>, schema: &SchemaData) -> Result<(), DecodeError>;

    /// Replaces all of the part with what the server had at `tick`, keeping from `before` what
    /// only this machine knows.
    fn install(
        run: &mut Run<'_>,
        who: ActorIndex,
        received: &Received<Self>,
        tick: u64,
        before: &Self,
    );

    /// A line for each thing that a viewer may see, or with `None` for all that is there. It reads
    /// the state itself, and not what `send` makes of it, since it is there to check that.
    fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>, lines: &mut Vec<String>);

    /// Gives the events that lead from an earlier state to this one.
    fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>);

    /// Saves it with its share of [`Local`], and notes each name that it refers to.
    fn save<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self::Saved, Error>;

    /// Fills an empty part from a save, believing nothing in it. Earlier parts are in already.
    fn restore(
        to: &mut Restoring<'_, '_>,
        who: ActorIndex,
        saved: Self::Saved,
    ) -> Result<(), LoadError>;

    /// Moves what was exported to the clock of the world that imports it: every tick, length of time
    /// and `seq`. Handles and ids have been mapped already.
    fn carry<'s>(saved: &'s mut Self::Saved, to: &mut Arrival<'s>);

    /// Makes what was saved do without the actors that an export leaves behind.
    fn depart(_: ActorRef<'_>, _: &mut Self::Saved, _: &mut Departure) {}

    /// Builds the indexes that depend on other parts, once all of an actor's are installed.
    fn after_install(_: &mut Run<'_>, _: ActorIndex) {}

    /// Builds indexes and sets timers, once every part of every actor is restored.
    fn after_restore(_: &mut Restoring<'_, '_>) -> Result<(), LoadError> {
        Ok(())
    }

    /// Names the things in an update for a bandwidth report.
    fn measure(_: &Self::Sent, _: &mut Meter<'_>) {}
}

/// Where a part is in an actor. The list of parts implements it.
pub(crate) trait Placed {
    const DIRTY: Dirty;

    fn of(state: &mut ActorState) -> &mut Self;
}

bitflags::bitflags! {
    /// The parts of an actor that may have changed since replication last looked, a bit for each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Dirty: u32 {
        const _ = !0;
    }
}

/// Implements `Clone` with a `clone_from` that keeps each field's buffers, which the derive does not.
macro_rules! reusing_clone {
    ($name:ident { $($field:ident),* }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, other: &Self) {
                $(self.$field.clone_from(&other.$field);)*
            }
        }
    };
}
pub(crate) use reusing_clone;

/// Declares a collection that any module can read, and that only the concept around it can change.
macro_rules! walled {
    ($(#[$doc:meta])* $name:ident($vis:vis $inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Default)]
        pub(crate) struct $name($vis $inner);

        impl std::ops::Deref for $name {
            type Target = $inner;

            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }
    };
}
pub(crate) use walled;

macro_rules! parts {
    ($($name:ident: $part:ty,)*) => {
        /// What is replicated of an actor, and what a client rebuilds by replaying.
        #[derive(Clone, Default)]
        #[repr(C)]
        pub(crate) struct ActorState {
            $(pub(crate) $name: $part,)*
        }

        #[allow(non_camel_case_types, reason = "the variants are named as the fields are")]
        enum Position { $($name,)* }

        $(impl Placed for $part {
            const DIRTY: Dirty = Dirty::from_bits_retain(1 << Position::$name as u32);

            #[inline]
            fn of(state: &mut ActorState) -> &mut Self {
                &mut state.$name
            }
        })*

        /// The parts' names, by which saves know them.
        pub const PARTS: &[&str] = &[$(stringify!($name)),*];

        #[derive(Default)]
        pub(crate) struct SentParts {
            $(pub(crate) $name: <$part as Part>::Sent,)*
            /// When each part last changed.
            versions: [u32; PARTS.len()],
        }

        impl SentParts {
            /// Takes in the `dirty` parts, and gives those in which the viewer can see a change.
            pub(crate) fn send(&mut self, actor: ActorRef<'_>, viewer: Viewer, dirty: Dirty, version: u32) -> Dirty {
                let mut changed = Dirty::empty();
                $(if dirty.contains(<$part>::DIRTY) && <$part>::send(actor, viewer, &mut self.$name, version) {
                    changed |= <$part>::DIRTY;
                    self.versions[Position::$name as usize] = version;
                })*
                changed
            }

            /// Writes the parts that changed after `since`, behind a bit for each. The last part has
            /// the lowest bit, so the mask is shortest for an actor that only moves.
            pub(crate) fn write(&self, schema: &SchemaData, since: u32, w: &mut Writer<'_>) {
                if since > 0 {
                    w.varint(self.versions.iter().fold(0, |mask, &at| mask << 1 | u64::from(at > since)));
                }
                $(if since == 0 || self.versions[Position::$name as usize] > since {
                    self.$name.write(schema, since, w);
                })*
            }

            pub(crate) fn forget(&mut self, acked: u32) {
                $(self.$name.forget(acked);)*
            }

            pub(crate) fn measure(&self, meter: &mut Meter<'_>) {
                $(<$part>::measure(&self.$name, meter);)*
            }
        }

        #[derive(Default)]
        pub(crate) struct ReceivedParts {
            $(pub(crate) $name: Received<$part>,)*
        }

        reusing_clone!(ReceivedParts { $($name),* });

        impl ReceivedParts {
            /// An error may leave it partly changed.
            pub(crate) fn read(&mut self, schema: &SchemaData, whole: bool, r: &mut Reader<'_>) -> Result<(), DecodeError> {
                let mask = if whole { u64::MAX } else { r.varint()? };
                $(if mask >> (PARTS.len() - 1 - Position::$name as usize) & 1 == 1 {
                    <$part as Part>::Sent::read(&mut self.$name, schema, whole, r)?;
                    <$part>::validate(&self.$name, schema)?;
                })*
                Ok(())
            }

            pub(crate) fn install(&self, run: &mut Run<'_>, who: ActorIndex, tick: u64, before: &ActorState) {
                $(<$part>::install(run, who, &self.$name, tick, &before.$name);)*
                $(<$part>::after_install(run, who);)*
            }

            /// Loses one part, and the view's copy of it, so that a test can see the audit notice.
            pub(crate) fn lose(&mut self, view: &mut ActorState, part: &str) {
                $(if part == stringify!($name) {
                    (self.$name, view.$name) = Default::default();
                })*
            }
        }

        #[derive(Default, Serialize)]
        pub(crate) struct SavedParts {
            $(pub(crate) $name: <$part as Part>::Saved,)*
        }

        impl SavedParts {
            pub(crate) fn of<'w>(actor: ActorRef<'w>, names: &mut Names<'w>) -> Result<Self, Error> {
                Ok(Self { $($name: <$part>::save(actor, names)?,)* })
            }

            /// Appends each part, and tells `ended` where it ends.
            pub(crate) fn write(&self, out: &mut Vec<u8>, mut ended: impl FnMut(usize)) -> postcard::Result<()> {
                $(postcard::to_io(&self.$name, &mut *out)?; ended(out.len());)*
                Ok(())
            }

            /// Reads the part of this name from the front of some bytes, and gives the rest.
            pub(crate) fn read<'b>(&mut self, part: &str, bytes: &'b [u8]) -> postcard::Result<&'b [u8]> {
                let rest;
                match part {
                    $(stringify!($name) => (self.$name, rest) = postcard::take_from_bytes(bytes)?,)*
                    _ => return Err(postcard::Error::DeserializeBadEnum),
                }
                Ok(rest)
            }

            pub(crate) fn restore(self, to: &mut Restoring<'_, '_>, who: ActorIndex) -> Result<(), LoadError> {
                $(<$part>::restore(to, who, self.$name)?;)*
                Ok(())
            }

            pub(crate) fn depart(&mut self, actor: ActorRef<'_>, from: &mut Departure) {
                $(<$part>::depart(actor, &mut self.$name, from);)*
            }

            pub(crate) fn carry<'s>(&'s mut self, to: &mut Arrival<'s>) {
                $(<$part>::carry(&mut self.$name, to);)*
            }

            pub(crate) fn after_restore(to: &mut Restoring<'_, '_>) -> Result<(), LoadError> {
                $(<$part>::after_restore(to)?;)*
                Ok(())
            }
        }

        /// The lines of each part, in the order of [`PARTS`].
        pub(crate) fn describe(actor: ActorRef<'_>, viewer: Option<Viewer>) -> Vec<Vec<String>> {
            vec![$({
                let mut lines = Vec::new();
                <$part>::describe(actor, viewer, &mut lines);
                lines
            },)*]
        }

        pub(crate) fn announce(run: &mut Run<'_>, diff: &mut Diff<'_>) {
            $(<$part>::announce(run, diff);)*
        }
    };
}

// In the order in which their changes are announced.
parts! {
    head: Head,
    effects: Effects,
    tags: TagCounts,
    attributes: AttributeStore,
    grants: Grants,
    holds: Holds,
    bundles: Bundles,
    cues: Cues,
    montages: Montages,
    components: Components,
}

/// What an actor has on each machine apart, and what is never replicated or replayed. The part
/// that a field goes with saves it.
#[derive(Clone, Default)]
pub(crate) struct Local {
    pub(crate) running: Running,
    pub(crate) resting: Resting,
    pub(crate) listeners: Listeners,
    pub(crate) inputs: Inputs,
    pub(crate) cursors: Cursors,
    pub(crate) history: History,
    pub(crate) obstacles: Obstacles,
    pub(crate) family: Option<Box<crate::runtime::Family>>,
}

/// Adds to a list of large items of which most actors have few, so it grows by less than a `Vec` would.
#[inline]
pub(crate) fn push_sparing<T>(list: &mut thin_vec::ThinVec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 1);
    }
    list.push(item);
}
