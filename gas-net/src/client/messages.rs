//! A client's end of the game's own messages.

use super::Client;
use crate::{
    Delivery, FromServer, MessageError, limits,
    message::{Datagrams, check_length, weight},
    stream::{CLIENT_WINDOW, Sender},
};
use std::{collections::VecDeque, time::Duration};

/// What is added to the round trip before chunks are taken for lost.
const SLACK: Duration = Duration::from_millis(50);

/// The messages on their way to the server.
#[derive(Default)]
pub(super) struct Post {
    pub(super) unreliable: Datagrams,
    stream: Sender,
    /// When the oldest chunk in flight was sent, or the one before it was acknowledged.
    waiting_since: Duration,
}

impl Post {
    pub(super) fn is_idle(&self) -> bool {
        self.stream.is_idle()
    }

    /// The server says only how many chunks it has in a row, so on a timeout all the rest go again.
    pub(super) fn has_news(&mut self, now: Duration, round_trip: Duration) -> bool {
        let in_flight = self.stream.in_flight();
        if in_flight.is_empty() {
            self.waiting_since = now;
        } else if now - self.waiting_since > round_trip + round_trip / 4 + SLACK
            && !self.stream.has_lost()
        {
            self.waiting_since = now;
            in_flight.for_each(|number| self.stream.lost(number));
        }
        self.unreliable.len() > 0 || self.has_chunk()
    }

    fn has_chunk(&self) -> bool {
        let in_flight = self.stream.in_flight();
        self.stream.has_lost()
            || (self.stream.backlog() > 0 && in_flight.end - in_flight.start < CLIENT_WINDOW - 1)
    }

    pub(super) fn next_chunk(&mut self) -> Option<(u64, &[u8])> {
        self.has_chunk().then(|| self.stream.next_chunk())?
    }

    pub(super) fn acknowledge(&mut self, now: Duration, count: u64) {
        for number in self.stream.in_flight().take_while(|&number| number < count) {
            self.stream.acked(number);
            self.waiting_since = now;
        }
    }
}

/// The server's messages that the game has not taken.
#[derive(Default)]
pub(super) struct Unread {
    messages: VecDeque<Vec<u8>>,
    weight: usize,
}

impl Unread {
    pub(super) fn push(&mut self, message: &[u8]) {
        self.weight += weight(message);
        self.messages.push_back(message.to_vec());
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.weight > limits::BACKLOG_BYTES
    }
}

impl Client {
    /// Queues a message of the game's own for the server.
    ///
    /// # Errors
    /// There is no connection, the message is too long, or too much is waiting. Nothing is sent.
    pub fn send_message(&mut self, delivery: Delivery, message: &[u8]) -> Result<(), MessageError> {
        let connection = self.connection.as_mut().ok_or(MessageError::NotConnected)?;
        match delivery {
            Delivery::Unreliable => connection
                .post
                .unreliable
                .push(message, connection.packet_bytes),
            Delivery::Reliable => {
                check_length(message, limits::CLIENT_MESSAGE_BYTES)?;
                connection
                    .post
                    .stream
                    .push([message, &[]])
                    .map(drop)
                    .map_err(|_| MessageError::Backlog)
            }
        }
    }

    /// The oldest message from the server that is not yet taken. Leaving more than
    /// [`limits::BACKLOG_BYTES`] of them ends the connection.
    pub fn next_message(&mut self) -> Option<FromServer> {
        let bytes = self.unread.messages.pop_front()?;
        self.unread.weight -= weight(&bytes);
        Some(FromServer { bytes })
    }
}
