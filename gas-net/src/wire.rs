//! The packet formats, and the byte-aligned integers that frame them.
//!
//! Framing is in whole bytes so that an update encoded once can be copied into many packets.
//! Counters travel whole, as variable-length integers, so nothing on the wire wraps around.

pub(crate) mod control;
pub(crate) mod downstream;
pub(crate) mod extras;
pub(crate) mod upstream;

use crate::{PacketError, limits};
use gas_core::delta::{DecodeError, Reader, Replicate, Writer};

/// Raised whenever the meaning of any byte changes, here or in gas-core's encodings.
pub(crate) const PROTOCOL: u32 = 2;

/// No tick, key or sequence number is larger, so sums of a few of them cannot overflow.
pub(crate) const MAX_COUNTER: u64 = 1 << 46;

/// The first byte of a packet.
pub(crate) mod kind {
    /// Followed by the protocol version in every version, so that a mismatch can be named.
    pub(crate) const HELLO: u8 = 1;
    /// The answer to a hello of another version: the same in every version.
    pub(crate) const WRONG_PROTOCOL: u8 = 2;
    pub(crate) const CONTROL: u8 = 3;
    pub(crate) const UPSTREAM: u8 = 4;
    pub(crate) const DOWNSTREAM: u8 = 5;
    /// Some [`Extras`](super::extras::Extras), and then what follows [`UPSTREAM`].
    pub(crate) const UPSTREAM_WITH_EXTRAS: u8 = 6;
}

/// Checks a packet's length and splits off its kind.
pub(crate) fn open(packet: &[u8]) -> Result<(u8, Cursor<'_>), PacketError> {
    if packet.len() > limits::PACKET_BYTES {
        return Err(PacketError::TooLong {
            bytes: packet.len(),
        });
    }
    let mut cursor = Cursor(packet);
    Ok((cursor.byte()?, cursor))
}

/// The unread part of a packet.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a>(pub(crate) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        let (front, rest) = self.0.split_at_checked(count).ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(front)
    }

    fn byte(&mut self) -> Result<u8, DecodeError> {
        Ok(self.take(1)?[0])
    }

    pub(crate) fn word(&mut self) -> Result<u32, DecodeError> {
        let (front, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*front))
    }

    pub(crate) fn varint(&mut self) -> Result<u64, DecodeError> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(DecodeError::invalid("integer of over ten bytes"))
    }

    pub(crate) fn at_most(&mut self, max: u64, what: &'static str) -> Result<u64, DecodeError> {
        Some(self.varint()?)
            .filter(|&value| value <= max)
            .ok_or_else(|| DecodeError::invalid(what))
    }

    pub(crate) fn counter(&mut self) -> Result<u64, DecodeError> {
        self.at_most(MAX_COUNTER, "counter")
    }

    /// A counter that was written as its distance from `origin`.
    pub(crate) fn near(&mut self, origin: u64) -> Result<u64, DecodeError> {
        let code = self.varint()?;
        let distance = (code >> 1) as i64 ^ -((code & 1) as i64);
        origin
            .checked_add_signed(distance)
            .filter(|&value| value <= MAX_COUNTER)
            .ok_or_else(|| DecodeError::invalid("tick"))
    }

    pub(crate) fn index(&mut self) -> Result<u32, DecodeError> {
        checked_index(self.varint()?)
    }

    pub(crate) fn slice(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.at_most(self.0.len() as u64, "length")?;
        self.take(length as usize)
    }

    /// A value that fills the rest of the bytes.
    pub(crate) fn value<T: Replicate>(self) -> Result<T, DecodeError> {
        let mut reader = Reader::new(self.0);
        let value = T::read(&mut reader)?;
        if reader.finish() != self.0.len() {
            return Err(DecodeError::invalid("trailing bytes"));
        }
        Ok(value)
    }
}

fn cut_short() -> DecodeError {
    DecodeError::invalid("end of packet")
}

fn checked_index(index: u64) -> Result<u32, DecodeError> {
    u32::try_from(index)
        .ok()
        .filter(|&index| index < gas_core::__private::core_net::MAX_ACTORS)
        .ok_or_else(|| DecodeError::invalid("actor index"))
}

/// The writing half of [`Cursor`].
pub(crate) trait Put {
    fn word(&mut self, value: u32);
    fn varint(&mut self, value: u64);
    fn near(&mut self, origin: u64, value: u64);
    fn slice(&mut self, bytes: &[u8]);
    fn value(&mut self, value: &impl Replicate);
}

impl Put for Vec<u8> {
    fn word(&mut self, value: u32) {
        self.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    fn near(&mut self, origin: u64, value: u64) {
        let distance = value.wrapping_sub(origin) as i64;
        self.varint((distance << 1 ^ distance >> 63) as u64);
    }

    fn slice(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }

    fn value(&mut self, value: &impl Replicate) {
        let mut writer = Writer::new(self);
        value.write(&mut writer);
        writer.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_come_back_as_written() {
        let values = [0, 1, 127, 128, 65_535, 1 << 32, MAX_COUNTER];
        for (origin, value) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
            let mut bytes = Vec::new();
            bytes.varint(value);
            bytes.near(origin, value);
            let mut cursor = Cursor(&bytes);
            assert_eq!(
                (cursor.counter(), cursor.near(origin)),
                (Ok(value), Ok(value))
            );
            assert!(cursor.0.is_empty());
        }
    }

    #[test]
    fn counters_that_could_overflow_are_refused() {
        let mut bytes = Vec::new();
        bytes.varint(u64::MAX);
        assert!(Cursor(&bytes).counter().is_err());
        assert!(Cursor(&bytes).near(5).is_err());
        assert!(Cursor(&bytes).slice().is_err());
        assert!(Cursor(&[0x80; 11]).varint().is_err());
    }
}
