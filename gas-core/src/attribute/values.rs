//! Attribute values on the wire. Most updates hold nothing else, so they have a codec of their own.

use smallvec::SmallVec;

use super::Slot;
use crate::delta::{DecodeError, Reader, Replicate, Writer};
use crate::net::Viewer;
use crate::net::{Meter, Tracker, expect};
use crate::runtime::ActorRef;
use crate::schema::SchemaData;
use crate::state::reusing_clone;

#[derive(Clone, Copy)]
struct Value {
    attribute: u32,
    /// Its place among the actor's slots.
    position: u32,
    slot: Slot,
    version: u32,
}

#[derive(Default)]
pub(crate) struct SentValues {
    values: Vec<Value>,
    sets: SmallVec<[u16; 4]>,
    sets_version: u32,
}

#[derive(Default)]
pub(crate) struct ReceivedValues {
    pub(super) sets: SmallVec<[u16; 4]>,
    /// Sorted by attribute.
    pub(super) values: Vec<(u32, Slot)>,
    /// The attributes that updates have changed since the view was last rebuilt.
    pub(super) fresh: Vec<u32>,
}

reusing_clone!(ReceivedValues {
    sets,
    values,
    fresh
});

impl SentValues {
    pub(super) fn follow(&mut self, actor: ActorRef<'_>, viewer: Viewer, version: u32) -> bool {
        let store = actor.values();
        let sets = store.sets();
        let mut changed = !sets.clone().eq(self.sets.iter().copied());
        if changed {
            (self.sets, self.sets_version) = (sets.collect(), version);
            let visible = (0..)
                .zip(actor.slots())
                .filter(|(_, (info, _))| info.def.audience.includes(viewer));
            self.values.clear();
            self.values
                .extend(visible.map(|(position, (info, slot))| Value {
                    attribute: info.place.id,
                    position,
                    slot,
                    version,
                }));
        }
        let all = store.all();
        for value in &mut self.values {
            let slot = all[value.position as usize];
            if slot != value.slot {
                (value.slot, value.version, changed) = (slot, version, true);
            }
        }
        changed
    }

    fn newer(&self, since: u32) -> impl Iterator<Item = &Value> {
        self.values
            .iter()
            .filter(move |value| value.version > since)
    }

    /// Whether some values have changed after a version, and the sets have not.
    pub(crate) fn has_only_values(&self, since: u32) -> bool {
        self.sets_version <= since && self.newer(since).next().is_some()
    }

    /// Each value behind a 1 bit, and then a 0 bit.
    #[inline]
    pub(crate) fn write_values(&self, schema: &SchemaData, since: u32, w: &mut Writer<'_>) {
        for value in self.newer(since) {
            w.bit(true);
            value.write(schema, w);
        }
        w.bit(false);
    }

    pub(super) fn measure(&self, meter: &mut Meter<'_>) {
        let schema = meter.schema;
        for value in self.newer(meter.since) {
            let name = schema.attributes.info(value.attribute).attribute.name();
            meter.measure("attribute", name, |w| value.write(schema, w));
        }
    }
}

fn attribute_bits(schema: &SchemaData) -> u32 {
    usize::BITS
        - schema
            .attributes
            .infos
            .len()
            .saturating_sub(1)
            .leading_zeros()
}

impl Value {
    #[inline]
    fn write(&self, schema: &SchemaData, w: &mut Writer<'_>) {
        let Slot { base, current } = self.slot;
        w.bits(u64::from(self.attribute), attribute_bits(schema));
        w.bit(current != base);
        w.f32(base);
        if current != base {
            w.f32(current);
        }
    }
}

fn read_values(
    schema: &SchemaData,
    r: &mut Reader<'_>,
    mut each: impl FnMut(u32, Slot),
) -> Result<(), DecodeError> {
    while r.bit()? {
        let attribute = r.bits(attribute_bits(schema))? as u32;
        let (modified, base) = (r.bit()?, r.f32()?);
        let current = if modified { r.f32()? } else { base };
        let known = (attribute as usize) < schema.attributes.infos.len();
        expect(
            known && base.is_finite() && current.is_finite(),
            "attribute value",
        )?;
        each(attribute, Slot { base, current });
    }
    Ok(())
}

pub(crate) fn skip_values(schema: &SchemaData, r: &mut Reader<'_>) -> Result<(), DecodeError> {
    read_values(schema, r, |_, _| {})
}

impl ReceivedValues {
    fn find(&self, attribute: u32) -> Result<usize, usize> {
        self.values
            .binary_search_by_key(&attribute, |value| value.0)
    }

    fn put(&mut self, attribute: u32, slot: Slot) {
        match self.find(attribute) {
            Ok(position) if self.values[position].1 == slot => return,
            Ok(position) => self.values[position].1 = slot,
            Err(position) => self.values.insert(position, (attribute, slot)),
        }
        self.fresh.push(attribute);
    }

    /// Applies an update of values alone, whole or not at all.
    pub(crate) fn read_only_values(
        &mut self,
        schema: &SchemaData,
        bytes: &[u8],
    ) -> Result<(), DecodeError> {
        let mut present = true;
        read_values(schema, &mut Reader::new(bytes), |id, _| {
            present &= self.find(id).is_ok()
        })?;
        expect(present, "change to an absent attribute")?;
        read_values(schema, &mut Reader::new(bytes), |id, slot| {
            self.put(id, slot)
        })
    }
}

impl Tracker for SentValues {
    type Received = ReceivedValues;

    fn write(&self, schema: &SchemaData, since: u32, w: &mut Writer<'_>) {
        (since == 0 || self.sets_version > since)
            .then(|| self.sets.clone())
            .write(w);
        self.write_values(schema, since, w);
    }

    fn read(
        to: &mut ReceivedValues,
        schema: &SchemaData,
        _: bool,
        r: &mut Reader<'_>,
    ) -> Result<(), DecodeError> {
        let Some(sets) = Option::read(r)? else {
            return read_values(schema, r, |id, slot| to.put(id, slot));
        };
        // The sets come with every value that this viewer may see.
        let mut listed = Vec::new();
        read_values(schema, r, |id, slot| {
            to.put(id, slot);
            listed.push(id);
        })?;
        listed.sort_unstable();
        to.values
            .retain(|value| listed.binary_search(&value.0).is_ok());
        to.sets = sets;
        Ok(())
    }

    fn forget(&mut self, _: u32) {}
}
