//! Hands the server's state to the world: each actor whole, and never over something newer.

use super::messages::Unread;
use crate::{
    manifest::Marks,
    stream::{Lane, Receiver},
    table::grown,
    wire::{
        Cursor,
        downstream::{Entry, Preamble, read_entries},
    },
};
use gas_core::{
    __private::core_net::{self, Confirmation},
    World,
    delta::DecodeError,
};

/// For each actor index, the newest packet that spoke of it. It outlasts the actor, so that a
/// late update cannot bring back one that was removed.
#[derive(Default)]
struct Newest(Vec<u64>);

impl Newest {
    fn of(&self, index: u32) -> u64 {
        self.0.get(index as usize).copied().unwrap_or(0)
    }

    /// Runs `apply` unless a later packet has spoken of the actor.
    fn advance(
        &mut self,
        index: u32,
        seq: u64,
        apply: impl FnOnce() -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        if seq > self.of(index) {
            apply()?;
            *grown(&mut self.0, index) = seq;
        }
        Ok(())
    }
}

/// Where what arrives goes.
pub(super) struct Recipient<'a> {
    pub(super) world: &'a mut World,
    /// With live tuning, those of the world's schema.
    pub(super) marks: Option<Marks>,
    pub(super) unread: &'a mut Unread,
}

#[derive(Default)]
pub(super) struct Inbox {
    /// How many chunks of this client's messages the server has said that it has.
    pub(super) chunks_received: u64,
    newest: Newest,
    streams: [Receiver; 3],
    entries: Vec<Entry>,
}

impl Inbox {
    /// Parses a packet's entries, for [`Self::apply`]. With no `schema`, it says whether it could.
    pub(super) fn read(
        &mut self,
        schema: Option<&gas_core::Schema>,
        body: &[u8],
    ) -> Result<bool, DecodeError> {
        read_entries(schema, body, &mut self.entries)
    }

    /// Applies the entries last read from `body`. After an error the packet may be applied again:
    /// what is in by then is not repeated.
    pub(super) fn apply(
        &mut self,
        to: &mut Recipient<'_>,
        seq: u64,
        confirmation: Confirmation,
        body: &[u8],
    ) -> Result<(), DecodeError> {
        let world = &mut *to.world;
        for entry in &self.entries {
            match *entry {
                Entry::Update { index, ref bytes } => self.newest.advance(index, seq, || {
                    core_net::apply_update(world, index, &body[bytes.clone()], confirmation)
                })?,
                Entry::Unchanged { index } => self.newest.advance(index, seq, || {
                    core_net::confirm_unchanged(world, index, confirmation);
                    Ok(())
                })?,
                Entry::Removed { index } => self.newest.advance(index, seq, || {
                    core_net::remove_actor(world, index, confirmation);
                    Ok(())
                })?,
                Entry::Chunk {
                    lane,
                    number,
                    ref bytes,
                } => {
                    self.streams[lane as usize].insert(number, &body[bytes.clone()])?;
                }
                Entry::ChunksReceived(count) => {
                    self.chunks_received = self.chunks_received.max(count)
                }
                Entry::OneShot(_) | Entry::Message(_) => {}
            }
        }
        // Only now is it certain that the packet will not be applied again.
        for entry in self.entries.drain(..) {
            match entry {
                Entry::OneShot(one_shot) => core_net::one_shot(world, one_shot, confirmation.tick),
                Entry::Message(bytes) => to.unread.push(&body[bytes]),
                _ => {}
            }
        }
        Ok(())
    }

    /// Passes on the messages, large updates and notices that are complete. An error here is final,
    /// since their chunks are acknowledged.
    pub(super) fn deliver(&mut self, to: &mut Recipient<'_>) -> Result<(), DecodeError> {
        let ([notices, bulk, messages], world) = (&mut self.streams, &mut *to.world);
        let marks = to.marks.unwrap_or_default();
        while let Some(message) = messages.peek()? {
            to.unread.push(message);
            messages.pop();
        }
        while let Some(mut message) = bulk.peek()?.map(Cursor) {
            let Preamble { index, seq, mark } = Preamble::read(&mut message)?;
            let confirmation = Confirmation {
                tick: message.counter()?,
                last_run: message.counter()?,
            };
            // One from before a reload is sent again.
            if mark == marks.schema {
                self.newest.advance(index, seq, || {
                    core_net::apply_update(world, index, message.0, confirmation)
                })?;
            }
            bulk.pop();
        }
        while let Some(mut message) = notices.peek()?.map(Cursor) {
            let Preamble { index, seq, mark } = Preamble::read(&mut message)?;
            if self.newest.of(index) < seq {
                break;
            }
            let notice: core_net::Notice = message.value()?;
            if mark == marks.shape || notice.is_portable() {
                core_net::notice(world, notice);
            }
            notices.pop();
        }
        Ok(())
    }

    pub(super) fn holds_notices(&self) -> bool {
        !self.streams[Lane::Notices as usize].is_idle()
    }
}
