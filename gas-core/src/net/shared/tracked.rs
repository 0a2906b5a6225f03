//! Keeping what a viewer has been told, so as to send only what it lacks.

use crate::delta::__private::field;
use crate::delta::{DecodeError, FastArray, Reader, Replicate, Stamps, Writer};
use crate::schema::SchemaData;

/// The server's record of one part for one viewer, with the version at which each piece last
/// changed. It writes updates, and reads them into the client's copy.
pub(crate) trait Tracker: Default {
    type Received: Default + Clone;

    /// Writes all that changed after version `since`: with 0, everything.
    fn write(&self, schema: &SchemaData, since: u32, w: &mut Writer<'_>);

    /// `whole` says that it was written since 0.
    fn read(
        to: &mut Self::Received,
        schema: &SchemaData,
        whole: bool,
        r: &mut Reader<'_>,
    ) -> Result<(), DecodeError>;

    /// Drops the records of removals that every receiver has acknowledged.
    fn forget(&mut self, acked: u32);
}

/// The tracker for anything that is [`Replicate`]. It takes no room until it is used.
#[derive(Default)]
pub(crate) struct Tracked<T>(Option<Box<Copies<T>>>);

pub(crate) type TrackedList<T> = Tracked<FastArray<T>>;

#[derive(Default)]
struct Copies<T> {
    /// The value as it is now, and as it was when last compared.
    now: T,
    sent: T,
    stamps: Stamps,
}

impl<T: Replicate + Default> Tracked<T> {
    /// Says whether `change` changed anything.
    pub(crate) fn update(&mut self, version: u32, change: impl FnOnce(&mut T)) -> bool {
        let Copies { now, sent, stamps } = &mut **self.0.get_or_insert_default();
        change(now);
        sent.track(now, stamps, version)
    }
}

impl<T: Replicate> TrackedList<T> {
    /// Makes the list hold `items`, of which new ones only ever come last.
    pub(crate) fn follow<K: PartialEq>(
        &mut self,
        version: u32,
        items: impl Iterator<Item = T>,
        key: impl Fn(&T) -> K,
    ) -> bool {
        let mut items = items.peekable();
        let in_use = self.0.is_some() || items.peek().is_some();
        let update = |list: &mut FastArray<T>| {
            list.retain(|_, old| {
                let new = items.next_if(|new| key(new) == key(old));
                new.map(|new| *old = new).is_some()
            });
            items.for_each(|new| _ = list.push(new));
        };
        in_use && self.update(version, update)
    }

    /// Makes the list hold `items`, whose order does not matter.
    pub(crate) fn follow_unordered<K: PartialEq>(
        &mut self,
        version: u32,
        items: impl Iterator<Item = T> + Clone,
        key: impl Fn(&T) -> K,
    ) -> bool {
        let count = items.clone().count();
        let update = |list: &mut FastArray<T>| {
            list.retain(|_, old| {
                let new = items.clone().find(|new| key(new) == key(old));
                new.map(|new| *old = new).is_some()
            });
            for new in items {
                if list.len() < count && list.values().all(|old| key(old) != key(&new)) {
                    list.push(new);
                }
            }
        };
        (self.0.is_some() || count > 0) && self.update(version, update)
    }

    /// An item counts as sent whole, which overstates a change to one field of it.
    pub(crate) fn measure<'s>(
        &self,
        meter: &mut Meter<'s>,
        kind: &str,
        name: impl Fn(&'s SchemaData, &T) -> &'s str,
    ) {
        let Some(list) = &self.0 else { return };
        for (i, item) in list.sent.values().enumerate() {
            if meter.since == 0 || field(&list.stamps, i).version() > meter.since {
                meter.measure(kind, name(meter.schema, item), |w| item.write(w));
            }
        }
    }
}

impl<T: Replicate + Default> Tracker for Tracked<T> {
    type Received = T;

    fn write(&self, _: &SchemaData, since: u32, w: &mut Writer<'_>) {
        match &self.0 {
            // This is also what a delta with no changes looks like.
            None => w.bit(false),
            Some(copies) if since > 0 => copies.sent.write_delta(&copies.stamps, since, w),
            Some(copies) => {
                w.bit(true);
                copies.sent.write(w);
            }
        }
    }

    fn read(
        to: &mut T,
        _: &SchemaData,
        whole: bool,
        r: &mut Reader<'_>,
    ) -> Result<(), DecodeError> {
        if !whole {
            return to.read_delta(r);
        }
        *to = Option::read(r)?.unwrap_or_default();
        Ok(())
    }

    fn forget(&mut self, acked: u32) {
        if let Some(copies) = &mut self.0 {
            T::forget(&mut copies.stamps, acked);
        }
    }
}

/// Reports the bits that named things take in an update.
pub(crate) struct Meter<'a> {
    pub(crate) schema: &'a SchemaData,
    pub(crate) since: u32,
    pub(super) each: &'a mut dyn FnMut(&str, usize),
}

impl Meter<'_> {
    pub(crate) fn measure(&mut self, kind: &str, name: &str, write: impl FnOnce(&mut Writer<'_>)) {
        let mut bytes = Vec::new();
        let mut w = Writer::new(&mut bytes);
        write(&mut w);
        (self.each)(&format!("{kind} {name}"), w.bit_len());
    }
}

/// Fails, naming `what`, unless something holds of what was received.
pub(crate) fn expect(holds: bool, what: &'static str) -> Result<(), DecodeError> {
    holds.then_some(()).ok_or(DecodeError::invalid(what))
}
