//! A client's attempts to be welcomed.

use crate::{
    DisconnectReason,
    manifest::{self, Entry, Manifest},
    wire::control::{Hello, Page},
};
use std::time::Duration;

const HELLO_INTERVAL: Duration = Duration::from_millis(100);

/// A mismatch is named from the pages that have come by then, since each costs a round trip.
const PAGES: usize = 8;

#[derive(Default)]
pub(super) struct Handshake {
    attempt: u32,
    pub(super) started_at: Option<Duration>,
    next_hello: Duration,
    pages: usize,
    server_entries: Vec<Entry>,
}

impl Handshake {
    pub(super) fn restart(&mut self) {
        *self = Self {
            attempt: self.attempt.wrapping_add(1),
            ..Self::default()
        };
    }

    pub(super) fn is(&self, attempt: u32) -> bool {
        self.started_at.is_some() && self.attempt == attempt
    }

    /// The hello to send, if one is due.
    pub(super) fn hello(&mut self, now: Duration, manifest: &Manifest) -> Option<Hello> {
        if now < self.next_hello {
            return None;
        }
        self.next_hello = now.saturating_add(HELLO_INTERVAL);
        if self.started_at.is_none() {
            self.started_at = Some(now);
            // Sets this client's attempts apart from those of one that it takes over from.
            self.attempt = self.attempt.wrapping_add(now.as_micros() as u32);
        }
        Some(Hello {
            attempt: self.attempt,
            sent_at: now.as_micros() as u64,
            schema: manifest.hash,
            skip: self.server_entries.len() as u32,
            digests: *manifest.digests,
        })
    }

    /// Gives the mismatch once enough of the server's entries have come.
    pub(super) fn add_page(&mut self, ours: &Manifest, page: Page) -> Option<DisconnectReason> {
        if page.skip as usize != self.server_entries.len() {
            return None;
        }
        self.server_entries.extend(page.entries);
        self.pages += 1;
        self.next_hello = Duration::ZERO;
        let reached = self.server_entries.last().filter(|_| !page.last);
        let comparable = |entry: &&Entry| reached.is_none_or(|reached| entry.0 <= reached.0);
        (page.last || self.pages == PAGES).then(|| {
            manifest::mismatch(
                self.server_entries.iter(),
                ours.entries_in(page.buckets).filter(comparable),
            )
        })
    }
}
