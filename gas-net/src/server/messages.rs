//! The server's end of the game's own messages.

use super::Server;
use crate::{
    Delivery, FromClient, Limit, MessageError, PacketError, limits,
    message::{Datagrams, check_length, weight},
    stream::{CLIENT_WINDOW, Lane, Receiver},
    wire::extras::Extras,
};
use gas_core::PlayerId;

/// One client's messages, apart from the reliable ones to it, which are in a stream.
#[derive(Default)]
pub(super) struct Mail {
    pub(super) unreliable: Datagrams,
    stream: Receiver,
    /// Whether a chunk has come since the last send.
    owes_ack: bool,
    /// The weight of its messages that the game has not taken.
    unread: usize,
}

impl Mail {
    pub(super) fn receive(
        &mut self,
        extras: &Extras<'_>,
        mut deliver: impl FnMut(Vec<u8>),
    ) -> Result<(), PacketError> {
        if self.unread > limits::UNREAD_MESSAGE_BYTES {
            return Ok(());
        }
        for &(number, chunk) in &extras.chunks {
            if number < self.stream.received() + CLIENT_WINDOW {
                self.stream.insert(number, chunk)?;
                self.owes_ack = true;
            }
        }
        let mut take = |message: &[u8]| {
            self.unread += weight(message);
            deliver(message.to_vec());
        };
        extras.messages.iter().for_each(|message| take(message));
        loop {
            if self.stream.next_length() > Some(limits::CLIENT_MESSAGE_BYTES) {
                return Err(PacketError::OverLimit(Limit::ClientMessage));
            }
            let Some(message) = self.stream.peek()? else {
                return Ok(());
            };
            take(message);
            self.stream.pop();
        }
    }

    /// How many chunks have arrived, if the client is to be told.
    pub(super) fn take_ack(&mut self) -> Option<u64> {
        std::mem::take(&mut self.owes_ack).then(|| self.stream.received())
    }
}

impl Server {
    /// Queues a message of the game's own for one client. It counts towards that client's budget.
    ///
    /// # Errors
    /// The player is not connected, the message is too long, or too much is waiting. Nothing is sent.
    pub fn send_message(
        &mut self,
        player: PlayerId,
        delivery: Delivery,
        message: &[u8],
    ) -> Result<(), MessageError> {
        let peer = self
            .peers
            .get_mut(player)
            .ok_or(MessageError::NotConnected)?;
        match delivery {
            Delivery::Unreliable => peer.mail.unreliable.push(message, self.config.packet_bytes),
            Delivery::Reliable => {
                check_length(message, limits::MESSAGE_BYTES)?;
                peer.streams[Lane::Messages as usize]
                    .push([message, &[]])
                    .map(drop)
                    .map_err(|_| MessageError::Backlog)
            }
        }
    }

    /// The oldest message from a client that is not yet taken.
    pub fn next_message(&mut self) -> Option<FromClient> {
        let (player, bytes) = self.messages.pop_front()?;
        if let Some(peer) = self.peers.get_mut(player) {
            peer.mail.unread = peer.mail.unread.saturating_sub(weight(&bytes));
        }
        Some(FromClient { player, bytes })
    }

    /// A player who connects again still answers for what the game has not taken.
    pub(super) fn carry_unread(&mut self, player: PlayerId) {
        let theirs = self.messages.iter().filter(|message| message.0 == player);
        let unread = theirs.map(|message| weight(&message.1)).sum();
        self.peers
            .get_mut(player)
            .into_iter()
            .for_each(|peer| peer.mail.unread = unread);
    }
}
