//! The game's own messages, which share the connection with all else.

use crate::limits;
use std::collections::VecDeque;
use thiserror::Error;

/// How a message travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// It arrives once, in order among the reliable ones, unless the connection ends first.
    Reliable,
    /// It leaves with the next send, if there is room. It may be lost or overtaken, but never arrives twice.
    Unreliable,
}

/// Why a message was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum MessageError {
    /// There is no connection.
    #[error("there is no connection")]
    NotConnected,
    /// It is too long for its kind of delivery.
    #[error("a message of {bytes} bytes is over the limit of {limit}")]
    #[non_exhaustive]
    TooLong {
        /// Its length.
        bytes: usize,
        /// The most that it may have.
        limit: usize,
    },
    /// Too much is waiting to be sent already.
    #[error("too many bytes are waiting to be sent")]
    Backlog,
}

/// The unreliable messages for the next send.
#[derive(Default)]
pub(crate) struct Datagrams {
    bytes: Vec<u8>,
    lengths: VecDeque<usize>,
}

impl Datagrams {
    pub(crate) fn push(&mut self, message: &[u8], packet_bytes: usize) -> Result<(), MessageError> {
        check_length(message, packet_bytes - limits::MESSAGE_OVERHEAD)?;
        if self.len() + message.len() > limits::MAX_BUDGET {
            return Err(MessageError::Backlog);
        }
        self.bytes.extend_from_slice(message);
        self.lengths.push_back(message.len());
        Ok(())
    }

    /// About how many bytes they take in packets.
    pub(crate) fn len(&self) -> usize {
        self.bytes.len() + 2 * self.lengths.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.lengths
            .iter()
            .scan(&self.bytes[..], |rest, &length| rest.split_off(..length))
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.lengths.clear();
    }
}

pub(crate) fn check_length(message: &[u8], limit: usize) -> Result<(), MessageError> {
    let bytes = message.len();
    if bytes > limit {
        Err(MessageError::TooLong { bytes, limit })
    } else {
        Ok(())
    }
}

/// What a message counts for while it waits to be taken, so that empty ones count too.
pub(crate) fn weight(message: &[u8]) -> usize {
    message.len() + 32
}

/// A message of the game's own, from [`Server::next_message`](crate::Server::next_message).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FromClient {
    /// Who sent it.
    pub player: gas_core::PlayerId,
    /// What they sent, which may be anything.
    pub bytes: Vec<u8>,
}

/// A message of the game's own, from [`Client::next_message`](crate::Client::next_message).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FromServer {
    /// What it sent.
    pub bytes: Vec<u8>,
}
