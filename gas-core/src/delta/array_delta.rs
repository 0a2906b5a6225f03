//! How a [`FastArray`] travels.
//!
//! Whole, it is the next id and a run of items. A delta is the next id, a run of removed ids and
//! a run of items, each whole or as a delta of its own. A run lists ids in ascending order as
//! gaps, each behind a 1 bit, and ends with a 0 bit.

use super::fast_array::MAX_NEXT_ID;
use super::replicate::{read_replaced, track_replaced, write_changed, write_replaced};
use super::stamps::{field, mark};
use super::{DecodeError, FastArray, ItemId, Reader, Replicate, Stamps, Writer};

/// The position in a run of ids, all of which are below `end`.
struct Run {
    from: u64,
    end: u64,
}

impl Run {
    fn below(end: u64) -> Self {
        Self { from: 0, end }
    }

    fn write(&mut self, id: ItemId, w: &mut Writer<'_>) {
        w.bit(true);
        // Old arrays hold ids near their end, so the first is counted back from there.
        match self.from {
            0 => w.varint(self.end - 1 - id.0),
            from => w.varint(id.0 - from),
        }
        self.from = id.0 + 1;
    }

    fn finish(self, w: &mut Writer<'_>) {
        w.bit(false);
    }

    fn read(&mut self, r: &mut Reader<'_>) -> Result<Option<ItemId>, DecodeError> {
        if !r.bit()? {
            return Ok(None);
        }
        let gap = r.varint()?;
        if gap >= self.end - self.from {
            return Err(DecodeError::invalid("item id"));
        }
        let id = match self.from {
            0 => self.end - 1 - gap,
            from => from + gap,
        };
        self.from = id + 1;
        Ok(Some(ItemId(id)))
    }
}

fn read_next_id(r: &mut Reader<'_>, at_least: u64) -> Result<u64, DecodeError> {
    Some(r.varint()?)
        .filter(|next| (at_least..=MAX_NEXT_ID).contains(next))
        .ok_or(DecodeError::invalid("next item id"))
}

impl<T: Replicate> FastArray<T> {
    /// Drops the items that `kept` lacks and tracks the others. Their stamps move with them, which
    /// leaves the stamps of dropped items behind as spares.
    fn track_kept(&mut self, kept: &[(ItemId, T)], stamps: &mut Stamps, version: u32) -> bool {
        let (mut from, mut to, mut changed) = (0, 0, false);
        self.items.retain_mut(|(id, item)| {
            let new = kept.get(to).filter(|new| new.0 == *id);
            if let Some((_, new)) = new {
                if from != to {
                    stamps.children.swap(from, to);
                }
                changed |= item.track(new, &mut stamps.children[to], version);
                to += 1;
            } else {
                let removals = stamps.removals.get_or_insert_default();
                removals.0.push((*id, version));
            }
            from += 1;
            new.is_some()
        });
        if from != to
            && let Some(removals) = &mut stamps.removals
        {
            removals.0.sort_unstable();
        }
        changed || from != to
    }

    fn read_removals(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        let mut run = Run::below(self.next);
        let mut removed = run.read(r);
        if removed != Ok(None) {
            // The run may name items that this receiver never had, or has already dropped.
            self.items.retain(|&(id, _)| {
                while matches!(removed, Ok(Some(earlier)) if earlier < id) {
                    removed = run.read(r);
                }
                removed != Ok(Some(id))
            });
        }
        while removed?.is_some() {
            removed = run.read(r);
        }
        Ok(())
    }

    fn read_items(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        let mut run = Run::below(self.next);
        let mut index = 0;
        while let Some(id) = run.read(r)? {
            let rest = self.items[index..].iter();
            index += rest.take_while(|entry| entry.0 < id).count();
            match (self.items.get_mut(index), r.bit()?) {
                (Some((held, item)), true) if *held == id => *item = T::read(r)?,
                (Some((held, item)), false) if *held == id => item.read_delta(r)?,
                (None, true) => self.items.push((id, T::read(r)?)),
                _ => return Err(DecodeError::invalid("change to an absent item")),
            }
        }
        Ok(())
    }
}

impl<T: Replicate> Replicate for FastArray<T> {
    fn write(&self, w: &mut Writer<'_>) {
        w.varint(self.next);
        let mut run = Run::below(self.next);
        for (id, item) in self.iter() {
            run.write(id, w);
            item.write(w);
        }
        run.finish(w);
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        r.nested(|r| {
            let next = read_next_id(r, 0)?;
            let (mut run, mut items) = (Run::below(next), Vec::new());
            while let Some(id) = run.read(r)? {
                items.push((id, T::read(r)?));
            }
            Ok(Self { items, next })
        })
    }

    fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32) -> bool {
        let known = new.items.partition_point(|entry| entry.0.0 < self.next);
        let (kept, added) = new.items.split_at(known);
        stamps.grow(self.len().max(new.len()));
        let changed = self.track_kept(kept, stamps, version);
        if new.next < self.next || self.len() != kept.len() {
            // An id came back, so the game has assigned another array over this one.
            return track_replaced(self, new, stamps, version);
        }
        for spare in &mut stamps.children[kept.len()..new.len()] {
            spare.replace(version);
        }
        self.items.extend_from_slice(added);
        let pushed = std::mem::replace(&mut self.next, new.next) != new.next;
        mark(stamps, changed || pushed, version)
    }

    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
        if !write_changed(stamps, since, w) || write_replaced(self, stamps, since, w) {
            return;
        }
        w.varint(self.next);

        let mut run = Run::below(self.next);
        for &(id, version) in stamps.removals.iter().flat_map(|removals| &removals.0) {
            if version > since {
                run.write(id, w);
            }
        }
        run.finish(w);

        let mut run = Run::below(self.next);
        for (index, (id, item)) in self.iter().enumerate() {
            let stamps = field(stamps, index);
            if stamps.version > since {
                run.write(id, w);
                if !write_replaced(item, stamps, since, w) {
                    item.write_delta(stamps, since, w);
                }
            }
        }
        run.finish(w);
    }

    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        if !r.bit()? || read_replaced(self, r)? {
            return Ok(());
        }
        self.next = read_next_id(r, self.next)?;
        self.read_removals(r)?;
        r.nested(|r| self.read_items(r))
    }

    fn same(&self, other: &Self) -> bool {
        let mut pairs = self.iter().zip(other.iter());
        (self.next, self.len()) == (other.next, other.len())
            && pairs.all(|(a, b)| a.0 == b.0 && a.1.same(b.1))
    }
}
