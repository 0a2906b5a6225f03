//! The unencrypted header of a netcode datagram.
//!
//! renetcode2 1.0 trusts it, and panics on a sequence number that is over eight bytes long, leaves
//! no room for the authentication tag, or is near `u64::MAX`. So it is checked here first.

use renetcode2::NETCODE_MAX_PACKET_BYTES;

const TAG_BYTES: usize = 16;

/// Clients count from 0, and servers from 0 and from 2^63, so neither comes near this.
const MAX_SEQUENCE: u64 = 3 << 62;

/// The part of the protocol that a datagram belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// A client's first, which holds its token. It alone is not signed with a session's key.
    Request,
    /// A denial, a challenge or a response.
    Handshake,
    /// A keep-alive, a payload or a goodbye.
    Session,
}

/// `None` if the datagram is not netcode's.
pub(super) fn phase(datagram: &[u8]) -> Option<Phase> {
    // The first byte holds the length of the sequence number that follows it, and the type.
    let (&prefix, rest) = datagram.split_first()?;
    let (digits, body) = rest.split_at_checked(usize::from(prefix >> 4))?;
    let mut sequence = [0; 8];
    sequence.get_mut(..digits.len())?.copy_from_slice(digits);
    let is_sound = datagram.len() <= NETCODE_MAX_PACKET_BYTES
        && body.len() >= TAG_BYTES
        && u64::from_le_bytes(sequence) <= MAX_SEQUENCE;
    match prefix & 0xf {
        0 if is_sound => Some(Phase::Request),
        1..=3 if is_sound => Some(Phase::Handshake),
        4..=6 if is_sound => Some(Phase::Session),
        _ => None,
    }
}
