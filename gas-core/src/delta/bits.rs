//! The bit stream. Bits fill each byte from its least significant end.

/// Payload widths of a varint's size classes. The class is written in unary before the payload.
const VARINT_WIDTHS: [u32; 7] = [2, 5, 9, 14, 20, 32, 64];
const LAST_CLASS: u32 = VARINT_WIDTHS.len() as u32 - 1;

/// Whole numbers below this are shorter as a sign and a varint than as 32 bits.
const SHORT_FLOAT_LIMIT: u32 = 1 << 20;

/// Why bytes could not be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The input ended in the middle of a value.
    #[error("the data ends in the middle of a value")]
    UnexpectedEnd,
    /// A length promises more items than the rest of the input can hold.
    #[error("a length of {count} is more than the remaining data can hold")]
    #[non_exhaustive]
    TooLong {
        /// The length that was read.
        count: u64,
    },
    /// Boxes, lists and arrays nest deeper than [`Reader::MAX_DEPTH`].
    #[error("values nest more than {} deep", Reader::MAX_DEPTH)]
    TooDeep,
    /// The bits spell a value that the type does not have.
    #[error("invalid {what}")]
    #[non_exhaustive]
    Invalid {
        /// What was being read.
        what: &'static str,
    },
}

impl DecodeError {
    /// The bits are not a valid `what`.
    pub const fn invalid(what: &'static str) -> Self {
        Self::Invalid { what }
    }
}

#[inline]
fn low_bits(value: u64, count: u32) -> u64 {
    value & u64::MAX.checked_shr(64 - count).unwrap_or(0)
}

/// Appends bits to a byte buffer. Call [`finish`](Self::finish) to write the last of them.
#[derive(Debug)]
pub struct Writer<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    pending: u64,
    /// Always below 64.
    pending_len: u32,
}

impl<'a> Writer<'a> {
    /// Starts writing after whatever `out` already holds.
    #[inline]
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self {
            start: out.len(),
            out,
            pending: 0,
            pending_len: 0,
        }
    }

    /// Writes one bit.
    #[inline]
    pub fn bit(&mut self, value: bool) {
        self.bits(value.into(), 1);
    }

    /// Writes the low `count` bits of `value`. A count above 64 means 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        let count = count.min(64);
        let value = low_bits(value, count);
        let room = 64 - self.pending_len;
        self.pending |= value << self.pending_len;
        if count < room {
            self.pending_len += count;
        } else {
            self.out.extend_from_slice(&self.pending.to_le_bytes());
            self.pending = value.checked_shr(room).unwrap_or(0);
            self.pending_len = count - room;
        }
    }

    /// Writes a number in 3 bits if it is below 4, 7 below 32, 12 below 512, 18 below 2¹⁴,
    /// 25 below 2²⁰, 38 below 2³² and otherwise 70.
    #[inline]
    pub fn varint(&mut self, value: u64) {
        let needed = 64 - value.leading_zeros();
        let class = VARINT_WIDTHS.partition_point(|&width| width < needed);
        self.bits((1 << class) - 1, (class as u32 + 1).min(LAST_CLASS));
        self.bits(value, VARINT_WIDTHS[class]);
    }

    /// Writes a float exactly, in at most 33 bits. Small whole numbers take fewer.
    #[inline]
    pub fn f32(&mut self, value: f32) {
        let whole = value.abs() as u32;
        let short = whole < SHORT_FLOAT_LIMIT && whole as f32 == value.abs();
        self.bit(short);
        if short {
            self.bit(value.is_sign_negative());
            self.varint(whole.into());
        } else {
            self.bits(value.to_bits().into(), 32);
        }
    }

    /// Writes a length and then the bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.bits(u64::from_le_bytes(word), 64);
        }
        for &byte in rest {
            self.bits(byte.into(), 8);
        }
    }

    /// How many bits this writer has been given.
    #[inline]
    pub fn bit_len(&self) -> usize {
        (self.out.len() - self.start) * 8 + self.pending_len as usize
    }

    /// Writes the remaining bits, padded with zeros to a whole byte.
    #[inline]
    pub fn finish(self) {
        let len = self.pending_len.div_ceil(8) as usize;
        self.out
            .extend_from_slice(&self.pending.to_le_bytes()[..len]);
    }
}

/// Reads what a [`Writer`] wrote. Any input gives a value or a [`DecodeError`].
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    depth: u32,
}

impl<'a> Reader<'a> {
    /// How deep calls of [`nested`](Self::nested) may go.
    pub const MAX_DEPTH: u32 = 64;

    /// Starts reading at the first bit of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            position: 0,
            depth: 0,
        }
    }

    /// Reads one bit.
    #[inline]
    pub fn bit(&mut self) -> Result<bool, DecodeError> {
        let byte = self.bytes.get(self.position / 8);
        let byte = byte.ok_or(DecodeError::UnexpectedEnd)?;
        let bit = byte >> (self.position % 8) & 1;
        self.position += 1;
        Ok(bit == 1)
    }

    /// Reads `count` bits. A count above 64 means 64.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, DecodeError> {
        let count = count.min(64);
        if count as usize > self.remaining() {
            return Err(DecodeError::UnexpectedEnd);
        }
        let rest = &self.bytes[self.position / 8..];
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        let value = u128::from_le_bytes(window) >> (self.position % 8);
        self.position += count as usize;
        Ok(low_bits(value as u64, count))
    }

    /// Reads what [`Writer::varint`] wrote.
    #[inline]
    pub fn varint(&mut self) -> Result<u64, DecodeError> {
        let mut class = 0;
        while class < LAST_CLASS && self.bit()? {
            class += 1;
        }
        self.bits(VARINT_WIDTHS[class as usize])
    }

    /// Reads what [`Writer::f32`] wrote, which may be a NaN or an infinity.
    #[inline]
    pub fn f32(&mut self) -> Result<f32, DecodeError> {
        if !self.bit()? {
            return Ok(f32::from_bits(self.bits(32)? as u32));
        }
        let negative = self.bit()?;
        let whole = self.varint()? as f32;
        Ok(if negative { -whole } else { whole })
    }

    /// Reads what [`Writer::bytes`] wrote.
    pub fn bytes(&mut self) -> Result<Vec<u8>, DecodeError> {
        let len = self.count(8)?;
        let mut bytes = Vec::with_capacity(len);
        for _ in 0..len / 8 {
            bytes.extend_from_slice(&self.bits(64)?.to_le_bytes());
        }
        for _ in 0..len % 8 {
            bytes.push(self.bits(8)? as u8);
        }
        Ok(bytes)
    }

    /// Reads a varint that counts items of at least `item_bits` bits each, and refuses a count
    /// that the remaining input cannot hold. Items count as at least one bit.
    pub fn count(&mut self, item_bits: usize) -> Result<usize, DecodeError> {
        let count = self.varint()?;
        let most = self.remaining() / item_bits.max(1);
        let fitting = usize::try_from(count).ok().filter(|&count| count <= most);
        fitting.ok_or(DecodeError::TooLong { count })
    }

    /// Runs `read` one level deeper. A type that can contain itself reads its contents through
    /// this, so that no input overflows the stack.
    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.depth == Self::MAX_DEPTH {
            return Err(DecodeError::TooDeep);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// How many bits have been read.
    #[inline]
    pub fn bit_len(&self) -> usize {
        self.position
    }

    /// How many bytes have been read, counting the last one's padding.
    #[inline]
    pub fn finish(self) -> usize {
        self.position.div_ceil(8)
    }

    #[inline]
    fn remaining(&self) -> usize {
        self.bytes.len().saturating_mul(8) - self.position
    }
}
