//! An actor as one viewer may see it, and as it travels.
//!
//! An update that changes only attributes starts with a 1 bit and lists them. Any other starts with
//! a 0 bit and its length, so that either can be skipped without knowing the actor.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::effect_image::EffectImage;
use crate::ability::{Granted, Hold, Worn};
use crate::attribute::Slot;
use crate::component::AnyComponent;
use crate::delta::{DecodeError, Reader, Writer};
use crate::handle::Id;
use crate::montage::Playing;
use crate::net::shared::message::CueImage;
use crate::runtime::reusing_clone;
use crate::schema::SchemaData;
use crate::{FastArray, Replicate, ReplicationMode, Schema};

#[derive(Clone, Debug, Default, PartialEq, Replicate)]
pub(crate) struct Head {
    /// Whether the viewer owns it.
    pub(crate) own: bool,
    pub(crate) mode: ReplicationMode,
    pub(crate) avatar: Option<u64>,
    pub(crate) sets: SmallVec<[u16; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Replicate)]
pub(crate) struct TagImage {
    pub(crate) code: u32,
    pub(crate) count: u32,
}

#[derive(Debug, Default, PartialEq, Replicate)]
pub(crate) struct Lists {
    pub(crate) tags: FastArray<TagImage>,
    pub(crate) effects: FastArray<EffectImage>,
    pub(crate) grants: FastArray<Granted>,
    pub(crate) holds: FastArray<Hold>,
    pub(crate) bundles: FastArray<Worn>,
    pub(crate) cues: FastArray<(Id, CueImage)>,
    pub(crate) montages: FastArray<Playing>,
}

reusing_clone!(Lists {
    tags,
    effects,
    grants,
    holds,
    bundles,
    cues,
    montages
});

/// A client's copy of what the server has confirmed.
#[derive(Default)]
pub(crate) struct Image {
    /// 0 until the first full update.
    pub(crate) generation: u32,
    pub(crate) head: Head,
    /// Sorted by attribute.
    pub(crate) values: Vec<(u32, Slot)>,
    pub(crate) lists: Lists,
    /// Sorted by kind.
    pub(crate) components: Vec<AnyComponent>,
}

reusing_clone!(Image {
    generation,
    head,
    values,
    lists,
    components
});

impl SchemaData {
    #[inline]
    fn attribute_bits(&self) -> u32 {
        usize::BITS
            - self
                .attributes
                .infos
                .len()
                .saturating_sub(1)
                .leading_zeros()
    }
}

#[inline]
pub(crate) fn write_value(schema: &SchemaData, attribute: u32, slot: Slot, w: &mut Writer<'_>) {
    let modified = slot.current != slot.base;
    w.bits(u64::from(attribute), schema.attribute_bits());
    w.bit(modified);
    w.f32(slot.base);
    if modified {
        w.f32(slot.current);
    }
}

/// Reads one or more values, each followed by a bit that says whether another comes.
fn read_values(
    schema: &SchemaData,
    r: &mut Reader<'_>,
    mut each: impl FnMut(u32, Slot),
) -> Result<(), DecodeError> {
    loop {
        let (attribute, modified, base) =
            (r.bits(schema.attribute_bits())? as u32, r.bit()?, r.f32()?);
        let current = if modified { r.f32()? } else { base };
        if attribute as usize >= schema.attributes.infos.len()
            || !base.is_finite()
            || !current.is_finite()
        {
            return Err(DecodeError::invalid("attribute value"));
        }
        each(attribute, Slot { base, current });
        if !r.bit()? {
            return Ok(());
        }
    }
}

/// Puts the length before an update that was written from `start`, after two bytes left for it.
pub(crate) fn write_length(out: &mut Vec<u8>, start: usize) {
    let length = (out.len() - start - 2) as u32;
    if length < 1 << 14 {
        out[start..start + 2].copy_from_slice(&((length << 2) as u16).to_le_bytes());
    } else {
        out.splice(start..start + 2, (length << 2 | 2).to_le_bytes());
    }
}

/// The body of an update that has a length, and the whole update's size; `None` if it is attributes alone.
fn framed(bytes: &[u8]) -> Result<Option<(&[u8], usize)>, DecodeError> {
    let (header, length) = match *bytes {
        [first, ..] if first & 1 == 1 => return Ok(None),
        [a, b, ..] if a & 2 == 0 => (2, usize::from(u16::from_le_bytes([a, b]) >> 2)),
        [a, b, c, d, ..] => (4, (u32::from_le_bytes([a, b, c, d]) >> 2) as usize),
        _ => (4, 0),
    };
    let body = bytes
        .get(header..header + length)
        .ok_or(DecodeError::invalid("length of an update"))?;
    Ok(Some((body, header + length)))
}

/// The length of the update at the front of some bytes.
pub fn measure_update(schema: &Schema, bytes: &[u8]) -> Result<usize, DecodeError> {
    if let Some((_, length)) = framed(bytes)? {
        return Ok(length);
    }
    let mut r = Reader::new(bytes);
    r.bit()?;
    read_values(&schema.0, &mut r, |_, _| {})?;
    Ok(r.finish())
}

impl Image {
    fn put(&mut self, attribute: u32, slot: Slot) {
        match self
            .values
            .binary_search_by_key(&attribute, |value| value.0)
        {
            Ok(position) => self.values[position].1 = slot,
            Err(position) => self.values.insert(position, (attribute, slot)),
        }
    }

    /// Applies an update whole or not at all, and adds the attributes that it changed to `changed`.
    pub(crate) fn apply(
        &mut self,
        schema: &SchemaData,
        bytes: &[u8],
        scratch: &mut Self,
        changed: &mut Vec<u32>,
    ) -> Result<(), DecodeError> {
        let differs = |old: &Self, value: &(u32, Slot)| {
            old.values
                .binary_search_by_key(&value.0, |old| old.0)
                .map(|who| old.values[who].1)
                != Ok(value.1)
        };
        if let Some((body, _)) = framed(bytes)? {
            scratch.clone_from(self);
            scratch.read(schema, &mut Reader::new(body))?;
            scratch.check(schema)?;
            changed.extend(
                scratch
                    .values
                    .iter()
                    .filter(|value| differs(self, value))
                    .map(|value| value.0),
            );
            std::mem::swap(self, scratch);
            return Ok(());
        }
        let mut r = Reader::new(bytes);
        r.bit()?;
        scratch.values.clear();
        read_values(schema, &mut r, |attribute, slot| {
            scratch.values.push((attribute, slot))
        })?;
        if scratch.values.iter().any(|value| {
            self.values
                .binary_search_by_key(&value.0, |old| old.0)
                .is_err()
        }) {
            return Err(DecodeError::invalid("change to an absent attribute"));
        }
        for value in &scratch.values {
            changed.extend(differs(self, value).then_some(value.0));
            self.put(value.0, value.1);
        }
        Ok(())
    }

    fn read(&mut self, schema: &SchemaData, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        if r.bit()? {
            self.generation = NonZeroU32::new(u32::read(r)?)
                .ok_or(DecodeError::invalid("actor generation"))?
                .get();
            (self.head, self.lists) = (Head::read(r)?, Lists::read(r)?);
            self.values.clear();
            self.components.clear();
        } else if self.generation == 0 {
            return Err(DecodeError::invalid("change to an absent actor"));
        } else {
            self.head.read_delta(r)?;
            self.lists.read_delta(r)?;
        }
        if r.bit()? {
            read_values(schema, r, |attribute, slot| self.put(attribute, slot))?;
        }
        let sets = &self.head.sets;
        self.values.retain(|value| {
            sets.binary_search(&schema.attributes.info(value.0).place.set)
                .is_ok()
        });
        while r.bit()? {
            self.read_component(schema, r)?;
        }
        Ok(())
    }

    fn read_component(
        &mut self,
        schema: &SchemaData,
        r: &mut Reader<'_>,
    ) -> Result<(), DecodeError> {
        let kind = u32::read(r)?;
        let info = schema
            .components
            .get(kind as usize)
            .ok_or(DecodeError::invalid("component"))?;
        let position = self
            .components
            .binary_search_by_key(&kind, |component| component.kind);
        match (ComponentChange::read(r)?, position) {
            (ComponentChange::Removed, Ok(position)) => drop(self.components.remove(position)),
            (ComponentChange::Removed, Err(_)) => {}
            (ComponentChange::Whole, Ok(position)) => {
                self.components[position].value = (info.read)(r)?
            }
            (ComponentChange::Whole, Err(position)) => self.components.insert(
                position,
                AnyComponent {
                    kind,
                    value: (info.read)(r)?,
                },
            ),
            (ComponentChange::Delta, Ok(position)) => {
                self.components[position].value.read_delta(r)?
            }
            (ComponentChange::Delta, Err(_)) => {
                return Err(DecodeError::invalid("change to an absent component"));
            }
        }
        Ok(())
    }

    /// Whether all of it fits the schema, so that nothing later has to doubt it.
    fn check(&self, schema: &SchemaData) -> Result<(), DecodeError> {
        let require = |holds: bool, what| {
            if holds {
                Ok(())
            } else {
                Err(DecodeError::invalid(what))
            }
        };
        let Lists {
            tags,
            effects,
            grants,
            holds,
            cues,
            montages,
            ..
        } = &self.lists;
        let sets = &self.head.sets;
        require(
            sets.is_sorted_by(|a, b| a < b)
                && sets
                    .iter()
                    .all(|&set| usize::from(set) < schema.attributes.sets.len()),
            "attribute set",
        )?;
        let is_ability = |ability: u32| (ability as usize) < schema.abilities.len();
        require(grants.values().all(|grant| grant.is_valid(schema)), "grant")?;
        require(
            holds
                .values()
                .all(|hold| is_ability(hold.ability) && !hold.local),
            "running ability",
        )?;
        require(
            montages
                .values()
                .all(|playing| playing.is_valid(schema) && !playing.local),
            "montage",
        )?;
        let slot_repeats = |(i, playing): (usize, &Playing)| {
            montages
                .values()
                .take(i)
                .any(|other| other.slot == playing.slot || other.id == playing.id)
        };
        require(
            montages.len() <= 256 && !montages.values().enumerate().any(slot_repeats),
            "montage slot",
        )?;
        tags.values()
            .try_for_each(|tag| schema.tag_of_code(tag.code).map(drop))?;
        cues.values()
            .try_for_each(|(_, cue)| cue.restore(schema).map(drop))?;
        effects
            .values()
            .try_for_each(|effect| effect.restore(schema, 0).map(drop))
    }
}

impl Granted {
    /// Whether it fits the schema, for one that came from outside.
    pub(crate) fn is_valid(&self, schema: &SchemaData) -> bool {
        (self.ability as usize) < schema.abilities.len()
            && self.level.is_finite()
            && self.config.check().is_ok()
    }
}

#[derive(Clone, Copy, PartialEq, Replicate)]
pub(crate) enum ComponentChange {
    Removed,
    Whole,
    Delta,
}
