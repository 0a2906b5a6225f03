//! When each part of a value last changed.

use super::ItemId;

/// The version at which each field of a [`Replicate`](super::Replicate) value last changed.
///
/// It belongs to one shadow copy. The default says that nothing has changed.
#[derive(Clone, Debug, Default)]
pub struct Stamps {
    /// The latest change here or below.
    pub(super) version: u32,
    /// A receiver older than this may lack the value, or hold another shape of it, so it needs
    /// the whole value.
    pub(super) replaced: u32,
    /// Nothing here or below remembers a removal at or before this.
    swept: u32,
    /// One for each field or item. Any beyond those are spares, kept for their allocations.
    pub(super) children: Vec<Stamps>,
    /// Boxed because few nodes are arrays.
    pub(super) removals: Option<Box<Removals>>,
}

/// The items that left an array and the version at which each did, in id order.
#[derive(Clone, Debug, Default)]
pub(super) struct Removals(pub(super) Vec<(ItemId, u32)>);

static UNCHANGED: Stamps = Stamps {
    version: 0,
    replaced: 0,
    swept: 0,
    children: Vec::new(),
    removals: None,
};

impl Stamps {
    /// The version of the latest change to any field, or 0 if there has been none.
    #[inline]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Records that the value is new as of `version`, which makes its history irrelevant.
    pub(super) fn replace(&mut self, version: u32) {
        (self.version, self.replaced, self.swept) = (version, version, 0);
        if let Some(removals) = &mut self.removals {
            removals.0.clear();
        }
        for child in &mut self.children {
            child.replace(0);
        }
    }

    #[inline]
    pub(super) fn grow(&mut self, len: usize) {
        if self.children.len() < len {
            self.children.resize_with(len, Self::default);
        }
    }

    pub(super) fn forget(&mut self, acked: u32) {
        let acked = acked.min(self.version);
        if acked <= self.swept {
            return;
        }
        self.swept = acked;
        if let Some(removals) = &mut self.removals {
            removals.0.retain(|&(_, version)| {
                if version <= acked {
                    // Should an older receiver turn up after all, it gets the whole array.
                    self.replaced = self.replaced.max(version);
                }
                version > acked
            });
        }
        for child in &mut self.children {
            child.forget(acked);
        }
    }
}

/// The stamps of field `index`.
#[inline]
pub fn field(stamps: &Stamps, index: usize) -> &Stamps {
    stamps.children.get(index).unwrap_or(&UNCHANGED)
}

/// The stamps of a value's `count` fields.
#[inline]
pub fn fields(stamps: &mut Stamps, count: usize) -> &mut [Stamps] {
    stamps.grow(count);
    &mut stamps.children[..count]
}

/// Stamps the value with `version` if it `changed`, and passes `changed` on.
#[inline]
pub fn mark(stamps: &mut Stamps, changed: bool, version: u32) -> bool {
    if changed {
        stamps.version = version;
    }
    changed
}
