//! Messages of any size that arrive once and in order, cut into chunks that are resent when lost.

use crate::{Limit, limits, wire::Put};
use gas_core::delta::DecodeError;
use std::collections::VecDeque;

/// Three chunks fill a packet, and one fits beside the longest header.
pub(crate) const CHUNK_BYTES: usize = 384;

/// How far past the oldest unacknowledged chunk a sender may go.
const WINDOW: usize = 1024;

const LENGTH_BYTES: usize = 4;
/// How far past the oldest unacknowledged chunk a client may go.
pub(crate) const CLIENT_WINDOW: u64 = 64;

/// A connection has several streams, so that an event never queues behind another actor's bulk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lane {
    Notices,
    /// Updates too large for a packet.
    Bulk,
    /// The game's own reliable messages.
    Messages,
}

impl Lane {
    pub(crate) const ALL: [Self; 3] = [Self::Notices, Self::Bulk, Self::Messages];
}

/// A queue of bytes that is always one slice.
#[derive(Default)]
struct Bytes {
    buffer: Vec<u8>,
    front: usize,
}

impl Bytes {
    fn get(&self) -> &[u8] {
        &self.buffer[self.front..]
    }

    fn discard(&mut self, count: usize) {
        self.front += count;
        if self.front * 2 >= self.buffer.len() {
            self.buffer.drain(..self.front);
            self.front = 0;
        }
    }
}

struct Chunk {
    start: u64,
    length: usize,
    acked: bool,
}

#[derive(Default)]
pub(crate) struct Sender {
    /// Everything from `delivered` on.
    bytes: Bytes,
    delivered: u64,
    /// Where the next new chunk starts.
    cut: u64,
    chunks: VecDeque<Chunk>,
    first_chunk: u64,
    lost: VecDeque<u64>,
}

impl Sender {
    /// Queues the concatenation of `parts` as one message, and says where in the stream it ends.
    pub(crate) fn push(&mut self, parts: [&[u8]; 2]) -> Result<u64, Limit> {
        let length = parts[0].len() + parts[1].len();
        if length > limits::MESSAGE_BYTES {
            return Err(Limit::Message);
        }
        if self.bytes.get().len() + length + LENGTH_BYTES > limits::BACKLOG_BYTES {
            return Err(Limit::Backlog);
        }
        self.bytes.buffer.word(length as u32);
        parts
            .iter()
            .for_each(|part| self.bytes.buffer.extend_from_slice(part));
        Ok(self.end())
    }

    fn end(&self) -> u64 {
        self.delivered + self.bytes.get().len() as u64
    }

    /// The receiver has every byte before this.
    pub(crate) fn delivered(&self) -> u64 {
        self.delivered
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.bytes.get().is_empty()
    }

    /// About how many bytes are waiting for a packet.
    pub(crate) fn backlog(&self) -> usize {
        (self.end() - self.cut) as usize + self.lost.len() * CHUNK_BYTES
    }

    pub(crate) fn has_lost(&self) -> bool {
        !self.lost.is_empty()
    }

    /// The numbers from the oldest chunk that is not acknowledged to the newest that was sent.
    pub(crate) fn in_flight(&self) -> std::ops::Range<u64> {
        self.first_chunk..self.first_chunk + self.chunks.len() as u64
    }

    /// The next chunk to send, lost ones first, with its number.
    pub(crate) fn next_chunk(&mut self) -> Option<(u64, &[u8])> {
        let number = self.next_lost().or_else(|| self.cut_chunk())?;
        let chunk = &self.chunks[(number - self.first_chunk) as usize];
        let start = (chunk.start - self.delivered) as usize;
        Some((number, &self.bytes.get()[start..start + chunk.length]))
    }

    fn next_lost(&mut self) -> Option<u64> {
        loop {
            let number = self.lost.pop_front()?;
            if self.chunk(number).is_some_and(|chunk| !chunk.acked) {
                return Some(number);
            }
        }
    }

    fn cut_chunk(&mut self) -> Option<u64> {
        let length = CHUNK_BYTES.min((self.end() - self.cut) as usize);
        if length == 0 || self.chunks.len() == WINDOW {
            return None;
        }
        self.chunks.push_back(Chunk {
            start: self.cut,
            length,
            acked: false,
        });
        self.cut += length as u64;
        Some(self.first_chunk + self.chunks.len() as u64 - 1)
    }

    fn chunk(&mut self, number: u64) -> Option<&mut Chunk> {
        self.chunks
            .get_mut(number.checked_sub(self.first_chunk)? as usize)
    }

    pub(crate) fn acked(&mut self, number: u64) {
        if let Some(chunk) = self.chunk(number) {
            chunk.acked = true;
        }
        while let Some(chunk) = self.chunks.pop_front_if(|chunk| chunk.acked) {
            self.first_chunk += 1;
            self.delivered += chunk.length as u64;
            self.bytes.discard(chunk.length);
        }
    }

    pub(crate) fn lost(&mut self, number: u64) {
        self.lost.push_back(number);
    }
}

#[derive(Default)]
pub(crate) struct Receiver {
    /// In order, and not yet taken as messages.
    bytes: Bytes,
    next_chunk: u64,
    /// Chunks from `next_chunk` on, with gaps.
    early: VecDeque<Option<Box<[u8]>>>,
}

impl Receiver {
    pub(crate) fn insert(&mut self, number: u64, chunk: &[u8]) -> Result<(), DecodeError> {
        let Some(place) = number.checked_sub(self.next_chunk) else {
            return Ok(());
        };
        if place >= WINDOW as u64 || self.bytes.get().len() > limits::BACKLOG_BYTES {
            return Err(DecodeError::invalid("chunk beyond the window"));
        }
        let place = place as usize;
        if self.early.len() <= place {
            self.early.resize(place + 1, None);
        }
        if place == 0 {
            self.early.pop_front();
            self.bytes.buffer.extend_from_slice(chunk);
            self.next_chunk += 1;
        } else {
            self.early[place] = Some(chunk.into());
        }
        while let Some(chunk) = self.early.pop_front_if(|chunk| chunk.is_some()).flatten() {
            self.bytes.buffer.extend_from_slice(&chunk);
            self.next_chunk += 1;
        }
        Ok(())
    }

    /// How many chunks have arrived with none missing before them.
    pub(crate) fn received(&self) -> u64 {
        self.next_chunk
    }

    /// The length of the oldest message, as soon as that is known.
    pub(crate) fn next_length(&self) -> Option<usize> {
        Some(u32::from_le_bytes(*self.bytes.get().first_chunk()?) as usize)
    }

    /// The oldest message, if all of it is here.
    pub(crate) fn peek(&self) -> Result<Option<&[u8]>, DecodeError> {
        let Some((length, rest)) = self.bytes.get().split_first_chunk() else {
            return Ok(None);
        };
        match u32::from_le_bytes(*length) as usize {
            length if length > limits::MESSAGE_BYTES => Err(DecodeError::invalid("message length")),
            length => Ok(rest.get(..length)),
        }
    }

    pub(crate) fn pop(&mut self) {
        if let Ok(Some(message)) = self.peek() {
            self.bytes.discard(LENGTH_BYTES + message.len());
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.bytes.get().is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_survive_the_loss_of_every_third_chunk() {
        let messages = [0, 1, 5000, 380, 600_000].map(|length| vec![length as u8; length]);
        let (mut sender, mut receiver) = (Sender::default(), Receiver::default());
        for message in &messages {
            sender.push([&[], message]).unwrap();
        }
        let mut count = 0;
        while !sender.is_idle() {
            let flight: Vec<_> =
                std::iter::from_fn(|| sender.next_chunk().map(|(n, bytes)| (n, bytes.to_vec())))
                    .collect();
            assert!(!flight.is_empty(), "the stream stalled");
            for (number, chunk) in flight.into_iter().rev() {
                count += 1;
                if count % 3 == 0 {
                    sender.lost(number);
                } else {
                    receiver.insert(number, &chunk).unwrap();
                    receiver.insert(number, &chunk).unwrap();
                    sender.acked(number);
                }
            }
        }
        for message in &messages {
            assert_eq!(receiver.peek(), Ok(Some(&message[..])));
            receiver.pop();
        }
        assert!(receiver.is_idle());
    }

    #[test]
    fn a_sender_refuses_what_is_over_the_limits() {
        let mut sender = Sender::default();
        let largest = vec![0; limits::MESSAGE_BYTES];
        assert_eq!(sender.push([&[0], &largest]), Err(Limit::Message));
        assert!(sender.push([&[], &largest]).is_ok());
        assert_eq!(sender.push([&[], &largest]), Err(Limit::Backlog));
    }

    #[test]
    fn a_receiver_refuses_what_is_over_the_limits() {
        let mut receiver = Receiver::default();
        assert!(receiver.insert(WINDOW as u64, &[0]).is_err());
        receiver.insert(0, &u32::MAX.to_le_bytes()).unwrap();
        assert!(receiver.peek().is_err());
    }
}
