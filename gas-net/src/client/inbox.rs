//! Hands the server's state to the world: each actor whole, and never over something newer.

use crate::{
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

#[derive(Default)]
pub(super) struct Inbox {
    newest: Newest,
    streams: [Receiver; 2],
    entries: Vec<Entry>,
}

impl Inbox {
    /// Parses a packet's entries, for [`Self::apply`].
    pub(super) fn read(&mut self, world: &World, body: &[u8]) -> Result<(), DecodeError> {
        read_entries(world.schema(), body, &mut self.entries)
    }

    /// Applies the entries last read from `body`. After an error the packet may be applied again:
    /// what is in by then is not repeated.
    pub(super) fn apply(
        &mut self,
        world: &mut World,
        seq: u64,
        confirmation: Confirmation,
        body: &[u8],
    ) -> Result<(), DecodeError> {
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
                Entry::OneShot(_) => {}
            }
        }
        // Only now is it certain that the packet will not be applied again.
        for entry in self.entries.drain(..) {
            if let Entry::OneShot(one_shot) = entry {
                core_net::one_shot(world, one_shot);
            }
        }
        Ok(())
    }

    /// Passes on the large updates and notices that are complete. An error here is final,
    /// since their chunks are acknowledged.
    pub(super) fn deliver(&mut self, world: &mut World) -> Result<(), DecodeError> {
        let [notices, bulk] = &mut self.streams;
        while let Some(mut message) = bulk.peek()?.map(Cursor) {
            let Preamble { index, seq } = Preamble::read(&mut message)?;
            let confirmation = Confirmation {
                tick: message.counter()?,
                last_run: message.counter()?,
            };
            self.newest.advance(index, seq, || {
                core_net::apply_update(world, index, message.0, confirmation)
            })?;
            bulk.pop();
        }
        while let Some(mut message) = notices.peek()?.map(Cursor) {
            let Preamble { index, seq } = Preamble::read(&mut message)?;
            if self.newest.of(index) < seq {
                break;
            }
            core_net::notice(world, message.value()?);
            notices.pop();
        }
        Ok(())
    }

    pub(super) fn holds_notices(&self) -> bool {
        !self.streams[Lane::Notices as usize].is_idle()
    }
}
