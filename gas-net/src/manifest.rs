//! Names what differs between two schemas without sending either whole.
//!
//! The entries of a schema are spread over buckets by name, and a hello carries one digest for
//! each bucket. The server answers with its entries in the buckets that differ, a page at a time.

use crate::{DisconnectReason, limits};
use gas_core::{__private::core_net, Replicate, Schema};
use std::{collections::BTreeMap, fmt};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(crate) const BUCKETS: usize = 256;
/// A digest has three bytes, so that a hello fits the smallest packet.
const DIGEST_MASK: u32 = 0xff_ffff;

/// Names are cut to this length, so that the differences of a mismatch fit one packet.
const NAME_BYTES: usize = 120;

/// The name of something in a schema, and a hash of its definition.
pub(crate) type Entry = (String, u64);

/// One way in which the client's schema differs from the server's.
///
/// Each holds a kind and a name, such as `effect Burning`.
#[derive(Clone, Debug, PartialEq, Eq, Replicate)]
#[non_exhaustive]
pub enum SchemaDifference {
    /// The client lacks it.
    OnlyOnServer(String),
    /// The server lacks it.
    OnlyOnClient(String),
    /// Both have it, defined differently.
    Changed(String),
}

impl fmt::Display for SchemaDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnlyOnServer(name) => write!(f, "{name} is only on the server"),
            Self::OnlyOnClient(name) => write!(f, "{name} is only on the client"),
            Self::Changed(name) => write!(f, "{name} is defined differently"),
        }
    }
}

/// A set of buckets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Replicate)]
pub(crate) struct Buckets([u64; BUCKETS / 64]);

impl Buckets {
    fn contains(&self, bucket: u8) -> bool {
        self.0[usize::from(bucket / 64)] >> (bucket % 64) & 1 == 1
    }
}

/// With live tuning, what tells which schema some bytes were written under.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Marks {
    pub(crate) schema: u32,
    /// It stays the same while only numbers change.
    pub(crate) shape: u32,
}

pub(crate) struct Manifest {
    pub(crate) hash: u64,
    pub(crate) marks: Marks,
    pub(crate) digests: Box<[u32; BUCKETS]>,
    /// Sorted by name, each with its bucket.
    entries: Vec<(Entry, u8)>,
}

impl Manifest {
    pub(crate) fn of(schema: &Schema) -> Self {
        let mut digests = Box::new([0; BUCKETS]);
        let mut entries: Vec<_> = core_net::manifest(schema)
            .into_iter()
            .map(|(mut name, hash)| {
                let bucket = xxh3_64(name.as_bytes()) as u8;
                let hash = xxh3_64_with_seed(name.as_bytes(), hash);
                digests[usize::from(bucket)] ^= hash as u32 & DIGEST_MASK;
                name.truncate(name.floor_char_boundary(NAME_BYTES));
                ((name, hash), bucket)
            })
            .collect();
        entries.sort();
        Self {
            hash: schema.hash(),
            marks: Marks {
                schema: schema.hash() as u32,
                shape: core_net::shape(schema) as u32,
            },
            digests,
            entries,
        }
    }

    pub(crate) fn differing(&self, theirs: &[u32; BUCKETS]) -> Buckets {
        let mut buckets = Buckets::default();
        for (bucket, (ours, theirs)) in self.digests.iter().zip(theirs).enumerate() {
            buckets.0[bucket / 64] |= u64::from(ours != theirs) << (bucket % 64);
        }
        buckets
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|(entry, _)| entry)
    }

    pub(crate) fn entries_in(&self, buckets: Buckets) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(move |(_, at)| buckets.contains(*at))
            .map(|(entry, _)| entry)
    }
}

/// The reason to give when the two sides hold these entries.
pub(crate) fn mismatch<'a>(
    server: impl Iterator<Item = &'a Entry>,
    client: impl Iterator<Item = &'a Entry>,
) -> DisconnectReason {
    let mut sides = BTreeMap::<&String, (Option<u64>, Option<u64>)>::new();
    server.for_each(|(name, hash)| sides.entry(name).or_default().0 = Some(*hash));
    client.for_each(|(name, hash)| sides.entry(name).or_default().1 = Some(*hash));
    let differences = sides
        .into_iter()
        .filter(|(_, (server, client))| server != client)
        .map(|(name, sides)| match sides {
            (_, None) => SchemaDifference::OnlyOnServer(name.clone()),
            (None, _) => SchemaDifference::OnlyOnClient(name.clone()),
            _ => SchemaDifference::Changed(name.clone()),
        })
        .take(limits::NAMED_DIFFERENCES)
        .collect();
    DisconnectReason::SchemaMismatch { differences }
}
